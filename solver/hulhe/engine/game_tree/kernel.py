"""The kernel that runs a list of steps. Every solver and every measure goes through it."""

from typing import Any, NamedTuple

import numpy as np

from hulhe.engine import formulas
from hulhe.engine.game_tree.blocks import BlockArrays
from hulhe.engine.game_tree.layout import Layouts
from hulhe.engine.game_tree.specs import Plays, Task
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
_line_odds = unrolled(formulas.line_odds)
_blended = unrolled(formulas.blended)
_onward_odds = unrolled(formulas.onward_odds)
_instant_regrets = unrolled(formulas.instant_regrets)
_discounted = unrolled(formulas.discounted)
_with_pins = unrolled(formulas.with_pins)
_best_pinned_chances = unrolled(formulas.best_pinned_chances)
_regrets_when = unrolled(formulas.regrets_when)

_ODDS, _REGRETS, _BEST_BY_CLASS, _BEST_BY_HAND = map(int, Plays)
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

    chances: Array  #: by move
    odds: Array  #: by line
    faced: Array  #: one blending side's odds, as its rivals face them


@helper
def _read_odds(
    chain: Any,
    table: Array,
    buckets: Array,
    regrets: bool,
    even: Array,
    tremble: float,
    chances: Array,
    odds: Array,
) -> None:
    moves = chain.move_count
    for k in range(len(buckets)):
        if regrets:
            found = _matched(
                chain, rows(table, buckets[k], moves), rows(even, 0, moves), splat(tremble)
            )
            put(chances, k, found)
            put(odds, k, _line_odds(chain, found))
        else:
            put(odds, k, rows(table, buckets[k], chain.line_count))


@helper
def _blend(chain: Any, table: Array, buckets: Array, share: float, odds: Array, out: Array) -> None:
    lines = chain.line_count
    for k in range(len(buckets)):
        weights = rows(table, buckets[k], lines)
        put(out, k, _blended(chain, rows(odds, k, lines), weights, splat(share)))


@helper
def _pin(chain: Any, table: Array, buckets: Array, chances: Array, odds: Array) -> None:
    moves = chain.move_count
    for k in range(len(buckets)):
        played = _with_pins(chain, rows(chances, k, moves), rows(table, buckets[k], moves))
        put(odds, k, _line_odds(chain, played))


@helper
def _reply_pinned(
    chain: Any, table: Array, buckets: Array, options: Array, legal: Array, odds: Array
) -> None:
    moves, lines = chain.move_count, chain.line_count
    for k in range(len(buckets)):
        pins = rows(table, buckets[k], moves)
        played = _best_pinned_chances(chain, rows(options, k, lines), rows(legal, 0, moves), pins)
        put(odds, k, _line_odds(chain, played))


@helper
def _learn(
    chain: Any,
    table: Array,
    buckets: Array,
    chances: Array,
    options: Array,
    legal: Array,
    step: Any,
    chance: float,
    pins: Array,
    pinned: Array,
) -> None:
    """`pinned` has each class's row in `pins`, or is empty."""
    moves, weight = chain.move_count, splat(step.regret_weight * chance)
    discounts = step.keep_positive != 1 or step.keep_negative != 1
    for k in range(len(buckets)):
        own, values = rows(chances, k, moves), rows(options, k, chain.line_count)
        if len(pinned):
            played = _with_pins(chain, own, rows(pins, pinned[k], moves))
            gains = _regrets_when(chain, own, played, values)
        else:
            gains = _instant_regrets(chain, own, values)
        regrets = rows(table, buckets[k], moves) + weight * rows(legal, 0, moves) * gains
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
    chain: Any,
    table: Array,
    buckets: Array,
    classes: Array,
    mass: Array,
    odds: Array,
    weight: float,
) -> None:
    lines = chain.line_count
    for k in range(len(buckets)):
        played = splat(weight) * row(mass, classes[k].first_slot) * rows(odds, k, lines)
        put(table, buckets[k], rows(table, buckets[k], lines) + played)


@helper
def _pass_reach(
    chain: Any,
    class_of: Array,
    classes: int,
    odds: Array,
    children: Array,
    block: int,
    reach: Array,
    goes_on: Array,
) -> None:
    for k in range(classes):
        put(goes_on, k, _onward_odds(chain, rows(odds, k, chain.line_count)))
    put(goes_on, classes, zeros(chain.continuation_count))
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
    roles: Array,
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
    for side in range(len(roles)):
        role, reach = roles[side], flow.reach[side]
        chances, odds, even = choices.chances[side], choices.odds[side], blocks.even[r, role.order]
        buckets, regrets = boards.buckets[b, role.column, :classes], role.plays == _REGRETS
        pinned = boards.buckets[b, 1, : classes if role.pinned else 0]
        for local in range(step.first_block, step.end_block):
            block = blocks.start[r] + local
            if role.task != _NOTHING:
                for below in range(blocks.below[block, 0], blocks.below[block, 1]):
                    for h in range(len(class_of)):
                        put(flow.value, (side, below, h), splat(0))
            if not role.reaches:
                continue
            table, children = tables.policy[2 * r + role.seat][local], blocks.child[block]
            tally = tables.tally[2 * r + role.seat][local if role.blends or role.pinned else 0]
            if role.order == 0:
                _read_odds(first, table, buckets, regrets, even, step.tremble, chances, odds)
                _pin(first, tally, pinned, chances, odds)
                if role.blends:
                    _blend(first, tally, buckets, step.blend, odds, odds)
                _pass_reach(first, class_of, classes, odds, children, block, reach, work.options)
            else:
                _read_odds(first.rival, table, buckets, regrets, even, step.tremble, chances, odds)
                _pin(first.rival, tally, pinned, chances, odds)
                if role.blends:
                    _blend(first.rival, tally, buckets, step.blend, odds, odds)
                _pass_reach(
                    first.rival, class_of, classes, odds, children, block, reach, work.options
                )
        if role.reaches:
            _copy_lanes(
                reach, blocks.packing[blocks.packing_start[r] : blocks.packing_start[r + 1]], 0, 2
            )


