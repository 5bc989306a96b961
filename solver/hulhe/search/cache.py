"""Keeping the spots that a player has solved, in memory and on disk. Neither changes its play."""

import os
import threading
from collections import OrderedDict
from contextlib import suppress
from functools import lru_cache

import numpy as np

from hulhe.cards.notation import format_cards
from hulhe.engine.spot.tree import SpotTree
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.search.search import Root, Search, Start
from hulhe.storage.cache import cache_folder, load_cached, store_cached

MEMORY_BYTES, MEMORY_SPOTS, DISK_BYTES = 50_000_000, 1000, 500_000_000
_FOLDER = "spots"


class SpotCache:
    """Drops the least recently used spots first. The newest stays in memory, whatever its size."""

    def __init__(self, search: Search, threads: int | None) -> None:
        self._search, self._threads, self._turn = search, threads, threading.Lock()
        self._held: OrderedDict[tuple[str, Root], tuple[SpotTree, int]] = OrderedDict()
        self._starts = lru_cache(maxsize=256)(self._find_starts)

    def __reduce__(self) -> tuple[object, ...]:
        return SpotCache, (self._search, self._threads)

    def solved(self, board: Array, entry: int, seat: int) -> SpotTree | None:
        """The tree that a seat plays by on a canonical board, or None if the blueprint plays."""
        with self._turn:
            start = self._starts(tuple(board.tolist()), entry)[seat]
            return self._tree(board, start) if start.iterations else None

    def plain(self, board: Array, entry: int) -> tuple[SpotTree, Array]:
        """The tree and the ranges of `Search.plain_start`."""
        with self._turn:
            start = self._search.plain_start(self._starts(tuple(board.tolist()), entry))
            return self._tree(board, start), start.ranges

    def _tree(self, board: Array, start: Start) -> SpotTree:
        key = (format_cards(board), start.root)
        if key not in self._held:
            tree = self._search.lay_out(board, [start])
            self._make_room(size := tree.bytes // 2)  # the regrets are not kept
            self._fill(tree, start, f"{key[0]}-{start.root.entry}-{start.root.seat}")
            self._held[key] = tree, size
        self._held.move_to_end(key)
        return self._held[key][0]

    def _find_starts(self, board: tuple[int, ...], entry: int) -> list[Start]:
        return self._search.starts(np.array(board, np.int64), entry)

    def _make_room(self, size: int) -> None:
        size += sum(held for _, held in self._held.values())
        while self._held and (size > MEMORY_BYTES or len(self._held) >= MEMORY_SPOTS):
            size -= self._held.popitem(last=False)[1][1]

    def _fill(self, tree: SpotTree, start: Start, spot: str) -> None:
        name = f"{_FOLDER}/{self._search.digest}-{spot}"
        if self._search.is_stored and (cached := load_cached(name)):
            self._search.restore(tree, cached["play"])
            with suppress(OSError):
                os.utime(cache_folder() / f"{name}.npz")
            return
        with Workers(self._threads) as workers:
            play = self._search.solve(tree, [start], workers)
        if play is not None:
            store_cached(name, {"play": play})
            _trim_disk()


def _trim_disk() -> None:
    with suppress(OSError):  # another run may be trimming too
        files = [(file.stat(), file) for file in (cache_folder() / _FOLDER).glob("*.npz")]
        used = 0
        for status, file in sorted(files, key=lambda pair: -pair[0].st_mtime_ns):
            if (used := used + status.st_size) > DISK_BYTES:
                file.unlink()
