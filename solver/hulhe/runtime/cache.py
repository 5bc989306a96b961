"""The cache folder: anything in it can be deleted, and is rebuilt on demand."""

import hashlib
import os
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import RunError
from hulhe.runtime.files import replacing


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


def recall(name: str) -> dict[str, Array] | None:
    """The arrays kept under a name, or None if they are absent or fail their checksum."""
    try:
        with (cache_folder() / f"{name}.npz").open("rb") as file, np.load(file) as stored:
            return dict(stored)
    except (OSError, ValueError, EOFError, TypeError, zipfile.BadZipFile, NotImplementedError):
        return None


def keep(name: str, arrays: dict[str, Array]) -> None:
    """Keep arrays for later. A cache that cannot be written costs time, not the run."""
    path = cache_folder() / f"{name}.npz"
    with suppress(OSError, RunError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as temporary, temporary.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
