"""The inner loops: one sweep up the ranking values every line for every hand, in one block.

For a hand {a, b}, the sum over compatible rival hands is `sums[all] - sums[a] - sums[b]` plus the
hand's own term, which was taken off twice (Johanson et al. 2011). The sums start as though every
showdown were lost, and gain a class's stake once when it ties and again when it is passed.
"""

from typing import Any, NamedTuple

import numpy as np

from hulhe.cards.deck import EVERY_CARD
from hulhe.engine import formulas
from hulhe.jit.decorators import helper, inlined
from hulhe.jit.simd import (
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
_dot = unrolled(formulas.dot)
_best_of_two_hands = unrolled(formulas.best_of_two_hands)
_best_odds = unrolled(formulas.best_odds)
_onward_odds = unrolled(formulas.onward_odds)
_onward_totals = unrolled(formulas.onward_totals)


class Board(NamedTuple):
    """One board of a `Layouts`, with each array cut to the part in use."""

    ties: Array
    classes: Array
    hands: Array
    pairs: Array
    slots: Array
    cards: Array
    by_card: Array


class Scratch(NamedTuple):
    """One thread's working rows, all flat: [card, line] is a run of lines for each card."""

    mass: Array  #: [slot] the rival's reach
    by_slot: Array  #: [slot] the value of the odds played, from the slot's card sums
    sums: Array  #: [card, line]
    folds: Array  #: [class, line] chips won from that rival class through folds
    shown: Array  #: [class, line] chips at stake against it in showdowns
    options: Array  #: [class, line] the value of each line, summed over the class's hands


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
    chain: Any,
    board: Board,
    reach: Array,
    rival_odds: Array,
    pay: Array,
    work: Scratch,
    upcoming: Upcoming,
) -> None:
    """Sum the rival's [hand] reach into slots, and start the card sums."""
    lines, classes, mass = chain.line_count, board.classes, work.mass
    for s in range(len(board.slots)):
        put(mass, s, splat(0))
    for k in range(len(classes) - 1):
        _fetch(upcoming, k, chain.rival.line_count)
        odds = rows(rival_odds, k, chain.rival.line_count)
        folds, shown = _payoffs(chain, odds, rows(pay, 0, chain.end_count))
        put(work.folds, k, folds)
        if chain.showdown:
            put(work.shown, k, shown)
            put(work.options, k, folds - shown)
        whole = splat(0)
        for i in range(classes[k].first_pair, classes[k + 1].first_pair):
            pair = board.pairs[i]
            shared, slot_a, slot_b = pair.slot, pair.slot_a, pair.slot_b
            a, b = row(reach, pair.hand_a), splat(pair.weight_b) * row(reach, pair.hand_b)
            whole = whole + (a + b)
            put(mass, shared, row(mass, shared) + (a + b))
            put(mass, slot_a, row(mass, slot_a) + a)
            put(mass, slot_b, row(mass, slot_b) + b)
        put(mass, classes[k].first_slot, whole)
    all_lost = work.options if chain.showdown else work.folds
    start = board.classes[0].first_hand
    for c in range(len(board.cards)):
        total, end = zeros(lines), board.cards[c].end
        for i in range(start, end):
            link = board.by_card[i]
            total = total + row(mass, link.slot) * rows(all_lost, link.own_class, lines)
        put(work.sums, board.cards[c].card, total)
        start = end


@inlined
def _reach_rank(chain: Any, board: Board, rank: int, work: Scratch, upcoming: Upcoming) -> None:
    """Bring up to date the sums of the cards that the hands of a rank hold."""
    lines = chain.line_count
    for k in range(board.ties[rank], board.ties[rank + 1]):
        _fetch(upcoming, k, chain.rival.move_count)
        stake = rows(work.shown, k, lines)
        for s in range(board.classes[k].first_slot, board.classes[k + 1].first_slot):
            slot = board.slots[s]
            tied, passed = row(work.mass, s), row(work.mass, slot.owed_slot)
            add_products(work.sums, slot.card, tied, stake, passed, work.shown, slot.owed_class)


