"""The kernel for last-round nodes in which the hands of a rank share a row.

Tables have ranks in the lanes, and hold bfloat16. For the sweep, up to WIDTH chance nodes of one
parent are transposed, so that each has a lane. They share their boards and so their rankings, which
lets every lane do the same work. Lanes never mix, so no result depends on what the others hold.
The sweep is that of `sweeps.py`. It takes one group of ranks at a time, to stay in the cache.

On the real boards, card removal is exact and a best response chooses for each hand.
"""

from typing import Any, NamedTuple

from hulhe.cards.deck import EVERY_CARD
from hulhe.engine import formulas
from hulhe.engine.spot import formulas as spot_formulas
from hulhe.engine.spot.boards import RoundBoards
from hulhe.engine.spot.kernel import average_over_orbits, fetch_group, updated_regrets
from hulhe.engine.spot.slots import RankLayouts
from hulhe.engine.spot.specs import Flow, Mode, PlayerTables, SeatBetting
from hulhe.jit.decorators import helper, inlined, kernel
from hulhe.jit.simd import Rows, put, row, rows, splat, unrolled, zeros
from hulhe.jit.strided import add_product, load, number, store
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

    reach: Array  #: [class]
    value: Array  #: [class]
    pay: Array  #: [end]
    own_probs: Array  #: [chance node, sequence] for one group, with ranks in the lanes
    plan: Array  #: [leaf] squares for one group; the sweep replaces them by counterfactual values
    rank_mass: Array  #: a square of the opponent's reach
    mass: Array  #: [slot] the opponent's reach
    by_slot: Array  #: [slot] the value against the hands that hold its card
    itself: Array  #: [rank] the value against a unit of reach in the same hand
    tied: Array  #: [rank, leaf] chips against that rank, were every showdown a tie
    shown: Array  #: [rank, leaf] what a tie with it gains over a loss
    sums: Array  #: [card, leaf]
    by_orbit: Array
    first_groups: Array  #: [chance node] where its tables start on the current board
    next_groups: Array  #: [chance node] the same for the next board


@inlined
def _transpose(lanes: Any, squares: Array, count: Int) -> None:
    for i in range(count):
        put(squares, i, _transposed(rows(squares, i, lanes)))


@inlined
def _action_probs(treeplex: Any, player: PlayerTables, group: int) -> Rows:
    count = treeplex.sequence_count
    weights = load(player.weights, group * number(count), 1, count)
    return _matched(treeplex, weights, rows(player.default, 0, count), splat(0))


