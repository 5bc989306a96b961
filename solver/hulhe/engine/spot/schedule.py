"""Which stems an iteration visits: rare lines less often, as in lazy CFR (Zhou et al. 2020).

A stem's strategies stand still between visits, so its regrets and its average are linear in the
reach. That reach is added up until the next visit, and nothing is lost from either. Only the values
that its parent sees are out of date: they are those of the last visit, scaled to the new reach.

Only the last round is lazy. A stem earns *credit* at each iteration, by how much play it carries,
and a visit costs one. This depends only on its own root, so roots that are solved together come out
as they would alone.
"""

from typing import NamedTuple

import numpy as np

from hulhe.engine.spot.specs import Flow
from hulhe.jit.decorators import kernel
from hulhe.runtime.arrays import Array

#: What one seat's passes know of a stem.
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
#: A responder steers into rare lines, so visits fall off more slowly than the play does.
_RATE_EXPONENT, _LEAST_RATE = 0.7, 1 / 16
_SHARE_KEPT = 0.7
#: A warm start's regrets are sized for this much more of the opponent's range than comes at first.
#: With less, play on a rare line swings wildly when more hands try it.
_STRAY_SHARE = 0.09


class Learning(NamedTuple):
    """What one iteration does."""

    #: A stem is always visited if the geometric mean of the seats' shares is at least this.
    common: float
    discounts: Array  #: [visit, 2] what is kept of positive and of negative regrets
    average_weight: float
    #: By depth, a warm start's regrets for each opposing hand, in `Stems.stakes`; 0 without one.
    inertia: Array


class Stems(NamedTuple):
    """Where one round's stems lie."""

    parent: Array  #: [stem] a stem of the round before
    root: Array  #: [stem]
    stakes: Array  #: [stem] the chips that a player has in the pot, and half a bet more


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
    learning: Learning,
    inertia: float,
    flow: Flow,
    due: Array,
) -> int:
    """Fill `due` with the stems to visit, and return their number. Set each one's update.

    `own_visits` are those of the other seat's passes, which know the learner's own reach.
    """
    count = 0
    for stem in range(len(visits)):
        seen, is_open = visits[stem], parent_visits[stems.parent[stem]].is_due != 0
        total = flow.total[stem] if is_open else 0.0
        at_root = root_totals[stems.root[stem]]
        share = total / max(at_root, 1e-30)
        seen.share = share + (_SHARE_KEPT * (seen.share - share) if seen.count else 0.0)
        play, rate = np.sqrt(seen.share * own_visits[stem].share), 1.0
        if seen.count and play < learning.common:
            rate = max((play / learning.common) ** _RATE_EXPONENT, _LEAST_RATE)
        seen.pending, seen.credit = seen.pending + total, min(seen.credit + rate, 2.0)
        seen.is_due = is_open and seen.pending > 0 and seen.credit >= 1
        if seen.is_due:
            update, visit = flow.update[stem], min(seen.count, len(learning.discounts) - 1)
            update.keep_positive = learning.discounts[visit, 0]
            update.keep_negative = learning.discounts[visit, 1]
            update.average_weight = learning.average_weight
            size = inertia * stems.stakes[stem] * (total + _STRAY_SHARE * at_root)
            update.scale = 1.0 if seen.count else size
            seen.count, seen.credit = seen.count + 1, seen.credit - 1
            seen.learnt, seen.pending = seen.pending, 0
            due[count], count = stem, count + 1
        flow.carried[stem] = seen.pending > 0
        flow.scale[stem] = total / seen.learnt if total > 0 and seen.learnt > 0 else 0.0
    return count
