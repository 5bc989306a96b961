"""A solved spot, and what it says about each decision in it."""

from collections.abc import Sequence
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple

import numpy as np

from hulhe.cards.notation import format_cards
from hulhe.engine.game_tree.blocks import pay_at
from hulhe.engine.showdown import compatible_reach, equities, payoffs
from hulhe.engine.spot.tables import BY_RANK
from hulhe.engine.spot.tree import SpotTree
from hulhe.game.betting import ACTION_NAMES, ACTIONS, Place
from hulhe.game.round_walk import action_values, best_actions, reach_down, values_up
from hulhe.game.rules import Game
from hulhe.game.stakes import stakes_of
from hulhe.parallel.workers import Workers
from hulhe.runtime.arguments import as_flag, as_path, as_text
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.spots.locks import Lock
from hulhe.spots.spot import Spot, by_deck_hand
from hulhe.storage.files import PathLike, check_output
from hulhe.strategy.query import cards_in, read_hand
from hulhe.strategy.ranges import actions_before
from hulhe.strategy.table import Strategy

#: A hand gets no EV if it can be dealt beside less than this share of the opposing range, since
#: rounding errors would swamp it. The second limit is for the 32-bit sums of shared rows.
_LEAST_COMPATIBLE, _LEAST_COMPATIBLE_WITH_SHARED_ROWS = 1e-10, 1e-4


class Outcome(NamedTuple):
    """How a solve ended; see `Solution`."""

    value_chips: float
    exploitability_chips: float
    iterations: int
    solve_seconds: float
    converged: bool
    stopped_by: str
    rake_chips: float


class _Located(NamedTuple):
    place: Place
    cards: list[int]
    board: int  #: the tree's board that stands for the cards
    counterpart: Array  #: [hand] the hand that stands for it there
    action_probs: Array  #: [hand, action] there


