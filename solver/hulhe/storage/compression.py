"""Writing text that is compressed as its file's name says, or as the file was."""

import bz2
import gzip
import lzma
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO, cast

from hulhe.storage.files import is_file, replacing

#: A suffix, how such a file begins, and what opens one.
_KINDS: list[tuple[str, bytes, Callable[..., Any]]] = [
    (".gz", b"\x1f\x8b", gzip.open),
    (".bz2", b"BZh", bz2.open),
    (".xz", b"\xfd7zXZ", lzma.open),
]


def open_text(temporary: Path, path: Path, earlier: bytes = b"") -> TextIO:
    """Open the file that will replace `path`, compressed as the `earlier` bytes or as it says."""
    as_before = [opener for _, start, opener in _KINDS if earlier.startswith(start)]
    as_named = [opener for suffix, _, opener in _KINDS if path.suffix.lower() == suffix]
    opener = next(iter(as_before + as_named), open)
    return cast(TextIO, opener(temporary, "wt", encoding="utf-8", errors="replace", newline="\n"))


def rewrite_text(path: Path, text: str) -> None:
    """Write UTF-8, compressed as the earlier file is or else as the name says.

    Raises:
        RunError: As `replacing` does.
    """
    with replacing(path) as temporary:
        earlier = path.read_bytes() if is_file(path) else b""
        with open_text(temporary, path, earlier) as file:
            file.write(text)
