"""Rounding probabilities for storage."""

from functools import partial

import numpy as np

from hulhe.game.betting import Round
from hulhe.game.round_walk import reach_down
from hulhe.runtime.arrays import Array

DTYPES = {8: np.uint8, 16: np.uint16, 32: np.float32}

_MOST_UNQUANTISED_ROWS = 2_000_000


def scale(table: Array) -> float:
    """The stored number that means a probability of one."""
    return 1.0 if table.dtype.kind == "f" else float(np.iinfo(table.dtype).max)


def drop_rare_actions(probabilities: Array, threshold: float) -> None:
    """Give the share of each [entry, ..., action] below `threshold` to the other actions."""
    for rows in probabilities if threshold else ():
        rows *= rows >= threshold
        rows /= (rows[..., 0] + rows[..., 1] + rows[..., 2])[..., None]


def quantise(probabilities: Array, bits: int | None) -> Array:
    """[entry, ..., action] in `bits` bits; by default 32 for a small table and 16 for a large one.

    Running totals are rounded, so whole numbers add up exactly and a zero stays zero.
    """
    if bits is None:
        bits = 32 if probabilities.size <= 3 * _MOST_UNQUANTISED_ROWS else 16
    if bits == 32:
        return probabilities.astype(np.float32, copy=False)
    out = np.empty(probabilities.shape, DTYPES[bits])
    certain = np.float32(scale(out))
    for entry, rows in enumerate(probabilities):
        folds = np.rint(rows[..., 0] * certain)
        stays = np.minimum(np.rint((rows[..., 0] + rows[..., 1]) * certain), certain)
        out[entry, ..., 0], out[entry, ..., 1], out[entry, ..., 2] = (
            folds,
            stays - folds,
            certain - stays,
        )
    return out


def coarsen(rules: Round, probabilities: Array, entering: Array, levels: int) -> None:
    """Round [entry, decision, bucket, action] to about `levels * sqrt(own reach)` steps.

    What an opponent gains from an error grows with how often the player's own actions lead to it,
    so rare lines can be coarse, which makes a file far smaller. The number of steps is a power of
    two, so that few distinct values are left to compress.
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
