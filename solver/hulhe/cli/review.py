"""`hulhe review`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import print_json, print_table, shown_progress
from hulhe.cli.outputs import check_outputs
from hulhe.storage.text import printable
from hulhe.web.server import VIEW_PORT

if TYPE_CHECKING:
    from hulhe.study.review import Review

_KINDS_SHOWN = 6


def review(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Hand histories, or folders of them.")
    ],
    player: Annotated[
        str, Option(metavar="NAME", help="Whose decisions to price. The table logs you as 'you'.")
    ],
    strategy: Annotated[
        str | None,
        Option(
            "--strategy", metavar="STRATEGY", help="Gives ranges and values. [default: search-flop]"
        ),
    ] = None,
    game: options.GameName = None,
    top: options.Top = 15,
    report: options.Report = None,
    port: options.LinkedPort = VIEW_PORT,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Find where a player's recorded hands lost money."""
    from hulhe.study.grader import RULE

    check_outputs({"--report": report}, files, strategy, "blueprint", game, folders=True)
    with shown_progress() as progress:
        result = hulhe.review(
            files, player=player, strategy=strategy, game=game, threads=threads, progress=progress
        )
    for fault in result.faults:
        print(f"hulhe: skipped {printable(fault)}", file=sys.stderr)
    if report:
        from hulhe.web.report import write_study_report

        write_study_report(result, report, port)
    if as_json:
        print_json(asdict(result) | {"report": report and str(report)})
        return
    _print_mistakes(result, top)
    _print_leaks(result)
    rows = [
        ("Reviewed", f"{len(result.decisions):,} decisions in {result.hands:,} hands"),
        ("Lost", f"{result.loss_mbb:,.1f} mbb/g against the best actions, by {result.strategy}"),
        (
            "Mistakes",
            f"{result.mistakes:,}, which cost {result.mistake_loss_mbb:,.1f} mbb/g of that",
        ),
    ]
    if result.cut_short:
        rows.append(("Cut short", f"{result.cut_short:,}, at an all-in or a raise past the cap"))
    rows += [("Skipped", f"{count:,}: {why}") for why, count in result.skipped_by_reason.items()]
    if result.unpriced:
        rows.append(("Not priced", f"{result.unpriced:,} decisions"))
    rows += [("Rule", RULE), *(("Note", note) for note in result.notes)]
    print_table([*rows, *([("Report", report)] if report else [])])


def _print_mistakes(result: "Review", top: int) -> None:
    mistakes = [decision for decision in result.decisions if decision["mistake"]][:top]
    if not mistakes:
        return
    rows: list[tuple[str, ...]] = [
        ("Loss, mbb", "Hand", "Board", "History", "Played", "Best", "Source")
    ]
    for decision in mistakes:
        error = f" ± {decision['margin_mbb']:.0f}" if decision["margin_mbb"] else ""
        mark = "*" if decision["assumed"] else ""
        cells = decision["played"], decision["words"][decision["best"]], decision["source"]
        history = (decision["history"] or "(start)") + mark
        rows.append(
            (
                f"{decision['loss_mbb']:,.0f}{error}",
                decision["hand"],
                decision["board"],
                history,
                *cells,
            )
        )
    print_table(rows, right=(0,))
    if assumed := sorted({line for decision in mistakes for line in decision["assumed"]}):
        from hulhe.game.wording import assumed_note

        print(f"* Rough. {assumed_note(assumed)}")
    print()


def _print_leaks(result: "Review") -> None:
    if not result.decisions:
        return
    rows = [("Leaks by", "", "Decisions", "Mistakes", "Loss, mbb/g")]
    for split, leaks in result.leaks.items():
        for n, leak in enumerate(leaks[:_KINDS_SHOWN]):
            counts = (f"{leak['decisions']:,}", f"{leak['mistakes']:,}")
            rows.append(("" if n else split, leak["name"], *counts, f"{leak['loss_mbb']:,.1f}"))
    print_table(rows, right=(2, 3, 4))
    print()
