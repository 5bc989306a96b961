"""CFR on sampled boards: public chance sampling, and CFR against a best response.

An iteration deals a small tree of boards and updates every hand and betting sequence on it
(Johanson, Bard, Lanctot, Gibson and Bowling 2012). Iterations have linear weights.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import prod
from typing import NamedTuple, TypeAlias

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
    learning = learns(1 - seat, opponent=1, onward=0, bucketing=bucketing, is_forced=is_forced)
    replying = AgentSpec.best_responder(1 - seat, opponent=1, onward=0, is_forced=is_forced)
    return [[learning, learner]] * (recipe.game.rounds - 1) + [[replying, learner]]


@dataclass(frozen=True)
class BoardSampler:
    """Deals iterations to runs. `second` has, by round, any other buckets of a layout's two."""

    recipe: Recipe
    scheme: Scheme
    blocks: Blocks
    buckets: Buckets
    second: dict[int, Buckets]

    def train(
        self, runs: Sequence[Trainer], iterations: range, workers: Workers, skipped: int = 0
    ) -> None:
        """Iteration `i` is dealt the cards of number `i + skipped`."""
        hands = len(self.recipe.game.deck().hands) * prod(self.recipe.sampling.boards)
        threads, size = workers.threads, max(1, _HANDS_A_JOB // hands)
        for batch in slices(len(iterations), 4 * size):
            numbers = np.array(iterations[batch])
            parts = np.array_split(numbers, min(len(numbers), max(4, threads)))
            dealt = list(workers.map(partial(self._deal, skipped), parts))

            def learn(run: Trainer, dealt: list[tuple[Array, Layouts]] = dealt) -> None:
                with Workers(max(1, threads // len(runs))) as helpers:
                    for steps, layouts in dealt:
                        run(steps, layouts, helpers)

            workers.run(learn, runs)

    def _bucketings(self, round_: int, boards: Array) -> tuple[Array, Array]:
        rows = self.buckets.of(round_, boards)
        return rows, self.second[round_].of(round_, boards) if round_ in self.second else rows

    def _deal(self, skipped: int, iterations: Array) -> tuple[Array, Layouts]:
        recipe, game = self.recipe, self.recipe.game
        orders = shuffled_decks(game, recipe.seed, iterations + skipped)
        levels = sampled_deals(game, orders, recipe.sampling.boards or (1,) * game.rounds)
        deals = Deals(game, self.blocks, levels, self._bucketings)
        steps = (
            deals.steps(0, range(len(iterations)))
            if game.rounds > 1
            else np.concatenate([deals.single(False, 0, i) for i in range(len(iterations))])
        ).reshape(len(iterations), -1)
        t = iterations[:, None] + 1.0
        steps["regret_weight"], steps["average_weight"], steps["tremble"] = t, t, _TREMBLE
        kept = np.array(recipe.sampling.keep_negative or [self.scheme.keep_negative] * game.rounds)
        steps["keep_negative"], steps["blend"] = kept[steps["round"]], recipe.sampling.blend
        return steps, deals.layouts


def shards(scheme: Scheme, state: State) -> list[State]:
    """Each run's tables: all of them with `pcs`; with `cfr-br`, a seat's and its adversary's."""
    if not scheme.has_adversary:
        return [state]
    return [
        {
            name: {
                key: table
                for key, table in tables.items()
                if (key[1] == seat) != (name == "adversary")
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
    walker, tables = (
        Walker(blocks, game.deck(), pass_specs),
        Tables(regret, regret, shard["average"]),
    )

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
        self.sampler, self._workers = BoardSampler(recipe, scheme, blocks, buckets, second), workers
        self._state = {
            "regret": new_tables(blocks, buckets.counts, RowKind.SEQUENCES),
            "average": new_tables(blocks, buckets.counts, RowKind.LEAVES),
            "adversary": new_tables(blocks, _adversary_counts(recipe, scheme), RowKind.SEQUENCES),
        }
        self._runs = [run_on(self.sampler, shard) for shard in shards(scheme, self._state)]

    def state(self) -> State:
        return self._state

    def probabilities(self) -> list[Array]:
        return average_probabilities(self.sampler.blocks, self._state["average"], self._workers)

    def advance(self, done: int, count: int) -> None:
        self.sampler.train(self._runs, range(done, done + count), self._workers)
