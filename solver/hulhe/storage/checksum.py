"""Finding damage in an HDF5 file before the HDF5 library, which can hang on it, sees the bytes.

The checksum is a line of text in the file's user block, which the library leaves alone.
The layouts here are from the HDF5 File Format Specification, version 3.
"""

import re
import struct
import zlib
from typing import BinaryIO

#: The length of the user block: the least that HDF5 allows.
BLOCK_BYTES = 512

_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_HEAP_SIGNATURE = re.compile(b"GCOL\x01\0\0\0")
_HEAP_HEADER_BYTES = 16
_PIECE_BYTES = 2**20


def add_checksum(file: BinaryIO, format_: str) -> None:
    """Fill the user block of a finished file."""
    block = _block_for(file, format_.encode())
    file.seek(0)
    file.write(block)


def stated_format(file: BinaryIO) -> bytes | None:
    """The first word of the checksum's line. None if the user block is absent or blank."""
    block = _block_of(file)
    return None if block.startswith(_SIGNATURE) or not any(block) else block.partition(b" ")[0]


def check_bytes(file: BinaryIO) -> None:
    """Raise ValueError for any damage; or with no checksum, for any that would hang the library."""
    if (format_ := stated_format(file)) is None:
        _check_heaps(file)
    elif _block_of(file) != _block_for(file, format_):
        raise ValueError("its checksum shows that it has changed since hulhe wrote it")


def crc_of_rest(file: BinaryIO, crc: int = 0) -> int:
    """The CRC-32 from here to the end, continuing an earlier one."""
    while piece := file.read(_PIECE_BYTES):
        crc = zlib.crc32(piece, crc)
    return crc


def _block_of(file: BinaryIO) -> bytes:
    file.seek(0)
    return file.read(BLOCK_BYTES)


def _block_for(file: BinaryIO, format_: bytes) -> bytes:
    file.seek(BLOCK_BYTES)
    # The superblock's flags and its own checksum change while a program has it open for writing.
    superblock = file.read(48)
    crc = crc_of_rest(file, zlib.crc32(format_ + superblock[:11] + superblock[12:44]))
    return (b"%s crc32 %08x bytes %d\n" % (format_, crc, file.tell())).ljust(BLOCK_BYTES, b"\0")


def _check_heaps(file: BinaryIO) -> None:
    """Global heaps hold the text. Of the library's structures, only they have no checksum."""
    size = file.seek(0, 2)
    for start in range(0, size, _PIECE_BYTES):
        file.seek(start)
        for found in _HEAP_SIGNATURE.finditer(file.read(_PIECE_BYTES + 7)):
            _check_heap(file, start + found.start(), size)


def _check_heap(file: BinaryIO, start: int, file_size: int) -> None:
    """The library steps from object to object by their sizes, and never leaves one of size 0."""
    file.seek(start + 8)
    at, end = start + _HEAP_HEADER_BYTES, start + int.from_bytes(file.read(8), "little")
    while at + _HEAP_HEADER_BYTES <= end <= file_size:
        file.seek(at)
        number, size = struct.unpack("<H6xQ", file.read(_HEAP_HEADER_BYTES))
        # Object 0 is the free space, and its size includes its header.
        step = _HEAP_HEADER_BYTES + -(-size // 8) * 8 if number else size
        if not _HEAP_HEADER_BYTES <= step <= end - at:
            raise ValueError("the sizes in a heap of text do not add up")
        at += step
