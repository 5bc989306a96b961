"""The gadget of safe re-solving (Burch, Johanson and Bowling 2014).

The opponent may hold any hand, and with each may *follow* into the spot or take a set value
instead. No hand then wins more than that value, beyond the error of the solve.
"""

import numpy as np

from hulhe.engine.spot.schedule import Learning
from hulhe.runtime.arrays import Array


class Gadget:
    """The opponent's choice, by regret matching. Arrays are [root, hand].

    `instead` is the counterfactual value of not following, and `start` the first reach.
    """

    def __init__(self, instead: Array, start: Array) -> None:
        self._instead, self.follows = instead, start
        self._regrets = np.zeros((2, *instead.shape))

    def learn(self, roots: Array, values: Array, learning: Learning, t: int) -> None:
        """Update some roots, from the counterfactual values of following."""
        gain, follows = values - self._instead[roots], self.follows[roots]
        regrets = self._regrets[:, roots]
        if t == 1:
            regrets += learning.inertia * np.abs(gain) * [follows, 1 - follows]
        regrets += [(1 - follows) * gain, -follows * gain]
        regrets *= np.where(regrets > 0, *learning.discounts[t - 1])
        self._regrets[:, roots] = regrets
        follow, stop = regrets.clip(0) + 1e-30
        self.follows[roots] = follow / (follow + stop)
