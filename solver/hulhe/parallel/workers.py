"""Running independent jobs on threads or a cluster, with results in job order."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import chain, pairwise
from math import ceil, inf
from typing import Any, Self, TypeAlias, TypeVar

from hulhe.runtime.errors import whole_number

Job = TypeVar("Job")
Result = TypeVar("Result")
#: A scheduler's address, a `dask.distributed.Client`, or None.
ClusterLike: TypeAlias = Any

_default_threads: ContextVar[int | None] = ContextVar("default_threads", default=None)


def thread_count(threads: int | None) -> int:
    """The number asked for, or else that of the enclosing call, or else every core on offer."""
    if threads is not None:
        return whole_number("threads", threads, 1, 4096)
    return _default_threads.get() or _cores()


def _cores() -> int:
    import loky  # slow, like the cluster's module, and a look-up needs neither
    import proclimits

    # loky sees a container's CPU quota, but not that of a service or a batch job.
    return ceil(min(int(loky.cpu_count()), proclimits.get_cpu_limit() or inf))


@contextmanager
def default_threads(threads: int | None) -> Iterator[None]:
    """Inside, whatever is not given a number of threads, such as a player, uses this one."""
    token = _default_threads.set(
        _default_threads.get() if threads is None else thread_count(threads)
    )
    try:
        yield
    finally:
        _default_threads.reset(token)


def on_threads(threads: int, function: Callable[[Job], Result], job: Job) -> Result:
    """Run a job in another process, with its share of the threads as the default."""
    with default_threads(threads):
        return function(job)


class Workers:
    """A pool of threads. Kernels release the GIL, so their jobs run side by side.

    Its number of threads is the default inside its `with` block and its jobs. Given a cluster, the
    jobs of `spread` run there, each on one of a worker's threads.
    """

    def __init__(self, threads: int | None = None, cluster: ClusterLike = None) -> None:
        self.threads = thread_count(threads)
        self.cluster = None
        if cluster is not None:
            from hulhe.parallel.cluster import Cluster

            self.cluster = Cluster(cluster)
        self.client: ClusterLike = self.cluster.client if self.cluster else None
        self._pool = None
        if self.threads > 1:
            self._pool = ThreadPoolExecutor(
                self.threads, "hulhe", _default_threads.set, (self.threads,)
            )

    def __enter__(self) -> Self:
        self._outer_default = _default_threads.set(self.threads)
        return self

    def __exit__(self, *_: object) -> None:
        _default_threads.reset(self._outer_default)
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        if self.cluster:
            self.cluster.close()

    def cpu_seconds(self) -> float:
        """A clock of the CPU time spent here, and on a cluster's finished jobs."""
        return time.process_time() + (self.cluster.cpu_seconds if self.cluster else 0)

    def share(self, value: Result) -> Callable[[], Result]:
        """A function by which the jobs of many calls to `spread` get a value that is sent once."""
        return self.cluster.send(value) if self.cluster else lambda: value

    def spread(self, function: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """`map`, for jobs that can run on another machine: they change nothing outside them."""
        if self.cluster:
            return self.cluster.map(partial(on_threads, 1, function), jobs)
        return self.map(function, jobs)

    def map(self, function: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """Results in job order, so that a sum never depends on the number of threads."""
        if self._pool is None:
            return map(function, jobs)
        return in_order(self._pool, function, jobs, 4 * self.threads)

    def run(self, function: Callable[[Job], object], jobs: Iterable[Job]) -> None:
        """Run jobs for their effect."""
        deque(self.map(function, jobs), maxlen=0)

    def feed(
        self,
        function: Callable[[Job], Result],
        jobs: Iterable[Job],
        consumers: Sequence[Callable[[Result], object]],
    ) -> None:
        """Give each consumer every result, one at a time and in job order.

        Consumers never wait for each other, and whichever thread is free makes the next result.
        """
        if self._pool is None:
            for result in map(function, jobs):
                for consumer in consumers:
                    consumer(result)
            return
        submit = self._pool.submit
        turns: deque[Sequence[Future[None] | None]] = deque([[None] * len(consumers)])
        # A task waits only for tasks queued before it, so the pool cannot lock up.
        for made, _ in pairwise(chain((submit(function, job) for job in jobs), [None])):
            pairs = zip(consumers, turns[-1], strict=True)
            turns.append([submit(_consume, consumer, made, earlier) for consumer, earlier in pairs])
            if len(turns) > self.threads + 1:
                _finish(turns.popleft())
        _finish(turns[-1])


def _consume(consumer: Callable[[Any], object], made: Any, earlier: Future[None] | None) -> None:
    _finish([earlier])
    consumer(made.result())


def _finish(tasks: Iterable[Future[None] | None]) -> None:
    for task in filter(None, tasks):
        task.result()


def in_order(
    pool: Executor, function: Callable[[Job], Result], jobs: Iterable[Job], ahead: int
) -> Iterator[Result]:
    """Results in job order, with at most `ahead` of them held in memory."""
    waiting: deque[Future[Result]] = deque()
    for job in jobs:
        waiting.append(pool.submit(function, job))
        if len(waiting) >= ahead:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def slices(count: int, size: int) -> list[slice]:
    """Cut `count` items into runs of at most `size`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
