"""Finding a strategy: a fixed player, a shipped one, or a file."""

import os
from pathlib import Path
from typing import TypeAlias

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.game.betting import ACTIONS
from hulhe.game.catalog import GameLike, load_game
from hulhe.game.rules import Game
from hulhe.runtime.errors import HulheError, unknown
from hulhe.storage.files import PathLike
from hulhe.strategy.file import Contents, read_strategy
from hulhe.strategy.names import FIXED_PLAYERS, shipped_strategies
from hulhe.strategy.table import Strategy

StrategyLike: TypeAlias = Strategy | PathLike


def load(strategy: StrategyLike, game: GameLike | None = None) -> Strategy:
    """A strategy from a file, or by name. Given a `game`, the strategy must be for that game.

    >>> load("always-raise", "kuhn").ask("As", history="r")
    {'fold': 0.0, 'call': 1.0, 'raise': 0.0}
    """
    rules = None if game is None else load_game(game)
    found = strategy if isinstance(strategy, Strategy) else _find(strategy, rules)
    if rules is not None and rules != found.game:
        other = "other rules than" if rules.name == found.game.name else f"{found.game.name}, not"
        raise HulheError(
            f"The strategy {found.name} is for {other} {rules.name}. "
            "Leave the game out, or give a strategy for that game."
        )
    return found


def _find(strategy: PathLike, game: Game | None) -> Strategy:
    if not isinstance(strategy, str | os.PathLike):
        raise HulheError(f"A strategy is a name or a path, not {strategy!r}.")
    name = strategy.strip().lower() if isinstance(strategy, str) else ""
    if name in FIXED_PLAYERS:
        return _fixed_player(name, game or load_game())
    shipped = shipped_strategies()
    path = shipped.get(name, Path(strategy))
    if not os.path.exists(path) and not path.suffix and len(path.parts) <= 1:
        raise unknown("strategy", str(strategy), [*shipped, *FIXED_PLAYERS])
    return Strategy(path.stem, read_strategy(path))


def _fixed_player(name: str, game: Game) -> Strategy:
    tables = []
    for r, rules in enumerate(game.betting.rounds):
        table = np.zeros((game.betting.entry_count(r), len(rules.decisions), 1, len(ACTIONS)))
        for index, decision in enumerate(rules.decisions):
            played = [one for one in FIXED_PLAYERS[name] if one in rules.actions(decision)] or ["c"]
            table[:, index, 0, [ACTIONS.index(one) for one in played]] = 1 / len(played)
        tables.append(table.astype(np.float32))
    return Strategy(name, Contents(Buckets.blind(game), tables))
