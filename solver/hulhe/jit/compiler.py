"""Numba's compiler, less the work that kernels do not need.

Numba optimises each function and makes machine code of it, and then does both again within every
caller. A helper is never run by itself, so here it stops at LLVM's intermediate form.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags
from numba.core.typed_passes import NopythonRewrites


class _HelperLibrary(JITCodeLibrary):
    @property
    def codegen(self) -> Any:
        """Numba asks it only to fill in a global of the machine code, and there is none."""
        return SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _QuickFlags(Flags):
    """Numba compares flags for each operation that it types, and spells out all their defaults."""

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Flags) and self._values == other._values


class KernelCompiler(Compiler):
    """The `pipeline_class` of a function that Python calls."""

    def define_pipelines(self) -> Any:
        """Without the search for array expressions to fuse, since kernels never allocate."""
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [one for one in pipeline.passes if one[0] is not NopythonRewrites]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        self.state.flags = _QuickFlags(self.state.flags)
        return super().compile_extra(function)


class HelperCompiler(KernelCompiler):
    """That of a function that only kernels call."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _HelperLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
