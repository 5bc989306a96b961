"""Kernels that fill a spot's tables, and that copy them out. They take rows of either kind.

`nodes` is [n, 4]: a node's first group, its number of rows, its board, and its entry.
"""

from typing import Any

from hulhe.engine import formulas
from hulhe.engine.spot import formulas as spot_formulas
from hulhe.jit.decorators import helper, kernel
from hulhe.jit.simd import put, row, rows, splat, unrolled, zeros
from hulhe.jit.strided import load, number, store
from hulhe.runtime.arrays import Array, Int
from hulhe.runtime.lanes import WIDTH

_matched = unrolled(formulas.matched)
_rounded = unrolled(spot_formulas.rounded)


@helper
def _groups(count: Int) -> Int:
    return (count - 1) // WIDTH + 1


@kernel
def fill_from_strategy(
    treeplex: Any,
    table: Array,
    nodes: Array,
    source: Array,
    buckets: Array,
    places: Array,
    uniform: Array,
    tremble: float,
    row_weights: Array,
    sequence_weights: Array,
    staged: Array,
) -> None:
    """Write the probabilities of a strategy's [entry, decision, bucket, action] table, weighted.

    `buckets` is [board, row], and `row_weights` is [board, group, lane]. `places` has each
    sequence's decision and action, or -1.
    """
    count, sequences = treeplex.sequence_count, number(treeplex.sequence_count)
    for n in range(len(nodes)):
        first, row_count, board, entry = nodes[n, 0], nodes[n, 1], nodes[n, 2], nodes[n, 3]
        for g in range(_groups(row_count)):
            put(staged, 0, zeros(count))
            own = buckets[board, g * WIDTH : min((g + 1) * WIDTH, row_count)]
            for s in range(sequences):
                if places[s, 1] >= 0:
                    stored, target = source[entry, places[s, 0], :, places[s, 1]], staged[s]
                    for lane in range(len(own)):
                        target[lane] = stored[own[lane]]
            weights, default = rows(staged, 0, count), rows(uniform, 0, count)
            action_probs = _matched(treeplex, weights, default, splat(tremble))
            weighted = row(row_weights, (board, g)) * rows(sequence_weights, 0, count)
            store(table, (first + g) * sequences, 1, weighted * action_probs)


@kernel
def split_rows(
    treeplex: Any,
    shared: Array,
    table: Array,
    nodes: Array,
    shared_nodes: Array,
    rank_of: Array,
    share: Array,
    staged: Array,
) -> None:
    """Give each hand its [board, hand] `share` of its rank's row."""
    count, sequences = treeplex.sequence_count, number(treeplex.sequence_count)
    for n in range(len(nodes)):
        for g in range(_groups(shared_nodes[n, 1])):
            put(staged, g, load(shared, (shared_nodes[n, 0] + g) * sequences, 1, count))
        first, board = nodes[n, 0], nodes[n, 2]
        for h in range(nodes[n, 1]):
            rank, part = rank_of[board, h], share[board, h]
            source, target = rank // WIDTH * sequences, (first + h // WIDTH) * sequences
            for s in range(sequences):
                table[target + s, h & WIDTH - 1] = part * staged[source + s, rank & WIDTH - 1]


@kernel
def round_to_levels(treeplex: Any, table: Array, nodes: Array, levels: Array) -> None:
    """Replace each node's weights by its probabilities times its `levels`, as whole numbers."""
    count, sequences = treeplex.sequence_count, number(treeplex.sequence_count)
    for n in range(len(nodes)):
        for g in range(nodes[n, 0], nodes[n, 0] + _groups(nodes[n, 1])):
            weights = load(table, g * sequences, 1, count)
            action_probs = _matched(treeplex, weights, zeros(count), splat(0))
            store(table, g * sequences, 1, _rounded(splat(levels[n]) * action_probs))


@kernel
def copy_out(
    treeplex: Any,
    table: Array,
    nodes: Array,
    kept: Array,
    order: Array,
    as_is: bool,
    staged: Array,
    out: Array,
) -> None:
    """Write each node's [`kept` sequence, row] probabilities, or with `as_is` its weights.

    Rows are taken in an `order`. A decision that has no weight is all zeros.
    """
    count, sequences, end = treeplex.sequence_count, number(treeplex.sequence_count), 0
    for n in range(len(nodes)):
        groups, row_count = _groups(nodes[n, 1]), nodes[n, 1]
        for g in range(groups):
            weights = load(table, (nodes[n, 0] + g) * sequences, 1, count)
            if not as_is:
                weights = _matched(treeplex, weights, zeros(count), splat(0))
            store(staged, g, groups, weights)
        for s in kept:
            source, target = staged[s * groups :], out[end : end + row_count]
            for k in range(row_count):
                target[k] = source[order[k] // WIDTH, order[k] & WIDTH - 1]
            end += row_count


@kernel
def copy_in(
    treeplex: Any,
    table: Array,
    nodes: Array,
    kept: Array,
    order: Array,
    stored: Array,
    staged: Array,
) -> None:
    """The reverse of `copy_out`."""
    count, sequences, end = treeplex.sequence_count, number(treeplex.sequence_count), 0
    for n in range(len(nodes)):
        for g in range(_groups(nodes[n, 1])):
            put(staged, g, zeros(count))
        for s in kept:
            for k in range(nodes[n, 1]):
                staged[order[k] // WIDTH * sequences + s, order[k] & WIDTH - 1] = stored[end + k]
            end += nodes[n, 1]
        for g in range(_groups(nodes[n, 1])):
            store(table, (nodes[n, 0] + g) * sequences, 1, rows(staged, g, count))
