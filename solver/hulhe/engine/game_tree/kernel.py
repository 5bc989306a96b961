"""Sequence-form CFR over a tree of boards: reach goes down it, and counterfactual values come up.

Every solver and every measure of a whole game goes through `run_steps`. docs/architecture.md sets
one iteration beside the papers' notation.
"""

from typing import Any

from hulhe.engine import formulas
from hulhe.engine.game_tree import baselines, updates
from hulhe.engine.game_tree.blocks import BlockArrays
from hulhe.engine.game_tree.specs import Policy, Task
from hulhe.engine.game_tree.sweeps import (
    Upcoming,
    add_best_by_hand,
    add_by_class,
    gather,
)
from hulhe.engine.game_tree.traversal import (
    RoundTables,
    TableArrays,
    Traversal,
    board_at,
    buckets_on,
    packing_after,
    round_tables,
)
from hulhe.jit.decorators import helper, inlined, kernel
from hulhe.jit.reference import by_reference, by_value
from hulhe.jit.simd import Rows, lowest, put, row, rows, splat, unrolled, zeros
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH

_onward_reach = unrolled(formulas.onward_reach)

_FIXED, _REGRETS, _BEST_BY_CLASS, _BEST_BY_HAND = map(int, Policy)
_NOTHING, _VALUE, _LEARN, _SUM_VALUES = map(int, Task)
#: The one agent who may reply by hand.
_RESPONDER = 1


@unrolled
def _lane_weights(rank: Rows, lines: Rows, share: Rows, place: Rows, boards: Rows) -> Rows:
    """The weight in each lane of the board at some `place` in a run of sibling `boards`.

    A lane takes the first `share` of them, rounded down, and those stand for all. So the board's
    weight is `boards` over the number taken, or 0.
    """
    taken = (share[0] * boards[0]).floor().larger(1.0)
    weight = taken.if_above(place[0], boards[0] * (1.0 / taken), 0.0)
    return [lines[0].if_above(rank[0], weight, 0.0)]


@inlined
def _weights(step: Any, b: int, block: int, blocks: BlockArrays) -> Rows:
    """What board `b` counts for in each lane of a block: 1, unless the pass goes by lines."""
    if step.lines == 0:
        return splat(1)
    return _lane_weights(
        row(blocks.last_rank, block),
        splat(step.lines),
        row(blocks.board_share, block),
        splat(b - step.first_board),
        splat(step.end_board - step.first_board),
    )


@inlined
def _is_beyond(step: Any, block: int, blocks: BlockArrays) -> bool:
    """Whether none of a pass's lines goes through a block."""
    return bool(0 < step.lines <= blocks.first_rank[block])


@helper
def _copy_lanes(array: Array, packing: Array, source: int, target: int, lines: int) -> None:
    for i in range(len(packing)):
        if 0 < lines <= packing[i, 4]:
            continue
        from_block, from_lane = array[packing[i, source]], packing[i, source + 1] % WIDTH
        to_block, to_lane = array[packing[i, target]], packing[i, target + 1] % WIDTH
        for h in range(array.shape[1]):
            to_block[h, to_lane] = from_block[h, from_lane]


@helper
def _unreached(reach: Array) -> bool:
    for h in range(len(reach)):
        for lane in range(reach.shape[1]):
            if reach[h, lane] != 0:
                return False
    return True


@inlined
def _read_policy(
    treeplex: Any,
    step: Any,
    agent: Any,
    a: int,
    b: int,
    local: int,
    tables: RoundTables,
    t: Traversal,
) -> None:
    """Fill agent `a`'s choices on board `b`, for block number `local` of the round."""
    table, buckets = tables.policy[agent.seat][local], buckets_on(t.boards, b, agent.bucketing)
    action_probs, realization = t.choices.action_probs[a], t.choices.realization[a]
    if agent.policy == _REGRETS:
        uniform = t.blocks.uniform[step.round, agent.order]
        updates.match_regrets(
            treeplex, table, buckets, uniform, step.tremble, action_probs, realization
        )
    else:
        updates.read_plan(treeplex, table, buckets, realization)
    if agent.is_forced:
        forced = tables.forced_probs[agent.seat][local]
        updates.apply_forced(
            treeplex, forced, buckets_on(t.boards, b, 1), action_probs, realization
        )


