"""The kernels of a coarse tree. Each job is one block of entries on all the boards of one parent.

Values come from the sweep of `engine.spot.sweeps`, with a sum for each rank in place of each card.
"""

from typing import Any, NamedTuple

import numpy as np

from hulhe.engine import formulas
from hulhe.engine.coarse.boards import CoarseBoards
from hulhe.jit.decorators import helper, inlined, kernel
from hulhe.jit.simd import Rows, put, row, rows, splat, unrolled, zeros
from hulhe.jit.strided import add_product, fetch, load, number, store
from hulhe.runtime.arrays import Array, Int
from hulhe.runtime.lanes import WIDTH

_matched = unrolled(formulas.matched)
_to_realization = unrolled(formulas.to_realization)
_onward_reach = unrolled(formulas.onward_reach)
_onward_totals = unrolled(formulas.onward_totals)
_payoffs = unrolled(formulas.payoffs)
_instant_regrets = unrolled(formulas.instant_regrets)
_discounted = unrolled(formulas.discounted)
_dot = unrolled(formulas.dot)

#: A pass reads its tables in order, and asks for them this many rows ahead.
_ROWS_AHEAD = 32


class Seat(NamedTuple):
    """One seat's tables in one round."""

    regret: Array  #: [[block, row, sequence], lane], in float32 or bfloat16
    legal: Array  #: [sequence, lane] 1 or 0
    uniform: Array  #: [sequence, lane]
    pay: Array  #: [block, end, lane] chips won by a fold, or at stake in a showdown
    cf_values: Array  #: [[block, row, leaf], lane] as of the last pass; empty if they are not kept


class Flow(NamedTuple):
    """What passes between a round and the one before it, in the lanes of the one before."""

    reach: Array  #: [parent, block, [row, way], lane] the opponent's, since the last visit
    total: Array  #: [parent, block, way, lane] the reach that came in this pass
    value: Array  #: [parent, block, [row, way], lane] counterfactual values, as of the last visit
    scale: Array  #: [parent, block, way, lane] the factor that scales `value` to this pass's reach
    origins: Array  #: [entry, 3] the block, the way and the lane that lead to each of our entries


class Scratch(NamedTuple):
    """Working rows."""

    reach: Array  #: [the parent's row]
    value: Array  #: [the parent's row]
    mass: Array  #: [slot] the opponent's reach
    blocked: Array  #: [slot] what a hand of the row wins from the hands that such a card blocks
    row_mass: Array  #: [row] the opponent's reach
    row_value: Array  #: [row] a hand's value, if it blocked nothing
    tie: Array  #: [row] what its play has at stake against the same row's
    tied: Array  #: [row] the reach in the same row that its mean hand blocks
    plan: Array  #: [row, leaf] its realization weights
    lost: Array  #: [row, leaf] chips against that row, were every showdown lost
    shown: Array  #: [row, leaf] chips at stake against it in showdowns
    removed: Array  #: [row, leaf] what its mean hand wins from the hands that it blocks


@helper
def _gather(flow: Flow, parent: Int, block: Int, count: Int, work: Scratch) -> None:
    ways = flow.total.shape[2]
    for i in range(count):
        put(work.reach, i, splat(0))
        put(work.value, i, splat(0))
    for lane, origin in enumerate(flow.origins[block * WIDTH : (block + 1) * WIDTH]):
        reach = flow.reach[parent, origin[0], origin[1] :: ways, origin[2]]
        for i in range(count):
            work.reach[i, lane] = reach[i]


@helper
def _scatter(flow: Flow, parent: Int, block: Int, count: Int, work: Scratch) -> None:
    """Hand back the values, and clear the reach that they are for."""
    ways = flow.total.shape[2]
    for lane, origin in enumerate(flow.origins[block * WIDTH : (block + 1) * WIDTH]):
        reach = flow.reach[parent, origin[0], origin[1] :: ways, origin[2]]
        value = flow.value[parent, origin[0], origin[1] :: ways, origin[2]]
        for i in range(count):
            reach[i], value[i] = 0, work.value[i, lane]


@helper
def _sum_by_row(sources: Array, row_count: Int, work: Scratch) -> None:
    for k in range(row_count):
        put(work.row_mass, k, splat(0))
    for i in range(len(sources)):
        k = sources[i].row
        put(work.row_mass, k, row(work.row_mass, k) + splat(sources[i].share) * row(work.reach, i))


