"""Boards, laid out for sweeps up the hand ranking.

Hands of equal strength and equal buckets act alike, and form a *class*. Card removal needs a
running sum for each card, so a class has one *slot* for each card that its hands hold, after a
first slot for the class as a whole. Sums are then updated once a slot, not twice a hand.

An opponent class counts once in the sums while it ties, and twice when it has been passed. The
second count is put off until the card is next needed: a slot names the earlier one that it owes.

Each class has its own *plan*, the opponent's play, except in a *reduced* layout, which serves only
a best response by hand. There, classes of one bucket share a plan, and one hand or card stands for
all that the board's symmetries turn it into.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hulhe.cards.deck import CARD_ENTRIES, EVERY_CARD, FIRST_SHADOW, Deck
from hulhe.cards.ranking import BLOCKED, weakest_first
from hulhe.cards.symmetry import symmetry_groups
from hulhe.jit.decorators import helper, kernel
from hulhe.runtime.arrays import Array, Int


def _record(**fields: str) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


#: A class looks for its bucket among this many of the latest plans.
_RECENT_PLANS = 16

_HEAD = _record(classes="i8", plans="i8", ties="i8", cards="i8", weight="f4", chance_prob="f4")
_CLASS = _record(first_hand="u2", first_pair="u2", first_slot="u2", plan="u2")
_HAND = _record(hand="u2", card_a="u1", card_b="u1", slot_a="u2", slot_b="u2")
_PAIR = _record(
    hand_a="u2",
    hand_b="u2",
    card="u2",
    card_a="u2",
    card_b="u2",
    slot="u2",
    slot_a="u2",
    slot_b="u2",
    weight_a="f4",
    weight_b="f4",
)
_SLOT = _record(card="u2", owed_slot="u2", owed_plan="u2", plan="u2", holders="f4")
_CARD = _record(card="u2", end="u2", share="f4")
_LINK = _record(slot="u2", plan="u2")


class Layouts(NamedTuple):
    """A batch of boards; every array's first axis is the board. Slot 0 never holds any mass."""

    head: Array  #: counts, the weight under the parent board, and the weight under the root
    buckets: Array  #: int32 [bucketing, plan] table rows, in two abstractions
    ties: Array  #: [rank] the first class of each rank, then the number of classes
    classes: Array  #: [class], then one more record that closes the last
    hands: Array  #: weakest first
    pairs: Array  #: the hands, two that share `card` at a time; weights count those stood for
    slots: Array  #: `holders` is the class's size in its first slot, and minus a count elsewhere
    cards: Array  #: those in use: the end of each one's run of `by_card`, and its orbit's share
    by_card: Array  #: the slots, grouped by card
    class_of: Array  #: [hand]; the number of classes for a blocked hand
    features: Array  #: [class, feature] for agents with baselines, and otherwise empty
    expected: Array  #: [hand, feature] their means in the next round


class Orbits(NamedTuple):
    """What each board's symmetries make alike. The least member of an orbit stands for it."""

    hand_sizes: Array  #: [board, hand] the size of the orbit that it stands for, or 0
    cards: Array  #: [board, card] the card that stands for it
    card_sizes: Array  #: [board, card] the size of its orbit

    @classmethod
    def of(cls, deck: Deck, boards: Array, deals: Sequence[int]) -> "Orbits":
        """For [board, card] boards, of which each deal's cards may come in any order."""
        groups, group_of = symmetry_groups(deck, boards, deals)
        by_group = []
        for symmetries in groups:
            hands, cards = (
                maps[symmetries].min(axis=0) for maps in (deck.hand_maps, deck.card_maps)
            )
            cards = np.concatenate([cards, [EVERY_CARD], cards + FIRST_SHADOW])
            by_group.append(
                (np.bincount(hands, minlength=len(hands)), cards, np.bincount(cards)[cards])
            )
        return cls(*(np.array(field, np.int64)[group_of] for field in zip(*by_group, strict=True)))


_UNREDUCED = Orbits(*[np.zeros((0, 0), np.int64)] * 3)


def slot_capacity(deck: Deck) -> int:
    """Three slots a hand at most, as many again for debts, and the empty slot."""
    return 6 * len(deck.hands) + 1


def _empty(deck: Deck, boards: int) -> Layouts:
    hands = len(deck.hands)
    return Layouts(
        head=np.empty(boards, _HEAD),
        buckets=np.empty((boards, 2, hands), np.int32),
        ties=np.empty((boards, hands + 1), np.uint16),
        classes=np.empty((boards, hands + 1), _CLASS),
        hands=np.empty((boards, hands), _HAND),
        pairs=np.empty((boards, hands), _PAIR),
        slots=np.empty((boards, slot_capacity(deck)), _SLOT),
        cards=np.empty((boards, CARD_ENTRIES), _CARD),
        by_card=np.empty((boards, 3 * hands), _LINK),
        class_of=np.empty((boards, hands), np.uint16),
        features=np.empty((boards, 0, 0), np.float32),
        expected=np.empty((boards, 0, 0), np.float32),
    )


