"""Rounding a strategy more coarsely where it seldom goes, which makes its file far smaller.

What an opponent gains from an error grows with how often the player's own actions lead to it.
"""

from functools import partial

import numpy as np

from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.walker import TableSet
from hulhe.game.betting import Round
from hulhe.game.round_walk import reach_down
from hulhe.runtime.arrays import Array

_TINY = np.finfo(np.float32).tiny


def entry_reach(blocks: Blocks, round_: int, average: TableSet) -> Array:
    """[seat, entry, bucket] own reach, as a share of that at the bucket's likeliest entry."""
    by_seat = []
    for seat in (0, 1):
        leaves = blocks.treeplex(round_, seat).groups[0]
        by_seat.append(blocks.to_entries(round_, average[round_, seat][:, :, leaves].sum(axis=2)))
    weights = np.array(by_seat)
    return np.asarray(weights / np.maximum(weights.max(axis=1, keepdims=True), _TINY))


def coarsen(rules: Round, probabilities: Array, entering: Array, levels: int) -> None:
    """Round [entry, decision, bucket, action] to about `levels * sqrt(own reach)` steps.

    The number of steps is a power of two, so that few distinct values are left to compress.
    """

    def rounded(table: Array, decision: int, reach: Array) -> Array:
        rows: Array = table[decision]
        steps = np.exp2(np.ceil(np.log2(np.maximum(levels * np.sqrt(reach), 1))))
        folds = np.rint(rows[:, 0] * steps) / steps
        stays = np.rint((rows[:, 0] + rows[:, 1]) * steps) / steps
        rows[:, 0], rows[:, 1], rows[:, 2] = folds, stays - folds, 1 - stays
        return rows

    for entry, table in enumerate(probabilities):
        for seat in (0, 1):
            reach_down(rules, seat, entering[seat, entry], partial(rounded, table))
