"""Reading a player's name on the command line."""

from typing import Any

import hulhe
from hulhe.runtime.plugins import import_named, names_code


def named_player(name: str, game: str | None) -> Any:
    """A user's function, or a strategy."""
    return import_named(name) if names_code(name) else hulhe.load(name, game)
