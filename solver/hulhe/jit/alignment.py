"""Arrays that start on a cache line."""

from math import prod

import numpy as np

from hulhe.runtime.arrays import Array

_CACHE_LINE = 64


def aligned_zeros(*shape: int) -> Array:
    """float32 zeros that start on a cache line, so that no vector load straddles two."""
    size = prod(shape)
    spare = np.zeros(size + _CACHE_LINE // 4, np.float32)
    start = -spare.ctypes.data % _CACHE_LINE // 4
    return spare[start : start + size].reshape(shape)
