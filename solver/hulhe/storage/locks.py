"""Keeping two runs from writing the same file. A lock ends with its process, however that ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from hulhe.runtime.errors import HulheError
from hulhe.storage.files import check_writable, clear_leftovers, real_path, short_name

#: Long enough to outlast another run's look at whether the file is in use.
_SECONDS_TO_WAIT = 0.5


def _lock_of(path: Path) -> BaseFileLock:
    """The lock's file is never deleted: one run could then lock the old file, and another a new."""
    target = real_path(path)
    return FileLock(target.with_name(f".{short_name(target)}.lock"), is_singleton=True)


@contextmanager
def sole_use(path: Path | None) -> Iterator[None]:
    """Refuse a path that another run is using, and clear away what a killed one half wrote."""
    if path is None:
        yield
        return
    check_writable(path)
    lock = _lock_of(path)
    try:
        lock.acquire(_SECONDS_TO_WAIT)
    except Timeout:
        raise HulheError(
            f"Another run is using {path}. Wait for it, or choose another output."
        ) from None
    except OSError as error:
        raise HulheError(f"Cannot lock {path}: {error.strerror}. Choose another folder.") from None
    try:
        clear_leftovers(path)
        yield
    finally:
        lock.release()


def in_use(path: Path) -> bool:
    """Whether a run holds a path now."""
    lock = _lock_of(path)
    if not Path(lock.lock_file).exists():
        return False
    try:
        with lock.acquire(0):
            return False
    except OSError:  # a time-out is one
        return True
