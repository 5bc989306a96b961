"""Reading text as people save it."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from hulhe.runtime.errors import HulheError

TEXT_LIMIT_BYTES = 1_000_000
#: Control codes, line breaks, marks that reorder text, and halves of characters.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    r"""Make a user's text, such as a player's name, safe for a terminal or one line of a log.

    Args:
        text: Any text.

    Returns:
        The text, with each character that a terminal would obey written as its Python escape.

    >>> print(printable("Zoé\x1b[2J\n"))
    Zoé\x1b[2J\n
    """
    return _UNPRINTABLE.sub(lambda code: code[0].encode("unicode_escape").decode(), text)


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
