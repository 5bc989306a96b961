"""Keeping two runs from writing the same file. A lock ends with its process, however that ends."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from hulhe.runtime.errors import HulheError
from hulhe.storage.files import check_writable, clear_leftovers

#: Long enough to outlast another run's look at whether the file is in use.
_SECONDS_TO_WAIT = 0.5


def _lock_of(path: Path) -> BaseFileLock:
    return FileLock(path.absolute().with_name(f".{path.name[:200]}.lock"), is_singleton=True)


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
        if lock.lock_counter == 1:
            with suppress(OSError):  # Windows will not delete an open file
                Path(lock.lock_file).unlink()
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
