"""A book's own first round, which is settled against solved flops before the book is built.

A blueprint's first round allows for its own mistakes after the flop, and a book does not make them.
Each step solves some new flops for the present ranges, and sees what each class of hand wins on
each line. Play then moves by exponential weights (Hedge), from the blueprint's as a prior.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import product
from math import comb

import numpy as np
from scipy.sparse import csr_array

from hulhe.abstraction.buckets import Buckets, lossless_hands
from hulhe.books.flop import FlopJob, FlopSolver, SolvedFlop, Solving, flop_jobs, line_ranges
from hulhe.books.tuning import TUNING
from hulhe.engine.game_tree.deals import NO_CARDS, deal_from
from hulhe.engine.showdown import compatible_reach, payoffs
from hulhe.game.betting import ACTIONS, Place
from hulhe.game.round_walk import action_values, reach_down, values_up
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers
from hulhe.response.estimate import Controls, pick_evenly
from hulhe.response.textures import texture_order
from hulhe.runtime.arrays import Array
from hulhe.runtime.progress import OnProgress, Progress
from hulhe.strategy.policy import Policy
from hulhe.strategy.ranges import LEAST_SHARE, ranges_at
from hulhe.strategy.table import Strategy

#: The flops of step `k` are those that `hulhe exploit` samples with this seed plus `k`.
_FIRST_SEED = 1000


class Opening(Policy):
    """Plays the first round alone, by [decision, lossless bucket, action] probabilities."""

    def __init__(self, game: Game, suit_symmetric: bool, action_probs: Array) -> None:
        self.name, self.game, self.suit_symmetric = "opening", game, suit_symmetric
        self.action_probs = action_probs.astype(np.float32).astype(float)  # as its file has them
        self.buckets = Buckets.lossless(game, suit_symmetric)

    @classmethod
    def of(cls, strategy: Strategy) -> "Opening":
        """A strategy's own."""
        boards, held = lossless_hands(strategy.game, 0, strategy.suit_symmetric)
        buckets = strategy.buckets.of(0, boards)[held[:, 0], held[:, 1]]
        return cls(strategy.game, strategy.suit_symmetric, strategy.round_probs(0, 0, buckets))

    def hand_probs(
        self, board: Array, places: Sequence[Place], hands: Array | None = None
    ) -> Array:
        buckets = self.buckets.of(0, board[None])[0]
        decisions = np.array([place.decision for place in places])
        held = buckets if hands is None else buckets[hands]
        return np.asarray(self.action_probs[decisions[:, None], held])

    def winnings(self, job: FlopJob, solved: SolvedFlop, faced: Array) -> Array:
        """[seat, line, class] chips that a flop adds to what a hand wins from some opposing ranges.

        Their mean over the flops is the hand's whole winnings. `faced` is [seat, line, hand].
        """
        game, first = self.game, job.board[None, : self.game.board_size(0)]
        deck, live = game.deck(), game.deck().live(job.board)
        won = solved.chips[..., solved.rows] * live * compatible_reach(deck, faced * live)
        met = compatible_reach(deck, faced) * deck.live(first[0])
        # Given two hands, a flop that blocks neither is likelier than it is by itself.
        flops = comb(len(deck.cards) - first.shape[1], game.board_cards[1]) / game.ways_to_deal(1)
        classes = csr_array(
            (np.ones(len(live)), (np.arange(len(live)), self.buckets.of(0, first)[0])),
            (len(live), self.buckets.counts[0]),
        )
        by_class = [own.reshape(-1, len(live)) @ classes for own in (won, met)]
        return np.asarray(flops * by_class[0] / by_class[1].clip(1e-30)).reshape(
            *faced.shape[:2], -1
        )


def line_shares(policy: Policy) -> tuple[Array, Array]:
    """By line, the share of deals that take it, and whether `ranges_at` only assumes so."""
    game, count = policy.game, policy.game.betting.entry_count(1)
    shares, is_assumed = np.zeros(count), np.ones(count, bool)
    boards, weights = deal_from(game, 0, NO_CARDS, policy.suit_symmetric)
    for line, (board, weight) in product(range(count), zip(boards, weights, strict=True)):
        reached = ranges_at(policy, board.tolist(), Place(1, line, 0, game.first_seats[1]))
        ranges = reached.ranges[:, game.deck().live(board)]
        shares[line] += weight / weights.sum() * ranges.mean(axis=1).prod()
        is_assumed[line] &= bool(reached.assumed)
    return shares, is_assumed


