"""What the vector CFR solvers share: their tables, and running steps on several threads."""

from typing import Protocol, TypeAlias

import numpy as np

from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.conversion import fill_probabilities
from hulhe.engine.game_tree.layout import Layouts
from hulhe.engine.game_tree.walker import Tables, TableSet, Walker
from hulhe.game.betting import ACTIONS
from hulhe.jit.alignment import aligned_zeros
from hulhe.parallel.workers import Workers, slices
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH

#: A solver's tables, by what they hold.
State: TypeAlias = dict[str, TableSet]


class Solver(Protocol):
    """An iterative solver. How its iterations are cut into calls never changes the result."""

    def advance(self, done: int, count: int) -> None:
        """Run `count` more iterations, after the `done` so far."""

    def state(self) -> State:
        """The tables that a checkpoint must hold. Resuming writes into them."""

    def probabilities(self) -> list[Array]:
        """The average strategy, by round, as [entry, decision, bucket, action]."""


def new_tables(
    blocks: Blocks, counts: list[int], by_sequence: bool, seats: tuple[int, ...] = (0, 1)
) -> TableSet:
    """Zeros for some seats, with a row for each sequence or for each leaf. `counts` is by round."""
    tables = {}
    for round_, buckets in enumerate(counts):
        for seat in seats:
            treeplex = blocks.treeplex(round_, seat)
            rows = treeplex.sequence_count if by_sequence else treeplex.leaf_count
            tables[round_, seat] = aligned_zeros(blocks.counts[round_], buckets, rows, WIDTH)
    return tables


def table_bytes(blocks: Blocks, counts: list[int], by_sequence: bool) -> int:
    """The size of `new_tables` for both seats."""
    rows = 0
    for round_, buckets in enumerate(counts):
        for treeplex in (blocks.treeplex(round_, 0), blocks.treeplex(round_, 1)):
            rows += (
                blocks.counts[round_]
                * buckets
                * (treeplex.sequence_count if by_sequence else treeplex.leaf_count)
            )
    return rows * WIDTH * 4


def average_probabilities(
    blocks: Blocks, weights: TableSet, workers: Workers, by_sequence: bool = False
) -> list[Array]:
    """Action probabilities from both seats' weights, of leaves or of sequences."""
    betting = blocks.betting
    tables = [
        np.empty(
            (betting.entry_count(r), len(rules.decisions), weights[r, 0].shape[1], len(ACTIONS)),
            np.float32,
        )
        for r, rules in enumerate(betting.rounds)
    ]
    workers.run(
        lambda key: fill_probabilities(blocks, *key, weights[key], tables[key[0]], by_sequence),
        weights,
    )
    return tables


def run_by_blocks(
    walker: Walker, steps: Array, boards: Layouts, tables: Tables, workers: Workers
) -> None:
    """Run steps, sharing out the last two rounds by block: no two blocks touch the same row."""
    blocks = walker.blocks
    split = blocks.last_round - 1
    if workers.threads == 1 or split < 0 or not blocks.in_step[split] or blocks.counts[split] == 1:
        walker.run(steps, boards, tables)
        return
    count = blocks.counts[split]
    parts = slices(count, -(-count // workers.threads))

    def share(segment: Array, part: slice) -> Array:
        own, scale = segment.copy(), segment["end_block"] // count
        own["first_block"], own["end_block"] = part.start * scale, part.stop * scale
        return own

    late = steps["round"] >= split
    for segment in np.split(steps, np.flatnonzero(late[1:] != late[:-1]) + 1):
        if segment["round"][0] < split:
            walker.run(segment, boards, tables)
        else:
            workers.run(
                lambda own: walker.run(own, boards, tables),
                [share(segment, part) for part in parts],
            )
