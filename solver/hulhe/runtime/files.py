"""Reading text as people save it, and writing files so that none is ever half-written."""

import codecs
import glob
import gzip
import io
import os
import tempfile
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import TypeAlias

from hulhe.runtime.errors import HulheError, RunError

PathLike: TypeAlias = str | os.PathLike[str]

TEXT_LIMIT_BYTES = 1_000_000
_SECONDS_UNTIL_ABANDONED = 86_400


def read_text(path: Path, what: str) -> str:
    """A small text file in UTF-8, UTF-16 or Windows-1252, with plain spaces and line ends."""
    try:
        with path.open("rb") as file:
            data = file.read(TEXT_LIMIT_BYTES + 1)
    except OSError as error:
        raise HulheError(f"Cannot read the {what} {path}: {error.strerror}.") from None
    if len(data) > TEXT_LIMIT_BYTES:
        raise HulheError(f"{path} is over 1 MB, the limit for a {what}. Is it the right file?")
    try:
        text = data.decode(_encoding(data))
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    if "\0" in text:
        raise HulheError(f"{path} is not a text file, so it cannot be a {what}.")
    text = text.replace("\ufeff", "").replace("\xa0", " ").removesuffix("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_AS_WINDOWS := "hulhe.cp1252", _as_windows)


def read_lines(path: Path, what: str, limit: int) -> Iterator[str]:
    """The stripped lines of a text file of any size, which may be gzipped.

    The encodings are those of `read_text`.
    """
    try:
        with path.open("rb") as stored:
            data = gzip.GzipFile(fileobj=stored) if stored.peek(2)[:2] == b"\x1f\x8b" else stored
            with io.TextIOWrapper(data, _encoding(data.peek(2)), _AS_WINDOWS) as text:
                for number, line in enumerate(iter(partial(text.readline, limit + 1), ""), 1):
                    if len(line) > limit or "\0" in line:
                        raise HulheError(
                            f"Line {number} of {path} is not text, or is over {limit:,} "
                            f"characters. Is the file a {what}?"
                        )
                    yield line.replace("\ufeff", "").replace("\x1a", "").strip()
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or "its compressed data is damaged"
        raise HulheError(f"Cannot read the {what} {path}: {reason}.") from None


def _encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if data[1:2] == b"\0":
        return "utf-16-le"
    return "utf-16-be" if data[:1] == b"\0" else "utf-8"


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