def settled_opening(
    strategy: Strategy, lines: Sequence[int], workers: Workers, progress: OnProgress
) -> Opening:
    """The first round for a book with some lines. One with a board stays the strategy's."""
    start = Opening.of(strategy)
    shares, is_assumed = line_shares(start)
    is_wanted = ~is_assumed | is_assumed[list(lines)].any()
    valued = np.flatnonzero((shares >= TUNING.least_valued_share) & is_wanted).tolist()
    if start.game.board_cards[0] or set(valued).isdisjoint(lines):
        return start
    solving = Solving(FlopSolver(strategy, valued), workers)
    learner, sample = _Hedge(start, valued, lines), _Sample(start, valued, workers)
    steps, count = [], TUNING.settle_jobs // sample.size
    for step in range(count):
        opening = learner.opening()
        jobs = sample.jobs(opening, step)
        results = []
        for solved in solving.results(jobs):
            results.append(solved)
            done = (step + len(results) / len(jobs)) / count
            progress(Progress("Settling the first round", done))
        learner.learn(sample.chips(jobs, results))
        steps.append(learner.opening().action_probs)
    mean = np.mean(steps[TUNING.settle_skipped :], axis=0)
    return Opening(start.game, start.suit_symmetric, mean)


class _Sample:
    """What each class of hand wins on each line, from a few flops with their luck taken out."""

    def __init__(self, start: Opening, lines: Sequence[int], workers: Workers) -> None:
        self._start, self._lines = start, lines
        self._class_of = start.buckets.of(0, NO_CARDS[None])[0]
        jobs = flop_jobs(start, lines, TUNING.settle_iterations)
        self._jobs = [jobs[i] for i in texture_order(np.array([job.board for job in jobs]))]
        weights = np.array([job.weight for job in self._jobs])
        self._shares = weights / weights.sum()
        #: [seat, line, hand] the opposing ranges in whose terms the luck is taken out
        self._faced = jobs[0].ranges[::-1]
        self._picks: list[Array] = []
        self._values: list[Array] = []
        self._controls, self.size = None, min(len(jobs), TUNING.settle_flops)
        if len(jobs) > TUNING.settle_flops:
            boards = np.array([job.board for job in self._jobs])
            given = self._class_of, self._faced, boards, self._shares
            self._controls = Controls(start.game, *given, workers)

    def jobs(self, opening: Opening, step: int) -> list[FlopJob]:
        """A step's flops. A game with few has them all at each step."""
        picks = np.arange(len(self._jobs))
        if self._controls:
            picks = pick_evenly(self._shares, TUNING.settle_flops, _FIRST_SEED + step)
        self._picks.append(picks)
        ranges = line_ranges(opening, [], self._lines)
        return [replace(self._jobs[i], ranges=ranges) for i in picks]

    def chips(self, jobs: Sequence[FlopJob], results: Sequence[SolvedFlop]) -> Array:
        """[seat, line, class] a hand's mean winnings, by the results of the latest `jobs`."""
        won = np.array(
            [self._start.winnings(*pair, self._faced) for pair in zip(jobs, results, strict=True)]
        )
        if not self._controls:
            return np.tensordot(self._shares, won, 1)
        met = (
            compatible_reach(self._start.game.deck(), self._faced)
            @ np.eye(won.shape[-1])[self._class_of]
        )
        self._values.append(won * met)
        luck = self._controls.luck(np.concatenate(self._picks), np.concatenate(self._values))
        return np.asarray((won - luck[-len(won) :] / met).mean(axis=0))


