"""The hand evaluator.

A *strength* is an integer that orders hands: its category shifted left by `CATEGORY_SHIFT`,
then two 13-bit rank masks, the ranks that make the hand and its kickers.
"""

from typing import Any

import numpy as np

from hulhe.cards.deck import Deck
from hulhe.jit.decorators import helper, kernel
from hulhe.runtime.arrays import Array, Int

CATEGORY_SHIFT = 26
CATEGORIES = (
    "high card",
    "pair",
    "two pair",
    "three of a kind",
    "straight",
    "flush",
    "full house",
    "four of a kind",
    "straight flush",
)
THREE_CARD_CATEGORIES = (
    "high card",
    "pair",
    "flush",
    "straight",
    "three of a kind",
    "straight flush",
)
#: The strength of a hand that shares a card with the board.
BLOCKED = -1


def category_name(strength: int, three_card: bool = False) -> str:
    """What players call a hand of some strength."""
    return (THREE_CARD_CATEGORIES if three_card else CATEGORIES)[strength >> CATEGORY_SHIFT]


def _tables() -> tuple[Array, Array, Array, Array]:
    """By rank mask: its size, its n highest ranks, and its best five- and three-card run."""
    masks = np.arange(1 << 13)
    bits = masks[:, None] >> np.arange(13) & 1
    place = bits[:, ::-1].cumsum(axis=1)[:, ::-1]
    top = np.array([(bits * (place <= n)) @ (1 << np.arange(13)) for n in range(6)])
    ace_low = masks << 1 | masks >> 12

    def best_run(length: int) -> Array:
        run = (1 << length) - 1
        found = [(low + 1) * (ace_low >> low & run == run) for low in range(15 - length)]
        return np.array(found, np.uint8).max(axis=0)  # type: ignore[no-any-return]

    return bits.sum(axis=1).astype(np.uint8), top.astype(np.uint16), best_run(5), best_run(3)


_COUNT, _TOP, _STRAIGHT, _SHORT_STRAIGHT = _tables()


@helper
def _bit(card: int) -> int:
    """A card's place in four 16-bit suit masks."""
    return 1 << (16 * (card & 3) + (card >> 2))


@helper
def _pack(category: int, made: Any, kickers: Any) -> int:
    return category << CATEGORY_SHIFT | int(made) << 13 | int(kickers)


@helper
def _standard(cards: int) -> int:
    count, top, straight = _COUNT, _TOP, _STRAIGHT  # each mention would compile a table's copy
    a, b, c, d = cards & 8191, cards >> 16 & 8191, cards >> 32 & 8191, cards >> 48 & 8191
    for suit in (a, b, c, d):
        if count[suit] >= 5:  # seven cards with a flush hold no full house and no quads
            return _pack(8, 0, straight[suit]) if straight[suit] else _pack(5, 0, top[5, suit])
    one, four = a | b | c | d, a & b & c & d
    two = (a | b) & (c | d) | a & b | c & d
    three = a & b & (c | d) | c & d & (a | b)
    if four:
        return _pack(7, four, top[1, one ^ four])
    if three and count[two] > 1:
        return _pack(6, top[1, three], top[1, two ^ top[1, three]])
    if straight[one]:
        return _pack(4, 0, straight[one])
    if three:
        return _pack(3, three, top[2, one ^ three])
    pairs = 2 if count[two] > 1 else int(two != 0)
    return _pack(pairs, top[2, two], top[5 - 2 * pairs, one ^ top[2, two]])


@helper
def _three_card(cards: int) -> int:
    a, b, c, d = cards & 8191, cards >> 16 & 8191, cards >> 32 & 8191, cards >> 48 & 8191
    one = a | b | c | d
    two = (a | b) & (c | d) | a & b | c & d
    if two:
        return _pack(4 if one == two else 1, two, one ^ two)
    suited = max(a, b, c, d) == one
    if _SHORT_STRAIGHT[one]:
        return _pack(5 if suited else 3, 0, _SHORT_STRAIGHT[one])
    return _pack(2 if suited else 0, 0, one)


@helper
def card_bits(cards: Array, size: Int) -> int:
    """The first `size` cards, in the form that `strength_of` takes."""
    bits = 0
    for i in range(size):
        bits |= _bit(cards[i])
    return bits


@helper
def strength_of(bits: int, three_card: bool) -> int:
    """The strength of a hand and board together."""
    return _three_card(bits) if three_card else _standard(bits)


@kernel
def _rank_dealt(boards: Array, holes: Array, three_card: bool, out: Array) -> None:
    for b in range(len(boards)):
        board = card_bits(boards[b], boards.shape[1])
        for seat in range(holes.shape[1]):
            held = card_bits(holes[b, seat], holes.shape[2])
            out[b, seat] = strength_of(held | board, three_card)


def dealt_strengths(boards: Array, holes: Array, three_card: bool) -> Array:
    """[deal, seat] strengths, from [deal, card] boards and [deal, seat, card] hole cards."""
    out = np.empty(holes.shape[:2], np.int32)
    boards, holes = (np.ascontiguousarray(one, np.int64) for one in (boards, holes))
    _rank_dealt(boards, holes, three_card, out)
    return out


@kernel
def _rank_hands(boards: Array, hands: Array, three_card: bool, out: Array) -> None:
    """Fill int32 [board, hand] strengths from int64 [board, card] and [hand, card] ids."""
    for b in range(len(boards)):
        board = card_bits(boards[b], boards.shape[1])
        for h in range(len(hands)):
            held = _bit(hands[h, 0]) | _bit(hands[h, -1])
            out[b, h] = BLOCKED if held & board else strength_of(held | board, three_card)


def strengths(deck: Deck, boards: Array, three_card: bool = False) -> Array:
    """[board, hand] strengths of every hand, with up to seven cards in all."""
    out = np.empty((len(boards), len(deck.hands)), np.int32)
    _rank_hands(np.ascontiguousarray(boards, np.int64), deck.hands, three_card, out)
    return out


def weakest_first(strength: Array, tie_break: Array | None = None) -> Array:
    """Sorted [board, hand] keys: strength << 32, a tie-break below 2**21 << 11, the hand.

    Blocked hands have negative keys, and so come first.
    """
    keys: Array = strength.astype(np.int64) << 32 | np.arange(strength.shape[1])
    if tie_break is not None:
        keys |= tie_break.astype(np.int64) << 11
    keys.sort(axis=1)
    return keys
