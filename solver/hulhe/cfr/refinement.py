"""Starting fine buckets from a coarse solution.

Early in a run, neighbouring buckets are pooled: all of a pool's hands use the table rows of its
first bucket. A pool is met on far more boards than any one bucket, so it learns the broad shape
of the strategy quickly. When it is split, each part starts from what the pool has learnt.
"""

from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.cfr.tables import State
from hulhe.runtime.arrays import Array

#: A part that is `share` of its pool takes `share ** exponent` of the pool's regrets. Noise grows
#: with the square root of the share, and a true regret with the share itself.
_REGRET_EXPONENT = 0.75
#: The tables that have rows for each bucket.
_BY_BUCKET = ("regret", "average", "adversary")


def pool_leaders(buckets: Buckets, round_: int, fineness: float) -> Array:
    """For each bucket, the first bucket of its pool.

    Only a last level of clusters under another level is pooled. Of its `parts`, which are in order
    of strength, `parts ** fineness` stay apart.
    """
    clustering, numbers = buckets.rounds[round_], np.arange(buckets.counts[round_])
    if clustering is None or len(clustering.stages) < 2:
        return numbers
    if not np.array_equal(clustering.lookup.ravel(), numbers):
        return numbers
    parts = clustering.stages[-1].parts
    pools = round(parts**fineness)
    pool = numbers % parts * pools // parts
    return np.asarray(numbers // parts * parts + -(-pool * parts // pools))


@dataclass(frozen=True)
class Refinement:
    """The pools of each stage of a run. The last stage has a pool for each bucket."""

    splits: tuple[int, ...]  #: the iteration at which each stage but the first begins
    #: [stage][round] leaders, in each of a layout's two bucketings
    leaders: list[list[tuple[Array, Array]]]
    #: The names and seats of the tables that learn in the second bucketing.
    in_second: Collection[tuple[str, int]]

    @classmethod
    def of(
        cls,
        splits: tuple[int, ...],
        buckets: Buckets,
        second: dict[int, Buckets],
        in_second: Collection[tuple[str, int]],
    ) -> "Refinement":
        """`second` has that bucketing's own rounds. If nothing learns there, they stay whole."""

        def leaders(round_: int, fineness: float) -> tuple[Array, Array]:
            own = pool_leaders(buckets, round_, fineness)
            if round_ not in second:
                return own, own
            return own, pool_leaders(second[round_], round_, fineness if in_second else 1)

        finenesses = np.linspace(0, 1, len(splits) + 1) if splits else [1.0]
        rounds = range(buckets.game.rounds)
        return cls(splits, [[leaders(r, own) for r in rounds] for own in finenesses], in_second)

    def stage(self, iteration: int) -> int:
        """The stage that an iteration, counted from 0, belongs to."""
        return bisect_right(self.splits, iteration)

    def cut(self, iterations: range) -> list[range]:
        """The same iterations, in runs that each lie within one stage."""
        starts = [iterations.start, *(at for at in self.splits if at in iterations[1:])]
        return list(map(range, starts, [*starts[1:], iterations.stop]))

    def pooled(self, iteration: int, round_: int, bucketing: int, buckets: Array) -> Array:
        """The rows that an iteration uses for buckets in one of a layout's two bucketings."""
        stage = self.stage(iteration)
        if stage == len(self.splits):
            return buckets
        return np.asarray(self.leaders[stage][round_][bucketing].take(buckets))

    def spread(self, state: State, stage: int) -> None:
        """Copy each pool's rows to all its buckets, so that the tables read as usual."""
        if stage == len(self.splits):
            return
        for name in _BY_BUCKET:
            for (round_, seat), table in state[name].items():
                leaders = self.leaders[stage][round_][(name, seat) in self.in_second]
                for block in table:
                    block[: len(leaders)] = block[leaders]

    def split(self, state: State, stage: int) -> None:
        """Begin a stage, from the tables of the one before."""
        self.spread(state, stage - 1)
        for name in _BY_BUCKET:
            for (round_, seat), table in state[name].items():
                before, after = (
                    len(np.unique(leaders[round_][(name, seat) in self.in_second]))
                    for leaders in self.leaders[stage - 1 : stage + 1]
                )
                exponent = 1.0 if name == "average" else _REGRET_EXPONENT
                table *= np.float32((before / after) ** exponent)
