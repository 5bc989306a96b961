"""Adding up every flop."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hulhe.parallel.workers import Workers
from hulhe.response.journal import Journal
from hulhe.response.walk import Flop, Walk
from hulhe.runtime.arrays import Array

_GOLDEN_RATIO = (5**0.5 - 1) / 2


class Added(NamedTuple):
    """One more flop is in the total."""

    done: int
    total: int
    flop: Flop
    share: float  #: its probability, with its suit images
    values: Array  #: its result in chips a hand, given that it is dealt
    seen: float  #: the probability of all flops so far


def add_up_flops(walk: Walk, journal: Journal, workers: Workers, later: Array) -> Iterator[Added]:
    """Add each flop's result into float64 [seat, channel, entry, class], in chips a hand.

    The order is fixed, and scattered so that every prefix is a fair sample.
    """
    flops = list(walk.flops())
    flops = [flops[i] for i in np.argsort(np.arange(len(flops)) * _GOLDEN_RATIO % 1, kind="stable")]
    weights = [flop.weight * walk.roots[flop.root].weight for flop in flops]
    starts, whole, seen = np.cumsum([0, *(root.classes for root in walk.roots)]), sum(weights), 0.0
    for i, (flop, result) in enumerate(zip(flops, journal.results(flops, workers), strict=True)):
        share, values = weights[i] / whole, result.astype(np.float64) * whole / walk.game.hand_pairs
        later[..., starts[flop.root] : starts[flop.root + 1]] += share * values
        seen += share
        yield Added(i + 1, len(flops), flop, share, values, seen)
