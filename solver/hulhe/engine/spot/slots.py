"""How the kernel for shared rows finds its sums.

Card removal needs a sum for each card, so a rank has one *slot* for each card that its hands hold.
Its first slot is that of `EVERY_CARD`. Where hands are learnt by class, a slot serves every card of
its class. Blocked hands all use one spare slot and one spare rank, which never hold any value.
"""

from typing import Any, NamedTuple

import numpy as np

from hulhe.cards.deck import CARD_ENTRIES, EVERY_CARD, FIRST_SHADOW
from hulhe.engine.spot.boards import SpotBoards
from hulhe.engine.spot.classes import Classes
from hulhe.jit.decorators import helper, kernel
from hulhe.runtime.arrays import Array, Int
from hulhe.runtime.lanes import WIDTH

#: The shares are those of the class's reach on the parent.
_CLASS = np.dtype(
    [
        *((name, "u2") for name in ("slot_every", "slot_a", "slot_b", "rank")),
        ("share", "f4"),  # in the hands that the board does not block
        ("share_a", "f4"),  # in those that hold any one card of the first card's class
        ("share_b", "f4"),
        ("share_itself", "f4"),  # in any one hand
    ]
)
#: Its slots, and the ranks that tie with it, among which it is counted.
_RANK = np.dtype([(name, "u2") for name in ("first_slot", "end_slot", "first_tie", "end_tie")])
#: `holders` counts the rank's hands that hold the card: up for `EVERY_CARD`, and down for others.
_SLOT = np.dtype([("card", "u4"), ("holders", "f4")])


class Ranks(NamedTuple):
    """The ranks of a spot's merged boards."""

    merged_of: Array  #: [board]
    of_hand: Array  #: [merged board, hand]
    counts: Array  #: [merged board]
    strengths: Array  #: [merged board, rank]


class RankLayouts(NamedTuple):
    """The ranks and slots of some boards."""

    rank_count: Array  #: [board]
    classes: Array  #: [board, class]
    ranks: Array  #: [board, rank], and then the spare one, repeated to fill a group
    slots: Array  #: [board, slot], by rank
    cards: Array  #: those that have slots
    class_of: Array  #: [parent, hand]


class _Scratch(NamedTuple):
    hands_left: Array  #: [class] those that the board does not block
    cards_left: Array  #: [card] the same for the cards of its class
    slot_of: Array  #: [card] its newest slot
    first_class: Array  #: [rank] the start of a linked list of its classes, which -1 ends
    next_class: Array  #: [class]


def lay_out_slots(
    boards: SpotBoards, chosen: Array, share: Array, ranks: Ranks, classes: Classes
) -> RankLayouts:
    """The layouts of some `chosen` boards, with each [chosen board, hand] `share` on them."""
    width, most = classes.sizes.shape[1], ranks.counts.max()
    layouts = RankLayouts(
        ranks.counts[ranks.merged_of[chosen]],
        np.zeros((len(chosen), width), _CLASS),
        np.empty((len(chosen), most + WIDTH), _RANK),
        np.empty((len(chosen), 2 * width + most), _SLOT),
        np.flatnonzero(np.bincount(np.append(classes.card_pairs, EVERY_CARD))),
        classes.of_hand,
    )
    lists = (np.empty(size, np.int64) for size in (CARD_ENTRIES, most, width))
    work = _Scratch(np.empty(width), np.empty(CARD_ENTRIES), *lists)
    _lay_out(chosen, boards.parents[-1], boards.cards[-1], share, ranks, classes, layouts, work)
    return layouts


@helper
def _slot_for(card: Int, holders: float, rank: Any, slots: Array, slot_of: Array) -> int:
    """Add to a card's holders in the rank that is being filled, and return its slot."""
    if slot_of[card] < rank.first_slot:
        slots[rank.end_slot].card, slots[rank.end_slot].holders = card, 0
        slot_of[card], rank.end_slot = rank.end_slot, rank.end_slot + 1
    slots[slot_of[card]].holders += holders
    return slot_of[card]  # type: ignore[no-any-return]


@helper
def _fill_slots(card_pairs: Array, sizes: Array, b: int, out: RankLayouts, work: _Scratch) -> None:
    classes, slots, count, end = out.classes[b], out.slots[b], out.rank_count[b], 0
    work.slot_of.fill(-1)
    for k in range(count):
        rank, c = out.ranks[b, k], work.first_class[k]
        rank.first_slot, rank.end_slot = end, end
        _slot_for(np.int64(EVERY_CARD), 0.0, rank, slots, work.slot_of)
        while c >= 0:
            held, left = classes[c], work.hands_left[c]
            card_a, card_b = card_pairs[c, 0], card_pairs[c, 1]
            held.share = left / sizes[c]
            held.share_a = held.share / max(work.cards_left[card_a], 1)
            held.share_b = held.share / max(work.cards_left[card_b], 1)
            held.share_itself = held.share / max(left, 1)
            held.slot_every = _slot_for(np.int64(EVERY_CARD), left, rank, slots, work.slot_of)
            held.slot_a = _slot_for(card_a, -left, rank, slots, work.slot_of)
            held.slot_b = _slot_for(card_b, -left, rank, slots, work.slot_of)
            c = work.next_class[c]
        end = rank.end_slot
    for spare in out.ranks[b, count:]:
        spare.first_slot, spare.end_slot = end, end + 1
    for held in classes:
        if not held.share:
            held.slot_every, held.slot_a, held.slot_b, held.rank = end, end, end, count


@helper
def _mark_ties(strengths: Array, ranks: Array) -> None:
    first = 0
    for end in range(1, len(strengths) + 1):
        if end == len(strengths) or strengths[end] != strengths[first]:
            for rank in ranks[first:end]:
                rank.first_tie, rank.end_tie = first, end
            first = end


@kernel
def _lay_out(
    chosen: Array,
    parents: Array,
    cards: Array,
    share: Array,
    ranks: Ranks,
    classes: Classes,
    out: RankLayouts,
    work: _Scratch,
) -> None:
    for b, board in enumerate(chosen):
        merged, parent, own = ranks.merged_of[board], parents[board], out.classes[b]
        work.hands_left.fill(0)
        work.cards_left.fill(0)
        work.first_class.fill(-1)
        for h, c in enumerate(classes.of_hand[parent]):
            if share[b, h] and not work.hands_left[c]:
                own[c].rank = k = ranks.of_hand[merged, h]
                work.first_class[k], work.next_class[c] = c, work.first_class[k]
            work.hands_left[c] += share[b, h]
        for card in classes.of_card[parent]:
            work.cards_left[card] += 1
        for card in cards[board]:
            work.cards_left[classes.of_card[parent, card]] -= 1
            work.cards_left[classes.of_card[parent, card + FIRST_SHADOW]] -= 1
        _fill_slots(classes.card_pairs[parent], classes.sizes[parent], b, out, work)
        _mark_ties(ranks.strengths[merged, : out.rank_count[b]], out.ranks[b])
