"""Between a strategy's action probabilities and the engine's tables of lines.

Probabilities are [entry, decision, bucket, action] for one round, with both seats' decisions in
the order of `Round.decisions` and the actions fold, call, raise.
"""

import numpy as np

from hulhe.engine import formulas
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.game.betting import ACTIONS
from hulhe.jit.alignment import aligned_zeros
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH


def odds_table(
    blocks: Blocks, round_: int, seat: int, probabilities: Array, one: float = 1
) -> Array:
    """A seat's [block, bucket, line, lane] odds, from probabilities in which `one` is certainty."""
    chain, decisions = blocks.chain(round_, seat), blocks.betting.rounds[round_].decisions
    table = aligned_zeros(blocks.counts[round_], probabilities.shape[2], chain.line_count, WIDTH)
    for block, entries in enumerate(blocks.entries[round_]):
        chances = [
            probabilities[entries, decisions.index(move[:-1]), :, ACTIONS.index(move[-1])]
            / np.float32(one)
            if move[:-1] in decisions
            else float(move[-1] == "c")
            for move in chain.moves
        ]
        for line, odds in enumerate(formulas.line_odds(chain, chances)):
            table[block, :, line] = np.transpose(odds)
    return table


def pin_table(blocks: Blocks, round_: int, seat: int, shares: Array) -> Array:
    """A seat's [block, bucket, move, lane] pins, from probabilities that may sum to less than 1."""
    chain, decisions = blocks.chain(round_, seat), blocks.betting.rounds[round_].decisions
    by_move = np.zeros((len(shares), shares.shape[2], chain.move_count), np.float32)
    for i, move in enumerate(chain.moves):
        if move[:-1] in decisions:
            by_move[..., i] = shares[:, decisions.index(move[:-1]), :, ACTIONS.index(move[-1])]
    return blocks.to_lanes(round_, by_move)


def fill_probabilities(
    blocks: Blocks, round_: int, seat: int, weights: Array, out: Array, by_move: bool
) -> None:
    """Write a seat's decisions in `out`, from [block, bucket, line or move, lane] weights.

    A decision with no weight was never reached, and checks or calls.
    """
    chain, rules = blocks.chain(round_, seat), blocks.betting.rounds[round_]
    for block, entries in enumerate(blocks.entries[round_]):
        used = entries >= 0
        lines = np.ascontiguousarray(weights[block].transpose(1, 2, 0)[:, used])
        if by_move:
            reach = dict(zip(chain.moves, lines, strict=True))
        else:
            reach = formulas.move_odds(chain, list(lines))
        for index, decision in enumerate(rules.decisions):
            if rules.actor(decision) != seat:
                continue
            found = np.zeros((len(ACTIONS), *lines.shape[1:]), np.float32)
            for action in rules.actions(decision):
                found[ACTIONS.index(action)] = reach[decision + action]
            passive = "c" if "c" in rules.actions(decision) else rules.actions(decision)[0]
            found[ACTIONS.index(passive)] += found.sum(axis=0) == 0
            out[entries[used], index] = np.moveaxis(found / found.sum(axis=0), 0, -1)
