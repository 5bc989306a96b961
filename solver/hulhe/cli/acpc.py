"""`hulhe acpc`."""

from typing import Annotated

from typer import Argument, Option

import hulhe
from hulhe.cli import options
from hulhe.cli.display import print_json, shown_progress


def acpc(
    bot: options.BotName,
    host: Annotated[str, Argument(metavar="HOST", help="The dealer's machine.")],
    port: Annotated[int, Argument(metavar="PORT", help="The port of this bot's seat.")],
    game: options.GameName = None,
    timeout: Annotated[float, Option(help="Seconds to wait for the dealer.")] = 600,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Play at an ACPC dealer's table."""
    with shown_progress() as progress:
        won = hulhe.join_acpc(
            bot, host, port, game=game, timeout=timeout, seed=seed, progress=progress
        )
    if as_json:
        print_json(won)
    else:
        print(
            "{hands:,} hands: {chips:+,g} chips, or {mbb:+,.1f} mbb/g with the luck left in".format(
                **won
            )
        )
