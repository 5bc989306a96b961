"""`hulhe book`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import duration, print_json, print_line, print_table, shown_progress


def book(
    strategy: Annotated[
        str, Argument(metavar="STRATEGY", help="A strategy, or a book to add lines to.")
    ],
    more_lines: Annotated[list[str] | None, Argument(hidden=True, metavar="")] = None,
    lines: Annotated[
        list[str] | None,
        Option(
            metavar="LINE...", help="Ways into the flop, such as rc/ rrc/. [default: the usual]"
        ),
    ] = None,
    iterations: Annotated[
        int | None, Option(help="For each flop. [default: more while it has more to gain]")
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", help="The book; one that exists is added to. [default: NAME-book.h5]"
        ),
    ] = None,
    game: options.GameName = None,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Solve every flop once, for a player that searches from the turn."""
    from hulhe.books.build import ESTIMATE
    from hulhe.storage.hdf5 import is_kind

    if more_lines and not lines:
        raise hulhe.HulheError(f"Give one strategy. For a line, write --lines {more_lines[0]}.")
    typed = " ".join([*(lines or ()), *(more_lines or ())]).replace(",", " ").split()
    given = Path(strategy)
    output = output or (given if is_kind(given, "book") else Path(f"{given.stem}-book.h5"))
    try:
        with shown_progress() as show:

            def progress(report: hulhe.Progress) -> None:
                if report.stage == ESTIMATE:  # it must outlast the bar
                    print_line(f"This will take {report.note}.", sys.stderr)
                else:
                    show(report)

            built = hulhe.book(
                strategy,
                lines=typed if lines else None,
                iterations=iterations,
                output=output,
                game=game,
                threads=threads,
                cluster=cluster,
                progress=progress,
            )
    except KeyboardInterrupt:
        print("Stopped. Solved flops are kept: run the same command to go on.", file=sys.stderr)
        raise
    if as_json:
        print_json(built.info() | {"file": str(output)})
    else:
        print_table([*book_rows(built.info()), ("File", output)])


def book_rows(known: dict[str, Any]) -> list[tuple[str, object]]:
    """What `Book.info` gives, as the rows of a table."""
    lines = [
        (
            f"After {line}",
            f"{own['flops']:,} of {known['flops']:,} flops, {own['iterations']:.0f} iterations",
        )
        for line, own in known["lines"].items()
    ]
    return [
        ("Book", f"for {known['strategy']}, in {known['game']}"),
        *lines,
        ("Solved", f"in {duration(known['cpu_seconds'])} of CPU time, by hulhe {known['version']}"),
    ]
