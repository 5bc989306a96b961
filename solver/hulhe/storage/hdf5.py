"""Opening our HDF5 files safely."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from operator import index
from pathlib import Path
from typing import Any

import h5py

from hulhe.runtime.errors import HulheError
from hulhe.runtime.memory import require_memory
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


@contextmanager
def writing(path: Path, kind: str, version: int) -> Iterator[Any]:
    """A new file that takes the place of `path` only once it is whole."""
    # Through a Python file, a full disk raises OSError and not an error inside HDF5's clean-up.
    with (
        replacing(path) as temporary,
        temporary.open("w+b") as raw,
        h5py.File(raw, "w", libver=("v110", "v110")) as file,
    ):
        file.attrs.update(format=f"hulhe-{kind}", version=version)
        yield file


@contextmanager
def reading(path: Path, kind: str, newest: int) -> Iterator[Any]:
    """One of our files. Whatever goes wrong while it is read becomes one clear error."""
    try:
        with path.open("rb"):
            pass
    except OSError as error:
        raise HulheError(f"Cannot read the {kind} {path}: {error.strerror}.") from None
    if not h5py.is_hdf5(os.fspath(path)):
        raise HulheError(f"{path} is not an HDF5 file, so it is not a hulhe {kind}.")
    try:
        # Through a Python file, HDF5 takes no lock and does not mind who else has it open.
        with path.open("rb") as raw, h5py.File(raw, "r") as file:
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
