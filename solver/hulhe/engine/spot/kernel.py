"""The kernels for nodes with a row for each hand. Hands fill the lanes.

The sweep needs each hand's leaves in the lanes, so rows are transposed on the way into it and out.
"""

from typing import Any, NamedTuple

import numpy as np

from hulhe.engine import formulas
from hulhe.engine.spot import formulas as spot_formulas
from hulhe.engine.spot.boards import RoundBoards
from hulhe.engine.spot.specs import Flow, Groups, Mode, PlayerTables, SeatBetting, SeatPass
from hulhe.engine.spot.sweeps import Sweep, precise_sweep, sweep
from hulhe.jit.decorators import helper, inlined, kernel
from hulhe.jit.simd import Rows, put, row, rows, rows_across, splat, unrolled, zeros
from hulhe.jit.strided import fetch, number
from hulhe.runtime.arrays import Array, Int
from hulhe.runtime.lanes import WIDTH

_matched = unrolled(formulas.matched)
_unless_locked = unrolled(formulas.unless_locked)
_best_probs = unrolled(formulas.best_probs)
_to_realization = unrolled(formulas.to_realization)
_by_sequence = unrolled(formulas.by_sequence)
_onward_reach = unrolled(formulas.onward_reach)
_onward_totals = unrolled(formulas.onward_totals)
_payoffs = unrolled(formulas.payoffs)
_instant_regrets = unrolled(formulas.instant_regrets)
_discounted = unrolled(formulas.discounted)
_dot = unrolled(formulas.dot)
_leaves_across = unrolled(spot_formulas.leaves_across)
_hands_across = unrolled(spot_formulas.hands_across)

_LEARN, _FOLLOW, _RESPOND = map(int, Mode)


class Scratch(NamedTuple):
    """One thread's working arrays."""

    sweep: Sweep
    children: Array  #: [template's continuation] the chance node that it leads to
    staged: Array  #: [end or continuation, lane]
    scales: Array  #: [continuation, lane]
    by_orbit: Array  #: float64 [hand, 2] a sum and a count


@inlined
def updated_regrets(
    treeplex: Any, regrets: Rows, action_probs: Rows, cf_values: Rows, legal: Rows, update: Any
) -> Rows:
    """One group's regrets after a visit."""
    instant = legal * _instant_regrets(treeplex, action_probs, cf_values)
    regrets = splat(update.scale) * regrets + instant
    return _discounted(regrets, splat(update.keep_positive), splat(update.keep_negative))


@inlined
def fetch_group(treeplex: Any, table: Array, group: Int) -> None:
    """Start bringing a group's rows into the cache. It may lie past the end of the table."""
    fetch(table, group * number(treeplex.sequence_count), treeplex.sequence_count)


