"""How kernels are compiled, and where their machine code is kept."""

import os
from collections.abc import Callable
from functools import cache
from inspect import getfile
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from hulhe.runtime.cache import cache_folder, digest
from hulhe.runtime.lanes import WIDTH

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels never allocate, so reference counting (`_nrt`) would only slow their loops.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_PACKAGE = Path(__file__).parents[1]


@cache
def _code_folder(room: Path) -> str:
    """Named by every source that a room's kernels can call: Numba watches only the caller's."""
    rooms = dict.fromkeys([_PACKAGE / "runtime", _PACKAGE / "cards", room])
    texts = [path.read_text("utf-8") for one in rooms for path in sorted(one.glob("*.py"))]
    root = os.environ.get("NUMBA_CACHE_DIR") or cache_folder() / "kernels"
    return str(Path(root, digest(*texts, f"{WIDTH} {os.environ.get('NUMBA_BOUNDSCHECK')}")))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    config: Any = numba.config
    users_folder, config.CACHE_DIR = config.CACHE_DIR, _code_folder(Path(getfile(function)).parent)
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:  # no folder can be written
        return cast(Function, numba.njit(nogil=True, **_OPTIONS)(function))
    finally:
        config.CACHE_DIR = users_folder


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a function into the loop of each kernel that calls it."""
    return cast(
        Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
    )
