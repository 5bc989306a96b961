"""How many float32 lanes a vector has."""

import os

from llvmlite.binding import get_host_cpu_features

from hulhe.runtime.errors import HulheError


def _width() -> int:
    """`HULHE_LANES` if it is set; else 16 on a CPU with AVX-512, and 8 on any other."""
    asked = os.environ.get("HULHE_LANES", "").strip()
    if asked not in ("", "8", "16"):
        raise HulheError(f"HULHE_LANES is {asked!r}, but it must be 8 or 16.")
    if asked:
        return int(asked)
    try:
        return 16 if get_host_cpu_features().get("avx512f") else 8
    except RuntimeError:  # LLVM cannot list the features of every CPU
        return 8


WIDTH = _width()
