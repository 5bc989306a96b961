"""Putting play into a spot's tables, and taking it out."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from hulhe.engine.spot import table_kernels
from hulhe.engine.spot.boards import groups_for, in_groups
from hulhe.engine.spot.tables import BY_HAND, BY_RANK, RoundTables, in_lanes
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
    action_share: float,
    workers: Workers,
) -> None:
    """Copy the play of a strategy's `stored` table into the average, or else into the regrets.

    With a `tremble`, it goes into the regrets, mixed with that share of uniform play. `entries`
    gives the strategy's entry for each of ours, and `buckets` is [board, hand]. Where hands share a
    row, one of them gives its play.

    Each decision's probabilities are weighted by how large its regrets will roughly be. That is the
    number of hands in the row, times `action_share` for each of the opponent's earlier actions.
    """
    usual_reach = [
        in_lanes([action_share ** (len(sequence) // 2) for sequence in own.treeplex.sequences])
        for own in tables.seats
    ]
    jobs = []
    for kind, pool in tables.pools.items():
        rows, nodes = np.array(buckets, np.uint32, order="C"), tables.nodes(kind)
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
            own.static, target, nodes, *source, sizes, usual_reach[seat], staged
        )

    workers.run(fill, jobs)


def split_rows(tables: RoundTables, chance_nodes: Array, workers: Workers) -> None:
    """Give each hand its own row below some chance nodes, starting from its rank's row."""
    before, shared, boards = tables.pools[BY_HAND], tables.shared, tables.boards
    tables.kinds[chance_nodes] = BY_HAND
    tables.allocate(BY_HAND)
    nodes = tables.nodes(BY_HAND)
    is_new = np.isin(tables.chance_nodes_of(BY_HAND, nodes), chance_nodes)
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

    def round_to_levels(self, levels: Array) -> None:
        """See `round_average`."""
        own = levels[self.tables.chance_nodes_of(self.kind, self.nodes)].astype(float)
        table_kernels.round_to_levels(*self._arguments()[:3], own)

    def copy_out(self) -> Array:
        """The stored form: bytes if the average has been rounded, or else float32."""
        in_bytes = self.tables.is_rounded[self.seat]
        out = np.empty(self.place.stop - self.place.start, np.uint8 if in_bytes else np.float32)
        # Not as probabilities, which would be rounded: rare lines are solved again from these.
        table_kernels.copy_out(*self._arguments(), True, _staging(self.tables, self.seat), out)
        return out

    def copy_in(self, stored: Array) -> None:
        """The reverse of `copy_out`."""
        self.tables.is_rounded[self.seat] = stored.dtype == np.uint8
        table_kernels.copy_in(*self._arguments(), stored, _staging(self.tables, self.seat))

    def _arguments(self) -> tuple[object, Array, Array, Array, Array]:
        own, average = self.tables.seats[self.seat], self.tables.pools[self.kind].average
        boards, kept = self.tables.boards, np.flatnonzero(own.places[:, 1] >= 0)
        # Hands are stored in the deck's order.
        by_hand = np.argsort(boards.hands[: boards.in_range])
        order = by_hand if self.kind == BY_HAND else np.arange(len(boards.hands))
        return own.static, average[self.seat], self.nodes, kept, order.astype(np.uint16)


def stored_parts(tables: RoundTables, seat: int) -> Iterator[StoredPart]:
    """A seat's average in one round: the nodes with a row for each hand, and then the others."""
    end, sequences = 0, np.count_nonzero(tables.seats[seat].places[:, 1] >= 0)
    for kind in sorted(tables.pools):
        first_group, nodes = tables.pools[kind].first_group, tables.nodes(kind)
        # Splitting leaves gaps among the shared rows, so look up where each node really starts.
        nodes[:, 0] = first_group[nodes[:, 2] * tables.entries + nodes[:, 3]]
        for part in slices(len(nodes), _NODES_A_JOB):
            start, end = end, end + int(sequences * nodes[part, 1].sum())
            yield StoredPart(tables, seat, kind, nodes[part], slice(start, end))


def round_average(tables: RoundTables, seat: int, levels: Array, workers: Workers) -> None:
    """Round a seat's probabilities so that bytes hold them exactly. Solving cannot then go on.

    They become multiples of one over their chance node's `levels`, which are at most 255.
    """
    workers.run(lambda part: part.round_to_levels(levels), stored_parts(tables, seat))
    tables.is_rounded[seat] = True
