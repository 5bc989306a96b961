"""The Bayesian player's 25 classes of hand, and its card tables, counted from random deals."""

from functools import cache
from typing import Any

import numpy as np

from hulhe.cards.ranking import CATEGORY_SHIFT, dealt_strengths
from hulhe.runtime.arrays import Array

#: High card up to nine, ten or jack, queen, king and ace; each pair; each better category.
CLASSES = 25

_HIGH_CARD = np.array([0] * 8 + [1, 1, 2, 3, 4])
_DEALS = 300_000
_BOARD_CARDS = (0, 3, 4, 5)


def classes_of(cards: Array) -> Array:
    """The class of each row of [deal, card]. No cards at all count as the lowest."""
    if not cards.shape[1]:
        return np.zeros(len(cards), np.int64)
    strength = dealt_strengths(cards[:, 1:], cards[:, None, :1], False)[:, 0]
    category, pair = strength >> CATEGORY_SHIFT, np.frexp(strength >> 13 & 8191)[1] - 1
    weak = np.where(category == 0, _HIGH_CARD[cards.max(axis=1) // 4], 5 + pair)
    return np.asarray(np.where(category < 2, weak, 16 + category), np.int64)


@cache
def card_tables() -> tuple[Array, Array]:
    """By [round, board class, own class, opposing class]: that opposing class's probability, and
    the probability of winning. The final classes are summed out as the deals are counted.
    """
    decks = np.tile(np.arange(52, dtype=np.int8), (_DEALS, 1))
    dealt = np.random.default_rng(0).permuted(decks, axis=1)[:, :9].astype(np.int64)
    boards, holes = dealt[:, :5], dealt[:, 5:].reshape(-1, 2, 2)
    final = dealt_strengths(boards, holes, False)
    won, met = np.zeros((2, len(_BOARD_CARDS), CLASSES, CLASSES, CLASSES))
    for round_, size in enumerate(_BOARD_CARDS):
        board = classes_of(boards[:, :size])
        held = [classes_of(np.hstack([boards[:, :size], holes[:, seat]])) for seat in (0, 1)]
        for own, other in ((0, 1), (1, 0)):
            at: Any = (round_, board, held[own], held[other])
            np.add.at(met, at, 1)
            np.add.at(won, at, np.sign(final[:, own] - final[:, other]) / 2 + 0.5)
    # A rare combination leans on the same board with any own class, and on the order of classes.
    by_board = met.sum(axis=2, keepdims=True) + 1e-9
    opposing = met + 5 * by_board / by_board.sum(axis=3, keepdims=True)
    ahead = 0.5 + 0.35 * np.sign(np.arange(CLASSES)[:, None] - np.arange(CLASSES))
    return opposing / opposing.sum(axis=3, keepdims=True), (won + ahead) / (met + 1)
