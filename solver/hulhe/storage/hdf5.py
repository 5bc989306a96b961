"""Opening our HDF5 files safely."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import index
from pathlib import Path
from typing import Any, BinaryIO

import h5py

from hulhe.runtime.errors import HulheError
from hulhe.runtime.interrupts import HeldInterrupts
from hulhe.runtime.memory import require_memory
from hulhe.storage.checksum import BLOCK_BYTES, add_checksum, check_bytes, stated_format
from hulhe.storage.files import replacing

_SIGNS_OF_DAMAGE = (
    OSError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    RuntimeError,
    ArithmeticError,
)


class _Unfailing(io.FileIO):
    """Keeps a write's error from HDF5, which would drop it or crash, and raises it on leaving."""

    _error: OSError | None = None

    def write(self, data: Any) -> int:
        whole = left = memoryview(data).cast("B")
        while left and not self._error:
            left = left[self._attempt(super().write, left) :]
        return len(whole)

    def truncate(self, size: int | None = None) -> int:
        return self._attempt(super().truncate, size)

    def _attempt(self, call: Callable[[Any], int], argument: object) -> int:
        try:
            return call(argument)
        except OSError as error:
            self._error = self._error or error
            return 0

    def __exit__(self, *_: object) -> None:
        self.close()
        if self._error:
            raise self._error


@contextmanager
def writing(path: Path, kind: str, version: int) -> Iterator[Any]:
    """A new file that takes the place of `path` only once it is whole.

    Ctrl-C waits until then, since HDF5 would drop it along with the bytes being written.
    """
    with HeldInterrupts(), replacing(path) as temporary:
        with (
            _Unfailing(temporary, "w+") as raw,
            h5py.File(raw, "w", libver=("v110", "v110"), userblock_size=BLOCK_BYTES) as file,
        ):
            file.attrs.update(format=f"hulhe-{kind}", version=version)
            yield file
        with temporary.open("rb+") as whole:
            add_checksum(whole, f"hulhe-{kind}")


def is_kind(path: Path, kind: str) -> bool:
    """Whether a path is that of one kind of our files. It may yet be damaged."""
    try:
        with path.open("rb") as raw:
            if (stated := stated_format(raw)) is not None:
                return stated == f"hulhe-{kind}".encode()
            with _opened(raw) as file:
                return str(file.attrs.get("format")) == f"hulhe-{kind}"
    except _SIGNS_OF_DAMAGE:
        return False


def _opened(raw: BinaryIO) -> Any:
    check_bytes(raw)
    # Through a Python file, HDF5 takes no lock and does not mind who else has it open.
    return h5py.File(raw, "r")


@contextmanager
def reading(path: Path, kind: str, newest: int, image: bytes | None = None) -> Iterator[Any]:
    """One of our files. Whatever goes wrong while it is read becomes one clear error.

    `image` is the file's bytes, if they have been read already.
    """
    try:
        with path.open("rb"):
            pass
    except OSError as error:
        raise HulheError(f"Cannot read the {kind} {path}: {error.strerror}.") from None
    if not h5py.is_hdf5(os.fspath(path)):
        raise HulheError(f"{path} is not an HDF5 file, so it is not a hulhe {kind}.")
    try:
        with io.BytesIO(image) if image else path.open("rb") as raw, _opened(raw) as file:
            stated = file.attrs.get("format")
            if not isinstance(stated, str) or stated != f"hulhe-{kind}":
                holds = f" It is a {stated}." if str(stated).startswith("hulhe-") else ""
                raise HulheError(f"it is an HDF5 file, but not a hulhe {kind}.{holds}")
            if not 1 <= (version := index(file.attrs["version"])) <= newest:
                raise HulheError(
                    f"it has format version {version}, and this hulhe reads up to {newest}. "
                    "Upgrade hulhe."
                )
            _check_self_contained(file, path)
            yield file
    except HulheError as error:
        raise HulheError(f"Cannot use {path}: {str(error).removesuffix('.')}.") from None
    except _SIGNS_OF_DAMAGE as error:
        detail = " ".join(str(error).split())[:120]
        raise HulheError(
            f"{path} is cut off or damaged ({detail}). Copy it again, or make it anew."
        ) from None


def _check_self_contained(file: Any, path: Path) -> None:
    links: dict[str, Any] = {}
    file.visititems_links(links.__setitem__)
    size = 0
    for name, link in links.items():
        item = file[name] if isinstance(link, h5py.HardLink) else None
        is_data = isinstance(item, h5py.Dataset)
        if item is None or (is_data and (item.external or item.is_virtual)):
            raise HulheError(f"{name} is a link or lies in another file, which is not allowed")
        if is_data and item.dtype.kind not in "iufSO":
            raise HulheError(f"{name} holds {item.dtype}, which is neither text nor real numbers")
        size += item.nbytes if is_data else 0
    require_memory(size, f"Reading {path.name}", "Use a larger machine.")
