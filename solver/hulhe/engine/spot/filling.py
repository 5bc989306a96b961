"""Putting play into a spot's tables, and taking it out."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from hulhe.engine.spot import table_kernels
from hulhe.engine.spot.boards import groups_for, in_groups
from hulhe.engine.spot.tables import BY_HAND, BY_RANK, RoundTables
from hulhe.jit.alignment import aligned_zeros
from hulhe.parallel.workers import Workers, slices
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH

_NODES_A_JOB = 2000


def _staging(tables: RoundTables, seat: int) -> Array:
    sequences = tables.seats[seat].treeplex.sequence_count
    return aligned_zeros(groups_for(len(tables.boards.hands)) * sequences, WIDTH)


def fill_from_strategy(
    tables: RoundTables,
    stored: Array,
    entries: Array,
    buckets: Array,
    tremble: float | None,
    workers: Workers,
) -> None:
    """Play as a strategy's `stored` table does: the regrets with a `tremble`, or else the average.

    `entries` gives the strategy's entry for each of ours, and `buckets` is [board, hand]. A rank
    plays as one of its hands does. Each decision's weights add up to a rough measure of the
    regrets that it will see: the row's hands, by the share of opponents who bet their way there.
    """
    jobs = []
    for kind, pool in tables.pools.items():
        rows, nodes = np.array(buckets, np.int32, order="C"), tables.nodes(kind)
        sizes = np.ones(rows.shape)
        if kind == BY_RANK:
            board, hand = np.nonzero(tables.boards.strength >= 0)
            merged = tables.shared.merged_of[board]
            rows[merged, tables.shared.rank_of[merged, hand]] = buckets[board, hand]
            sizes = tables.shared.sizes
        nodes[:, 3] = entries[nodes[:, 3]]
        nodes = nodes[np.argsort(nodes[:, 3], kind="stable")]  # each entry stays in the cache
        targets, sizes = pool.average if tremble is None else pool.regret, in_groups(sizes)
        parts = product((0, 1), slices(len(nodes), _NODES_A_JOB))
        jobs += [(seat, targets[seat], nodes[part], rows, sizes) for seat, part in parts]

    def fill(job: tuple[int, Array, Array, Array, Array]) -> None:
        seat, target, nodes, rows, sizes = job
        own, staged = tables.seats[seat], _staging(tables, seat)
        source = stored, rows, own.places, own.uniform, tremble or 0.0
        table_kernels.fill_from_strategy(
            own.static, target, nodes, *source, sizes, own.usual_reach, staged
        )

    workers.run(fill, jobs)


def split_rows(tables: RoundTables, stems: Array, workers: Workers) -> None:
    """Give each hand a row of its own in some more stems, with its share of its rank's row."""
    before, shared, boards = tables.pools[BY_HAND], tables.shared, tables.boards
    tables.kinds[stems] = BY_HAND
    tables.allocate(BY_HAND)
    nodes = tables.nodes(BY_HAND)
    is_new = np.isin(tables.stems_of(BY_HAND, nodes), stems)
    nodes, merged = nodes[is_new], shared.merged_of[nodes[is_new, 2]]
    first_shared = tables.pools[BY_RANK].first_group[merged * tables.entries + nodes[:, 3]]
    sources = np.column_stack([first_shared, shared.counts[merged]])
    rank_of = shared.rank_of[shared.merged_of, : boards.in_range].copy()
    live = boards.strength[:, : boards.in_range] >= 0
    sizes = [np.bincount(ranks, held)[ranks] for ranks, held in zip(rank_of, live, strict=True)]
    share = (live / np.maximum(sizes, 1)).astype(np.float32)

    def split(job: tuple[int, int]) -> None:
        which, seat = job
        own, table = tables.seats[seat], tables.pools[BY_HAND][which][seat]
        by_node = (-1, groups_for(boards.in_range) * own.treeplex.sequence_count, WIDTH)
        table.reshape(by_node)[~is_new] = before[which][seat].reshape(by_node)
        source, staged = tables.pools[BY_RANK][which][seat], _staging(tables, seat)
        table_kernels.split_rows(own.static, source, table, nodes, sources, rank_of, share, staged)

    workers.run(split, product((0, 1), (0, 1)))
    if BY_RANK not in tables.kinds:
        del tables.pools[BY_RANK]


class StoredPart(NamedTuple):
    """Some nodes of one seat's average strategy, and where they lie in its flat, stored form."""

    tables: RoundTables
    seat: int
    kind: int
    nodes: Array
    place: slice

    def copy_out(self, levels: Array | None) -> Array:
        """As bytes, in each stem's number of `levels`; or with none, as float32."""
        steps = np.zeros(len(self.nodes))
        if levels is not None:
            steps[:] = levels[self.tables.stems_of(self.kind, self.nodes)]
        size = self.place.stop - self.place.start
        out = np.empty(size, np.float32 if levels is None else np.uint8)
        table_kernels.copy_out(*self._arguments(), steps, _staging(self.tables, self.seat), out)
        return out

    def copy_in(self, stored: Array) -> None:
        """The reverse of `copy_out`."""
        table_kernels.copy_in(*self._arguments(), stored, _staging(self.tables, self.seat))

    def _arguments(self) -> tuple[object, Array, Array, Array]:
        own, average = self.tables.seats[self.seat], self.tables.pools[self.kind].average
        return own.static, average[self.seat], self.nodes, np.flatnonzero(own.places[:, 1] >= 0)


def stored_parts(tables: RoundTables, seat: int) -> Iterator[StoredPart]:
    """A seat's average in one round: the nodes with a row for each hand, and then the others."""
    end, sequences = 0, np.count_nonzero(tables.seats[seat].places[:, 1] >= 0)
    for kind in sorted(tables.pools):
        first_group, nodes = tables.pools[kind].first_group, tables.nodes(kind)
        # Stems that were split since have left gaps.
        nodes[:, 0] = first_group[nodes[:, 2] * tables.entries + nodes[:, 3]]
        for part in slices(len(nodes), _NODES_A_JOB):
            start, end = end, end + int(sequences * nodes[part, 1].sum())
            yield StoredPart(tables, seat, kind, nodes[part], slice(start, end))
