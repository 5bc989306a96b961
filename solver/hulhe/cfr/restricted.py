"""Solving against an opponent who is partly held to a model, and otherwise free to do their best.

In a restricted Nash response (Johanson, Zinkevich and Bowling 2007) a hidden coin holds them to it
for a whole hand. In a data-biased response (Johanson and Bowling 2009) a coin is tossed at each
of their decisions, weighted by how often it was seen.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.cfr.baselines import baseline_tables
from hulhe.cfr.regrets import Regrets, scheduled
from hulhe.cfr.rules import RegretRule, has_own_policy
from hulhe.cfr.sampled import adversarial_pass, board_sampler
from hulhe.cfr.tables import (
    RowKind,
    State,
    average_probabilities,
    for_seat,
    new_tables,
    run_by_blocks,
)
from hulhe.cfr.tuning import Tuning
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.conversion import forced_table, realization_table
from hulhe.engine.game_tree.deals import Deals, every_deal
from hulhe.engine.game_tree.layout import Layouts
from hulhe.engine.game_tree.specs import AgentSpec, PassSpec, with_baselines
from hulhe.engine.game_tree.walker import Tables, TableSet, Walker
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.storage.cache import digest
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


class Restricted(ABC):
    """Each seat learns against its own adversary. Call `hold_to` before the first iteration."""

    def __init__(self, buckets: Buckets, blocks: Blocks) -> None:
        self._game, self._buckets, self._blocks = buckets.game, buckets, blocks
        self._average = new_tables(blocks, buckets.counts, RowKind.LEAVES)

    def hold_to(self, restriction: Restriction, workers: Workers) -> None:
        """Go on against another model. What was learnt against the last one fades."""
        blocks, game, model = self._blocks, self._game, restriction.model
        self._workers = workers
        model.buckets.prepare(workers)
        self._model, self._is_forced = model.buckets, restriction.confidence is not None
        self._model_share = 0.0 if self._is_forced else restriction.trust
        self._held: TableSet = {}
        for r in range(game.rounds):
            played = model.round_probs(r, dtype=np.float32)
            if restriction.confidence is not None:
                played *= (restriction.trust * restriction.confidence[r])[..., None]
            as_table = forced_table if self._is_forced else realization_table
            self._held |= {(r, seat): as_table(blocks, r, seat, played) for seat in (0, 1)}
        self._walkers = [Walker(blocks, game.deck(), self._pass_specs(seat)) for seat in (0, 1)]

    @abstractmethod
    def probabilities(self) -> list[Array]: ...

    @abstractmethod
    def state(self) -> State: ...

    @abstractmethod
    def advance(self, done: int, count: int) -> None: ...

    @abstractmethod
    def _pass_specs(self, seat: int) -> list[PassSpec]: ...

    def _against_model(self, seat: int, own_reach: bool = False) -> PassSpec:
        learner = _learns(seat, reaches=own_reach, weighs_own_reach=own_reach)
        return [[learner, AgentSpec.fixed(1 - seat, bucketing=1)]] * self._game.rounds

    def _tables(self, seat: int, policy: TableSet, regret: TableSet) -> tuple[Tables, Tables]:
        """For the passes against the adversary, and against the model."""
        return (
            Tables(policy, regret, self._average, forced_probs=self._held),
            Tables(for_seat(seat, policy, self._held), regret),
        )

    def _weighted(self, steps: Array) -> tuple[Array, Array]:
        """Steps against the adversary, and against the model."""
        free, modelled = steps.copy(), steps.copy()
        free["regret_weight"] *= 1 - self._model_share
        modelled["regret_weight"] *= self._model_share
        modelled["pass_spec"], modelled["keep_negative"] = _MODEL, 1
        return free, modelled


class SampledRestricted(Restricted):
    """On sampled boards, as `cfr-br` trains. The adversary has the learner's buckets."""

    def __init__(self, buckets: Buckets, blocks: Blocks, tuning: Tuning, seed: int) -> None:
        super().__init__(buckets, blocks)
        self._tuning, self._seed = tuning, seed
        self._state = {
            "regret": new_tables(blocks, buckets.counts, RowKind.SEQUENCES),
            "average": self._average,
            "adversary": new_tables(blocks, buckets.counts[:-1], RowKind.SEQUENCES),
        }
        for name in ("baseline", "adversary_baseline", "model_baseline"):
            self._state[name] = baseline_tables(blocks) if tuning.baselines else {}
        #: The last iteration, if pools have learnt since their rows were copied to their buckets.
        self._unspread: int | None = None

    def hold_to(self, restriction: Restriction, workers: Workers) -> None:
        super().hold_to(restriction, workers)
        model = dict.fromkeys(range(self._game.rounds), self._model)
        given = self._tuning, self._seed, self._blocks, self._buckets
        self._sampler = board_sampler(*given, second=model, in_second=())

    def state(self) -> State:
        if self._unspread is not None:
            refinement = self._sampler.refinement
            refinement.spread(self._state, refinement.stage(self._unspread))
            self._unspread = None
        return self._state

    def probabilities(self) -> list[Array]:
        return average_probabilities(self._blocks, self.state()["average"], self._workers)

    def advance(self, done: int, count: int) -> None:
        trainers = [partial(self._learn, seat) for seat in (0, 1)]
        self._sampler.train([self._state], trainers, range(done, done + count), self._workers)
        self._unspread = done + count - 1

    def _pass_specs(self, seat: int) -> list[PassSpec]:
        specs = [
            adversarial_pass(self._game.rounds, self._tuning, seat, 0, self._is_forced),
            self._against_model(seat, self._tuning.own_reach),
        ]
        return [with_baselines(spec) for spec in specs] if self._tuning.baselines else specs

    def _learn(self, seat: int, steps: Array, layouts: Layouts, helpers: Workers) -> None:
        state, walker = self._state, self._walkers[seat]
        regret = for_seat(seat, state["regret"], state["adversary"])
        baselines = for_seat(seat, state["baseline"], state["adversary_baseline"])
        tables = self._tables(seat, regret, regret)
        against_adversary = replace(tables[_FREE], baseline=baselines)
        against_model = replace(tables[_MODEL], baseline=state["model_baseline"])
        for free, modelled in zip(*self._weighted(steps), strict=True):
            run_by_blocks(walker, free, layouts, against_adversary, helpers)
            if self._model_share:
                run_by_blocks(walker, modelled, layouts, against_model, helpers)


