"""A value that many jobs need, cut into pieces for a worker, which holds it outside Dask's care.

Dask's own `scatter` needs twice the memory on a worker. It also fails if a worker dies meanwhile or
all are paused, and cancels every job once the last copy is lost.
"""

import pickle
import threading
import uuid
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.imports import describe

#: Dask copies a message several times, which is far quicker for small ones.
_PIECE_BYTES = 8_000_000
#: Smaller arrays travel inside the pickle.
_OWN_PART_BYTES = 1_000_000

_arriving: dict[str, tuple[list[Array], set[tuple[int, int]]]] = {}
_opened: dict[str, Any] = {}
_opening: dict[str, threading.Lock] = defaultdict(threading.Lock)


class Lacking(Exception):
    """This worker does not have all of a broadcast."""


class Piece(NamedTuple):
    """Some bytes of one of a broadcast's parts."""

    part: int
    start: int
    data: Array


@dataclass(frozen=True)
class Broadcast:
    """Stands for a value that the workers hold. Its parts are a pickle, and its large arrays."""

    key: str
    sizes: tuple[int, ...]

    def __call__(self) -> Any:
        """The value. Only a job can ask for it."""
        with _opening[self.key]:
            if self.key not in _opened:
                if not self.is_held():
                    raise Lacking
                head, *arrays = _arriving[self.key][0]
                _opened[self.key] = pickle.loads(head.data, buffers=arrays)
            return _opened[self.key]

    def is_held(self) -> bool:
        """Whether this process has every piece."""
        pieces = sum(-(-size // _PIECE_BYTES) for size in self.sizes)
        return self.key in _arriving and len(_arriving[self.key][1]) == pieces


def pack(value: object) -> tuple[Broadcast, list[Piece]]:
    """The pieces share the memory of the value's arrays, which must not change meanwhile."""
    import cloudpickle

    arrays: list[memoryview] = []

    def stays_inside(buffer: pickle.PickleBuffer) -> bool:
        if not (small := buffer.raw().nbytes < _OWN_PART_BYTES):
            arrays.append(buffer.raw())
        return small

    try:
        head = cloudpickle.dumps(value, 5, stays_inside)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise HulheError(
            f"This cannot be sent to a cluster ({describe(error)[:120]}). Run it on threads."
        ) from None
    parts = [np.frombuffer(part, np.uint8) for part in (head, *arrays)]
    return Broadcast(uuid.uuid4().hex, tuple(map(len, parts))), [
        Piece(number, start, part[start : start + _PIECE_BYTES])
        for number, part in enumerate(parts)
        for start in range(0, len(part), _PIECE_BYTES)
    ]


def receive(broadcast: Broadcast, piece: Piece) -> None:
    """On a worker, take in one piece."""
    if broadcast.key not in _arriving:
        _arriving[broadcast.key] = [np.empty(size, np.uint8) for size in broadcast.sizes], set()
    parts, arrived = _arriving[broadcast.key]
    if (piece.part, piece.start) not in arrived:
        parts[piece.part][piece.start : piece.start + len(piece.data)] = piece.data
        arrived.add((piece.part, piece.start))


def forget(broadcast: Broadcast) -> None:
    """On a worker, free a broadcast."""
    for held in (_arriving, _opened, _opening):
        held.pop(broadcast.key, None)
