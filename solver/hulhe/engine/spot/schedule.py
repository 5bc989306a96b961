"""Which chance nodes an iteration visits. Rare ones wait, as in lazy CFR (Zhou et al. 2020).

The strategies below a chance node do not change between visits, so its regrets and its average are
linear in the reach. That reach is added up until the next visit, and nothing is lost from either.
Only the values that the round before sees are out of date: they are those of the last visit, scaled
to the new reach.

Only the last round is lazy. A chance node earns *credit* at each iteration, more if it is reached
more often, and a visit costs one credit. This depends only on its own root, so roots that are
solved together come out as they would alone.
"""

from typing import NamedTuple

import numpy as np

from hulhe.engine.spot.specs import Flow
from hulhe.jit.decorators import kernel
from hulhe.runtime.arrays import Array

#: What one seat's passes know of a chance node.
VISITS = np.dtype(
    [
        ("count", "i4"),
        ("is_due", "i4"),
        ("credit", "f4"),
        ("share", "f4"),  # of the opponent's reach at the root, smoothed over recent iterations
        ("pending", "f4"),  # the opponent's reach since the last visit
        ("learnt", "f4"),  # the reach that the last visit learnt from
    ]
)
_GOLDEN_RATIO = (5**0.5 - 1) / 2


class IterationParams(NamedTuple):
    """What one iteration does."""

    discounts: Array  #: [visit, 2] the shares of positive and of negative regrets that are kept
    average_weight: float
    #: [depth] how heavily a warm start counts, or 0 without one. Its regrets are this many times
    #: `ChanceNodes.stakes` for each opposing hand.
    start_weights: Array
    #: In sizing those regrets, this share of the opponent's whole range is added to what arrives.
    start_reach_margin: float
    #: A chance node is visited every time if the geometric mean of the shares of the two ranges
    #: that reach it is at least this.
    common_share: float
    #: A rarer one is visited at a rate that falls as this power of that mean.
    visit_rate_exponent: float
    least_visit_rate: float  #: in visits an iteration
    share_smoothing: float  #: how much of the earlier shares is kept when a new one is averaged in


class ChanceNodes(NamedTuple):
    """Where one round's chance nodes lie."""

    parent: Array  #: [chance node] the one that leads to it, in the round before
    root: Array  #: [chance node]
    stakes: Array  #: [chance node] the chips that a player has in the pot, plus half a bet


def new_visits(place_in_root: Array) -> Array:
    """`VISITS` records. Credits start spread out, so that rare nodes do not fall due together."""
    visits = np.zeros(len(place_in_root), VISITS)
    visits["credit"], visits["share"] = place_in_root * _GOLDEN_RATIO % 1, 1
    return visits


@kernel
def choose_chance_nodes(
    chance_nodes: ChanceNodes,
    parent_visits: Array,
    root_totals: Array,
    visits: Array,
    own_visits: Array,
    params: IterationParams,
    start_weight: float,
    flow: Flow,
    due: Array,
) -> int:
    """Fill `due` with the chance nodes to visit, set their updates, and return their number.

    `own_visits` are those of the other seat's passes, which know the learner's own reach.
    """
    count = 0
    for chance_node in range(len(visits)):
        seen = visits[chance_node]
        is_open = parent_visits[chance_nodes.parent[chance_node]].is_due != 0
        total = flow.total[chance_node] if is_open else 0.0
        at_root = root_totals[chance_nodes.root[chance_node]]
        share = total / max(at_root, 1e-30)
        seen.share = share + (params.share_smoothing * (seen.share - share) if seen.count else 0.0)
        play, rate = np.sqrt(seen.share * own_visits[chance_node].share), 1.0
        if seen.count and play < params.common_share:
            rate = max(
                (play / params.common_share) ** params.visit_rate_exponent, params.least_visit_rate
            )
        seen.pending, seen.credit = seen.pending + total, min(seen.credit + rate, 2.0)
        seen.is_due = is_open and seen.pending > 0 and seen.credit >= 1
        if seen.is_due:
            update, visit = flow.update[chance_node], min(seen.count, len(params.discounts) - 1)
            update.keep_positive = params.discounts[visit, 0]
            update.keep_negative = params.discounts[visit, 1]
            update.average_weight = params.average_weight
            opposing = total + params.start_reach_margin * at_root
            size = start_weight * chance_nodes.stakes[chance_node] * opposing
            update.scale = 1.0 if seen.count else size
            seen.count, seen.credit = seen.count + 1, seen.credit - 1
            seen.learnt, seen.pending = seen.pending, 0
            due[count], count = chance_node, count + 1
        flow.carried[chance_node] = seen.pending > 0
        flow.scale[chance_node] = total / seen.learnt if total > 0 and seen.learnt > 0 else 0.0
    return count
