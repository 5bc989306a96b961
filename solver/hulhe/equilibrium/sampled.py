"""CFR on sampled boards: public chance sampling, and CFR against a best response.

An iteration deals a small tree of boards and updates every hand and betting sequence on it
(Johanson, Bard, Lanctot, Gibson and Bowling 2012). Iterations have linear weights.
"""

from dataclasses import dataclass
from functools import partial
from math import prod

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.abstraction.building import adversary_recipe, planned_counts
from hulhe.abstraction.recipe import Recipe
from hulhe.engine.blocks import Blocks
from hulhe.engine.deals import Deals, sampled_deals, shuffled_decks
from hulhe.engine.layout import Layouts
from hulhe.engine.roles import Plays, Role, Task
from hulhe.engine.walker import Tables, TableSet, Walker
from hulhe.equilibrium.learning import average_probabilities, new_tables, run_by_blocks, table_bytes
from hulhe.equilibrium.self_play import alternating_casts
from hulhe.runtime.arrays import Array
from hulhe.runtime.jobs import Workers, slices

METHODS = ("pcs", "cfr-br")

#: Hands, over all leaves, that one job lays out. It bounds memory, and never affects results.
_HANDS_A_JOB = 64_000
#: Every legal action keeps a sliver of probability, so that a reply to it is always defined.
_TREMBLE = 1e-4
#: A negative regret fades at each visit, so that an action dropped on early noise can come back.
_KEEP_NEGATIVE = 0.9


def sampled_bytes(recipe: Recipe, blocks: Blocks) -> int:
    """The memory for the tables."""
    counts = planned_counts(recipe)
    learners = table_bytes(blocks, counts, True) + table_bytes(blocks, counts, False)
    return learners + table_bytes(blocks, _adversary_counts(recipe), True)


def _adversary_counts(recipe: Recipe) -> list[int]:
    """Its buckets in each round where it learns."""
    shared, own = planned_counts(recipe), planned_counts(adversary_recipe(recipe))
    counts = [own[r] if r in dict(recipe.adversary) else one for r, one in enumerate(shared)]
    return counts[:-1] if recipe.method == "cfr-br" else []


def _adversarial_cast(rounds: int, seat: int, blends: bool) -> list[list[Role]]:
    """A learner, and an adversary who learns before the last round and replies best in it.

    This is the hybrid opponent of Johanson, Bard, Burch and Bowling (2012), except that its
    trunk is every round but the last, in buckets.
    """
    learns = partial(Role, plays=Plays.REGRETS, task=Task.LEARN, reaches=True)
    learner = learns(seat, rival=0, onward=1, averages=True, blends=blends)
    learning = learns(1 - seat, rival=1, onward=0, column=1)
    replying = Role(1 - seat, Plays.BEST_BY_CLASS, Task.VALUE, rival=1, onward=0)
    return [[learning, learner]] * (rounds - 1) + [[replying, learner]]


@dataclass(frozen=True)
class _Run:
    """Tables that learn apart from all others."""

    walker: Walker
    tables: Tables


class Sampled:
    """With `pcs` the seats learn against each other. With `cfr-br` each has its own adversary."""

    def __init__(
        self,
        recipe: Recipe,
        buckets: Buckets,
        blocks: Blocks,
        workers: Workers,
        adversary_buckets: Buckets | None = None,
    ) -> None:
        self._recipe, self._buckets, self._blocks, self._workers = recipe, buckets, blocks, workers
        self._adversary_buckets = adversary_buckets
        game, counts = buckets.game, buckets.counts
        self._branching = recipe.boards or (1,) * game.rounds
        self._regret = new_tables(blocks, counts, by_move=True)
        self._average = new_tables(blocks, counts, by_move=False)
        self._adversaries = new_tables(blocks, _adversary_counts(recipe), by_move=True)
        usual = _KEEP_NEGATIVE if recipe.method == "cfr-br" else 1.0
        self._keep_negative = np.array(recipe.keep_negative or [usual] * game.rounds)
        if recipe.method == "pcs":
            self._passes = 2
            walker = Walker(blocks, game.deck(), alternating_casts(game.rounds))
            self._runs = [_Run(walker, Tables(self._regret, self._regret, self._average))]
            return
        self._passes, self._runs = 1, []
        for seat in (0, 1):
            regret = self._adversaries | {
                key: one for key, one in self._regret.items() if key[1] == seat
            }
            cast = _adversarial_cast(game.rounds, seat, blends=recipe.blend > 0)
            walker = Walker(blocks, game.deck(), [cast])
            self._runs.append(_Run(walker, Tables(regret, regret, self._average)))

    def state(self) -> dict[str, TableSet]:
        return {"regret": self._regret, "average": self._average, "adversary": self._adversaries}

    def probabilities(self) -> list[Array]:
        return average_probabilities(self._blocks, self._average, self._workers)

    def advance(self, done: int, count: int) -> None:
        hands = len(self._buckets.game.deck().hands) * prod(self._branching)
        threads, size = self._workers.threads, max(1, _HANDS_A_JOB // hands)
        for batch in slices(count, 4 * size):
            iterations = np.arange(done + batch.start, done + batch.stop)
            parts = np.array_split(iterations, min(len(iterations), max(4, threads)))
            dealt = list(self._workers.map(self._deal, parts))

            def learn(run: _Run, dealt: list[tuple[Array, Layouts]] = dealt) -> None:
                with Workers(max(1, threads // len(self._runs))) as helpers:
                    for steps, layouts in dealt:
                        run_by_blocks(run.walker, steps, layouts, run.tables, helpers)

            self._workers.run(learn, self._runs)

    def _deal(self, iterations: Array) -> tuple[Array, Layouts]:
        def views(round_: int, boards: Array) -> tuple[Array, Array]:
            rows = self._buckets.of(round_, boards)
            if self._adversary_buckets and round_ in dict(self._recipe.adversary):
                return rows, self._adversary_buckets.of(round_, boards)
            return rows, rows

        game, seed = self._buckets.game, self._recipe.seed
        levels = sampled_deals(game, shuffled_decks(game, seed, iterations), self._branching)
        deals = Deals(game, self._blocks, levels, views)
        # [iteration, pass, step]
        steps = (
            deals.steps(0, range(len(iterations)))
            if game.rounds > 1
            else np.concatenate([deals.single(False, 0, i) for i in range(len(iterations))])
        )
        steps = np.repeat(steps.reshape(len(iterations), 1, -1), self._passes, axis=1)
        t = iterations[:, None, None] + 1.0
        steps["cast"] = np.arange(self._passes)[:, None]
        steps["regret_weight"], steps["average_weight"], steps["tremble"] = t, t, _TREMBLE
        steps["keep_negative"] = self._keep_negative[steps["round"]]
        steps["blend"] = self._recipe.blend
        return steps.ravel(), deals.layouts
