"""What the vector CFR solvers share: their tables, their passes, and running those on threads."""

from dataclasses import replace
from enum import Enum
from typing import Protocol, TypeAlias

import numpy as np

from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.conversion import fill_probabilities
from hulhe.engine.game_tree.layout import Layouts
from hulhe.engine.game_tree.specs import AgentSpec, PassSpec
from hulhe.engine.game_tree.walker import Tables, TableSet, Walker
from hulhe.engine.treeplex import Treeplex
from hulhe.game.betting import ACTIONS
from hulhe.parallel.workers import Workers, slices
from hulhe.runtime.arrays import Array

#: A solver's tables, by what they hold.
State: TypeAlias = dict[str, TableSet]

#: Stands in for a regret that is not positive, so that a decision with no other is played evenly.
_EVEN_WEIGHT = np.float32(1e-35)
_NEVER = 1e-15


class RowKind(Enum):
    """What a table has a row for."""

    SEQUENCES = "sequences"  #: each action of each decision
    LEAVES = "leaves"  #: only the sequences that end a player's round, which imply the rest

    def count(self, treeplex: Treeplex) -> int:
        """The rows of one seat's table in one round."""
        return treeplex.sequence_count if self is RowKind.SEQUENCES else treeplex.leaf_count


class IterativeSolver(Protocol):
    """An iterative solver. How its iterations are cut into calls never changes the result."""

    def advance(self, done: int, count: int) -> None:
        """Run `count` more iterations, after the `done` so far."""

    def state(self) -> State:
        """The tables that a checkpoint must hold. Resuming writes into them."""

    def probabilities(self) -> list[Array]:
        """The average strategy, by round, as [entry, decision, bucket, action]."""


def new_tables(blocks: Blocks, counts: list[int], rows: RowKind) -> TableSet:
    """Zeros for both seats. `counts` has the buckets of each round."""
    return {
        (r, seat): blocks.new_table(r, count, rows.count(blocks.treeplex(r, seat)))
        for r, count in enumerate(counts)
        for seat in (0, 1)
    }


def table_bytes(blocks: Blocks, counts: list[int], rows: RowKind) -> int:
    """The size of `new_tables`."""
    return sum(
        blocks.counts[r] * count * rows.count(blocks.treeplex(r, seat)) * blocks.lanes * 4
        for r, count in enumerate(counts)
        for seat in (0, 1)
    )


def current_probabilities(blocks: Blocks, state: State, workers: Workers) -> list[Array]:
    """The strategy that regret matching gives, by round, as [entry, decision, bucket, action]."""
    policy = state.get("predicted", state["regret"])
    weights = {key: np.maximum(table, _EVEN_WEIGHT) for key, table in policy.items()}
    tables = average_probabilities(blocks, weights, workers, RowKind.SEQUENCES)
    for table in tables:
        table[table < _NEVER] = 0
    return tables


def average_probabilities(
    blocks: Blocks,
    weights: TableSet,
    workers: Workers,
    rows: RowKind = RowKind.LEAVES,
    regrets: TableSet | None = None,
) -> list[Array]:
    """Action probabilities from both seats' weights, of leaves or of sequences.

    Where a seat's own play never leads, its average holds only the first iterations' guesses. Its
    `regrets` have gone on learning a reply to the opponent's range there, so they are followed.
    """
    by_sequence = rows is RowKind.SEQUENCES
    betting = blocks.betting
    tables = [
        np.empty(
            (betting.entry_count(r), len(rules.decisions), weights[r, 0].shape[1], len(ACTIONS)),
            np.float32,
        )
        for r, rules in enumerate(betting.rounds)
    ]

    def fill(key: tuple[int, int]) -> None:
        replies = regrets[key] if regrets else None
        fill_probabilities(blocks, *key, weights[key], tables[key[0]], by_sequence, replies)

    workers.run(fill, weights)
    return tables


def entry_reach(blocks: Blocks, round_: int, average: TableSet) -> Array:
    """[seat, entry, bucket] own reach, as a share of that at the bucket's likeliest entry."""
    by_seat = []
    for seat in (0, 1):
        leaves = blocks.treeplex(round_, seat).groups[0]
        by_seat.append(blocks.to_entries(round_, average[round_, seat][:, :, leaves].sum(axis=2)))
    weights = np.array(by_seat)
    return np.asarray(
        weights / np.maximum(weights.max(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    )


def alternating_passes(rounds: int, bucketings: tuple[int, int] = (0, 0)) -> list[PassSpec]:
    """In pass `s`, seat `s` updates its regrets and the other seat its average.

    The waiting seat's reach is at hand anyway, and this pairing is the one for which alternating
    updates are proved to converge (Burch, Moravcik and Schmid 2019).
    """
    return [
        [
            [
                AgentSpec.learner(seat, opponent=1, onward=0, bucketing=bucketings[seat]),
                replace(AgentSpec.waiting(1 - seat, averages=True), bucketing=bucketings[1 - seat]),
            ]
        ]
        * rounds
        for seat in (0, 1)
    ]


def for_seat(seat: int, own: TableSet, opponents: TableSet) -> TableSet:
    """One seat's tables from one set, and the other seat's from another."""
    return opponents | {key: table for key, table in own.items() if key[1] == seat}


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