class _Hedge:
    """Learns the actions that fold or lead to a book's `lines`. Others keep their probabilities.

    It is told what hands win on the `valued` lines. The rest are rare, and are left out.

    An action that the strategy never takes, such as a limp, is given a trace of play, and most of
    it goes to the hands that lose least by it. The reply is then learnt against those, and their
    flops are solved. A reply that expects any hand would make a limp pay with the weak ones.
    """

    def __init__(self, start: Opening, valued: Sequence[int], lines: Sequence[int]) -> None:
        self._start, self._rules, self._valued = start, start.game.betting.rounds[0], valued
        self._class_of = start.buckets.of(0, NO_CARDS[None])[0]
        self._is_valued, is_booked = self._towards(valued), self._towards({*valued} & {*lines})
        shares = start.action_probs[:, self._class_of].mean(axis=1, keepdims=True)
        self._is_trace = is_booked & (shares < LEAST_SHARE) & (np.array([*ACTIONS]) != "f")
        self._is_free = is_booked & ~self._is_trace
        self._gains = np.zeros(start.action_probs.shape)
        self._last_gains: Array | None = None
        #: [decision, 1, 1] the sum of the squares of the changes in a step's gains
        self._swings = np.zeros((len(self._gains), 1, 1))

    def _towards(self, lines: Collection[int]) -> Array:
        """[decision, 1, action] the actions on the way to some lines, and the folds beside them."""
        rules = self._rules
        ends = [rules.continuations[line] for line in lines]
        leads = np.array(
            [
                [any(end.startswith(at + a) for end in ends) for a in ACTIONS]
                for at in rules.decisions
            ]
        )
        leads[:, ACTIONS.index("f")] = leads.any(axis=1)
        return np.asarray(leads & rules.legal)[:, None]

    def opening(self) -> Opening:
        """The present play."""
        start, gains = self._start, np.where(self._is_free, self._gains, self._gains.min())
        # In a small game, values swing widely with the ranges, and steps must be smaller.
        unit = np.maximum(TUNING.temperature * start.game.big_blind, np.sqrt(self._swings))
        weights = np.exp((gains - gains.max(axis=2, keepdims=True)) / unit)
        free = _normalised(weights * (start.action_probs + TUNING.exploration) * self._is_free)
        tilts = np.exp((self._gains - self._gains.max(axis=1, keepdims=True)) / unit)
        traces = TUNING.trace_share * tilts / tilts[:, self._class_of].mean(axis=1, keepdims=True)
        kept = np.where(self._is_trace, traces, start.action_probs * ~self._is_free)
        kept /= kept.sum(axis=2, keepdims=True).clip(1)  # a trace can take the sum past 1
        action_probs = kept + (1 - kept.sum(axis=2, keepdims=True)) * free
        return Opening(start.game, start.suit_symmetric, action_probs)

    def learn(self, chips: Array) -> None:
        """Take a step, given the [seat, line, class] winnings of the present play."""
        game, rules = self._start.game, self._rules
        present = self.opening().action_probs
        free, gains = _normalised(present * self._is_free), np.zeros(present.shape)
        played = _normalised(present * self._is_valued)[:, self._class_of]
        members = np.unique(self._class_of, return_index=True)[1]
        for seat in (0, 1):
            reach = reach_down(rules, 1 - seat, np.ones(len(self._class_of)), played)
            met = {history: compatible_reach(game.deck(), own) for history, own in reach.items()}
            at_ends = {end: 0 * met[end] for end in rules.continuations}
            for line, won in zip(self._valued, chips[seat], strict=True):
                end = rules.continuations[line]
                at_ends[end] = met[end] * won[self._class_of]
            folds = payoffs(game, 0, NO_CARDS, seat, np.zeros(1), reach)
            values = values_up(rules, seat, at_ends | folds, played)
            for index in np.flatnonzero(rules.decides(seat)):
                decision = rules.decisions[index]
                by_action = np.nan_to_num(action_values(values, decision))
                gains[index] = (by_action / met[decision].clip(1e-300)[:, None])[members]
        gains -= (free * gains).sum(axis=2, keepdims=True)
        if self._last_gains is not None:
            change = (free * np.square(gains - self._last_gains)).sum(axis=2, keepdims=True)
            self._swings += change.mean(axis=1, keepdims=True)
        remembered = np.where(self._is_trace, TUNING.trace_memory, 1)
        self._gains, self._last_gains = remembered * self._gains + gains, gains


def _normalised(weights: Array) -> Array:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True).clip(1e-300))
