"""`hulhe value`."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import duration, mbb, print_json, print_table, shown_progress


def value(
    strategy: options.StrategyName,
    opponents: Annotated[
        list[str],
        Argument(
            metavar="OPPONENT...",
            help="The strategy that it plays against. With several, each plays each.",
        ),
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
    """Work out what one strategy wins from another, or a cross table of several."""
    with shown_progress() as progress:
        table = hulhe.cross_table(
            strategy,
            *opponents,
            game=game,
            boards=boards,
            exact=exact,
            seed=seed,
            threads=threads,
            cluster=cluster,
            progress=progress,
        )
    if len(opponents) > 1:
        _show_table(table, as_json)
        return
    won, opponent = table.values[0][1], opponents[0]
    assert won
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


def _show_table(table: "hulhe.CrossTable", as_json: bool) -> None:
    if as_json:
        print_json(asdict(table) | {"mbb": table.to_numpy().tolist(), "exact": table.exact})
        return
    rows = [[name, *map(_cell, row)] for name, row in zip(table.names, table.values, strict=True)]
    print_table([["mbb/g won from", *table.names], *rows], right=range(1, len(rows) + 1))
    print()
    print("Every value is exact." if table.exact else "A ± marks an estimate, at 95%.")


def _cell(won: "hulhe.Value | None") -> str:
    if won is None:
        return "-"
    margin = "" if won.exact else f" ± {mbb(won.interval_mbb[1] - won.mbb, False)}"
    return mbb(won.mbb, won.exact) + margin
