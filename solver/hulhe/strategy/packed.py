"""A large strategy's tables, unpacked from its file only as far as they are asked for."""

import io
from collections.abc import Sequence
from typing import Any

import h5py
import numpy as np

from hulhe.runtime.arrays import Array

_ALL = slice(None)


class PackedTables(Sequence[Array]):
    """By round, [entry, decision, bucket, action] tables. A part not yet unpacked takes no memory.

    `image` is the whole file, so it does not matter what becomes of the one on the disk. `digest`
    is that of `names`, which are the game's and the buckets', and then the tables.
    """

    def __init__(
        self, image: bytes, blanks: list[Array], names: tuple[str, str], digest: str
    ) -> None:
        self._image, self._tables = image, blanks
        self.names, self.digest = names, digest
        self._is_unpacked = [np.zeros(len(table), bool) for table in blanks]

    def __len__(self) -> int:
        return len(self._tables)

    def __getitem__(self, round_: Any) -> Any:
        if isinstance(round_, slice):
            return [self[r] for r in range(len(self))[round_]]
        return self.with_entries(range(len(self))[round_], _ALL)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self[:],)

    def with_entries(self, round_: int, entries: int | slice | Array) -> Array:
        """A round's table, of which only these entries may be read."""
        image, table, is_unpacked = self._image, self._tables[round_], self._is_unpacked[round_]
        if is_unpacked[entries].all():
            return table
        with h5py.File(io.BytesIO(image)) as file:
            stored, decisions = file[f"rounds/{round_}/probabilities"], table.shape[1]
            # A run of entries is at least a chunk of the file, which can only be unpacked whole.
            run = -(-(stored.chunks or stored.shape)[0] // decisions)
            is_wanted = np.zeros(len(table), bool)
            is_wanted[entries] = True
            for start in range(0, len(table), run):
                if not is_unpacked[start] and is_wanted[start : start + run].any():
                    part = stored[start * decisions : (start + run) * decisions]
                    table[start : start + run] = part.reshape(-1, *table.shape[1:])
                    is_unpacked[start : start + run] = True
        if all(done.all() for done in self._is_unpacked):
            self._image = b""
        return table
