import gc
from typing import NamedTuple

import numba
import numpy as np

from hulhe.jit.decorators import helper
from hulhe.jit.reference import by_reference, by_value


class Inner(NamedTuple):
    counts: np.ndarray
    step: int


class Outer(NamedTuple):
    scale: float
    inner: Inner
    pair: tuple


@helper
def _add(inner, amount):
    counts, step = inner
    counts[step] += amount


@helper
def _use(outer, side):
    _add(by_value(outer.inner), outer.scale * outer.pair[side][outer.inner.step])


def test_a_reference_reads_as_its_tuple_does_and_shares_its_arrays():
    @numba.njit(_nrt=False)
    def run(outer):
        for side in range(2):
            _use(by_reference(outer), side)

    counts = np.zeros(3)
    run(Outer(2.0, Inner(counts, 1), (np.arange(3.0), 10 * np.arange(3.0))))
    assert counts.tolist() == [0, 22, 0]


def test_compiling_leaves_the_programs_garbage_collector_as_it_was():
    usual = gc.get_threshold()
    gc.set_threshold(123, 4, 5)
    try:
        inner = helper(lambda x: x + 1)
        assert numba.njit(lambda x: inner(x))(1) == 2
        assert gc.get_threshold() == (123, 4, 5)
    finally:
        gc.set_threshold(*usual)
