"""CFR-BR on every board (Johanson, Bard, Burch and Bowling 2012).

Each seat learns against its own adversary, who by default sees every card and may take every
action. With perfect recall, the average converges to the least exploitable strategy that the
seat's abstraction can hold.

The adversary is the paper's hybrid: it learns by regrets in a *trunk* of rounds, and plays an exact
best response after them. Every trunk has the same limit. With none it is the paper's first
algorithm, whose error falls only as the root of the iterations. With every round in
the trunk it falls far faster.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.abstraction.seats import SeatBuckets, row_counts
from hulhe.cfr.regrets import Regrets, scheduled
from hulhe.cfr.rules import DCFR
from hulhe.cfr.tables import RowKind, State, average_probabilities, for_seat, new_tables
from hulhe.engine.game_tree.blocks import Blocks, masks
from hulhe.engine.game_tree.conversion import fill_best_plan
from hulhe.engine.game_tree.deals import Deals, every_deal
from hulhe.engine.game_tree.specs import AgentSpec, PassSpec, Policy, Task
from hulhe.engine.game_tree.walker import Tables, Walker
from hulhe.game.betting import Betting
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array

RULE = DCFR()


class _Walk(NamedTuple):
    """One seat and its adversary."""

    walker: Walker
    deals: Deals
    tables: Tables


def _passes(seat: int, trunk: int, rounds: int) -> list[PassSpec]:
    """The adversary's pass, and then the learner's."""
    other, rest = 1 - seat, rounds - trunk
    learns = AgentSpec.learner(other, opponent=1, onward=0, bucketing=1)
    responds = replace(learns, policy=Policy.BEST_BY_CLASS, task=Task.SUM_VALUES)
    waits = replace(AgentSpec.waiting(other), bucketing=1)
    averaging = AgentSpec.waiting(seat, averages=True)
    learner = AgentSpec.learner(seat, opponent=1, onward=0)
    return [
        [[learns, averaging]] * trunk + [[responds, averaging]] * rest,
        [[learner, waits]] * trunk + [[learner, AgentSpec.fixed(other, bucketing=1)]] * rest,
    ]


def _keeping_to(blocks: Blocks, seat: int, allowed: Betting) -> Blocks:
    """The same blocks, in which one seat takes only the actions that some betting allows."""
    if allowed == blocks.betting:
        return blocks
    narrowed = Blocks(blocks.betting)
    tables = narrowed.arrays.legal, narrowed.arrays.uniform, narrowed.arrays.penalty
    for r, rules in enumerate(allowed.rounds):
        for table, column in zip(tables, masks(rules, blocks.treeplex(r, seat)), strict=True):
            table[r, blocks.order(r, seat), : len(column)] = np.array(column)[:, None]
    return narrowed


class FullWidthBR:
    """`adversary` has the rounds in which it has other buckets than its learner.

    `blocks` are the real game's, and each learner keeps to its `allowed` betting within them.
    """

    def __init__(
        self,
        buckets: SeatBuckets,
        adversary: dict[int, Buckets],
        blocks: Blocks,
        allowed: tuple[Betting, Betting],
        trunk: int,
    ) -> None:
        self._blocks, self._allowed, self._trunk = blocks, allowed, trunk
        self._buckets, counts = adversary, row_counts(buckets)
        opposed = [adversary[r].counts[r] if r in adversary else n for r, n in enumerate(counts)]
        self._own, self._adversary = (
            Regrets(RULE, blocks, rows, new_tables(blocks, rows, RowKind.SEQUENCES))
            for rows in (counts, opposed[:trunk])
        )
        self._average = new_tables(blocks, counts, RowKind.LEAVES)
        self._values, self._plans = (
            {key: table for key, table in leaves.items() if key[0] >= trunk}
            for leaves in (new_tables(blocks, opposed, RowKind.LEAVES) for _ in range(2))
        )
        self._walks = [self._walk_of(seat, own) for seat, own in enumerate(buckets)]

    def state(self) -> State:
        own, adversary = self._own.sums, self._adversary.sums
        return {"regret": own, "average": self._average, "adversary": adversary}

    def probabilities(self) -> list[Array]:
        regrets = self._own.sums
        return average_probabilities(self._blocks, self._average, Workers(1), regrets=regrets)

    def advance(self, done: int, count: int) -> None:
        wanted = range(done + 1, done + count + 1)
        for iterations, discounts in scheduled(RULE, wanted, self._average.values()):
            for seat in (0, 1):
                self._learn(seat, iterations, discounts[2])

    def _walk_of(self, seat: int, own: Buckets) -> _Walk:
        def bucketings(round_: int, boards: Array) -> tuple[Array, Array]:
            return own.of(round_, boards), self._buckets.get(round_, own).of(round_, boards)

        game, blocks = own.game, _keeping_to(self._blocks, seat, self._allowed[seat])
        return _Walk(
            Walker(blocks, game.deck(), _passes(seat, self._trunk, game.rounds)),
            Deals(game, blocks, every_deal(game), bucketings),
            Tables(
                policy=for_seat(seat, self._own.sums, self._adversary.sums | self._plans),
                regret=for_seat(seat, self._own.instant, self._adversary.instant),
                strategy_sum=self._average,
                value_sum=self._values,
            ),
        )

    def _learn(self, seat: int, iterations: range, weights: Array) -> None:
        walker, deals, tables = self._walks[seat]
        replying = deals.steps(0, range(len(deals.levels[0].boards)))
        learning, responses = replying.copy(), [key for key in self._plans if key[1] != seat]
        learning["pass_spec"] = 1
        for t, weight in zip(iterations, weights, strict=True):
            replying["average_weight"] = weight
            walker.run(replying, deals.layouts, tables)
            self._adversary.apply(1 - seat, t)
            for key in responses:
                fill_best_plan(self._blocks, *key, self._values[key], self._plans[key])
                self._values[key].fill(0)
            walker.run(learning, deals.layouts, tables)
            self._own.apply(seat, t)
