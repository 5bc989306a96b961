"""The kernel for last-round nodes in which hands of equal rank share a row.

Tables have ranks in the lanes, and hold bfloat16. For the sweep, up to WIDTH chance nodes of one
parent are transposed, so that each has a lane. They share their boards and so their rankings, which
lets every lane do the same work. Lanes never mix, so no result depends on what the others hold.

On the real boards, card removal is exact and a best response chooses for each hand.
"""

from typing import Any, NamedTuple

import numpy as np

from hulhe.engine import formulas
from hulhe.engine.spot import formulas as spot_formulas
from hulhe.engine.spot.boards import RoundBoards
from hulhe.engine.spot.kernel import average_over_orbits, updated_regrets
from hulhe.engine.spot.ranks import RankLayouts
from hulhe.engine.spot.specs import Flow, Mode, PlayerTables, SeatBetting
from hulhe.jit.decorators import helper, inlined, kernel
from hulhe.jit.simd import Rows, put, row, rows, splat, unrolled, zeros
from hulhe.jit.strided import add_product, fetch, load, number, store
from hulhe.runtime.arrays import Array, Int
from hulhe.runtime.lanes import WIDTH

_matched = unrolled(formulas.matched)
_to_realization = unrolled(formulas.to_realization)
_by_sequence = unrolled(formulas.by_sequence)
_payoffs = unrolled(formulas.payoffs)
_dot = unrolled(formulas.dot)
_best_value = unrolled(spot_formulas.best_value)
_transposed = unrolled(spot_formulas.transposed)

_LEARN, _FOLLOW, _RESPOND = map(int, Mode)


class SharedScratch(NamedTuple):
    """One thread's working rows.

    A *square* is WIDTH rows: one for each chance node, or after transposing one for each rank.
    """

    reach: Array  #: [hand]
    value: Array  #: [hand]
    pay: Array  #: [end]
    own_probs: Array  #: [chance node, group, sequence], with ranks in the lanes
    faced: Array  #: [chance node, group, leaf] the opponent's plan, with ranks in the lanes
    own_plan: Array  #: [group, leaf] squares, which the sweep replaces by counterfactual values
    opponent_plan: Array  #: [group, leaf] squares
    rank_mass: Array  #: [group] squares of the opponent's reach
    mass: Array  #: [slot] the opponent's reach
    by_slot: Array  #: [slot] half the value of a hand that holds its card
    itself: Array  #: [rank] the value against a unit of reach in the same hand
    lost: Array  #: [rank, leaf] chips against that rank, were every showdown lost
    shown: Array  #: [rank, leaf] chips at stake against it in showdowns
    sums: Array  #: [card, leaf]
    every: Array  #: [leaf]
    by_orbit: Array
    nodes: Array  #: [chance node] its node on the current board
    next_groups: Array  #: [chance node] where the next board's tables start


@helper
def _transpose(lanes: Any, squares: Array, count: Int) -> None:
    for i in range(count):
        put(squares, i, _transposed(rows(squares, i, lanes)))


@inlined
def _first_row(rank: Int, leaves: Int) -> Int:
    """Where a rank's leaves start in transposed [group, leaf] squares. They lie WIDTH apart."""
    lane = np.int64(rank) & WIDTH - 1
    return (rank - lane) * leaves + lane


@inlined
def _action_probs(treeplex: Any, player: PlayerTables, group: int) -> Rows:
    count = treeplex.sequence_count
    weights = load(player.weights, group * number(count), 1, count)
    return _matched(treeplex, weights, rows(player.default, 0, count), splat(0))


@helper
def _read_plans(
    treeplex: Any,
    own: PlayerTables,
    opponent: PlayerTables,
    nodes: Array,
    groups: Int,
    responds: bool,
    work: SharedScratch,
) -> None:
    for lane in range(len(nodes)):
        first = own.first_group[nodes[lane]]
        for g in range(groups):
            action_probs = _action_probs(treeplex.opponent, opponent, first + g)
            plan = _to_realization(treeplex.opponent, action_probs)
            put(work.faced, lane * groups + g, plan)
            store(
                work.opponent_plan,
                _first_row(g * WIDTH + lane, number(treeplex.opponent.leaf_count)),
                WIDTH,
                plan,
            )
        for g in range(0 if responds else groups):
            own_probs = _action_probs(treeplex, own, first + g)
            put(work.own_probs, lane * groups + g, own_probs)
            own_plan = _to_realization(treeplex, own_probs)
            store(
                work.own_plan,
                _first_row(g * WIDTH + lane, number(treeplex.leaf_count)),
                WIDTH,
                own_plan,
            )


