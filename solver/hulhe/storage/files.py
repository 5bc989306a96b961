"""Writing files so that none is ever half-written, and no input is ever replaced."""

import glob
import os
import re
import shutil
import stat
import sys
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count, islice
from pathlib import Path
from typing import TypeAlias

from hulhe.runtime.errors import HulheError, RunError
from hulhe.runtime.imports import names_code
from hulhe.runtime.interrupts import HeldInterrupts

PathLike: TypeAlias = str | os.PathLike[str]

_SECONDS_UNTIL_ABANDONED = 86_400
_SHIPPED = {"strategies": ".h5", "abstractions": ".toml"}
#: How HDF5 files and reports begin. A folder is read only for hand histories, so these are safe.
_NEVER_READ_FROM_FOLDERS = re.compile(rb"\x89hdf|hulhe-\w+ crc32 |<!doctype html")


class KeptElsewhere(RunError):
    """A file was written whole but could not take its place, and is at `path`."""

    path: Path


def is_file(path: PathLike) -> bool:
    """Whether a file is there; false too for a name that the system cannot hold."""
    return os.path.isfile(path)


def real_path(path: PathLike) -> Path:
    """The absolute path, with every symbolic link followed. The file need not exist."""
    return Path(os.path.realpath(path))


def same_file(first: PathLike, second: PathLike) -> bool:
    """Whether two paths lead to one file, or would once it is written."""
    with suppress(OSError, ValueError):
        return real_path(first) == real_path(second) or os.path.samefile(first, second)
    return False


def check_writable(path: Path) -> None:
    """Refuse an output path now, rather than after the work is done."""
    try:
        with suppress(FileNotFoundError):
            if not stat.S_ISREG(path.stat().st_mode):
                raise HulheError(
                    f"Cannot write {path}: it is not a plain file. Give a file's name."
                )
        # Not `tempfile`: on Windows it tries name after name in a forbidden folder.
        with HeldInterrupts():
            (probe := _temporary_for(real_path(path))).touch()
            probe.unlink(missing_ok=True)
    except OSError as error:
        raise HulheError(
            f"Cannot write {path}: {error.strerror}. Choose a folder that exists and is writable."
        ) from None


def check_output(path: Path, *inputs: object, folders: bool = True) -> None:
    """Refuse an output that cannot be written, or that would replace one of the inputs.

    Args:
        path: The file to be written.
        *inputs: Arguments as the user gave them: paths of files or folders, names of shipped
            strategies and recipes, `module:attribute`, objects that keep the file that they came
            from as `path`, and lists or dicts of those. Anything else, such as None, is ignored.
        folders: False if no input is read as a folder, so that the game "leduc" does not
            protect a folder that shares its name.

    Raises:
        HulheError: If writing the file would fail, or would lose an input.
    """
    check_writable(path)
    if not is_file(path):
        return
    for source in _sources(inputs):
        if same_file(path, source):
            alias = "" if source == path else f", as {source}"
            raise HulheError(f"{path} is the file being read{alias}. Choose another output.")
        if folders and os.path.isdir(source) and _is_read_from(source, path):
            raise HulheError(
                f"{path} is a file being read, as part of the folder {source}. "
                "Choose another output."
            )


def _sources(inputs: Iterable[object]) -> Iterator[Path]:
    """Every file or folder that some inputs may stand for."""
    for given in inputs:
        if isinstance(given, str):
            yield from _named(given)
        elif isinstance(given, bytes | os.PathLike):
            yield Path(os.fsdecode(given))
        elif isinstance(given, Mapping):
            yield from _sources(given.values())
        elif isinstance(given, list | tuple | set | frozenset):
            yield from _sources(given)
        elif isinstance(origin := getattr(given, "path", None), Path):
            yield origin


