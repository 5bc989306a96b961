"""The first round, in float64, on top of the flops' results."""

from dataclasses import dataclass

import numpy as np

from hulhe.runtime.arrays import Array


@dataclass(frozen=True)
class FirstRound:
    """One seat's first round. Hand classes run over all roots, and values add up to chips a hand.

    `continuation_values` are [..., entry, class]: what each way into the second round is worth.
    """

    within: Array  #: [class, leaf] won inside the round; hugely negative for an illegal leaf
    allows: Array  #: [entry, leaf] 1 where the leaf can lead there
    realization: Array  #: [class, leaf] how the responder's own strategy plays
    groups: list[list[int]]

    def cf_values(self, continuation_values: Array) -> Array:
        """[..., class, leaf] values."""
        return np.asarray(self.within + continuation_values.swapaxes(-1, -2) @ self.allows)

    def best_realization(self, continuation_values: Array) -> Array:
        """[..., class, leaf] realization weights of the best reply."""
        cf_values = self.cf_values(continuation_values)
        realization = np.zeros_like(cf_values)
        for group in self.groups:
            best = np.take(group, cf_values[..., group].argmax(axis=-1))
            np.put_along_axis(realization, best[..., None], 1, axis=-1)
        return realization

    def value(self, realization: Array, continuation_values: Array) -> Array:
        """What some realization weights win."""
        return np.asarray((realization * self.cf_values(continuation_values)).sum(axis=(-2, -1)))

    def best_value(self, continuation_values: Array) -> float:
        """What the best reply wins."""
        return float(self.value(self.best_realization(continuation_values), continuation_values))

    def reach(self, realization: Array) -> Array:
        """[..., entry, class] probability that some realization weights allow each entry."""
        return self.allows @ realization.swapaxes(-1, -2)


def followed(first_rounds: list[FirstRound], continuation_values: Array) -> Array:
    """[..., deviation, entry] chips won by playing the first round as the strategy does.

    It is the mean over the seats of some [..., seat, deviation, entry, class] values.
    """
    reach = np.array([first.reach(first.realization) for first in first_rounds])
    return np.asarray((continuation_values * reach[:, None]).sum(axis=-1).mean(axis=-3))
