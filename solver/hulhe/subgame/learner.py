"""Iterations of CFR on a spot's tree, from nothing or from a strategy's play."""

import numpy as np

from hulhe.cfr.rules import DCFR, RegretRule, schedule
from hulhe.engine.spot.filling import fill_from_strategy
from hulhe.engine.spot.schedule import Learning
from hulhe.engine.spot.tree import SpotTree
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.strategy.table import Strategy

#: Early iterations play far from equilibrium, so the average must forget them quickly.
_COLD_RULE = DCFR(1.5, 0, 4)
#: A warm start moves in small steps, so its early iterations are worth keeping.
_WARM_RULE = DCFR(2.3, 0, 1.7)
#: `Learning.inertia` in the last round, in the one before, and in any earlier one. Steps are in
#: inverse proportion to it. A round that moves faster than later ones can follow oscillates.
_INERTIA = (0.4, 0.65, 1.05)
#: A warm start's share of uniform play, by which every decision gets an average.
_TREMBLE = 1e-3
#: See `Learning.common`. It falls after so many iterations, as smaller errors come to matter.
_COMMON, _LAZY_ITERATIONS = 0.045, 40
_MOST_WEIGHT = 1e30


def follow_strategy(
    tree: SpotTree, strategy: Strategy, entries: Array, tremble: float | None, workers: Workers
) -> None:
    """Fill the regrets, or with no `tremble` the average, from each root's entry of a strategy."""
    boards, tables = tree.boards, strategy.contents.tables[tree.boards.round :]

    def buckets_at(depth: int) -> Array:
        every = strategy.buckets.of(boards.round + depth, boards.cards[depth])
        return every.take(boards.hands, axis=1)

    for depth, buckets in enumerate(list(workers.map(buckets_at, tree.depths))):
        ways, stored = tree.betting.entry_count(depth), tables[depth]
        own = np.add.outer(entries * ways, np.arange(ways)).ravel()
        fill_from_strategy(tree.rounds[depth], stored, own, buckets, tremble, workers)


class Learner:
    """Gives each iteration's `Learning`. A `rule` must be one that only discounts."""

    def __init__(self, tree: SpotTree, is_lazy: bool, rule: RegretRule | None = None) -> None:
        self._tree, self._is_lazy, self._rule = tree, is_lazy, rule
        self._inertia, self._discounts = np.zeros(len(tree.rounds)), np.zeros((0, 2))

    def warm_start(self, strategy: Strategy, entries: Array, workers: Workers) -> None:
        """Start as a strategy plays after each root's entry."""
        follow_strategy(self._tree, strategy, entries, _TREMBLE, workers)
        self._inertia = np.take(_INERTIA, self._tree.depths[::-1], mode="clip")

    @property
    def is_warm(self) -> bool:
        """Whether it starts from a strategy."""
        return bool(self._inertia.any())

    def learning(self, t: int) -> Learning:
        """Iterations count from 1."""
        rule = self._rule or (_WARM_RULE if self.is_warm else _COLD_RULE)
        if t > len(self._discounts):
            first = 2 if self.is_warm else 1  # the first discount would halve the warm start
            self._discounts = schedule(rule, range(first, 2 * t + 100))[:2].T.copy()
        common = _COMMON * min(1, _LAZY_ITERATIONS / t) if self._is_lazy else 0.0
        weight = float(rule.discounts(t)[2])
        if not 0 <= weight < _MOST_WEIGHT:
            raise HulheError(
                f"{rule.name} gives iteration {t} a weight of {weight:.3g}, which a spot's tables "
                "cannot hold. Use a smaller gamma, or fewer iterations."
            )
        return Learning(common, self._discounts, weight, self._inertia)
