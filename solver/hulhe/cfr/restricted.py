"""Solving against an opponent who is partly held to a model, and otherwise free to do their best.

In a restricted Nash response (Johanson, Zinkevich and Bowling 2007) a hidden coin holds them to it
for a whole hand. In a data-biased response (Johanson and Bowling 2009) a coin is tossed at each
of their decisions, weighted by how often it was seen.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial

from hulhe.abstraction.buckets import Buckets
from hulhe.abstraction.recipe import Recipe
from hulhe.cfr.base import RowKind, State, average_probabilities, new_tables, run_by_blocks
from hulhe.cfr.board_sampler import BoardSampler
from hulhe.cfr.regrets import Regrets, scheduled
from hulhe.cfr.rules import RegretRule, has_own_policy
from hulhe.cfr.sampled import CFR_BR, adversarial_pass
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.conversion import forced_table, realization_table
from hulhe.engine.game_tree.deals import Deals, every_deal
from hulhe.engine.game_tree.layout import Layouts
from hulhe.engine.game_tree.specs import AgentSpec, PassSpec
from hulhe.engine.game_tree.walker import Tables, TableSet, Walker
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.storage.cache import digest
from hulhe.strategy.quantising import scale
from hulhe.strategy.table import Strategy

#: The passes: the seat against its adversary, against the model, and the adversary's reply.
_FREE, _MODEL, _ADVERSARY = range(3)
_learns = partial(AgentSpec.learner, opponent=1, onward=0)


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


def _paired(seat: int, own: TableSet, opponents: TableSet) -> TableSet:
    return opponents | {key: table for key, table in own.items() if key[1] == seat}


class Restricted(ABC):
    """Each seat learns against its own adversary. Call `hold_to` before the first iteration."""

    def __init__(self, recipe: Recipe, buckets: Buckets, blocks: Blocks) -> None:
        self._recipe, self._buckets, self._blocks = recipe, buckets, blocks
        self._average = new_tables(blocks, buckets.counts, RowKind.LEAVES)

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
                    self._held[r, seat] = realization_table(blocks, r, seat, table, scale(table))
                else:
                    trusted = restriction.trust / scale(table) * restriction.confidence[r]
                    self._held[r, seat] = forced_table(blocks, r, seat, table * trusted[..., None])
        self._walkers = [Walker(blocks, game.deck(), self._pass_specs(seat)) for seat in (0, 1)]

    def probabilities(self) -> list[Array]:
        return average_probabilities(self._blocks, self._average, self._workers)

    @abstractmethod
    def state(self) -> State: ...

    @abstractmethod
    def advance(self, done: int, count: int) -> None: ...

    @abstractmethod
    def _pass_specs(self, seat: int) -> list[PassSpec]: ...

    def _against_model(self, seat: int) -> PassSpec:
        return [[_learns(seat), AgentSpec.fixed(1 - seat, bucketing=1)]] * self._recipe.game.rounds

    def _tables(self, seat: int, policy: TableSet, regret: TableSet) -> tuple[Tables, Tables]:
        """For the passes against the adversary, and against the model."""
        return (
            Tables(policy, regret, self._average, forced_probs=self._held),
            Tables(_paired(seat, policy, self._held), regret),
        )

    def _weighted(self, steps: Array) -> tuple[Array, Array]:
        """Steps against the adversary, and against the model."""
        free, modelled = steps.copy(), steps.copy()
        free["regret_weight"] *= 1 - self._model_share
        modelled["regret_weight"] *= self._model_share
        modelled["pass_spec"], modelled["keep_negative"] = _MODEL, 1
        return free, modelled


class SampledRestricted(Restricted):
    """On sampled boards, as `cfr-br` trains."""

    def __init__(self, recipe: Recipe, buckets: Buckets, blocks: Blocks) -> None:
        super().__init__(recipe, buckets, blocks)
        self._regret = new_tables(blocks, buckets.counts, RowKind.SEQUENCES)
        self._adversary = new_tables(blocks, buckets.counts[:-1], RowKind.SEQUENCES)

    def state(self) -> State:
        return {"regret": self._regret, "average": self._average, "adversary": self._adversary}

    def advance(self, done: int, count: int) -> None:
        second = dict.fromkeys(range(self._recipe.game.rounds), self._model)
        sampler = BoardSampler(self._recipe, CFR_BR, self._blocks, self._buckets, second)
        runs = [partial(self._learn, seat) for seat in (0, 1)]
        sampler.train(runs, range(done, done + count), self._workers)

    def _pass_specs(self, seat: int) -> list[PassSpec]:
        return [adversarial_pass(self._recipe, seat, 0, self._is_forced), self._against_model(seat)]

    def _learn(self, seat: int, steps: Array, layouts: Layouts, helpers: Workers) -> None:
        regret = _paired(seat, self._regret, self._adversary)
        walker, tables = self._walkers[seat], self._tables(seat, regret, regret)
        for free, modelled in zip(*self._weighted(steps), strict=True):
            run_by_blocks(walker, free, layouts, tables[_FREE], helpers)
            if self._model_share:
                run_by_blocks(walker, modelled, layouts, tables[_MODEL], helpers)


class FullWidthRestricted(Restricted):
    """On every board, by a regret rule."""

    def __init__(self, recipe: Recipe, buckets: Buckets, blocks: Blocks, rule: RegretRule) -> None:
        super().__init__(recipe, buckets, blocks)
        self._rule, self._instant = rule, new_tables(blocks, buckets.counts, RowKind.SEQUENCES)
        self._own = Regrets(rule, blocks, buckets.counts, self._instant)
        self._adversary = Regrets(rule, blocks, buckets.counts, self._instant)

    def hold_to(self, restriction: Restriction, workers: Workers) -> None:
        super().hold_to(restriction, workers)
        game = self._recipe.game
        levels = every_deal(game, self._buckets.symmetric and self._model.symmetric)
        self._deals = Deals(game, self._blocks, levels, self._bucketings)
        self._steps = self._deals.steps(0, range(len(levels[0].boards)))

    def state(self) -> State:
        own, adversary = self._own, self._adversary
        state = {"regret": own.sums, "average": self._average, "adversary": adversary.sums}
        if has_own_policy(self._rule):
            state |= {"predicted": own.policy, "adversary_predicted": adversary.policy}
        return state

    def advance(self, done: int, count: int) -> None:
        wanted = range(done + 1, done + count + 1)
        for iterations, discounts in scheduled(self._rule, wanted, self._average.values()):
            for seat in (0, 1):
                self._learn(seat, iterations, discounts[2])

    def _bucketings(self, round_: int, boards: Array) -> tuple[Array, Array]:
        return self._buckets.of(round_, boards), self._model.of(round_, boards)

    def _pass_specs(self, seat: int) -> list[PassSpec]:
        rounds, is_forced, waits = self._recipe.game.rounds, self._is_forced, AgentSpec.waiting
        return [
            [[_learns(seat), waits(1 - seat, is_forced=is_forced)]] * rounds,
            self._against_model(seat),
            [[_learns(1 - seat, is_forced=is_forced), waits(seat, averages=True)]] * rounds,
        ]

    def _learn(self, seat: int, iterations: range, weights: Array) -> None:
        walker, layouts = self._walkers[seat], self._deals.layouts
        policy = _paired(seat, self._own.policy, self._adversary.policy)
        tables = self._tables(seat, policy, self._instant)
        (free, modelled), replying = self._weighted(self._steps), self._steps.copy()
        for t, weight in zip(iterations, weights, strict=True):
            walker.run(free, layouts, tables[_FREE])
            if self._model_share:
                walker.run(modelled, layouts, tables[_MODEL])
            self._own.apply(seat, t)
            replying["pass_spec"], replying["average_weight"] = _ADVERSARY, weight
            walker.run(replying, layouts, tables[_FREE])
            self._adversary.apply(1 - seat, t)
