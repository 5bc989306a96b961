"""How long kernels have taken to compile or to load, so that a timing can leave that out."""

import threading
import time
from typing import Any

from numba.core import event


class _CompileClock(event.Listener):  # type: ignore[misc]
    """Numba holds one lock while it compiles or loads, and says when that is taken and let go."""

    def __init__(self) -> None:
        self.seconds = self.cpu_seconds = 0.0
        self._holds = 0
        self._guard, self._thread = threading.Lock(), threading.local()

    def on_start(self, _: Any) -> None:
        vars(self._thread).setdefault("starts", []).append(time.thread_time())
        with self._guard:
            if not self._holds:
                self._since = time.perf_counter()
            self._holds += 1

    def on_end(self, _: Any) -> None:
        if not getattr(self._thread, "starts", None):  # it began before this module was imported
            return
        start = self._thread.starts.pop()
        with self._guard:
            self._holds -= 1
            if not self._thread.starts:
                self.cpu_seconds += time.thread_time() - start
            if not self._holds:
                self.seconds += time.perf_counter() - self._since


COMPILING = _CompileClock()
event.register("numba:compiler_lock", COMPILING)
