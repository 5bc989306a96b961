"""Solving against an opponent who is partly held to a model, and otherwise free to do their best.

In a restricted Nash response (Johanson, Zinkevich and Bowling 2007) a hidden coin holds them to it
for a whole hand. In a data-biased response (Johanson and Bowling 2009) a coin is tossed at each
of their decisions, weighted by how often it was seen.
"""

from dataclasses import dataclass
from functools import partial

from hulhe.abstraction.buckets import Buckets
from hulhe.abstraction.recipe import Recipe
from hulhe.cfr.base import State, average_probabilities, new_tables, run_by_blocks
from hulhe.cfr.full_width import add_discounted, discounts_at
from hulhe.cfr.sampled import BoardSampler, adversarial_pass
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.conversion import forced_table, realization_table
from hulhe.engine.game_tree.deals import Deals, every_deal
from hulhe.engine.game_tree.layout import Layouts
from hulhe.engine.game_tree.specs import AgentSpec, PassSpec
from hulhe.engine.game_tree.walker import Tables, TableSet, Walker
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.storage.cache import digest
from hulhe.strategy.quantising import certainty
from hulhe.strategy.table import Strategy

_FREE, _MODEL, _ADVERSARY = range(3)


@dataclass(frozen=True)
class Restriction:
    """The chance that the opponent plays as `model` does is `trust`."""

    model: Strategy
    trust: float
    #: For a data-biased response: by round, the [entry, decision, bucket] share of that trust.
    confidence: list[Array] | None = None

    @property
    def digest(self) -> str:
        """A name for all of this."""
        return digest(self.model.digest, repr(self.trust), *self.confidence or ())


class Restricted:
    """Each seat learns against its own adversary: on sampled boards with `cfr-br`, else on all."""

    def __init__(
        self,
        recipe: Recipe,
        buckets: Buckets,
        blocks: Blocks,
        workers: Workers,
        restriction: Restriction,
    ) -> None:
        self._recipe, self._buckets, self._blocks = recipe, buckets, blocks
        self._samples, counts = recipe.method == "cfr-br", buckets.counts
        self._regret = new_tables(blocks, counts, by_sequence=True)
        self._average = new_tables(blocks, counts, by_sequence=False)
        self._adversary = new_tables(blocks, counts[:-1] if self._samples else counts, True)
        self._instant_regrets = new_tables(
            blocks, [] if self._samples else counts, by_sequence=True
        )
        self.hold_to(restriction, workers)

    def hold_to(self, restriction: Restriction, workers: Workers) -> None:
        """Go on against another model. What was learnt against the last one fades."""
        blocks, game, model = self._blocks, self._recipe.game, restriction.model
        self._workers = workers
        model.buckets.prepare(workers)
        self._model, self._is_forced = model.buckets, restriction.confidence is not None
        self._model_share = 0.0 if self._is_forced else restriction.trust
        self._held: TableSet = {}
        for r, table in enumerate(model.contents.tables):
            for seat in (0, 1):
                if restriction.confidence is None:
                    self._held[r, seat] = realization_table(
                        blocks, r, seat, table, certainty(table)
                    )
                else:
                    trusted = restriction.trust / certainty(table) * restriction.confidence[r]
                    self._held[r, seat] = forced_table(blocks, r, seat, table * trusted[..., None])
        self._walkers = [Walker(blocks, game.deck(), self._pass_specs(seat)) for seat in (0, 1)]
        if not self._samples:
            levels = every_deal(game, self._buckets.symmetric and model.buckets.symmetric)
            self._deals = Deals(game, blocks, levels, self._bucketings)
            self._steps = self._deals.steps(0, range(len(levels[0].boards)))

    def state(self) -> State:
        return {"regret": self._regret, "average": self._average, "adversary": self._adversary}

    def probabilities(self) -> list[Array]:
        return average_probabilities(self._blocks, self._average, self._workers)

    def advance(self, done: int, count: int) -> None:
        iterations = range(done, done + count)
        if self._samples:
            second = dict.fromkeys(range(self._recipe.game.rounds), self._model)
            runs = [partial(self._on_samples, seat) for seat in (0, 1)]
            sampler = BoardSampler(self._recipe, self._blocks, self._buckets, second)
            sampler.train(runs, iterations, self._workers)
        else:
            for seat in (0, 1):
                self._on_every_board(seat, iterations)

    def _bucketings(self, round_: int, boards: Array) -> tuple[Array, Array]:
        return self._buckets.of(round_, boards), self._model.of(round_, boards)

    def _pass_specs(self, seat: int) -> list[PassSpec]:
        rounds, is_forced = self._recipe.game.rounds, self._is_forced
        learns = partial(AgentSpec.learner, opponent=1, onward=0)
        waits = AgentSpec.waiting
        against_model = [[learns(seat), AgentSpec.fixed(1 - seat, bucketing=1)]] * rounds
        if self._samples:
            return [adversarial_pass(self._recipe, seat, 0, is_forced), against_model]
        return [
            [[learns(seat), waits(1 - seat, is_forced=is_forced)]] * rounds,
            against_model,
            [[learns(1 - seat, is_forced=is_forced), waits(seat, averages=True)]] * rounds,
        ]

    def _tables(self, seat: int) -> tuple[Tables, Tables]:
        """For the passes against the adversary, and against the model."""

        def paired(own: TableSet, opponents: TableSet) -> TableSet:
            return opponents | {key: one for key, one in own.items() if key[1] == seat}

        regret = paired(self._regret, self._adversary)
        instant_regrets = regret if self._samples else self._instant_regrets
        return (
            Tables(regret, instant_regrets, self._average, forced_probs=self._held),
            Tables(paired(self._regret, self._held), instant_regrets),
        )

    def _weighted(self, steps: Array) -> tuple[Array, Array]:
        """Steps against the adversary, and against the model."""
        free, modelled = steps.copy(), steps.copy()
        free["regret_weight"] *= 1 - self._model_share
        modelled["regret_weight"] *= self._model_share
        modelled["pass_spec"], modelled["keep_negative"] = _MODEL, 1
        return free, modelled

    def _on_samples(self, seat: int, steps: Array, layouts: Layouts, helpers: Workers) -> None:
        walker, tables = self._walkers[seat], self._tables(seat)
        for free, modelled in zip(*self._weighted(steps), strict=True):
            run_by_blocks(walker, free, layouts, tables[_FREE], helpers)
            if self._model_share:
                run_by_blocks(walker, modelled, layouts, tables[_MODEL], helpers)

    def _on_every_board(self, seat: int, iterations: range) -> None:
        walker, layouts, tables = self._walkers[seat], self._deals.layouts, self._tables(seat)
        (free, modelled), replying = self._weighted(self._steps), self._steps.copy()
        for t in range(iterations.start + 1, iterations.stop + 1):
            walker.run(free, layouts, tables[_FREE])
            if self._model_share:
                walker.run(modelled, layouts, tables[_MODEL])
            self._apply_instant_regrets(self._regret, seat, t)
            replying["pass_spec"], replying["average_weight"] = (
                _ADVERSARY,
                discounts_at("dcfr", t)[2],
            )
            walker.run(replying, layouts, tables[_FREE])
            self._apply_instant_regrets(self._adversary, 1 - seat, t)

    def _apply_instant_regrets(self, regret: TableSet, seat: int, t: int) -> None:
        for r in range(self._recipe.game.rounds):
            add_discounted(regret[r, seat], self._instant_regrets[r, seat], "dcfr", t)
            self._instant_regrets[r, seat].fill(0)
