"""Gadgets, by which the opponent chooses the hands that it brings to a spot.

Arrays are [root, hand]. `instead` is a counterfactual value that each hand is held to.
"""

import numpy as np

from hulhe.engine.spot.schedule import Learning
from hulhe.runtime.arrays import Array

#: The first choice counts for this many iterations.
_INERTIA = 7.0
#: The share of the way to its logit reply that a range moves in an iteration.
_STEP = 0.15
#: No hand's weight is multiplied or divided by more than e to this power.
_MOST_TILT = 8.0


class LogitGadget:
    """The `expected` range always comes, but tilted towards the hands that beat `instead`.

    A hand's weight is multiplied by e for each `unit` that it gains. This is max-margin solving
    with a soft minimum. It gives up the bound, but presses on where `Gadget` is content to match
    the set values.
    """

    def __init__(self, instead: Array, expected: Array, unit: Array) -> None:
        self._instead, self._expected, self._unit = instead, expected, unit
        self._tilt = np.zeros_like(expected)

    @property
    def reach(self) -> Array:
        """The opponent's, in the next pass. Its sum is that of the expected range."""
        tilted = self._expected * np.exp(self._tilt)
        whole = self._expected.sum(axis=1) / tilted.sum(axis=1).clip(1e-30)
        return np.asarray(tilted * whole[:, None])

    def learn(self, roots: Array, values: Array, learning: Learning, t: int) -> None:
        """Update some roots, from the counterfactual values of coming."""
        gain = (values - self._instead[roots]) / self._unit[roots]
        self._tilt[roots] += _STEP * (gain.clip(-_MOST_TILT, _MOST_TILT) - self._tilt[roots])


class Gadget:
    """Safe re-solving (Burch, Johanson and Bowling 2014), by regret matching.

    With each hand the opponent may *follow* into the spot, or take `instead`. No hand then wins
    more than that, beyond the error of the solve.
    """

    def __init__(self, instead: Array, expected: Array) -> None:
        self._instead, self._regrets = instead, np.zeros((2, *instead.shape))
        self._follows = expected.clip(0, 1)

    @property
    def reach(self) -> Array:
        """The opponent's, in the next pass."""
        return self._follows

    def learn(self, roots: Array, values: Array, learning: Learning, t: int) -> None:
        """Update some roots, from the counterfactual values of following."""
        gain, follows = values - self._instead[roots], self._follows[roots]
        regrets = self._regrets[:, roots]
        if t == 1:
            regrets += _INERTIA * np.abs(gain) * [follows, 1 - follows]
        regrets += [(1 - follows) * gain, -follows * gain]
        regrets *= np.where(regrets > 0, *learning.discounts[t - 1])
        self._regrets[:, roots] = regrets
        follow, stop = regrets.clip(0) + 1e-30
        self._follows[roots] = follow / (follow + stop)
