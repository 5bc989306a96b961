"""Shuffled decks for sampled iterations, which any job can make from a seed and a number."""

import numpy as np

from hulhe.game.rules import Game
from hulhe.runtime.arrays import Array

_DECKS_A_PAGE = 64


def shuffled_decks(game: Game, seed: int, numbers: Array) -> Array:
    """[number, card] deck orders. Each depends only on the seed and its number."""
    cards, (pages, rows) = game.deck().cards, np.divmod(numbers, _DECKS_A_PAGE)
    orders = np.empty((len(numbers), len(cards)), np.int64)
    for page in np.unique(pages):
        rng = np.random.default_rng([seed, page])
        shuffled = rng.permuted(np.tile(cards, (_DECKS_A_PAGE, 1)), axis=1)
        orders[pages == page] = shuffled[rows[pages == page]]
    return orders
