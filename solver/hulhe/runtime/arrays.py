"""The array type, and allocation on cache-line boundaries."""

from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
#: Kernels widen small integers with `np.int64`, so that a callee is compiled only once.
Int: TypeAlias = int | np.int64

_CACHE_LINE = 64


def aligned_zeros(*shape: int) -> Array:
    """float32 zeros that start on a cache line, so that no vector load straddles two."""
    size = prod(shape)
    spare = np.zeros(size + _CACHE_LINE // 4, np.float32)
    start = -spare.ctypes.data % _CACHE_LINE // 4
    return spare[start : start + size].reshape(shape)
