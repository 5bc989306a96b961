"""Seats with buckets of their own (Waugh et al. 2009), and the one strategy that holds both.

That strategy is stored in *joint* buckets, which tell two hands apart if either seat does. So
every tool reads it like any other.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from hulhe.abstraction.buckets import Buckets, Clustering, lossless_count
from hulhe.abstraction.definition import MAX_GROUPS, make_clustering
from hulhe.cards.symmetry import boards_of, canonical_keys
from hulhe.game.betting import ACTIONS, Betting
from hulhe.parallel.workers import slices
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.memory import require_memory

#: By seat. Seats that share an abstraction have the same object.
SeatBuckets: TypeAlias = tuple[Buckets, Buckets]

_BOARDS_A_BATCH = 2000
_REMEDY = "Give the seats fewer buckets, or the same ones in the later rounds."


def row_counts(buckets: SeatBuckets) -> list[int]:
    """By round, the rows that a table needs to hold either seat's buckets."""
    return [max(counts) for counts in zip(buckets[0].counts, buckets[1].counts, strict=True)]


@dataclass(frozen=True)
class JointBuckets:
    """The joint buckets of two seats."""

    buckets: Buckets
    #: By round, each seat's own bucket for each joint one. None if the seats share their buckets.
    own: list[Array] | None

    @staticmethod
    def of(seats: SeatBuckets) -> "JointBuckets":
        """Both seats' buckets must have been prepared."""
        first, second = seats
        if first is second:
            return JointBuckets(first, None)
        game, symmetric = first.game, first.symmetric and second.symmetric
        rounds: list[Clustering | None] = []
        own, tables = [np.zeros((2, 1), np.int64)], {}
        for r, (one, other) in enumerate(zip(first.rounds, second.rounds, strict=True)):
            if one and one is other and len(one.lookup) == 1:
                found = one.lookup, one.count, own[-1].shape[1]
                rounds.append(make_clustering(one.stages, one.table, *found, one.is_ordered))
                own.append(np.tile(np.arange(one.count), (2, 1)))
                tables.update({r: first.tables[r]} if r in first.tables else {})
            elif one and other:
                clustering, pairs = _paired(seats, r, (one, other), own[-1])
                rounds.append(clustering)
                own.append(pairs)
            else:
                rounds.append(None)
                own.append(_by_lossless(seats, r, symmetric))
        joint = Buckets(game, rounds, symmetric=symmetric, seats=seats)
        joint.tables.update(tables)
        decisions = [len(game.betting.histories(r)) for r in range(game.rounds)]
        size = 2 * 4 * len(ACTIONS) * int(np.dot(decisions, joint.counts))
        require_memory(size, "A strategy in both seats' buckets", _REMEDY)
        return JointBuckets(joint, own[1:])

    def tables(self, betting: Betting, first: list[Array], second: list[Array]) -> list[Array]:
        """Seat 0's decisions in `first` and seat 1's in `second`, in the joint buckets.

        Both are [entry, decision, the seat's own bucket, action], by round.
        """
        if self.own is None and first is second:
            return first
        joined = []
        for r, rules in enumerate(betting.rounds):
            count = self.buckets.counts[r]
            table = np.empty((*first[r].shape[:2], count, len(ACTIONS)), first[r].dtype)
            for index, decision in enumerate(rules.decisions):
                seat = rules.actor(decision)
                rows = slice(None) if self.own is None else self.own[r][seat]
                table[:, index] = (first, second)[seat][r][:, index, rows]
            joined.append(table)
        return joined


def _by_lossless(seats: SeatBuckets, round_: int, symmetric: bool) -> Array:
    """[seat, lossless bucket] own buckets."""
    game = seats[0].game
    deck, deals = game.deck(symmetric), game.deals(round_)
    boards = boards_of(canonical_keys(deck, deals), sum(deals))
    live = deck.live(boards)
    numbers = Buckets.lossless(game, symmetric).of(round_, boards)[live]
    own = np.zeros((2, lossless_count(game, round_, symmetric)), np.int64)
    own[:, numbers] = [buckets.of(round_, boards)[live] for buckets in seats]
    return own


def _paired(
    seats: SeatBuckets, round_: int, clusterings: tuple[Clustering, Clustering], earlier: Array
) -> tuple[Clustering, Array]:
    """A bucket for each pair of the seats' buckets, and those [seat, joint bucket] pairs."""
    game, deck = seats[0].game, seats[0].game.deck()
    is_ordered = any(own.is_ordered for own in clusterings)
    deals = game.deals(round_) if is_ordered else (game.board_size(round_),)
    boards = boards_of(canonical_keys(deck, deals), sum(deals))
    parts, width = slices(len(boards), _BOARDS_A_BATCH), clusterings[1].lookup.shape[1]

    def pairs_on(part: slice) -> Array:
        first, second = (own.groups(round_, boards[part]).astype(np.int64) for own in seats)
        return np.asarray(first * width + second)

    met = np.unique(np.concatenate([np.unique(pairs_on(p)[deck.live(boards[p])]) for p in parts]))
    if len(met) > MAX_GROUPS:
        raise HulheError(
            f"The seats' buckets make {len(met):,} pairs in {game.round_name(round_)}, and the "
            f"limit is {MAX_GROUPS:,}. {_REMEDY}"
        )
    table = np.empty((len(boards), len(deck.hands)), np.uint16)
    for part in parts:
        table[part] = np.searchsorted(met, pairs_on(part)).clip(max=len(met) - 1)
    first, second = (
        own.lookup[before if len(own.lookup) > 1 else [0]][:, groups].astype(np.int64)
        for own, before, groups in zip(clusterings, earlier, np.divmod(met, width), strict=True)
    )
    numbered = first * clusterings[1].count + second
    pairs, lookup = np.unique(numbered, return_inverse=True)
    found = lookup.reshape(numbered.shape), len(pairs), earlier.shape[1]
    joint = make_clustering((), table, *found, is_ordered)
    return joint, np.array(np.divmod(pairs, clusterings[1].count))