@helper
def _multiply_reach(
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
                onward = row(goes_on, class_of[h] * len(children) + j)
                put(reach, (child, h), row(reach, (block, h)) * onward)


@helper
def _pass_reach(
    treeplex: Any, step: Any, agent: Any, a: int, local: int, tables: RoundTables, t: Traversal
) -> None:
    """Fill one agent's reach in the blocks that a block leads to."""
    b, block, plan = step.first_board, t.blocks.start[step.round] + local, t.choices.realization[a]
    _read_policy(treeplex, step, agent, a, b, local, tables, t)
    if agent.blends:
        average, buckets = tables.strategy_sum[agent.seat], buckets_on(t.boards, b, agent.bucketing)
        updates.blend_average(treeplex, average[local], buckets, step.blend, plan, plan)
    class_of, classes = t.boards.class_of[b], t.boards.head[b].classes
    children, reach = t.blocks.child[block], t.flow.reach[a]
    _multiply_reach(treeplex, class_of, classes, plan, children, block, reach, t.work.cf_values)


@helper
def _start_values(
    step: Any, agent: Any, a: int, block: int, tables: RoundTables, t: Traversal
) -> None:
    """Ready one agent's values in a block of the next round, for its boards to add to."""
    value = t.flow.value[a, block]
    if agent.has_baselines:
        table = tables.next_baseline[agent.seat][block - t.blocks.start[step.round + 1]]
        baselines.start_values(table, t.boards.expected[step.first_board], value)
    else:
        for h in range(len(value)):
            put(value, h, splat(0))


@helper
def _pass_down(first: Any, step: Any, agents: Array, tables: RoundTables, t: Traversal) -> None:
    """Fill the next round's reach under one board, and start its values."""
    for a in range(len(agents)):
        agent = agents[a]
        for local in range(step.first_block, step.end_block):
            block = t.blocks.start[step.round] + local
            if agent.task != _NOTHING:
                for below in range(t.blocks.below[block, 0], t.blocks.below[block, 1]):
                    if not _is_beyond(step, below, t.blocks):
                        _start_values(step, agent, a, below, tables, t)
            if _is_beyond(step, block, t.blocks):
                continue
            if agent.reaches and agent.order == 0:
                _pass_reach(first, step, agent, a, local, tables, t)
            elif agent.reaches:
                _pass_reach(first.opponent, step, agent, a, local, tables, t)
        if agent.reaches:
            _copy_lanes(t.flow.reach[a], packing_after(t.blocks, step.round), 0, 2, step.lines)


@inlined
def _gather_opponent(
    treeplex: Any,
    step: Any,
    agents: Array,
    a: int,
    b: int,
    local: int,
    tables: RoundTables,
    t: Traversal,
) -> None:
    """Sum the opponent's reach and plan by card, ready for a sweep."""
    agent, block = agents[a], t.blocks.start[step.round] + local
    opponent, faced = agents[agent.opponent], t.choices.realization[agent.opponent]
    buckets = buckets_on(t.boards, b, opponent.bucketing)
    average = tables.strategy_sum[opponent.seat][local if opponent.averages else 0]
    if opponent.blends:
        updates.blend_average(
            treeplex.opponent, average, buckets, step.blend, faced, t.choices.faced
        )
        faced = t.choices.faced
    upcoming = Upcoming(average, buckets[: len(buckets) if opponent.averages else 0])
    reach, pay = t.flow.reach[agent.opponent, block], t.blocks.pay[block, agent.order]
    gather(treeplex, board_at(t.boards, b), reach, faced, pay, by_value(t.work), upcoming)


@inlined
def _next_policy_rows(
    step: Any, opponent: Any, b: int, local: int, tables: RoundTables, t: Traversal
) -> Upcoming:
    """The opponent's table rows for the next board or block, or no rows if there is none."""
    b, local = (b + 1, local) if b + 1 < step.end_board else (step.first_board, local + 1)
    wanted = opponent.policy <= _REGRETS and local < step.end_block
    buckets = buckets_on(t.boards, b, opponent.bucketing)
    table = tables.policy[opponent.seat][local if wanted else 0]
    return Upcoming(table, buckets[: len(buckets) if wanted else 0])


@inlined
def _sweep(
    treeplex: Any,
    step: Any,
    agent: Any,
    a: int,
    b: int,
    local: int,
    weight: Rows,
    upcoming: Upcoming,
    t: Traversal,
) -> None:
    """Fill `work.cf_values`, and add each hand's value, times `weight`, to the agent's."""
    board, block = board_at(t.boards, b), t.blocks.start[step.round] + local
    reach, value = t.flow.reach[agent.opponent, block], t.flow.value[a, block]
    penalty = t.blocks.penalty[step.round, agent.order]
    add_by_class(
        treeplex,
        board,
        reach,
        t.choices.realization[a],
        agent.policy == _BEST_BY_CLASS and not agent.is_forced,
        penalty,
        t.flow.value[agent.onward],
        t.blocks.child[block],
        weight,
        value,
        by_value(t.work),
        upcoming,
    )


@inlined
def _update_tables(
    treeplex: Any,
    step: Any,
    agents: Array,
    a: int,
    b: int,
    local: int,
    tables: RoundTables,
    t: Traversal,
) -> None:
    """After a sweep, add to the opponent's average, and to the agent's regrets or values."""
    agent, chance_prob = agents[a], t.boards.head[b].chance_prob
    opponent, buckets = agents[agent.opponent], buckets_on(t.boards, b, agent.bucketing)
    weights = _weights(step, b, t.blocks.start[step.round] + local, t.blocks)
    if opponent.averages:
        updates.add_to_average(
            treeplex.opponent,
            tables.strategy_sum[opponent.seat][local],
            buckets_on(t.boards, b, opponent.bucketing),
            t.boards.classes[b],
            t.work.mass,
            t.choices.realization[agent.opponent],
            weights * splat(step.average_weight * chance_prob),
        )
    if agent.task == _LEARN:
        kept = step.adversary_keep_negative if agent.is_adversary else step.keep_negative
        updates.add_regrets(
            treeplex,
            tables.regret[agent.seat][local],
            buckets,
            t.choices.action_probs[a],
            t.work.cf_values,
            t.blocks.legal[step.round, agent.order],
            (step.keep_positive, kept),
            weights * splat(step.regret_weight * chance_prob),
            weights,
            tables.forced_probs[agent.seat][local if agent.is_forced else 0],
            t.boards.buckets[b, 1, : len(buckets) if agent.is_forced else 0],
        )
    elif agent.task == _SUM_VALUES:
        sums = tables.value_sum[agent.seat][local]
        updates.add_values(sums, buckets, t.work.cf_values, chance_prob)


@helper
def _respond_within_forced(
    treeplex: Any,
    step: Any,
    agents: Array,
    a: int,
    b: int,
    local: int,
    tables: RoundTables,
    t: Traversal,
) -> None:
    """Such a response needs every leaf's value first, so it takes a sweep that adds nothing."""
    agent = agents[a]
    _gather_opponent(treeplex, step, agents, a, b, local, tables, t)
    upcoming = _next_policy_rows(step, agents[agent.opponent], b, local, tables, t)
    _sweep(treeplex, step, agent, a, b, local, splat(0), upcoming, t)
    updates.respond_within_forced(
        treeplex,
        tables.forced_probs[agent.seat][local],
        buckets_on(t.boards, b, 1),
        t.work.cf_values,
        t.blocks.legal[step.round, agent.order],
        t.choices.realization[a],
    )


@helper
def _do_task(
    treeplex: Any,
    step: Any,
    agents: Array,
    a: int,
    b: int,
    local: int,
    tables: RoundTables,
    t: Traversal,
) -> None:
    """Agent `a`'s task, on board `b` and block number `local` of the round."""
    agent, block = agents[a], t.blocks.start[step.round] + local
    if agent.is_forced and agent.policy == _BEST_BY_CLASS:
        _respond_within_forced(treeplex, step, agents, a, b, local, tables, t)
    # Before the showdown a sweep leaves the sums as they were, so they can serve the next agent.
    earlier = agents[max(a - 1, 0)]
    if treeplex.showdown or not a or earlier.task == _NOTHING or earlier.opponent != agent.opponent:
        _gather_opponent(treeplex, step, agents, a, b, local, tables, t)
    upcoming = _next_policy_rows(step, agents[agent.opponent], b, local, tables, t)
    board, lanes = board_at(t.boards, b), _weights(step, b, block, t.blocks)
    weight = splat(t.boards.head[b].weight) * lanes
    _sweep(treeplex, step, agent, a, b, local, weight, upcoming, t)
    if agent.has_baselines and step.round > 0:
        baselines.subtract_and_learn(
            treeplex,
            board,
            t.boards.features[b],
            t.choices.realization[a],
            tables.baseline[agent.seat][local],
            weight,
            lanes,
            t.flow.value[a, block],
            by_value(t.work),
        )
    if agent.weighs_own_reach:
        updates.weigh_by_own_reach(
            treeplex,
            board.classes,
            board.hands,
            t.flow.reach[a, block],
            t.work.cf_values,
            t.work.by_slot,
        )
    _update_tables(treeplex, step, agents, a, b, local, tables, t)


@inlined
def _is_idle(agents: Array, reach: Array, block: int) -> bool:
    """Whether nobody learns in a block, and no opponent reaches it."""
    for a in range(len(agents)):
        agent = agents[a]
        if agent.task == _LEARN:
            return False
        if agent.task != _NOTHING and not _unreached(reach[agent.opponent, block]):
            return False
    return True


@helper
def _pass_up(first: Any, step: Any, agents: Array, tables: RoundTables, t: Traversal) -> None:
    """Do every agent's task on a run of sibling boards."""
    for a in range(len(agents)):
        if agents[a].task != _NOTHING and agents[a].onward == a:
            _copy_lanes(t.flow.value[a], packing_after(t.blocks, step.round), 2, 0, step.lines)
    # Boards are the inner loop, so that one block's reach and values stay in the cache.
    for local in range(step.first_block, step.end_block):
        block = t.blocks.start[step.round] + local
        if _is_idle(agents, t.flow.reach, block):
            continue
        for b in range(step.first_board, step.end_board):
            if lowest(splat(0) - _weights(step, b, block, t.blocks)) == 0:  # no lane takes it
                break
            for a in range(len(agents)):
                agent = agents[a]
                if agent.policy > _REGRETS or not (agent.reaches or agent.task != _NOTHING):
                    continue
                if agent.order == 0:
                    _read_policy(first, step, agent, a, b, local, tables, t)
                else:
                    _read_policy(first.opponent, step, agent, a, b, local, tables, t)
            for a in range(len(agents)):
                if agents[a].task != _NOTHING and agents[a].order == 0:
                    _do_task(first, step, agents, a, b, local, tables, t)
                elif agents[a].task != _NOTHING:
                    _do_task(first.opponent, step, agents, a, b, local, tables, t)


@helper
def _respond_by_hand(
    treeplex: Any, step: Any, agents: Array, tables: RoundTables, t: Traversal
) -> None:
    """Add each hand's best value against a fixed opponent, on a run of the last round's boards."""
    agent, opponent = agents[_RESPONDER], agents[agents[_RESPONDER].opponent]
    faced, penalty = t.choices.faced, t.blocks.penalty[step.round, agent.order]
    for local in range(step.first_block, step.end_block):
        block, table = t.blocks.start[step.round] + local, tables.policy[opponent.seat][local]
        reach, value = t.flow.reach[agent.opponent, block], t.flow.value[_RESPONDER, block]
        if _unreached(reach):
            continue
        for b in range(step.first_board, step.end_board):
            board, buckets = board_at(t.boards, b), buckets_on(t.boards, b, opponent.bucketing)
            pay, weight = t.blocks.pay[block, agent.order], t.boards.head[b].weight
            updates.read_plan(treeplex.opponent, table, buckets, faced)
            gather(
                treeplex, board, reach, faced, pay, by_value(t.work), Upcoming(table, buckets[:0])
            )
            upcoming = _next_policy_rows(step, opponent, b, local, tables, t)
            add_best_by_hand(
                treeplex, board, reach, penalty, weight, value, by_value(t.work), upcoming
            )


@kernel
def run_steps(
    early: Any,
    last: Any,
    steps: Array,
    pass_specs: Array,
    all_tables: TableArrays,
    traversal: Traversal,
) -> None:
    """Run `STEP` records in order. With `early` None, the code for earlier rounds is left out."""
    t, every_round = by_reference(traversal), by_reference(all_tables)
    for i in range(len(steps)):
        step = steps[i]
        agents = pass_specs[step.pass_spec, step.round]
        tables = by_reference(round_tables(every_round, step.round))
        if early is not None and step.down:
            for a in range(len(agents) if step.round == 0 else 0):
                for r in range(1, pass_specs.shape[1] if agents[a].has_baselines else 0):
                    baselines.hold(every_round.baseline[2 * r + agents[a].seat])
            _pass_down(early, step, agents, tables, t)
        elif early is not None and step.round < pass_specs.shape[1] - 1:
            _pass_up(early, step, agents, tables, t)
        elif len(agents) <= _RESPONDER or agents[_RESPONDER].policy != _BEST_BY_HAND:
            _pass_up(last, step, agents, tables, t)
        elif agents[_RESPONDER].order == 0:
            _respond_by_hand(last, step, agents, tables, t)
        else:
            _respond_by_hand(last.opponent.responding, step, agents, tables, t)
