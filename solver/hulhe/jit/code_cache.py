"""Keeping compiled kernels on disk.

Numba's own cache watches only the calling file, raises when it is damaged or the disk is full, and
has an index that two runs can cross. Here each signature is one file with a checksum, in a folder
named by the kernel's module and all that it imports by `from ... import`.
"""

import os
import pickle
import re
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

from hulhe.runtime.lanes import WIDTH
from hulhe.storage.cache import cache_folder, digest, load_cached, store_cached

_FROM_IMPORT = re.compile(r"^from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _source_and_imports(module: str) -> tuple[str, set[str]]:
    """A loaded module's text, and the modules of its own package that it imports at the top."""
    text, named = Path(getfile(sys.modules[module])).read_text("utf-8"), set()
    for origin, names in _FROM_IMPORT.findall(text):
        named |= {origin, *(f"{origin}.{name}" for name in re.findall(r"\w+", names))}
    package = module.partition(".")[0] + "."
    return text, {name for name in named if name.startswith(package) and name in sys.modules}


def _sources(module: str) -> list[str]:
    """Every source that a module's kernels can call, or take a constant from."""
    modules = [module]
    for name in modules:
        if name != __name__:  # storing code has no bearing on the code
            modules += sorted(_source_and_imports(name)[1].difference(modules))
    return [_source_and_imports(name)[0] for name in sorted(modules)]


@cache
def _code_folder(module: str) -> Path:
    """Named by a module's sources, and by what compiles them."""
    tools = f"{sys.version} {numba.__version__} {WIDTH} {os.environ.get('NUMBA_BOUNDSCHECK')}"
    root = os.environ.get("NUMBA_CACHE_DIR") or cache_folder() / "kernels"
    return Path(root, digest(*_sources(module), tools))


class MachineCode(NullCache):
    """One function's compiled forms, by the interface of Numba's caches."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._folder = function, _code_folder(function.__module__)

    def _name(self, signature: Any, codegen: Any) -> str:
        target = f"{self._function.__module__} {signature!r} {codegen.magic_tuple()}"
        return f"{self._function.__name__}-{digest(target)}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        if not (cached := load_cached(self._name(signature, context.codegen()), self._folder)):
            return None
        stored, compiled = pickle.loads(cached["code"].tobytes())
        return CompileResult._rebuild(context, *compiled) if stored == signature else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:  # addresses mean nothing to another process
            code = np.frombuffer(dumps((signature, compiled._reduce())), np.uint8)
            store_cached(self._name(signature, compiled.codegen), {"code": code}, self._folder)