@helper
def _value_side(
    chain: Any,
    step: Any,
    roles: Array,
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
    """Do one side's task for one board and block. If it only `looks`, find its pinned reply."""
    r, role, head = step.round, roles[side], boards.head[b]
    rival, block = roles[role.rival], blocks.start[r] + local
    own, theirs = 2 * r + role.seat, 2 * r + rival.seat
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
    buckets = boards.buckets[b, role.column, : head.classes]
    rival_buckets = boards.buckets[b, rival.column, : head.classes]
    reach, value = flow.reach[role.rival, block], flow.value[side, block]
    rival_odds, penalty = choices.odds[role.rival], blocks.penalty[r, role.order]

    average = tables.tally[theirs][local if rival.averages else 0]
    upcoming = Upcoming(average, rival_buckets[: head.classes if rival.averages else 0])
    faced = choices.faced if rival.blends else rival_odds
    if rival.blends:
        _blend(chain.rival, average, rival_buckets, step.blend, rival_odds, faced)
    gather(chain, board, reach, faced, blocks.pay[block, role.order], work, upcoming)

    next_board, next_block = (
        (b + 1, local) if b + 1 < step.end_board else (step.first_board, local + 1)
    )
    fetches = rival.plays <= _REGRETS and next_block < step.end_block
    upcoming = Upcoming(
        tables.policy[theirs][next_block if fetches else 0],
        boards.buckets[
            next_board, rival.column, : boards.head[next_board].classes if fetches else 0
        ],
    )
    if chain.showdown and role.plays == _BEST_BY_HAND:
        add_best_by_hand(chain, board, reach, penalty, head.weight, value, work, upcoming)
    else:
        add_by_class(
            chain,
            board,
            reach,
            choices.odds[side],
            role.plays == _BEST_BY_CLASS and not role.pinned,
            penalty,
            flow.value[role.onward],
            blocks.child[block],
            head.weight * np.float32(not looks),
            value,
            work,
            upcoming,
        )

    legal, pins = blocks.legal[r, role.order], tables.tally[own][local if role.pinned else 0]
    pinned = boards.buckets[b, 1, : head.classes if role.pinned else 0]
    if looks:
        _reply_pinned(chain, pins, pinned, work.options, legal, choices.odds[side])
        return
    if rival.averages:
        weight = step.average_weight * head.chance
        _average(chain.rival, average, rival_buckets, classes, work.mass, rival_odds, weight)
    if role.task == _LEARN:
        regret, own_chances = tables.regret[own][local], choices.chances[side]
        _learn(
            chain,
            regret,
            buckets,
            own_chances,
            work.options,
            legal,
            step,
            head.chance,
            pins,
            pinned,
        )
    elif role.task == _TALLY:
        _add_rows(tables.tally[own][local], buckets, work.options, head.chance)


@helper
def _settle(
    first: Any,
    step: Any,
    roles: Array,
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
    for side in range(len(roles)):
        if roles[side].task != _NOTHING and roles[side].onward == side:
            _copy_lanes(flow.value[side], packing, 2, 0)
    # Boards are the inner loop, so that one block's reach and values stay in the cache.
    for local in range(step.first_block, step.end_block):
        idle = True
        for side in range(len(roles)):
            role = roles[side]
            if role.task != _NOTHING:
                reach = flow.reach[role.rival, blocks.start[r] + local]
                idle = idle and role.task != _LEARN and _unreached(reach)
        if idle:
            continue
        for b in range(step.first_board, step.end_board):
            for side in range(len(roles)):
                role = roles[side]
                if role.plays > _REGRETS or not (role.reaches or role.task != _NOTHING):
                    continue
                table, even = tables.policy[2 * r + role.seat][local], blocks.even[r, role.order]
                buckets = boards.buckets[b, role.column, : boards.head[b].classes]
                args = (
                    table,
                    buckets,
                    role.plays == _REGRETS,
                    even,
                    step.tremble,
                    choices.chances[side],
                    choices.odds[side],
                )
                pins = (
                    tables.tally[2 * r + role.seat][local if role.pinned else 0],
                    boards.buckets[b, 1, : len(buckets) if role.pinned else 0],
                    choices.chances[side],
                    choices.odds[side],
                )
                if role.order == 0:
                    _read_odds(first, *args)
                    _pin(first, *pins)
                else:
                    _read_odds(first.rival, *args)
                    _pin(first.rival, *pins)
            for side in range(len(roles)):
                if roles[side].task == _NOTHING:
                    continue
                rest = (step, roles, side, b, local, blocks, boards, tables, flow, choices, work)
                passes = 2 if roles[side].pinned and roles[side].plays == _BEST_BY_CLASS else 1
                for left in range(passes, 0, -1):
                    if roles[side].order == 0:
                        _value_side(first, *rest, left > 1)
                    else:
                        _value_side(first.rival, *rest, left > 1)


@kernel
def run_steps(
    templates: Any,
    steps: Array,
    casts: Array,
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
        roles = casts[step.cast, step.round]
        if step.enters:
            _enter(templates.early, step, roles, blocks, boards, tables, flow, choices, work)
        elif step.round < casts.shape[1] - 1:
            _settle(templates.early, step, roles, blocks, boards, tables, flow, choices, work)
        else:
            _settle(templates.last, step, roles, blocks, boards, tables, flow, choices, work)
