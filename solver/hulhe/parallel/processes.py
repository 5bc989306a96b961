"""Running jobs that hold the GIL in processes, with results in job order."""

import os
import pickle
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor
from functools import partial
from typing import Any

import loky

from hulhe.parallel.parent import serve
from hulhe.parallel.workers import Job, Result, in_order, on_threads
from hulhe.runtime.errors import RunError
from hulhe.runtime.memory import memory_limit

#: Starting processes takes a few seconds, which less work than this does not repay.
_WORTH_SECONDS = 6.0
_BYTES_A_PROCESS = 400_000_000

_installed: list[Any] = []


def map_in_processes(
    function: Callable[[Job], Result], jobs: Iterator[Job], count: int, threads: int
) -> Generator[Result]:
    """The first of `count` jobs runs here, and shows whether the rest are worth sending elsewhere.

    The processes share `threads`. `function` travels once to each. If it cannot, all jobs run here.
    """
    start = time.perf_counter()
    first = function(next(jobs))
    worth_it = (time.perf_counter() - start) * (count - 1) > _WORTH_SECONDS
    yield first
    packed = _pack(function) if worth_it and threads > 1 and count > 2 else None
    if packed is None:
        yield from map(function, jobs)
        return
    fitting = memory_limit() // (3 * len(packed) + _BYTES_A_PROCESS)
    processes = max(1, min(threads, count - 1, fitting))
    # Unlike multiprocessing, loky does not run the user's script again.
    pool = loky.ProcessPoolExecutor(processes, initializer=_install, initargs=(os.getpid(), packed))
    run = partial(on_threads, threads // processes, _run)
    try:
        yield from in_order(pool, run, jobs, 2 * processes)
    except BrokenExecutor:
        raise RunError("A worker process died. Try one thread, to see why.") from None
    finally:
        pool.shutdown(kill_workers=True)


def _pack(function: Callable[..., Any]) -> bytes | None:
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(function))
    except (pickle.PicklingError, TypeError, AttributeError):
        return None


def _install(parent: int, packed: bytes) -> None:
    serve(parent)
    _installed.append(pickle.loads(packed))


def _run(job: Any) -> Any:
    return _installed[0](job)
