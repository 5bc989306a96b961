"""Showing a match's result."""

from pathlib import Path
from typing import TYPE_CHECKING

import hulhe
from hulhe.cli.display import duration, print_json, print_table

if TYPE_CHECKING:
    from hulhe.arena.results import Match, Score


def show_match(result: "Match", report: Path | None, as_json: bool, stopped: str = "") -> None:
    """Print it, and write its report if one is wanted."""
    if report:
        hulhe.write_report(result, report)
    if as_json:
        print_json(
            result.to_dict() | {"report": report and str(report), "stopped": stopped or None}
        )
        return
    rows = [["Player", "mbb/g", "95% interval", "SD a hand", "Chips"]]
    for one in result.players:
        spread = "-" if one.sd_mbb is None else f"{one.sd_mbb:,.0f}"
        rows.append(
            [one.name, f"{one.mbb:+,.1f}", interval(one.interval_mbb), spread, f"{one.chips:+,.0f}"]
        )
    print_table(rows, right=range(1, 5))
    if result.cross_table:
        names = [one.name for one in result.players]
        cells = [
            [name, *map(_cell, row)] for name, row in zip(names, result.cross_table, strict=True)
        ]
        print()
        print_table([["mbb/g won from", *names], *cells], right=range(1, len(names) + 1))
    matches = f"{result.repeats} matches of " * (result.repeats > 1)
    print(
        f"\nEstimates ({result.estimator}) from {matches}{result.hands:,} hands of {result.game}"
        f"{' a pairing' * bool(result.cross_table)}, in {duration(result.seconds)}."
        + f" Report: {report}"
        * bool(report)
    )


def interval(ends: tuple[float, float] | None) -> str:
    """An interval in mbb/g, if there were hands enough for one."""
    return "too few hands" if ends is None else "{:+,.1f} to {:+,.1f}".format(*ends)


def _cell(score: "Score | None") -> str:
    if score is None:
        return "-"
    margin = f" ± {score.interval_mbb[1] - score.mbb:,.0f}" if score.interval_mbb else ""
    return f"{score.mbb:+,.0f}{margin}"
