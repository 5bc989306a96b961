"""The arrays that the kernel works on, and its views of one round and of one board."""

from typing import NamedTuple

from hulhe.engine.game_tree.blocks import BlockArrays
from hulhe.engine.game_tree.layout import Layouts
from hulhe.engine.game_tree.sweeps import Board, Scratch
from hulhe.jit.decorators import accessor, inlined
from hulhe.runtime.arrays import Array


class TableArrays(NamedTuple):
    """The fields of `Tables`, each a tuple of arrays that is indexed by `2 * round + seat`."""

    policy: tuple[Array, ...]
    regret: tuple[Array, ...]
    strategy_sum: tuple[Array, ...]
    value_sum: tuple[Array, ...]
    forced_probs: tuple[Array, ...]
    baseline: tuple[Array, ...]


class Flow(NamedTuple):
    """What passes between rounds, as [agent, block, hand, lane]."""

    reach: Array
    value: Array


class Choices(NamedTuple):
    """How each agent plays on the board in hand, as [agent, a run of rows for each class, lane]."""

    action_probs: Array  #: by sequence
    realization: Array  #: by leaf
    faced: Array  #: one agent's plan as its opponent faces it, when blended or replied to by hand


class Traversal(NamedTuple):
    """All that a step reads and writes."""

    blocks: BlockArrays
    boards: Layouts
    flow: Flow
    choices: Choices
    work: Scratch


class RoundTables(NamedTuple):
    """One round's part of `TableArrays`, by seat."""

    policy: tuple[Array, Array]
    regret: tuple[Array, Array]
    strategy_sum: tuple[Array, Array]
    value_sum: tuple[Array, Array]
    forced_probs: tuple[Array, Array]
    baseline: tuple[Array, Array]
    next_baseline: tuple[Array, Array]  #: the round after's, if there is one


@inlined
def round_tables(tables: TableArrays, r: int) -> RoundTables:
    later = min(r + 1, len(tables.baseline) // 2 - 1)
    return RoundTables(
        (tables.policy[2 * r], tables.policy[2 * r + 1]),
        (tables.regret[2 * r], tables.regret[2 * r + 1]),
        (tables.strategy_sum[2 * r], tables.strategy_sum[2 * r + 1]),
        (tables.value_sum[2 * r], tables.value_sum[2 * r + 1]),
        (tables.forced_probs[2 * r], tables.forced_probs[2 * r + 1]),
        (tables.baseline[2 * r], tables.baseline[2 * r + 1]),
        (tables.baseline[2 * later], tables.baseline[2 * later + 1]),
    )


@accessor
def buckets_on(boards: Layouts, b: int, bucketing: int) -> Array:
    """Each plan's bucket."""
    return boards.buckets[b, bucketing, : boards.head[b].plans]


@inlined
def board_at(boards: Layouts, b: int) -> Board:
    head = boards.head[b]
    classes = boards.classes[b, : head.classes + 1]
    return Board(
        head.plans,
        boards.ties[b, : head.ties + 1],
        classes,
        boards.hands[b],
        boards.pairs[b],
        boards.slots[b, : classes[head.classes].first_slot],
        boards.cards[b, : head.cards],
        boards.by_card[b],
    )


@accessor
def packing_after(blocks: BlockArrays, r: int) -> Array:
    return blocks.packing[blocks.packing_start[r] : blocks.packing_start[r + 1]]
