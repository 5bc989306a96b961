"""The betting tree. Histories are in ACPC letters: `f`, `c`, `r`, and `/` between rounds.

Every round has the same shape however it was reached, so the tree is a product: an *entry* is a
way to reach a round, and a *decision* is a history within the round at which someone must act.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod

import numpy as np

from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError

ACTIONS = "fcr"
ACTION_NAMES = ("fold", "call", "raise")


def is_over(history: str) -> bool:
    """Whether a history within one round ends that round."""
    return history.endswith("f") or history[1:].endswith("c")


@dataclass(frozen=True)
class Round:
    """The betting within one round."""

    first_seat: int
    raise_size: int
    cap: int
    blinds: tuple[int, ...]
    #: Histories whose last action a betting abstraction leaves out.
    removed: frozenset[str] = frozenset()

    def actor(self, history: str) -> int:
        """The seat to act after a history."""
        return (self.first_seat + len(history)) % 2

    def paid(self, history: str) -> list[int]:
        """Chips that each seat has put in during this round, blinds included."""
        paid = list(self.blinds)
        for i, action in enumerate(history):
            if action != "f":
                paid[self.actor(history[:i])] = max(paid) + self.raise_size * (action == "r")
        return paid

    def actions(self, history: str) -> str:
        """The legal actions after a history."""
        if history not in self._actions:
            self._actions[history] = self._allowed(history)
        return self._actions[history]

    @cached_property
    def _actions(self) -> dict[str, str]:
        return {}

    def _allowed(self, history: str) -> str:
        if is_over(history):
            return ""
        paid = self.paid(history)
        owes = paid[self.actor(history)] < max(paid)
        legal = "f" * owes + "c" + "r" * (history.count("r") < self.cap)
        return "".join(action for action in legal if history + action not in self.removed)

    @cached_property
    def _histories(self) -> list[str]:
        found = [""]
        for history in found:
            found.extend(history + action for action in self.actions(history))
        return found

    @cached_property
    def decisions(self) -> tuple[str, ...]:
        """Histories at which someone acts: the shortest first, then in alphabetical order."""
        return tuple(history for history in self._histories if not is_over(history))

    def decides(self, seat: int) -> Array:
        """[decision] whether a seat is the one to act."""
        return np.array([self.actor(decision) == seat for decision in self.decisions])

    @cached_property
    def legal(self) -> Array:
        """[decision, action] whether an action is allowed."""
        return np.array([[a in self.actions(at) for a in ACTIONS] for at in self.decisions])

    @cached_property
    def ends(self) -> tuple[str, ...]:
        """Histories that end the round, in the same order."""
        return tuple(history for history in self._histories if is_over(history))

    @cached_property
    def continuations(self) -> tuple[str, ...]:
        """The ends with no fold."""
        return tuple(history for history in self.ends if history.endswith("c"))


@dataclass(frozen=True)
class Place:
    """Where a history stands in the tree."""

    round: int
    entry: int
    decision: int
    seat: int


@dataclass(frozen=True)
class Betting:
    """All rounds. Entries are numbered with the earliest round's continuation most significant."""

    rounds: tuple[Round, ...]

    def entry_count(self, round_: int) -> int:
        """The number of ways to reach a round."""
        return prod(len(earlier.continuations) for earlier in self.rounds[:round_])

    def entries(self, round_: int) -> list[str]:
        """The ways to reach a round, each with its closing slash."""
        ways = product(*(earlier.continuations for earlier in self.rounds[:round_]))
        return ["".join(part + "/" for part in way) for way in ways]

    def stakes(self, round_: int) -> list[int]:
        """Chips that each player has in the pot on entering a round, by entry."""
        paid = [[max(one.paid(end)) for end in one.continuations] for one in self.rounds[:round_]]
        return [sum(way) for way in product(*paid)]

    def histories(self, round_: int) -> list[str]:
        """Every history at which someone acts in a round, by entry and then by decision."""
        decisions = self.rounds[round_].decisions
        return [entry + decision for entry in self.entries(round_) for decision in decisions]

    def locate(self, history: str) -> Place:
        """The decision that follows a history. Slashes may be left out, but not misplaced."""
        if not isinstance(history, str):
            raise HulheError(f"A history must be text such as 'rc/c', not {history!r}.")
        shown = repr(history[:80])
        round_, entry, within, slash_fits = 0, 0, "", False
        for letter in "".join(history.lower().split()):
            rules = self.rounds[round_]
            if letter == "/" and slash_fits:
                slash_fits = False
                continue
            if letter not in rules.actions(within):
                raise HulheError(f"The history {shown} {_why_illegal(letter, rules, within)}")
            within += letter
            slash_fits = is_over(within)
            if letter == "f" or (slash_fits and round_ == len(self.rounds) - 1):
                raise HulheError(
                    f"The hand is over in the history {shown}, so nobody is left to act. "
                    "Give the betting up to a decision."
                )
            if slash_fits:
                entry = entry * len(rules.continuations) + rules.continuations.index(within)
                round_, within = round_ + 1, ""
        rules = self.rounds[round_]
        return Place(round_, entry, rules.decisions.index(within), rules.actor(within))


def _why_illegal(letter: str, rules: Round, within: str) -> str:
    if letter == "r":
        return f"raises past that round's cap of {rules.cap}. Only a call or a fold can follow."
    if letter == "f":
        return "folds with nothing owed. Write c for a check."
    if letter == "/":
        return f"has a slash after {within!r}, but that round is not over."
    return f"holds {letter!r}. Write f (fold), c (check or call), r (bet or raise) and /."
