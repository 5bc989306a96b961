"""The kernel that runs a list of steps. Every solver and every measure goes through it."""

from typing import Any, NamedTuple

import numpy as np

from hulhe.engine import formulas
from hulhe.engine.game_tree.blocks import BlockArrays
from hulhe.engine.game_tree.layout import Layouts
from hulhe.engine.game_tree.specs import Policy, Task
from hulhe.engine.game_tree.sweeps import (
    Board,
    Scratch,
    Upcoming,
    add_best_by_hand,
    add_by_class,
    gather,
)
from hulhe.jit.decorators import helper, kernel
from hulhe.jit.simd import put, row, rows, splat, unrolled, zeros
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH

_matched = unrolled(formulas.matched)
_to_realization = unrolled(formulas.to_realization)
_blended = unrolled(formulas.blended)
_onward_reach = unrolled(formulas.onward_reach)
_instant_regrets = unrolled(formulas.instant_regrets)
_discounted = unrolled(formulas.discounted)
_with_forced = unrolled(formulas.with_forced)
_best_forced_probs = unrolled(formulas.best_forced_probs)
_regrets_when = unrolled(formulas.regrets_when)

_ODDS, _REGRETS, _BEST_BY_CLASS, _BEST_BY_HAND = map(int, Policy)
_NOTHING, _VALUE, _LEARN, _TALLY = map(int, Task)


class TableArrays(NamedTuple):
    """[block, bucket, row, lane] tables, each a tuple indexed by `2 * round + seat`."""

    policy: tuple[Array, ...]
    regret: tuple[Array, ...]
    tally: tuple[Array, ...]


class Flow(NamedTuple):
    """What passes between rounds, as [side, block, hand, lane]."""

    reach: Array
    value: Array


class Choices(NamedTuple):
    """How each side plays on the board in hand, as [side, a run of rows for each class, lane]."""

    action_probs: Array  #: by sequence
    realization: Array  #: by leaf
    faced: Array  #: one blending side's realization weights, as its opponents face them


@helper
def _read_policy(
    treeplex: Any,
    table: Array,
    buckets: Array,
    regrets: bool,
    uniform: Array,
    tremble: float,
    action_probs: Array,
    realization: Array,
) -> None:
    sequences = treeplex.sequence_count
    for k in range(len(buckets)):
        if regrets:
            found = _matched(
                treeplex,
                rows(table, buckets[k], sequences),
                rows(uniform, 0, sequences),
                splat(tremble),
            )
            put(action_probs, k, found)
            put(realization, k, _to_realization(treeplex, found))
        else:
            put(realization, k, rows(table, buckets[k], treeplex.leaf_count))


@helper
def _blend(
    treeplex: Any, table: Array, buckets: Array, share: float, realization: Array, out: Array
) -> None:
    leaves = treeplex.leaf_count
    for k in range(len(buckets)):
        weights = rows(table, buckets[k], leaves)
        put(out, k, _blended(treeplex, rows(realization, k, leaves), weights, splat(share)))


@helper
def _pin(
    treeplex: Any, table: Array, buckets: Array, action_probs: Array, realization: Array
) -> None:
    sequences = treeplex.sequence_count
    for k in range(len(buckets)):
        played = _with_forced(
            treeplex, rows(action_probs, k, sequences), rows(table, buckets[k], sequences)
        )
        put(realization, k, _to_realization(treeplex, played))


@helper
def _reply_pinned(
    treeplex: Any, table: Array, buckets: Array, cf_values: Array, legal: Array, realization: Array
) -> None:
    sequences, leaves = treeplex.sequence_count, treeplex.leaf_count
    for k in range(len(buckets)):
        forced_probs = rows(table, buckets[k], sequences)
        played = _best_forced_probs(
            treeplex, rows(cf_values, k, leaves), rows(legal, 0, sequences), forced_probs
        )
        put(realization, k, _to_realization(treeplex, played))


