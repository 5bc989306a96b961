"""The inner loops: one sweep up the ranking values every leaf for every hand, in one block.

For a hand {a, b}, the sum over the opponent's hands is `sums[all] - sums[a] - sums[b]` plus the
hand's own term, which was taken off twice (Johanson et al. 2011). The sums start as though every
showdown were lost, and gain a class's stake once when it ties and again when it is passed.
"""

from typing import Any, NamedTuple

import numpy as np

from hulhe.cards.deck import EVERY_CARD
from hulhe.engine import formulas
from hulhe.jit.decorators import helper, inlined
from hulhe.jit.simd import (
    Rows,
    add_products,
    prefetch,
    put,
    row,
    rows,
    rows_across,
    splat,
    unrolled,
    zeros,
)
from hulhe.runtime.arrays import Array

_payoffs = unrolled(formulas.payoffs)
_as_rows = unrolled(formulas.as_rows)
_dot = unrolled(formulas.dot)
_best_of_two_hands = unrolled(formulas.best_of_two_hands)
_best_realization = unrolled(formulas.best_realization)
_onward_reach = unrolled(formulas.onward_reach)
_onward_totals = unrolled(formulas.onward_totals)


class Board(NamedTuple):
    """One board of a `Layouts`, with each array cut to the part in use."""

    plans: int
    ties: Array
    classes: Array
    hands: Array
    pairs: Array
    slots: Array
    cards: Array
    by_card: Array


class Scratch(NamedTuple):
    """One thread's working rows, all flat: [card, leaf] is a run of leaves for each card."""

    mass: Array  #: [slot] the opponent's reach
    by_slot: Array  #: [slot] the value of the realization weights played, from the slot's card sums
    sums: Array  #: [card, leaf]
    folds: Array  #: [plan, leaf] chips won from an opponent with that plan through folds
    shown: Array  #: [plan, leaf] chips at stake against it in showdowns
    cf_values: Array  #: [class, leaf] the value of each leaf, summed over the class's hands


class Upcoming(NamedTuple):
    """Table rows that will soon be needed, to be fetched while a sweep computes."""

    table: Array  #: [bucket, row]
    buckets: Array


@inlined
def _fetch(upcoming: Upcoming, k: int, count: Any) -> None:
    if np.int64(k) < len(upcoming.buckets):
        prefetch(upcoming.table, upcoming.buckets[k], count)


@helper
def gather(
    treeplex: Any,
    board: Board,
    reach: Array,
    opponent_realization: Array,
    pay: Array,
    work: Scratch,
    upcoming: Upcoming,
) -> None:
    """Sum the opponent's [hand] reach into slots, and start the card sums."""
    leaves, classes, mass = treeplex.leaf_count, board.classes, work.mass
    for s in range(len(board.slots)):
        put(mass, s, splat(0))
    for k in range(board.plans):
        realization = rows(opponent_realization, k, treeplex.opponent.leaf_count)
        folds, shown = _payoffs(treeplex, realization, rows(pay, 0, treeplex.end_count))
        put(work.folds, k, folds)
        if treeplex.showdown:
            put(work.shown, k, shown)
            put(work.cf_values, k, folds - shown)
    for k in range(len(classes) - 1):
        _fetch(upcoming, k, treeplex.opponent.leaf_count)
        whole = splat(0)
        for i in range(classes[k].first_pair, classes[k + 1].first_pair):
            pair = board.pairs[i]
            shared, slot_a, slot_b = pair.slot, pair.slot_a, pair.slot_b
            a = splat(pair.weight_a) * row(reach, pair.hand_a)
            b = splat(pair.weight_b) * row(reach, pair.hand_b)
            whole = whole + (a + b)
            put(mass, shared, row(mass, shared) + (a + b))
            put(mass, slot_a, row(mass, slot_a) + a)
            put(mass, slot_b, row(mass, slot_b) + b)
        put(mass, classes[k].first_slot, whole)
    all_lost = work.cf_values if treeplex.showdown else work.folds
    start = board.classes[0].first_hand
    for c in range(len(board.cards)):
        total, end = zeros(leaves), board.cards[c].end
        if board.cards[c].share != 1:
            for i in range(start, end):
                slot = board.by_card[i].slot
                put(mass, slot, splat(board.cards[c].share) * row(mass, slot))
        for i in range(start, end):
            link = board.by_card[i]
            total = total + row(mass, link.slot) * rows(all_lost, link.plan, leaves)
        put(work.sums, board.cards[c].card, total)
        start = end


