"""Classes of hands that the last round cannot tell apart.

A *plain* card is one whose suit can no longer make a flush. The plain cards of one rank form a
class, and so do the hands that differ only within such classes. On 2c7dJsQc the 1,128 hands fall
into 289 classes.

Learning by class takes the opponent's reach to be even within each class. That leaves out only
which of the other's hands a plain card blocks by its suit, and costs a search under 0.2 mbb.
"""

from typing import NamedTuple

import numpy as np

from hulhe.cards.deck import CARD_ENTRIES, FIRST_SHADOW
from hulhe.engine.spot.boards import SpotBoards
from hulhe.runtime.arrays import Array


class Classes(NamedTuple):
    """The classes of the first hands of a spot, on each parent of the last round."""

    of_hand: Array  #: [parent, hand]
    of_card: Array  #: [parent, card] the card that stands for its class
    card_pairs: Array  #: [parent, class, 2] those of its hands' cards
    sizes: Array  #: [parent, class] how many hands it has, which is 0 past the parent's last class


def plain_cards(boards: SpotBoards) -> Array:
    """[parent, card] whether it is plain and still to be dealt, before the last round."""
    game, parents, cards = boards.game, boards.cards[-2][:, :, None], np.arange(52)
    most_suited = (parents % 4 == cards % 4).sum(axis=1) + game.board_cards[-1] + game.hole_cards
    is_left = np.isin(cards, boards.deck.cards) & (parents != cards).all(axis=1)
    return np.asarray(is_left & (most_suited < (3 if game.three_card else 5)))


def classes_of(boards: SpotBoards, count: int) -> Classes:
    """The classes of the first `count` hands."""
    is_plain = plain_cards(boards).reshape(-1, 13, 4)
    cards = np.arange(52).reshape(13, 4)
    lowest = np.where(is_plain, cards[:, :1] + is_plain.argmax(axis=2, keepdims=True), cards)
    of_card = _each_card(len(lowest))
    of_card[:, :52] = lowest.reshape(-1, 52)
    of_card[:, FIRST_SHADOW:] = of_card[:, :52] + FIRST_SHADOW
    pairs = np.sort(of_card[:, boards.deck.card_pairs[boards.hands[:count]]])
    found = [np.unique(own @ [CARD_ENTRIES, 1], True, True, True)[1:] for own in pairs]
    sizes = np.zeros((len(found), max(len(first) for first, _, _ in found)), np.int64)
    card_pairs = np.zeros((*sizes.shape, 2), np.int64)
    for parent, (first, _, size) in enumerate(found):
        card_pairs[parent, : len(first)], sizes[parent, : len(first)] = pairs[parent, first], size
    return Classes(np.array([own for _, own, _ in found], np.uint16), of_card, card_pairs, sizes)


def single_hands(boards: SpotBoards, count: int) -> Classes:
    """Each of the first `count` hands as a class by itself."""
    parents = len(boards.cards[-2])
    return Classes(
        np.tile(np.arange(count, dtype=np.uint16), (parents, 1)),
        _each_card(parents),
        np.tile(boards.deck.card_pairs[boards.hands[:count]], (parents, 1, 1)),
        np.ones((parents, count), np.int64),
    )


def _each_card(parents: int) -> Array:
    return np.tile(np.arange(CARD_ENTRIES), (parents, 1))
