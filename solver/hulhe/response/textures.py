"""Kinds of flop, for sampling them evenly and for telling where a strategy leaks."""

import numpy as np

from hulhe.cards.notation import RANKS
from hulhe.runtime.arrays import Array


def _most_alike(values: Array) -> int:
    return int(np.bincount(values).max())


def texture_order(boards: Array) -> Array:
    """An order in which similar flops are neighbours."""
    ranks = np.sort(boards // 4, axis=1)
    paired = [_most_alike(board) for board in ranks]
    suited = [_most_alike(board) for board in boards % 4]
    return np.lexsort((*ranks.T, suited, paired))


def texture_names(board: Array) -> dict[str, str]:
    """What a board is called, by each way of classing boards."""
    ranks = np.sort(board // 4)
    if len(board) != 3:
        return {"highest card": RANKS[ranks[-1]]} if len(board) else {}
    spans = [ranks[2] - ranks[0], *([ranks[1] + 1] if ranks[2] == 12 else [])]
    unpaired = "connected" if min(spans) <= 4 else "unconnected"
    high = RANKS[ranks[2]] if ranks[2] >= RANKS.index("T") else "9 or lower"
    return {
        "suits": ("rainbow", "two-tone", "monotone")[_most_alike(board % 4) - 1],
        "ranks": (unpaired, "paired", "trips")[_most_alike(ranks) - 1],
        "highest card": high,
    }
