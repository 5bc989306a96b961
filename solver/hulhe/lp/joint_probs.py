"""Summing a real game's cards out, into a `BucketGame`.

Two hands can meet unless they share a card. So a sum over the pairs that can meet is the sum over
all pairs, less those within each card's holders, plus each hand with itself.
"""

import numpy as np
from scipy.sparse import csr_array

from hulhe.abstraction.buckets import Buckets
from hulhe.abstraction.seats import SeatBuckets
from hulhe.cards.deck import CARD_ENTRIES, EVERY_CARD
from hulhe.engine.game_tree.deals import every_deal, strength_on
from hulhe.game.betting import Betting
from hulhe.lp.bucket_game import BucketGame
from hulhe.parallel.workers import slices
from hulhe.runtime.arrays import Array

_HANDS_A_BATCH = 100_000


def bucket_game(buckets: SeatBuckets, betting: Betting) -> BucketGame:
    """The game that players with perfect-recall buckets really play."""
    game = buckets[0].game
    chance, joint_probs = np.full(1, 1 / game.hand_pairs), []
    for r, level in enumerate(every_deal(game)):
        shape, chance = (buckets[0].counts[r], buckets[1].counts[r]), chance[level.parents]
        met, margin, chance = csr_array(shape), csr_array(shape), chance * level.weights
        for part in slices(len(chance), max(1, _HANDS_A_BATCH // len(game.deck().hands))):
            boards = level.boards[part]
            strength = strength_on(game, r, boards)
            board, hand = np.nonzero(strength >= 0)
            first, second = (own.of(r, boards)[board, hand] for own in buckets)
            cards = np.column_stack([np.full(len(hand), EVERY_CARD), game.deck().card_pairs[hand]])
            sets = board[:, None] * CARD_ENTRIES + cards
            weights = chance[part][board, None] * np.array([1, -1, -1])
            met = met + _pairs(sets, (first, second), weights, shape, None)
            met = met + csr_array((weights[:, 0], (first, second)), shape=shape)
            if r == game.rounds - 1:
                margin = margin + _pairs(
                    sets, (first, second), weights, shape, strength[board, hand]
                )
        joint_probs.append(_cleaned(met, chance.min()))
    parents = _parents(buckets[0]), _parents(buckets[1])
    return BucketGame(betting, parents, joint_probs, _cleaned(margin, chance.min()))


def _parents(buckets: Buckets) -> list[Array]:
    parents = [buckets.parents(r) for r in range(buckets.game.rounds)]
    assert all(own is not None for own in parents), "the buckets need perfect recall"
    return [own for own in parents if own is not None]


def _pairs(
    sets: Array,
    held: tuple[Array, Array],
    weights: Array,
    shape: tuple[int, int],
    rank: Array | None,
) -> csr_array:
    """The weighted pairs of buckets within each set; with ranks, those won less those lost.

    Each hand has a bucket for each seat in `held`, and belongs to [hand, 3] sets with weights.
    """
    keys = sets << 32 if rank is None else sets << 32 | rank[:, None]
    groups, first, group_of = np.unique(keys.ravel(), return_index=True, return_inverse=True)
    own_members, opposing = (
        csr_array((np.ones(sets.size), (group_of, np.repeat(rows, 3))), shape=(len(groups), count))
        for rows, count in zip(held, shape, strict=True)
    )
    own = np.arange(len(groups))
    start = own if rank is None else np.searchsorted(groups, groups >> 32 << 32)
    lengths = own - start + (rank is None)
    ends = np.concatenate([[0], lengths.cumsum()])
    opponents = np.arange(ends[-1]) + np.repeat(start - ends[:-1], lengths)
    against = csr_array(
        (np.repeat(weights.ravel()[first], lengths), opponents, ends), shape=(len(own), len(own))
    )
    return csr_array(own_members.T @ (against if rank is None else against - against.T) @ opposing)


def _cleaned(matrix: csr_array, least_probability: float) -> csr_array:
    """Without the rounding error of terms that cancel."""
    matrix = csr_array(matrix)
    matrix.data[np.abs(matrix.data) < 1e-6 * least_probability] = 0
    matrix.eliminate_zeros()
    return matrix
