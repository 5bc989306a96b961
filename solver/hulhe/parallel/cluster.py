"""Running jobs on a Dask cluster.

What all jobs need is a broadcast, which each worker gets once. A worker that is new, or was
restarted, says that it lacks one and is sent it. No disk is shared.
"""

import asyncio
import os
import time
import uuid
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from importlib.metadata import version
from itertools import chain
from typing import Any

from hulhe.parallel.broadcast import Broadcast, Lacking, Piece, forget, pack, receive
from hulhe.runtime.arguments import wrong_type
from hulhe.runtime.errors import HulheError, RunError
from hulhe.runtime.imports import describe, import_extra

_SECONDS_TO_CONNECT = 10
#: A batch system may be slow to start the first, while Dask restarts a lost one in seconds.
_SECONDS_FOR_A_FIRST_WORKER, _SECONDS_FOR_A_LOST_WORKER = 120, 60
_SECONDS_BETWEEN_LOOKS = 1.0
_MOST_RESENDS = 20
_PIECES_AT_ONCE = 4

_THIS_PROCESS = uuid.uuid4().hex


def _run(release: str, caller: str, function: Broadcast, job: Any) -> tuple[str | None, Any, float]:
    """The worker's address if it lacks a broadcast; or else the result, and its CPU seconds."""
    if (own := version("hulhe")) != release:
        raise RunError(f"A worker has hulhe {own}, but this is {release}. Install the same on all.")
    start = time.thread_time()
    try:
        result = function()(job)
    except Lacking:
        return import_extra("distributed", "cluster").get_worker().address, None, 0.0
    # A worker in the caller's own process is on the caller's clock already.
    return None, result, 0.0 if caller == _process_name() else time.thread_time() - start


def _process_name() -> str:
    return f"{_THIS_PROCESS}{os.getpid()}"


def _is_stalled(worker: dict[str, Any]) -> bool:
    """A paused worker finishes the jobs that it has begun, but begins no more."""
    return worker["status"] != "running" and not worker["metrics"]["task_counts"].get("executing")


