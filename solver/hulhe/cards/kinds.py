"""Kinds of hand on a board, as players name them: made hands and draws.

Only what the hole cards add counts. On K-7-7, K-Q is top pair and not two pair.
"""

from collections.abc import Iterable

import numpy as np

from hulhe.cards.deck import Deck, one_board
from hulhe.cards.notation import RANKS
from hulhe.cards.ranking import (
    CATEGORIES,
    CATEGORY_SHIFT,
    THREE_CARD_CATEGORIES,
    dealt_strengths,
    strengths,
)
from hulhe.runtime.arrays import Array

#: Strongest first. Every hand is exactly one of these.
MADE_HANDS = (
    "straight flush",
    "quads",
    "full house",
    "flush",
    "straight",
    "set",
    "trips",
    "two pair",
    "overpair",
    "top pair",
    "middle pair",
    "weak pair",
    "underpair",
    "ace high",
    "no made hand",
)
#: Strongest first. A hand can have several, and has "no draw" if it has none of the others.
DRAWS = (
    "flush draw",
    "open-ended straight draw",
    "gutshot",
    "overcards",
    "backdoor flush draw",
    "no draw",
)

_FULL_BOARD = 5
_ACE = RANKS.index("A")
_RANK_BITS = len(RANKS)
#: The rank masks of the ten straights, lowest first.
_STRAIGHTS = np.array([1 << _ACE | 0b1111, *(0b11111 << low for low in range(9))])
#: By rank mask, the number of its best straight from 1, or 0.
_BEST_STRAIGHT = (
    (np.arange(1 << _RANK_BITS)[:, None] & _STRAIGHTS == _STRAIGHTS) * np.arange(1, 11)
).max(axis=1)


def made_hands(deck: Deck, board: Iterable[int], three_card: bool = False) -> Array:
    """What each hand has made on a board.

    Args:
        deck: The game's deck.
        board: Up to five card ids, or six with one hole card.
        three_card: Whether hands rank as in Rhode Island hold'em.

    Returns:
        [hand] indices into `MADE_HANDS`. A hand that holds a board card has "no made hand".

    >>> from hulhe.cards.deck import deck_of
    >>> from hulhe.cards.notation import parse_cards
    >>> deck = deck_of(13, 4, 2)
    >>> MADE_HANDS[made_hands(deck, parse_cards("Ks7h7d"))[deck.hand_index(parse_cards("KhQh"))]]
    'top pair'
    """
    cards = one_board(board)
    strength, own = strengths(deck, cards, three_card)[0], _board_strength(cards[0], three_card)
    names = THREE_CARD_CATEGORIES if three_card else CATEGORIES
    category = dict.fromkeys(CATEGORIES, np.zeros(len(strength), bool))
    category |= {name: strength >> CATEGORY_SHIFT == i for i, name in enumerate(names)}

    low, high = deck.hands[:, 0] // 4, deck.hands[:, -1] // 4
    pocket_pair = (low == high) & (deck.hole_cards == 2)
    # Above its kickers, a strength holds the ranks of the pairs, trips or quads that play.
    high_plays, low_plays = (strength >> (_RANK_BITS + rank) & 1 == 1 for rank in (high, low))
    plays = high_plays | low_plays
    pair = (category["pair"] | category["two pair"]) & plays
    pair_rank, shown = np.where(high_plays, high, low), np.unique(cards // 4)
    ranks_above = (shown > pair_rank[:, None]).sum(axis=1)
    holds = {
        "straight flush": category["straight flush"],
        "quads": category["four of a kind"] & plays,
        "full house": category["full house"],
        "flush": category["flush"],
        "straight": category["straight"],
        "set": category["three of a kind"] & plays & pocket_pair,
        "trips": category["three of a kind"] & plays,
        "two pair": pair & high_plays & low_plays & (low != high),
        "overpair": pair & pocket_pair & (ranks_above == 0),
        "top pair": pair & (ranks_above == 0),
        "middle pair": pair & (ranks_above == 1) & (len(shown) > 1),
        "weak pair": pair & (ranks_above < len(shown)),
        "underpair": pair,
        "ace high": high == _ACE,
    }
    # The first kind that holds is the hand's, unless the board is as good without it.
    conditions = [holds[kind] & (strength > own) for kind in MADE_HANDS[:-1]]
    return np.select(conditions, list(range(len(conditions))), len(conditions))


def _board_strength(cards: Array, three_card: bool) -> int:
    """The strength of the board alone."""
    return int(dealt_strengths(cards[None], np.empty((1, 1, 0), np.int64), three_card)[0, 0])


def draws(deck: Deck, board: Iterable[int], to_come: int | None = None) -> Array:
    """What each hand is drawing to on a board.

    A draw needs a hole card, and leads to a better category than the hand is in already. A double
    gutshot has as many outs as an open-ended draw, and counts as one.

    Args:
        deck: The game's deck.
        board: Card ids.
        to_come: Board cards still to be dealt. By default the board ends at five.

    Returns:
        A [kind, hand] mask, in the order of `DRAWS`. A hand that holds a board card has no kind.
    """
    cards = one_board(board)
    to_come = _FULL_BOARD - cards.size if to_come is None else to_come
    category = strengths(deck, cards)[0] >> CATEGORY_SHIFT
    ranks, suits = np.divmod(deck.hands, 4)

    held = (suits[:, :, None] == np.arange(4)).sum(axis=1)
    suited = np.where(held > 0, held + np.bincount(cards[0] % 4, minlength=4), 0).max(axis=1)
    can_flush = (category < CATEGORIES.index("flush")) & (deck.ranks >= 5)

    board_ranks = np.bitwise_or.reduce(1 << cards[0] // 4)
    all_ranks = np.bitwise_or.reduce(1 << ranks, axis=1) | board_ranks
    coming = 1 << np.unique(deck.cards // 4)
    completes = _BEST_STRAIGHT[all_ranks[:, None] | coming] > _BEST_STRAIGHT[board_ranks | coming]
    out_ranks = np.where(category < CATEGORIES.index("straight"), completes.sum(axis=1), 0)

    unmade = made_hands(deck, cards[0]) >= MADE_HANDS.index("ace high")
    above_board = ranks[:, 0] > (cards // 4).max(initial=-1)
    holds = {
        "flush draw": can_flush & (suited == 4),
        "open-ended straight draw": out_ranks > 1,
        "gutshot": out_ranks == 1,
        "overcards": unmade & above_board,
        "backdoor flush draw": can_flush & (suited == 3) & (to_come > 1),
    }
    drawing = np.array([holds[kind] for kind in DRAWS[:-1]]) & (to_come > 0)
    return np.asarray(np.vstack([drawing, ~drawing.any(axis=0)]) & deck.live(cards))
