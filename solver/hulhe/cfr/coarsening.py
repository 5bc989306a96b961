"""Rounding a strategy more coarsely where it seldom goes, which makes its file far smaller.

What an opponent gains from an error grows with how often the player's own actions lead to it.
"""

import numpy as np

from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.walker import TableSet
from hulhe.game.betting import ACTIONS, Round
from hulhe.runtime.arrays import Array

#: An opponent who looks for leaks is taken to try any action at least this often.
_STEERING = 0.2
_TINY = np.finfo(np.float32).tiny


def _entry_weights(blocks: Blocks, round_: int, average: TableSet) -> Array:
    """[seat, entry, bucket] weights, in proportion to a seat's own reach."""
    weights = []
    for seat in (0, 1):
        leaves = blocks.treeplex(round_, seat).groups[0]
        weights.append(blocks.to_entries(round_, average[round_, seat][:, :, leaves].sum(axis=2)))
    return np.array(weights)


def entry_reach(blocks: Blocks, round_: int, average: TableSet) -> Array:
    """[seat, entry, bucket] own reach, as a share of that at the bucket's likeliest entry."""
    weights = _entry_weights(blocks, round_, average)
    return np.asarray(weights / np.maximum(weights.max(axis=1, keepdims=True), _TINY))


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


def drop_rare_raises(
    blocks: Blocks, probabilities: list[Array], average: TableSet, least_reach: float
) -> None:
    """Turn into calls the raises before the last round that hardly any hand of play meets.

    A raise's reach is the chance that the player's own actions lead through it, times the chance
    that the opponent's lead to it. The lines behind a dropped raise cost a best response nothing.
    """
    entering = np.ones((1, 2, 2))  # [entry, seat, own or as an opponent might steer]
    for r, (rules, table) in enumerate(
        zip(blocks.betting.rounds[:-1], probabilities, strict=False)
    ):
        weights = _entry_weights(blocks, r, average)
        onward = [
            _drop_in_entry(rules, rows, weights[:, entry], entering[entry], least_reach)
            for entry, rows in enumerate(table)
        ]
        entering = np.concatenate(onward)


def _drop_in_entry(
    rules: Round, table: Array, weights: Array, entering: Array, least_reach: float
) -> Array:
    """From [seat, bucket] weights. Returns the reach of each continuation, shaped as `entering`."""
    ranges, reach = {"": weights}, {"": entering}
    for rows, decision in zip(table, rules.decisions, strict=True):
        seat, legal = rules.actor(decision), rules.actions(decision)
        held = ranges[decision][seat] / max(ranges[decision][seat].sum(), _TINY)
        chance = reach[decision][seat, 0] * (held @ rows[:, 2]) * reach[decision][1 - seat, 1]
        if chance < least_reach and "c" in legal:
            rows[:, 1] += rows[:, 2]
            rows[:, 2] = 0
        for action in legal:
            played = rows[:, ACTIONS.index(action)]
            ranges[decision + action] = ranges[decision].copy()
            ranges[decision + action][seat] *= played
            reach[decision + action] = reach[decision].copy()
            reach[decision + action][seat] *= held @ played, max(held @ played, _STEERING)
    return np.array([reach[end] for end in rules.continuations])
