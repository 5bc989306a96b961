"""`hulhe match`."""

import re
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import shown_progress
from hulhe.cli.results import show_match
from hulhe.storage.files import check_output, real_path, same_file


def match(
    bots: Annotated[
        list[str],
        Argument(
            metavar="BOT BOT...",
            help="Strategies, names from `hulhe list`, module:Class, or acpc:PORT for a seat "
            "that an outside program joins.",
        ),
    ],
    game: options.GameName = None,
    hands: Annotated[int, Option(help="Hands in each match.")] = 10_000,
    estimator: Annotated[
        str | None, Option(help="raw, duplicate, divat or aivat. [default: duplicate]")
    ] = None,
    round_robin: Annotated[
        bool, Option("--round-robin", help="Play each against each, not all at one table.")
    ] = False,
    repeats: Annotated[
        int | None, Option(help="Matches to play. [default: 1, or 6 if a bot learns]")
    ] = None,
    log: Annotated[Path | None, Option(help="Write the hands as an ACPC log.")] = None,
    report: options.MatchReport = None,
    timeout: Annotated[float, Option(help="Seconds to wait for an outside program.")] = 600,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Play a match between 2 to 10 bots, or a round robin."""
    if report:
        check_output(report, bots, game, folders=False)
    if log and report and _is_a_log(report, log, round_robin):
        raise hulhe.HulheError(f"{log} cannot be both the log and the report. Give two files.")
    try:
        with ExitStack() as seats, shown_progress() as progress:
            result = hulhe.match(
                *(_seat(name, timeout, seats) for name in bots),
                game=game,
                hands=hands,
                estimator=estimator,
                round_robin=round_robin,
                repeats=repeats,
                log=log,
                seed=seed,
                threads=threads,
                cluster=cluster,
                progress=progress,
            )
    except hulhe.MatchStopped as stopped:
        if stopped.result:
            show_match(stopped.result, report, as_json, stopped=str(stopped))
        raise
    show_match(result, report, as_json)


def _is_a_log(path: Path, log: Path, round_robin: bool) -> bool:
    """A round robin puts each pairing's names before the suffix."""
    if not round_robin:
        return same_file(path, log)
    target, pairing = real_path(path), rf"{re.escape(log.stem)}\..+\..+{re.escape(log.suffix)}"
    return same_file(target.parent, log.parent) and bool(re.fullmatch(pairing, target.name))


def _seat(name: str, timeout: float, seats: ExitStack) -> Any:
    if not (port := re.fullmatch(r"acpc:([0-9]{1,9})", name, re.IGNORECASE)):
        return name
    seat = seats.enter_context(hulhe.AcpcSeat(int(port[1]), timeout=timeout))
    print(f"Waiting for a program on 127.0.0.1 port {seat.port}", file=sys.stderr, flush=True)
    return seat
