"""The files inside tar and zip archives, read in one pass and never unpacked to the disk."""

import tarfile
import zipfile
from collections.abc import Iterator
from io import BufferedReader
from pathlib import PurePosixPath
from typing import NamedTuple, cast

from hulhe.runtime.errors import HulheError
from hulhe.storage.text import READ_ERRORS, decompressed

#: The most that an archive may expand to, in bytes.
ARCHIVE_LIMIT = 20_000_000_000
#: What reading an archive can raise. zipfile raises the last three for passwords and odd headers.
ARCHIVE_ERRORS = (
    *READ_ERRORS,
    *(tarfile.TarError, zipfile.BadZipFile, RuntimeError, NotImplementedError, ValueError),
)

_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")


class Member(NamedTuple):
    """One file of an archive. Its `data` can be read until the next member is asked for."""

    name: str
    size: int  #: in bytes, as the archive states it
    data: BufferedReader


def is_archive(file: BufferedReader) -> bool:
    """Whether a file, already decompressed, starts as a tar or zip archive does."""
    return file.peek(4).startswith(_ZIP_STARTS) or _is_tar(file)


def members(file: BufferedReader) -> Iterator[Member]:
    """An archive's files but for hidden ones, and those of any tar archive within it.

    Raises:
        HulheError: The archive expands to over `ARCHIVE_LIMIT`.
    """
    expanded = 0

    def visible(archive: BufferedReader) -> Iterator[Member]:
        nonlocal expanded
        is_zip = archive is file and file.peek(4).startswith(_ZIP_STARTS)
        for member in _zip_members(archive) if is_zip else _tar_members(archive):
            expanded += member.size
            if expanded > ARCHIVE_LIMIT:
                raise HulheError("it expands to over 20 GB")
            parts = PurePosixPath(member.name).parts
            if not any(part.startswith(".") and part != ".." for part in parts):
                yield member

    for member in visible(file):
        if member.name.lower().endswith((".tgz", ".tar.gz", ".tar")):
            yield from visible(decompressed(member.data))
        else:
            yield member


def _is_tar(file: BufferedReader) -> bool:
    header = file.peek(tarfile.BLOCKSIZE)[: tarfile.BLOCKSIZE]
    try:
        tarfile.TarInfo.frombuf(header, "utf-8", "surrogateescape")
    except tarfile.HeaderError:
        return False
    return True


def _tar_members(file: BufferedReader) -> Iterator[Member]:
    with tarfile.open(fileobj=file, mode="r|", bufsize=2**16) as archive:
        for entry in archive:
            if entry.isfile():
                yield Member(
                    entry.name, entry.size, cast(BufferedReader, archive.extractfile(entry))
                )


def _zip_members(file: BufferedReader) -> Iterator[Member]:
    with zipfile.ZipFile(file) as archive:
        for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
            if not entry.filename.endswith("/"):
                with archive.open(entry) as data:
                    yield Member(entry.filename, entry.file_size, cast(BufferedReader, data))
