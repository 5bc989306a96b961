"""The geometry and number formats of pages, kept out of their templates."""

from collections.abc import Sequence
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
    square = [[_hand_class(ranks, i, j) for j in range(len(ranks))] for i in range(len(ranks))]
    if {name for row in square for name in row} == set(names):
        return square
    listed = list(names)[::-1]
    return [listed[i : i + _GRID_COLUMNS] for i in range(0, len(listed), _GRID_COLUMNS)]


def _hand_class(ranks: list[str], row: int, column: int) -> str:
    if row == column:
        return ranks[row] * 2
    return ranks[row] + ranks[column] + "s" if row < column else ranks[column] + ranks[row] + "o"


def stripes(action_probs: list[float]) -> str:
    """CSS variables for where a cell's raise and call stripes end, from fold, call, raise."""
    return f"--r:{action_probs[2]:.1%};--c:{action_probs[2] + action_probs[1]:.1%}"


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


def bankroll_plot(marks: list[int], bankrolls: list[list[float]]) -> dict[str, Any]:
    """A line of SVG points for each player's chips against hands, and the ticks."""
    across = _LinearAxis(marks, *_PLOT_X)
    up = _LinearAxis([chips for bankroll in bankrolls for chips in bankroll], *_PLOT_Y)
    lines = [
        " ".join(f"{across.place(x)},{up.place(y)}" for x, y in zip(marks, bankroll, strict=True))
        for bankroll in bankrolls
    ]
    return {"lines": lines, "x_ticks": across.ticks(), "y_ticks": up.ticks()}


def trade_plot(curve: list[dict[str, float]]) -> dict[str, Any]:
    """Points and ticks of gain against exploitability."""
    across = _LinearAxis([0, *(point["exploitability_mbb"] for point in curve)], *_PLOT_X)
    up = _LinearAxis([point["gain_mbb"] for point in curve], *_PLOT_Y)
    placed = [
        {**point, "x": across.place(point["exploitability_mbb"]), "y": up.place(point["gain_mbb"])}
        for point in curve
    ]
    return {"points": placed, "x_ticks": across.ticks(), "y_ticks": up.ticks()}


class _LinearAxis:
    def __init__(self, values: Sequence[float], start: float, end: float) -> None:
        rough = max(max(values) - min(values), 5) / 5
        self._step: int = next(
            step for step in (n * 10 ** floor(log10(rough)) for n in (1, 2, 5, 10)) if step >= rough
        )
        self._low = floor(min(values) / self._step)
        self._high = max(ceil(max(values) / self._step), self._low + 1)
        self._start, self._end = start, end

    def place(self, value: float) -> float:
        share: float = (value / self._step - self._low) / (self._high - self._low)
        return round(self._start + share * (self._end - self._start), 1)

    def ticks(self) -> list[tuple[float, str]]:
        values = [n * self._step for n in range(self._low, self._high + 1)]
        return [(self.place(tick), _short(tick)) for tick in values]


def _short(number: int) -> str:
    return f"{number / 1e6:g}M" if abs(number) >= 1e6 else f"{number:,}"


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
        return [(self.place(tick), f"{tick:,.10g}") for tick in [*values, 10.0**self._high]]