class FullWidthRestricted(Restricted):
    """On every board, by a regret rule."""

    def __init__(self, buckets: Buckets, blocks: Blocks, rule: RegretRule) -> None:
        super().__init__(buckets, blocks)
        self._rule, self._instant = rule, new_tables(blocks, buckets.counts, RowKind.SEQUENCES)
        self._own = Regrets(rule, blocks, buckets.counts, self._instant)
        self._adversary = Regrets(rule, blocks, buckets.counts, self._instant)

    def probabilities(self) -> list[Array]:
        regrets = self._own.policy
        return average_probabilities(self._blocks, self._average, self._workers, regrets=regrets)

    def hold_to(self, restriction: Restriction, workers: Workers) -> None:
        super().hold_to(restriction, workers)
        game = self._game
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
        rounds, is_forced, waits = self._game.rounds, self._is_forced, AgentSpec.waiting
        return [
            [[_learns(seat), waits(1 - seat, is_forced=is_forced)]] * rounds,
            self._against_model(seat),
            [[_learns(1 - seat, is_forced=is_forced), waits(seat, averages=True)]] * rounds,
        ]

    def _learn(self, seat: int, iterations: range, weights: Array) -> None:
        walker, layouts = self._walkers[seat], self._deals.layouts
        policy = for_seat(seat, self._own.policy, self._adversary.policy)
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
