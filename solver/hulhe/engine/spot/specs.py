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


#: What a visit does to a chance node's tables. The regrets so far are first multiplied by `scale`.
#: That is 1, except at the first visit, where it turns a warm start's probabilities into chips.
UPDATE = np.dtype(
    [(name, "f4") for name in ("scale", "keep_positive", "keep_negative", "average_weight")]
)


class SeatBetting(NamedTuple):
    """One seat's betting in one round."""

    legal: Array  #: [sequence, lane] 1 or 0
    penalty: Array  #: [leaf, lane] 0, or hugely negative for an illegal leaf
    #: [entry, end] chips won by a fold, or lost by losing a showdown. With rake, as many columns
    #: follow, with what a tie gains over a loss. A win gains twice that.
    pay: Array
    ways: Array  #: [template's continuation] its number in this round, or -1
    way_count: int  #: the continuations that this round has


class PlayerTables(NamedTuple):
    """One seat's play in one round. Tables are [[group, sequence], lane], group after group."""

    weights: Array  #: regrets, or the average strategy's sums
    first_group: Array  #: [node] where its groups start
    default: Array  #: [sequence, lane] the probabilities where no weight is positive
    locks: Array  #: [lock, [group, sequence], lane] probabilities, or -1; lock 0 fixes nothing
    lock_of: Array  #: [node]


class Flow(NamedTuple):
    """The reach and the values that pass between rounds, for the seat that is valued.

    There is one spare chance node at the end. Continuations that the game lacks lead to it.
    """

    reach: Array  #: [chance node, group, lane] the opponent's
    total: Array  #: [chance node] the reach that came in this pass, summed over hands
    value: Array  #: [chance node, group, lane] counterfactual values, as of the last visit
    scale: Array  #: [chance node] the factor that scales `value` to this pass's reach
    carried: Array  #: [chance node] 1 if `reach` awaits a visit and must be added to, or else 0
    update: Array  #: [chance node] `UPDATE` records


class Groups(NamedTuple):
    """The groups of hands in a pass. A span is its first group and the one after its last."""

    seat: int  #: the seat that is valued
    stored: int  #: those that the tables have
    own: tuple[int, int]  #: the span that is valued
    opponent: tuple[int, int]  #: the span that has any reach


class SeatPass(NamedTuple):
    """All that is one seat's own when it learns in a round."""

    betting: SeatBetting
    regrets: PlayerTables
    average: Array
    groups: Groups
    flow: Flow
