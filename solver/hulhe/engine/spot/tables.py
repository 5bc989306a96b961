"""One round's regrets and average strategy, for both seats."""

from collections.abc import Iterator
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np

from hulhe.engine.game_tree.blocks import masks, pay_at
from hulhe.engine.spot import table_kernels
from hulhe.engine.spot.boards import SpotBoards, groups_for, in_groups
from hulhe.engine.spot.ranks import number_ranks
from hulhe.engine.spot.specs import PlayerTables, Rules
from hulhe.engine.treeplex import Treeplex
from hulhe.game.betting import ACTIONS, Round
from hulhe.jit.alignment import aligned_zeros
from hulhe.jit.static import Static
from hulhe.parallel.workers import Workers, slices
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH

#: The two kinds of row: one for each hand, in float32, or one for each rank, in bfloat16.
BY_HAND, BY_RANK = KINDS = (0, 1)
_BYTES = (4, 2)
_NODES_A_JOB = 2000


class Pool(NamedTuple):
    """The tables of one kind of row, by seat."""

    regret: list[Array]
    average: list[Array]


def _in_lanes(values: list[float]) -> Array:
    return np.outer(values, np.ones(WIDTH)).astype(np.float32)


class RoundTables:
    """`stakes` is what each player has in the pot, by entry. Nothing is held until `allocate`."""

    def __init__(self, boards: SpotBoards, depth: int, stakes: Array) -> None:
        self._boards, self.depth, self.entries = boards, depth, len(stakes)
        self.betting: Round = boards.game.betting.rounds[boards.round + depth]
        self.stem_count = boards.parent_count(depth) * self.entries
        cap = 4 if max(boards.game.caps) <= 4 else 8
        self.treeplexes = [
            Treeplex(cap, False, depth == boards.depths[-1], seat == self.betting.first_seat)
            for seat in (0, 1)
        ]
        self.statics = [Static(treeplex) for treeplex in self.treeplexes]
        self.rules = [self._rules(seat, stakes) for seat in (0, 1)]
        self._uniform = [_in_lanes(masks(self.betting, own)[1]) for own in self.treeplexes]
        self._calls = [_in_lanes([s[-1] == "c" for s in own.sequences]) for own in self.treeplexes]
        groups = groups_for(len(boards.hands))
        self._locks = [
            np.full((1, groups * own.sequence_count, WIDTH), -1, np.float32)
            for own in self.treeplexes
        ]
        self._lock_of = np.zeros((2, self.entries), np.int64)
        #: [stem] the kind of its rows
        self.kinds = np.full(self.stem_count, BY_HAND)
        self._pools: dict[int, Pool] = {}
        self._first_group = np.zeros(len(boards.cards[depth]) * self.entries, np.int64)

    @cached_property
    def ranks(self) -> tuple[Array, Array]:
        """Each [board, hand] rank, and each board's number of ranks. Only for the last round."""
        return number_ranks(self._boards.strength)

    @property
    def locked_stems(self) -> Array:
        """[stem] whether it has a lock, and so needs a row for each hand."""
        return np.tile(self._lock_of.any(axis=0), self.stem_count // self.entries)

    def stem_bytes(self, kind: int) -> Array:
        """[stem] the memory that its tables take with a kind of row."""
        by_parent = np.bincount(self._boards.parents[self.depth], groups_for(self._row_counts(kind)))
        sequences = sum(treeplex.sequence_count for treeplex in self.treeplexes)
        return np.repeat(by_parent, self.entries) * 2 * sequences * WIDTH * _BYTES[kind]

    @property
    def bytes(self) -> int:
        """The memory that the tables take, or will."""
        return int(sum(self.stem_bytes(kind)[self.kinds == kind].sum() for kind in set(self.kinds)))

    def allocate(self) -> None:
        """Make empty tables, of the present `kinds`. Memory is taken as they are written."""
        for kind in KINDS:
            self._allocate(kind)

    def forget_regrets(self) -> None:
        """Free what only further solving would need."""
        for pool in self._pools.values():
            pool.regret.clear()

    def player(self, seat: int, kind: int, learns: bool) -> PlayerTables:
        """A seat's regrets, or its average, as the kernels take them."""
        pool = self._pools[kind]
        return PlayerTables(
            pool.regret[seat] if learns else pool.average[seat],
            self._first_group,
            self._uniform[seat] if learns else self._calls[seat],
            self._locks[seat],
            self._lock_of[seat],
        )

    def lock(self, entry: int, decision: str, hands: Array, action_probs: Array) -> None:
        """Fix the [action] probabilities of the hands in a [hand] mask, on every board."""
        seat = self.betting.actor(decision)
        if not self._lock_of[seat, entry]:
            self._lock_of[seat, entry] = len(self._locks[seat])
            self._locks[seat] = np.concatenate([self._locks[seat], self._locks[seat][:1]])
        table, chosen = self._locks[seat][self._lock_of[seat, entry]], in_groups(hands) > 0
        for action in self.betting.actions(decision):
            self._rows_of(table, decision + action)[chosen] = action_probs[ACTIONS.index(action)]

    def locked_probs(self, entry: int, decision: str) -> Array:
        """[hand, action] probabilities of the hands that are locked; negative for the others."""
        seat = self.betting.actor(decision)
        return self._by_action(self._locks[seat][self._lock_of[seat, entry]], decision)[
            : len(self._boards.hands)
        ]

    def action_probs(self, node: int, decision: str) -> Array:
        """[hand, action] probabilities of the average strategy. Where it has none, it calls."""
        board, entry = divmod(node, self.entries)
        kind = self.kinds[self._boards.parents[self.depth][board] * self.entries + entry]
        seat, count = self.betting.actor(decision), self._boards.in_range
        sequences, first = self.treeplexes[seat].sequence_count, self._first_group[node]
        end = first + groups_for(self._row_counts(kind)[board])
        table = self._pools[kind].average[seat][first * sequences : end * sequences]
        if kind == BY_RANK:
            table = (table.astype(np.uint32) << 16).view(np.float32)
        rows = self.ranks[0][board, :count] if kind == BY_RANK else np.arange(count)
        weights, locked = np.zeros((len(self._boards.hands), 3)), self.locked_probs(entry, decision)
        weights[:count] = self._by_action(table, decision)[rows]
        weights = np.where(locked.min(axis=1, keepdims=True) >= 0, locked, weights)
        weights[:, ACTIONS.index("c")] += ~weights.any(axis=1)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def fill(
        self, table: Array, entries: Array, buckets: Array, tremble: float | None, workers: Workers
    ) -> None:
        """Play as a strategy's table does: the regrets with a `tremble`, or else the average.

        `entries` gives the strategy's entry for each of ours, and `buckets` is [board, hand]. A
        rank plays as one of its hands does.
        """
        for kind in set(self.kinds):
            rows, nodes = np.ascontiguousarray(buckets, np.int32), self._nodes(kind)
            if kind == BY_RANK:
                rows = np.zeros_like(rows)
                board, hand = np.nonzero(self._boards.strength >= 0)
                rows[board, self.ranks[0][board, hand]] = buckets[board, hand]
            nodes[:, 3] = entries[nodes[:, 3]]
            nodes = nodes[np.argsort(nodes[:, 3], kind="stable")]  # each entry stays in the cache

            def job(part: tuple[int, Array], kind: int = kind, rows: Array = rows) -> None:
                seat, pool = part[0], self._pools[kind]
                table_kernels.fill_from_strategy(
                    self.statics[seat],
                    pool.average[seat] if tremble is None else pool.regret[seat],
                    part[1],
                    table,
                    rows,
                    self._places(seat),
                    self._uniform[seat],
                    tremble or 0.0,
                    self._staging(seat),
                )

            parts = slices(len(nodes), _NODES_A_JOB)
            workers.run(job, [(seat, nodes[part]) for seat in (0, 1) for part in parts])

    def clear_average(self) -> None:
        """Forget both seats' average."""
        for pool in self._pools.values():
            for table in pool.average:
                table.fill(0)

    def split(self, stems: Array, workers: Workers) -> None:
        """Give each hand a row of its own in some more stems, with its share of its rank's row."""
        old_first, old_nodes, old_pool = self._first_group.copy(), self._nodes(BY_HAND), self._pools[BY_HAND]
        self.kinds[stems] = BY_HAND
        self._allocate(BY_HAND)
        nodes, groups = self._nodes(BY_HAND), groups_for(self._boards.in_range)
        numbers = nodes[:, 2] * self.entries + nodes[:, 3]
        is_new = ~np.isin(numbers, old_nodes[:, 2] * self.entries + old_nodes[:, 3])
        rank_of, counts = self.ranks
        shared = np.column_stack([old_first[numbers], counts[nodes[:, 2]]])[is_new]
        live = self._boards.strength[:, : self._boards.in_range] >= 0
        rank_of = np.ascontiguousarray(rank_of[:, : live.shape[1]])
        sizes = [np.bincount(*pair)[pair[0]] for pair in zip(rank_of, live, strict=True)]
        share = (live / np.maximum(sizes, 1)).astype(np.float32)

        def job(part: tuple[int, int]) -> None:
            which, seat = part
            table, shape = self._pools[BY_HAND][which][seat], (-1, groups * self.treeplexes[seat].sequence_count, WIDTH)
            table.reshape(shape)[~is_new] = old_pool[which][seat].reshape(shape)
            source, staged = self._pools[BY_RANK][which][seat], self._staging(seat)
            table_kernels.split_rows(
                self.statics[seat], source, table, nodes[is_new], shared, rank_of, share, staged
            )

        workers.run(job, [(which, seat) for which in (0, 1) for seat in (0, 1)])

    def stored_parts(self, seat: int) -> Iterator[tuple[int, Array, slice]]:
        """The kind and the nodes of each part of a seat's stored average, and where it lies."""
        end = 0
        for kind in KINDS:
            nodes = self._nodes(kind)
            for part in slices(len(nodes), _NODES_A_JOB):
                start, end = end, end + len(self._kept(seat)) * int(nodes[part, 1].sum())
                yield kind, nodes[part], slice(start, end)

    def copy_out(self, seat: int, kind: int, nodes: Array, levels: Array | None) -> Array:
        """One of the `stored_parts`: as bytes in each stem's number of `levels`, or as float32."""
        kept, stems = self._kept(seat), self._boards.parents[self.depth][nodes[:, 2]] * self.entries + nodes[:, 3]
        out = np.empty(len(kept) * nodes[:, 1].sum(), np.float32 if levels is None else np.uint8)
        steps = np.zeros(len(nodes)) if levels is None else levels[stems].astype(float)
        table, staged = self._pools[kind].average[seat], self._staging(seat)
        table_kernels.copy_out(self.statics[seat], table, nodes, kept, steps, staged, out)
        return out

    def copy_in(self, seat: int, kind: int, nodes: Array, stored: Array) -> None:
        """The reverse of `copy_out`."""
        table, staged = self._pools[kind].average[seat], self._staging(seat)
        table_kernels.copy_in(self.statics[seat], table, nodes, self._kept(seat), stored, staged)

    def _rules(self, seat: int, stakes: Array) -> Rules:
        treeplex, betting = self.treeplexes[seat], self.betting
        pay = np.zeros((len(stakes), treeplex.end_count), np.float32)
        for i, end in enumerate(treeplex.ends):
            if end in betting.ends:
                pay[:, i] = pay_at(betting, end, seat, stakes)
        legal, _, penalty = masks(betting, treeplex)
        own = betting.continuations
        ways = [own.index(end) if end in own else -1 for end in treeplex.continuations]
        return Rules(_in_lanes(legal), _in_lanes(penalty), pay, np.array(ways), len(own))

    def _row_counts(self, kind: int) -> Array:
        """[board]"""
        if kind == BY_RANK:
            return self.ranks[1]
        return np.full(len(self._boards.cards[self.depth]), self._boards.in_range)

    def _nodes(self, kind: int) -> Array:
        """As `table_kernels` takes them: by stem, and then by board."""
        parents = self._boards.parents[self.depth]
        board, entry = np.nonzero(self.kinds.reshape(-1, self.entries)[parents] == kind)
        if not len(board):
            return np.zeros((0, 4), np.int64)
        first = self._first_group[board * self.entries + entry]
        nodes = np.column_stack([first, self._row_counts(kind)[board], board, entry])
        return np.asarray(nodes[np.argsort(parents[board] * self.entries + entry, kind="stable")])

    def _allocate(self, kind: int) -> None:
        nodes = self._nodes(kind)
        groups = np.asarray(groups_for(nodes[:, 1]))
        self._first_group[nodes[:, 2] * self.entries + nodes[:, 3]] = groups.cumsum() - groups

        def table(seat: int) -> Array:
            shape = (int(groups.sum()) * self.treeplexes[seat].sequence_count, WIDTH)
            words = aligned_zeros(prod(shape) * _BYTES[kind] // 4)
            return (words.view(np.uint16) if kind == BY_RANK else words).reshape(shape)

        self._pools[kind] = Pool([table(0), table(1)], [table(0), table(1)])

    def _places(self, seat: int) -> Array:
        """[sequence, 2] its decision and its action in this round's betting, or -1 if illegal."""
        betting = self.betting
        return np.array(
            [
                (betting.decisions.index(s[:-1]), ACTIONS.index(s[-1]))
                if s[:-1] in betting.decisions and s[-1] in betting.actions(s[:-1])
                else (0, -1)
                for s in self.treeplexes[seat].sequences
            ]
        )

    def _kept(self, seat: int) -> Array:
        return np.flatnonzero(self._places(seat)[:, 1] >= 0)

    def _staging(self, seat: int) -> Array:
        groups = groups_for(len(self._boards.hands))
        return aligned_zeros(int(groups) * self.treeplexes[seat].sequence_count, WIDTH)

    def _rows_of(self, table: Array, sequence: str) -> Array:
        """A view of one sequence's [group, lane] part of a node's table."""
        treeplex = self.treeplexes[self.betting.actor(sequence[:-1])]
        return table[treeplex.sequences.index(sequence) :: treeplex.sequence_count]

    def _by_action(self, table: Array, decision: str) -> Array:
        """[row, action], with zeros for an illegal action."""
        legal = {a: self._rows_of(table, decision + a).ravel() for a in self.betting.actions(decision)}
        return np.column_stack([legal.get(action, 0 * legal["c"]) for action in ACTIONS])
