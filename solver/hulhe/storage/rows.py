"""Tables in the cache that are too large to load: their rows are read singly, or mapped."""

import zlib
from contextlib import suppress

import numpy as np

from hulhe.runtime.arrays import Array
from hulhe.storage.cache import cache_folder, load_cached, store_cached, write_cached
from hulhe.storage.checksum import crc_of_rest


class CachedRows:
    """A uint16 table whose rows have sorted keys. Whatever is absent or damaged reads as None.

    The rows lie bare in one file. An index beside it holds their keys and their checksums.
    """

    def __init__(self, name: str, width: int) -> None:
        self._name, self._width = name, width
        self._path = cache_folder() / f"{name}.rows"
        self._index: dict[str, Array] | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return CachedRows, (self._name, self._width)  # another machine has its own cache

    def store(self, keys: Array, table: Array) -> None:
        """Keep a table, if the cache can be written."""
        table = np.ascontiguousarray(table, np.uint16)
        write_cached(self._path, lambda file: file.write(table.data))
        by_row = np.array([zlib.crc32(row.data) for row in table], np.uint32)
        self._index = {"keys": keys, "row_crcs": by_row, "crc": np.array(zlib.crc32(table.data))}
        store_cached(self._name, self._index)

    @property
    def keys(self) -> Array | None:
        """The key of each row."""
        return index["keys"] if (index := self._load_index()) else None

    def read(self, keys: Array) -> Array | None:
        """The rows of some keys. Unlike mapped pages, they do not stay in the process's memory."""
        if not (index := self._load_index()):
            return None
        rows = np.searchsorted(index["keys"], keys)
        out = np.empty((len(rows), self._width), np.uint16)
        with suppress(OSError), self._path.open("rb", buffering=0) as file:
            for row, crc, into in zip(
                rows.tolist(), index["row_crcs"][rows].tolist(), out, strict=True
            ):
                file.seek(row * into.nbytes)
                if file.readinto(into.data) != into.nbytes or zlib.crc32(into.data) != crc:
                    return None
            return out
        return None

    def mapped(self) -> Array | None:
        """The whole table, which takes memory only as it is touched. Processes share that."""
        if index := self._load_index():
            with suppress(OSError), self._path.open("rb") as file:
                if crc_of_rest(file) == index["crc"]:
                    # Copy on write, since Numba would compile anew for a read-only array.
                    shape = len(index["keys"]), self._width
                    return np.asarray(np.memmap(file, np.uint16, "c", shape=shape))
        return None

    def _load_index(self) -> dict[str, Array] | None:
        self._index = self._index or load_cached(self._name)
        return self._index
