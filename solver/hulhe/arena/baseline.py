"""DIVAT's baseline: what a pair of hands is worth if both seats bet them for value.

Billings and Kan (2006) fix thresholds of hand strength for folding and raising. Here they are
blurred, and the cards to come are sampled, not enumerated. Neither can bias an estimate.
"""

from dataclasses import replace
from math import prod

import numpy as np
from scipy.special import expit

from hulhe.abstraction.fitter import build_buckets
from hulhe.abstraction.plans import Abstraction, CardPlan
from hulhe.arena.rollouts import Rollouts, Sampling, through_round
from hulhe.engine.game_tree.blocks import pay_at
from hulhe.game.betting import Round
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.progress import OnProgress

_LEVELS = 64
#: For the first round, middle ones and the last, by raises so far: the percentile of expected
#: hand strength below which a hand folds, and the one above which it raises.
_FOLD_BELOW = ((0.17, 0.07, 0.0, 0.0), (0.0, 0.3, 0.35, 0.35), (0.0, 0.35, 0.45, 0.5))
_RAISE_ABOVE = ((0.17, 0.68, 0.97, 1.0), (0.5, 0.78, 0.92, 0.97), (0.62, 0.87, 0.95, 0.98))
_BLUR = (0.05, 0.05, 0.05)


class Baseline:
    """The baseline ignores the pot, so a value is `stake * lead + later`, for each pair."""

    def __init__(self, game: Game, workers: Workers, progress: OnProgress) -> None:
        by_strength = (CardPlan("ehs", (_LEVELS,)),) * game.rounds
        abstraction = replace(Abstraction.plain(game), cards=by_strength)
        self.game, self._levels = game, build_buckets(abstraction, workers, progress)
        outcomes = []
        for r, levels in enumerate(self._levels.rounds):
            kind = 2 if r == game.rounds - 1 else min(r, 1)
            bounds = levels.stages[0].table[0] if levels else np.arange(_LEVELS - 1)
            outcomes.append(_outcomes(game.betting.rounds[r], kind, _percentiles(bounds)))
        self._outcomes = np.array([outcomes, np.swapaxes(outcomes, 1, 2)], np.float32)
        self._rollouts = Rollouts(self._levels, self._outcomes)
        self._stakes = [np.array(game.betting.stakes(r)) for r in range(game.rounds + 1)]

    def pair_values(
        self, round_: int, boards: Array, hands: list[Array], deals: Array, sampling: Sampling
    ) -> "_EstimatedPairValues":
        """For [case, card] boards, each seat's [case, k] hands, and the numbers of the deals."""
        ahead = self._rollouts.after(round_, boards, hands, deals, sampling)
        first, second = (self._levels.of(round_, boards, own) for own in hands)
        pairs, starts = _LEVELS * first[..., None] + second[:, None], []
        for outcomes, values in zip(self._outcomes[:, round_], ahead, strict=False):
            starts.append(through_round(outcomes.reshape(-1, 4).T.take(pairs, axis=1), *values))
        return _EstimatedPairValues(self._stakes[round_ : round_ + 2], starts, ahead[0])


class _EstimatedPairValues:
    def __init__(
        self, stakes: list[Array], starts: list[tuple[Array, Array]], ahead: Array
    ) -> None:
        self._stakes, self._starts, self._ahead = stakes, starts, ahead

    def start(self, entries: Array) -> Array:
        lead, later = self._starts[0]
        return np.asarray(self._stakes[0][entries, None, None] * lead + later)

    def onward(self, entries: Array) -> Array:
        return np.asarray(self._stakes[1][entries, None, None] * self._ahead[0] + self._ahead[1])

    def before_the_deal(self) -> Array:
        """Values with the same mean as the first round's `start`, but with no luck in them.

        Either seat is as likely to hold the other's cards, so that is the mean of the two ways.
        """
        lead, later = np.mean(self._starts, axis=0)
        return np.asarray(self._stakes[0][0] * lead + later)


def _percentiles(bounds: Array) -> Array:
    """The middle of each level. Where hands tie, a level also covers the empty ones after it."""
    ends = np.append(np.searchsorted(bounds, bounds, side="right") + 0.5, _LEVELS)
    return np.asarray((np.arange(_LEVELS) + ends) / (2 * _LEVELS))


def _outcomes(rules: Round, kind: int, percentiles: Array) -> Array:
    """[seat 0's level, seat 1's, 4] in the order that `through_round` takes."""

    def action_prob(history: str, action: str) -> Array:
        legal, raises = rules.actions(history), min(history.count("r"), 3)
        folds = expit((_FOLD_BELOW[kind][raises] - percentiles) / _BLUR[kind]) * ("f" in legal)
        rises = expit((percentiles - _RAISE_ABOVE[kind][raises]) / _BLUR[kind]) * ("r" in legal)
        own = {"f": folds, "c": (1 - folds) * (1 - rises), "r": (1 - folds) * rises}[action]
        return np.asarray(own if rules.actor(history) else own[:, None])

    outcomes = np.zeros((_LEVELS, _LEVELS, 4))
    for end in rules.ends:
        reach = prod(
            (action_prob(end[:n], a) for n, a in enumerate(end)), start=np.ones(outcomes.shape[:2])
        )
        chips, with_one = pay_at(rules, end, 0, np.array([0, 1]))
        outcomes += reach[..., None] * (
            (with_one - chips, chips, 0, 0) if end.endswith("f") else (0, 0, 1, chips)
        )
    return outcomes
