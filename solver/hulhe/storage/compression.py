"""Writing a file of lines anew, compressed as it was."""

import bz2
import gzip
import lzma
from collections.abc import Callable
from pathlib import Path

from hulhe.storage.files import is_file, replacing

#: A suffix, how such a file begins, and what makes one.
_KINDS: list[tuple[str, bytes, Callable[[bytes], bytes]]] = [
    (".gz", b"\x1f\x8b", gzip.compress),
    (".bz2", b"BZh", bz2.compress),
    (".xz", b"\xfd7zXZ", lzma.compress),
]


def rewrite_text(path: Path, text: str) -> None:
    """Write UTF-8, compressed as the earlier file is or else as the name says.

    Raises:
        RunError: As `replacing` does.
    """
    with replacing(path) as temporary:
        earlier = path.read_bytes() if is_file(path) else b""
        as_before = [pack for _, start, pack in _KINDS if earlier.startswith(start)]
        as_named = [pack for suffix, _, pack in _KINDS if path.suffix.lower() == suffix]
        pack = next(iter(as_before + as_named), bytes)
        temporary.write_bytes(pack(text.encode(errors="replace")))
