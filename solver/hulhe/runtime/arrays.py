"""The types of arrays and of integers in kernels."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
#: Kernels widen small integers with `np.int64`, so that a callee is compiled only once.
Int: TypeAlias = int | np.int64
