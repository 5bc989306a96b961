"""Estimating exploitability from a sample of flops. docs/exploitability.md gives the method."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from hulhe.cards.symmetry import count_orbits
from hulhe.parallel.workers import Workers
from hulhe.response.controls import Controls
from hulhe.response.leaks import followed
from hulhe.response.opening import Opening
from hulhe.response.textures import texture_order
from hulhe.response.walk import Walk
from hulhe.runtime.arrays import Array

#: A few rare flops leak far more than the rest, so the 5% of misses are not split evenly.
_LOW_QUANTILE, _HIGH_QUANTILE = 0.04, 0.99


def can_sample(walk: Walk, flops: int) -> bool:
    """Whether a game has flops to sample, and more than this many."""
    game = walk.game
    if game.rounds == 1 or game.board_cards[0]:
        return False
    return flops < count_orbits(game.deck(walk.symmetric), game.deals(1))


@dataclass(frozen=True)
class Estimate:
    """In chips a hand."""

    by_seat: Array
    interval: tuple[float, float]  #: 95%, for the mean of the seats
    onward: Array  #: [seat, entry, class] the responder's values, with the luck taken out


class Estimator:
    """Picks flops, and turns their results into an estimate."""

    def __init__(self, walk: Walk, openings: list[Opening], workers: Workers) -> None:
        flops = list(walk.flops())
        self.flops = [flops[i] for i in texture_order(np.array([flop.board for flop in flops]))]
        weights = np.array([flop.weight for flop in self.flops])
        self._shares, self._openings = weights / weights.sum(), openings
        #: Turns a flop's result into chips a hand, given that the flop is dealt.
        self.scale = weights.sum() / walk.game.hand_pairs
        boards = np.array([flop.board for flop in self.flops])
        self._controls = Controls(walk, openings, boards, self._shares, workers)

    def pick(self, count: int, seed: int) -> Array:
        """Places in `flops`: one from each of `count` equally likely runs of similar flops."""
        points = (np.arange(count) + np.random.default_rng(seed).random(count)) / count
        return np.searchsorted(self._shares.cumsum()[:-1], points, side="right")

    def estimate(self, picks: Array, sample: Array) -> Estimate:
        """From the picks' scaled [flop, seat, channel, entry, class] results."""
        n, steady = len(picks), sample[:, :, 0] - self._controls.luck(picks, sample[:, :, 0])
        onward = steady.mean(axis=0)
        # A reply chosen on the flops that score it wins too much, and one chosen without them too
        # little. Both are scored as a change from the strategy's own first round.
        gains, own = np.empty((2, 2, n)), np.empty(2)
        for seat, opening in enumerate(self._openings):
            values, followed_values = (
                steady[:, seat],
                opening.value(opening.realization, steady[:, seat]),
            )
            own[seat] = followed_values.mean()
            for end, seen in enumerate((onward[seat], (n * onward[seat] - values) / (n - 1))):
                gains[end, seat] = (
                    opening.value(opening.best_realization(seen), values) - followed_values
                )
        # Luck cancels exactly between the seats when both follow the strategy into the flop.
        leak = followed(self._openings, sample)[:, 0].sum(axis=1)
        high, low = leak + gains.mean(axis=1)
        by_seat = leak.mean() + own - own.mean() + gains.mean(axis=(0, 2))
        interval = max(0.0, _bound(low, _LOW_QUANTILE)), _bound(high, _HIGH_QUANTILE)
        return Estimate(by_seat, interval, onward)


def _bound(scores: Array, quantile: float) -> float:
    """A bound on a mean with one score a stratum. Steps between neighbours give the variance."""
    variance = np.square(np.diff(scores)).mean() / 2 / len(scores)
    return float(scores.mean() + stdtrit(2 * (len(scores) - 1) / 3, quantile) * np.sqrt(variance))
