"""The cache folder: anything in it can be deleted, and is rebuilt on demand."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

import numpy as np
from platformdirs import user_cache_path

from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import RunError
from hulhe.runtime.interrupts import HeldInterrupts
from hulhe.storage.files import KeptElsewhere, replacing

Job = TypeVar("Job")

_CONTENTS = "_contents"


def cache_folder() -> Path:
    """`HULHE_CACHE`, or the system's place for this user's caches."""
    return Path(os.environ.get("HULHE_CACHE") or user_cache_path("hulhe")).expanduser()


def digest(*parts: str | Array) -> str:
    """A name for some content, the same on every machine."""
    hashed = hashlib.sha256()
    for part in parts:
        if isinstance(part, str):
            hashed.update(f"{len(part)}:{part}".encode())
        else:
            hashed.update(f"{part.dtype.name}{part.shape}".encode())
            hashed.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
    return hashed.hexdigest()[:32]


def load_cached(name: str, folder: Path | None = None) -> dict[str, Array] | None:
    """The arrays kept under a name, or None if they are absent or fail their checksum."""
    try:
        with _path(name, folder).open("rb") as file, np.load(file) as stored:
            arrays = dict(stored)
        return arrays if np.array_equal(arrays.pop(_CONTENTS), _contents(arrays)) else None
    except Exception:  # damage can surface as nearly any error
        return None


def store_cached(name: str, arrays: dict[str, Array], folder: Path | None = None) -> None:
    """Keep arrays for later."""

    def write(file: BinaryIO) -> None:
        np.savez(file, allow_pickle=False, **arrays, **{_CONTENTS: _contents(arrays)})

    write_cached(_path(name, folder), write)


def write_cached(path: Path, write: Callable[[BinaryIO], object]) -> None:
    """Write a file of the cache. A cache that cannot be written costs time, not the run."""
    with suppress(OSError, RunError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            # A zip file that Ctrl-C cuts short can raise another error in its place.
            with HeldInterrupts(), replacing(path) as temporary, temporary.open("wb") as file:
                write(file)
        except KeptElsewhere as kept:
            kept.path.unlink()


def cached_map(
    run: Callable[[Sequence[Job]], Iterator[dict[str, Array]]],
    jobs: Sequence[Job],
    names: Sequence[str],
) -> Iterator[tuple[dict[str, Array], bool]]:
    """Each job's arrays in order, and whether they came from the cache.

    `run` yields the arrays of the jobs that it is given, in order. Each result is kept under its
    name as soon as it comes, so a run that is stopped goes on from there.
    """
    was_kept = [load_cached(name) is not None for name in names]
    to_do = [job for job, kept in zip(jobs, was_kept, strict=True) if not kept]
    fresh = run(to_do) if to_do else iter(())
    for job, name, kept in zip(jobs, names, was_kept, strict=True):
        if kept and (arrays := load_cached(name)) is not None:
            yield arrays, True
        else:
            arrays = next(run([job]) if kept else fresh)  # the cache may have been emptied since
            store_cached(name, arrays)
            yield arrays, False


def _path(name: str, folder: Path | None) -> Path:
    return (folder or cache_folder()) / f"{name}.npz"


def _contents(arrays: dict[str, Array]) -> Array:
    """A zip file's checksums cover neither its list of members, nor one that is read in part."""
    return np.array([f"{name} {data.dtype} {data.shape}" for name, data in sorted(arrays.items())])