def layout_bytes(deck: Deck) -> int:
    """The memory that one board's layout takes."""
    return sum(array.nbytes for array in _empty(deck, 1))


def lay_out(
    deck: Deck,
    strength: Array,
    bucketings: tuple[Array, Array],
    weights: Array,
    chance_probs: Array,
    orbits: Orbits = _UNREDUCED,
    in_second_order: bool = False,
) -> Layouts:
    """Lay out boards from [board, hand] strengths and buckets.

    A negative strength blocks a hand; before the showdown, all other strengths are zero. With
    `orbits`, the layouts are reduced. With `in_second_order`, for a second bucketing that tells
    apart all that the first does, classes of one strength follow its order.
    """
    if orbits is not _UNREDUCED:
        strength = np.where(orbits.hand_sizes > 0, strength, BLOCKED)
    first, second = (np.ascontiguousarray(view, np.int32) for view in bucketings)
    # Equal pairs of buckets must sort together. If unequal ones collide, a class is split in
    # two, which is harmless; that never happens for equal bucketings, or a second one below 2,048.
    tie_break = second if in_second_order else (first << 11) + second & (1 << 21) - 1
    keys = weakest_first(strength, tie_break)
    layouts = _empty(deck, len(keys))
    layouts.head["weight"], layouts.head["chance_prob"] = weights, chance_probs
    _lay_out(keys, first, second, deck.card_pairs, orbits, layouts, _Work.of(deck))
    return layouts


class _Work(NamedTuple):
    newest: Array  #: [card] its latest slot
    owed: Array  #: [card] the head of its list of slots that await their second count
    next_owed: Array  #: [slot] the rest of that list

    @classmethod
    def of(cls, deck: Deck) -> "_Work":
        return cls(
            *(np.empty(n, np.int64) for n in (CARD_ENTRIES, CARD_ENTRIES, slot_capacity(deck)))
        )


@helper
def _open_slot(slots: Array, s: int, card: Int, plan: Int, work: _Work) -> None:
    """Start slot `s`, which takes on one of its card's debts."""
    slot, owed = slots[s], work.owed[card]
    slot.card, slot.plan, slot.holders = card, plan, 0
    slot.owed_slot, slot.owed_plan = owed, slots[owed].plan
    work.owed[card], work.newest[card] = work.next_owed[owed], s


@helper
def _close_rank(slots: Array, first: int, end: int, work: _Work) -> int:
    """Give the rank's cards empty slots for the debts left, then record its own. Return the end."""
    extended = end
    for s in range(first, end):
        while work.owed[slots[s].card]:
            _open_slot(
                slots, extended, np.int64(slots[s].card), np.int64(slots[end - 1].plan), work
            )
            extended += 1
    for s in range(first, end):
        work.next_owed[s], work.owed[slots[s].card] = work.owed[slots[s].card], s
    return extended


@helper
def _group_by_card(slots: Array, count: int, cards: Array, by_card: Array, place: Array) -> int:
    """Counting-sort the slots that hold hands. Return the number of cards in use."""
    place.fill(0)
    for s in range(1, count):
        place[slots[s].card] += slots[s].holders != 0
    used, end = 0, 0
    for card in range(CARD_ENTRIES):
        if place[card]:
            place[card], end = end, end + place[card]
            cards[used].card, cards[used].end, cards[used].share = card, end, 1
            used += 1
    for s in range(1, count):
        if slots[s].holders != 0:
            link = by_card[place[slots[s].card]]
            link.slot, link.plan = s, slots[s].plan
            place[slots[s].card] += 1
    return used


@helper
def _join(pair: Any, a: Any, b: Any, card: Int, weight_b: float) -> None:
    pair.hand_a, pair.hand_b, pair.card = a.hand, b.hand, card
    pair.weight_a, pair.weight_b = 1, weight_b
    pair.slot = a.slot_a if a.card_a == card else a.slot_b
    pair.card_a, pair.slot_a = (a.card_b, a.slot_b) if a.card_a == card else (a.card_a, a.slot_a)
    pair.card_b, pair.slot_b = (b.card_b, b.slot_b) if b.card_a == card else (b.card_a, b.slot_a)


