"""`hulhe export`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import shown_progress
from hulhe.runtime.progress import silent


def export(
    strategy: Annotated[
        str | None, Argument(metavar="STRATEGY", help="A file or a name. An .efg needs none.")
    ] = None,
    game: options.GameName = None,
    board: Annotated[str | None, Option(help="Write only the decision on this board.")] = None,
    history: Annotated[str | None, Option(help="Write only the decision after this.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The file. [default: standard output]")
    ] = None,
    kind: Annotated[
        str | None,
        Option("--format", help="csv, json or efg. [default: the file's suffix, or csv]"),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="The same as --format json.")] = False,
    tables: Annotated[
        bool, Option("--tables", help="Write an HDF5 file that any language can play from.")
    ] = False,
    threads: options.Threads = None,
) -> None:
    """Write a strategy as CSV, JSON or look-up tables, or a small game as Gambit's .efg."""
    from hulhe.study.export import export_lines

    if tables and not output:
        raise hulhe.HulheError("--tables writes an HDF5 file. Name it, as in -o tables.h5.")
    kind = kind or ("json" if as_json else None)
    # On a terminal, or through a pager, progress would be mixed with the rows.
    to_file = output or (sys.stdout.seekable() and not sys.stdout.isatty())
    with shown_progress() if to_file else nullcontext(silent) as progress:
        if output:
            hulhe.export(
                strategy,
                output,
                game=game,
                board=board,
                history=history,
                format=kind,
                tables=tables,
                threads=threads,
                progress=progress,
            )
        else:
            sys.stdout.writelines(
                export_lines(strategy, game, board, history, kind or "csv", progress)
            )
