"""Each hand's values on one board, by a sweep from the weakest hand up (Johanson et al. 2011).

The sweep keeps a sum over all opposing hands, `every`, and for each card a sum over those that hold
it. The sum over the hands that can be dealt beside {a, b} is then `every - sums[a] - sums[b]`, plus
the term of {a, b} itself, which was taken off twice.

The sums start as though every showdown were lost. An opposing hand's stake is added once when the
sweep reaches its rank, which makes the showdown a tie, and again on leaving, which makes it a win.
"""

from typing import Any, NamedTuple

import numpy as np

from hulhe.cards.deck import EVERY_CARD
from hulhe.engine.spot.boards import RoundBoards
from hulhe.jit.decorators import helper, inlined
from hulhe.jit.simd import Rows, put, rows, zeros
from hulhe.runtime.arrays import Array, Int
from hulhe.runtime.lanes import WIDTH


class Sweep(NamedTuple):
    """One thread's working rows, with each hand's or card's leaves across the lanes."""

    lost: Array  #: [hand] chips against that opposing hand, were every showdown lost
    shown: Array  #: [hand] chips at stake against it in showdowns
    cf_values: Array  #: [hand] the value of each leaf
    sums: Array  #: [card]
    precise_sums: Array  #: float64 [card, leaf]


@inlined
def _add_hands(
    count: Any, ranked: Array, run: tuple[Any, Any], source: Array, sums: Array, every: Rows
) -> Rows:
    for i in range(run[0], run[1]):
        held = ranked[i]
        a, b, added = held.card_a, held.card_b, rows(source, held.hand, count)
        put(sums, a, rows(sums, a, count) + added)
        put(sums, b, rows(sums, b, count) + added)
        every = every + added
    return every


@helper
def sweep(
    count: Any,
    showdown: bool,
    boards: RoundBoards,
    board: Int,
    seat: Int,
    only_range: bool,
    work: Sweep,
) -> None:
    """Fill `work.cf_values` for a seat's live hands, or `only_range`. A hand has `count` rows."""
    lost, shown, cf_values, sums, _ = work
    # Places are unsigned, and nothing is sliced: on a short run, checks would be the main cost.
    ranked, start = boards.ranked[board], np.uint64(boards.blocked[board])
    listed = boards.in_range[1 - seat]
    for card in range(boards.cards):
        put(sums, card, zeros(count))
    every = _add_hands(count, listed, (0, len(listed)), lost, sums, zeros(count))
    while start < np.uint64(len(ranked)):
        tie = ranked[start]
        end = np.uint64(tie.tie_end)
        first, second = (start, np.uint64(tie.first_end)), (np.uint64(tie.second_start), end)
        own, tied = (first, second) if seat == 0 else (second, first)
        valued = own if only_range else (start, end)
        if showdown:
            every = _add_hands(count, ranked, tied, shown, sums, every)
        for i in range(valued[0], valued[1]):
            held = ranked[i]
            others = every - rows(sums, held.card_a, count) - rows(sums, held.card_b, count)
            itself = rows(lost, held.hand, count)
            if showdown:
                itself = itself + rows(shown, held.hand, count)
            put(cf_values, held.hand, others + itself)
        if showdown:
            every = _add_hands(count, ranked, tied, shown, sums, every)
        start = end


@helper
def _add_precisely(count: Int, ranked: Array, source: Array, sums: Array) -> None:
    for held in ranked:
        for card in (np.int64(held.card_a), np.int64(held.card_b), np.int64(EVERY_CARD)):
            for i in range(count):
                for lane in range(WIDTH):
                    sums[card, i * WIDTH + lane] += source[held.hand * count + i, lane]


@helper
def precise_sweep(count: Int, showdown: bool, ranked: Array, start: Int, work: Sweep) -> None:
    """As `sweep`, with 64-bit sums. Those are needed when a hand blocks nearly all of a range."""
    lost, shown, cf_values, _, sums = work
    sums.fill(0)
    _add_precisely(count, ranked[start:], lost, sums)
    while start < len(ranked):
        end = np.int64(ranked[start].tie_end)
        ties = ranked[start : end if showdown else start]
        _add_precisely(count, ties, shown, sums)
        for held in ranked[start:end]:
            for i in range(count * WIDTH):
                at = (held.hand * count + i // WIDTH, i % WIDTH)
                others = sums[EVERY_CARD, i] - sums[held.card_a, i] - sums[held.card_b, i]
                cf_values[at] = others + lost[at] + (shown[at] if showdown else 0.0)
        _add_precisely(count, ties, shown, sums)
        start = end