@helper
def _pair_up(classes: Array, hands: Array, pairs: Array, waiting: Array) -> None:
    """Greedily pair the hands of each class. `waiting[card]` is an unpaired hand that holds it."""
    waiting.fill(-1)
    count = 0
    for k in range(len(classes) - 1):
        classes[k].first_pair = count
        first, end = np.int64(classes[k].first_hand), np.int64(classes[k + 1].first_hand)
        for i in range(first, end):
            a, b = np.int64(hands[i].card_a), np.int64(hands[i].card_b)
            card = a if waiting[a] >= 0 else b
            if waiting[card] < 0:
                waiting[a] = waiting[b] = i
            else:
                other = hands[waiting[card]]
                _join(pairs[count], other, hands[i], card, 1.0)
                waiting[other.card_a] = waiting[other.card_b] = -1
                count += 1
        for i in range(first, end):
            if waiting[hands[i].card_a] == i:
                _join(pairs[count], hands[i], hands[i], np.int64(hands[i].card_a), 0.0)
                waiting[hands[i].card_a] = waiting[hands[i].card_b] = -1
                count += 1
    classes[-1].first_pair = count


@helper
def _recent_plan(buckets: Array, plans: int, bucket: int) -> int:
    """The one of the latest plans that is a bucket's, or else the number of the next."""
    for plan in range(plans - 1, max(plans - _RECENT_PLANS, 0) - 1, -1):
        if buckets[plan] == bucket:
            return plan
    return plans


@helper
def _weigh_by_orbits(pairs: Array, cards: Array, hand_sizes: Array, card_sizes: Array) -> None:
    for i in range(len(pairs)):
        pairs[i].weight_a *= hand_sizes[pairs[i].hand_a]
        pairs[i].weight_b *= hand_sizes[pairs[i].hand_b]
    for c in range(len(cards)):
        cards[c].share /= card_sizes[cards[c].card]


@kernel
def _lay_out(
    keys: Array,
    first: Array,
    second: Array,
    card_pairs: Array,
    orbits: Orbits,
    out: Layouts,
    work: _Work,
) -> None:
    is_reduced = len(orbits.cards) > 0
    for b in range(len(keys)):
        classes, slots, hands, ties = out.classes[b], out.slots[b], out.hands[b], out.ties[b]
        work.newest.fill(0)
        work.owed.fill(0)
        work.next_owed[0], slots[0].plan = 0, 0
        n_hands, n_classes, n_ties, n_slots = 0, 0, 0, 1
        strength, rank_slot, class_slot, plan, n_plans = -1, 1, 1, 0, 0
        for i in range(keys.shape[1]):
            if keys[b, i] < 0:
                continue
            hand, stronger = keys[b, i] & 2047, keys[b, i] >> 32 != strength
            if stronger:
                rank_slot = n_slots = _close_rank(slots, rank_slot, n_slots, work)
                strength, ties[n_ties] = keys[b, i] >> 32, n_classes
                n_ties += 1
            if (
                stronger
                or first[b, hand] != out.buckets[b, 0, plan]
                or second[b, hand] != out.buckets[b, 1, plan]
            ):
                plan = n_plans
                if is_reduced:
                    plan = _recent_plan(out.buckets[b, 0], n_plans, first[b, hand])
                out.buckets[b, 0, plan], out.buckets[b, 1, plan] = first[b, hand], second[b, hand]
                classes[n_classes].plan, n_plans = plan, max(n_plans, plan + 1)
                classes[n_classes].first_hand, classes[n_classes].first_slot = n_hands, n_slots
                _open_slot(slots, n_slots, np.int64(EVERY_CARD), plan, work)
                class_slot, n_slots, n_classes = n_slots, n_slots + 1, n_classes + 1
            slots[class_slot].holders += 1
            card_a, card_b = card_pairs[hand, 0], card_pairs[hand, 1]
            if is_reduced:
                card_a, card_b = orbits.cards[b, card_a], orbits.cards[b, card_b]
            for card in (card_a, card_b):
                if work.newest[card] < class_slot:
                    _open_slot(slots, n_slots, card, plan, work)
                    n_slots += 1
                slots[work.newest[card]].holders -= 1
            held = hands[n_hands]
            held.hand, held.card_a, held.card_b = hand, card_a, card_b
            held.slot_a, held.slot_b = work.newest[held.card_a], work.newest[held.card_b]
            out.class_of[b, hand] = n_classes - 1
            n_hands += 1
        n_slots = _close_rank(slots, rank_slot, n_slots, work)
        for i in range(keys.shape[1] - n_hands):
            out.class_of[b, keys[b, i] & 2047] = n_classes
        classes[n_classes].first_hand, classes[n_classes].first_slot = n_hands, n_slots
        ties[n_ties] = n_classes
        _pair_up(classes[: n_classes + 1], hands, out.pairs[b], work.newest)
        head = out.head[b]
        head.classes, head.plans, head.ties = n_classes, n_plans, n_ties
        head.cards = _group_by_card(slots, n_slots, out.cards[b], out.by_card[b], work.newest)
        if is_reduced:
            pairs, cards = out.pairs[b, : classes[n_classes].first_pair], out.cards[b, : head.cards]
            _weigh_by_orbits(pairs, cards, orbits.hand_sizes[b], orbits.card_sizes[b])
