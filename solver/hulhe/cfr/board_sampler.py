"""Dealing the iterations of a sampled method: their boards, their weights and their lines.

With `lines`, some iterations walk only the likeliest betting lines. A decision learns only if all
the lines below it were walked, so its regrets are unbiased and need no importance weights: the
share of iterations that it misses scales all its actions alike, which regret matching ignores.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from math import prod
from typing import TypeAlias

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.cfr.baselines import BaselineFeatures
from hulhe.cfr.refinement import Refinement
from hulhe.cfr.tables import State
from hulhe.cfr.tuning import Tuning
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.deals import Deals, sampled_deals
from hulhe.engine.game_tree.layout import Layouts
from hulhe.game.rng import shuffled_decks
from hulhe.parallel.workers import Workers, slices
from hulhe.runtime.arrays import Array

#: Updates tables that learn apart from all others, from [iteration, step] steps.
Trainer: TypeAlias = Callable[[Array, Layouts, Workers], None]

#: Hands, over all leaves, that one job lays out. It bounds memory, and never affects results.
_HANDS_A_JOB = 32_000
#: Every legal action keeps a sliver of probability, so that a reply to it is always defined.
_EXPLORATION = 1e-4


@dataclass(frozen=True)
class BoardSampler:
    """Deals iterations to trainers."""

    tuning: Tuning  #: with `keep_negative` given
    seed: int
    blocks: Blocks
    buckets: Buckets
    second: dict[int, Buckets]  #: by round, any other buckets of a layout's two
    refinement: Refinement
    features: list[Array] | None  #: the `bucket_features`, if there are baselines
    _by_stage: dict[int, BaselineFeatures] = field(default_factory=dict)

    def train(
        self,
        states: Sequence[State],
        trainers: Sequence[Trainer],
        iterations: range,
        workers: Workers,
    ) -> None:
        """Run iterations, splitting the pools in the trainers' `states` where a stage begins."""
        for part in filter(None, self.refinement.cut(iterations)):
            for state in states if part.start in self.refinement.splits else ():
                self.refinement.split(state, self.refinement.stage(part.start))
            self._train_stage(trainers, part, workers)

    def _train_stage(
        self, trainers: Sequence[Trainer], iterations: range, workers: Workers
    ) -> None:
        hands = len(self.buckets.game.deck().hands) * prod(self.tuning.boards)
        size = max(1, _HANDS_A_JOB // hands)
        # The first jobs are small, since nothing can learn while they are dealt.
        first = min(2 * size // 3, len(iterations))
        jobs = [iterations[: first // 2], iterations[first // 2 : first]]
        jobs += [iterations[first:][part] for part in slices(len(iterations) - first, size)]
        deal = partial(self._deal, self._baseline_features(iterations.start))

        def learn(trainer: Trainer, helpers: Workers, dealt: tuple[Array, Layouts]) -> None:
            trainer(*dealt, helpers)

        with ExitStack() as pools:
            each = max(1, workers.threads // len(trainers))
            learners = [partial(learn, own, pools.enter_context(Workers(each))) for own in trainers]
            workers.feed(deal, filter(None, jobs), learners)

    def _baseline_features(self, iteration: int) -> BaselineFeatures | None:
        if not self.features:
            return None
        stage = self.refinement.stage(iteration)
        if stage not in self._by_stage:
            rows_of = partial(self._rows, iteration)
            self._by_stage[stage] = BaselineFeatures(self.buckets, self.features, rows_of)
        return self._by_stage[stage]

    def _rows(self, iteration: int, round_: int, boards: Array) -> Array:
        return self.refinement.pooled(iteration, round_, 0, self.buckets.of(round_, boards))

    def _bucketings(self, iteration: int, round_: int, boards: Array) -> tuple[Array, Array]:
        own, pooled = self.buckets.of(round_, boards), self.refinement.pooled
        second = self.second[round_].of(round_, boards) if round_ in self.second else own
        return pooled(iteration, round_, 0, own), pooled(iteration, round_, 1, second)

    def _deal(self, features: BaselineFeatures | None, job: range) -> tuple[Array, Layouts]:
        tuning, game, iterations = self.tuning, self.buckets.game, np.array(job)
        branching = tuning.boards or (1,) * game.rounds
        levels = sampled_deals(game, shuffled_decks(game, self.seed, iterations), branching)
        deals = Deals(game, self.blocks, levels, partial(self._bucketings, job.start))
        steps = (
            deals.steps(0, range(len(iterations)))
            if game.rounds > 1
            else np.concatenate([deals.single(False, 0, i) for i in range(len(iterations))])
        ).reshape(len(iterations), -1)
        every = self.blocks.betting.entry_count(self.blocks.line_round)
        lines = [count if isinstance(count, int) else every for count in tuning.lines]
        steps["lines"] = np.take(lines or [0], iterations[:, None], mode="wrap")
        t = iterations[:, None] + 1.0 + tuning.start_iterations
        steps["regret_weight"], steps["average_weight"] = t**tuning.regret_power, t
        steps["tremble"], steps["blend"] = _EXPLORATION, tuning.blend
        steps["keep_negative"] = np.take(tuning.keep_negative, steps["round"])
        steps["adversary_keep_negative"] = np.take(
            tuning.adversary_keep_negative or tuning.keep_negative, steps["round"]
        )
        layouts = deals.layouts
        return steps, features.added_to(layouts, levels, branching) if features else layouts
