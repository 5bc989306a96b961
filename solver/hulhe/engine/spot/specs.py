"""What the kernels of a spot are given."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from hulhe.runtime.arrays import Array


class Mode(IntEnum):
    """How the seat that is valued plays."""

    LEARN = 0  #: by its regrets, which are updated, as is the opponent's average
    FOLLOW = 1  #: by its table
    RESPOND = 2  #: best, within its locks


#: What a visit does to a stem's tables. Its regrets so far are first multiplied by `scale`, which
#: is how a warm start gets its size.
UPDATE = np.dtype(
    [(name, "f4") for name in ("scale", "keep_positive", "keep_negative", "average_weight")]
)


class Rules(NamedTuple):
    """One seat's betting in one round."""

    legal: Array  #: [sequence, lane] 1 or 0
    penalty: Array  #: [leaf, lane] 0, or hugely negative for an illegal leaf
    pay: Array  #: [entry, end] chips won by a fold, or at stake in a showdown
    ways: Array  #: [template's continuation] its number in this round, or -1
    way_count: int  #: the continuations that this round has


class PlayerTables(NamedTuple):
    """One seat's play in one round. Tables are [[group, sequence], lane]: a run for each group."""

    weights: Array  #: regrets, or the average strategy's sums
    first_group: Array  #: [node] where its groups start
    default: Array  #: [sequence, lane] the probabilities where no weight is positive
    locks: Array  #: [lock, [group, sequence], lane] probabilities, or -1; lock 0 fixes nothing
    lock_of: Array  #: [node]


class Flow(NamedTuple):
    """What passes between rounds, for the seat that is valued. The last stem stays blank."""

    reach: Array  #: [stem, group, lane] the opponent's
    total: Array  #: [stem] the reach that came in this pass, summed over hands
    value: Array  #: [stem, group, lane] counterfactual values, as of the stem's last visit
    scale: Array  #: [stem] what turns those into values against this pass's reach
    carried: Array  #: [stem] 1 if new reach is added to what awaits a visit, or else 0
    update: Array  #: [stem] `UPDATE` records
