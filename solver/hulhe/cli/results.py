"""Showing a match's result."""

from pathlib import Path
from typing import TYPE_CHECKING

import hulhe
from hulhe.cli.display import duration, print_json, print_line, print_table

if TYPE_CHECKING:
    from hulhe.arena.results import Match


def show_match(result: "Match", report: Path | None, as_json: bool, stopped: str = "") -> None:
    """Print it, and write its report if one is wanted."""
    from hulhe.arena.results import with_margin
    from hulhe.storage.text import printable

    if report:
        hulhe.write_report(result, report)
    if as_json:
        print_json(
            result.to_dict() | {"report": report and str(report), "stopped": stopped or None}
        )
        return
    rows = [["Player", "mbb/g", "95% interval", "SD a hand", "Chips"]]
    for score in result.players:
        spread = "-" if score.sd_mbb is None else f"{score.sd_mbb:,.0f}"
        estimate = [f"{score.mbb:+,.1f}", interval(score.interval_mbb), spread]
        rows.append([score.name, *estimate, f"{score.chips:+,.0f}"])
    print_table(rows, right=range(1, 5))
    played = f"{result.hands:,} hands of {printable(result.game)}"
    if result.repeats > 1:
        played = f"{result.repeats} matches of {played}"
    if result.cross_table:
        played += " a pairing"
    names = [score.name for score in result.players]
    for title, table in (
        ("mbb/g won from", result.cross_table),
        ("Lead on the same deals over", result.differences),
    ):
        if table:
            cells = [
                [name, *(with_margin(score) if score else "-" for score in row)]
                for name, row in zip(names, table, strict=True)
            ]
            print()
            print_table([[title, *names], *cells], right=range(1, len(names) + 1))
    written = f" Report: {report}" if report else ""
    print()
    print_line(
        f"Estimates ({result.estimator}) from {played}, in {duration(result.seconds)}.{written}"
    )


def interval(ends: tuple[float, float] | None) -> str:
    """An interval in mbb/g, if there were hands enough for one."""
    return "too few hands" if ends is None else "{:+,.1f} to {:+,.1f}".format(*ends)
