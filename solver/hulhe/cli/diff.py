"""`hulhe diff`."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import print_json, print_table, shown_progress
from hulhe.cli.outputs import check_outputs


def diff(
    first: Annotated[
        str, Argument(metavar="A", help="A strategy file, a name, or module:attribute.")
    ],
    second: Annotated[str, Argument(metavar="B", help="Another strategy for the same game.")],
    game: options.GameName = None,
    deals: Annotated[
        int | None, Option(help="Sample this many deals. [default in hold'em: 100000]")
    ] = None,
    top: options.Top = 15,
    report: options.Report = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Rank the decisions at which two strategies differ, weighted by how often they arise."""
    check_outputs({"--report": report}, first, second, game)
    with shown_progress() as progress:
        result = hulhe.diff(
            first, second, game=game, deals=deals, seed=seed, threads=threads, progress=progress
        )
    if report:
        from hulhe.web.report import write_study_report

        write_study_report(result, report)
    if as_json:
        print_json(asdict(result) | {"report": report and str(report)})
        return
    rows = [("History", "Reach", "Distance", "A: f/c/r", "B: f/c/r", "Most of all", "A", "B")]
    for decision in result.decisions[:top]:
        rows.append(
            (
                decision["history"] or "(start)",
                f"{decision['reach']:.2%}",
                f"{decision['distance']:.1%}",
                _mix(decision["first"]),
                _mix(decision["second"]),
                " on ".join(filter(None, (decision["hand"], decision["board"]))),
                _mix(decision["first_hand"]),
                _mix(decision["second_hand"]),
            )
        )
    if len(rows) > 1:
        print_table(rows, right=(1, 2, 3, 4, 6, 7))
        print()
    kind = (
        "exact" if result.exact else f"± {result.margin:.2%}, estimated from {result.deals:,} deals"
    )
    summary = [
        ("Distance", f"{result.distance:.2%} of the probability at an average decision ({kind})"),
        ("Decisions", f"{len(result.decisions):,} differ"),
    ]
    print_table([*summary, *([("Report", report)] if report else [])])


def _mix(action_probs: dict[str, float]) -> str:
    return "/".join(f"{100 * share:.0f}" for share in action_probs.values())
