"""`hulhe odds`."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import print_json, print_table


def odds(
    hand: Annotated[str, Argument(metavar="HAND", help="Two cards, such as AhKh.")],
    board: options.Board = "",
    against: Annotated[
        str, Option(metavar="RANGE", help="A hand or a range, such as 'JJ+,AKs' or 'top pair+'.")
    ] = "any",
    lookahead: Annotated[
        int | None, Option(help="Cards that the potentials look ahead. [default: to the river]")
    ] = None,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Work out a hold'em hand's exact equity, strength and potential."""
    result = hulhe.odds(hand, board, against, lookahead=lookahead, threads=threads)
    if as_json:
        print_json(asdict(result))
        return
    now = f"ahead of {result.ahead:g}, tied with {result.tied:g}, behind {result.behind:g}"
    print_table(
        [
            ("Equity", f"{result.equity:.4%}", f"against {result.combinations:,} combinations"),
            ("Strength", f"{result.strength:.4%}", now),
            ("Positive potential", f"{result.ppot:.4%}", ""),
            ("Negative potential", f"{result.npot:.4%}", ""),
            ("Effective strength", f"{result.ehs:.4%}", ""),
        ],
        right=(1,),
    )