@helper
def _learn(
    treeplex: Any,
    table: Array,
    buckets: Array,
    action_probs: Array,
    cf_values: Array,
    legal: Array,
    step: Any,
    chance: float,
    forced_probs: Array,
    is_forced: Array,
) -> None:
    """`is_forced` has each class's row in `forced_probs`, or is empty."""
    sequences, weight = treeplex.sequence_count, splat(step.regret_weight * chance)
    discounts = step.keep_positive != 1 or step.keep_negative != 1
    for k in range(len(buckets)):
        own, values = rows(action_probs, k, sequences), rows(cf_values, k, treeplex.leaf_count)
        if len(is_forced):
            played = _with_forced(treeplex, own, rows(forced_probs, is_forced[k], sequences))
            instant_regrets = _regrets_when(treeplex, own, played, values)
        else:
            instant_regrets = _instant_regrets(treeplex, own, values)
        regrets = (
            rows(table, buckets[k], sequences)
            + weight * rows(legal, 0, sequences) * instant_regrets
        )
        if discounts:
            regrets = _discounted(regrets, splat(step.keep_positive), splat(step.keep_negative))
        put(table, buckets[k], regrets)


@helper
def _add_rows(table: Array, buckets: Array, added: Array, weight: float) -> None:
    for k in range(len(buckets)):
        for i in range(table.shape[1]):
            at = (buckets[k], i)
            put(table, at, row(table, at) + splat(weight) * row(added, k * table.shape[1] + i))


@helper
def _average(
    treeplex: Any,
    table: Array,
    buckets: Array,
    classes: Array,
    mass: Array,
    realization: Array,
    weight: float,
) -> None:
    leaves = treeplex.leaf_count
    for k in range(len(buckets)):
        played = splat(weight) * row(mass, classes[k].first_slot) * rows(realization, k, leaves)
        put(table, buckets[k], rows(table, buckets[k], leaves) + played)


@helper
def _pass_reach(
    treeplex: Any,
    class_of: Array,
    classes: int,
    realization: Array,
    children: Array,
    block: int,
    reach: Array,
    goes_on: Array,
) -> None:
    for k in range(classes):
        put(goes_on, k, _onward_reach(treeplex, rows(realization, k, treeplex.leaf_count)))
    put(goes_on, classes, zeros(treeplex.continuation_count))
    for j in range(len(children)):
        child = children[j]
        if child != len(reach) - 1:
            for h in range(len(class_of)):
                put(
                    reach,
                    (child, h),
                    row(reach, (block, h)) * row(goes_on, class_of[h] * len(children) + j),
                )


@helper
def _copy_lanes(array: Array, packing: Array, source: int, target: int) -> None:
    for i in range(len(packing)):
        from_block, from_lane = array[packing[i, source]], packing[i, source + 1] % WIDTH
        to_block, to_lane = array[packing[i, target]], packing[i, target + 1] % WIDTH
        for h in range(array.shape[1]):
            to_block[h, to_lane] = from_block[h, from_lane]


@helper
def _unreached(reach: Array) -> bool:
    for h in range(len(reach)):
        for lane in range(WIDTH):
            if reach[h, lane] != 0:
                return False
    return True


