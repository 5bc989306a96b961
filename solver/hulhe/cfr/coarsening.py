"""Rounding a strategy more coarsely where it seldom goes, which makes its file far smaller.

What an opponent gains from an error grows with how often the player's own actions lead to it.
"""

import numpy as np

from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.walker import TableSet
from hulhe.game.betting import ACTIONS, Round
from hulhe.runtime.arrays import Array


def entry_reach(blocks: Blocks, round_: int, average: TableSet) -> Array:
    """[seat, entry, bucket] own reach, as a share of that at the bucket's likeliest entry."""
    by_seat = []
    for seat in (0, 1):
        leaves = blocks.treeplex(round_, seat).groups[0]
        weight = blocks.to_entries(round_, average[round_, seat][:, :, leaves].sum(axis=2))
        by_seat.append(weight / np.maximum(weight.max(axis=0), np.finfo(np.float32).tiny))
    return np.array(by_seat)


def coarsen(rules: Round, probabilities: Array, entering: Array, levels: int) -> None:
    """Round [entry, decision, bucket, action] to about `levels * sqrt(own reach)` steps.

    The number of steps is a power of two, so that few distinct values are left to compress.
    """
    for entry, table in enumerate(probabilities):
        reach = {"": entering[:, entry]}
        for rows, decision in zip(table, rules.decisions, strict=True):
            seat = rules.actor(decision)
            wanted = np.maximum(levels * np.sqrt(reach[decision][seat]), 1)
            steps = np.exp2(np.ceil(np.log2(wanted)))
            folds = np.rint(rows[:, 0] * steps) / steps
            stays = np.rint((rows[:, 0] + rows[:, 1]) * steps) / steps
            rows[:, 0], rows[:, 1], rows[:, 2] = folds, stays - folds, 1 - stays
            for action in rules.actions(decision):
                reach[decision + action] = after = reach[decision].copy()
                after[seat] *= rows[:, ACTIONS.index(action)]
