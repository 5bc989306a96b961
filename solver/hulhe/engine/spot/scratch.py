"""One thread's working arrays, for both of a spot's kernels."""

import numpy as np

from hulhe.cards.deck import CARD_ENTRIES
from hulhe.engine.spot.kernel import Scratch
from hulhe.engine.spot.shared_kernel import SharedScratch
from hulhe.engine.spot.sweeps import Sweep
from hulhe.engine.treeplex import Treeplex
from hulhe.jit.alignment import aligned_zeros
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH


def new_scratch(widest: Treeplex, hands: int) -> tuple[Scratch, SharedScratch]:
    """For a number of hands, each of which may have a rank of its own."""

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
        own_probs=rows(hands * widest.sequence_count),
        faced=rows(hands * leaves),
        own_plan=rows(hands * leaves),
        opponent_plan=rows(hands * leaves),
        rank_mass=rows(hands),
        mass=rows(2 * hands),
        by_slot=rows(2 * hands),
        itself=rows(hands),
        lost=rows(hands * leaves),
        shown=rows(hands * leaves),
        sums=rows(CARD_ENTRIES * leaves),
        every=rows(leaves),
        by_orbit=by_hand.by_orbit,
        nodes=np.zeros(WIDTH, np.int64),
        next_groups=np.zeros(WIDTH, np.int64),
    )
    return by_hand, by_rank
