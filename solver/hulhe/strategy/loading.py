"""Finding a strategy: a fixed player, a shipped one, or a file."""

import os
from typing import TypeAlias

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.game.betting import ACTIONS
from hulhe.game.catalog import GameLike, load_game
from hulhe.game.rules import Game
from hulhe.runtime.arguments import as_path
from hulhe.runtime.errors import HulheError, unknown
from hulhe.storage.files import PathLike, real_path
from hulhe.strategy.file import Contents, read_strategy
from hulhe.strategy.names import FIXED_PLAYERS, SEARCH_PLAYERS, shipped_strategies
from hulhe.strategy.table import Strategy

StrategyLike: TypeAlias = Strategy | PathLike


def load(strategy: StrategyLike, game: GameLike | None = None) -> Strategy:
    """A strategy that has a table, from a file or by its name; see `hulhe.load`."""
    rules = None if game is None else load_game(game)
    loaded = strategy if isinstance(strategy, Strategy) else _find(strategy, rules)
    if rules is not None and rules != loaded.game:
        other = "other rules than" if rules.name == loaded.game.name else f"{loaded.game.name}, not"
        raise HulheError(
            f"The strategy {loaded.name} is for {other} {rules.name}. "
            "Leave the game out, or give a strategy for that game."
        )
    return loaded


def _find(strategy: PathLike, game: Game | None) -> Strategy:
    if not isinstance(strategy, str | os.PathLike):
        raise HulheError(f"A strategy is a name or a path, not {strategy!r}.")
    name = strategy.strip().lower() if isinstance(strategy, str) else ""
    if name in FIXED_PLAYERS:
        return _fixed_player(name, game or load_game())
    if name in SEARCH_PLAYERS:
        raise HulheError(
            f"{name} solves each spot as it comes, so it has no table, which this needs. "
            "It can play, and works in ask, exploit and lbr. Here, give blueprint."
        )
    shipped = shipped_strategies()
    path = shipped.get(name) or as_path("strategy", strategy)
    if not os.path.exists(path) and not path.suffix and len(path.parts) <= 1:
        raise unknown("strategy", str(strategy), [*shipped, *SEARCH_PLAYERS, *FIXED_PLAYERS])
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
