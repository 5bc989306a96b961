"""Which stems an iteration visits. Rare lines are visited less often, and keep their last values.

A stem earns *credit* at each iteration, by how much play it carries, and a visit costs one. Between
visits its values are scaled by the change in the opponent's reach. All of this depends only on the
stem's own root, so roots that are solved together come out as they would alone.
"""

from typing import NamedTuple

import numpy as np

from hulhe.engine.spot.specs import Flow
from hulhe.jit.decorators import kernel
from hulhe.runtime.arrays import Array

#: One seat's record of a stem. Shares are of the opponent's reach at the root.
VISITS = np.dtype(
    [
        ("count", "i4"),
        ("is_due", "i4"),
        ("credit", "f4"),
        ("share", "f4"),  # smoothed over recent iterations
        ("pending", "f4"),
        ("total", "f4"),  # the opponent's reach at the last visit
    ]
)
_GOLDEN_RATIO = (5**0.5 - 1) / 2


class Pace(NamedTuple):
    """How often stems are visited."""

    #: A stem with this share of the play is always visited, and a rarer one by the square root of
    #: its part of that. With 0, every stem is always visited.
    common: float
    least_rate: float  #: visits an iteration
    stray: float  #: is added to the learner's own share, since it may find a line worth going to
    growth: float  #: a stem is visited at once if the opponent's reach has grown so many times
    power: float
    joint: float
    boost: float
    memory: float  #: how much of a smoothed share is kept at each iteration


class Stems(NamedTuple):
    """Where one round's stems lie."""

    parent: Array  #: [stem] a stem of the round before
    root: Array  #: [stem]


def new_visits(place_in_root: Array) -> Array:
    """`VISITS` records, with credits spread out so that rare stems do not all fall due together."""
    visits = np.zeros(len(place_in_root), VISITS)
    visits["credit"], visits["share"] = place_in_root * _GOLDEN_RATIO % 1, 1
    return visits


@kernel
def choose_stems(
    stems: Stems,
    parent_visits: Array,
    root_totals: Array,
    visits: Array,
    own_visits: Array,
    pace: Pace,
    discounts: Array,
    average_weight: float,
    inertia: float,
    flow: Flow,
    due: Array,
) -> int:
    """Fill `due` with the stems to visit, and return their number. Set each one's update.

    `own_visits` are those of the other seat's passes, which know the learner's own reach.
    `discounts` is [visit, 2], for positive and negative regrets.
    """
    count = 0
    for stem in range(len(visits)):
        seen, total = visits[stem], flow.total[stem]
        is_open = parent_visits[stems.parent[stem]].is_due
        if is_open:
            seen.pending += total
        share = total / max(root_totals[stems.root[stem]], 1e-30) if is_open else 0.0
        kept = pace.memory if seen.count else 0.0
        seen.share = kept * seen.share + (1 - kept) * share
        own = own_visits[stem].share
        play = pace.joint * np.sqrt(own * seen.share) + (1 - pace.joint) * (pace.stray * own + (1 - pace.stray) * seen.share)
        rate = 1.0 if play >= pace.common or not seen.count else max((play / pace.common) ** pace.power, pace.least_rate)
        seen.credit = min(seen.credit + rate, 2.0)
        seen.is_due = is_open and seen.pending > 0 and (seen.credit >= 1 or seen.pending > pace.growth * seen.total)
        if seen.is_due:
            update, row = flow.update[stem], min(seen.count, len(discounts) - 1)
            update.keep_positive, update.keep_negative = discounts[row, 0], discounts[row, 1]
            update.average_weight = average_weight
            update.inertia = 0.0 if seen.count else inertia * max(share, 1e-4) ** -pace.boost
            seen.count, seen.credit, seen.total = seen.count + 1, max(seen.credit - 1, 0), seen.pending
            seen.pending = 0
            due[count], count = stem, count + 1
        flow.carried[stem] = seen.pending > 0
        flow.scale[stem] = total / seen.total if total > 0 and seen.total > 0 else 0.0
    return count
