"""Solving one spot to a target: when to measure, and when to stop sharing rows."""

import time
from math import ceil, inf

import numpy as np

from hulhe.cfr.rules import RegretRule
from hulhe.cfr.stopping import StopRule, iterations_to_reach, run_until
from hulhe.engine.spot.filling import split_rows
from hulhe.engine.spot.tables import BY_HAND, BY_RANK
from hulhe.engine.spot.tree import SpotTree
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.interrupts import HeldInterrupts
from hulhe.runtime.memory import memory_limit
from hulhe.runtime.progress import OnProgress, Progress
from hulhe.subgame.layout import deal_weight, is_affordable, unshared_bytes
from hulhe.subgame.learner import Learner
from hulhe.subgame.solution import Outcome

#: Skipping rare lines pays only in a tree of some size.
_LEAST_LAZY_BYTES = 5e6
#: Shared rows cost 0.1 to 0.3% of the pot, so they are split near that, or after so long.
_SPLIT_SHARE_OF_POT, _SPLIT_ITERATIONS = 0.003, 150
#: The memory that a large spot may grow to: for a target of at least that share, and for less.
_USUAL_BYTES, _MOST_BYTES = 3.4e9, 7.4e9
#: Exploitability falls about as this power of the iterations, until two measures say otherwise.
_COLD_SLOPE, _WARM_SLOPE = 1.5, 0.95
#: The first measure comes at this iteration, or on a large spot at the later one.
_FIRST_CHECK, _FIRST_LARGE_CHECK = 25, 40


class _LevelledOff(Exception):
    """What is left is the cost of the shared rows."""


class SpotSolver:
    """One run on an allocated tree with one root. The target is a share of the pot."""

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
        self.learner = Learner(tree, unshared_bytes(tree) > _LEAST_LAZY_BYTES, rule)
        self._deals, self._is_affordable = deal_weight(tree, ranges), is_affordable(tree)
        self._iterations, self._split_at = 0, 0
        #: Each measure's iteration and result.
        self._curve: list[tuple[int, float]] = []

    def run(self) -> Outcome:
        """Solve until a rule, or Ctrl-C, says to stop."""
        self._start, reason = time.perf_counter(), ""
        try:
            run_until(self._stop, self._advance, self._check, self._next_check)
        except KeyboardInterrupt:
            reason = "interrupt"
        except _LevelledOff:
            reason = "memory"
        gap = self._measure()
        if self._stop.is_met(gap):
            reason = reason if reason == "interrupt" else "target"
        reason = reason or (
            "iterations" if self._iterations == self._stop.iterations else "seconds"
        )
        return Outcome(
            value_chips=self._winnings(0, len(self._tree.rounds)),
            exploitability_chips=gap * 2 * float(self._tree.stakes[0]),
            iterations=self._iterations,
            solve_seconds=time.perf_counter() - self._start,
            converged=self._stop.is_met(gap),
            stopped_by=reason,
        )

    @property
    def _shares_rows(self) -> bool:
        return BY_RANK in self._tree.rounds[-1].pools

    @property
    def _usual_slope(self) -> float:
        return _WARM_SLOPE if self.learner.is_warm else _COLD_SLOPE

    def _advance(self, done: int, _: float) -> int:
        t = done + 1
        with HeldInterrupts():
            if self._shares_rows and not self._split_at and self._is_time_to_split(t):
                self._split(t)
            for seat in (0, 1):
                reach = self._ranges[1 - seat][None]
                self._tree.learn(seat, reach, self.learner.learning(t), self._workers)
            self._iterations = t
        self._report(t)
        return t

    def _winnings(self, seat: int, responds_from: int) -> float:
        reach = self._ranges[1 - seat][None]
        values = next(self._tree.values(seat, reach, [responds_from], self._workers))[0]
        return float(self._ranges[seat] @ values) / self._deals

    def _measure(self) -> float:
        if not self._curve or self._curve[-1][0] != self._iterations:
            gain = (self._winnings(0, 0) + self._winnings(1, 0)) / 2
            self._curve.append((self._iterations, max(0.0, gain / 2 / float(self._tree.stakes[0]))))
        return self._curve[-1][1]

    def _check(self) -> float:
        with HeldInterrupts():
            gap = self._measure()
        if not self._shares_rows:
            return gap
        if self._is_affordable:  # it has not converged until every hand has its row
            return inf
        since_split = [old for t, old in self._curve if self._split_at <= t <= self._iterations / 2]
        if self._split_at and since_split and gap > 0.9 * since_split[-1]:
            raise _LevelledOff
        return gap

    def _next_check(self, t: int) -> float:
        """A measure costs several iterations, so it is taken where the target should be met."""
        if (target := self._stop.target) is None:
            return inf
        if not self._curve:
            return t + (_FIRST_CHECK if self._is_affordable else _FIRST_LARGE_CHECK)
        if self._shares_rows and not self._split_at:
            target = max(target, _SPLIT_SHARE_OF_POT * (0.45 if self._is_affordable else 0.9))
        earlier = self._curve[-2] if len(self._curve) > 1 else None
        needed = iterations_to_reach(target, self._curve[-1], earlier, self._usual_slope)
        return max(t + 3, ceil(min(needed, 2 * t)))

    def _is_time_to_split(self, t: int) -> bool:
        stop, gap = self._stop, self._curve[-1][1] if self._curve else inf
        if not self._is_affordable:
            return gap <= _SPLIT_SHARE_OF_POT or t >= _SPLIT_ITERATIONS
        # Rows by hand are four times slower, so they come as late as the target allows.
        done = stop.fraction_done(t, time.perf_counter() - self._start)
        return gap <= max(stop.target or 0, _SPLIT_SHARE_OF_POT / 2) or t >= 70 or done >= 0.5

    def _split(self, t: int) -> None:
        """The stems that carry the most play come first, as far as the memory goes."""
        tree, last, self._split_at = self._tree, self._tree.rounds[-1], t
        stems = np.flatnonzero(last.kinds == BY_RANK)
        if not self._is_affordable:
            is_fine = (self._stop.target or inf) < _SPLIT_SHARE_OF_POT / 1.5
            budget = min(_MOST_BYTES if is_fine else _USUAL_BYTES, 0.7 * memory_limit())
            first, second = (
                tree.reach_shares(seat, self._ranges[seat][None], self._workers)[-1]
                for seat in (0, 1)
            )
            stems = stems[np.argsort(-(first * second)[stems], kind="stable")]
            # While rows are copied, those that were by hand already are held twice.
            spare = budget - tree.bytes - last.stem_bytes(BY_HAND)[last.kinds == BY_HAND].sum()
            stems = stems[last.stem_bytes(BY_HAND)[stems].cumsum() <= spare]
        split_rows(last, stems, self._workers)

    def _report(self, t: int) -> None:
        note, fraction = f"{t:,} iterations", None
        if self._curve:
            note += f", last measured {self._curve[-1][1]:.3%} of the pot"
        if self._stop.target is None:
            fraction = self._stop.fraction_done(t, time.perf_counter() - self._start)
        elif self._curve:
            then, gap = self._curve[-1]
            needed = then * max(gap / self._stop.target, 1) ** (1 / self._usual_slope)
            fraction = min(t / needed, 0.99)
        self._progress(Progress("Solving", fraction, note))
