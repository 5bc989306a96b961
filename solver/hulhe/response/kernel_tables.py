"""A policy in the form that the game-tree kernel reads: tables of realization weights."""

import threading
from collections.abc import Sequence
from typing import Self

import numpy as np

from hulhe.cards.symmetry import hand_orbits
from hulhe.engine.game_tree.blocks import Blocks, blocks_of
from hulhe.engine.game_tree.conversion import realization_table
from hulhe.engine.game_tree.walker import TableSet
from hulhe.game.betting import ACTIONS, Betting
from hulhe.game.round_walk import reach_down, reach_onward
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH
from hulhe.runtime.memory import require_memory
from hulhe.runtime.progress import OnProgress, silent
from hulhe.strategy.policy import Policy, board_counts, require_time
from hulhe.strategy.rounding import scale
from hulhe.strategy.table import Strategy


class KernelTables:
    """Any policy's tables, which are made board by board."""

    #: The most boards that `on` takes at once.
    batch = 1

    def __init__(self, policy: Policy) -> None:
        self.policy, self.name, self.game = policy, policy.name, policy.game
        self.symmetric = policy.suit_symmetric

    def digest(self) -> str | None:
        """A name for the play itself, under which work may be kept; None if there is none."""
        return self.policy.digest

    def prepare(self, workers: Workers, progress: OnProgress) -> Self:
        """Get ready for many boards."""
        self.policy.prepare_on(workers, progress)
        return self

    def on(self, round_: int, boards: Array) -> tuple[Array, TableSet]:
        """[board, hand] rows, and the round's tables of realization weights with those rows."""
        table, groups = self.policy.board_table(round_, boards[0])
        # A walk needs each orbit of hands to be in one class.
        orbits = hand_orbits(self.game.deck(self.symmetric), boards, self.game.deals(round_))
        blocks = blocks_of(self.game.betting)
        return groups[orbits], {
            (round_, seat): realization_table(blocks, round_, seat, table) for seat in (0, 1)
        }


class StrategyTables(KernelTables):
    """A strategy's tables, which are made once and serve every board."""

    batch = 64

    def __init__(self, strategy: Strategy) -> None:
        super().__init__(strategy)
        self.strategy = strategy
        self.realization: TableSet = {}
        self._packed: dict[int, tuple[Blocks, TableSet]] = {}
        self._packing = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        # The realization weights are larger than the tables they come from.
        return _prepared, (self.strategy,)

    def prepare(self, workers: Workers, progress: OnProgress) -> Self:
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
        return self

    def on(self, round_: int, boards: Array) -> tuple[Array, TableSet]:
        return self.strategy.buckets.of(round_, boards), self.realization

    def packed(self, seat: int) -> tuple[Blocks, TableSet]:
        """Blocks without the last round's entries that a seat never reaches, and its table there.

        Earlier rounds keep their usual blocks. The table is made once, when first asked for.
        """
        with self._packing:
            if seat not in self._packed:
                tables, last = list(self.strategy.contents.tables), self.game.rounds - 1
                blocks = Blocks(self.game.betting, _reached(self.game.betting, seat, tables))
                table = realization_table(blocks, last, seat, tables[last], scale(tables[last]))
                self._packed[seat] = blocks, {(last, seat): table}
            return self._packed[seat]


def _reached(betting: Betting, seat: int, tables: list[Array]) -> Array:
    """By last-round entry, whether each of a seat's actions on the way there is ever taken."""
    reached = np.ones(1, bool)
    for rules, table in zip(betting.rounds[:-1], tables, strict=False):
        is_taken = np.stack([table[..., a].any(axis=2).T for a in range(len(ACTIONS))], axis=-1)
        reached = reach_onward(rules, reach_down(rules, seat, reached, is_taken))
    return reached


def _prepared(strategy: Strategy) -> StrategyTables:
    return StrategyTables(strategy).prepare(Workers(1), silent)


def kernel_tables(policy: Policy, workers: Workers, progress: OnProgress) -> KernelTables:
    """A policy's tables, ready for many boards."""
    tables = StrategyTables(policy) if isinstance(policy, Strategy) else KernelTables(policy)
    return tables.prepare(workers, progress)


def boards_below(policy: Policy, flops: int | None) -> list[float]:
    """By round, the boards that a walk of so many flops meets. None stands for all of them."""
    boards = board_counts(policy)
    share = 1 if flops is None or len(boards) == 1 else min(1, flops / boards[1])
    return [boards[0], *(share * count for count in boards[1:])]


def require_walkable(policy: Policy, boards: Sequence[float], job: str, instead: str) -> None:
    """Refuse a policy that is too slow to ask about every decision on so many boards a round.

    One that answers for whole boards is never refused. Its work shows progress, and a cluster can
    share it.
    """
    if not policy.answers_boards:
        entry_count = policy.game.betting.entry_count
        seconds = sum(policy.seconds(r, count * entry_count(r)) for r, count in enumerate(boards))
        require_time(policy, seconds, job, instead)