@inlined
def _add_to_sums(
    treeplex: Any, slots: Array, ranks: Array, k: Int, chips: Rows, work: SharedScratch
) -> None:
    """Add what each leaf wins from a unit of rank `k`'s reach to the sums of its cards."""
    leaves = treeplex.leaf_count
    put(work.every, 0, rows(work.every, 0, leaves) + row(work.rank_mass, k) * chips)
    for s in range(ranks[k].first_slot, ranks[k + 1].first_slot):
        add_product(work.sums, slots[s].card, row(work.mass, s), chips)


@helper
def _start_sums(treeplex: Any, layouts: RankLayouts, b: int, work: SharedScratch) -> None:
    """Sum the opponent's reach by slot, and sum by card the chips that are lost against it."""
    leaves, ranks, hands, mass = treeplex.leaf_count, layouts.ranks[b], layouts.hands[b], work.mass
    for s in range(ranks[layouts.rank_count[b]].first_slot + 1):
        put(mass, s, splat(0))
    for h in range(len(hands)):
        slot_a, slot_b = hands[h].slot_a, hands[h].slot_b
        reach = splat(hands[h].share) * row(work.reach, h)
        put(mass, slot_a, row(mass, slot_a) + reach)
        put(mass, slot_b, row(mass, slot_b) + reach)
    put(work.every, 0, zeros(leaves))
    for card in layouts.cards:
        put(work.sums, card, zeros(leaves))
    for k in range(layouts.rank_count[b]):
        twice = splat(0)
        for s in range(ranks[k].first_slot, ranks[k + 1].first_slot):
            twice = twice + row(mass, s)
        whole, first = splat(0.5) * twice, _first_row(k, number(treeplex.opponent.leaf_count))
        put(work.rank_mass, k, whole)
        plan = load(work.opponent_plan, first, WIDTH, treeplex.opponent.leaf_count)
        folds, shown = _payoffs(treeplex, plan, rows(work.pay, 0, treeplex.end_count))
        put(work.shown, k, shown)
        put(work.lost, k, folds - shown)
        _add_to_sums(treeplex, layouts.slots[b], ranks, k, folds - shown, work)


@helper
def _rake_showdowns(treeplex: Any, rank_count: Int, work: SharedScratch) -> None:
    """Replace what is at stake against each rank by what a tie gains over a loss, with rake."""
    for k in range(rank_count):
        first = _first_row(k, number(treeplex.opponent.leaf_count))
        plan = load(work.opponent_plan, first, WIDTH, treeplex.opponent.leaf_count)
        put(work.shown, k, _payoffs(treeplex, plan, rows(work.pay, 1, treeplex.end_count))[1])


@helper
def _value_ranks(
    treeplex: Any,
    layouts: RankLayouts,
    b: int,
    weight: float,
    upcoming: tuple[Array, Array, Array, Array],
    work: SharedScratch,
) -> None:
    """Add each hand's value, and replace the plan by its rank's counterfactual values."""
    leaves, ranks, slots = treeplex.leaf_count, layouts.ranks[b], layouts.slots[b]
    for k in range(layouts.rank_count[b]):
        _fetch_tables(treeplex, upcoming, k)
        first, end = np.int64(ranks[k].first_slot), np.int64(ranks[k + 1].first_slot)
        at, whole, size = (
            _first_row(k, number(leaves)),
            row(work.rank_mass, k),
            splat(ranks[k].size),
        )
        plan = load(work.own_plan, at, WIDTH, leaves)
        tie = _dot(plan, rows(work.shown, k, leaves))
        half = splat(0.5) * (_dot(plan, rows(work.every, 0, leaves)) + whole * tie)
        put(work.itself, k, _dot(plan, rows(work.lost, k, leaves)) + tie)
        # Two loops, because one would not have enough registers.
        for s in range(first, end):
            with_card = _dot(plan, rows(work.sums, slots[s].card, leaves))
            put(work.by_slot, s, half - row(work.mass, s) * tie - with_card)
        values = size * rows(work.every, 0, leaves) + whole * rows(work.lost, k, leaves)
        ties = (size + splat(1)) * whole
        for s in range(first, end):
            holders = splat(slots[s].holders)
            values = values - holders * rows(work.sums, slots[s].card, leaves)
            ties = ties - holders * row(work.mass, s)
        store(work.own_plan, at, WIDTH, values + ties * rows(work.shown, k, leaves))
        _add_to_sums(treeplex, slots, ranks, k, splat(2) * rows(work.shown, k, leaves), work)
    put(work.by_slot, ranks[layouts.rank_count[b]].first_slot, splat(0))
    put(work.itself, layouts.rank_count[b], splat(0))
    hands, scale = layouts.hands[b], splat(weight)
    for h in range(len(hands)):
        hand, share = hands[h], splat(hands[h].share)
        others = row(work.by_slot, hand.slot_a) + row(work.by_slot, hand.slot_b)
        won = others + share * row(work.reach, h) * row(work.itself, hand.rank)
        put(work.value, h, row(work.value, h) + scale * share * won)