@helper
def _sum_by_slot(sources: Array, slot_count: Int, work: Scratch) -> None:
    for s in range(slot_count):
        put(work.mass, s, splat(0))
    for i in range(len(sources)):
        slot_a, slot_b = sources[i].slot_a, sources[i].slot_b
        reach = splat(sources[i].share) * row(work.reach, i)
        put(work.mass, slot_a, row(work.mass, slot_a) + reach)
        put(work.mass, slot_b, row(work.mass, slot_b) + reach)


@inlined
def _action_probs(treeplex: Any, seat: Seat, at: Int, tremble: float) -> Rows:
    count = treeplex.sequence_count
    fetch(seat.regret, (at + _ROWS_AHEAD) * number(count), count)
    regrets = load(seat.regret, at * number(count), 1, count)
    return _matched(treeplex, regrets, rows(seat.uniform, 0, count), splat(tremble))


@kernel
def pass_down(
    treeplex: Any,
    boards: CoarseBoards,
    seat: Seat,
    tremble: float,
    jobs: Array,
    here: Flow,
    onward: Flow,
    work: Scratch,
) -> None:
    """Add a seat's reach to that of the next round, for [job, 2] parents and blocks."""
    ways = treeplex.continuation_count
    for parent, block in jobs:
        _gather(here, parent, block, boards.source_count[parent], work)
        for b in range(boards.first_board[parent], boards.first_board[parent + 1]):
            first, totals = block * boards.first_row[-1] + boards.first_row[b], zeros(ways)
            row_count = boards.first_row[b + 1] - boards.first_row[b]
            _sum_by_row(boards.sources[b, : boards.source_count[parent]], row_count, work)
            for k in range(row_count):
                plan = _to_realization(treeplex, _action_probs(treeplex, seat, first + k, tremble))
                reach = row(work.row_mass, k) * _onward_reach(treeplex, plan)
                put(onward.reach, (b, block, k), rows(onward.reach, (b, block, k), ways) + reach)
                totals = totals + reach
            put(onward.total, (b, block), totals)


@helper
def _read_plans(
    treeplex: Any,
    seat: Seat,
    opponent: Seat,
    tremble: float,
    first: Int,
    row_count: Int,
    pay: Array,
    work: Scratch,
) -> None:
    """Fill each row's own plan, and what is at stake against the opponent's."""
    theirs = treeplex.opponent
    for k in range(row_count):
        faced = _to_realization(theirs, _action_probs(theirs, opponent, first + k, tremble))
        folds, shown = _payoffs(treeplex, faced, rows(pay, 0, treeplex.end_count))
        put(work.lost, k, folds - shown)
        plan = _to_realization(treeplex, _action_probs(treeplex, seat, first + k, 0.0))
        put(work.plan, k, plan)
        if treeplex.showdown:
            put(work.shown, k, shown)
            put(work.tie, k, _dot(plan, shown))
        put(work.removed, k, zeros(treeplex.leaf_count))
        put(work.tied, k, splat(0))
        put(work.row_mass, k, splat(0))


@helper
def _remove_cards(treeplex: Any, kinds: Array, slots: Array, work: Scratch) -> None:
    """Sweep the hands that hold each kind of card. One kind's sums stay in registers."""
    leaves, start = treeplex.leaf_count, np.int64(kinds[0].first_slot)
    for c in range(len(kinds) - 1):
        first, end = np.int64(kinds[c].first_slot), np.int64(kinds[c + 1].first_slot)
        sums, same_card = zeros(leaves), splat(kinds[c].same_card)
        for s in range(first, end):
            k, mass = slots[s].row, row(work.mass, s - start)
            put(work.row_mass, k, row(work.row_mass, k) + splat(0.5) * mass)
            sums = sums + same_card * mass * rows(work.lost, k, leaves)
        for s in range(first, end):
            k, holders = slots[s].row, splat(slots[s].holders)
            won = _dot(rows(work.plan, k, leaves), sums)
            add_product(work.removed, k, holders, sums)
            if treeplex.showdown:
                mass = same_card * row(work.mass, s - start)
                won = won + mass * row(work.tie, k)
                put(work.tied, k, row(work.tied, k) + holders * mass)
                sums = sums + (mass + mass) * rows(work.shown, k, leaves)
            put(work.blocked, s - start, won)


