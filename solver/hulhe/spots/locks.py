"""Node locking: fixing some decisions of a spot, so that only the rest are solved."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from math import nan
from numbers import Real
from typing import TypeAlias

import numpy as np

from hulhe.cards.ranges import parse_range
from hulhe.engine.spot.tree import SpotTree
from hulhe.game.betting import ACTION_NAMES
from hulhe.runtime.arguments import wrong_type
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, unknown
from hulhe.spots.spot import Spot, range_on, tree_of

#: A history, a range, and how those hands must play there.
Lock: TypeAlias = tuple[str, str, Mapping[str, float | str]]

_NAMES = {name: name for name in ACTION_NAMES} | {"check": "call", "bet": "raise"}
_EXAMPLE = "a history, a range and probabilities, as in ('r', 'AA', {'call': 1})"


class NodeLock:
    """A lock that has been checked against a spot."""

    def __init__(self, spot: Spot, lock: Lock) -> None:
        if not (isinstance(lock, tuple | list) and len(lock) == 3 and isinstance(lock[2], Mapping)):
            raise HulheError(f"A lock is {_EXAMPLE}, not {repr(lock)[:60]}.")
        self._history, self._text, play = lock
        self._spot, self._place = spot, spot.locate(self._history)
        rules = spot.betting.rounds[self._place.round]
        self._decision = rules.decisions[self._place.decision]
        by_name = self._read_play(play, spot.action_words(self._history))
        self._action_probs = np.array([by_name.get(name, 0) for name in ACTION_NAMES])
        self.as_given: Lock = (self._history, self._text, by_name)
        #: [hand] which hands are locked. It is None if that depends on a later round's board.
        self.hands: Array | None = None
        if self._place.round == 0:
            self.hands = range_on(spot.game, self._text, spot.board.tolist())
        else:
            with suppress(HulheError):  # any other fault in the text comes up again in `apply`
                self.hands = parse_range(self._text, spot.game.deck())

    def apply(self, tree: SpotTree) -> None:
        """Put it on a tree, before the tables are allocated."""
        place, cards = self._place, tree.boards.cards[self._place.round]
        chosen = (
            self._on_boards(cards) if self.hands is None else np.tile(self.hands, (len(cards), 1))
        )
        if not np.isin(chosen, (0, 1)).all():
            raise HulheError(
                f"The lock's range {self._text[:40]!r} has weights. Use probabilities instead."
            )
        if not (chosen * self._spot.ranges[place.seat]).any():
            raise HulheError(
                f"The lock after {self._history!r} is on {self._text[:40]!r}, but seat "
                f"{place.seat}, who acts there, has no such hand."
            )
        hands = chosen[:, tree.boards.hands] > 0
        tree.rounds[place.round].lock(place.entry, self._decision, hands, self._action_probs)

    def _on_boards(self, cards: Array) -> Array:
        chosen, refusal = np.zeros((len(cards), self._spot.ranges.shape[1])), None
        for hands, board in zip(chosen, cards.tolist(), strict=True):
            try:
                hands[:] = range_on(self._spot.game, self._text, board)
            except HulheError as error:  # some boards allow no flush, say
                refusal = error
        if refusal and not chosen.any():
            raise refusal
        return chosen

    def _read_play(
        self, play: Mapping[str, float | str], words: dict[str, str]
    ) -> dict[str, float]:
        """Probabilities under the actions' fixed names. `words` name the legal actions."""
        named, found = f"The lock after {self._history!r}", dict[str, float]()
        for word, given in play.items():
            if (name := _NAMES.get(word)) is None:
                raise unknown("action", str(word), _NAMES)
            if not 0 <= (prob := _number(given)) <= 100:
                raise HulheError(f"{named} gives {word} {given!r}, not 0 to 1 or a percentage.")
            if prob and word not in (*words, *words.values()):
                legal = ", ".join(words.values())
                raise HulheError(f"{named} has {word}, which is not legal there. Use {legal}.")
            found[name] = found.get(name, 0) + prob
        total = sum(found.values())
        whole = 100 if total > 2 else 1
        if abs(total / whole - 1) > 1e-5:
            raise HulheError(f"{named} adds up to {total:g}, not to 1 or 100%.")
        return {name: prob / whole for name, prob in found.items()}


def _number(given: object) -> float:
    """A number, or text such as "0.7" or "70%". Anything else is NaN."""
    if isinstance(given, str):
        with suppress(ValueError):
            return float(given[:-1]) / 100 if given.endswith("%") else float(given)
    return float(given) if isinstance(given, Real) else nan


def read_locks(spot: Spot, locks: Iterable[Lock] | None) -> list[NodeLock]:
    """A user's locks, in their order."""
    if isinstance(locks, str | Mapping) or not isinstance(locks, Iterable | None):
        raise wrong_type("locks", locks, f"a list, in which each lock is {_EXAMPLE}")
    return [NodeLock(spot, lock) for lock in locks or ()]


def locked_tree(spot: Spot, locks: Sequence[NodeLock]) -> tuple[SpotTree, Array]:
    """As `tree_of`, with the locks applied."""
    tree, ranges = tree_of(spot, [lock.hands for lock in locks])
    for lock in locks:
        lock.apply(tree)
    return tree, ranges
