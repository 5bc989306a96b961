"""CFR on sampled boards: public chance sampling, and CFR against a best response.

An iteration deals a small tree of boards and updates every hand and betting sequence on it
(Johanson, Bard, Lanctot, Gibson and Bowling 2012). The average has linear weights.
"""

from functools import partial

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.abstraction.building import adversary_abstraction, planned_counts
from hulhe.abstraction.recipe import Recipe
from hulhe.cfr import limps
from hulhe.cfr.base import (
    RowKind,
    State,
    average_probabilities,
    new_tables,
    run_by_blocks,
    table_bytes,
)
from hulhe.cfr.board_sampler import BoardSampler, Schedule, Scheme, Trainer
from hulhe.cfr.luck import baseline_tables, bucket_features
from hulhe.cfr.refining import Refinement
from hulhe.cfr.self_play import alternating_passes
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.layout import Layouts
from hulhe.engine.game_tree.specs import AgentSpec, PassSpec, with_baselines
from hulhe.engine.game_tree.walker import Tables, TableSet, Walker
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array

PCS = Scheme(has_adversary=False, keep_negative=1.0)
#: A negative regret fades at each visit, so that an action dropped on early noise can come back.
CFR_BR = Scheme(has_adversary=True, keep_negative=0.9)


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
    recipe: Recipe, seat: int, bucketing: int = 1, is_forced: bool = False, own_reach: bool = False
) -> PassSpec:
    """A learner, and an adversary who learns before the last round and replies best in it.

    This is the hybrid opponent of Johanson, Bard, Burch and Bowling (2012), except that its
    trunk is every round but the last, in one `bucketing` of the layouts.
    """
    learns = partial(AgentSpec.learner, reaches=True)
    blends = recipe.sampling.blend > 0
    learner = learns(
        seat, opponent=0, onward=1, averages=True, blends=blends, weighs_own_reach=own_reach
    )
    learning = learns(
        1 - seat, opponent=1, onward=0, bucketing=bucketing, is_forced=is_forced, is_adversary=True
    )
    replying = AgentSpec.best_responder(1 - seat, opponent=1, onward=0, is_forced=is_forced)
    return [[learning, learner]] * (recipe.game.rounds - 1) + [[replying, learner]]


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
    _, seat = next(iter(shard["regret"]))
    if sampler.scheme.has_adversary:
        pass_specs = [adversarial_pass(recipe, seat, own_reach=recipe.sampling.own_reach)]
    baseline = shard["adversary_baseline"] | shard["baseline"]
    if baseline:
        pass_specs = [with_baselines(spec) for spec in pass_specs]
    forced: TableSet = {}
    if share := recipe.sampling.limps:
        first = blocks.betting.rounds[0].first_seat
        forced = limps.forced_limps(blocks, share, regret[0, first].shape[1])
        pass_specs = [limps.with_forced_limps(spec, first) for spec in pass_specs]
        if (0, first) in shard["regret"]:
            blocks = limps.without_chosen_limps(blocks)
    walker = Walker(blocks, game.deck(), pass_specs)
    tables = Tables(regret, regret, shard["average"], forced_probs=forced, baseline=baseline)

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
        tables = average_probabilities(self.sampler.blocks, self.state()["average"], self._workers)
        if self.sampler.recipe.sampling.limps:
            limps.drop_limps(tables[0])
        return tables

    def advance(self, done: int, count: int) -> None:
        self.sampler.train_state(self._state, self._runs, range(done, done + count), self._workers)
        if count:
            self._unspread = self._refinement.stage(done + count - 1)
