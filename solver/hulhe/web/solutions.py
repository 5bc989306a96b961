"""The solutions that the viewer has open, and the locks that wait to be solved."""

from itertools import zip_longest
from typing import Any

from hulhe.game.rules import Game
from hulhe.game.wording import action_words
from hulhe.runtime.errors import HulheError
from hulhe.spots.locks import Lock
from hulhe.web.solved import Solved


class Solutions:
    """Each lies inside the one before it: a flop, say, one of its turns, and a river of that.

    `around` is always a list that `holding` gave, or else empty.
    """

    def __init__(self) -> None:
        self.held: list[Solved] = []
        self._added: list[Lock] = []

    def holding(self, cards: list[int], history: str) -> list[Solved]:
        """Those that a place is in. The last is the one to show."""
        return [solved for solved in self.held if solved.holds(cards, history)]

    def named(self, id_: str) -> Solved:
        """The one that a page was showing."""
        for solved in self.held:
            if solved.id == id_:
                return solved
        raise HulheError("That solution is no longer open. Reload the page to see what is.")

    def take(self, solved: Solved, around: list[Solved], used: list[Lock]) -> None:
        """Hold a new one, in place of all but those that start earlier and gave its ranges."""
        outer = [one for one in around if one in self.held and len(one.entry) < len(solved.entry)]
        self.held = [*outer, solved]
        self._added = [lock for lock in self._added if lock not in used]

    def lock(self, around: list[Solved], lock: Lock) -> None:
        """Add a lock, in place of any on the same hands at the same decision."""
        self.unlock(around, *lock[:2])
        self._added.append(lock)

    def unlock(self, around: list[Solved], history: str, hands: str) -> None:
        """Leave a lock out of the next solve."""
        self._added = [lock for lock in self._added if lock[:2] != (history, hands)]
        for solved, lock in _solved_locks(around):
            if lock[:2] == (history, hands):
                solved.removed.append(lock)

    def locks_from(self, around: list[Solved], entry: str) -> list[Lock]:
        """The locks for a solve from the start of a round."""
        kept = [lock for solved, lock in _solved_locks(around) if lock not in solved.removed]
        return [lock for lock in kept + self._added if lock[0].startswith(entry)]

    def describe_locks(self, around: list[Solved], game: Game) -> list[dict[str, Any]]:
        """Each lock, and whether it is `solved`, or is `added` or `removed` for the next solve."""
        return [
            _describe(game, lock, "removed" if lock in solved.removed else "solved", solved.entry)
            for solved, lock in _solved_locks(around)
        ] + [_describe(game, lock, "added", None) for lock in self._added]


def entry_of(history: str) -> str:
    """The betting before a history's last round."""
    return history[: history.rfind("/") + 1]


def _solved_locks(around: list[Solved]) -> list[tuple[Solved, Lock]]:
    """Each solution's locks, but for those on lines that a later one has solved again."""
    return [
        (solved, lock)
        for solved, inner in zip_longest(around, around[1:])
        for lock in solved.locks
        if not (inner and lock[0].startswith(inner.entry))
    ]


def _describe(game: Game, lock: Lock, state: str, solved_from: str | None) -> dict[str, Any]:
    history, hands, play = lock
    words = action_words(game.betting, history)
    return {
        "history": history,
        "entry": entry_of(history),
        "round": game.round_name(history.count("/")),
        "hands": hands,
        "play": {word: play[action] for action, word in words.items() if play.get(action)},
        "state": state,
        "solved_from": solved_from,
    }