class Solution:
    """A solved spot, from `hulhe.resolve` or `hulhe.load_spot`.

    Questions are about the decision that `resolve` was given, unless they name another in the spot.

    Attributes:
        game: The rules.
        board: The cards at the start of the spot.
        history: The betting up to the decision that `resolve` was given.
        pot: Chips in the pot at the start of the spot.
        stakes: The small bet and the big bet, in chips.
        rake: The percent of the pot that its winner pays.
        rake_cap: The most rake in chips, or None if there is no cap.
        locks: The node locks, as they were given.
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
        source: Strategy | None = None,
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
        self._best_replies = lru_cache(maxsize=16)(self._respond)
        self._located = lru_cache(maxsize=256)(self._locate)

    def __repr__(self) -> str:
        gap = self.exploitability_chips / self.pot
        return f"<Solution of {self.board}, pot {self.pot:g}: exploitable for {gap:.3%} of the pot>"

    def ask(
        self, hand: str, board: str | None = None, history: str | None = None
    ) -> dict[str, float]:
        """How the player to act plays a hand. One outside their range plays a best reply.

        Args:
            hand: The hole cards, such as "AhKh".
            board: The cards so far, if the decision is in a later round.
            history: The betting so far, written as it was for `resolve`.

        Returns:
            The probabilities of `fold`, `call` and `raise`.

        Raises:
            HulheError: If the decision is not in this spot, or the hand is not possible.
        """
        place, cards, index, counterpart, action_probs = self._find(board, history)
        held = read_hand(self.game, hand, cards)
        if not self.spot.ranges[place.seat, held]:
            action_probs = self._best_replies(place, index)[0]
        return _named(action_probs[counterpart[self._tree.boards.place_of[held]]])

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
            None if no opposing hand gets there.

        Raises:
            HulheError: If the decision is not in this spot.
        """
        place, _, index, counterpart, _ = self._find(board, history)
        boards, seat = self._tree.boards, place.seat
        at = Decision(self._tree, self._ranges, place, index)
        with Workers(self._threads) as workers:
            action_probs, evs = at.action_probs, at.action_evs(False, workers)
        listed = in_range = self.spot.ranges[seat, boards.hands] > 0
        if as_flag("every_hand", every_hand):
            replies, reply_evs = self._best_replies(place, index)
            action_probs = np.where(in_range[:, None], action_probs, replies)
            evs, listed = np.where(in_range[:, None], evs, reply_evs), np.ones_like(in_range)
        rules, equity = self._tree.betting.rounds[place.round], at.equity()
        legal = [ACTIONS.index(action) for action in rules.actions(rules.decisions[place.decision])]
        hands = {}
        for hand in np.sort(boards.hands[listed & at.live[counterpart]])[::-1]:
            h = counterpart[boards.place_of[hand]]
            hands[boards.deck.hand_name(hand)] = {
                "weight": float(at.reach[seat, h]),
                "opponent_weight": float(at.reach[1 - seat, h]),
                "equity": _number(equity[h]),
                "ev_chips": _number(action_probs[h] @ evs[h]),
                "strategy": _named(action_probs[h]),
                "action_ev_chips": {ACTION_NAMES[a]: _number(evs[h, a]) for a in legal},
            }
        often = at.reach[seat] * np.nan_to_num(at.compatible_reach)
        frequencies = _named(often @ action_probs / often.sum()) if often.any() else None
        return {"seat": seat, "frequencies": frequencies, "hands": hands}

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

    def _respond(self, place: Place, index: int) -> tuple[Array, Array]:
        """[hand, action] probabilities and EVs of each hand's best reply."""
        at = Decision(self._tree, self._ranges, place, index)
        with Workers(self._threads) as workers:
            evs = at.action_evs(True, workers)
        return at.best_probs(place.decision, evs), evs

    def _find(self, board: str | None, history: str | None) -> _Located:
        board = self.board if board is None else as_text("board", board)
        return self._located(
            board, self.history if history is None else as_text("history", history)
        )

    def _locate(self, board: str, history: str) -> _Located:
        spot = self.spot
        place = spot.locate(history)
        cards = cards_in(spot.game, board)
        if (located := self._tree.boards.find(place.round, cards)) is None:
            raise HulheError(
                f"The history {history!r} needs a board of "
                f"{spot.game.board_size(spot.round + place.round)} cards that starts with "
                f"{self.board}, not {format_cards(cards)!r}."
            )
        tables = self._tree.rounds[place.round]
        node, decision = (
            located[0] * tables.entries + place.entry,
            tables.betting.decisions[place.decision],
        )
        return _Located(place, cards, *located, tables.action_probs(node, decision))


def _named(action_probs: Array) -> dict[str, float]:
    return dict(zip(ACTION_NAMES, action_probs.tolist(), strict=True))


def _number(value: Any) -> float | None:
    return None if np.isnan(value) else float(value)


