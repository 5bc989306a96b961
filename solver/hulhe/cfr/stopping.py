"""When an iterative solver stops."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from math import inf
from typing import NamedTuple

_FEWEST_BETWEEN_CHECKS = 10


@dataclass(frozen=True)
class StopRule:
    """Stop at the first of these that is given."""

    iterations: int | None = None
    seconds: float | None = None
    target: float | None = None  #: an exploitability, in the unit of whatever measures it

    def fraction_done(self, iterations: int, seconds: float) -> float:
        """How far a run is towards its nearer limit. At 1 or more, it must stop."""
        return max(iterations / (self.iterations or inf), seconds / (self.seconds or inf))

    def is_met(self, exploitability: float) -> bool:
        """Whether there is a target, and an exploitability is within it."""
        return self.target is not None and exploitability <= self.target


class Stopped(NamedTuple):
    """How a run ended."""

    iterations: int
    exploitability: float  #: measured after the last iteration
    converged: bool  #: whether that meets the target


def spaced_checks(t: int) -> int:
    """The iteration to measure at after `t`, so that measuring takes a small share of a run."""
    return t + max(_FEWEST_BETWEEN_CHECKS, t // 8)


def run_until(
    stop: StopRule,
    iterate: Callable[[int], object],
    measure: Callable[[], float],
    next_check: Callable[[int], int] = spaced_checks,
    report: Callable[[int, float], object] | None = None,
) -> Stopped:
    """Call `iterate` with 1, 2, ... until the rule says to stop.

    With a target, `measure` is called at `next_check(0)`, at `next_check` of that, and so on. It
    is always called at the end. `report` is told each iteration, and the last measure or infinity.
    """
    start, due, exploitability = time.perf_counter(), next_check(0), inf
    for t in count(1):
        iterate(t)
        is_last = stop.fraction_done(t, time.perf_counter() - start) >= 1
        if is_last or (t >= due and stop.target is not None):
            exploitability, due = measure(), next_check(t)
            if is_last or stop.is_met(exploitability):
                break
        if report:
            report(t, exploitability)
    return Stopped(t, exploitability, stop.is_met(exploitability))
