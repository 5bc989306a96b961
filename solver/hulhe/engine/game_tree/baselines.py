"""Control variates for sampled boards: most of a hand's luck is taken out of its value.

A *baseline* is a guess at a hand's value on a board, linear in features of its bucket there. The
guess on each sampled board is subtracted, and its mean over all boards is added, so values stay
unbiased however bad the guess is (Schmid et al. 2019). The weights are learnt as the run goes.

`table` is one block's [copy, feature, lane] weights. The `_LEARNING` copy changes at every board.
The `_HELD` copy is what one iteration's guesses use, so it owes nothing to that iteration's cards.
"""

from typing import Any

from hulhe.engine import formulas
from hulhe.engine.game_tree.sweeps import Board, Scratch
from hulhe.jit.decorators import helper
from hulhe.jit.simd import Rows, lowest, put, row, rows, splat, unrolled
from hulhe.runtime.arrays import Array

FEATURES = 6
COPIES = 2
_LEARNING, _HELD = range(COPIES)
#: The share of a board's error that the weights take up.
_RATE = 0.01

_dot = unrolled(formulas.dot)


@helper
def hold(tables: Array) -> None:
    """Begin an iteration, in the tables of all of a round's blocks."""
    for block in range(len(tables)):
        for j in range(FEATURES):
            put(tables, (block, _HELD, j), row(tables, (block, _LEARNING, j)))


@helper
def start_values(table: Array, expected: Array, value: Array) -> None:
    """Set each hand's value to its mean baseline, from its [hand, feature] expected features."""
    for h in range(len(value)):
        mean = splat(0)
        for j in range(FEATURES):
            mean = mean + splat(expected[h, j]) * row(table, (_HELD, j))
        put(value, h, mean)


@helper
def subtract_and_learn(
    treeplex: Any,
    board: Board,
    features: Array,
    realization: Array,
    table: Array,
    weight: Rows,
    learning: Rows,
    value: Array,
    work: Scratch,
) -> None:
    """Take one board's baselines off the values, and move the weights towards what was won.

    It follows a sweep. `learning` is the board's weight among its siblings, in each lane.
    """
    leaves, classes = treeplex.leaf_count, board.classes
    errors, counts = work.by_slot[:FEATURES], work.by_slot[FEATURES:]
    for j in range(FEATURES):
        put(errors, j, splat(0))
        put(counts, j, splat(1))
    for k in range(len(classes) - 1):
        first, end = classes[k].first_hand, classes[k + 1].first_hand
        size, guess = splat(end - first), splat(0)
        for j in range(FEATURES):
            guess = guess + splat(features[k, j]) * row(table, (_HELD, j))
        error = _dot(rows(realization, k, leaves), rows(work.cf_values, k, leaves)) - size * guess
        for j in range(FEATURES):
            put(errors, j, row(errors, j) + splat(features[k, j]) * error)
            put(counts, j, row(counts, j) + splat(features[k, j]) * size)
        guess = weight * guess
        for i in range(first, end):
            put(value, board.hands[i].hand, row(value, board.hands[i].hand) - guess)
    for j in range(FEATURES):
        move = learning * splat(_RATE / lowest(row(counts, j))) * row(errors, j)
        put(table, (_LEARNING, j), row(table, (_LEARNING, j)) + move)
