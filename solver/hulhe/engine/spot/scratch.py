"""One thread's working arrays, for both of a spot's kernels."""

import threading
from functools import lru_cache

import numpy as np

from hulhe.cards.deck import CARD_ENTRIES
from hulhe.engine.spot.kernel import Scratch
from hulhe.engine.spot.shared_kernel import SharedScratch
from hulhe.engine.spot.sweeps import Sweep
from hulhe.engine.treeplex import Treeplex
from hulhe.jit.alignment import aligned_zeros
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH

_local = threading.local()


def thread_scratch(widest: Treeplex, hands: int) -> tuple[Scratch, SharedScratch]:
    """For a number of hands, each of which may have a rank of its own.

    Spots share it, since fresh memory is slow to touch. It holds nothing between calls of a kernel.
    """
    if not hasattr(_local, "scratch"):
        _local.scratch = lru_cache(maxsize=4)(_new_scratch)
    return _local.scratch(widest, hands)  # type: ignore[no-any-return]


def _new_scratch(widest: Treeplex, hands: int) -> tuple[Scratch, SharedScratch]:
    def rows(count: int) -> Array:
        return aligned_zeros(count, WIDTH)

    hands, leaves, size = hands + 2 * WIDTH, widest.leaf_count, widest.rows_a_hand
    by_hand = Scratch(
        Sweep(
            lost=rows(hands * size),
            shown=rows(hands * size),
            cf_values=rows(hands * size),
            sums=rows(CARD_ENTRIES * size),
            precise_sums=np.zeros((CARD_ENTRIES, size * WIDTH)),
        ),
        children=np.zeros(widest.continuation_count, np.int64),
        staged=rows(2 * widest.end_count),
        scales=rows(widest.continuation_count),
        by_orbit=np.zeros((hands, 2)),
    )
    by_rank = SharedScratch(
        reach=rows(hands),
        value=rows(hands),
        pay=rows(2 * widest.end_count),
        own_probs=rows(WIDTH * widest.sequence_count),
        plan=rows(WIDTH * leaves),
        rank_mass=rows(WIDTH),
        mass=rows(3 * hands),
        by_slot=rows(3 * hands),
        itself=rows(hands),
        tied=rows(hands * leaves),
        shown=rows(hands * leaves),
        sums=rows(CARD_ENTRIES * leaves),
        by_orbit=by_hand.by_orbit,
        first_groups=np.zeros(WIDTH, np.int64),
        next_groups=np.zeros(WIDTH, np.int64),
    )
    return by_hand, by_rank
