"""CFR on sampled boards: public chance sampling, and CFR against a best response.

An iteration deals a small tree of boards and updates every hand and betting sequence on it
(Johanson, Bard, Lanctot, Gibson and Bowling 2012). The average has linear weights.

With `lines`, some iterations walk only the likeliest betting lines. A decision learns only if all
the lines below it were walked, so its regrets are unbiased and need no importance weights: the
share of iterations that it misses scales all its actions alike, which regret matching ignores.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import prod
from operator import call
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.abstraction.building import adversary_abstraction, planned_counts
from hulhe.abstraction.recipe import Recipe
from hulhe.cfr.base import (
    RowKind,
    State,
    average_probabilities,
    new_tables,
    run_by_blocks,
    table_bytes,
)
from hulhe.cfr.luck import Luck, baseline_tables, bucket_features
from hulhe.cfr.refining import Refinement
from hulhe.cfr.self_play import alternating_passes
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.deals import Deals, sampled_deals
from hulhe.engine.game_tree.layout import Layouts
from hulhe.engine.game_tree.specs import AgentSpec, PassSpec
from hulhe.engine.game_tree.walker import Tables, Walker
from hulhe.game.shuffling import shuffled_decks
from hulhe.parallel.workers import Workers, slices
from hulhe.runtime.arrays import Array

#: Updates tables that learn apart from all others, from [iteration, step] steps.
Trainer: TypeAlias = Callable[[Array, Layouts, Workers], None]

#: Hands, over all leaves, that one job lays out. It bounds memory, and never affects results.
_HANDS_A_JOB = 64_000
#: Every legal action keeps a sliver of probability, so that a reply to it is always defined.
_TREMBLE = 1e-4


class Scheme(NamedTuple):
    """Whom each seat learns against."""

    has_adversary: bool  #: its own adversary, and not the other seat
    keep_negative: float  #: unless the recipe says otherwise


PCS = Scheme(has_adversary=False, keep_negative=1.0)
#: A negative regret fades at each visit, so that an action dropped on early noise can come back.
CFR_BR = Scheme(has_adversary=True, keep_negative=0.9)


class Schedule(NamedTuple):
    """What changes from one iteration to the next, besides the cards."""

    lines: tuple[int, ...]
    refinement: Refinement
    start_iterations: int  #: added to each iteration's weight
    regret_power: float
    features: list[Array] | None  #: the `bucket_features`, if there are baselines


def sampled_bytes(scheme: Scheme, recipe: Recipe, blocks: Blocks) -> int:
    """The memory for the tables."""
    counts = planned_counts(recipe)
    size = table_bytes(blocks, counts, RowKind.SEQUENCES)
    size += table_bytes(blocks, counts, RowKind.LEAVES)
    size += table_bytes(blocks, _adversary_counts(recipe, scheme), RowKind.SEQUENCES)
    return size if recipe.sampling.replicas == 1 else 4 * size


def _adversary_counts(recipe: Recipe, scheme: Scheme) -> list[int]:
    """Its buckets in each round where it learns."""
    if not scheme.has_adversary:
        return []
    shared, own = planned_counts(recipe), planned_counts(adversary_abstraction(recipe))
    has_own = dict(recipe.sampling.adversary)
    return [own[r] if r in has_own else count for r, count in enumerate(shared[:-1])]


def adversarial_pass(
    recipe: Recipe, seat: int, bucketing: int = 1, is_forced: bool = False
) -> PassSpec:
    """A learner, and an adversary who learns before the last round and replies best in it.

    This is the hybrid opponent of Johanson, Bard, Burch and Bowling (2012), except that its
    trunk is every round but the last, in one `bucketing` of the layouts.
    """
    learns = partial(AgentSpec.learner, reaches=True)
    learner = learns(seat, opponent=0, onward=1, averages=True, blends=recipe.sampling.blend > 0)
    learning = learns(
        1 - seat, opponent=1, onward=0, bucketing=bucketing, is_forced=is_forced, is_adversary=True
    )
    replying = AgentSpec.best_responder(1 - seat, opponent=1, onward=0, is_forced=is_forced)
    return [[learning, learner]] * (recipe.game.rounds - 1) + [[replying, learner]]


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
        threads, size = workers.threads, max(1, _HANDS_A_JOB // hands)
        parts = max(4, threads)
        # The first batch is small, since nothing can learn while it is dealt.
        first = min(parts, len(iterations))
        batches = [iterations[:first]]
        batches += [iterations[first:][part] for part in slices(len(iterations) - first, 4 * size)]
        dealt: list[Any] = []

        def learn(run: Trainer, dealt: list[tuple[Array, Layouts]]) -> None:
            with Workers(max(1, threads // len(runs))) as helpers:
                for steps, layouts in dealt:
                    run(steps, layouts, helpers)

        # While a batch is learnt, the next is dealt by whichever thread is free.
        for batch in [*batches, range(0)]:
            shares = [numbers for numbers in np.array_split(batch, parts) if len(numbers)]
            jobs: list[Callable[[], Any]] = [partial(learn, run, dealt) for run in runs]
            jobs += [partial(self._deal, skipped, numbers) for numbers in shares]
            dealt = list(workers.map(call, jobs))[len(runs) :]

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
            if part and self.schedule.features and refinement.stage(part.start) not in self._lucks:
                rows_of = partial(self._own_rows, part.start)
                luck = Luck(self.buckets, self.schedule.features, rows_of)
                self._lucks[refinement.stage(part.start)] = luck
            self.train(runs, part, workers, skipped)

    def _own_rows(self, iteration: int, round_: int, boards: Array) -> Array:
        assert self.schedule
        return self.schedule.refinement.pooled(
            iteration, round_, 0, self.buckets.of(round_, boards)
        )

    def _bucketings(self, iteration: int, round_: int, boards: Array) -> tuple[Array, Array]:
        rows = self.buckets.of(round_, boards)
        second = self.second[round_].of(round_, boards) if round_ in self.second else rows
        if self.schedule:
            pooled = partial(self.schedule.refinement.pooled, iteration, round_)
            return pooled(0, rows), pooled(1, second)
        return rows, second

    def _deal(self, skipped: int, iterations: Array) -> tuple[Array, Layouts]:
        recipe, game = self.recipe, self.recipe.game
        orders = shuffled_decks(game, recipe.seed, iterations + skipped)
        options = recipe.sampling
        branching = options.boards or (1,) * game.rounds
        levels = sampled_deals(game, orders, branching)
        deals = Deals(game, self.blocks, levels, partial(self._bucketings, int(iterations[0])))
        steps = (
            deals.steps(0, range(len(iterations)))
            if game.rounds > 1
            else np.concatenate([deals.single(False, 0, i) for i in range(len(iterations))])
        ).reshape(len(iterations), -1)
        t, power, layouts = iterations[:, None] + 1.0, 1.0, deals.layouts
        if self.schedule:
            t, power = t + self.schedule.start_iterations, self.schedule.regret_power
            steps["lines"] = np.take(self.schedule.lines or (0,), iterations[:, None], mode="wrap")
            if self.schedule.features:
                luck = self._lucks[self.schedule.refinement.stage(int(iterations[0]))]
                layouts = luck.added_to(layouts, levels, branching)
        steps["regret_weight"], steps["average_weight"] = t**power, t
        steps["tremble"], steps["blend"] = _TREMBLE, options.blend
        kept = options.keep_negative or (self.scheme.keep_negative,) * game.rounds
        steps["keep_negative"] = np.take(kept, steps["round"])
        steps["adversary_keep_negative"] = np.take(
            options.adversary_keep_negative or kept, steps["round"]
        )
        return steps, layouts


def shards(scheme: Scheme, state: State) -> list[State]:
    """Each run's tables: all of them with `pcs`; with `cfr-br`, a seat's and its adversary's."""
    if not scheme.has_adversary:
        return [state]
    return [
        {
            name: {
                key: table
                for key, table in tables.items()
                if (key[1] == seat) != name.startswith("adversary")
            }
            for name, tables in state.items()
        }
        for seat in (0, 1)
    ]


