"""Keeping compiled kernels on disk.

Numba's own cache watches only the calling file, raises when it is damaged or the disk is full, and
has an index that two runs can cross. Here each signature is one file with a checksum.
"""

import os
import pickle
import sys
from collections.abc import Callable
from functools import cache
from inspect import getfile
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from hulhe.runtime.cache import cache_folder, digest, keep, recall
from hulhe.runtime.lanes import WIDTH

_PACKAGE = Path(__file__).parents[1]


@cache
def _code_folder(room: Path) -> Path:
    """Named by every source that a room's kernels can call, and by what compiles them."""
    rooms = dict.fromkeys([_PACKAGE / "runtime", _PACKAGE / "cards", room])
    texts = [path.read_text("utf-8") for one in rooms for path in sorted(one.glob("*.py"))]
    tools = f"{sys.version} {numba.__version__} {WIDTH} {os.environ.get('NUMBA_BOUNDSCHECK')}"
    root = os.environ.get("NUMBA_CACHE_DIR") or cache_folder() / "kernels"
    return Path(root, digest(*texts, tools))


class MachineCode(NullCache):
    """One function's compiled forms, by the interface of Numba's caches."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._folder = function, _code_folder(Path(getfile(function)).parent)

    def _name(self, signature: Any, codegen: Any) -> str:
        target = f"{self._function.__module__} {signature!r} {codegen.magic_tuple()}"
        return f"{self._function.__name__}-{digest(target)}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        if not (found := recall(self._name(signature, context.codegen()), self._folder)):
            return None
        stored, compiled = pickle.loads(found["code"].tobytes())
        return CompileResult._rebuild(context, *compiled) if stored == signature else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:  # addresses mean nothing to another process
            code = np.frombuffer(dumps((signature, compiled._reduce())), np.uint8)
            keep(self._name(signature, compiled.codegen), {"code": code}, self._folder)
