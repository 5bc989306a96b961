"""Writing files so that none is ever half-written."""

import glob
import os
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TypeAlias

from hulhe.runtime.errors import HulheError, RunError

PathLike: TypeAlias = str | os.PathLike[str]

_SECONDS_UNTIL_ABANDONED = 86_400


def is_file(path: PathLike) -> bool:
    """Whether a file is there; false too for a name that the system cannot hold."""
    return os.path.isfile(path)


def check_writable(path: Path) -> None:
    """Refuse an output path now, rather than after the work is done."""
    try:
        if path.exists() and not path.is_file():
            raise HulheError(f"Cannot write {path}: it is not a plain file. Give a file's name.")
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise HulheError(
            f"Cannot write {path}: {error.strerror}. Choose a folder that exists and is writable."
        ) from None


def check_output(path: Path, *read: PathLike) -> None:
    """Refuse an output path that cannot be written, or that is one of the files being read."""
    check_writable(path)
    if is_file(path) and any(is_file(one) and path.samefile(one) for one in read):
        raise HulheError(f"{path} is the file being read. Choose another output.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path, and move it to `path` once it is whole and on the disk."""
    clear_leftovers(path, _SECONDS_UNTIL_ABANDONED)
    temporary = path.with_name(f".{path.name[:100]}.{uuid.uuid4().hex[:12]}.tmp")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else str(error)
        raise RunError(f"Could not write {path}: {reason}. Any earlier file is intact.") from None
    finally:
        if is_file(temporary):
            temporary.unlink()


def clear_leftovers(path: Path, seconds: float = 0) -> None:
    """Delete what killed runs half wrote for a path, if it has lain untouched so long."""
    with suppress(OSError):
        for left in path.parent.glob(f".{glob.escape(path.name[:100])}.{'?' * 12}.tmp"):
            if not seconds or time.time() - left.stat().st_mtime > seconds:
                left.unlink()


def numbered_paths(stem: str, suffix: str) -> Iterator[Path]:
    """`stem` + `suffix` in the current folder, then the same numbered from 2."""
    yield Path(stem + suffix)
    yield from (Path(f"{stem}-{number}{suffix}") for number in count(2))


def shipped_folder(name: str) -> Path:
    """A folder of files that ship with hulhe: inside an installed package, or in a checkout."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).is_dir() else package.parents[1] / name
