"""Sampled training as jobs that can run anywhere: tables go out, learn for a while, and come back.

The shards of a method never meet, so training them apart changes nothing. Replicas of one shard
learn from different boards, and are then averaged.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from hulhe.cfr.base import State
from hulhe.cfr.sampled import BoardSampler, Sampled, run_on, shards
from hulhe.jit.alignment import aligned_zeros
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array


class _Job(NamedTuple):
    shard: int
    iterations: range  #: as a replica counts them, which sets their weights
    skipped: int


def _copied(table: Array) -> Array:
    copy = aligned_zeros(*table.shape)
    copy[:] = table
    return copy


def _train(get_sampler: Callable[[], BoardSampler], starts: list[State], job: _Job) -> State:
    sampler, start = get_sampler(), starts[job.shard]
    own = {name: {key: _copied(table) for key, table in start[name].items()} for name in start}
    runs = [run_on(sampler, own)]
    sampler.train(runs, job.iterations, Workers(1), job.skipped)
    return own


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
        results = self._workers.spread(partial(_train, self._sampler, parts), jobs)
        for job, result in zip(jobs, results, strict=True):
            if (total := sums.setdefault(job.shard, result)) is not result:
                for name, tables in result.items():
                    for key, table in tables.items():
                        total[name][key] = total[name][key] + table
        # Only now, so that a failed round leaves the tables as the last one did.
        for shard, total in sums.items():
            for name, tables in total.items():
                for key, table in tables.items():
                    np.divide(table, np.float32(len(dealt)), out=parts[shard][name][key])