@inlined
def _fetch_ahead(treeplex: Any, table: Array, first_groups: Array, k: Int) -> None:
    """Prefetch one group of a table for each rank `k`, since a sweep reads little memory."""
    fetch_group(treeplex, table, first_groups[k & WIDTH - 1] + k // WIDTH)


@inlined
def _add_to_sums(ranks: Array, slots: Array, k: Int, chips: Rows, work: SharedScratch) -> None:
    """Add what each leaf wins from a unit of rank `k`'s reach to the sums of its cards."""
    for s in range(ranks[k].first_slot, ranks[k].end_slot):
        add_product(work.sums, slots[s].card, row(work.mass, s), chips)


@inlined
def _add_ties(
    treeplex: Any, ranks: Array, slots: Array, k: Int, times: float, work: SharedScratch
) -> None:
    """Turn the showdowns with the ranks that tie with `k` from losses to ties, or on to wins."""
    for j in range(ranks[k].first_tie, ranks[k].end_tie):
        _add_to_sums(ranks, slots, j, splat(times) * rows(work.shown, j, treeplex.leaf_count), work)


@helper
def _sum_by_slot(layouts: RankLayouts, b: int, work: SharedScratch) -> None:
    classes, mass = layouts.classes[b], work.mass
    for s in range(layouts.ranks[b, layouts.rank_count[b]].end_slot):
        put(mass, s, splat(0))
    for c in range(len(classes)):
        held, reach = classes[c], row(work.reach, c)
        every, a, b = held.slot_every, held.slot_a, held.slot_b
        put(mass, every, row(mass, every) + splat(held.share) * reach)
        put(mass, a, row(mass, a) + splat(held.share_a) * reach)
        put(mass, b, row(mass, b) + splat(held.share_b) * reach)


@helper
def _face_opponent(
    treeplex: Any,
    lanes: Any,
    layouts: RankLayouts,
    b: int,
    own_weights: Array,
    opponent: PlayerTables,
    average: Array,
    chance_nodes: Array,
    mode: Int,
    is_raked: bool,
    updates: Array,
    work: SharedScratch,
) -> None:
    """Sum by card the chips that are lost against the opponent, and add to their average."""
    theirs, ranks, slots = treeplex.opponent, layouts.ranks[b], layouts.slots[b]
    count, rank_count = theirs.sequence_count, layouts.rank_count[b]
    for card in layouts.cards:
        put(work.sums, card, zeros(treeplex.leaf_count))
    for start in range(0, rank_count, WIDTH):
        if mode == _LEARN:
            for lane in range(WIDTH):
                put(work.rank_mass, lane, row(work.mass, ranks[start + lane].first_slot))
            _transpose(lanes, work.rank_mass, 1)
        for lane in range(len(chance_nodes)):
            group = work.first_groups[lane] + start // WIDTH
            plan = _to_realization(theirs, _action_probs(theirs, opponent, group))
            store(work.plan, lane, WIDTH, plan)
            if mode == _LEARN:
                weight = splat(updates[chance_nodes[lane]].average_weight)
                played = weight * row(work.rank_mass, lane) * _by_sequence(theirs, plan)
                at = group * number(count)
                store(average, at, 1, load(average, at, 1, count) + played)
        _transpose(lanes, work.plan, number(theirs.leaf_count))
        for k in range(start, min(start + WIDTH, rank_count)):
            if mode != _RESPOND:
                _fetch_ahead(treeplex, own_weights, work.first_groups, k)
            plan = load(work.plan, k - start, WIDTH, theirs.leaf_count)
            folds, shown = _payoffs(treeplex, plan, rows(work.pay, 0, treeplex.end_count))
            lost = folds - shown
            if is_raked:
                shown = _payoffs(treeplex, plan, rows(work.pay, 1, treeplex.end_count))[1]
            put(work.shown, k, shown)
            put(work.tied, k, lost + shown)
            _add_to_sums(ranks, slots, k, lost, work)


@inlined
def _value_rank(treeplex: Any, ranks: Array, slots: Array, k: Int, work: SharedScratch) -> None:
    """Value a rank's slots, and replace its plan by its counterfactual values.

    A rank that ties with no other works out its own ties, which saves one round of adding.
    """
    leaves, rank = treeplex.leaf_count, ranks[k]
    is_alone = rank.end_tie - rank.first_tie == 1
    if k == rank.first_tie and not is_alone:
        _add_ties(treeplex, ranks, slots, k, 1.0, work)
    plan = load(work.plan, k & WIDTH - 1, WIDTH, leaves)
    tie, ties = splat(is_alone) * _dot(plan, rows(work.shown, k, leaves)), splat(0)
    put(work.itself, k, _dot(plan, rows(work.tied, k, leaves)))
    values = row(work.mass, rank.first_slot) * rows(work.tied, k, leaves)
    for s in range(rank.first_slot, rank.end_slot):
        sums, mass = rows(work.sums, slots[s].card, leaves), row(work.mass, s)
        holders = splat(slots[s].holders)
        put(work.by_slot, s, _dot(plan, sums) + mass * tie)
        values, ties = values + holders * sums, ties + holders * mass
    values = values + splat(is_alone) * ties * rows(work.shown, k, leaves)
    store(work.plan, k & WIDTH - 1, WIDTH, values)
    if k + 1 == rank.end_tie:
        _add_ties(treeplex, ranks, slots, k, 1.0 + is_alone, work)


@helper
def _play(
    treeplex: Any,
    lanes: Any,
    layouts: RankLayouts,
    b: int,
    legal: Array,
    own: PlayerTables,
    opponent_weights: Array,
    average: Array,
    chance_nodes: Array,
    mode: Int,
    updates: Array,
    work: SharedScratch,
) -> None:
    """Sweep from the weakest rank up, a group at a time, and update the regrets."""
    count, leaves, rank_count = treeplex.sequence_count, treeplex.leaf_count, layouts.rank_count[b]
    ranks, slots = layouts.ranks[b], layouts.slots[b]
    for start in range(0, rank_count, WIDTH):
        for lane in range(len(chance_nodes)):
            own_probs = _action_probs(treeplex, own, work.first_groups[lane] + start // WIDTH)
            put(work.own_probs, lane, own_probs)
            store(work.plan, lane, WIDTH, _to_realization(treeplex, own_probs))
        _transpose(lanes, work.plan, number(leaves))
        for k in range(start, min(start + WIDTH, rank_count)):
            _fetch_ahead(treeplex.opponent, opponent_weights, work.next_groups, k)
            _fetch_ahead(treeplex.opponent, average, work.next_groups, k)
            _value_rank(treeplex, ranks, slots, k, work)
        if mode != _LEARN:
            continue
        for lane in range(rank_count - start, WIDTH):
            store(work.plan, lane, WIDTH, zeros(leaves))
        _transpose(lanes, work.plan, number(leaves))
        for lane in range(len(chance_nodes)):
            at = (work.first_groups[lane] + start // WIDTH) * number(count)
            regrets = updated_regrets(
                treeplex,
                load(own.weights, at, 1, count),
                rows(work.own_probs, lane, count),
                load(work.plan, lane, WIDTH, leaves),
                rows(legal, 0, count),
                updates[chance_nodes[lane]],
            )
            store(own.weights, at, 1, regrets)


@helper
def _add_values(layouts: RankLayouts, b: int, weight: float, work: SharedScratch) -> None:
    classes, by_slot, spare = layouts.classes[b], work.by_slot, layouts.rank_count[b]
    put(by_slot, layouts.ranks[b, spare].first_slot, splat(0))
    put(work.itself, spare, splat(0))
    for c in range(len(classes)):
        held = classes[c]
        won = row(by_slot, held.slot_every) - row(by_slot, held.slot_a) - row(by_slot, held.slot_b)
        won = won + splat(held.share_itself) * row(work.reach, c) * row(work.itself, held.rank)
        put(work.value, c, row(work.value, c) + splat(weight * held.share) * won)


@helper
def _respond_by_hand(
    treeplex: Any,
    boards: RoundBoards,
    layouts: RankLayouts,
    b: int,
    opponent_weights: Array,
    penalty: Array,
    work: SharedScratch,
) -> None:
    leaves, ranks, slots, sums = treeplex.leaf_count, layouts.ranks[b], layouts.slots[b], work.sums
    ranked, classes, weight = boards.ranked[b], layouts.classes[b], splat(boards.weight[b])
    put(sums, EVERY_CARD, rows(sums, EVERY_CARD, leaves) + rows(penalty, 0, leaves))
    i = boards.blocked[b]
    for k in range(layouts.rank_count[b]):
        _fetch_ahead(treeplex.opponent, opponent_weights, work.next_groups, k)
        if k != ranks[k].first_tie:
            continue
        _add_ties(treeplex, ranks, slots, k, 1.0, work)
        every = rows(sums, EVERY_CARD, leaves)
        while i < len(ranked) and classes[ranked[i].hand].rank < ranks[k].end_tie:
            held, i = ranked[i], i + 1
            itself = row(work.reach, held.hand) * rows(work.tied, classes[held.hand].rank, leaves)
            cf_values = every - rows(sums, held.card_a, leaves) - rows(sums, held.card_b, leaves)
            won = weight * _best_value(treeplex, cf_values + itself)
            put(work.value, held.hand, row(work.value, held.hand) + won)
        _add_ties(treeplex, ranks, slots, k, 1.0, work)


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
    entries, next_board = len(betting.pay), min(b + 1, len(boards.weight) - 1)
    for lane in range(WIDTH):
        entry = chance_nodes[min(lane, len(chance_nodes) - 1)] % entries
        work.first_groups[lane] = own.first_group[b * entries + entry]
        work.next_groups[lane] = own.first_group[next_board * entries + entry]
    is_raked = betting.pay.shape[1] > number(treeplex.end_count)
    _sum_by_slot(layouts, b, work)
    _face_opponent(
        treeplex,
        lanes,
        layouts,
        b,
        own.weights,
        opponent,
        average,
        chance_nodes,
        mode,
        is_raked,
        updates,
        work,
    )
    if mode == _RESPOND:
        _respond_by_hand(treeplex, boards, layouts, b, opponent.weights, betting.penalty, work)
        return
    _play(
        treeplex,
        lanes,
        layouts,
        b,
        betting.legal,
        own,
        opponent.weights,
        average,
        chance_nodes,
        mode,
        updates,
        work,
    )
    _add_values(layouts, b, boards.weight[b], work)


@helper
def _read_reach(
    lanes: Any, class_of: Array, classes: Int, block: Array, here: Flow, work: SharedScratch
) -> None:
    for c in range(classes):
        put(work.reach, c, splat(0))
        put(work.value, c, splat(0))
    for start in range(0, len(class_of), WIDTH):
        for lane in range(WIDTH):
            chance_node = block[min(lane, len(block) - 1)]
            put(work.plan, lane, row(here.reach, (chance_node, start // WIDTH)))
        _transpose(lanes, work.plan, 1)
        for h in range(start, min(start + WIDTH, len(class_of))):
            put(work.reach, class_of[h], row(work.reach, class_of[h]) + row(work.plan, h - start))


@helper
def _write_values(
    lanes: Any, class_of: Array, block: Array, here: Flow, work: SharedScratch
) -> None:
    for start in range(0, len(class_of), WIDTH):
        put(work.plan, 0, zeros(lanes))
        for h in range(start, min(start + WIDTH, len(class_of))):
            put(work.plan, h - start, row(work.value, class_of[h]))
        _transpose(lanes, work.plan, 1)
        for lane in range(len(block)):
            put(here.value, (block[lane], start // WIDTH), row(work.plan, lane))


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
    entries, start = len(betting.pay), 0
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
        class_of = layouts.class_of[parent]
        _read_reach(lanes, class_of, layouts.classes.shape[1], block, here, work)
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
        _write_values(lanes, class_of, block, here, work)
        if boards.parent_symmetric[parent]:
            for visited in block:
                average_over_orbits(here.value[visited], boards.parent_orbit[parent], work.by_orbit)
