"""`hulhe value`."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import duration, mbb, print_json, print_table, shown_progress


def value(
    strategy: options.StrategyName,
    opponent: Annotated[
        str, Argument(metavar="OPPONENT", help="The strategy that it plays against.")
    ],
    game: options.GameName = None,
    boards: Annotated[
        int | None, Option(help="Estimate from this many boards. [default in hold'em: 2000]")
    ] = None,
    exact: Annotated[
        bool, Option("--exact", help="Walk every board. A stopped run goes on.")
    ] = False,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Work out what one strategy wins from another."""
    with shown_progress() as progress:
        won = hulhe.value(
            strategy,
            opponent,
            game=game,
            boards=boards,
            exact=exact,
            seed=seed,
            threads=threads,
            cluster=cluster,
            progress=progress,
        )
    if as_json:
        print_json(asdict(won))
        return
    low, high = (mbb(end, won.exact) for end in won.interval_mbb)
    kind = "exact" if won.exact else f"an estimate; 95% interval {low} to {high}"
    seats = " and ".join(f"{chips:.{6 if won.exact else 2}f}" for chips in won.chips_by_seat)
    print_table(
        [
            ("Value", f"{strategy} wins {mbb(won.mbb, won.exact)} mbb/g from {opponent} ({kind})"),
            ("By seat", f"{'' if won.exact else 'about '}{seats} chips a hand in seats 0 and 1"),
            ("CPU time", duration(won.cpu_seconds)),
        ]
    )