@inlined
def _reach_rank(treeplex: Any, board: Board, rank: int, work: Scratch) -> None:
    """Bring up to date the sums of the cards that the hands of a rank hold."""
    leaves = treeplex.leaf_count
    for k in range(board.ties[rank], board.ties[rank + 1]):
        stake = rows(work.shown, board.classes[k].plan, leaves)
        for s in range(board.classes[k].first_slot, board.classes[k + 1].first_slot):
            slot = board.slots[s]
            tied, passed = row(work.mass, s), row(work.mass, slot.owed_slot)
            add_products(work.sums, slot.card, tied, stake, passed, work.shown, slot.owed_plan)


@helper
def add_best_by_hand(
    treeplex: Any,
    board: Board,
    reach: Array,
    penalty: Array,
    scale: float,
    value: Array,
    work: Scratch,
    upcoming: Upcoming,
) -> None:
    """Add to each hand's value that of its own best leaf at the showdown."""
    leaves, sums = treeplex.leaf_count, work.sums
    penalties = _as_rows(treeplex, rows(penalty, 0, treeplex.whole.leaf_count))
    put(sums, EVERY_CARD, rows(sums, EVERY_CARD, leaves) + penalties)
    for rank in range(len(board.ties) - 1):
        _reach_rank(treeplex, board, rank, work)
        for k in range(board.ties[rank], board.ties[rank + 1]):
            _fetch(upcoming, k, treeplex.opponent.leaf_count)
            plan = board.classes[k].plan
            for i in range(board.classes[k].first_pair, board.classes[k + 1].first_pair):
                pair = board.pairs[i]
                a, b = pair.hand_a, pair.hand_b
                best_a, best_b = _best_of_two_hands(
                    treeplex,
                    rows(sums, EVERY_CARD, leaves) - rows(sums, pair.card, leaves),
                    rows(work.folds, plan, leaves),
                    row(reach, a),
                    rows(sums, pair.card_a, leaves),
                    row(reach, b),
                    rows(sums, pair.card_b, leaves),
                )
                put(value, a, row(value, a) + splat(scale * pair.weight_a) * best_a)
                put(value, b, row(value, b) + splat(scale * pair.weight_b) * best_b)


@helper
def add_by_class(
    treeplex: Any,
    board: Board,
    reach: Array,
    realization: Array,
    respond: bool,
    penalty: Array,
    onward: Array,
    children: Array,
    scale: Rows,
    value: Array,
    work: Scratch,
    upcoming: Upcoming,
) -> None:
    """Fill `work.cf_values`, and add to each hand's value that of its class's realization weights.

    With `respond`, the plan is first made the class's best response. Before the showdown,
    `onward[children[j], hand]` is the value of continuation `j`.
    """
    leaves, ways = treeplex.leaf_count, treeplex.continuation_count
    classes, slots, hands, by_slot = board.classes, board.slots, board.hands, work.by_slot
    for rank in range(len(board.ties) - 1):
        if treeplex.showdown:
            _reach_rank(treeplex, board, rank, work)
        for k in range(board.ties[rank], board.ties[rank + 1]):
            first_slot, end_slot = classes[k].first_slot, classes[k + 1].first_slot
            first_hand, end_hand = classes[k].first_hand, classes[k + 1].first_hand
            cf_values = zeros(leaves)
            _fetch(upcoming, k, treeplex.opponent.sequence_count)
            if not treeplex.showdown:
                later = zeros(ways)
                for i in range(first_hand, end_hand):
                    later = later + rows_across(onward, children, hands[i].hand, ways)
                cf_values = _onward_totals(treeplex, later)
            cf_values = cf_values + row(work.mass, first_slot) * rows(work.folds, k, leaves)
            for s in range(first_slot, end_slot):
                cf_values = cf_values + splat(slots[s].holders) * rows(
                    work.sums, slots[s].card, leaves
                )
            put(work.cf_values, k, cf_values)
            if respond:
                put(
                    realization,
                    k,
                    _best_realization(treeplex, cf_values + rows(penalty, 0, leaves)),
                )
            played = scale * rows(realization, k, leaves)
            for s in range(first_slot, end_slot):
                put(by_slot, s, _dot(played, rows(work.sums, slots[s].card, leaves)))
            itself, everyone = _dot(played, rows(work.folds, k, leaves)), row(by_slot, first_slot)
            goes_on = _onward_reach(treeplex, played)
            for i in range(first_hand, end_hand):
                held = hands[i]
                hand = held.hand
                won = everyone - row(by_slot, held.slot_a) - row(by_slot, held.slot_b)
                won = won + row(reach, hand) * itself
                if not treeplex.showdown:
                    won = won + _dot(goes_on, rows_across(onward, children, hand, ways))
                put(value, hand, row(value, hand) + won)
