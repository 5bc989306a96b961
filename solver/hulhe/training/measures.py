"""The training curve: when a run is measured, and what is kept of it."""

from math import ceil, inf
from typing import TypeAlias

import numpy as np

from hulhe.cfr.stopping import StopRule, iterations_to_reach
from hulhe.response.exploitability import Exploitability
from hulhe.training.checkpoint import RunState

Curve: TypeAlias = list[dict[str, float]]

#: The points that are asked for are spaced evenly in the logarithm, over this ratio of iterations.
_SPAN = 100
#: Between two checks of a target, the iterations grow by a factor within these bounds.
_GROWTH = (1.15, 4.0)


def curve_point(run_state: RunState, measure: Exploitability) -> dict[str, float]:
    """One measure, as a point of the training curve."""
    return {
        "iterations": run_state.iterations,
        "cpu_seconds": run_state.cpu_seconds,
        "mbb": measure.mbb,
        "low_mbb": measure.interval_mbb[0],
        "high_mbb": measure.interval_mbb[1],
    }


def next_check(target: float | None, first: int, curve: Curve) -> float:
    """When to measure next: where the curve so far, taken as a power law, meets the target."""
    if target is None:
        return inf
    if not curve:
        return first
    earliest, last = ((point["iterations"], point["high_mbb"]) for point in (curve[0], curve[-1]))
    least, most = (growth * last[0] for growth in _GROWTH)
    return ceil(min(max(iterations_to_reach(target, last, earliest), least), most))


def next_point(stop: StopRule, points: int, done: int) -> float:
    """The next iteration at which a curve of so many points is measured.

    Where the end of the run is not known, points are as dense from the first iteration on, and
    are `thinned` afterwards.
    """
    if points < 2:
        return inf
    if stop.iterations is None or stop.target is not None:
        return max(done + 1, int(done * _SPAN ** (1 / points)))
    count = min(points, stop.iterations)
    spaced = np.geomspace(max(1, stop.iterations / _SPAN), stop.iterations, count).round()
    # Early points that round to the same iteration are moved apart.
    distinct = np.maximum.accumulate(spaced - np.arange(count)) + np.arange(count)
    distinct = np.minimum(distinct, stop.iterations - np.arange(count)[::-1])
    return next((int(due) for due in distinct if due > done), inf)


def thinned(curve: Curve, points: int) -> Curve:
    """At most so many points, evenly chosen, and always with the last."""
    kept = np.linspace(len(curve) - 1, 0, min(points, len(curve))).round().astype(int)
    return [curve[i] for i in kept[::-1]]
