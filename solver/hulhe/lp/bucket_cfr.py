"""CFR on a `BucketGame`, for models that have transition tables in place of cards."""

from functools import partial

import numpy as np

from hulhe.cfr.regrets import apply_rule
from hulhe.cfr.rules import RegretRule, schedule
from hulhe.cfr.stopping import StopRule, run_until
from hulhe.game.betting import ACTIONS
from hulhe.lp.bucket_game import BucketGame
from hulhe.runtime.arrays import Array

_ITERATIONS_BETWEEN_CHECKS = 25


def solve_by_cfr(game: BucketGame, rule: RegretRule, stop: StopRule) -> list[Array]:
    """The average policy when `stop` says so. Its target is in chips a hand, inside this game."""
    learner = _Learner(game, rule)
    run_until(
        stop,
        learner.advance,
        lambda: float(np.mean(game.best_responses(game.normalised(learner.average)))),
        lambda t: t + _ITERATIONS_BETWEEN_CHECKS,
    )
    return game.normalised(learner.average)


class _Learner:
    def __init__(self, game: BucketGame, rule: RegretRule) -> None:
        self._game, self._rule = game, rule
        self._regret, self.average = game.blank(), game.blank()
        self._legal = [rules.legal.astype(float) for rules in game.betting.rounds]
        self._policy = [
            table + (legal / legal.sum(axis=1, keepdims=True))[:, None]
            for table, legal in zip(game.blank(), self._legal, strict=True)
        ]

    def advance(self, done: int, _: float) -> int:
        t = done + 1
        weight = schedule(self._rule, range(t, t + 1))[2, 0]
        for seat in (0, 1):
            reach = self._game.reaches(self._policy, 1 - seat)
            for r, rules in enumerate(self._game.betting.rounds):
                for index, decision in enumerate(rules.decisions):
                    if rules.actor(decision) == seat:
                        continue
                    for action in rules.actions(decision):
                        played = weight * reach[r][decision + action]
                        self.average[r][:, index, :, ACTIONS.index(action)] += played
            self._game.winnings(seat, reach, partial(self._learn, t))
        return t

    def _learn(self, t: int, round_: int, index: int, values: Array) -> Array:
        regret, policy = self._regret[round_][:, index], self._policy[round_][:, index]
        legal = self._legal[round_][index]
        played, values = policy.copy(), np.nan_to_num(values)
        expected = (policy * values) @ legal
        instant = ((values - expected[..., None]) * legal).reshape(-1, len(ACTIONS))
        sums, weights = apply_rule(self._rule, regret.reshape(instant.shape), instant, legal, t)
        regret[:] = sums.reshape(regret.shape)
        # Evenly, if none is positive.
        positive = np.maximum(weights, 0).reshape(regret.shape) + 1e-100 * legal
        policy[:] = positive / (positive @ legal)[..., None]
        return np.asarray(played)