def _named(name: str) -> Iterator[Path]:
    if name:  # as a path, the empty name would be the current folder
        yield Path(name)
    yield from _shipped(name)
    if names_code(name):
        module = name.partition(":")[0].removesuffix(".py")
        yield Path(module.replace(".", "/") + ".py")
        if imported := getattr(sys.modules.get(module), "__file__", None):
            yield Path(imported)


def _shipped(name: str) -> list[Path]:
    stem = name.strip().lower()
    return [shipped_folder(folder) / f"{stem}{suffix}" for folder, suffix in _SHIPPED.items()]


def _is_read_from(folder: Path, path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        if _NEVER_READ_FROM_FOLDERS.match(file.read(32).lower()):
            return False
    if any(same_file(folder, parent) for parent in real_path(path).parents):
        return True
    links = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return any(same_file(link, path) for link in links if link.is_symlink())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path, and move it to `path` once it is whole and on the disk.

    A symbolic link is followed, and an earlier file's permissions are kept.

    Raises:
        RunError: If the file could not be written.
        KeptElsewhere: If it could not be moved, as on Windows while the earlier one is open.
    """
    target = real_path(path)
    clear_leftovers(target, _SECONDS_UNTIL_ABANDONED)
    temporary, is_whole = _temporary_for(target), False
    try:
        if is_file(target):  # it may be private, so nobody else may open its successor early
            temporary.touch(0o600)
        yield temporary
        with HeldInterrupts():
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            _copy_permissions(target, temporary)
            is_whole = True
            _put_in_place(temporary, target, path)
    except OSError as error:
        raise RunError(_not_written(path, error)) from None
    finally:
        if not is_whole and is_file(temporary):
            temporary.unlink()


def _put_in_place(temporary: Path, target: Path, path: Path) -> None:
    try:
        temporary.replace(target)
    except OSError as error:
        with suppress(OSError):
            temporary = temporary.rename(unused_path(target))
        kept = KeptElsewhere(f"{_not_written(path, error)} The new one is {temporary}.")
        kept.path = temporary
        raise kept from None


def _not_written(path: Path, error: OSError) -> str:
    reason = os.strerror(error.errno) if error.errno else str(error)
    return f"Could not write {path}: {reason}. Any earlier file is intact."


def _temporary_for(target: Path) -> Path:
    return target.with_name(f".{short_name(target)}.{uuid.uuid4().hex[:12]}.tmp")


def _copy_permissions(source: Path, target: Path) -> None:
    """As far as this user and this file system allow, and only if `source` exists."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(target, -1, source.stat().st_gid)
            os.chown(target, source.stat().st_uid, -1)
    with suppress(OSError):
        shutil.copymode(source, target)


def short_name(path: Path) -> str:
    """A file's name, cut so that a longer one made from it still fits in 255 bytes."""
    return os.fsencode(path.name)[:200].decode(errors="ignore")


def clear_leftovers(path: Path, seconds: float = 0) -> None:
    """Delete what killed runs half wrote for a path, if it has lain untouched so long."""
    path = real_path(path)
    with suppress(OSError):
        for left in path.parent.glob(f".{glob.escape(short_name(path))}.{'?' * 12}.tmp"):
            if not seconds or time.time() - left.stat().st_mtime > seconds:
                left.unlink()


def numbered_paths(stem: str, suffix: str) -> Iterator[Path]:
    """`stem` + `suffix` in the current folder, then the same numbered from 2."""
    yield Path(stem + suffix)
    yield from (Path(f"{stem}-{number}{suffix}") for number in count(2))


def unused_path(path: Path) -> Path:
    """The first free name beside a path: for `a.h5`, one of `a-2.h5`, `a-3.h5` and so on."""
    names = islice(numbered_paths(short_name(Path(path.stem)), path.suffix), 1, None)
    return next(path.parent / name for name in names if not os.path.lexists(path.parent / name))


def shipped_folder(name: str) -> Path:
    """A folder of files that ship with hulhe: inside an installed package, or in a checkout."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).is_dir() else package.parents[1] / name
