"""Collecting garbage less often while Numba compiles, which makes millions of lasting objects."""

import gc
from typing import Any

from numba.core import event

_ALLOCATIONS_A_COLLECTION = 200_000


class _SeldomCollecting(event.Listener):
    """One compilation can start another, but Numba's lock lets only one thread compile."""

    def __init__(self) -> None:
        self._earlier: list[tuple[int, int, int]] = []

    def on_start(self, _: Any) -> None:
        self._earlier.append(gc.get_threshold())
        gc.set_threshold(_ALLOCATIONS_A_COLLECTION)

    def on_end(self, _: Any) -> None:
        if self._earlier:  # or else it began before this was listening
            gc.set_threshold(*self._earlier.pop())


def collect_seldom_while_compiling() -> None:
    """Start to do so. Between compilations the collector is left as the program set it."""
    event.register("numba:compile", _SeldomCollecting())