@helper
def add_best_by_hand(
    chain: Any,
    board: Board,
    reach: Array,
    penalty: Array,
    weight: float,
    value: Array,
    work: Scratch,
    upcoming: Upcoming,
) -> None:
    """Add to each hand's value that of its own best line at the showdown."""
    lines, sums, scale = chain.line_count, work.sums, splat(weight)
    put(sums, EVERY_CARD, rows(sums, EVERY_CARD, lines) + rows(penalty, 0, lines))
    for rank in range(len(board.ties) - 1):
        _reach_rank(chain, board, rank, work, upcoming)
        for k in range(board.ties[rank], board.ties[rank + 1]):
            for i in range(board.classes[k].first_pair, board.classes[k + 1].first_pair):
                pair = board.pairs[i]
                a, b, scale_b = pair.hand_a, pair.hand_b, scale * splat(pair.weight_b)
                best_a, best_b = _best_of_two_hands(
                    chain,
                    rows(sums, EVERY_CARD, lines) - rows(sums, pair.card, lines),
                    rows(work.folds, k, lines),
                    row(reach, a),
                    rows(sums, pair.card_a, lines),
                    row(reach, b),
                    rows(sums, pair.card_b, lines),
                )
                put(value, a, row(value, a) + scale * best_a)
                put(value, b, row(value, b) + scale_b * best_b)


@helper
def add_by_class(
    chain: Any,
    board: Board,
    reach: Array,
    odds: Array,
    respond: bool,
    penalty: Array,
    onward: Array,
    children: Array,
    weight: float,
    value: Array,
    work: Scratch,
    upcoming: Upcoming,
) -> None:
    """Fill `work.options`, and add to each hand's value that of its class's odds.

    With `respond`, the odds are first made the class's best reply. Before the showdown,
    `onward[children[j], hand]` is the value of continuation `j`.
    """
    lines, ways, scale = chain.line_count, chain.continuation_count, splat(weight)
    classes, slots, hands, by_slot = board.classes, board.slots, board.hands, work.by_slot
    for rank in range(len(board.ties) - 1):
        if chain.showdown:
            _reach_rank(chain, board, rank, work, upcoming)
        for k in range(board.ties[rank], board.ties[rank + 1]):
            first_slot, end_slot = classes[k].first_slot, classes[k + 1].first_slot
            first_hand, end_hand = classes[k].first_hand, classes[k + 1].first_hand
            options = zeros(lines)
            if not chain.showdown:
                _fetch(upcoming, k, chain.rival.move_count)
                later = zeros(ways)
                for i in range(first_hand, end_hand):
                    later = later + rows_across(onward, children, hands[i].hand, ways)
                options = _onward_totals(chain, later)
            options = options + row(work.mass, first_slot) * rows(work.folds, k, lines)
            for s in range(first_slot, end_slot):
                options = options + splat(slots[s].holders) * rows(work.sums, slots[s].card, lines)
            put(work.options, k, options)
            if respond:
                put(odds, k, _best_odds(chain, options + rows(penalty, 0, lines)))
            played = scale * rows(odds, k, lines)
            for s in range(first_slot, end_slot):
                put(by_slot, s, _dot(played, rows(work.sums, slots[s].card, lines)))
            itself, everyone = _dot(played, rows(work.folds, k, lines)), row(by_slot, first_slot)
            goes_on = _onward_odds(chain, played)
            for i in range(first_hand, end_hand):
                held = hands[i]
                hand = held.hand
                won = everyone - row(by_slot, held.slot_a) - row(by_slot, held.slot_b)
                won = won + row(reach, hand) * itself
                if not chain.showdown:
                    won = won + _dot(goes_on, rows_across(onward, children, hand, ways))
                put(value, hand, row(value, hand) + won)
