"""The gadget of safe re-solving (Burch, Johanson and Bowling 2014).

The opponent may hold any hand, and with each may *follow* into the spot or take a set value
instead. No hand then wins more than that value, beyond the error of the solve.
"""

import numpy as np

from hulhe.engine.spot.schedule import Learning
from hulhe.runtime.arrays import Array

#: Beside the expected range, few hands need to follow.
_FIRST_FOLLOWS = 0.02
#: The first choice counts for this many iterations, as the spot's own warm start does.
_INERTIA = 7.0


class Gadget:
    """The opponent's choice, by regret matching. Arrays are [root, hand].

    `instead` is the counterfactual value of not following. If it `keeps_range`, the `expected`
    range always comes, and those that follow join it. That gives up the bound, but is far harder to
    beat than a gadget alone, which is content to match the set values.
    """

    def __init__(self, instead: Array, expected: Array, keeps_range: bool) -> None:
        self._instead, self._regrets = instead, np.zeros((2, *instead.shape))
        self._always = expected if keeps_range else np.zeros_like(expected)
        self._follows = np.full_like(expected, _FIRST_FOLLOWS) if keeps_range else expected

    @property
    def reach(self) -> Array:
        """The opponent's, in the next pass."""
        return np.asarray(self._always + self._follows)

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
