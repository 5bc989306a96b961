"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from hulhe.jit.code_cache import MachineCode
from hulhe.jit.collector import collect_seldom_while_compiling
from hulhe.jit.compiler import HelperCompiler, KernelCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels never allocate, so reference counting (`_nrt`) would only slow their loops.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_HELPER_OPTIONS = _OPTIONS | {"no_cpython_wrapper": True, "pipeline_class": HelperCompiler}

collect_seldom_while_compiling()


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    compiled: Any = numba.njit(nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
    if hasattr(compiled, "_cache"):  # a private part of Numba; without it, nothing is cached
        compiled._cache = MachineCode(function)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, numba.njit(**_HELPER_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a function into the loop of each kernel that calls it."""
    return cast(Function, numba.njit(forceinline=True, **_HELPER_OPTIONS)(function))


def accessor(function: Function) -> Function:
    """The same for one that returns a view of an array, which a call cannot do without counting."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))
