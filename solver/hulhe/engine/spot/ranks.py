"""The last round's boards, laid out so that hands of equal rank can share a row.

Card removal needs a sum for each card, so a rank has one *slot* for each card that its hands hold.
Blocked hands all use one slot and one rank after the last, which never hold any value.
"""

from typing import NamedTuple

import numpy as np

from hulhe.cards.deck import CARD_ENTRIES
from hulhe.engine.spot.boards import Street
from hulhe.jit.decorators import helper, kernel
from hulhe.runtime.arrays import Array

_HAND = np.dtype([("slot_a", "u2"), ("slot_b", "u2"), ("rank", "u2")])
_RANK = np.dtype([("first_slot", "u2"), ("first_hand", "u2")])
_SLOT = np.dtype([("card", "u1"), ("holders", "u1")])


class RankLayouts(NamedTuple):
    """But for `cards`, every array's first axis is the board."""

    rank_count: Array
    hands: Array  #: [hand]
    ranks: Array  #: [rank], then one that closes the last; `first_hand` is a place in `ranked`
    slots: Array  #: [slot], by rank
    cards: Array  #: the cards that any hand holds


@kernel
def _number_ranks(strength: Array, ascending: Array, rank_of: Array, counts: Array) -> None:
    for b in range(len(strength)):
        distinct, count = ascending[b], 0
        for value in distinct:
            if value >= 0 and (count == 0 or value != distinct[count - 1]):
                distinct[count], count = value, count + 1
        counts[b] = count
        for h in range(strength.shape[1]):
            low, size = 0, count
            while size > 1:
                half = size // 2
                low += half if distinct[low + half] <= strength[b, h] else 0
                size -= half
            rank_of[b, h] = low


def number_ranks(strength: Array) -> tuple[Array, Array]:
    """Each [board, hand] rank, counted from the weakest, and each board's number of ranks.

    A blocked hand gets rank 0.
    """
    rank_of, counts = np.empty(strength.shape, np.uint16), np.empty(len(strength), np.int64)
    _number_ranks(strength, np.sort(strength, axis=1), rank_of, counts)
    return rank_of, counts


@helper
def _fill_slots(street: Street, rank_of: Array, b: int, out: RankLayouts, newest: Array) -> None:
    ranked, ranks, slots = street.ranked[b], out.ranks[b], out.slots[b]
    place, count = street.blocked[b], 0
    newest.fill(-1)
    for rank in range(out.rank_count[b] + 1):
        ranks[rank].first_slot, ranks[rank].first_hand, first = count, place, count
        while place < len(ranked) and rank_of[b, ranked[place].hand] == rank:
            held, place = ranked[place], place + 1
            for card in (held.card_a, held.card_b):
                if newest[card] < first:
                    slots[count].card, slots[count].holders = card, 0
                    newest[card], count = count, count + 1
                slots[newest[card]].holders += 1
            hand = out.hands[b, held.hand]
            hand.slot_a, hand.slot_b, hand.rank = newest[held.card_a], newest[held.card_b], rank
    for held in ranked[: street.blocked[b]]:
        hand = out.hands[b, held.hand]
        hand.slot_a, hand.slot_b, hand.rank = count, count, out.rank_count[b]


@kernel
def _lay_out(street: Street, rank_of: Array, out: RankLayouts, newest: Array) -> None:
    for b in range(len(rank_of)):
        _fill_slots(street, rank_of, b, out, newest)


def lay_out_ranks(street: Street, rank_of: Array, counts: Array) -> RankLayouts:
    """For the hands of the last round's `street`, from the result of `number_ranks`."""
    boards, hands = street.ranked.shape
    layouts = RankLayouts(
        counts,
        np.empty((boards, hands), _HAND),
        np.empty((boards, counts.max() + 1), _RANK),
        np.empty((boards, 2 * hands), _SLOT),
        np.union1d(street.ranked[0]["card_a"], street.ranked[0]["card_b"]),
    )
    _lay_out(street, rank_of, layouts, np.empty(CARD_ENTRIES, np.int64))
    return layouts
