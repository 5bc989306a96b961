"""The play of `search-flop` before the flop.

The blueprint's allows for its own mistakes after the flop, which a search does not make.
`scripts/experiments/improve_preflop.py` writes the file.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from hulhe.runtime.arrays import Array
from hulhe.strategy.table import Strategy

#: A line for each decision and each of the blueprint's buckets: their names, then the play.
PREFLOP_FILE = Path(__file__).with_name("preflop.csv")


def read_preflop() -> Array:
    """[line, action] probabilities."""
    return np.loadtxt(PREFLOP_FILE, delimiter=",", skiprows=1, usecols=(2, 3, 4))


def with_preflop(strategy: Strategy, action_probs: Array) -> Strategy:
    """The same strategy, but with [decision and bucket, action] play in its first round."""
    first, *later = strategy.contents.tables
    own = (action_probs / action_probs.sum(axis=-1, keepdims=True)).astype(np.float32)
    contents = replace(strategy.contents, tables=[own.reshape(first.shape), *later])
    return Strategy(strategy.name, contents)
