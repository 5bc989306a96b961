"""Reading text as people save it, and showing it safely."""

import bz2
import codecs
import gzip
import lzma
import re
import zlib
from collections.abc import Iterator
from io import BufferedReader, RawIOBase, TextIOWrapper
from pathlib import Path
from typing import cast

from hulhe.runtime.errors import HulheError

TEXT_LIMIT_BYTES = 1_000_000
#: What reading a file that may be compressed can raise.
READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError)

#: A short text in one of these is too often taken for some other, if all are allowed.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1251")
#: How much of a file decides its encoding.
_SAMPLE_BYTES = 2**23
#: The error handler for a file whose sample is plain ASCII, and so does not show its encoding.
_OR_WINDOWS = "hulhe.or-cp1252"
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
    """Read a small text file in UTF-8, UTF-16, Windows-1252 or Windows-1251.

    Args:
        path: The file, of up to 1 MB.
        what: What it should be, such as "recipe", for messages.

    Returns:
        Its text, with plain spaces and line ends.

    Raises:
        HulheError: The file cannot be read, is too large, or is not text.
    """
    try:
        with path.open("rb") as file:
            data = file.read(TEXT_LIMIT_BYTES + 1)
    except OSError as error:
        raise cannot_read(path, what, error) from None
    if len(data) > TEXT_LIMIT_BYTES:
        raise HulheError(f"{path} is over 1 MB, the limit for a {what}. Check that it is one.")
    if "\0" in (text := data.decode(_encoding(data, path, what), "replace")):
        raise _not_text(path, what)
    return _without_marks(text).replace("\r\n", "\n").replace("\r", "\n")


def read_lines(path: Path, what: str, limit: int) -> Iterator[str]:
    """Read a text file of any size, which may be compressed, as `lines_of` does.

    Args:
        path: The file.
        what: What it should be, such as "match log", for messages.
        limit: The most characters in a line.

    Returns:
        Its stripped lines.

    Raises:
        HulheError: The file cannot be read, is not text, or has a line over the limit.
    """
    try:
        with path.open("rb") as file:
            yield from lines_of(decompressed(file), path, what, limit)
    except READ_ERRORS as error:
        raise cannot_read(path, what, error) from None


def decompressed(file: BufferedReader) -> BufferedReader:
    """A file's content, whether it is plain or in gzip, bzip2 or xz."""
    start = file.peek(10)
    if start.startswith(b"\x1f\x8b"):
        return cast(BufferedReader, gzip.open(file))
    if re.match(rb"BZh[1-9]1AY", start):
        return cast(BufferedReader, bz2.open(file))
    return cast(BufferedReader, lzma.open(file)) if start.startswith(b"\xfd7zXZ") else file


def lines_of(file: BufferedReader, name: Path | str, what: str, limit: int) -> Iterator[str]:
    """The stripped lines of an open file, in the encodings of `read_text`.

    NULs are dropped, since PartyPoker writes one after each hand.

    Args:
        file: The bytes, of which the first 8 MB decide the encoding.
        name: The file's name, for messages.
        what: What it should be, for messages.
        limit: The most characters in a line.

    Raises:
        HulheError: The file is not text, or has a line over the limit.
    """
    buffered = BufferedReader(cast(RawIOBase, file), _SAMPLE_BYTES)
    start = buffered.peek()
    encoding = _encoding(start, name, what)
    is_a_guess = encoding == "utf-8" and start.isascii()
    with TextIOWrapper(buffered, encoding, _OR_WINDOWS if is_a_guess else "replace") as text:
        for count, line in enumerate(iter(lambda: text.readline(limit + 1), ""), 1):
            if len(line) > limit and not line.endswith("\n"):
                raise HulheError(
                    f"Line {count} of {name} is not text, or is over {limit:,} characters. "
                    f"Check that the file is a {what}."
                )
            yield _without_marks(line).replace("\0", "").strip()


def cannot_read(name: Path | str, what: str, error: Exception) -> HulheError:
    """The error to raise in place of one of `READ_ERRORS`."""
    reason = getattr(error, "strerror", None) or "its compressed data is damaged"
    return HulheError(f"Cannot read the {what} {name}: {reason}.")


def _encoding(data: bytes, name: Path | str, what: str) -> str:
    import chardet  # `hulhe --help` does without it

    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=_ENCODINGS)["encoding"]
    if found is None and b"\0" in data:
        raise _not_text(name, what)
    # The library names none for a text with control codes, and ASCII may go on as UTF-8.
    return "utf-8" if found is None or found == "ascii" else found


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    """Read bytes that are not UTF-8 as Windows-1252, so that names with accents stay distinct."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_OR_WINDOWS, _as_windows)


def _without_marks(text: str) -> str:
    """Joined files have byte-order marks and DOS's end mark inside them."""
    return text.replace("\ufeff", "").replace("\x1a", "").replace("\xa0", " ")


def _not_text(name: Path | str, what: str) -> HulheError:
    return HulheError(
        f"{name} is not text, so it cannot be a {what}. It is damaged, or not a text file."
    )
