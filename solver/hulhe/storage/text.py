"""Reading text as people save it, and showing it safely."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path
from typing import cast

from hulhe.runtime.errors import HulheError

TEXT_LIMIT_BYTES = 1_000_000
#: What reading a file that may be compressed can raise.
READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError)

#: Of the encodings that fit, the lowest number wins. The library's own first choice takes some
#: UTF-8 with currency signs for Windows-1252, and short Windows-1252 for Chinese.
_ENCODINGS = {"utf_8": 0, "cp1252": 1, "latin_1": 2, "utf_16": 3, "utf_16_le": 3, "utf_16_be": 3}
#: The library's score for text of which a quarter is unprintable.
_MOST_MESS = 2.0
_BLOCK_BYTES = 2**20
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
    """Read a small text file in UTF-8, UTF-16 or Windows-1252.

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
    if "\0" in (text := _decode(data, path, what)):
        raise _not_text(path, what)
    return _plain_line_ends(text)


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
        file: The bytes, which are read a megabyte at a time.
        name: The file's name, for messages.
        what: What it should be, for messages.
        limit: The most characters in a line.

    Raises:
        HulheError: The file is not text, or has a line over the limit.
    """
    count, unfinished = 0, ""
    for block in _blocks(file):
        text = unfinished + _decode(block, name, what)
        held_back = "\r" if text.endswith("\r") else ""  # the next block may start with its \n
        *lines, unfinished = _plain_line_ends(text.removesuffix("\r")).split("\n")
        if len(unfinished) > limit:
            lines.append(unfinished)
        unfinished += held_back
        for line in lines:
            count += 1
            if len(line) > limit:
                raise HulheError(
                    f"Line {count} of {name} is not text, or is over {limit:,} characters. "
                    f"Check that the file is a {what}."
                )
            yield line.replace("\0", "").strip()
    if unfinished:
        yield unfinished.replace("\0", "").strip()


def cannot_read(name: Path | str, what: str, error: Exception) -> HulheError:
    """The error to raise in place of one of `READ_ERRORS`."""
    reason = getattr(error, "strerror", None) or "its compressed data is damaged"
    return HulheError(f"Cannot read the {what} {name}: {reason}.")


def _blocks(file: BufferedReader) -> Iterator[bytes]:
    """Pieces that split no character, and of which the last is not too short to judge."""
    data = b""
    while more := file.read(_BLOCK_BYTES):
        data += more
        if len(data) >= 2 * _BLOCK_BYTES:
            ends = (end for end in range(_BLOCK_BYTES, 0, -2) if data[end - 2 : end].isascii())
            end = next(ends, _BLOCK_BYTES)
            yield data[:end]
            data = data[end:]
    yield data


def _decode(data: bytes, name: Path | str, what: str) -> str:
    from charset_normalizer import from_bytes  # `hulhe --help` does without it

    fits = from_bytes(
        data, threshold=_MOST_MESS, cp_isolation=[*_ENCODINGS], preemptive_behaviour=False
    )
    if not fits:
        raise _not_text(name, what)
    text = str(min(fits, key=lambda fit: _ENCODINGS[fit.encoding]))
    return text.replace("\ufeff", "").replace("\x1a", "").replace("\xa0", " ")


def _plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _not_text(name: Path | str, what: str) -> HulheError:
    return HulheError(f"{name} is not a text file, so it cannot be a {what}.")
