"""Solving one flop, turn or river, from a cold start or from a strategy's play."""

import time
from collections.abc import Iterable
from math import ceil, inf

import numpy as np

from hulhe.cfr.rules import RegretRule, as_rule, only_discounts
from hulhe.cfr.stopping import Measure, StopRule, iterations_to_reach, run_until
from hulhe.engine.spot.filling import split_rows
from hulhe.engine.spot.tables import BY_HAND, BY_RANK
from hulhe.engine.spot.tree import SpotTree
from hulhe.parallel.workers import Workers
from hulhe.runtime.arguments import as_progress
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, positive_number, whole_number
from hulhe.runtime.interrupts import HeldInterrupts
from hulhe.runtime.memory import memory_limit, require_memory
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.spots.file import has_large_river, round_river
from hulhe.spots.learner import Learner
from hulhe.spots.locks import Lock, locked_tree, read_locks
from hulhe.spots.solution import Outcome, Solution
from hulhe.spots.spot import (
    Spot,
    deal_weight,
    is_affordable,
    share_rows,
    unshared_bytes,
)
from hulhe.spots.tuning import TUNING
from hulhe.strategy.policy import Policy

_TARGET_PERCENT, _LARGE_SPOT_TARGET_PERCENT = 0.1, 0.5
_MOST_ITERATIONS = 20_000
#: A river runs this many iterations in one call, which takes a few milliseconds at most.
_ITERATIONS_A_CALL = 100


def resolve_spot(
    spot: Spot,
    policy: Policy | None = None,
    *,
    history: str,
    locks: Iterable[Lock] = (),
    target: float | None = None,
    iterations: int | None = None,
    seconds: float | None = None,
    method: str | RegretRule | None = None,
    threads: int | None = None,
    progress: OnProgress = silent,
) -> Solution:
    """As `hulhe.resolve`, for a spot that is at hand.

    If the `policy` that gave its ranges has a table up to there, that is a warm start.
    """
    table = policy.table_through(spot.round - 1) if policy and spot.entry is not None else None
    spot.require_deal()
    progress, rule = as_progress(progress), _rule(method)
    most = _MOST_ITERATIONS if iterations is None else whole_number("iterations", iterations, 1)
    allowed = None if seconds is None else positive_number("seconds", seconds)
    percent = None if target is None else positive_number("target", target)
    with Workers(threads) as workers:
        checked = read_locks(spot, locks)
        tree, weights = locked_tree(spot, checked)
        share_rows(tree)
        remedy = "Narrow the ranges, lock fewer river decisions, or start from a later round."
        require_memory(tree.bytes, f"This spot, with {weights.shape[1]:,} hands in range,", remedy)
        if (target, iterations, seconds) == (None, None, None):
            percent = _TARGET_PERCENT if is_affordable(tree) else _LARGE_SPOT_TARGET_PERCENT
        progress(Progress("Loading the solver", note="the first run compiles it, in half a minute"))
        tree.allocate()
        tree.compile()
        if BY_RANK in tree.rounds[-1].pools:  # compile the splitting kernel before timing starts
            split_rows(tree.rounds[-1], np.zeros(0, int), workers)
        stop = StopRule(most, allowed, percent and percent / 100)
        solver = SpotSolver(tree, weights, stop, rule, workers, progress)
        if table and unshared_bytes(tree) > TUNING.least_warm_bytes and not spot.assumed:
            solver.learner.warm_start(table, np.array([spot.entry]), workers)
        outcome = solver.run()
    tree.finish()
    given = [lock.as_given for lock in checked]
    return Solution(spot, tree, weights, history, given, outcome, workers.threads, policy)


def _rule(method: str | RegretRule | None) -> RegretRule | None:
    rule = None if method is None else as_rule(method)
    if rule and not only_discounts(rule):
        raise HulheError(
            f"Spots are solved inside a compiled kernel, which cannot run {rule.name}. "
            "Use a rule that only discounts, such as dcfr, dcfr+ or cfr+."
        )
    return rule


