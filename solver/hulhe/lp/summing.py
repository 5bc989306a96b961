"""Summing a real game's cards out, into a `BucketGame`.

Two hands can meet unless they share a card. So a sum over the pairs that can meet is the sum over
all pairs, less those within each card's holders, plus each hand with itself.
"""

import numpy as np
from scipy.sparse import csr_array

from hulhe.abstraction.buckets import Buckets
from hulhe.cards.deck import CARD_ENTRIES, EVERY_CARD
from hulhe.engine.game_tree.deals import every_deal, strength_on
from hulhe.game.betting import Betting
from hulhe.lp.bucket_game import BucketGame
from hulhe.parallel.workers import slices
from hulhe.runtime.arrays import Array

_HANDS_A_BATCH = 100_000


def bucket_game(buckets: Buckets, betting: Betting) -> BucketGame:
    """The game that players with perfect-recall buckets really play."""
    game, chance = buckets.game, np.full(1, 1 / buckets.game.hand_pairs)
    parents, joint_probs = [], []
    for r, level in enumerate(every_deal(game)):
        count, chance = buckets.counts[r], chance[level.parents] * level.weights
        earlier = buckets.parents(r)
        assert earlier is not None, "the buckets need perfect recall"
        parents.append(earlier)
        met, won = csr_array((count, count)), csr_array((count, count))
        for part in slices(len(chance), max(1, _HANDS_A_BATCH // len(game.deck().hands))):
            boards = level.boards[part]
            strength, rows = strength_on(game, r, boards), buckets.of(r, boards)
            board, hand = np.nonzero(strength >= 0)
            held = rows[board, hand]
            cards = np.column_stack([np.full(len(hand), EVERY_CARD), game.deck().card_pairs[hand]])
            sets = board[:, None] * CARD_ENTRIES + cards
            weights = chance[part][board, None] * np.array([1, -1, -1])
            met = met + _pairs(sets, held, weights, count, None)
            met = met + csr_array((weights[:, 0], (held, held)), shape=(count, count))
            if r == game.rounds - 1:
                won = won + _pairs(sets, held, weights, count, strength[board, hand])
        joint_probs.append(_cleaned(met, chance.min()))
    return BucketGame(betting, parents, joint_probs, _cleaned(won - won.T, chance.min()))


def _pairs(sets: Array, held: Array, weights: Array, count: int, rank: Array | None) -> csr_array:
    """The weighted pairs of buckets within each set; with ranks, those that the first one wins.

    Each hand has its bucket in `held`, and belongs to the [hand, 3] sets, which have weights.
    """
    keys = sets << 32 if rank is None else sets << 32 | rank[:, None]
    groups, first, group_of = np.unique(keys.ravel(), return_index=True, return_inverse=True)
    members = csr_array(
        (np.ones(sets.size), (group_of, np.repeat(held, 3))), shape=(len(groups), count)
    )
    own = np.arange(len(groups))
    start = own if rank is None else np.searchsorted(groups, groups >> 32 << 32)
    lengths = own - start + (rank is None)
    ends = np.concatenate([[0], lengths.cumsum()])
    opponents = np.arange(ends[-1]) + np.repeat(start - ends[:-1], lengths)
    against = csr_array(
        (np.repeat(weights.ravel()[first], lengths), opponents, ends), shape=(len(own), len(own))
    )
    return csr_array(members.T @ against @ members)


def _cleaned(matrix: csr_array, least_probability: float) -> csr_array:
    """Without the rounding error of terms that cancel."""
    matrix = csr_array(matrix)
    matrix.data[np.abs(matrix.data) < 1e-6 * least_probability] = 0
    matrix.eliminate_zeros()
    return matrix