def run_on(sampler: BoardSampler, shard: State) -> Trainer:
    """The run that trains one of the `shards`."""
    recipe, blocks = sampler.recipe, sampler.blocks
    game, regret = recipe.game, shard["adversary"] | shard["regret"]
    pass_specs = alternating_passes(game.rounds)
    if sampler.scheme.has_adversary:
        pass_specs = [adversarial_pass(recipe, seat=next(iter(shard["regret"]))[1])]
    baseline = shard["adversary_baseline"] | shard["baseline"]

    def tuned(agent: AgentSpec) -> AgentSpec:
        is_learner = sampler.scheme.has_adversary and agent.averages
        return replace(
            agent,
            has_baselines=bool(baseline and agent.task),
            weighs_own_reach=is_learner and recipe.sampling.own_reach,
        )

    pass_specs = [[list(map(tuned, agents)) for agents in spec] for spec in pass_specs]
    walker = Walker(blocks, game.deck(), pass_specs)
    tables = Tables(regret, regret, shard["average"], baseline=baseline)

    def run(steps: Array, layouts: Layouts, helpers: Workers) -> None:
        passes = np.repeat(steps[:, None], len(pass_specs), axis=1)
        passes["pass_spec"] = np.arange(len(pass_specs))[:, None]
        run_by_blocks(walker, passes.ravel(), layouts, tables, helpers)

    return run


