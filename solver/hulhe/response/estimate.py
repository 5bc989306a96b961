"""Estimating exploitability from a sample of flops."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from hulhe.cards.symmetry import count_orbits
from hulhe.response.opening import Opening
from hulhe.response.textures import texture_order
from hulhe.response.walk import Walk
from hulhe.runtime.arrays import Array
from hulhe.runtime.jobs import Workers
from hulhe.runtime.progress import OnProgress


def can_sample(walk: Walk, flops: int) -> bool:
    """Whether a game has flops to sample, and more than this many."""
    game = walk.game
    if game.rounds == 1 or game.board_cards[0]:
        return False
    return flops < count_orbits(game.deck(walk.symmetric), game.deals(1))


@dataclass(frozen=True)
class Estimate:
    later: Array
    by_seat: Array
    interval: tuple[float, float]


class Estimator:
    def __init__(
        self, walk: Walk, openings: list[Opening], workers: Workers, progress: OnProgress
    ) -> None:
        flops = list(walk.flops())
        self.flops = [flops[i] for i in texture_order(np.array([flop.board for flop in flops]))]
        weights = np.array([flop.weight for flop in self.flops])
        self.shares, self.scale = weights / weights.sum(), weights.sum() / walk.game.hand_pairs
        self._openings = openings

    def pick(self, count: int, seed: int) -> Array:
        points = (np.arange(count) + np.random.default_rng(seed).random(count)) / count
        return np.searchsorted(self.shares.cumsum()[:-1], points, side="right")

    def estimate(self, picks: Array, sample: Array) -> Estimate:
        n, mean = len(picks), sample.mean(axis=0)
        scores = np.empty((2, 2, n))
        for seat, opening in enumerate(self._openings):
            own = sample[:, seat, 0]
            scores[0, seat] = opening.value(opening.best_odds(mean[seat, 0]), own)
            scores[1, seat] = opening.value(
                opening.best_odds((n * mean[seat, 0] - own) / (n - 1)), own
            )
        high, low = scores.mean(axis=1)
        margin = stdtrit(n - 1, 0.975) * low.std(ddof=1) / np.sqrt(n)
        return Estimate(
            mean, scores.mean(axis=(0, 2)), (max(0.0, low.mean() - margin), high.mean() + margin)
        )
