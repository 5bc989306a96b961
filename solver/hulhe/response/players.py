"""What a walk needs of whoever it measures: a table strategy, or a user's function."""

import threading
from collections.abc import Callable
from typing import Any, Protocol, TypeAlias

import numpy as np

from hulhe.cards.symmetry import hand_orbits
from hulhe.engine.game_tree.blocks import Blocks, blocks_of
from hulhe.engine.game_tree.conversion import realization_table
from hulhe.engine.game_tree.walker import TableSet
from hulhe.game.betting import ACTIONS, Betting
from hulhe.game.catalog import GameLike, load_game
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH
from hulhe.runtime.memory import require_memory
from hulhe.runtime.progress import OnProgress, silent
from hulhe.storage.cache import digest
from hulhe.strategy.functions import PlayerFunction
from hulhe.strategy.loading import StrategyLike, load
from hulhe.strategy.quantising import scale
from hulhe.strategy.table import Strategy

PlayerLike: TypeAlias = StrategyLike | Callable[..., Any]


class Player(Protocol):
    """Both seats' play, board by board."""

    name: str
    game: Game
    symmetric: bool
    #: The most boards that `on` takes at once.
    batch: int

    def digest(self) -> str | None:
        """A name for the play itself, under which work may be kept; None if there is none."""

    def prepare(self, workers: Workers, progress: OnProgress) -> None:
        """Get ready for many boards."""

    def on(self, round_: int, boards: Array) -> tuple[Array, TableSet]:
        """[board, hand] rows, and the round's tables of realization weights with those rows."""


class TablePlayer:
    """A `Strategy`."""

    batch = 64

    def __init__(self, strategy: Strategy) -> None:
        self.strategy, self.name, self.game = strategy, strategy.name, strategy.game
        self.symmetric = strategy.buckets.symmetric
        self.realization: TableSet = {}
        self._packed: dict[int, tuple[Blocks, TableSet]] = {}
        self._packing = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        # The realization weights are larger than the tables they come from.
        return _prepared, (self.strategy,)

    def digest(self) -> str | None:
        return self.strategy.digest

    def prepare(self, workers: Workers, progress: OnProgress) -> None:
        blocks, buckets = blocks_of(self.game.betting), self.strategy.buckets
        rows = int(np.dot(blocks.counts, buckets.counts)) * blocks.templates.early.leaf_count
        require_memory(4 * rows * WIDTH * 4, f"Measuring {self.name}", "Use a larger machine.")
        buckets.prepare(workers, progress)
        tables = self.strategy.contents.tables
        keys = [(r, seat) for r in range(self.game.rounds) for seat in (0, 1)]

        def convert(key: tuple[int, int]) -> Array:
            return realization_table(blocks, *key, tables[key[0]], scale(tables[key[0]]))

        self.realization = self.realization or dict(
            zip(keys, workers.map(convert, keys), strict=True)
        )

    def on(self, round_: int, boards: Array) -> tuple[Array, TableSet]:
        return self.strategy.buckets.of(round_, boards), self.realization

    def packed(self, seat: int) -> tuple[Blocks, TableSet]:
        """Blocks without the last round's entries that a seat never reaches, and its table there.

        Earlier rounds keep their usual blocks. The table is made once, when first asked for.
        """
        with self._packing:
            if seat not in self._packed:
                tables, last = self.strategy.contents.tables, self.game.rounds - 1
                blocks = Blocks(self.game.betting, _reached(self.game.betting, seat, tables))
                table = realization_table(blocks, last, seat, tables[last], scale(tables[last]))
                self._packed[seat] = blocks, {(last, seat): table}
            return self._packed[seat]


def _reached(betting: Betting, seat: int, tables: list[Array]) -> Array:
    """By last-round entry, whether each of a seat's actions on the way there is ever taken."""
    reached = np.ones(1, bool)
    for rules, table in zip(betting.rounds[:-1], tables, strict=False):
        onward = np.repeat(reached[:, None], len(rules.continuations), axis=1)
        for way, end in enumerate(rules.continuations):
            for i, action in enumerate(end):
                if rules.actor(end[:i]) == seat:
                    shares = table[:, rules.decisions.index(end[:i]), :, ACTIONS.index(action)]
                    onward[:, way] &= shares.any(axis=1)
        reached = onward.ravel()
    return reached


def _prepared(strategy: Strategy) -> TablePlayer:
    player = TablePlayer(strategy)
    player.prepare(Workers(1), silent)
    return player


class FunctionPlayer:
    """A `PlayerFunction`. It is called from one thread at a time."""

    batch = 1

    def __init__(self, function: PlayerFunction) -> None:
        self._function, self._turn = function, threading.Lock()
        self.name, self.game, self.symmetric = function.name, function.game, function.symmetric

    def __reduce__(self) -> tuple[object, ...]:
        return FunctionPlayer, (self._function,)

    def digest(self) -> str | None:
        key = self._function.cache_key
        return None if key is None else digest(repr(self.game), str(self.symmetric), str(key))

    def prepare(self, workers: Workers, progress: OnProgress) -> None:
        """A function has nothing to prepare."""

    def on(self, round_: int, boards: Array) -> tuple[Array, TableSet]:
        with self._turn:
            table, groups = self._function.on_board(round_, boards[0])
            table = table.copy()  # the function may reuse its array
        # A walk needs each orbit of hands to be in one class.
        orbits = hand_orbits(self.game.deck(self.symmetric), boards, self.game.deals(round_))
        blocks = blocks_of(self.game.betting)
        return groups[orbits], {
            (round_, s): realization_table(blocks, round_, s, table) for s in (0, 1)
        }


def as_player(player: PlayerLike, game: GameLike | None) -> Player:
    """A strategy, its name or path, or a function; a function's game is its own, or hold'em."""
    if callable(player):
        rules = load_game(getattr(player, "game", "holdem") if game is None else game)
        return FunctionPlayer(PlayerFunction(player, rules).fit_to_walk())
    return TablePlayer(load(player, game))
