"""Getting a strategy that has a table: a fixed player, a shipped one, or a file."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.game.betting import ACTIONS
from hulhe.game.catalog import GameLike, load_game
from hulhe.game.rules import Game
from hulhe.game.stakes import is_rescaled
from hulhe.runtime.arguments import as_path
from hulhe.runtime.errors import HulheError, unknown
from hulhe.storage.files import PathLike, real_path, shipped_folder
from hulhe.strategy.file import Contents, read_strategy
from hulhe.strategy.other_games import in_game
from hulhe.strategy.table import Strategy

StrategyLike: TypeAlias = Strategy | PathLike

#: Each picks evenly among those of its actions that are legal, and calls if none is.
FIXED_PLAYERS = {
    "uniform": "fcr",
    "always-call": "c",
    "always-raise": "r",
    "always-fold": "f",
    "call-or-raise": "cr",
}
#: The classic bots that play as a fixed player does.
FIXED_BOTS = {
    "loose-passive": "always-call",
    "loose-aggressive": "always-raise",
    "random": "uniform",
}


def shipped_strategies() -> dict[str, Path]:
    """The solved strategies that ship with hulhe."""
    return {path.stem: path for path in sorted(shipped_folder("strategies").glob("*.h5"))}


def load(
    strategy: StrategyLike, game: GameLike | None = None, *, any_caps: bool = False
) -> Strategy:
    """A strategy that has a table, from a file or by its name.

    The `game` may have another scale of chips than its own, and with `any_caps` other caps.
    """
    rules = None if game is None else load_game(game)
    loaded = strategy if isinstance(strategy, Strategy) else _find(strategy, rules)
    if rules is None or rules == (own := loaded.game):
        return loaded
    recaps = any_caps and rules.rounds == own.rounds
    if not is_rescaled(replace(rules, caps=own.caps) if recaps else rules, own):
        other = "other rules than" if rules.name == own.name else f"{own.name}, not"
        raise HulheError(
            f"The strategy {loaded.name} is for {other} {rules.name}. "
            "Leave the game out, or give a strategy for that game."
        )
    return in_game(loaded, rules)


def _find(strategy: PathLike, game: Game | None) -> Strategy:
    if not isinstance(strategy, str | os.PathLike):
        raise HulheError(f"A strategy is a name or a path, not {strategy!r}.")
    name = strategy.strip().lower() if isinstance(strategy, str) else ""
    if (name := FIXED_BOTS.get(name, name)) in FIXED_PLAYERS:
        return _fixed_player(name, game or load_game())
    shipped = shipped_strategies()
    path = shipped.get(name) or as_path("strategy", strategy)
    if not os.path.exists(path) and not path.suffix and len(path.parts) <= 1:
        error = unknown("strategy", str(strategy), [*shipped, *FIXED_PLAYERS])
        raise HulheError(f"{error} This needs a table, which bots and players that search lack.")
    return Strategy(path.stem, read_strategy(path), real_path(path))


def _fixed_player(name: str, game: Game) -> Strategy:
    tables = []
    for r, rules in enumerate(game.betting.rounds):
        table = np.zeros((game.betting.entry_count(r), len(rules.decisions), 1, len(ACTIONS)))
        for index, decision in enumerate(rules.decisions):
            legal = rules.actions(decision)
            played = [action for action in FIXED_PLAYERS[name] if action in legal] or ["c"]
            table[:, index, 0, [ACTIONS.index(action) for action in played]] = 1 / len(played)
        tables.append(table.astype(np.float32))
    return Strategy(name, Contents(Buckets.blind(game), tables))