class _Patience:
    """Says what a run is waiting for, and stops it if that goes on too long."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._since: float | None = None

    def check(self, workers: dict[str, dict[str, Any]]) -> None:
        if not all(map(_is_stalled, workers.values())):
            self._since = None
            return
        cause, remedy = "the cluster has no workers", "Start some with `dask worker`"
        if any(worker["status"] == "paused" for worker in workers.values()):
            cause = "every worker of the cluster is paused for lack of memory"
            remedy = "Give them a higher --memory-limit"
        if self._since is None:
            self._since = time.monotonic()
            warnings.warn(f"Waiting up to {self._seconds:g} s, because {cause}.", stacklevel=2)
        elif time.monotonic() - self._since >= self._seconds:
            raise RunError(
                f"Stopped after waiting {self._seconds:g} s, because {cause}. {remedy}, and run "
                "the command again. A solve goes on from its checkpoint if you add --resume."
            )


class Cluster:
    """A scheduler's address, or a client, which is then left open."""

    def __init__(self, given: Any) -> None:
        self._dask = dask = import_extra("distributed", "cluster")
        self._owned = isinstance(given, str)
        if not self._owned and not isinstance(given, dask.Client):
            raise wrong_type("cluster", given, "an address or a dask Client")
        self.client = self._connect(given.strip()) if self._owned else given
        self._release = version("hulhe")
        self._broadcasts: dict[Broadcast, list[Piece]] = {}
        #: What the workers have spent on finished jobs.
        self.cpu_seconds = 0.0
        try:
            patience = _Patience(_SECONDS_FOR_A_FIRST_WORKER)
            while not self._workers():
                patience.check({})
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        except BaseException:
            self.close()
            raise

    def _connect(self, address: str) -> Any:
        if not address:  # Dask would start a cluster of its own
            raise HulheError("The cluster's address is empty. Write it as tcp://HOST:PORT.")
        try:
            return self._dask.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except Exception as error:
            raise HulheError(
                f"Cannot reach a Dask scheduler at {address[:80]!r} ({describe(error)[:120]}). "
                "Start one with `dask scheduler`, and give its address as tcp://HOST:PORT."
            ) from None

    def _workers(self) -> dict[str, dict[str, Any]]:
        if self.client.status != "running":
            raise RunError("The cluster failed: the connection to its scheduler was lost.")
        with self._watched():
            return dict(self.client.scheduler_info(n_workers=-1)["workers"])

    def close(self) -> None:
        """Take back all broadcasts, and close a client of our own."""
        for broadcast in list(self._broadcasts):
            self._take_back(broadcast)
        if self._owned:
            self.client.close()

    def send(self, value: object) -> Broadcast:
        """Give every worker a value, until `close`."""
        broadcast, pieces = pack(value)
        self._broadcasts[broadcast] = pieces
        self._deliver(broadcast, None)
        return broadcast

    def map(self, function: Any, jobs: Iterable[Any]) -> Iterator[Any]:
        """Results in job order. Dask runs the jobs of a lost worker again."""
        broadcast, waiting = self.send(function), deque[tuple[Any, Any]]()
        try:
            with self._watched():
                ahead = 4 * max(1, sum(self.client.nthreads().values()))
            for job in jobs:
                waiting.append((job, self._submit(broadcast, job)))
                if len(waiting) >= ahead:
                    yield self._next_result(broadcast, waiting)
            while waiting:
                yield self._next_result(broadcast, waiting)
        finally:
            waiting.clear()
            self._take_back(broadcast)

    def _submit(self, broadcast: Broadcast, job: Any) -> Any:
        arguments = self._release, _process_name(), broadcast, job
        with self._watched():
            return self.client.submit(_run, *arguments, key=f"hulhe-{uuid.uuid4().hex}")

    def _await_first(self, broadcast: Broadcast, waiting: deque[tuple[Any, Any]]) -> Any:
        """Dask itself would wait for ever for a worker, even for a result that was ready once."""
        patience = _Patience(_SECONDS_FOR_A_LOST_WORKER)
        while True:
            # A time-out on the fetch itself would start a large one again and again.
            first = waiting[0][1]
            with self._watched():
                fetch = self.client.gather(first, asynchronous=True)
                fetching = asyncio.run_coroutine_threadsafe(fetch, self.client.loop.asyncio_loop)
            try:
                while waiting[0][1] is first:
                    if wait([fetching], _SECONDS_BETWEEN_LOOKS).done:
                        with self._watched():
                            return fetching.result()
                    patience.check(workers := self._workers())
                    self._move_stalled_jobs(workers, broadcast, waiting)
            finally:
                fetching.cancel()

    def _move_stalled_jobs(
        self, workers: dict[str, Any], broadcast: Broadcast, waiting: deque[tuple[Any, Any]]
    ) -> None:
        """Dask may leave jobs with a paused worker while others are free."""
        stalled = [address for address, worker in workers.items() if _is_stalled(worker)]
        if 0 < len(stalled) < len(workers):
            with self._watched():
                stuck = set(chain(*self.client.processing(stalled).values()))
            for place, (job, future) in enumerate(list(waiting)):
                if future.key in stuck:
                    waiting[place] = job, self._submit(broadcast, job)

    def _next_result(self, broadcast: Broadcast, waiting: deque[tuple[Any, Any]]) -> Any:
        for _ in range(_MOST_RESENDS):
            lacking, result, seconds = self._await_first(broadcast, waiting)
            if lacking is None:
                waiting.popleft()
                self.cpu_seconds += seconds
                return result
            for sent in self._broadcasts:
                with self._watched():
                    holds = self.client.run(sent.is_held, workers=[lacking], on_error="ignore")
                if not holds.get(lacking, True):
                    self._deliver(sent, [lacking])
            waiting[0] = waiting[0][0], self._submit(broadcast, waiting[0][0])
        raise RunError("The workers keep losing their tables. Do they have enough memory?")

    def _deliver(self, broadcast: Broadcast, workers: list[str] | None) -> None:
        """A worker that misses a piece says so when it is given a job."""

        def deliver(piece: Piece) -> None:
            self.client.run(receive, broadcast, piece, workers=workers, on_error="ignore")

        with self._watched(), ThreadPoolExecutor(_PIECES_AT_ONCE) as pool:
            list(pool.map(deliver, self._broadcasts[broadcast]))

    def _take_back(self, broadcast: Broadcast) -> None:
        if self._broadcasts.pop(broadcast, None) is not None and self.client.status == "running":
            with suppress(OSError, CancelledError):
                self.client.run(forget, broadcast, on_error="ignore")

    @contextmanager
    def _watched(self) -> Iterator[None]:
        try:
            yield
        except self._dask.KilledWorker:
            raise RunError(
                "Several workers died on the same job. Give each more memory, and check that "
                "hulhe is installed there."
            ) from None
        except (HulheError, MemoryError):
            raise
        except Exception as error:
            raise RunError(f"The cluster failed: {describe(error)[:200].rstrip('.')}.") from error