@inlined
def _fetch_tables(treeplex: Any, upcoming: tuple[Array, Array, Array, Array], k: Int) -> None:
    """Prefetch one group of the next board's tables, since a sweep itself reads little memory."""
    own, opponent, average, groups = upcoming
    group = groups[k & WIDTH - 1] + k // WIDTH
    fetch(own, group * number(treeplex.sequence_count), treeplex.sequence_count)
    fetch(
        opponent, group * number(treeplex.opponent.sequence_count), treeplex.opponent.sequence_count
    )
    fetch(
        average, group * number(treeplex.opponent.sequence_count), treeplex.opponent.sequence_count
    )


@helper
def _respond_by_hand(
    treeplex: Any,
    layouts: RankLayouts,
    b: int,
    ranked: Array,
    weight: float,
    penalty: Array,
    upcoming: tuple[Array, Array, Array, Array],
    work: SharedScratch,
) -> None:
    leaves, ranks, slots, scale = (
        treeplex.leaf_count,
        layouts.ranks[b],
        layouts.slots[b],
        splat(weight),
    )
    put(work.every, 0, rows(work.every, 0, leaves) + rows(penalty, 0, leaves))
    for k in range(layouts.rank_count[b]):
        _fetch_tables(treeplex, upcoming, k)
        _add_to_sums(treeplex, slots, ranks, k, rows(work.shown, k, leaves), work)
        put(work.lost, k, rows(work.lost, k, leaves) + rows(work.shown, k, leaves))
        for i in range(ranks[k].first_hand, ranks[k + 1].first_hand):
            hand, card_a, card_b = ranked[i].hand, ranked[i].card_a, ranked[i].card_b
            every = rows(work.every, 0, leaves) + row(work.reach, hand) * rows(work.lost, k, leaves)
            cf_values = every - rows(work.sums, card_a, leaves) - rows(work.sums, card_b, leaves)
            put(work.value, hand, row(work.value, hand) + scale * _best_value(treeplex, cf_values))
        _add_to_sums(treeplex, slots, ranks, k, rows(work.shown, k, leaves), work)


@helper
def _update_tables(
    treeplex: Any,
    betting: SeatBetting,
    own: PlayerTables,
    average: Array,
    nodes: Array,
    chance_nodes: Array,
    groups: Int,
    updates: Array,
    work: SharedScratch,
) -> None:
    count, theirs = treeplex.sequence_count, treeplex.opponent
    for lane in range(len(nodes)):
        first, update = own.first_group[nodes[lane]], updates[chance_nodes[lane]]
        for g in range(groups):
            at = _first_row(g * WIDTH + lane, number(treeplex.leaf_count))
            regrets = updated_regrets(
                treeplex,
                load(own.weights, (first + g) * number(treeplex.sequence_count), 1, count),
                rows(work.own_probs, lane * groups + g, count),
                load(work.own_plan, at, WIDTH, treeplex.leaf_count),
                rows(betting.legal, 0, count),
                update,
            )
            store(own.weights, (first + g) * number(treeplex.sequence_count), 1, regrets)
            weight = splat(update.average_weight) * row(work.rank_mass, g * WIDTH + lane)
            played = _by_sequence(theirs, rows(work.faced, lane * groups + g, theirs.leaf_count))
            at = (first + g) * number(theirs.sequence_count)
            store(average, at, 1, load(average, at, 1, theirs.sequence_count) + weight * played)


