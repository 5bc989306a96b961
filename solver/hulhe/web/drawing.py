"""The geometry and number formats of pages, kept out of their templates."""

from math import ceil, floor, log10
from typing import Any

from hulhe.cards.notation import RANKS

_PLOT_X, _PLOT_Y = (64, 700), (250, 14)
_GRID_COLUMNS = 13


def figure(mbb: float, exact: bool = False) -> str:
    """An amount in mbb/g, to as many places as it deserves.

    >>> figure(1163.4758, exact=True), figure(131.26), figure(0.01234), figure(-1e-9)
    ('1,163.48', '131.3', '0.0123', '0')
    """
    if round(mbb, 4) == 0:
        return "0"
    return f"{mbb:,.{4 if abs(mbb) < 1 else 2 if exact else 1}f}"


def hand_grid(names: list[str]) -> list[list[str]]:
    """Hand classes in rows: the usual square, with suited hands above the pairs, if they fit one.

    >>> hand_grid(["AA", "KK", "AKs", "AKo"])
    [['AA', 'AKs'], ['AKo', 'KK']]
    """
    ranks = [rank for rank in RANKS[::-1] if rank * 2 in names]
    square = [
        [a + b + "s" * (i < j) if i <= j else b + a + "o" for j, b in enumerate(ranks)]
        for i, a in enumerate(ranks)
    ]
    if {name for row in square for name in row} == set(names):
        return square
    listed = list(names)[::-1]
    return [listed[i : i + _GRID_COLUMNS] for i in range(0, len(listed), _GRID_COLUMNS)]


def stripes(chances: list[float]) -> str:
    """CSS variables for where a cell's raise and call stripes end, from fold, call, raise."""
    return f"--r:{chances[2]:.1%};--c:{chances[2] + chances[1]:.1%}"


def curve_plot(curve: list[dict[str, float]]) -> dict[str, Any] | None:
    """Points and ticks of exploitability against iterations, on log scales; None if no curve."""
    points = [point for point in curve if point["mbb"] > 0 and point["iterations"] > 0]
    if len(points) < 2:
        return None
    across = _LogAxis([point["iterations"] for point in points], *_PLOT_X)
    up = _LogAxis([point[key] for point in points for key in ("mbb", "high_mbb")], *_PLOT_Y)
    placed = [
        {
            **point,
            "x": across.place(point["iterations"]),
            "y": up.place(point["mbb"]),
            "low": up.place(point["low_mbb"]),
            "high": up.place(point["high_mbb"]),
        }
        for point in points
    ]
    return {"points": placed, "x_ticks": across.ticks(), "y_ticks": up.ticks()}


class _LogAxis:
    def __init__(self, values: list[float], start: float, end: float) -> None:
        self._low = floor(log10(min(values)))
        self._high = max(ceil(log10(max(values))), self._low + 1)
        self._start, self._end = start, end

    def place(self, value: float) -> float:
        share = (log10(max(value, 10.0**self._low)) - self._low) / (self._high - self._low)
        return round(self._start + share * (self._end - self._start), 1)

    def ticks(self) -> list[tuple[float, str]]:
        steps = (1, 2, 5) if self._high - self._low <= 2 else (1,)
        values = [step * 10.0**power for power in range(self._low, self._high) for step in steps]
        return [(self.place(one), f"{one:,.10g}") for one in [*values, 10.0**self._high]]
