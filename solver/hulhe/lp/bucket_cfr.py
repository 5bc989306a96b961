"""DCFR on a `BucketGame`, for models that have transition tables in place of cards."""

import time
from itertools import count

import numpy as np

from hulhe.cfr.full_width import discounts_at
from hulhe.game.betting import ACTIONS
from hulhe.lp.bucket_game import BucketGame
from hulhe.runtime.arrays import Array

_ITERATIONS_BETWEEN_CHECKS = 25


def solve_by_cfr(game: BucketGame, gap: float, seconds: float) -> list[Array]:
    """A policy exploitable for at most `gap` chips in this game, or the best that time allows."""
    deadline, learner = time.monotonic() + seconds, _Learner(game)
    for t in count(1):
        learner.iterate(t)
        if t % _ITERATIONS_BETWEEN_CHECKS == 0:
            average = game.normalised(learner.average)
            if np.mean(game.best_responses(average)) <= gap or time.monotonic() > deadline:
                break
    return average


class _Learner:
    def __init__(self, game: BucketGame) -> None:
        self._game, self._regret, self.average = game, game.blank(), game.blank()
        self._legal = [
            np.array([[a in rules.actions(one) for a in ACTIONS] for one in rules.decisions], float)
            for rules in game.betting.rounds
        ]
        self._policy = [
            table + (legal / legal.sum(axis=1, keepdims=True))[:, None]
            for table, legal in zip(game.blank(), self._legal, strict=True)
        ]
        self._keep = (1.0, 1.0)

    def iterate(self, t: int) -> None:
        keep_positive, keep_negative, weight = discounts_at("dcfr", t)
        self._keep = (keep_positive, keep_negative)
        for seat in (0, 1):
            reach = self._game.reaches(self._policy, 1 - seat)
            for r, rules in enumerate(self._game.betting.rounds):
                for index, decision in enumerate(rules.decisions):
                    for action in rules.actions(decision) * (rules.actor(decision) != seat):
                        played = weight * reach[r][decision + action]
                        self.average[r][:, index, :, ACTIONS.index(action)] += played
            self._game.winnings(seat, reach, self._learn)

    def _learn(self, round_: int, index: int, values: Array) -> Array:
        regret, policy = self._regret[round_][:, index], self._policy[round_][:, index]
        legal = self._legal[round_][index]
        expected: Array = (policy * values) @ legal
        regret += (values - expected[..., None]) * legal
        regret *= np.where(regret > 0, *self._keep)
        positive = np.maximum(regret, 0) + 1e-100 * legal  # evenly, if none is positive
        policy[:] = positive / (positive @ legal)[..., None]
        return expected
