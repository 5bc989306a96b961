"""When an iterative solver is measured, and when it stops."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from math import inf, log
from typing import TypeAlias

#: An iteration, and the exploitability that was measured after it.
Measure: TypeAlias = tuple[float, float]

#: CFR's bound has exploitability fall as the iterations to this power.
LEAST_SLOPE = 0.5
#: Aiming a little past the target costs less than measuring once more.
_MARGIN = 1.03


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


def iterations_to_reach(
    target: float, last: Measure, earlier: Measure | None = None, usual_slope: float = LEAST_SLOPE
) -> float:
    """Where a power law through two measures meets a target.

    Without an `earlier` measure that is higher than the last, the power is `usual_slope`.

    >>> round(iterations_to_reach(1, last=(100, 4), earlier=(50, 8)))
    412
    """
    (t, exploitability), slope = last, usual_slope
    if earlier and 0 < exploitability < earlier[1]:
        slope = max(LEAST_SLOPE, log(earlier[1] / exploitability) / log(t / earlier[0]))
    return float(t * _MARGIN * (max(exploitability, 0) / target) ** (1 / slope))


def run_until(
    stop: StopRule,
    advance: Callable[[int, float], int],
    measure: Callable[[], float],
    next_check: Callable[[int], float],
    done: int = 0,
    seconds: Callable[[], float] | None = None,
) -> int:
    """Run a solver until the rule says to stop, and return its count of iterations.

    Args:
        stop: The rule.
        advance: Given the iterations so far and a limit, it runs one or more, up to that limit.
            It returns the new count.
        measure: Gives the exploitability now.
        next_check: Given the iterations so far, the one to measure after, or infinity.
        done: The iterations of a run that is resumed.
        seconds: The time that the run has taken. By default it is counted from this call, and
            one iteration is run however short the limit is.
    """
    start, due = time.perf_counter(), next_check(done)
    taken = seconds() if seconds else 0.0
    while stop.fraction_done(done, taken) < 1:
        done = advance(done, min(due, stop.iterations or inf))
        if done >= due:
            if stop.is_met(measure()):
                break
            due = next_check(done)
        taken = seconds() if seconds else time.perf_counter() - start
    return done
