"""Limps in training, for a strategy that does not limp but must have sound play in limped pots.

Left to itself, the first player limps with a few marginal hands, so both seats learn limped pots
for a range that nobody holds. People limp with anything, and that is the range which every tool
assumes there. So in training the first player limps with a share of all hands, and a learner never
by choice: it would hide strong hands among those limps. The result then leaves the limps out.
"""

from dataclasses import replace

import numpy as np

from hulhe.cfr.tuning import Tuning
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.conversion import forced_table
from hulhe.engine.game_tree.specs import PassSpec
from hulhe.engine.game_tree.walker import TableSet
from hulhe.game.betting import ACTIONS
from hulhe.runtime.arrays import Array

_CALL, _RAISE = ACTIONS.index("c"), ACTIONS.index("r")


def apply_to(blocks: Blocks, tuning: Tuning) -> bool:
    """Whether they are asked for, in betting that has a limp. A check after antes is none."""
    return bool(tuning.limps) and blocks.betting.rounds[0].actions("") == ACTIONS


def forced_limps(blocks: Blocks, share: float, buckets: int) -> TableSet:
    """The forced probabilities of the first player, who has so many buckets."""
    rules = blocks.betting.rounds[0]
    shares = np.zeros((1, len(rules.decisions), buckets, len(ACTIONS)), np.float32)
    shares[:, 0, :, _CALL] = share
    return {(0, rules.first_seat): forced_table(blocks, 0, rules.first_seat, shares)}


def with_forced_limps(pass_spec: PassSpec, seat: int) -> PassSpec:
    """The same pass, in which the first player's seat keeps to `forced_limps`."""
    first, *later = pass_spec
    return [[replace(agent, is_forced=agent.seat == seat) for agent in first], *later]


def without_chosen_limps(blocks: Blocks) -> Blocks:
    """The same blocks, but a limp's regret never grows."""
    changed, first = Blocks(blocks.betting), blocks.treeplex(0, blocks.betting.rounds[0].first_seat)
    changed.arrays.legal[0, 0, first.sequences.index("c")] = 0
    return changed


def drop_limps(first_round: Array) -> None:
    """Take the limps out of [entry, decision, bucket, action] probabilities."""
    opening = first_round[0, 0]
    opening[:, _CALL] = 0
    opening[:, _RAISE] += ~opening.any(axis=-1)  # a hand that no iteration has met yet
    opening /= opening.sum(axis=-1, keepdims=True)
