"""A solved spot as the viewer sees it: by the histories of the whole hand."""

import threading
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from hulhe.cards.notation import format_cards, parse_cards
from hulhe.game.betting import ACTION_NAMES
from hulhe.game.rules import Game
from hulhe.game.stakes import is_rescaled, stakes_of
from hulhe.game.wording import seat_name
from hulhe.runtime.errors import HulheError
from hulhe.spots.locks import Lock
from hulhe.spots.solution import Solution
from hulhe.spots.spot import Spot
from hulhe.storage.files import numbered_paths
from hulhe.study.descriptions import Play, read_history

_KEPT_DECISIONS = 32


class Solved:
    """A solution, and where it stands in the game.

    A solution of typed ranges has histories that start at the spot. Unless it is given an `entry`,
    it is put after rounds that were checked through, which the viewer hides.
    """

    def __init__(self, solution: Solution, entry: str = "", file: Path | None = None) -> None:
        spot, self.id = solution.spot, uuid4().hex
        self.solution, self.game, self.file = solution, solution.game, file
        self.cards, self.is_typed = parse_cards(solution.board), spot.entry is None
        self.entry = entry or self.game.betting.entries(spot.round)[spot.entry or 0]
        self._hidden = self.entry if self.is_typed else ""
        self.locks: list[Lock] = [
            (read_history(self.game, self._hidden + at), hands, play)
            for at, hands, play in solution.locks
        ]
        #: Those of its locks that the next solve is to leave out.
        self.removed: list[Lock] = []
        self.play = lru_cache(_KEPT_DECISIONS)(self._play)
        self._saving = threading.Lock()

    @property
    def name(self) -> str:
        """Words for it in a message."""
        after = "" if self.is_typed else f" after {self.entry}"
        return f"the solution of {self.solution.board}{after}"

    def holds(self, cards: list[int], history: str) -> bool:
        """Whether a place is in this spot. Cards that were dealt together may be in any order."""
        ends = self.game.board_sizes[: self.entry.count("/") + 1]
        return history.startswith(self.entry) and all(
            set(cards[:end]) == set(self.cards[:end]) for end in ends
        )

    def extra_pot(self, game: Game) -> float:
        """Chips in a typed pot beyond those that the betting accounts for, at a game's stakes."""
        return self.solution.pot - _paid(game, self.entry) if self.is_typed else 0

    def spot_at(self, cards: list[int], entry: str, game: Game) -> Spot:
        """The start of this round or a later one, with the ranges that get there.

        `game` is this one, at the stakes of that spot.
        """
        if not (self.is_typed or is_rescaled(game, self.game)):
            raise HulheError(
                f"These ranges are for bets of {stakes_text(self.game)}, so they hold only for "
                "stakes in that ratio."
            )
        spot = replace(self.solution.spot, game=game, pot=_paid(game, entry) + self.extra_pot(game))
        if entry == self.entry:
            return spot
        place = game.betting.locate(entry)
        return replace(
            with_ranges(spot, self.play(tuple(cards), entry), place.seat),
            round=place.round,
            board=np.array(cards, np.int64),
            entry=None if self.is_typed else place.entry,
        )

    def save(self) -> Path:
        """Its file, which is written under a new name in the current folder if it has none yet."""
        with self._saving:
            if not self.file:
                line = "" if self.is_typed else self.entry.replace("/", "-")
                paths = numbered_paths(f"spot-{line}{self.solution.board}", ".h5")
                self.solution.save(path := next(path for path in paths if not path.exists()))
                self.file = path
            return self.file.absolute()

    def describe(self) -> dict[str, Any]:
        """How it was solved, as plain values."""
        solution, game = self.solution, self.game
        return {
            "id": self.id,
            "board": solution.board,
            "history": self.entry,
            "start": read_history(game, self._hidden + solution.history),
            "round": game.round_name(solution.spot.round),
            "is_typed": self.is_typed,
            "file": self.file and self.file.name,
            "stakes": stakes_text(game),
            "rake": solution.rake or None,
            "rake_cap": solution.rake_cap if solution.rake else None,
            "values": [
                {"seat": seat_name(game, seat), "chips": chips}
                for seat, chips in enumerate(solution.seat_values_chips)
            ],
            "gap": solution.exploitability_chips / solution.pot,
            "iterations": solution.iterations,
            "seconds": solution.solve_seconds,
            "converged": solution.converged,
            "stopped_by": solution.stopped_by,
            "locks": len(self.locks),
        }

    def _play(self, cards: tuple[int, ...], history: str) -> Play:
        board = format_cards([*self.cards, *cards[len(self.cards) :]])
        own = history.removeprefix(self._hidden)
        decision = self.solution.decision(board, own, every_hand=True)
        listed = decision["hands"]
        hands = [listed.get(name, {}) for name in self.game.deck().hand_names]

        def by_action(key: str) -> Any:
            rows = [[hand.get(key, {}).get(action) for action in ACTION_NAMES] for hand in hands]
            return np.array(rows, float)

        after_rake = ", after the rake" if self.solution.rake else ""
        again = " This line is rare, so it was solved again." * bool(decision["solved_again_from"])
        return Play(
            own=np.array([hand.get("weight", 0.0) for hand in hands]),
            opponent=np.array([hand.get("opponent_weight", 0.0) for hand in hands]),
            action_probs=np.nan_to_num(by_action("strategy")),
            assumed=tuple(decision["assumed"]),
            equity=np.array([hand.get("equity") for hand in hands], float),
            action_chips=by_action("action_ev_chips"),
            values_note=f"The values come from {self.name}{after_rake}.{again}",
        )


def with_ranges(spot: Spot, play: Play, seat: int) -> Spot:
    """A spot with the ranges of a decision at which a seat is to act."""
    pair = (play.own, play.opponent)
    return replace(spot, ranges=np.array(pair[::-1] if seat else pair), assumed=play.assumed)


def stakes_text(game: Game) -> str:
    """The small bet and the big bet, as "10/20"."""
    return "/".join(f"{bet:.12g}" for bet in stakes_of(game))


def _paid(game: Game, entry: str) -> float:
    """The chips that some rounds of betting put in the pot."""
    place = game.betting.locate(entry)
    return 2.0 * game.betting.stakes(place.round)[place.entry]
