"""A deck, and the private hands that can be dealt from it."""

from collections.abc import Iterable
from functools import cache, cached_property
from itertools import combinations, permutations

import numpy as np

from hulhe.cards.notation import format_cards
from hulhe.runtime.arrays import Array

#: Kernels keep a sum for each card. This extra entry holds the sum over all hands.
EVERY_CARD = 52
#: A one-card hand is paired with a shadow card that no other hand holds, so that kernels can
#: treat every hand as two cards.
FIRST_SHADOW = 53
CARD_ENTRIES = FIRST_SHADOW + 52


class Deck:
    """The highest ranks of the last suits, as ACPC shortens a deck.

    Hands are numbered in the order of `itertools.combinations` over ascending card ids.
    With `symmetric` false, suits are told apart: the only symmetry is the identity.
    """

    def __init__(self, ranks: int, suits: int, hole_cards: int, symmetric: bool) -> None:
        used = range(4 - suits, 4)
        self.ranks, self.suits, self.hole_cards = ranks, suits, hole_cards
        self.cards = np.array([4 * rank + suit for rank in range(13 - ranks, 13) for suit in used])
        self.card_set = frozenset(self.cards.tolist())
        self.hands = np.array(list(combinations(self.cards, hole_cards)))
        self.hand_masks: Array = (1 << self.hands).sum(axis=1)
        shadows = self.hands + FIRST_SHADOW
        self.card_pairs = self.hands if hole_cards == 2 else np.hstack([self.hands, shadows])

        #: [card, card] the hand that holds both; a one-card hand is on the diagonal.
        self.hand_at = np.zeros((52, 52), np.int64)
        low, high = self.hands[:, 0], self.hands[:, -1]
        self.hand_at[low, high] = self.hand_at[high, low] = np.arange(len(self.hands))

        orders = permutations(used) if symmetric else [tuple(used)]
        suit_maps = np.array([[*range(4 - suits), *order] for order in orders])
        ids = np.arange(52)
        #: Where each suit permutation takes each card, and each hand. The identity comes first.
        self.card_maps: Array = np.ascontiguousarray(ids - ids % 4 + suit_maps[:, ids % 4])
        self.hand_maps: Array = np.ascontiguousarray(
            self.hand_at[self.card_maps[:, low], self.card_maps[:, high]]
        )

    def __reduce__(self) -> tuple[object, ...]:
        return deck_of, (self.ranks, self.suits, self.hole_cards, len(self.card_maps) > 1)

    def hand_index(self, cards: list[int]) -> int:
        """The number of the hand with these cards."""
        return int(self.hand_at[cards[0], cards[-1]])

    def hand_indices(self, holes: Array) -> Array:
        """The same for [..., card] hands."""
        return np.asarray(self.hand_at.take(52 * holes[..., 0] + holes[..., -1]))

    @cached_property
    def hand_names(self) -> list[str]:
        """Every hand's cards, the higher first."""
        return [format_cards(cards) for cards in self.hands[:, ::-1].tolist()]

    def hand_name(self, hand: int) -> str:
        """A hand's cards, the higher first."""
        return self.hand_names[hand]

    def live(self, boards: Array) -> Array:
        """[..., hand]: whether a hand shares no card with a board, for [..., card] boards."""
        possible: Array = self.hand_masks & card_masks(boards)[..., None] == 0
        return possible


@cache
def deck_of(ranks: int, suits: int, hole_cards: int, symmetric: bool = True) -> Deck:
    """The one shared `Deck` of this shape."""
    return Deck(ranks, suits, hole_cards, symmetric)


def card_masks(boards: Array) -> Array:
    """One bit for each card along the last axis."""
    return np.asarray((1 << boards).sum(axis=-1, dtype=np.int64))


def one_board(cards: Iterable[int]) -> Array:
    """A [board, card] array that holds just this board."""
    return np.array([list(cards)], np.int64)
