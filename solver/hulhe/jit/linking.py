"""Compiling a helper only as a part of the kernels that call it.

Numba optimises each function and makes machine code of it, and then does both again within every
caller. A helper is never run by itself, so here it stops at LLVM's intermediate form.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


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


class HelperCompiler(Compiler):
    """The `pipeline_class` of a function that only kernels call."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _HelperLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
