"""How the iterations on a spot's tree start, and the parameters of each."""

import numpy as np

from hulhe.cfr.rules import DCFR, RegretRule, schedule
from hulhe.engine.spot.filling import fill_from_strategy
from hulhe.engine.spot.schedule import IterationParams
from hulhe.engine.spot.specs import UPDATE
from hulhe.engine.spot.tree import SpotTree
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.spots.tuning import TUNING
from hulhe.strategy.table import Strategy

#: With a larger weight for one iteration, the average's 32-bit sums could overflow.
_MOST_AVERAGE_WEIGHT = 1e30


def follow_strategy(
    tree: SpotTree, strategy: Strategy, entries: Array, tremble: float | None, workers: Workers
) -> None:
    """Make a tree play as a strategy does, after the entry that `entries` gives for each root.

    With a `tremble` the play goes into the regrets, as a warm start. Without, it is the average.
    """
    boards = tree.boards

    def buckets_at(depth: int) -> Array:
        every = strategy.buckets.of(boards.round + depth, boards.cards[depth])
        return every.take(boards.hands, axis=1)

    for depth, buckets in enumerate(list(workers.map(buckets_at, tree.depths))):
        ways = tree.betting.entry_count(depth)
        own = np.add.outer(entries * ways, np.arange(ways)).ravel()
        stored = strategy.stored(boards.round + depth, own)
        fill_from_strategy(
            tree.rounds[depth], stored, own, buckets, tremble, TUNING.start_action_share, workers
        )


class Learner:
    """Chooses the parameters of each iteration on a tree. A `rule` must only discount."""

    def __init__(self, tree: SpotTree, is_lazy: bool, rule: RegretRule | None = None) -> None:
        self._tree, self._is_lazy, self._rule = tree, is_lazy, rule
        self._start_weights, self._discounts = np.zeros(len(tree.rounds)), np.zeros((0, 2))
        self._weights = np.zeros(0)

    def warm_start(self, strategy: Strategy, entries: Array, workers: Workers) -> None:
        """Start as a strategy plays after each root's entry."""
        follow_strategy(self._tree, strategy, entries, TUNING.start_tremble, workers)
        self._start_weights = np.take(TUNING.start_weights, self._tree.depths[::-1], mode="clip")

    @property
    def is_warm(self) -> bool:
        """Whether it starts from a strategy."""
        return bool(self._start_weights.any())

    def params(self, t: int) -> IterationParams:
        """The parameters of iteration `t`, counted from 1."""
        weight = float(self._average_weights(range(t, t + 1))[0])
        common = TUNING.common_share * min(1, TUNING.lazy_iterations / t) if self._is_lazy else 0.0
        return IterationParams(
            discounts=self._discounts,
            average_weight=weight,
            start_weights=self._start_weights,
            start_reach_margin=TUNING.start_reach_margin,
            common_share=common,
            visit_rate_exponent=TUNING.visit_rate_exponent,
            least_visit_rate=TUNING.least_visit_rate,
            share_smoothing=TUNING.share_smoothing,
        )

    def updates(self, iterations: range) -> Array:
        """What some iterations from a cold start do to a root, as `UPDATE` records."""
        updates = np.ones(len(iterations), UPDATE)
        updates["average_weight"] = self._average_weights(iterations)
        kept = self._discounts[iterations.start - 1 : iterations.stop - 1]
        updates["keep_positive"], updates["keep_negative"] = kept.T
        return updates

    def _average_weights(self, iterations: range) -> Array:
        """It also extends the discounts to those iterations."""
        if iterations.stop > len(self._weights):
            table = schedule(self._used_rule, range(1, 2 * iterations.stop + 100))
            # The first discount would halve a warm start.
            self._discounts, self._weights = table[:2, int(self.is_warm) :].T.copy(), table[2]
        weights = self._weights[iterations.start - 1 : iterations.stop - 1]
        for t, weight in zip(iterations, weights.tolist(), strict=True):
            if not 0 <= weight < _MOST_AVERAGE_WEIGHT:
                raise HulheError(
                    f"{self._used_rule.name} gives iteration {t} a weight of {weight:.3g}, which a "
                    "spot's tables cannot hold. Use a smaller gamma, or fewer iterations."
                )
        return weights

    @property
    def _used_rule(self) -> RegretRule:
        exponents = TUNING.warm_exponents if self.is_warm else TUNING.cold_exponents
        return self._rule or DCFR(*exponents)
