"""The files inside tar and zip archives, read in one pass and never unpacked to the disk."""

import tarfile
import zipfile
from collections.abc import Iterator
from io import BufferedReader, BytesIO
from pathlib import PurePosixPath
from typing import IO, NamedTuple, Self, cast

from hulhe.runtime.errors import HulheError
from hulhe.storage.text import READ_ERRORS, decompressed

#: The most that an archive may expand to, in bytes.
ARCHIVE_LIMIT = 20_000_000_000
#: What reading an archive can raise. zipfile raises the last three for passwords and odd headers.
ARCHIVE_ERRORS = (
    *READ_ERRORS,
    *(tarfile.TarError, zipfile.BadZipFile, RuntimeError, NotImplementedError, ValueError),
)

_DEEPEST = 4
#: A zip file is read from its end, so one inside an archive is held in memory.
_INNER_ZIP_LIMIT = 1_000_000_000
#: More than the zeros that any program pads a tar file with.
_PADDING_BYTES = 2**24
_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")


class Member(NamedTuple):
    """One file of an archive. Its `data` can be read until the next member is asked for."""

    name: str
    size: int  #: in bytes, as the archive states it
    data: BufferedReader  #: decompressed


def is_archive(file: BufferedReader) -> bool:
    """Whether a file, already decompressed, starts as a tar or zip archive does."""
    return _is_zip(file) or _is_tar(file)


def members(file: BufferedReader) -> Iterator[Member]:
    """An archive's files but for hidden ones, and those of the archives within it.

    Raises:
        HulheError: The archive expands to over `ARCHIVE_LIMIT`, or holds others too deeply.
    """
    expanded = 0

    def visible(archive: BufferedReader, folder: str, depth: int) -> Iterator[Member]:
        nonlocal expanded
        if depth > _DEEPEST:
            raise HulheError(f"{folder[:-1]} is more than {_DEEPEST} archives deep")
        entries = _tar_members(archive)
        if _is_zip(archive):
            entries = _zip_members(_in_memory(archive, folder[:-1]) if folder else archive)
        for name, size, stored in entries:
            expanded += size
            if expanded > ARCHIVE_LIMIT:
                raise HulheError("it expands to over 20 GB")
            if any(part.startswith(".") and part != ".." for part in PurePosixPath(name).parts):
                continue
            if is_archive(data := decompressed(stored)):
                yield from visible(data, f"{folder}{name}/", depth + 1)
            else:
                yield Member(folder + name, size, data)

    return visible(file, "", 1)


def _in_memory(file: BufferedReader, name: str) -> BytesIO:
    held = BytesIO()
    while more := file.read(2**20):
        held.write(more)
        if held.tell() > _INNER_ZIP_LIMIT:
            raise HulheError(f"{name} is over 1 GB, so take it out of the archive first")
    return held


def _is_zip(file: BufferedReader) -> bool:
    return file.peek(4).startswith(_ZIP_STARTS)


def _is_tar(file: BufferedReader) -> bool:
    header = file.peek(tarfile.BLOCKSIZE)[: tarfile.BLOCKSIZE]
    try:
        tarfile.TarInfo.frombuf(header, "utf-8", "surrogateescape")
    except tarfile.HeaderError:
        return False
    return True


class _TarEntry(tarfile.TarInfo):
    """tarfile takes any header that it cannot read, but the first, for the archive's end."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.EOFHeaderError:  # type: ignore[attr-defined]
            # Reading on also makes a compressed file check its sum.
            if not archive.fileobj.read(_PADDING_BYTES).strip(b"\0"):
                raise
        except tarfile.HeaderError:
            pass
        raise tarfile.ReadError(f"it is cut off or damaged at byte {archive.offset:,}")


def _tar_members(file: BufferedReader) -> Iterator[Member]:
    with tarfile.open(fileobj=file, mode="r:", tarinfo=_TarEntry) as archive:
        for entry in archive:
            if entry.isfile():
                yield Member(
                    entry.name, entry.size, cast(BufferedReader, archive.extractfile(entry))
                )


def _zip_members(file: IO[bytes]) -> Iterator[Member]:
    with zipfile.ZipFile(file) as archive:
        for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
            if not entry.filename.endswith("/"):
                with archive.open(entry) as data:
                    yield Member(entry.filename, entry.file_size, cast(BufferedReader, data))
