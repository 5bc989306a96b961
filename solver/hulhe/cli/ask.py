"""`hulhe ask`."""

from typing import Annotated

from typer import Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import print_json, print_table


def ask(
    strategy: options.StrategyName,
    hand: Annotated[str, Option(help="The cards of the player to act, such as AhKh.")],
    board: options.Board = "",
    history: options.History = "",
    game: options.GameName = None,
    as_json: options.Json = False,
) -> None:
    """Show how a strategy plays one decision."""
    table = hulhe.load(strategy, game)
    action_probs, bucket = table.ask(hand, board, history), table.bucket(hand, board, history)
    if as_json:
        print_json({**action_probs, "bucket": bucket})
    else:
        print_table(
            [*((name, f"{p:.1%}") for name, p in action_probs.items()), ("bucket", bucket)],
            right=(1,),
        )
