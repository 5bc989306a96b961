"""Reading a player's name on the command line."""

from typing import Any

import hulhe
from hulhe.bots.registry import BOTS
from hulhe.runtime.plugins import import_named, names_code
from hulhe.storage.files import is_file
from hulhe.strategy.names import SEARCH_PLAYERS


def strategy_name(name: str) -> str:
    """The name, or for a bot that plays a fixed strategy, that strategy's."""
    bot = None if is_file(name) else BOTS.get(name.strip().lower())
    if name.strip().lower() in SEARCH_PLAYERS:
        return name
    if bot and names_code(bot):
        raise hulhe.HulheError(
            f"{name} is a bot with no table of probabilities. Play it with `hulhe match`, "
            "whose --log records hands that `hulhe counter` can read."
        )
    return bot or name


def named_player(name: str, game: str | None) -> Any:
    """A user's function, a strategy, or a player who searches."""
    return import_named(name) if names_code(name) else hulhe.load(strategy_name(name), game)
