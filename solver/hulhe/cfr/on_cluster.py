"""Sampled training on a cluster: a shard's tables go out, learn for a while, and come back.

Shards never meet, so training them apart changes nothing. Tables travel as [entry, bucket, row],
so that each machine can lay them out for its own vector width.
"""

from collections.abc import Callable
from functools import partial

from hulhe.cfr.board_sampler import BoardSampler
from hulhe.cfr.sampled import Sampled, trainer_of
from hulhe.cfr.tables import State
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array


def _converted(state: State, convert: Callable[[int, Array], Array]) -> State:
    return {
        name: {key: convert(key[0], table) for key, table in tables.items()}
        for name, tables in state.items()
    }


def _train(
    samplers: Callable[[], list[BoardSampler]], starts: list[State], iterations: range, shard: int
) -> State:
    sampler = samplers()[shard]
    own = _converted(starts[shard], sampler.blocks.to_lanes)
    sampler.train([own], [trainer_of(sampler, own)], iterations, Workers(1))
    sampler.refinement.spread(own, sampler.refinement.stage(iterations[-1]))
    return _converted(own, sampler.blocks.to_entries)


class SampledOnCluster:
    """A sampled solver, whose shards are trained by a cluster's workers."""

    def __init__(self, solver: Sampled, blocks: Blocks, workers: Workers) -> None:
        self._solver, self._blocks, self._workers = solver, blocks, workers
        self._samplers = workers.share([shard.sampler for shard in solver.shards])

    def state(self) -> State:
        return self._solver.state()

    def probabilities(self) -> list[Array]:
        return self._solver.probabilities()

    def advance(self, done: int, count: int) -> None:
        states = [shard.state for shard in self._solver.shards]
        starts = [_converted(state, self._blocks.to_entries) for state in states]
        train = partial(_train, self._samplers, starts, range(done, done + count))
        # All come back first, so that a failed batch leaves the tables as the last one did.
        results = list(self._workers.spread(train, range(len(states))))
        for state, result in zip(states, results, strict=True):
            for name, tables in result.items():
                for key, table in tables.items():
                    block, lane = self._blocks.positions(key[0])
                    state[name][key][block, ..., lane] = table
