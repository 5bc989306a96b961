"""The strategies that have names."""

from pathlib import Path

from hulhe.storage.files import shipped_folder

#: Each picks evenly among those of its actions that are legal, and calls if none is.
FIXED_PLAYERS = {
    "uniform": "fcr",
    "always-call": "c",
    "always-raise": "r",
    "always-fold": "f",
    "call-or-raise": "cr",
}
#: Players that search, and so have no table. Each is a class, as module:Class.
SEARCH_PLAYERS = {
    "search-turn": "hulhe.subgame.players:SearchTurn",
    "search-flop": "hulhe.subgame.players:SearchFlop",
}


def shipped_strategies() -> dict[str, Path]:
    """The solved strategies that ship with hulhe."""
    return {path.stem: path for path in sorted(shipped_folder("strategies").glob("*.h5"))}
