"""Papp's betting rules with blurred thresholds, and what actions tell of a hand's strength."""

from functools import lru_cache
from typing import Any

import numpy as np

from hulhe.opponents.contexts import CALL, FOLD, RAISE, Trail, Triple
from hulhe.opponents.frequencies import USUAL
from hulhe.runtime.arrays import Array

#: Strengths that stand for all hands, where no cards are known.
_STRENGTHS = (np.arange(20) + 0.5) / 20
LEAST_WEIGHT = 0.01


def ramp(strength: Array, threshold: float) -> Array:
    """The chance that hands of some strengths clear a blurred threshold.

    The blur narrows near zero too, so that the share of all hands that clear it is 1 - threshold.

    >>> ramp(np.array([0.4, 0.6, 0.68, 0.9]), 0.6).round(2).tolist()
    [0.0, 0.5, 0.75, 1.0]
    """
    blur = max(min(0.4 * (1 - threshold), threshold), 1e-6)
    return np.minimum(np.maximum((strength - threshold + blur) / (2 * blur), 0), 1)


def likelihood(strength: Array, frequencies: Triple, choice: int) -> Array:
    """One entry of each hand's triple, if the weakest hands fold and the strongest raise."""
    if choice == FOLD:
        return 1 - ramp(strength, frequencies[FOLD])
    raises = ramp(strength, 1 - frequencies[RAISE])
    return raises if choice == RAISE else np.maximum(ramp(strength, frequencies[FOLD]) - raises, 0)


@lru_cache(maxsize=2**14)
def strength_weights(trail: Trail) -> Array:
    """The probability of each strength, for a usual player who has acted so."""
    if not trail:
        return np.full(len(_STRENGTHS), 1 / len(_STRENGTHS))
    (round_, owed, choice), weights = trail[-1], strength_weights(trail[:-1])
    if len(trail) > 1 and trail[-2][0] != round_:  # new cards reshuffle the ranking in part
        weights = 0.7 * weights + 0.3 / len(weights)
    weights = weights * np.maximum(likelihood(_STRENGTHS, USUAL[owed], choice), LEAST_WEIGHT)
    return np.asarray(weights / weights.sum())


@lru_cache(maxsize=2**14)
def estimated_strength(trail: Trail) -> float:
    """The mean of those strengths."""
    return float(strength_weights(trail) @ _STRENGTHS)


def thresholds(to_call: Any, pot: Any, level: Any) -> tuple[Any, Any]:
    """The strengths from which the rules call, and raise. Amounts are in bets."""
    calls = (to_call > 0) * (to_call + 1) / (pot + to_call + 2)
    return calls, 0.5 + 0.35 * (to_call > 0) + 0.1 * (level >= 2)


@lru_cache(maxsize=2**16)
def expert_triple(trail: Trail, to_call: float, pot: float, level: float) -> Triple:
    """What the rules do, over all the strengths that a player may have."""
    calls, raises = thresholds(to_call, pot, level)
    weights, shares = strength_weights(trail), (calls, raises - calls, 1 - raises)
    probs = [weights @ likelihood(_STRENGTHS, shares, choice) for choice in (FOLD, CALL, RAISE)]
    fold, call, raise_ = (0.94 * float(prob / sum(probs)) + 0.02 for prob in probs)
    return fold, call, raise_
