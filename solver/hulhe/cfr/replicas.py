"""Sampled training as jobs that can run anywhere: tables go out, learn for a while, and come back.

The shards of a method never meet, so training them apart changes nothing. Replicas of one shard
learn from different boards, and are then averaged. Tables travel as [entry, bucket, row], so that
each machine can lay them out for its own vector width.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from hulhe.cfr.base import State
from hulhe.cfr.board_sampler import BoardSampler
from hulhe.cfr.sampled import Sampled, run_on, shards
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array


class _Job(NamedTuple):
    shard: int
    iterations: range  #: as a replica counts them, which sets their weights
    skipped: int


def _converted(state: State, convert: Callable[[int, Array], Array]) -> State:
    return {
        name: {key: convert(key[0], table) for key, table in tables.items()}
        for name, tables in state.items()
    }


def _train(get_sampler: Callable[[], BoardSampler], starts: list[State], job: _Job) -> State:
    sampler = get_sampler()
    own = _converted(starts[job.shard], sampler.blocks.to_lanes)
    sampler.train_state(own, [run_on(sampler, own)], job.iterations, Workers(1), job.skipped)
    assert sampler.schedule
    refinement = sampler.schedule.refinement
    refinement.spread(own, refinement.stage(job.iterations[-1]))
    return _converted(own, sampler.blocks.to_entries)


class Replicated:
    """A sampled solver, trained by such jobs."""

    def __init__(self, solver: Sampled, workers: Workers) -> None:
        self._options, self._workers = solver.sampler.recipe.sampling, workers
        self._sampler = workers.share(solver.sampler)
        self._solver = solver

    def state(self) -> State:
        return self._solver.state()

    def probabilities(self) -> list[Array]:
        return self._solver.probabilities()

    def advance(self, done: int, count: int) -> None:
        replicas = self._options.replicas
        stride = replicas * self._options.merge_every if replicas > 1 else count
        for start in range(done, done + count, stride):
            self._round(start, min(stride, done + count - start))

    def _round(self, done: int, count: int) -> None:
        parts, first = (
            shards(self._solver.sampler.scheme, self.state()),
            done // self._options.replicas,
        )
        dealt = np.array_split(np.arange(done, done + count), min(count, self._options.replicas))
        jobs = [
            _Job(shard, range(first, first + len(numbers)), int(numbers[0]) - first)
            for numbers in dealt
            for shard in range(len(parts))
        ]
        sums: dict[int, State] = {}
        blocks = self._solver.sampler.blocks
        starts = [_converted(part, blocks.to_entries) for part in parts]
        results = self._workers.spread(partial(_train, self._sampler, starts), jobs)
        for job, result in zip(jobs, results, strict=True):
            if (total := sums.setdefault(job.shard, result)) is not result:
                for name, tables in result.items():
                    for key, table in tables.items():
                        total[name][key] = total[name][key] + table
        # Only now, so that a failed round leaves the tables as the last one did.
        for shard, total in sums.items():
            for name, tables in total.items():
                for key, table in tables.items():
                    block, lane = blocks.positions(key[0])
                    parts[shard][name][key][block, ..., lane] = table / np.float32(len(dealt))
