"""Between a strategy's action probabilities and the engine's tables of leaves.

Probabilities are [entry, decision, bucket, action] for one round, with both seats' decisions in
the order of `Round.decisions` and the actions fold, call, raise.
"""

import numpy as np

from hulhe.engine import formulas
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.game.betting import ACTIONS
from hulhe.runtime.arrays import Array

#: A decision with this share of a table's largest weight is too rare to change any exploitability.
_NEVER_REACHED = 3e-6


def realization_table(
    blocks: Blocks, round_: int, seat: int, probabilities: Array, certain: float = 1
) -> Array:
    """A seat's [block, bucket, leaf, lane] realization weights. `certain` is a probability of 1."""
    treeplex, decisions = blocks.treeplex(round_, seat), blocks.betting.rounds[round_].decisions
    table = blocks.new_table(round_, probabilities.shape[2], treeplex.leaf_count)
    for block, entries in enumerate(blocks.entries[round_]):
        action_probs = [
            probabilities[entries, decisions.index(sequence[:-1]), :, ACTIONS.index(sequence[-1])]
            / np.float32(certain)
            if sequence[:-1] in decisions
            else float(sequence[-1] == "c")
            for sequence in treeplex.sequences
        ]
        for leaf, realization in enumerate(formulas.to_realization(treeplex, action_probs)):
            table[block, :, leaf] = np.transpose(realization)
    return table


def forced_table(blocks: Blocks, round_: int, seat: int, shares: Array) -> Array:
    """A seat's [block, bucket, sequence, lane] forced probabilities. They may sum to under 1."""
    treeplex, decisions = blocks.treeplex(round_, seat), blocks.betting.rounds[round_].decisions
    by_sequence = np.zeros((len(shares), shares.shape[2], treeplex.sequence_count), np.float32)
    for i, sequence in enumerate(treeplex.sequences):
        if sequence[:-1] in decisions:
            by_sequence[..., i] = shares[
                :, decisions.index(sequence[:-1]), :, ACTIONS.index(sequence[-1])
            ]
    return blocks.to_lanes(round_, by_sequence)


def fill_best_plan(blocks: Blocks, round_: int, seat: int, values: Array, out: Array) -> None:
    """Write the realization weights of a best reply, from [block, bucket, leaf, lane] values."""
    treeplex = blocks.treeplex(round_, seat)
    scores = values + blocks.arrays.penalty[round_, blocks.order(round_, seat), : values.shape[2]]
    out.fill(0)
    for group in treeplex.groups:
        best = np.take(group, scores[:, :, group].argmax(axis=2))
        np.put_along_axis(out, best[:, :, None], 1, axis=2)


def fill_probabilities(
    blocks: Blocks,
    round_: int,
    seat: int,
    weights: Array,
    out: Array,
    by_sequence: bool,
    regrets: Array | None = None,
) -> None:
    """Write a seat's decisions in `out`, from [block, bucket, leaf or sequence, lane] weights.

    A decision that is never reached plays by its positive `regrets`. With none, it checks or calls.
    """
    least = 0 if regrets is None else _NEVER_REACHED * weights.max()
    treeplex, rules = blocks.treeplex(round_, seat), blocks.betting.rounds[round_]
    for block, entries in enumerate(blocks.entries[round_]):
        used = entries >= 0
        leaves = np.ascontiguousarray(weights[block].transpose(1, 2, 0)[:, used])
        if by_sequence:
            reach = dict(zip(treeplex.sequences, leaves, strict=True))
        else:
            reach = formulas.sequence_weights(treeplex, list(leaves))
        for index, decision in enumerate(rules.decisions):
            if rules.actor(decision) != seat:
                continue
            shares = np.zeros((len(ACTIONS), *leaves.shape[1:]), np.float32)
            for action in rules.actions(decision):
                shares[ACTIONS.index(action)] = reach[decision + action]
            if regrets is not None and (unreached := shares.sum(axis=0) <= least).any():
                for action in rules.actions(decision):
                    own = regrets[block, :, treeplex.sequences.index(decision + action)].T[used]
                    np.copyto(shares[ACTIONS.index(action)], np.maximum(own, 0), where=unreached)
            passive = "c" if "c" in rules.actions(decision) else rules.actions(decision)[0]
            shares[ACTIONS.index(passive)] += shares.sum(axis=0) == 0
            out[entries[used], index] = np.moveaxis(shares / shares.sum(axis=0), 0, -1)
