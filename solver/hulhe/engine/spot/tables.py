"""One round's regrets, average strategy and locks, for both seats."""

from collections.abc import Callable
from functools import cache, cached_property
from math import prod
from typing import NamedTuple

import numpy as np

from hulhe.engine.game_tree.blocks import masks, pay_at
from hulhe.engine.spot.boards import SpotBoards, groups_for, in_groups
from hulhe.engine.spot.ranks import SharedRows
from hulhe.engine.spot.specs import PlayerTables, SeatBetting
from hulhe.engine.treeplex import Treeplex
from hulhe.game.betting import ACTIONS, Round
from hulhe.game.rake import Rake
from hulhe.jit.alignment import aligned_zeros
from hulhe.jit.static import Static
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH

#: The two kinds of row: one for each hand, in float32, or one for each rank, in bfloat16.
BY_HAND, BY_RANK = KINDS = (0, 1)
_BYTES = (4, 2)


class Pool(NamedTuple):
    """The tables of one kind of row. Nodes with shared rows are on merged boards."""

    regret: list[Array]  #: by seat
    average: list[Array]
    first_group: Array  #: [node]


def in_lanes(values: list[float]) -> Array:
    """[value, lane] with each value in every lane."""
    return np.outer(values, np.ones(WIDTH)).astype(np.float32)


class SeatTemplate:
    """One seat's view of a round, in the template that the kernels are compiled for."""

    def __init__(self, betting: Round, treeplex: Treeplex) -> None:
        self.treeplex, self.static = treeplex, Static(treeplex)
        self.legal, self.uniform, self.penalty = map(in_lanes, masks(betting, treeplex))
        self.calls = in_lanes([sequence[-1] == "c" for sequence in treeplex.sequences])
        #: [sequence, 2] its decision and its action in the round, or -1 if the game lacks it
        self.places = np.array(
            [
                (betting.decisions.index(s[:-1]), ACTIONS.index(s[-1]))
                if s[:-1] in betting.decisions and s[-1] in betting.actions(s[:-1])
                else (0, -1)
                for s in treeplex.sequences
            ]
        )
        own = betting.continuations
        #: [end] a seat's pay there is `stake_signs` times its stake, plus `round_pay`
        seat, ends = betting.first_seat ^ (not treeplex.first), treeplex.ends
        self.round_pay, with_one = np.transpose(
            [pay_at(betting, e, seat, np.arange(2)) if e in betting.ends else (0, 0) for e in ends]
        )
        self.stake_signs = np.sign(with_one)
        self.ways = np.array([own.index(e) if e in own else -1 for e in treeplex.continuations])


_seat_template = cache(SeatTemplate)


