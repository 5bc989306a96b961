"""Running jobs on a Dask cluster.

What all jobs need is a broadcast, which each worker gets once. A worker that is new, or was
restarted, says that it lacks one and is sent it. No disk is shared.
"""

import os
import time
import uuid
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import Any

from hulhe.parallel.broadcast import Broadcast, Lacking, Piece, forget, pack, receive
from hulhe.runtime.errors import HulheError, RunError
from hulhe.runtime.extras import import_extra
from hulhe.runtime.plugins import describe

_SECONDS_TO_CONNECT, _SECONDS_FOR_A_WORKER = 10, 120
_MOST_RESENDS = 20

_THIS_PROCESS = uuid.uuid4().hex


def _build() -> str:
    from hulhe.runtime.lanes import WIDTH

    return f"hulhe {version('hulhe')} with {WIDTH} lanes"


def _run(build: str, caller: str, function: Broadcast, job: Any) -> tuple[str | None, Any, float]:
    """The worker's address if it lacks a broadcast; or else the result, and its CPU seconds."""
    if _build() != build:
        raise RunError(f"A worker has {_build()}, but this is {build}. Install the same on all.")
    start = time.thread_time()
    try:
        result = function()(job)
    except Lacking:
        return import_extra("distributed", "cluster").get_worker().address, None, 0.0
    return None, result, (time.thread_time() - start) * (caller != f"{_THIS_PROCESS}{os.getpid()}")


class Cluster:
    """A scheduler's address, or a client, which is then left open."""

    def __init__(self, given: Any) -> None:
        self._dask = dask = import_extra("distributed", "cluster")
        self._owned = isinstance(given, str)
        if not self._owned and not isinstance(given, dask.Client):
            raise HulheError(f"A cluster is an address or a dask Client, not {given!r}.")
        self.client = self._connect(given.strip()) if self._owned else given
        self._broadcasts: dict[Broadcast, list[Piece]] = {}
        #: What the workers have spent on finished jobs, and what they have been sent.
        self.cpu_seconds, self.bytes_sent = 0.0, 0
        try:
            with self._watched():
                self.client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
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
        caller, key = f"{_THIS_PROCESS}{os.getpid()}", f"hulhe-{uuid.uuid4().hex}"
        with self._watched():
            return self.client.submit(_run, _build(), caller, broadcast, job, key=key)

    def _next_result(self, broadcast: Broadcast, waiting: deque[tuple[Any, Any]]) -> Any:
        for _ in range(_MOST_RESENDS):
            with self._watched():
                lacking, result, seconds = waiting[0][1].result()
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
        for piece in self._broadcasts[broadcast]:
            with self._watched():
                got = self.client.run(receive, broadcast, piece, workers=workers, on_error="ignore")
            self.bytes_sent += len(piece.data) * len(got)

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