@helper
def average_over_orbits(value: Array, orbit: Array, by_orbit: Array) -> None:
    """Only one board of each orbit is walked, so a hand's value is the mean over its own orbit."""
    by_orbit.fill(0)
    for h in range(len(orbit)):
        by_orbit[orbit[h], 0] += value[h // WIDTH, h % WIDTH]
        by_orbit[orbit[h], 1] += 1
    for h in range(len(orbit)):
        value[h // WIDTH, h % WIDTH] = by_orbit[orbit[h], 0] / by_orbit[orbit[h], 1]


@inlined
def _action_probs(treeplex: Any, player: PlayerTables, node: int, lock: int, group: int) -> Rows:
    count = treeplex.sequence_count
    weights = rows(player.weights, player.first_group[node] + group, count)
    action_probs = _matched(treeplex, weights, rows(player.default, 0, count), splat(0))
    if lock:
        return _unless_locked(action_probs, rows(player.locks, (lock, group), count))
    return action_probs


@helper
def _find_children(betting: SeatBetting, node: int, blank: int, children: Array) -> None:
    for j in range(len(betting.ways)):
        children[j] = blank if betting.ways[j] < 0 else node * betting.way_count + betting.ways[j]


@kernel
def pass_down(
    treeplex: Any,
    boards: RoundBoards,
    betting: SeatBetting,
    player: PlayerTables,
    chance_nodes: Array,
    span: tuple[int, int],
    here: Flow,
    onward: Flow,
    work: Scratch,
) -> None:
    """From a seat's reach in a `span` of groups, fill its reach in the next round."""
    entries, children = len(betting.pay), work.children
    for chance_node in chance_nodes:
        parent, entry = divmod(chance_node, entries)
        for board in range(boards.first_board[parent], boards.first_board[parent + 1]):
            node, totals = board * entries + entry, zeros(treeplex.continuation_count)
            _find_children(betting, node, len(onward.total) - 1, children)
            for g in range(span[0], span[1]):
                action_probs = _action_probs(treeplex, player, node, player.lock_of[node], g)
                allowed = _onward_reach(treeplex, _to_realization(treeplex, action_probs))
                reach = row(here.reach, (chance_node, g)) * row(boards.live, (board, g)) * allowed
                put(work.staged, 0, reach)
                totals = totals + reach
                for j in range(len(children)):
                    at, carried = (children[j], g), splat(onward.carried[children[j]])
                    put(onward.reach, at, carried * row(onward.reach, at) + row(work.staged, j))
            put(work.staged, 0, totals)
            for j in range(len(children)):
                onward.total[children[j]] = work.staged[j].sum()


@inlined
def _face_opponent(
    treeplex: Any,
    boards: RoundBoards,
    own: PlayerTables,
    opponent: PlayerTables,
    average: Array,
    chance_node: int,
    board: int,
    node: int,
    groups: Groups,
    learns: bool,
    is_raked: bool,
    here: Flow,
    work: Scratch,
) -> None:
    """Fill what is at stake against each opposing hand, and add to the opponent's average."""
    theirs, lock = treeplex.opponent, opponent.lock_of[node]
    weight = splat(here.update[chance_node].average_weight)
    for g in range(groups.opponent[0], groups.opponent[1]):
        ahead = g - groups.opponent[0] + groups.own[0]
        fetch_group(treeplex, own.weights, own.first_group[node] + ahead)
        plan = _to_realization(theirs, _action_probs(theirs, opponent, node, lock, g))
        played = row(here.reach, (chance_node, g)) * row(boards.live, (board, g)) * plan
        if learns:
            at = opponent.first_group[node] + g
            sums = rows(average, at, theirs.sequence_count)
            put(average, at, sums + weight * _by_sequence(theirs, played))
        folds, shown = _payoffs(treeplex, played, rows(work.staged, 0, treeplex.end_count))
        put(work.sweep.lost, g, _leaves_across(folds - shown))
        if treeplex.showdown:
            if is_raked:
                shown = _payoffs(treeplex, played, rows(work.staged, 1, treeplex.end_count))[1]
            put(work.sweep.shown, g, _leaves_across(shown))


@helper
def _copy_within_orbits(count: Any, orbit: Array, cf_values: Array) -> None:
    """Give all hands of an orbit the same values, so that rounding cannot tell them apart."""
    for h in range(len(orbit)):
        put(cf_values, h, rows(cf_values, orbit[h], count))


@inlined
def _play(
    treeplex: Any,
    boards: RoundBoards,
    betting: SeatBetting,
    own: PlayerTables,
    opponent: PlayerTables,
    average: Array,
    chance_node: int,
    board: int,
    node: int,
    groups: Groups,
    mode: Int,
    here: Flow,
    onward: Flow,
    work: Scratch,
) -> None:
    """Add each hand's value at this node to the chance node's, and update the regrets."""
    count, ways, lock = treeplex.sequence_count, treeplex.continuation_count, own.lock_of[node]
    if not treeplex.showdown:
        _find_children(betting, node, len(onward.total) - 1, work.children)
        for j in range(len(work.children)):
            put(work.scales, j, splat(onward.scale[work.children[j]]))
    for g in range(groups.own[0], groups.own[1]):
        # The next node's tables follow this one's.
        ahead = own.first_group[node] + groups.stored + g - groups.own[0] + groups.opponent[0]
        fetch_group(treeplex.opponent, opponent.weights, ahead)
        fetch_group(treeplex.opponent, average, ahead)
        cf_values = _hands_across(treeplex, rows(work.sweep.cf_values, g, treeplex.rows_a_group))
        if not treeplex.showdown:
            later = rows_across(onward.value, work.children, g, ways) * rows(work.scales, 0, ways)
            cf_values = cf_values + _onward_totals(treeplex, later)
        live = row(boards.live, (board, g))
        cf_values, legal = cf_values * live, rows(betting.legal, 0, count)
        if mode == _RESPOND or g >= groups.stored:
            action_probs = _best_probs(
                treeplex, cf_values, legal, rows(own.locks, (lock, g), count)
            )
        else:
            action_probs = _action_probs(treeplex, own, node, lock, g)
        if mode == _LEARN:
            at, update = own.first_group[node] + g, here.update[chance_node]
            regrets = rows(own.weights, at, count)
            regrets = updated_regrets(treeplex, regrets, action_probs, cf_values, legal, update)
            put(own.weights, at, regrets)
        won = _dot(_to_realization(treeplex, action_probs), cf_values)
        put(
            here.value,
            (chance_node, g),
            row(here.value, (chance_node, g)) + splat(boards.weight[board]) * won,
        )


@kernel
def pass_up(
    treeplex: Any,
    boards: RoundBoards,
    betting: SeatBetting,
    own: PlayerTables,
    opponent: PlayerTables,
    average: Array,
    chance_nodes: Array,
    groups: Groups,
    mode: Int,
    precise: bool,
    here: Flow,
    onward: Flow,
    work: Scratch,
) -> None:
    """Fill a seat's values at some chance nodes, from the opponent's reach and later values.

    `average` is the opponent's.
    """
    learns, rows_a_hand = mode == _LEARN, number(treeplex.rows_a_hand)
    for g in range(boards.live.shape[1]):
        put(work.sweep.cf_values, g, zeros(treeplex.rows_a_group))
        if not groups.opponent[0] <= g < groups.opponent[1]:
            put(work.sweep.lost, g, zeros(treeplex.rows_a_group))
            put(work.sweep.shown, g, zeros(treeplex.rows_a_group))
    for chance_node in chance_nodes:
        parent, entry = divmod(chance_node, len(betting.pay))
        for g in range(boards.live.shape[1]):
            put(here.value, (chance_node, g), splat(0))
        for end in range(betting.pay.shape[1]):
            put(work.staged, end, splat(betting.pay[entry, end]))
        for board in range(boards.first_board[parent], boards.first_board[parent + 1]):
            node = board * len(betting.pay) + entry
            _face_opponent(
                treeplex,
                boards,
                own,
                opponent,
                average,
                chance_node,
                board,
                node,
                groups,
                learns,
                betting.pay.shape[1] > number(treeplex.end_count),
                here,
                work,
            )
            if precise:
                ranked, blocked = boards.ranked[board], boards.blocked[board]
                precise_sweep(rows_a_hand, treeplex.showdown, ranked, blocked, work.sweep)
            else:
                count, showdown = treeplex.rows_a_hand, treeplex.showdown
                sweep(count, showdown, boards, board, groups.seat, learns, work.sweep)
            if boards.symmetric[board]:
                _copy_within_orbits(treeplex.rows_a_hand, boards.orbit[board], work.sweep.cf_values)
            _play(
                treeplex,
                boards,
                betting,
                own,
                opponent,
                average,
                chance_node,
                board,
                node,
                groups,
                mode,
                here,
                onward,
                work,
            )
        if boards.parent_symmetric[parent]:
            average_over_orbits(here.value[chance_node], boards.parent_orbit[parent], work.by_orbit)


@inlined
def _learn_seat(
    treeplex: Any,
    boards: RoundBoards,
    own: SeatPass,
    other: SeatPass,
    update: Any,
    root: Array,
    precise: bool,
    onward: Flow,
    work: Scratch,
) -> None:
    own.flow.update[0] = update
    pass_up(
        treeplex,
        boards,
        own.betting,
        own.regrets,
        other.regrets,
        other.average,
        root,
        own.groups,
        np.int64(_LEARN),
        precise,
        own.flow,
        onward,
        work,
    )


@kernel
def learn_last_round(
    treeplex: Any,
    boards: RoundBoards,
    first: SeatPass,
    second: SeatPass,
    updates: Array,
    root: Array,
    precise: bool,
    onward: Flow,
    work: Scratch,
) -> None:
    """Iterate on a spot of one round, once for each of `updates`. `treeplex` is seat 0's."""
    for update in updates:
        _learn_seat(treeplex, boards, first, second, update, root, precise, onward, work)
        _learn_seat(treeplex.opponent, boards, second, first, update, root, precise, onward, work)