@helper
def _enter(
    first: Any,
    step: Any,
    agents: Array,
    blocks: BlockArrays,
    boards: Layouts,
    tables: TableArrays,
    flow: Flow,
    choices: Choices,
    work: Scratch,
) -> None:
    """Fill the next round's reach under one board, and clear its values."""
    r, b = step.round, step.first_board
    classes, class_of = boards.head[b].classes, boards.class_of[b]
    for side in range(len(agents)):
        agent, reach = agents[side], flow.reach[side]
        action_probs, realization, uniform = (
            choices.action_probs[side],
            choices.realization[side],
            blocks.uniform[r, agent.order],
        )
        buckets, regrets = boards.buckets[b, agent.bucketing, :classes], agent.policy == _REGRETS
        is_forced = boards.buckets[b, 1, : classes if agent.is_forced else 0]
        for local in range(step.first_block, step.end_block):
            block = blocks.start[r] + local
            if agent.task != _NOTHING:
                for below in range(blocks.below[block, 0], blocks.below[block, 1]):
                    for h in range(len(class_of)):
                        put(flow.value, (side, below, h), splat(0))
            if not agent.reaches:
                continue
            table, children = tables.policy[2 * r + agent.seat][local], blocks.child[block]
            tally = tables.tally[2 * r + agent.seat][
                local if agent.blends or agent.is_forced else 0
            ]
            if agent.order == 0:
                _read_policy(
                    first, table, buckets, regrets, uniform, step.tremble, action_probs, realization
                )
                _pin(first, tally, is_forced, action_probs, realization)
                if agent.blends:
                    _blend(first, tally, buckets, step.blend, realization, realization)
                _pass_reach(
                    first, class_of, classes, realization, children, block, reach, work.cf_values
                )
            else:
                _read_policy(
                    first.opponent,
                    table,
                    buckets,
                    regrets,
                    uniform,
                    step.tremble,
                    action_probs,
                    realization,
                )
                _pin(first.opponent, tally, is_forced, action_probs, realization)
                if agent.blends:
                    _blend(first.opponent, tally, buckets, step.blend, realization, realization)
                _pass_reach(
                    first.opponent,
                    class_of,
                    classes,
                    realization,
                    children,
                    block,
                    reach,
                    work.cf_values,
                )
        if agent.reaches:
            _copy_lanes(
                reach, blocks.packing[blocks.packing_start[r] : blocks.packing_start[r + 1]], 0, 2
            )


@helper
def _value_side(
    treeplex: Any,
    step: Any,
    agents: Array,
    side: int,
    b: int,
    local: int,
    blocks: BlockArrays,
    boards: Layouts,
    tables: TableArrays,
    flow: Flow,
    choices: Choices,
    work: Scratch,
    looks: bool,
) -> None:
    """Do one side's task for one board and block. If it only `looks`, find its forced reply."""
    r, agent, head = step.round, agents[side], boards.head[b]
    opponent, block = agents[agent.opponent], blocks.start[r] + local
    own, theirs = 2 * r + agent.seat, 2 * r + opponent.seat
    classes = boards.classes[b, : head.classes + 1]
    board = Board(
        boards.ties[b, : head.ties + 1],
        classes,
        boards.hands[b],
        boards.pairs[b],
        boards.slots[b, : classes[head.classes].first_slot],
        boards.cards[b, : head.cards],
        boards.by_card[b],
    )
    buckets = boards.buckets[b, agent.bucketing, : head.classes]
    opponent_buckets = boards.buckets[b, opponent.bucketing, : head.classes]
    reach, value = flow.reach[agent.opponent, block], flow.value[side, block]
    opponent_realization, penalty = (
        choices.realization[agent.opponent],
        blocks.penalty[r, agent.order],
    )

    average = tables.tally[theirs][local if opponent.averages else 0]
    upcoming = Upcoming(average, opponent_buckets[: head.classes if opponent.averages else 0])
    faced = choices.faced if opponent.blends else opponent_realization
    if opponent.blends:
        _blend(
            treeplex.opponent, average, opponent_buckets, step.blend, opponent_realization, faced
        )
    gather(treeplex, board, reach, faced, blocks.pay[block, agent.order], work, upcoming)

    next_board, next_block = (
        (b + 1, local) if b + 1 < step.end_board else (step.first_board, local + 1)
    )
    fetches = opponent.policy <= _REGRETS and next_block < step.end_block
    upcoming = Upcoming(
        tables.policy[theirs][next_block if fetches else 0],
        boards.buckets[
            next_board, opponent.bucketing, : boards.head[next_board].classes if fetches else 0
        ],
    )
    if treeplex.showdown and agent.policy == _BEST_BY_HAND:
        add_best_by_hand(treeplex, board, reach, penalty, head.weight, value, work, upcoming)
    else:
        add_by_class(
            treeplex,
            board,
            reach,
            choices.realization[side],
            agent.policy == _BEST_BY_CLASS and not agent.is_forced,
            penalty,
            flow.value[agent.onward],
            blocks.child[block],
            head.weight * np.float32(not looks),
            value,
            work,
            upcoming,
        )

    legal, forced_probs = (
        blocks.legal[r, agent.order],
        tables.tally[own][local if agent.is_forced else 0],
    )
    is_forced = boards.buckets[b, 1, : head.classes if agent.is_forced else 0]
    if looks:
        _reply_pinned(
            treeplex, forced_probs, is_forced, work.cf_values, legal, choices.realization[side]
        )
        return
    if opponent.averages:
        weight = step.average_weight * head.chance
        _average(
            treeplex.opponent,
            average,
            opponent_buckets,
            classes,
            work.mass,
            opponent_realization,
            weight,
        )
    if agent.task == _LEARN:
        regret, own_probs = tables.regret[own][local], choices.action_probs[side]
        _learn(
            treeplex,
            regret,
            buckets,
            own_probs,
            work.cf_values,
            legal,
            step,
            head.chance,
            forced_probs,
            is_forced,
        )
    elif agent.task == _TALLY:
        _add_rows(tables.tally[own][local], buckets, work.cf_values, head.chance)