class RoundTables:
    """One round's tables, which take no memory until `allocate`.

    `stakes` is what each player has in the pot, by entry.
    """

    def __init__(self, boards: SpotBoards, depth: int, stakes: Array, rake: Rake) -> None:
        self.boards, self.depth, self.stakes, self.entries = boards, depth, stakes, len(stakes)
        self.betting = betting = boards.game.betting.rounds[boards.round + depth]
        self.chance_node_count = boards.parent_count(depth) * self.entries
        cap, is_last = 4 if max(boards.game.caps) <= 4 else 8, depth == boards.depths[-1]
        self.seats = [
            _seat_template(betting, Treeplex(cap, False, is_last, seat == betting.first_seat))
            for seat in (0, 1)
        ]
        self.seat_betting = [self._seat_betting(seat, stakes, rake) for seat in (0, 1)]
        #: [chance node] the kind of its rows
        self.kinds = np.full(self.chance_node_count, BY_HAND)
        #: See `SharedRows`. It must be set before any row is shared.
        self.by_class = False
        self.pools: dict[int, Pool] = {}
        #: The tree's calls of the kernels, which hold these tables and so go when they change.
        self.learning_jobs: dict[tuple[int, ...], Callable[[Array], None]] = {}
        #: By seat, whether the average holds only whole numbers up to 255.
        self.is_rounded = [False, False]
        groups = groups_for(len(boards.hands))
        self._locks = [
            np.full((1, groups * own.treeplex.sequence_count, WIDTH), -1, np.float32)
            for own in self.seats
        ]
        self._lock_of = np.zeros((2, len(boards.cards[depth]), self.entries), np.int32)

    @cached_property
    def shared(self) -> SharedRows:
        """Which hands share a row. Only the last round has shared rows."""
        return SharedRows(self.boards, self.by_class)

    @property
    def locked_chance_nodes(self) -> Array:
        """[chance node] whether it has a lock, and so needs a row for each hand."""
        return np.tile(self._lock_of.any(axis=(0, 1)), self.chance_node_count // self.entries)

    def chance_node_bytes(self, kind: int) -> Array:
        """[chance node] the memory that its tables take with a kind of row."""
        parents, counts = self._boards_with(kind)
        sequences = sum(own.treeplex.sequence_count for own in self.seats)
        by_parent = np.bincount(parents, groups_for(counts)) * 2 * sequences * WIDTH * _BYTES[kind]
        return np.repeat(by_parent, self.entries)

    @property
    def bytes(self) -> int:
        """The memory that the tables take, or will."""
        kinds = set(self.kinds.tolist())
        return int(sum(self.chance_node_bytes(kind)[self.kinds == kind].sum() for kind in kinds))

    def nodes(self, kind: int) -> Array:
        """[n, 4] each node's first group, rows, board and entry, by chance node and then board."""
        parents, counts = self._boards_with(kind)
        board, entry = np.nonzero(self.kinds.reshape(-1, self.entries)[parents] == kind)
        order = np.argsort(parents[board] * self.entries + entry, kind="stable")
        board, entry, groups = board[order], entry[order], groups_for(counts)[board[order]]
        return np.column_stack([groups.cumsum() - groups, counts[board], board, entry])

    def chance_nodes_of(self, kind: int, nodes: Array) -> Array:
        """The chance node of each of some `nodes`."""
        return np.asarray(self._boards_with(kind)[0][nodes[:, 2]] * self.entries + nodes[:, 3])

    def allocate(self, kind: int) -> None:
        """Make empty tables for one kind of row. They take memory only as they are written."""
        self.learning_jobs.clear()
        first, counts, board, entry = self.nodes(kind).T
        first_group = np.zeros(len(self._boards_with(kind)[0]) * self.entries, np.int64)
        first_group[board * self.entries + entry] = first

        def table(own: SeatTemplate) -> Array:
            shape = (int(groups_for(counts).sum()) * own.treeplex.sequence_count, WIDTH)
            words = aligned_zeros(prod(shape) * _BYTES[kind] // 4)
            return (words.view(np.uint16) if kind == BY_RANK else words).reshape(shape)

        self.pools[kind] = Pool([*map(table, self.seats)], [*map(table, self.seats)], first_group)

    def finish(self) -> None:
        """Keep only what a file holds, so that a saved spot gives the same answers to the bit."""
        self.learning_jobs.clear()
        for pool in self.pools.values():
            pool.regret.clear()
            for own, average in zip(self.seats, pool.average, strict=True):
                average.reshape(-1, len(own.places), WIDTH)[:, own.places[:, 1] < 0] = 0

    def player(self, seat: int, kind: int, learns: bool) -> PlayerTables:
        """A seat's regrets, or else its average, which is read on the real boards."""
        pool, own = self.pools[kind], self.seats[seat]
        locks = self._locks[seat], self._lock_of[seat].reshape(-1)
        if learns:
            return PlayerTables(pool.regret[seat], pool.first_group, own.uniform, *locks)
        first = self._first_shared_group if kind == BY_RANK else pool.first_group
        return PlayerTables(pool.average[seat], first, own.calls, *locks)

    def lock(self, entry: int, decision: str, hands: Array, action_probs: Array) -> None:
        """Fix the [action] probabilities of the hands in a [board, hand] mask."""
        self.learning_jobs.clear()
        seat = self.betting.actor(decision)
        lock_of = self._lock_of[seat, :, entry]
        _, first, variant = np.unique(np.column_stack([lock_of, hands]), True, True, axis=0)
        added = self._locks[seat][lock_of[first]]
        for action in self.betting.actions(decision):
            rows = self._rows_of(added, decision + action)
            rows[in_groups(hands[first]) > 0] = action_probs[ACTIONS.index(action)]
        lock_of[:] = len(self._locks[seat]) + variant
        self._locks[seat] = np.concatenate([self._locks[seat], added])

    def locked_probs(self, node: int, decision: str) -> Array:
        """[hand, action] probabilities of the hands that are locked; negative for the others."""
        seat = self.betting.actor(decision)
        table = self._locks[seat][self._lock_of[seat].flat[node]]
        return self._by_action(table, decision)[: len(self.boards.hands)]

    def action_probs(self, node: int, decision: str) -> Array:
        """[hand, action] probabilities of the average strategy. Where it has none, it calls."""
        board, entry = divmod(node, self.entries)
        kind = self.kinds[self.boards.parents[self.depth][board] * self.entries + entry]
        seat, rows = self.betting.actor(decision), np.arange(self.boards.in_range)
        if kind == BY_RANK:
            rows = self.shared.rank_of[self.shared.merged_of[board], rows]
        player, sequences = self.player(seat, kind, False), self.seats[seat].treeplex.sequence_count
        table = player.weights[player.first_group[node] * sequences :]
        table = table[: groups_for(int(rows.max()) + 1) * sequences]
        if kind == BY_RANK:
            table = (table.astype(np.uint32) << 16).view(np.float32)
        weights = np.zeros((len(self.boards.hands), len(ACTIONS)))
        weights[: len(rows)] = self._by_action(table, decision)[rows]
        locked = self.locked_probs(node, decision)
        weights = np.where(locked.min(axis=1, keepdims=True) >= 0, locked, weights)
        weights[:, ACTIONS.index("c")] += ~weights.any(axis=1)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    @cached_property
    def _first_shared_group(self) -> Array:
        by_merged = self.pools[BY_RANK].first_group.reshape(-1, self.entries)
        return np.asarray(by_merged[self.shared.merged_of].ravel())

    def _boards_with(self, kind: int) -> tuple[Array, Array]:
        """The parent and the number of rows of each board that has tables of a kind."""
        if kind == BY_RANK:
            return self.shared.parents, self.shared.counts
        parents = self.boards.parents[self.depth]
        return parents, np.full(len(parents), self.boards.in_range)

    def _seat_betting(self, seat: int, stakes: Array, rake: Rake) -> SeatBetting:
        own, betting = self.seats[seat], self.betting
        pay = (np.outer(stakes, own.stake_signs) + own.round_pay).astype(np.float32)
        if rake.is_taken:
            taken = rake.on(2 * pay.clip(0))  # the loser pays none
            is_fold = np.array([end.endswith("f") for end in own.treeplex.ends])
            pay = np.hstack([pay - is_fold * taken, pay - taken / 2], dtype=np.float32)
        return SeatBetting(own.legal, own.penalty, pay, own.ways, len(betting.continuations))

    def _rows_of(self, table: Array, sequence: str) -> Array:
        """A view of one sequence's [..., group, lane] part of a node's table."""
        treeplex = self.seats[self.betting.actor(sequence[:-1])].treeplex
        return table[..., treeplex.sequences.index(sequence) :: treeplex.sequence_count, :]

    def _by_action(self, table: Array, decision: str) -> Array:
        """[row, action], with zeros for an illegal action."""
        legal = {a: self._rows_of(table, decision + a) for a in self.betting.actions(decision)}
        return np.column_stack([legal.get(action, 0 * legal["c"]).ravel() for action in ACTIONS])
