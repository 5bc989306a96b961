"""Keeping the spots that a player has solved, in memory and on disk. Neither changes its play."""

import os
import threading
from collections import OrderedDict
from contextlib import suppress

from hulhe.cards.notation import format_cards
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.storage.cache import cache_folder, load_cached, store_cached
from hulhe.subgame.search import Root, Search, Solved

MEMORY_BYTES, MEMORY_SPOTS, DISK_BYTES = 500_000_000, 1000, 2_000_000_000
#: A smaller spot is solved again about as quickly as it is read.
_LEAST_STORED_BYTES = 100_000
_FOLDER = "spots"


class SpotCache:
    """The least recently used spots go first. The newest stays in memory, whatever its size."""

    def __init__(self, search: Search, threads: int | None) -> None:
        self._search, self._threads, self._turn = search, threads, threading.Lock()
        self._held: OrderedDict[tuple[str, Root], Solved | None] = OrderedDict()
        self._sizes: dict[tuple[str, Root], int] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return SpotCache, (self._search, self._threads)

    def solved(self, board: Array, root: Root) -> Solved | None:
        """One root on a canonical board, or None if the blueprint is to play it."""
        key = (format_cards(board), root)
        with self._turn:
            if key not in self._held:
                self._held[key] = self._solve(key, board, root)
            self._held.move_to_end(key)
            return self._held[key]

    def _solve(self, key: tuple[str, Root], board: Array, root: Root) -> Solved | None:
        laid_out = self._search.lay_out(board, [root])
        size = laid_out[0].tree.bytes // 2 if laid_out else 0  # the regrets are not kept
        while self._held and (
            len(self._held) >= MEMORY_SPOTS or sum(self._sizes.values()) + size > MEMORY_BYTES
        ):
            del self._sizes[self._held.popitem(last=False)[0]]
        if laid_out:
            name = f"{_FOLDER}/{self._search.digest}-{key[0]}-{root.entry}-{root.seat}"
            if cached := load_cached(name):
                self._search.restore(laid_out[0], cached["play"])
                with suppress(OSError):
                    os.utime(cache_folder() / f"{name}.npz")
            else:
                with Workers(self._threads) as workers:
                    play = self._search.solve(*laid_out, workers)
                if play.nbytes >= _LEAST_STORED_BYTES:
                    store_cached(name, {"play": play})
                    _trim_disk()
        self._sizes[key] = size
        return laid_out[0] if laid_out else None


def _trim_disk() -> None:
    with suppress(OSError):  # another run may be trimming too
        files = [(file.stat(), file) for file in (cache_folder() / _FOLDER).glob("*.npz")]
        used = 0
        for status, file in sorted(files, key=lambda pair: -pair[0].st_mtime_ns):
            if (used := used + status.st_size) > DISK_BYTES:
                file.unlink()