@helper
def _settle(
    first: Any,
    step: Any,
    agents: Array,
    blocks: BlockArrays,
    boards: Layouts,
    tables: TableArrays,
    flow: Flow,
    choices: Choices,
    work: Scratch,
) -> None:
    """Do every side's task on a run of sibling boards."""
    r = step.round
    packing = blocks.packing[blocks.packing_start[r] : blocks.packing_start[r + 1]]
    for side in range(len(agents)):
        if agents[side].task != _NOTHING and agents[side].onward == side:
            _copy_lanes(flow.value[side], packing, 2, 0)
    # Boards are the inner loop, so that one block's reach and values stay in the cache.
    for local in range(step.first_block, step.end_block):
        idle = True
        for side in range(len(agents)):
            agent = agents[side]
            if agent.task != _NOTHING:
                reach = flow.reach[agent.opponent, blocks.start[r] + local]
                idle = idle and agent.task != _LEARN and _unreached(reach)
        if idle:
            continue
        for b in range(step.first_board, step.end_board):
            for side in range(len(agents)):
                agent = agents[side]
                if agent.policy > _REGRETS or not (agent.reaches or agent.task != _NOTHING):
                    continue
                table, uniform = (
                    tables.policy[2 * r + agent.seat][local],
                    blocks.uniform[r, agent.order],
                )
                buckets = boards.buckets[b, agent.bucketing, : boards.head[b].classes]
                args = (
                    table,
                    buckets,
                    agent.policy == _REGRETS,
                    uniform,
                    step.tremble,
                    choices.action_probs[side],
                    choices.realization[side],
                )
                forced_probs = (
                    tables.tally[2 * r + agent.seat][local if agent.is_forced else 0],
                    boards.buckets[b, 1, : len(buckets) if agent.is_forced else 0],
                    choices.action_probs[side],
                    choices.realization[side],
                )
                if agent.order == 0:
                    _read_policy(first, *args)
                    _pin(first, *forced_probs)
                else:
                    _read_policy(first.opponent, *args)
                    _pin(first.opponent, *forced_probs)
            for side in range(len(agents)):
                if agents[side].task == _NOTHING:
                    continue
                rest = (step, agents, side, b, local, blocks, boards, tables, flow, choices, work)
                passes = (
                    2 if agents[side].is_forced and agents[side].policy == _BEST_BY_CLASS else 1
                )
                for left in range(passes, 0, -1):
                    if agents[side].order == 0:
                        _value_side(first, *rest, left > 1)
                    else:
                        _value_side(first.opponent, *rest, left > 1)


@kernel
def run_steps(
    templates: Any,
    steps: Array,
    pass_specs: Array,
    blocks: BlockArrays,
    boards: Layouts,
    tables: TableArrays,
    flow: Flow,
    choices: Choices,
    work: Scratch,
) -> None:
    """Run `STEP` records in order."""
    for i in range(len(steps)):
        step = steps[i]
        agents = pass_specs[step.pass_spec, step.round]
        if step.enters:
            _enter(templates.early, step, agents, blocks, boards, tables, flow, choices, work)
        elif step.round < pass_specs.shape[1] - 1:
            _settle(templates.early, step, agents, blocks, boards, tables, flow, choices, work)
        else:
            _settle(templates.last, step, agents, blocks, boards, tables, flow, choices, work)
