"""`hulhe flops`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import print_json, print_table, shown_progress
from hulhe.cli.outputs import check_outputs
from hulhe.web.server import VIEW_PORT


def flops(
    strategy: options.StrategyName = "search-flop",
    *,
    history: Annotated[str, Option(help="The betting up to a decision on the flop, such as rc/c.")],
    count: Annotated[
        int | None,
        Option("--flops", metavar="N", help="Take this many representative flops. [default: all]"),
    ] = None,
    values: Annotated[
        bool, Option("--values", help="Also give the strategy's EV, which takes far longer.")
    ] = False,
    solve: Annotated[
        bool, Option("--solve", help="Solve each flop by itself. A stopped run goes on.")
    ] = False,
    target: Annotated[
        float | None,
        Option(metavar="PERCENT", help="Solve each in full, to this exploitability of the pot."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE.csv", help="Write a row for each flop.")
    ] = None,
    report: options.Report = None,
    port: options.LinkedPort = VIEW_PORT,
    game: options.GameName = None,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Show how play at one decision changes with the flop."""
    check_outputs({"--output": output, "--report": report}, strategy, game)
    try:
        with shown_progress() as progress:
            result = hulhe.flop_report(
                strategy,
                history,
                flops=count,
                values=values,
                solve=solve,
                target=target,
                game=game,
                threads=threads,
                cluster=cluster,
                progress=progress,
            )
    except KeyboardInterrupt:
        if solve:
            print("Stopped. Solved flops are kept: run the same command to go on.", file=sys.stderr)
        raise
    if output:
        result.save(output)
    if report:
        from hulhe.web.report import write_study_report

        write_study_report(result, report, port)
    if as_json:
        files = {"output": output and str(output), "report": report and str(report)}
        print_json(asdict(result) | files)
        return
    actions = list(result.words)
    rows = [
        ["Flops", "", "Share", *map(str.capitalize, result.words.values()), "Equity", "EV, chips"]
    ]
    by_before = None
    for row in result.by_texture:
        rows.append(
            ["" if row["by"] == by_before else row["by"], row["texture"], *_cells(row, actions)]
        )
        by_before = row["by"]
    rows.append(["all", "as dealt", *_cells(result.overall, actions)])
    rows.append(["", "as reached", *_cells(result.in_play, actions)])
    columns = len(rows[0]) if result.overall["ev_chips"] is not None else -1
    print_table([row[:columns] for row in rows], right=range(2, len(rows[0])))
    print()
    play = f"solved from the ranges of {result.strategy}" if solve else f"by {result.strategy}"
    sample = "every one" if result.exact else "a sample, so the totals are estimates"
    notes = [
        ("Decision", f"the {result.position}'s after {result.history}, {play}"),
        ("Flops", f"{len(result.flops):,}: {sample}"),
    ]
    if result.assumed:
        from hulhe.game.wording import assumed_note

        notes.append(("Assumed", assumed_note(result.assumed)))
    written = {"Note": result.note, "Rows": output, "Report": report}
    print_table([*notes, *((label, path) for label, path in written.items() if path)])


def _cells(means: dict[str, Any], actions: list[str]) -> list[str]:
    styles = dict.fromkeys(("weight", *actions, "equity"), ".1%") | {"ev_chips": ".2f"}
    return ["-" if means[key] is None else format(means[key], styles[key]) for key in styles]