@helper
def _learn(
    treeplex: Any,
    same_hand: Array,
    seat: Seat,
    first: Int,
    update: Array,
    later: Array,
    later_scale: Array,
    work: Scratch,
) -> None:
    """Sweep all hands, and update each row's regrets by the values of its mean hand."""
    leaves, count = treeplex.leaf_count, treeplex.sequence_count
    every = zeros(leaves)
    for k in range(len(same_hand)):
        every = every + row(work.row_mass, k) * rows(work.lost, k, leaves)
    for k in range(len(same_hand)):
        mass = row(work.row_mass, k)
        itself = splat(same_hand[k]) * mass  # it is taken off under both of its cards
        values = every + itself * rows(work.lost, k, leaves)
        if treeplex.showdown:
            values = values + (mass + itself) * rows(work.shown, k, leaves)
            every = every + (mass + mass) * rows(work.shown, k, leaves)
        else:
            ways = treeplex.continuation_count
            onward = rows(later, k, ways) * rows(later_scale, 0, ways)
            values = values + _onward_totals(treeplex, onward)
        put(work.row_value, k, _dot(rows(work.plan, k, leaves), values))
        values = values - rows(work.removed, k, leaves)
        if treeplex.showdown:
            values = values - row(work.tied, k) * rows(work.shown, k, leaves)
        elif len(seat.cf_values):
            put(seat.cf_values, first + k, values)
        at = (first + k) * number(count)
        regrets = load(seat.regret, at, 1, count)
        action_probs = _matched(treeplex, regrets, rows(seat.uniform, 0, count), splat(0))
        instant = rows(seat.legal, 0, count) * _instant_regrets(treeplex, action_probs, values)
        regrets = row(update, 0) * regrets + instant
        store(seat.regret, at, 1, _discounted(regrets, row(update, 1), row(update, 2)))


@helper
def _add_values(sources: Array, weight: float, work: Scratch) -> None:
    for i in range(len(sources)):
        source = sources[i]
        blocked = row(work.blocked, source.slot_a) + row(work.blocked, source.slot_b)
        won = splat(weight) * splat(source.share) * (row(work.row_value, source.row) - blocked)
        put(work.value, i, row(work.value, i) + won)


@kernel
def pass_up(
    treeplex: Any,
    boards: CoarseBoards,
    seat: Seat,
    opponent: Seat,
    tremble: float,
    jobs: Array,
    updates: Array,
    here: Flow,
    onward: Flow,
    work: Scratch,
) -> None:
    """Update a seat's regrets and fill its values, for [job, 2] parents and blocks.

    `updates` is [job, 3, lane]: the factor for the regrets so far, and then the shares that are
    kept of the new positive and negative ones.
    """
    for j, (parent, block) in enumerate(jobs):
        count = boards.source_count[parent]
        _gather(here, parent, block, count, work)
        for b in range(boards.first_board[parent], boards.first_board[parent + 1]):
            same_hand = boards.same_hand[boards.first_row[b] : boards.first_row[b + 1]]
            first = block * boards.first_row[-1] + boards.first_row[b]
            sources, kinds, pay = boards.sources[b, :count], boards.kinds[b], seat.pay[block]
            at = (0, 0) if treeplex.showdown else (b, block)
            later, later_scale = onward.value[at[0], at[1]], onward.scale[at[0], at[1]]
            _sum_by_slot(sources, np.int64(kinds[-1].first_slot - kinds[0].first_slot), work)
            _read_plans(treeplex, seat, opponent, tremble, first, len(same_hand), pay, work)
            _remove_cards(treeplex, kinds, boards.slots, work)
            _learn(treeplex, same_hand, seat, first, updates[j], later, later_scale, work)
            _add_values(sources, boards.weight[b], work)
        _scatter(here, parent, block, count, work)


@kernel
def fill(treeplex: Any, start: Array, buckets: Array, regret: Array) -> None:
    """Copy into each row its bucket's part of a [block, [bucket, sequence], lane] table."""
    count = treeplex.sequence_count
    for block in range(len(start)):
        for k, bucket in enumerate(buckets):
            weights = load(start[block], bucket * number(count), 1, count)
            store(regret, (block * len(buckets) + k) * number(count), 1, weights)