class Sampled:
    """With `pcs` the seats learn against each other. With `cfr-br` each has its own adversary."""

    def __init__(
        self,
        recipe: Recipe,
        scheme: Scheme,
        buckets: Buckets,
        blocks: Blocks,
        workers: Workers,
        adversary_buckets: Buckets | None = None,
    ) -> None:
        second = {r: adversary_buckets for r, _ in recipe.sampling.adversary if adversary_buckets}
        options = recipe.sampling
        self._refinement = Refinement.of(options.refine_at, buckets, second)
        every = blocks.betting.entry_count(blocks.line_round)
        lines = tuple(count if isinstance(count, int) else every for count in options.lines)
        features = bucket_features(buckets) if options.baselines else None
        schedule = Schedule(
            lines, self._refinement, options.start_iterations, options.regret_power, features
        )
        self.sampler = BoardSampler(recipe, scheme, blocks, buckets, second, schedule)
        self._workers = workers
        #: The stage whose pools have learnt since their rows were last copied to their buckets.
        self._unspread: int | None = None
        self._state = {
            "regret": new_tables(blocks, buckets.counts, RowKind.SEQUENCES),
            "average": new_tables(blocks, buckets.counts, RowKind.LEAVES),
            "adversary": new_tables(blocks, _adversary_counts(recipe, scheme), RowKind.SEQUENCES),
            "baseline": baseline_tables(blocks) if features else {},
            "adversary_baseline": baseline_tables(blocks)
            if features and scheme.has_adversary
            else {},
        }
        self._runs = [run_on(self.sampler, shard) for shard in shards(scheme, self._state)]

    def state(self) -> State:
        if self._unspread is not None:
            self._refinement.spread(self._state, self._unspread)
            self._unspread = None
        return self._state

    def probabilities(self) -> list[Array]:
        return average_probabilities(self.sampler.blocks, self.state()["average"], self._workers)

    def advance(self, done: int, count: int) -> None:
        self.sampler.train_state(self._state, self._runs, range(done, done + count), self._workers)
        if count:
            self._unspread = self._refinement.stage(done + count - 1)
