"""Going on from a long sampled run of which only the strategy is left, and not the checkpoint."""

import numpy as np

from hulhe.cfr.warm_start import Inertia
from hulhe.game.betting import Betting
from hulhe.runtime.arrays import Array

#: An adversary goes everywhere, so each of its actions is taken to have this probability.
_STEERING = 0.55


def inertia_after(iterations: int) -> Inertia:
    """The size of the regrets' noise, and of the average, after linearly weighted iterations."""
    return Inertia(iterations**1.5 / 2, iterations**2 / 2)


def steered_pots(betting: Betting, round_: int) -> Array:
    """[entry, decision] chips in the pot, times the chance that an adversary plays that way."""
    rules = betting.rounds[round_]
    pots = np.empty((betting.entry_count(round_), len(rules.decisions)), np.float32)
    entries = zip(betting.entries(round_), betting.stakes(round_), strict=True)
    for entry, (earlier, stake) in enumerate(entries):
        for index, decision in enumerate(rules.decisions):
            rounds = zip(betting.rounds, (earlier + decision).split("/"), strict=False)
            actors = [at.actor(actions[:i]) for at, actions in rounds for i in range(len(actions))]
            steered = _STEERING ** actors.count(1 - rules.actor(decision))
            pots[entry, index] = steered * (2 * stake + sum(rules.paid(decision)))
    return pots
