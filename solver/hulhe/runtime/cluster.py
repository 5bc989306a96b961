"""Running jobs on a Dask cluster.

What all jobs need is a *parcel*, which each worker gets once and holds outside Dask's care. A
worker that is new, or was restarted, says that it lacks one and is sent it. No disk is shared.
"""

import os
import pickle
import threading
import time
import uuid
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from hulhe.runtime.errors import HulheError, RunError
from hulhe.runtime.extras import import_extra
from hulhe.runtime.plugins import describe

_PIECE_BYTES = 64_000_000
_SECONDS_TO_CONNECT, _SECONDS_FOR_A_WORKER = 10, 120
_MOST_RESENDS = 20

_THIS_PROCESS = uuid.uuid4().hex
_pieces: dict[str, dict[int, bytes]] = {}
_opened: dict[str, Any] = {}
_opening = threading.RLock()


class _Lacking(Exception):
    """This worker does not have all of a parcel."""


@dataclass(frozen=True)
class Parcel:
    """Stands for a value that the workers hold."""

    key: str
    pieces: int

    def __call__(self) -> Any:
        """The value. Only a job can ask for it."""
        with _opening:
            if self.key not in _opened:
                if len(held := _pieces.get(self.key, {})) < self.pieces:
                    raise _Lacking
                packed = b"".join([held.pop(i) for i in range(self.pieces)])
                _opened[self.key] = pickle.loads(packed)
            return _opened[self.key]


def _receive(key: str, index: int, piece: bytes) -> None:
    if key not in _opened:
        _pieces.setdefault(key, {})[index] = piece


def _forget(key: str) -> None:
    _pieces.pop(key, None)
    _opened.pop(key, None)


def _build() -> str:
    from hulhe.runtime.lanes import WIDTH

    return f"hulhe {version('hulhe')} with {WIDTH} lanes"


def _run(build: str, caller: str, function: Parcel, job: Any) -> tuple[str | None, Any, float]:
    """The worker's address if it lacks a parcel; or else the result, and its CPU seconds."""
    if _build() != build:
        raise RunError(f"A worker has {_build()}, but this is {build}. Install the same on all.")
    start = time.thread_time()
    try:
        result = function()(job)
    except _Lacking:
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
        self._parcels: dict[str, bytes] = {}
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
        """Take back all parcels, and close a client of our own."""
        for key in list(self._parcels):
            self._take_back(key)
        if self._owned:
            self.client.close()

    def send(self, value: object) -> Parcel:
        """Give every worker a value, until `close`."""
        import cloudpickle

        try:
            packed = cloudpickle.dumps(value)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise HulheError(
                f"This cannot be sent to a cluster ({describe(error)[:120]}). Run it on threads."
            ) from None
        parcel = Parcel(uuid.uuid4().hex, -(-len(packed) // _PIECE_BYTES))
        self._parcels[parcel.key] = packed
        self._deliver(parcel.key, None)
        return parcel

    def map(self, function: Any, jobs: Iterable[Any]) -> Iterator[Any]:
        """Results in job order. Dask runs the jobs of a lost worker again."""
        parcel, waiting = self.send(function), deque[tuple[Any, Any]]()
        try:
            with self._watched():
                ahead = 4 * max(1, sum(self.client.nthreads().values()))
            for job in jobs:
                waiting.append((job, self._submit(parcel, job)))
                if len(waiting) >= ahead:
                    yield self._next_result(parcel, waiting)
            while waiting:
                yield self._next_result(parcel, waiting)
        finally:
            waiting.clear()
            self._take_back(parcel.key)

    def _submit(self, parcel: Parcel, job: Any) -> Any:
        caller, key = f"{_THIS_PROCESS}{os.getpid()}", f"hulhe-{uuid.uuid4().hex}"
        with self._watched():
            return self.client.submit(_run, _build(), caller, parcel, job, key=key)

    def _next_result(self, parcel: Parcel, waiting: deque[tuple[Any, Any]]) -> Any:
        for _ in range(_MOST_RESENDS):
            with self._watched():
                lacking, result, seconds = waiting[0][1].result()
            if lacking is None:
                waiting.popleft()
                self.cpu_seconds += seconds
                return result
            with self._watched():
                held = self.client.run(_held, workers=[lacking], on_error="ignore").get(lacking, ())
            for key in self._parcels.keys() - set(held):
                self._deliver(key, [lacking])
            waiting[0] = waiting[0][0], self._submit(parcel, waiting[0][0])
        raise RunError("The workers keep losing their tables. Do they have enough memory?")

    def _deliver(self, key: str, workers: list[str] | None) -> None:
        """A worker that misses a piece says so when it is given a job."""
        packed = self._parcels[key]
        for index, start in enumerate(range(0, len(packed), _PIECE_BYTES)):
            piece = packed[start : start + _PIECE_BYTES]
            with self._watched():
                got = self.client.run(
                    _receive, key, index, piece, workers=workers, on_error="ignore"
                )
            self.bytes_sent += len(piece) * len(got)

    def _take_back(self, key: str) -> None:
        if self._parcels.pop(key, None) is not None and self.client.status == "running":
            with suppress(OSError, CancelledError):
                self.client.run(_forget, key, on_error="ignore")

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


def _held() -> list[str]:
    return list(_opened)