class Decision:
    """The ranges and values at a `place`, on one of a tree's boards.

    Public arrays run over the tree's hands. The sums over opposing hands run over the deck's.
    """

    def __init__(self, tree: SpotTree, ranges: Array, place: Place, board: int) -> None:
        self._tree, self._place, self._tables = tree, place, tree.rounds[place.round]
        boards, depth = tree.boards, place.round
        self._cards, self._node = boards.cards[depth][board], self._node_on(board, place)
        self._history = self._tables.betting.decisions[place.decision]
        self.live = boards.deck.live(self._cards)[boards.hands]
        #: [seat, hand] the weights of the ranges that get here
        self.reach = by_deck_hand(tree, ranges)[:, boards.hands] * self.live
        path = {depth: board}
        for d in range(depth, 0, -1):
            path[d - 1] = boards.parents[d][path[d]]
        for _, at, action in actions_before(tree.betting, place):
            tables, node = tree.rounds[at.round], self._node_on(path[at.round], at)
            decision = tables.betting.decisions[at.decision]
            self.reach[at.seat] *= tables.action_probs(node, decision)[:, action]
        self.action_probs = self._action_probs(place.decision)
        self._opposing = by_deck_hand(tree, self.reach[1 - place.seat])
        has_shared_rows = BY_RANK in tree.rounds[-1].pools and depth < tree.depths[-1]
        least = _LEAST_COMPATIBLE_WITH_SHARED_ROWS if has_shared_rows else _LEAST_COMPATIBLE
        compatible = compatible_reach(boards.deck, self._opposing)[boards.hands]
        has_value = self.live & (compatible > least * self._opposing.sum())
        #: The opposing reach that can be dealt beside each hand, or NaN if there is next to none.
        self.compatible_reach = np.where(has_value, compatible, np.nan)

    def equity(self) -> Array:
        """Each hand's share of the pot at the showdown, over the cards to come."""
        boards = self._tree.boards
        round_, cards = boards.round + self._place.round, self._cards.tolist()
        shares = equities(boards.game, round_, cards, self._opposing, symmetric=False)
        return np.where(np.isnan(self.compatible_reach), np.nan, shares[boards.hands])

    def action_evs(self, responds: bool, workers: Workers) -> Array:
        """[hand, action] net chips, and 0 for an illegal action.

        The hand's later play is the solution's, or a best response if it `responds`.
        """
        rules, seat = self._tables.betting, self._place.seat

        def follow(decision: int, _: Array) -> Array:
            return self._action_probs(decision)

        reach = reach_down(rules, 1 - seat, self.reach[1 - seat], follow, self._history)
        at_ends = self._end_values(reach, responds, workers)
        values = values_up(rules, seat, at_ends, self.best_probs if responds else follow)
        by_action = np.nan_to_num(action_values(values, self._history))
        return np.asarray(by_action / self.compatible_reach[:, None])

    def best_probs(self, decision: int, values: Array) -> Array:
        """[hand, action] the best play by some values, within the locks. With no values, a call."""
        history = self._tables.betting.decisions[decision]
        legal = [action in self._tables.betting.actions(history) for action in ACTIONS]
        best = best_actions(np.where(legal, np.nan_to_num(values), np.nan))
        locked = self._tables.locked_probs(self._node, history)
        return np.where(locked.min(axis=1, keepdims=True) >= 0, locked, best)

    def _action_probs(self, decision: int) -> Array:
        return self._tables.action_probs(self._node, self._tables.betting.decisions[decision])

    def _node_on(self, board: int, place: Place) -> int:
        return int(board * self._tree.rounds[place.round].entries + place.entry)

    def _less_rake(self, end: str, values: Array, opposing: Array) -> Array:
        """Counterfactual values at a fold or a showdown, once the winner has paid the rake."""
        stake = self._tables.stakes[self._place.entry]
        at_stake = abs(pay_at(self._tables.betting, end, self._place.seat, stake))
        # The share of the pot that a hand wins is the mean of 1 and its winnings over the stake.
        pots_won = (compatible_reach(self._tree.boards.deck, opposing) + values / at_stake) / 2
        return np.asarray(values - self._tree.rake.on(2 * at_stake) * pots_won)

    def _end_values(
        self, reach: dict[str, Array], responds: bool, workers: Workers
    ) -> dict[str, Array]:
        """Counterfactual values where the round ends, from the opponent's reach by history."""
        tree, rules, depth, seat = (
            self._tree,
            self._tables.betting,
            self._place.round,
            self._place.seat,
        )
        boards, stake = tree.boards, self._tables.stakes[self._place.entry]
        faced = {end: by_deck_hand(tree, reach[end]) for end in rules.ends if end in reach}
        paid = payoffs(boards.game, boards.round + depth, self._cards, seat, stake, faced)
        values = {
            end: self._less_rake(end, chips, faced[end])[boards.hands]
            for end, chips in paid.items()
        }
        if onward := [end for end in faced if end not in paid]:
            ways = np.array([rules.continuations.index(end) for end in onward])
            later = next(
                tree.values(
                    seat,
                    np.array([reach[end] for end in onward]),
                    [0 if responds else len(tree.rounds)],
                    workers,
                    depth=depth + 1,
                    chance_nodes=self._node * len(rules.continuations) + ways,
                    every_hand=responds,
                    precise=True,
                )
            )
            values.update(zip(onward, by_deck_hand(tree, later)[:, boards.hands], strict=True))
        return values
