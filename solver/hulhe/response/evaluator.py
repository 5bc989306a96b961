"""The value of each action at a decision, when both seats then follow strategies."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from hulhe.cards.deck import one_board
from hulhe.engine.showdown import compatible_reach, payoffs
from hulhe.game.betting import ACTIONS, Place, Round
from hulhe.game.round_walk import action_values, reach_down, values_up
from hulhe.parallel.workers import Workers
from hulhe.response.hand_lookahead import HandLookahead, LastRoundPlans, stakes_after
from hulhe.response.lookahead import Lookahead
from hulhe.response.sampled_lookahead import needs_sampling, sampled_values
from hulhe.runtime.arrays import Array
from hulhe.runtime.progress import OnProgress, silent
from hulhe.strategy.ranges import Reached, actions_before, history_of, ranges_at
from hulhe.strategy.table import Strategy

#: A hand that can meet less than this share of a range is taken to block it: float32 is spent.
LEAST_MET = 1e-4

_KEPT_ROUNDS = 64


@dataclass(frozen=True)
class Evaluation:
    """Net chips for the whole hand. An illegal action is NaN, as is a hand on the board.

    The axis of hands is absent if one hand was asked for.
    """

    #: [estimate, hand, action] independent estimates, of which an exact answer has just one
    estimates: Array
    reached: Reached  #: the ranges of the opponent's strategy
    #: [hand] whether a hand blocks the opponent's whole range, and so is valued against any hand
    blocks_range: Array

    @property
    def exact(self) -> bool:
        """Whether every board was walked."""
        return len(self.estimates) == 1

    @property
    def chips(self) -> Array:
        """[hand, action] values."""
        return np.asarray(self.estimates.mean(axis=0))


def margin(estimates: Array) -> Array:
    """Half the width of the 95% interval round the mean of [estimate, ...] values; 0 for one."""
    count = len(estimates)
    if count == 1:
        return np.zeros(estimates.shape[1:])
    return np.asarray(stdtrit(count - 1, 0.975) * estimates.std(axis=0, ddof=1) / np.sqrt(count))


class _Held(NamedTuple):
    hand: int
    line: str  #: the betting within the round, along which every action is to be valued


def _can_follow(rules: Round, seat: int, action_probs: Array, line: str, end: str) -> bool:
    """Whether a seat can reach an end if it is free along a line, and off it plays as it does."""
    return all(
        action_probs[rules.decisions.index(end[:n]), ACTIONS.index(action)] > 0
        for n, action in enumerate(end)
        if rules.actor(end[:n]) == seat and not line.startswith(end[:n])
    )


class Evaluator:
    """Values for `player` against `opponent`. It keeps recent work, and threads may share it."""

    def __init__(
        self,
        player: Strategy,
        opponent: Strategy,
        threads: int | None = None,
        progress: OnProgress = silent,
    ) -> None:
        self.player, self.opponent, self.game = player, opponent, player.game
        self._threads, self._progress = threads, progress
        self._lookahead = Lookahead(player, opponent)
        self._plans = [LastRoundPlans(opponent, 1 - seat) for seat in (0, 1)]
        self._samples_first_round = needs_sampling(self.game, self._lookahead.symmetric)
        self._sampled: Array | None = None
        self._sampling = threading.Lock()
        self._kept_round = lru_cache(_KEPT_ROUNDS)(self._round_from)

    def prepare(self) -> None:
        """Get ready for many decisions."""
        with Workers(self._threads) as workers:
            for strategy in (self.player, self.opponent):
                strategy.buckets.prepare(workers, self._progress)
        if self._samples_first_round:
            self._first_round_values()

    def at(
        self, cards: Sequence[int], place: Place, hand: int | None = None, goes_on: str = ""
    ) -> Evaluation:
        """The values at a decision of every hand or, much sooner, of one.

        `goes_on` is the round's whole betting, if the hand's later decisions in it will be asked
        about too. One walk then serves them all.
        """
        deck, board = self.game.deck(), tuple(cards)
        reached, live = ranges_at(self.opponent, cards, place), deck.live(one_board(cards))[0]
        decision = self.game.betting.rounds[place.round].decisions[place.decision]
        reach, asked = reached.ranges[1 - place.seat], slice(None) if hand is None else hand
        faced = compatible_reach(deck, reach)
        blocks_range = live & (faced <= LEAST_MET * reach.sum())
        held = None if hand is None else _Held(hand, goes_on or decision)
        values = self._kept_round(board, self._top(place, reached), False, held)[decision]
        if blocks_range[asked].any():
            against_any = self._kept_round(board, place, True, held)[decision]
            values = np.where(blocks_range[:, None], against_any, values)
            faced = np.where(blocks_range, compatible_reach(deck, 1.0 * live), faced)
        chips = values[:, asked] / np.where(live, faced, np.nan)[asked, None]
        return Evaluation(chips, reached, blocks_range[asked])

    def _top(self, place: Place, reached: Reached) -> Place:
        """The seat's first decision in the round from which the opponent plays its way here.

        One walk from there serves all of the seat's later decisions in the round.
        """
        top = place
        for history, at, _ in reversed(list(actions_before(self.game.betting, place))):
            if at.round < place.round or (at.seat != place.seat and history in reached.assumed):
                break
            if at.seat == place.seat:
                top = at
        return top

    def _round_from(
        self, cards: tuple[int, ...], top: Place, against_any: bool, held: _Held | None
    ) -> dict[str, Array]:
        """[estimate, hand, action] counterfactual values at a seat's decisions from `top` on.

        Given one hand, only its values along its line are right.
        """
        game, seat, board = self.game, top.seat, one_board(cards)[0]
        rules = game.betting.rounds[top.round]
        reach = ranges_at(self.opponent, cards, top).ranges[1 - seat]
        if against_any:
            reach = 1.0 * game.deck().live(board)
        theirs, own = (
            strategy.round_probs(top.round, top.entry, buckets[0])
            for strategy, buckets in zip(
                (self.opponent, self.player),
                self._lookahead.buckets(top.round, board[None]),
                strict=True,
            )
        )
        reaches = reach_down(rules, 1 - seat, reach, theirs, rules.decisions[top.decision])
        stake = stakes_after(game.betting.rounds[: top.round])[top.entry].reshape(1, 1)
        at_ends = payoffs(game, top.round, board, seat, stake, reaches)
        onward = [end for end in rules.continuations if end in reaches and end not in at_ends]
        if top.round == 0 and self._samples_first_round:
            for end in onward:
                chips = self._first_round_values()[seat, rules.continuations.index(end)]
                at_ends[end] = chips * compatible_reach(game.deck(), reaches[end])
        elif onward:
            entering = np.array([reaches[end] for end in onward])
            if held is None:
                later = self._lookahead.values(board, history_of(game.betting, top), seat, entering)
            else:
                below = HandLookahead(
                    self.player, self._plans[seat], top.round, board, seat, held.hand
                )
                ways = np.array([rules.continuations.index(end) for end in onward])
                entries = top.entry * len(rules.continuations) + ways
                needed = [
                    _can_follow(rules, seat, own[:, held.hand], held.line, end) for end in onward
                ]
                later = np.zeros_like(entering)
                later[needed, held.hand] = below.values(entries[needed], entering[needed])
            at_ends.update(zip(onward, later[:, None], strict=True))
        values = values_up(rules, seat, at_ends, own)
        own_decisions = [at for at in rules.decisions if at in values and rules.actor(at) == seat]
        return {decision: action_values(values, decision) for decision in own_decisions}

    def _first_round_values(self) -> Array:
        with self._sampling:
            if self._sampled is None:
                with Workers(self._threads) as workers:
                    pair = (self.player, self.opponent)
                    self._sampled = sampled_values(*pair, workers, self._progress)
            return self._sampled
