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
from typing import NamedTuple, TypeAlias

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.abstraction.recipe import Recipe
from hulhe.cfr.base import State
from hulhe.cfr.luck import Luck
from hulhe.cfr.refining import Refinement
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.deals import Deals, sampled_deals
from hulhe.engine.game_tree.layout import Layouts
from hulhe.game.shuffling import shuffled_decks
from hulhe.parallel.workers import Workers, slices
from hulhe.runtime.arrays import Array

#: Updates tables that learn apart from all others, from [iteration, step] steps.
Trainer: TypeAlias = Callable[[Array, Layouts, Workers], None]

#: Hands, over all leaves, that one job lays out. It bounds memory, and never affects results.
_HANDS_A_JOB = 32_000
#: Every legal action keeps a sliver of probability, so that a reply to it is always defined.
_TREMBLE = 1e-4


class Scheme(NamedTuple):
    """Whom each seat learns against."""

    has_adversary: bool  #: its own adversary, and not the other seat
    keep_negative: float  #: unless the recipe says otherwise


class Schedule(NamedTuple):
    """What changes from one iteration to the next, besides the cards."""

    lines: tuple[int, ...]
    refinement: Refinement
    start_iterations: int  #: added to each iteration's weight
    regret_power: float
    features: list[Array] | None  #: the `bucket_features`, if there are baselines


@dataclass(frozen=True)
class BoardSampler:
    """Deals iterations to runs."""

    recipe: Recipe
    scheme: Scheme
    blocks: Blocks
    buckets: Buckets
    second: dict[int, Buckets]  #: by round, any other buckets of a layout's two
    #: Without one, the recipe's keys for it are not used. They suit an equilibrium, and not a
    #: reply to an opponent who may go anywhere, and whose model may change.
    schedule: Schedule | None = None
    _lucks: dict[int, Luck] = field(default_factory=dict)  #: by stage

    def train(
        self, runs: Sequence[Trainer], iterations: range, workers: Workers, skipped: int = 0
    ) -> None:
        """Iteration `i` is dealt the cards of number `i + skipped`. All must be of one stage."""
        hands = len(self.recipe.game.deck().hands) * prod(self.recipe.sampling.boards)
        size = max(1, _HANDS_A_JOB // hands)
        # The first jobs are small, since nothing can learn while they are dealt.
        first = min(2 * size // 3, len(iterations))
        jobs = [iterations[: first // 2], iterations[first // 2 : first]]
        jobs += [iterations[first:][part] for part in slices(len(iterations) - first, size)]
        luck = self._luck(iterations.start) if iterations else None

        def learn(run: Trainer, helpers: Workers, dealt: tuple[Array, Layouts]) -> None:
            run(*dealt, helpers)

        with ExitStack() as pools:
            each = max(1, workers.threads // len(runs))
            learners = [partial(learn, run, pools.enter_context(Workers(each))) for run in runs]
            workers.feed(partial(self._deal, skipped, luck), filter(None, jobs), learners)

    def train_state(
        self,
        state: State,
        runs: Sequence[Trainer],
        iterations: range,
        workers: Workers,
        skipped: int = 0,
    ) -> None:
        """`train` through any stages, splitting the pools in `state` where each begins."""
        assert self.schedule
        refinement = self.schedule.refinement
        for part in refinement.cut(iterations):
            if part and part.start in refinement.splits:
                refinement.split(state, refinement.stage(part.start))
            self.train(runs, part, workers, skipped)

    def _luck(self, iteration: int) -> Luck | None:
        if not (self.schedule and self.schedule.features):
            return None
        stage = self.schedule.refinement.stage(iteration)
        if stage not in self._lucks:
            rows_of = partial(self._rows, iteration)
            self._lucks[stage] = Luck(self.buckets, self.schedule.features, rows_of)
        return self._lucks[stage]

    def _pooled(self, iteration: int, round_: int, bucketing: int, buckets: Array) -> Array:
        if self.schedule:
            return self.schedule.refinement.pooled(iteration, round_, bucketing, buckets)
        return buckets

    def _rows(self, iteration: int, round_: int, boards: Array) -> Array:
        return self._pooled(iteration, round_, 0, self.buckets.of(round_, boards))

    def _bucketings(self, iteration: int, round_: int, boards: Array) -> tuple[Array, Array]:
        own = self.buckets.of(round_, boards)
        second = self.second[round_].of(round_, boards) if round_ in self.second else own
        return self._pooled(iteration, round_, 0, own), self._pooled(iteration, round_, 1, second)

    def _deal(self, skipped: int, luck: Luck | None, job: range) -> tuple[Array, Layouts]:
        recipe, game, iterations = self.recipe, self.recipe.game, np.array(job)
        orders = shuffled_decks(game, recipe.seed, iterations + skipped)
        options = recipe.sampling
        branching = options.boards or (1,) * game.rounds
        levels = sampled_deals(game, orders, branching)
        deals = Deals(game, self.blocks, levels, partial(self._bucketings, job.start))
        steps = (
            deals.steps(0, range(len(iterations)))
            if game.rounds > 1
            else np.concatenate([deals.single(False, 0, i) for i in range(len(iterations))])
        ).reshape(len(iterations), -1)
        t, power, layouts = iterations[:, None] + 1.0, 1.0, deals.layouts
        if self.schedule:
            t, power = t + self.schedule.start_iterations, self.schedule.regret_power
            steps["lines"] = np.take(self.schedule.lines or (0,), iterations[:, None], mode="wrap")
        if luck:
            layouts = luck.added_to(layouts, levels, branching)
        steps["regret_weight"], steps["average_weight"] = t**power, t
        steps["tremble"], steps["blend"] = _TREMBLE, options.blend
        kept = options.keep_negative or (self.scheme.keep_negative,) * game.rounds
        steps["keep_negative"] = np.take(kept, steps["round"])
        steps["adversary_keep_negative"] = np.take(
            options.adversary_keep_negative or kept, steps["round"]
        )
        return steps, layouts