@helper
def _visit(
    treeplex: Any,
    lanes: Any,
    boards: RoundBoards,
    layouts: RankLayouts,
    betting: SeatBetting,
    own: PlayerTables,
    opponent: PlayerTables,
    average: Array,
    chance_nodes: Array,
    b: int,
    mode: Int,
    updates: Array,
    work: SharedScratch,
) -> None:
    """Value, and perhaps update, the nodes of up to WIDTH chance nodes on one board."""
    entries, nodes = len(betting.pay), work.nodes[: len(chance_nodes)]
    groups, responds = (layouts.rank_count[b] - 1) // WIDTH + 1, mode == _RESPOND
    next_board = min(b + 1, len(boards.weight) - 1)
    for lane in range(WIDTH):
        entry = chance_nodes[min(lane, len(chance_nodes) - 1)] % entries
        work.nodes[lane] = b * entries + entry
        work.next_groups[lane] = own.first_group[next_board * entries + entry]
    upcoming = (
        opponent.weights if responds else own.weights,
        opponent.weights,
        average,
        work.next_groups,
    )
    _read_plans(treeplex, own, opponent, nodes, groups, responds, work)
    _transpose(lanes, work.opponent_plan, groups * number(treeplex.opponent.leaf_count))
    _start_sums(treeplex, layouts, b, work)
    if betting.pay.shape[1] > number(treeplex.end_count):
        _rake_showdowns(treeplex, layouts.rank_count[b], work)
    if responds:
        ranked, weight = boards.ranked[b], boards.weight[b]
        _respond_by_hand(treeplex, layouts, b, ranked, weight, betting.penalty, upcoming, work)
        return
    _transpose(lanes, work.own_plan, groups * number(treeplex.leaf_count))
    _value_ranks(treeplex, layouts, b, boards.weight[b], upcoming, work)
    if mode == _LEARN:
        for k in range(layouts.rank_count[b], groups * WIDTH):
            first = _first_row(k, number(treeplex.leaf_count))
            store(work.own_plan, first, WIDTH, zeros(treeplex.leaf_count))
            put(work.rank_mass, k, splat(0))
        _transpose(lanes, work.own_plan, groups * number(treeplex.leaf_count))
        _transpose(lanes, work.rank_mass, groups)
        _update_tables(treeplex, betting, own, average, nodes, chance_nodes, groups, updates, work)


@kernel
def pass_up_shared(
    treeplex: Any,
    lanes: Any,
    boards: RoundBoards,
    layouts: RankLayouts,
    betting: SeatBetting,
    own: PlayerTables,
    opponent: PlayerTables,
    average: Array,
    chance_nodes: Array,
    mode: int,
    here: Flow,
    work: SharedScratch,
) -> None:
    """As `kernel.pass_up`, for sorted chance nodes with shared rows. `lanes` is a static WIDTH."""
    entries, groups, start = len(betting.pay), boards.live.shape[1], 0
    while start < len(chance_nodes):
        parent, end = chance_nodes[start] // entries, start + 1
        while (
            end < min(len(chance_nodes), start + WIDTH) and chance_nodes[end] // entries == parent
        ):
            end += 1
        block, start = chance_nodes[start:end], end
        for lane in range(WIDTH):
            chance_node = block[min(lane, len(block) - 1)]
            for i in range(betting.pay.shape[1]):
                work.pay[i, lane] = betting.pay[chance_node % entries, i]
            for g in range(groups):
                put(work.reach, g * WIDTH + lane, row(here.reach, (chance_node, g)))
                put(work.value, g * WIDTH + lane, splat(0))
        _transpose(lanes, work.reach, groups)
        for b in range(boards.first_board[parent], boards.first_board[parent + 1]):
            _visit(
                treeplex,
                lanes,
                boards,
                layouts,
                betting,
                own,
                opponent,
                average,
                block,
                b,
                mode,
                here.update,
                work,
            )
        _transpose(lanes, work.value, groups)
        for lane in range(len(block)):
            for g in range(groups):
                put(here.value, (block[lane], g), row(work.value, g * WIDTH + lane))
            if boards.parent_symmetric[parent]:
                value, orbit = here.value[block[lane]], boards.parent_orbit[parent]
                average_over_orbits(value, orbit, work.by_orbit)
