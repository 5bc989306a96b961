"""`hulhe lbr`."""

from dataclasses import asdict
from typing import Annotated

from typer import Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import print_json, print_table, shown_progress
from hulhe.cli.results import interval


def lbr(
    bot: options.BotName,
    game: options.GameName = None,
    hands: Annotated[int, Option(help="Hands to play.")] = 10_000,
    passive_rounds: Annotated[
        int, Option(help="Only check and call in this many rounds. Try 0 and 2.")
    ] = 0,
    estimator: Annotated[str, Option(help="raw, duplicate, divat or aivat.")] = "aivat",
    seed: options.Seed = 0,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Find a lower bound on a bot's exploitability, by local best response."""
    with shown_progress() as progress:
        bound = hulhe.local_best_response(
            bot,
            game=game,
            hands=hands,
            passive_rounds=passive_rounds,
            estimator=estimator,
            seed=seed,
            threads=threads,
            progress=progress,
        )
    if as_json:
        print_json(asdict(bound))
        return
    meaning = "with 97.5% confidence; it may be far higher"
    if bound.lower_bound_mbb <= 0:
        meaning = "which proves nothing"
    won = f"{bound.mbb:+,.1f} mbb/g, estimated from {hands:,} hands"
    print_table(
        [
            (
                "Lower bound",
                f"exploitability is over {bound.lower_bound_mbb:,.1f} mbb/g, {meaning}",
            ),
            ("The response won", f"{won} (95% interval {interval(bound.interval_mbb)})"),
        ]
    )
