"""A solved spot as the viewer sees it: by the histories of the whole hand."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from hulhe.cards.notation import format_cards, parse_cards
from hulhe.game.betting import ACTION_NAMES
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress
from hulhe.spots.locks import Lock
from hulhe.spots.resolve import resolve
from hulhe.spots.solution import Solution
from hulhe.strategy.policy import Policy
from hulhe.study.descriptions import Play, read_history
from hulhe.study.spots import spot_arguments, typed_ranges

_KEPT_DECISIONS = 32


class Solved:
    """A solution, and where it stands in the game.

    A solution of typed ranges has histories that start at the spot. If it has no `entry` of its
    own, it is put after rounds that were checked through, which the viewer hides.
    """

    def __init__(
        self,
        solution: Solution,
        strategy: Policy | None = None,
        entry: str = "",
        is_typed: bool = True,
    ) -> None:
        """`strategy` gave the ranges, if that is known.

        `entry` says where typed ranges stand, and `is_typed` whether a person gave them.
        """
        self.solution, self.strategy, self.game = solution, strategy, solution.game
        self.cards, self.file = parse_cards(solution.board), ""
        round_ = self.game.board_sizes.index(len(self.cards), 1)
        self.entry, self._hidden = "cc/" * round_, "cc/" * round_
        with suppress(HulheError):
            if (place := self.game.betting.locate(solution.history)).round >= round_:
                whole = self.game.betting.entries(place.round)[place.entry].split("/")
                self.entry, self._hidden = "".join(line + "/" for line in whole[:round_]), ""
        self.is_typed = is_typed and bool(self._hidden)
        if entry and self._hidden:
            self.entry = self._hidden = entry
        self.play = lru_cache(_KEPT_DECISIONS)(self._play)

    def holds(self, cards: list[int], history: str) -> bool:
        """Whether a place is in this spot. Cards that were dealt together may be in any order."""
        ends = self.game.board_sizes[: self.entry.count("/") + 1]
        return history.startswith(self.entry) and all(
            set(cards[:end]) == set(self.cards[:end]) for end in ends
        )

    def extra_pot(self) -> float:
        """Chips in the pot beyond those that the betting accounts for."""
        place = self.game.betting.locate(self.entry)
        return self.solution.pot - 2 * self.game.betting.stakes(place.round)[place.entry]

    def solver(self, locks: list[Lock], target: float) -> Callable[[OnProgress], "Solved"]:
        """A function that solves this spot again, from the same ranges."""
        board = format_cards(self.cards)
        if self.strategy:
            return partial(solve_spot, self.strategy, board, self.entry, locks, target)
        start = self.play(tuple(self.cards), self.entry)
        pair = (start.own, start.opponent)
        by_seat = pair[::-1] if self.game.betting.locate(self.entry).seat else pair
        ranges = typed_ranges(self.game, by_seat)

        def solve(progress: OnProgress) -> Solved:
            solution = resolve(
                board=board,
                ranges=ranges,
                pot=self.solution.pot,
                game=self.game,
                locks=_from_entry(locks, self.entry),
                target=target,
                progress=progress,
            )
            return Solved(solution, None, self.entry, self.is_typed)

        return solve

    def save(self, path: Path) -> None:
        """Write the spot's file."""
        self.solution.save(path)
        self.file = path.name

    def describe(self) -> dict[str, Any]:
        """How it was solved, as plain values."""
        solution = self.solution
        return {
            "board": format_cards(self.cards),
            "history": self.entry,
            "start": read_history(self.game, self._hidden + solution.history),
            "is_typed": self.is_typed,
            "file": self.file,
            "gap": solution.exploitability_chips / solution.pot,
            "iterations": solution.iterations,
            "seconds": solution.solve_seconds,
            "converged": solution.converged,
            "stopped_by": solution.stopped_by,
            "locks": [
                {
                    "history": read_history(self.game, self._hidden + at),
                    "hands": hands,
                    "play": dict(play),
                }
                for at, hands, play in solution.locks
            ],
        }

    def _play(self, cards: tuple[int, ...], history: str) -> Play:
        board = format_cards([*self.cards, *cards[len(self.cards) :]])
        own = history.removeprefix(self._hidden)
        listed = self.solution.decision(board, own, every_hand=True)["hands"]
        hands = [listed.get(name, {}) for name in self.game.deck().hand_names]

        def by_action(key: str) -> Any:
            rows = [[hand.get(key, {}).get(action) for action in ACTION_NAMES] for hand in hands]
            return np.array(rows, float)

        return Play(
            own=np.array([hand.get("weight", 0.0) for hand in hands]),
            opponent=np.array([hand.get("opponent_weight", 0.0) for hand in hands]),
            action_probs=np.nan_to_num(by_action("strategy")),
            assumed=tuple(self.solution.assumed),
            equity=np.array([hand.get("equity") for hand in hands], float),
            action_chips=by_action("action_ev_chips"),
        )


def solve_spot(
    strategy: Policy,
    board: str,
    entry: str,
    locks: list[Lock],
    target: float,
    progress: OnProgress,
) -> Solved:
    """Solve from the start of a round, with a strategy's ranges."""
    spot = spot_arguments(strategy, board, entry)
    locks = locks if "history" in spot else _from_entry(locks, entry)
    solution = resolve(**spot, locks=locks, target=target, progress=progress)
    return Solved(solution, strategy, entry, is_typed=False)


def _from_entry(locks: list[Lock], entry: str) -> list[Lock]:
    """The locks, with histories that start at the spot."""
    return [(at.removeprefix(entry), hands, play) for at, hands, play in locks]
