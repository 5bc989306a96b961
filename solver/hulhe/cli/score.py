"""`hulhe score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import shown_progress
from hulhe.cli.results import show_match
from hulhe.storage.files import check_output


def score(
    logs: Annotated[
        list[Path],
        Argument(metavar="LOG...", help="An ACPC log, or each side of a duplicate match."),
    ],
    game: options.GameName = None,
    estimator: Annotated[
        str | None, Option(help="raw, duplicate, divat or aivat. [default: to suit what is given]")
    ] = None,
    known: Annotated[
        list[str] | None,
        Option(metavar="PLAYER=BOT", help="A player's strategy, for AIVAT. May be repeated."),
    ] = None,
    report: options.MatchReport = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Score a recorded match."""
    for text in known or []:
        if "=" not in text:
            raise hulhe.HulheError(
                f"--known is {text!r}, but it must be PLAYER=BOT, as in p1=a.h5."
            )
    bots = dict(text.split("=", 1) for text in known or [])
    if report:
        check_output(report, logs, bots, game, folders=False)
    with shown_progress() as progress:
        result = hulhe.score(
            *logs,
            game=game,
            estimator=estimator,
            known=bots,
            seed=seed,
            threads=threads,
            progress=progress,
        )
    show_match(result, report, as_json)
