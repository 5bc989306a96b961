"""The betting tree, laid out for vector code.

Lanes are entries, the ways to reach a round: they share a board, a ranking and buckets, so no
kernel ever gathers across lanes. A *block* is a row of entries. Block `b` and continuation `j` lead
to one block of the next round, lane for lane. Where that would leave many lanes empty, those
blocks are only a staging area, and their lanes are then packed into full blocks.

The entries of the round before the last are the *lines*, and are ranked from the likeliest. Likely
lines share blocks, so that a pass over only the first few lines touches few blocks.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from hulhe.engine.game_tree.likelihood import likeliest_first
from hulhe.engine.treeplex import Templates, Treeplex
from hulhe.game.betting import Betting, Round
from hulhe.jit.alignment import aligned_zeros
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH

#: Added to the value of an illegal leaf, so that no best response picks it.
_FORBIDDEN = -1e30
#: The rank of an empty lane.
_UNRANKED = 2**30
#: In the last round, each group of this many lines takes half as many boards as the one before,
_LINES_A_GROUP = 8
#: down to this share. It is also the share after a round with this many raises.
_LEAST_BOARD_SHARE, _RARE_RAISES = 0.25, 3


class BlockArrays(NamedTuple):
    """What kernels know of the betting. `order` is 0 for the player who acts first, else 1."""

    start: Array  #: [round] the round's first block
    pay: Array  #: [block, order, end, lane] chips won by a fold, or at stake in a showdown
    child: Array  #: [block, continuation] the block led to; the blank last block if illegal
    below: Array  #: [block, 2] the range of next-round blocks whose values this block clears
    packing: Array  #: [n, 5] staging block and lane, packed block and lane, its first line's rank
    packing_start: Array  #: [round] the round's first row of `packing`
    legal: Array  #: [round, order, sequence, lane] 1 or 0
    uniform: Array  #: [round, order, sequence, lane] equal probabilities for the legal sequences
    penalty: Array  #: [round, order, leaf, lane] 0, or hugely negative for an illegal leaf
    first_rank: Array  #: [block] that of the likeliest line that passes through any of its entries
    last_rank: Array  #: [block, lane] that of the rarest line that passes through the entry
    board_share: Array  #: [block, lane] the share of sibling boards that a pass by lines takes


class Blocks:
    """One betting tree's blocks.

    Args:
        betting: The tree.
        reached: For each entry of the last round, whether it needs a lane. All do by default.
        lanes: The entries in a block: WIDTH, or half as many.
    """

    def __init__(self, betting: Betting, reached: Array | None = None, lanes: int = WIDTH) -> None:
        self.betting, self._reached, self.lanes = betting, reached, lanes
        self.templates = Templates.covering(betting)
        self.last_round = len(betting.rounds) - 1
        #: By round, the [block, lane] entry numbers, with -1 in empty lanes.
        self.entries = [_packed(np.zeros(1, np.int64), lanes)]
        #: The round whose entries are the lines.
        self.line_round = max(0, self.last_round - 1)
        self._line_ranks = np.argsort(likeliest_first(betting, self.line_round))
        staged = []
        for round_ in range(self.last_round):
            ways = len(betting.rounds[round_].continuations)
            parent = self.entries[-1][:, None, :]
            led_to = np.where(parent < 0, -1, parent * ways + np.arange(ways)[:, None])
            staged.append(led_to.reshape(-1, lanes))
            wanted = np.lexsort((betting.entries(round_ + 1), self._ranks(round_ + 1).min(axis=1)))
            if reached is not None and round_ + 1 == self.last_round:
                wanted = wanted[reached[wanted]]
            packed = _packed(wanted, lanes)
            self.entries.append(packed if len(packed) < 0.9 * len(staged[-1]) else staged[-1])
        #: By round, whether its blocks lead straight to the next round's, and so can run apart.
        self.in_step = [staged[r] is self.entries[r + 1] for r in range(self.last_round)]
        self.counts = [len(entries) for entries in self.entries]
        staging = sum(len(staged[r]) for r in range(self.last_round) if not self.in_step[r])
        #: All blocks: each round's, then the staging ones, then one that stays blank.
        self.total = sum(self.counts) + staging + 1
        self.arrays = self._arrays(staged)

    def __reduce__(self) -> tuple[object, ...]:
        if self._reached is None:
            return blocks_of, (self.betting, self.lanes)
        return Blocks, (self.betting, self._reached, self.lanes)

    def treeplex(self, round_: int, seat: int) -> Treeplex:
        """A seat's view of a round."""
        first = self.templates.last if round_ == self.last_round else self.templates.early
        return first if seat == self.betting.rounds[round_].first_seat else first.opponent

    def order(self, round_: int, seat: int) -> int:
        """0 for the seat that acts first in a round, and 1 for the other."""
        return int(seat != self.betting.rounds[round_].first_seat)

    def new_table(self, round_: int, *shape: int) -> Array:
        """A kernel's [block, *shape, lane] table of zeros."""
        return aligned_zeros(self.counts[round_], *shape, self.lanes)

    def to_lanes(self, round_: int, by_entry: Array) -> Array:
        """[entry, bucket, row] as a kernel's [block, bucket, row, lane] table."""
        table = self.new_table(round_, *by_entry.shape[1:])
        for block, entries in enumerate(self.entries[round_]):
            table[block] = np.moveaxis(by_entry[entries], 0, -1)
        return table

    def to_entries(self, round_: int, table: Array) -> Array:
        """A kernel's [block, ..., lane] table as [entry, ...]."""
        block, lane = self.positions(round_)
        return table[block, ..., lane]

    def positions(self, round_: int) -> tuple[Array, Array]:
        """The block, within its round, and the lane of each entry that has one."""
        entries = self.entries[round_].ravel()
        block, lane = np.divmod(np.argsort(entries)[np.count_nonzero(entries < 0) :], self.lanes)
        return block, lane

    def _ranks(self, round_: int) -> Array:
        """[entry, n] ranks of the lines that pass through each entry of a round."""
        count = self.betting.entry_count(round_)
        repeats = max(1, count // len(self._line_ranks))
        return np.repeat(self._line_ranks, repeats).reshape(count, -1)

    def _board_shares(self, round_: int) -> Array:
        """[entry] shares of the boards. Only the last round's are cut, where few hands change."""
        if round_ == 0 or round_ < self.last_round:
            return np.ones(self.betting.entry_count(round_))
        ends = self.betting.rounds[round_ - 1].continuations
        is_usual = np.array([end.count("r") < _RARE_RAISES for end in ends])
        shares = np.where(is_usual, 0.5 ** (self._line_ranks[:, None] // _LINES_A_GROUP), 0.0)
        return np.maximum(shares, _LEAST_BOARD_SHARE).ravel()

    def _priorities(self) -> tuple[Array, Array, Array]:
        """The last three fields of `BlockArrays`."""
        first, last, shares = [], [], []
        for round_, entries in enumerate(self.entries):
            ranks = self._ranks(round_)
            first.append(np.append(ranks.min(axis=1), _UNRANKED)[entries].min(axis=1))
            last.append(np.append(ranks.max(axis=1), _UNRANKED)[entries])
            shares.append(self._board_shares(round_)[entries])
        return (
            np.concatenate(first),
            np.concatenate(last, dtype=np.float32),
            np.concatenate(shares, dtype=np.float32),
        )

    def _arrays(self, staged: list[Array]) -> BlockArrays:
        widest, rounds = self.templates.early.opponent, len(self.counts)
        start = np.cumsum([0, *self.counts])
        pay = aligned_zeros(start[-1], 2, widest.end_count, self.lanes)
        legal, uniform, penalty = (
            aligned_zeros(rounds, 2, widest.sequence_count, self.lanes) for _ in range(3)
        )
        for round_, rules in enumerate(self.betting.rounds):
            stakes = np.array(self.betting.stakes(round_))[self.entries[round_]]
            for seat in (0, 1):
                treeplex, order = self.treeplex(round_, seat), self.order(round_, seat)
                for i, end in enumerate(treeplex.ends):
                    if end in rules.ends:
                        pay[start[round_] : start[round_ + 1], order, i] = pay_at(
                            rules, end, seat, stakes
                        )
                for table, column in zip(
                    (legal, uniform, penalty), masks(rules, treeplex), strict=True
                ):
                    table[round_, order, : len(column)] = np.array(column)[:, None]
        links = self._links(start, staged)
        return BlockArrays(start, pay, *links, legal, uniform, penalty, *self._priorities())

    def _links(self, start: Array, staged: list[Array]) -> tuple[Array, Array, Array, Array]:
        template = self.templates.early.continuations
        child = np.full((start[-1], len(template)), self.total - 1)
        below = np.zeros((start[-1], 2), np.int64)
        packing, spare = [np.zeros((0, 5), np.int64)], start[-1]
        for round_, led_to in enumerate(staged):
            own = slice(start[round_], start[round_ + 1])
            ways = [template.index(end) for end in self.betting.rounds[round_].continuations]
            first = start[round_ + 1] if self.in_step[round_] else spare
            targets = first + np.arange(len(led_to)).reshape(-1, len(ways))
            child[own, ways] = targets
            if self.in_step[round_]:
                below[own] = np.column_stack([targets[:, 0], targets[:, -1] + 1])
                packing.append(packing[0])
                continue
            below[own.start] = start[round_ + 1 : round_ + 3]
            placed = np.unique(self.entries[round_ + 1][self.entries[round_ + 1] >= 0])
            is_copied = np.isin(led_to, placed)
            is_used = is_copied.any(axis=1).reshape(targets.shape)
            child[own, ways] = np.where(is_used, targets, self.total - 1)
            block, lane = np.nonzero(is_copied)
            places = np.searchsorted(placed, led_to[block, lane])
            to_block, to_lane = (axis[places] for axis in self.positions(round_ + 1))
            first_ranks = self._ranks(round_ + 1).min(axis=1)[led_to[block, lane]]
            copies = [spare + block, lane, start[round_ + 1] + to_block, to_lane, first_ranks]
            packing.append(np.column_stack(copies))
            spare += len(led_to)
        packing_start = np.cumsum([len(part) for part in [*packing, packing[0]]])
        return child, below, np.concatenate(packing), packing_start


@cache
def blocks_of(betting: Betting, lanes: int = WIDTH) -> Blocks:
    """The one shared `Blocks` of a betting tree."""
    return Blocks(betting, lanes=lanes)


def _packed(entries: Array, lanes: int) -> Array:
    """Entry numbers as [block, lane], with -1 in the lanes left over."""
    return np.pad(entries, (0, -len(entries) % lanes), constant_values=-1).reshape(-1, lanes)


def pay_at(rules: Round, end: str, seat: int, stakes: Array) -> Array:
    """Chips that a seat wins by a fold, or has at stake in a showdown, by stake on entry."""
    loser = rules.actor(end[:-1])
    sign = -1 if end.endswith("f") and loser == seat else 1
    return np.asarray(sign * (stakes + rules.paid(end)[loser]))


def masks(rules: Round, treeplex: Treeplex) -> tuple[list[float], list[float], list[float]]:
    """Legal sequences, uniform play and leaf penalties. Off the game's tree, a player calls."""
    actions = {
        decision: rules.actions(decision) if decision in rules.decisions else "c"
        for decision in treeplex.decisions
    }
    legal = {sequence: sequence[-1] in actions[sequence[:-1]] for sequence in treeplex.sequences}
    uniform = [legal[sequence] / len(actions[sequence[:-1]]) for sequence in treeplex.sequences]
    allowed = [all(legal[leaf[:n]] for n in range(len(leaf), 0, -2)) for leaf in treeplex.leaves]
    return [*map(float, legal.values())], uniform, [0.0 if on else _FORBIDDEN for on in allowed]
