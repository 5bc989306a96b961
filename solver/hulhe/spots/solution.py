"""A solved spot, and what it says about each decision in it."""

from collections.abc import Sequence
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple

import numpy as np

from hulhe.cards.notation import format_cards
from hulhe.engine.spot.tables import BY_RANK
from hulhe.engine.spot.tree import SpotTree
from hulhe.game.betting import ACTION_NAMES
from hulhe.game.rules import Game
from hulhe.game.stakes import stakes_of
from hulhe.parallel.workers import Workers
from hulhe.runtime.arguments import as_flag, as_path, as_text
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.spots.locks import Lock
from hulhe.spots.rare_lines import Lines, Step, Subgame
from hulhe.spots.spot import Spot
from hulhe.storage.files import PathLike, check_output
from hulhe.strategy.policy import Policy
from hulhe.strategy.query import cards_in, read_hand


class Outcome(NamedTuple):
    """How a solve ended; see `Solution`."""

    value_chips: float
    exploitability_chips: float
    iterations: int
    solve_seconds: float
    converged: bool
    stopped_by: str
    rake_chips: float


class Solution:
    """A solved spot, from `hulhe.resolve` or `hulhe.load_spot`.

    Questions are about the decision that `resolve` was given, unless they name another in the spot.
    A rare line is solved again when it is first asked about, if its play would not be sound.

    Attributes:
        game: The rules.
        board: The cards at the start of the spot.
        history: The betting up to the decision that `resolve` was given.
        pot: Chips in the pot at the start of the spot.
        stakes: The small bet and the big bet, in chips.
        rake: The percent of the pot that its winner pays.
        rake_cap: The most rake in chips, or None if there is no cap.
        locks: The node locks, with probabilities of `fold`, `call` and `raise`.
        assumed: The histories that end in an action which the strategy never takes. The player is
            assumed to keep the range that they had before it.
        value_chips: Seat 0's net winnings from the spot, half the pot being its own.
        seat_values_chips: Each seat's net winnings. They add up to minus `rake_chips`.
        rake_chips: The rake that is paid on average.
        exploitability_chips: The mean of what each seat gains by a best response that sees every
            card, given these ranges.
        converged: Whether there was a target, and the exploitability is within it.
        stopped_by: "target", "iterations", "seconds", "interrupt", or "memory" if shared rows
            keep it from the target and there was no room to split more of them.
        shared_rows: The share of the ways into the last round where hands of equal rank play
            alike. At 0 there is no card abstraction.
        iterations: How many were run.
        solve_seconds: The time that the iterations and the measures of exploitability took.
    """

    def __init__(
        self,
        spot: Spot,
        tree: SpotTree,
        ranges: Array,
        history: str,
        locks: Sequence[Lock],
        outcome: Outcome,
        threads: int | None,
        source: Policy | None = None,
    ) -> None:
        self.spot, self._tree, self._ranges, self._outcome = spot, tree, ranges, outcome
        self._threads, self._inputs = threads, [getattr(source, "path", None), spot.game]
        self.game: Game = spot.game
        self.board, self.history, self.pot = format_cards(spot.board), history, spot.pot
        self.locks, self.assumed = list(locks), list(spot.assumed)
        self.value_chips, self.exploitability_chips = outcome[:2]
        self.iterations, self.solve_seconds, self.converged, self.stopped_by = outcome[2:6]
        self.stakes, self.rake = stakes_of(spot.game), spot.rake.percent
        self.rake_cap = spot.rake.cap if spot.rake.cap < inf else None
        self.rake_chips = outcome.rake_chips
        self.seat_values_chips = (self.value_chips, -self.value_chips - self.rake_chips)
        self.shared_rows = float(np.mean(tree.rounds[-1].kinds == BY_RANK))
        gap = self.exploitability_chips / self.pot
        self._lines = Lines(spot, Subgame(tree, ranges), self.locks, gap, threads)
        self._steps = lru_cache(maxsize=16)(self._step_at)

    def __repr__(self) -> str:
        gap = self.exploitability_chips / self.pot
        return f"<Solution of {self.board}, pot {self.pot:g}: exploitable for {gap:.3%} of the pot>"

    def ask(
        self, hand: str, board: str | None = None, history: str | None = None
    ) -> dict[str, float]:
        """How the player to act plays a hand. One that never gets there plays a best reply.

        Args:
            hand: The hole cards, such as "AhKh".
            board: The cards so far, if the decision is in a later round.
            history: The betting so far, written as it was for `resolve`.

        Returns:
            The probabilities of `fold`, `call` and `raise`.

        Raises:
            HulheError: If the decision is not in this spot, or the hand is not possible.
        """
        step = self._find(board, history)
        held = read_hand(self.game, hand, list(step.cards))
        action_probs = step.best_reply[0] if self._replies(step)[held] else step.action_probs
        return _named(action_probs[held])

    def decision(
        self, board: str | None = None, history: str | None = None, *, every_hand: bool = False
    ) -> dict[str, Any]:
        """All about one decision, as plain values.

        Args:
            board: The cards so far, if the decision is in a later round.
            history: The betting so far, written as it was for `resolve`.
            every_hand: Whether to add the hands outside the range, which play best replies.

        Returns:
            The `seat` to act, the `frequencies` of its actions, and its `hands` by name. Each has
            its `weight` and its `opponent_weight` in the two ranges, its `equity`, its `strategy`,
            and its `ev_chips` and `action_ev_chips`. An EV is net chips for the whole hand, and is
            None if no opposing hand gets there. `assumed` has the histories so far that end in an
            action which is never taken. `solved_again_from` is the history from which this line
            was last solved again, or None.

        Raises:
            HulheError: If the decision is not in this spot.
        """
        step = self._find(board, history)
        at, seat, action_probs, evs = step.decision, step.place.seat, step.action_probs, step.evs
        listed = step.live & (as_flag("every_hand", every_hand) | (self.spot.ranges[seat] > 0))
        if (replies := listed & self._replies(step)).any():
            action_probs = np.where(replies[:, None], step.best_reply[0], action_probs)
            evs = np.where(replies[:, None], step.best_reply[1], evs)
        equity, legal = step.by_hand(at.equity()), np.flatnonzero(at.legal).tolist()
        hands = {
            self.game.deck().hand_name(h): {
                "weight": float(step.reach[seat, h]),
                "opponent_weight": float(step.reach[1 - seat, h]),
                "equity": _number(equity[h]),
                "ev_chips": _number(action_probs[h] @ evs[h]),
                "strategy": _named(action_probs[h]),
                "action_ev_chips": {ACTION_NAMES[a]: _number(evs[h, a]) for a in legal},
            }
            for h in np.flatnonzero(listed)[::-1]
        }
        often = step.reach[seat] * np.nan_to_num(step.by_hand(at.compatible_reach))
        start, entry = step.subgame.start, self.spot.earlier_betting
        return {
            "seat": seat,
            "frequencies": _named(often @ action_probs / often.sum()) if often.any() else None,
            "hands": hands,
            "assumed": self.assumed + [entry + line for line in step.subgame.assumed],
            "solved_again_from": entry + start if start else None,
        }

    def to_records(
        self, board: str | None = None, history: str | None = None
    ) -> list[dict[str, Any]]:
        """A decision's hands as flat rows, which `pandas.DataFrame` takes.

        Args:
            board: As for `decision`.
            history: As for `decision`.

        Returns:
            For each hand: its name, `weight`, `equity` and `ev_chips`, each action's probability
            under its name, and each legal action's EV under a name such as `call_ev_chips`.

        Raises:
            HulheError: If the decision is not in this spot.
        """
        return [
            {"hand": name, **{key: hand[key] for key in ("weight", "equity", "ev_chips")}}
            | hand["strategy"]
            | {f"{action}_ev_chips": ev for action, ev in hand["action_ev_chips"].items()}
            for name, hand in self.decision(board, history)["hands"].items()
        ]

    def save(self, path: PathLike) -> None:
        """Write an HDF5 file. `hulhe.load_spot` reads it as a solution with the same answers.

        Args:
            path: The file. An existing one is replaced only once the new one is whole.

        Raises:
            HulheError: If it cannot be written, or is the strategy that gave the ranges.
        """
        from hulhe.spots.file import write_spot

        check_output(target := as_path("path", path), self._inputs)
        with Workers(self._threads) as workers:
            notes = {"history": self.history, "locks": self.locks, **self._outcome._asdict()}
            notes |= {"rake": self.rake, "rake_cap": self.rake_cap}
            write_spot(target, self.spot, self._tree, notes, workers)

    def _replies(self, step: Step) -> Array:
        """[hand] whether it plays a best reply, for want of any solved play that means much."""
        seat = step.place.seat
        if self._lines.solves_again:
            return np.asarray(~step.gets_here[seat])
        return np.asarray(self.spot.ranges[seat] == 0)

    def _find(self, board: str | None, history: str | None) -> Step:
        board = self.board if board is None else as_text("board", board)
        return self._steps(board, self.history if history is None else as_text("history", history))

    def _step_at(self, board: str, history: str) -> Step:
        spot = self.spot
        place = spot.locate(history)
        cards = cards_in(spot.game, board)
        if self._tree.boards.find(place.round, cards) is None:
            raise HulheError(
                f"The history {history!r} needs a board of "
                f"{spot.game.board_size(spot.round + place.round)} cards that starts with "
                f"{self.board}, not {format_cards(cards)!r}."
            )
        return self._lines.step(cards, place)


def _named(action_probs: Array) -> dict[str, float]:
    return dict(zip(ACTION_NAMES, action_probs.tolist(), strict=True))


def _number(value: Any) -> float | None:
    return None if np.isnan(value) else float(value)