class _LevelledOff(Exception):
    """More iterations do not help: the exploitability that is left comes from shared rows."""


class SpotSolver:
    """Solves an allocated tree with one root. Decides when to measure it and to split its rows.

    The *gap* and the target are exploitabilities, as shares of the pot.
    """

    def __init__(
        self,
        tree: SpotTree,
        ranges: Array,
        stop: StopRule,
        rule: RegretRule | None,
        workers: Workers,
        progress: OnProgress,
    ) -> None:
        self._tree, self._ranges, self._stop = tree, ranges, stop
        self._workers, self._progress = workers, progress
        self.learner = Learner(tree, unshared_bytes(tree) > TUNING.least_lazy_bytes, rule)
        self._deals, self._is_affordable = deal_weight(tree, ranges), is_affordable(tree)
        self._iterations, self._split_at = 0, 0
        self._curve: list[Measure] = []

    def run(self) -> Outcome:
        """Solve until a rule, or Ctrl-C, says to stop."""
        self._start = time.perf_counter()
        try:
            done = run_until(self._stop, self._advance, self._check, self._next_check)
            reason = "iterations" if done == self._stop.iterations else "seconds"
            if self._stop.fraction_done(done, time.perf_counter() - self._start) < 1:
                reason = "target"
        except KeyboardInterrupt:
            reason = "interrupt"
        except _LevelledOff:
            reason = "memory"
        if self._rounds_river:
            round_river(self._tree, self._ranges, self._workers)
            self._curve.clear()  # the figures that are reported must be those of the rounded play
        gap = self._measure()
        if self._stop.is_met(gap) and reason != "interrupt":
            reason = "target"
        return Outcome(
            value_chips=self._winnings(0, len(self._tree.rounds)),
            exploitability_chips=gap * 2 * float(self._tree.stakes[0]),
            iterations=self._iterations,
            solve_seconds=time.perf_counter() - self._start,
            converged=self._stop.is_met(gap),
            stopped_by=reason,
            rake_chips=self._rake_chips(),
        )

    @property
    def _shares_rows(self) -> bool:
        return BY_RANK in self._tree.rounds[-1].pools

    @property
    def _rounds_river(self) -> bool:
        """Whether it will end by rounding the river, so that saving it changes no answer."""
        is_coarse = (self._stop.target or inf) >= TUNING.least_rounded_target
        return is_coarse and has_large_river(self._tree)

    @property
    def _rounding_allowance(self) -> float:
        return TUNING.rounding_allowance if self._rounds_river else 0.0

    @property
    def _split_gap(self) -> float:
        return TUNING.affordable_split_gap if self._is_affordable else TUNING.split_gap

    def _advance(self, done: int, limit: float) -> int:
        t = done + 1
        with HeldInterrupts():
            if len(self._tree.rounds) == 1:
                if self._progress is silent:
                    t = int(min(limit, done + _ITERATIONS_A_CALL))
                self._tree.learn_river(self._ranges, self.learner.updates(range(done + 1, t + 1)))
            else:
                if self._shares_rows and not self._split_at and self._is_time_to_split(t):
                    self._split(t)
                params = self.learner.params(t)
                for seat in (0, 1):
                    self._tree.learn(seat, self._ranges[1 - seat][None], params, self._workers)
            self._iterations = t
        self._report(t)
        return t

    def _winnings(self, seat: int, responds_from: int) -> float:
        reach = self._ranges[1 - seat][None]
        values = next(self._tree.values(seat, reach, [responds_from], self._workers))[0]
        return float(self._ranges[seat] @ values) / self._deals

    def _rake_chips(self) -> float:
        """The rake that is paid on average, which is what the two seats lose together."""
        if not self._tree.rake.is_taken:
            return 0.0
        return -sum(self._winnings(seat, len(self._tree.rounds)) for seat in (0, 1))

    def _measure(self) -> float:
        if not self._curve or self._curve[-1][0] != self._iterations:
            gain = (self._winnings(0, 0) + self._winnings(1, 0) + self._rake_chips()) / 2
            self._curve.append((self._iterations, max(0.0, gain / 2 / float(self._tree.stakes[0]))))
        return self._curve[-1][1]

    def _check(self) -> float:
        with HeldInterrupts():
            gap = self._measure()
        if not self._shares_rows:
            return gap + self._rounding_allowance
        if self._is_affordable:  # it has not converged until every hand has its row
            return inf
        since_split = [old for t, old in self._curve if self._split_at <= t <= self._iterations / 2]
        if self._split_at and since_split and gap > TUNING.stalled_ratio * since_split[-1]:
            raise _LevelledOff
        return gap + self._rounding_allowance

    def _next_check(self, t: int) -> float:
        """A measure costs several iterations, so it is taken where the target should be met."""
        if (target := self._stop.target) is None:
            return inf
        if not self._curve and len(self._tree.rounds) == 1:
            return TUNING.first_river_check
        if not self._curve:
            return TUNING.first_check if self._is_affordable else TUNING.first_large_check
        target -= self._rounding_allowance
        if self._shares_rows and not self._split_at:
            target = max(target, TUNING.split_aim * self._split_gap)
        ahead = self._iterations_to_reach(target) - t
        if self._is_affordable and ahead > TUNING.far_check_gap:
            ahead *= TUNING.far_check_share
        due = min(t + ahead, TUNING.most_check_growth * t)
        return max(t + TUNING.least_check_gap, ceil(due))

    def _iterations_to_reach(self, target: float) -> float:
        earlier = self._curve[-2] if len(self._curve) > 1 else None
        slope = TUNING.warm_slope if self.learner.is_warm else TUNING.cold_slope
        return iterations_to_reach(target, self._curve[-1], earlier, slope)

    def _is_time_to_split(self, t: int) -> bool:
        stop, gap = self._stop, self._curve[-1][1] if self._curve else inf
        if not self._is_affordable:
            return gap <= self._split_gap or t >= TUNING.split_iterations
        # A row for each hand is much slower, so the split comes as late as the target allows.
        done = stop.fraction_done(t, time.perf_counter() - self._start)
        if t >= TUNING.affordable_split_iterations or done >= TUNING.affordable_split_progress:
            return True
        return gap <= max(stop.target or 0, self._split_gap)

    def _split(self, t: int) -> None:
        """Give each hand its own row, on the most played lines first, as far as the memory goes."""
        tree, last, self._split_at = self._tree, self._tree.rounds[-1], t
        chosen = np.flatnonzero(last.kinds == BY_RANK)
        if not self._is_affordable:
            is_fine = (self._stop.target or inf) < TUNING.fine_target
            allowed = TUNING.fine_bytes if is_fine else TUNING.usual_bytes
            budget = min(allowed, TUNING.memory_share * memory_limit())
            first, second = (
                tree.reach_shares(seat, self._ranges[seat][None], self._workers)[-1]
                for seat in (0, 1)
            )
            chosen = chosen[np.argsort(-(first * second)[chosen], kind="stable")]
            # The rows that hands already had are copied, and so are held twice for a moment.
            sizes = last.chance_node_bytes(BY_HAND)
            spare = budget - tree.bytes - sizes[last.kinds == BY_HAND].sum()
            chosen = chosen[sizes[chosen].cumsum() <= spare]
        split_rows(last, chosen, self._workers)

    def _report(self, t: int) -> None:
        note, fraction = f"{t:,} iterations", None
        if self._curve:
            note += f", last measured {self._curve[-1][1]:.3%} of the pot"
        if self._stop.target is None:
            fraction = self._stop.fraction_done(t, time.perf_counter() - self._start)
        elif self._curve:
            fraction = min(t / max(t, self._iterations_to_reach(self._stop.target)), 0.99)
        self._progress(Progress("Solving", fraction, note))
