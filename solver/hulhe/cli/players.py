"""Reading a player's name on the command line."""

import os
import re
from typing import Any

import hulhe
from hulhe.runtime.plugins import import_named


def names_function(name: str) -> bool:
    """Whether a name has the form `module:function`, and is not a file."""
    return bool(re.fullmatch(r"[\w.]{2,}:\w+", name)) and not os.path.exists(name)


def named_player(name: str, game: str | None) -> Any:
    """A user's function, or a strategy."""
    return import_named(name) if names_function(name) else hulhe.load(name, game)
