"""What the house takes from a pot."""

from math import inf
from typing import NamedTuple

import numpy as np

from hulhe.game.rules import MAX_CHIPS
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, share


class Rake(NamedTuple):
    """The winner pays it, on the pot without an uncalled bet. In a tie each player pays half."""

    percent: float = 0.0
    cap: float = inf  #: in chips

    def on(self, pot: Array) -> Array:
        """The chips that are taken from some pots.

        >>> Rake(5, 3).on(np.array([40, 80])).tolist()
        [2.0, 3.0]
        """
        return np.asarray(np.minimum(pot * self.percent / 100, self.cap))

    @property
    def is_taken(self) -> bool:
        """Whether it takes anything, so that the game is not zero-sum."""
        return self.percent > 0 and self.cap > 0


NO_RAKE = Rake()


def read_rake(percent: object, cap: object) -> Rake:
    """A user's rake, in percent of the pot, and its cap in chips. Either may be None."""
    if percent is None and cap is not None:
        raise HulheError("A rake cap needs a rake. Give that too, in percent of the pot.")
    return Rake(
        0.0 if percent is None else share("rake, in percent,", percent, 100),
        inf if cap is None else share("rake_cap", cap, MAX_CHIPS),
    )
