"""One player's sequence-form tree for a betting round: a treeplex (Hoda et al. 2010).

A *leaf* is a sequence after which the player never acts again in the round, such as
check-raise-call. A limit round has only nine or ten. Kernels are compiled for a template round, and
a game masks the actions that it lacks, so all games with caps up to four run the same machine code.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from hulhe.game.betting import ACTIONS, Betting, is_over
from hulhe.runtime.lanes import WIDTH


@dataclass(frozen=True)
class Treeplex:
    """A *sequence* is a history that ends in one of this player's actions."""

    cap: int
    opening_folds: bool  #: whether a player can owe a blind, and so fold before any raise
    showdown: bool  #: whether this is the last round
    first: bool  #: whether this player acts first
    #: Whether rows hold leaves' values less a common part, which leaves one row fewer for each
    #: group after the first. Only the best sum over the groups is then right; see `as_rows`.
    relative: bool = False

    def __str__(self) -> str:
        return (
            f"chain{self.cap}{self.opening_folds:d}{self.showdown:d}{self.first:d}{self.relative:d}"
        )

    @cached_property
    def opponent(self) -> Self:
        """The other player's view."""
        return replace(self, first=not self.first, relative=False)

    @cached_property
    def responding(self) -> Self:
        """The view with the fewest rows that a best response's value needs."""
        return replace(self, relative=len(self.groups) > 1)

    @cached_property
    def whole(self) -> Self:
        """The view with a row for each leaf."""
        return replace(self, relative=False)

    def choices(self, history: str) -> list[str]:
        """The histories one action longer."""
        if is_over(history):
            return []
        folds = history.endswith("r") or self.opening_folds
        allowed = (folds, True, history.count("r") < self.cap)
        return [history + action for action, on in zip(ACTIONS, allowed, strict=True) if on]

    @cached_property
    def _histories(self) -> list[str]:
        histories = [""]
        for history in histories:
            histories.extend(self.choices(history))
        return histories

    @cached_property
    def ends(self) -> list[str]:
        """Histories that end the round."""
        return [history for history in self._histories if is_over(history)]

    @cached_property
    def continuations(self) -> list[str]:
        """Ends with no fold."""
        return [end for end in self.ends if end.endswith("c")]

    @cached_property
    def decisions(self) -> list[str]:
        """Histories at which this player acts, the shortest first."""
        own = [history for history in self._histories if len(history) % 2 != self.first]
        return [history for history in own if not is_over(history)]

    @cached_property
    def sequences(self) -> list[str]:
        """This player's actions, by decision."""
        return [sequence for decision in self.decisions for sequence in self.choices(decision)]

    def next_decision(self, sequence: str) -> str | None:
        """Where this player may have to act again after a sequence."""
        return next((at for at in self.decisions if at[:-1] == sequence), None)

    @cached_property
    def leaves(self) -> list[str]:
        """Sequences after which this player never acts again."""
        return [sequence for sequence in self.sequences if self.next_decision(sequence) is None]

    @cached_property
    def groups(self) -> list[list[int]]:
        """Leaves that exclude each other. The second player picks two: after a check and a bet."""
        roots = [""] if self.first else [at for at in self.decisions if len(at) == 1]
        return [
            [i for i, leaf in enumerate(self.leaves) if leaf.startswith(root)] for root in roots
        ]

    @cached_property
    def held_leaves(self) -> list[int]:
        """The leaves that have rows. A relative view has none for calling a bet."""
        return [i for i, leaf in enumerate(self.leaves) if not (self.relative and leaf == "rc")]

    def last_sequence(self, history: str) -> str:
        """A history cut after this player's last action; empty if there was none."""
        return history if len(history) % 2 == self.first else history[:-1]

    @property
    def leaf_count(self) -> int:
        """Rows in a table of leaf weights."""
        return len(self.held_leaves)

    @property
    def rows_a_hand(self) -> int:
        """Rows that hold one hand's leaves side by side."""
        return -(-self.leaf_count // WIDTH)

    @property
    def rows_a_group(self) -> int:
        """The same for WIDTH hands."""
        return WIDTH * self.rows_a_hand

    @property
    def sequence_count(self) -> int:
        """Rows in a table of regrets."""
        return len(self.sequences)

    @property
    def end_count(self) -> int:
        """Rows in a table of payoffs."""
        return len(self.ends)

    @property
    def continuation_count(self) -> int:
        """Ways to go on to the next round or the showdown."""
        return len(self.continuations)


@dataclass(frozen=True)
class Templates:
    """The first player's treeplex in the rounds before the last, and in the last."""

    early: Treeplex
    last: Treeplex

    def __str__(self) -> str:
        return f"{self.early}{self.last}"

    @classmethod
    def covering(cls, betting: Betting) -> Self:
        """The smallest templates that hold every round of a game."""
        cap = 4 if all(rules.cap <= 4 for rules in betting.rounds) else 8
        owes = len(set(betting.rounds[-1].blinds)) > 1
        return cls(Treeplex(cap, True, False, True), Treeplex(cap, owes, True, True))
