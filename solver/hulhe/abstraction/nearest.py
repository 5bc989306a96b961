"""Finding the nearest centre. Distances are whole numbers below 2**24, so float32 is exact."""

from typing import Any

import numpy as np

from hulhe.jit.alignment import aligned_zeros
from hulhe.jit.decorators import kernel
from hulhe.jit.simd import Rows, lowest, rows, splat, unrolled
from hulhe.jit.static import Static
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH

#: Centres are compared this many at a time, one to a lane.
_BATCH = 48
_FAR = 1e9


@unrolled
def _absolute(gaps: Rows) -> Rows:
    return [gap.larger(0.0 - gap) for gap in gaps]


@unrolled
def _numbers_at(scores: Rows, least: Rows, numbers: Rows) -> Rows:
    pairs = zip(scores, numbers, strict=True)
    return [score.if_above(least[0], _FAR, number) for score, number in pairs]


@kernel
def _nearest(
    points: Array,
    parents: Array,
    centres: Array,
    bias: Array,
    numbers: Array,
    manhattan: bool,
    count: Any,
    out: Array,
) -> None:
    """`centres` is [parent, batch, dim, row, lane], `bias` the same without `dim`."""
    for i in range(len(points)):
        parent, least = parents[i], np.float32(np.inf)
        for batch in range(centres.shape[1]):
            scores = rows(bias, (parent, batch), count)
            if manhattan:
                for d in range(points.shape[1]):
                    gaps = rows(centres, (parent, batch, d), count) - splat(points[i, d])
                    scores = scores + _absolute(gaps)
            else:
                for d in range(points.shape[1]):
                    scores = scores - splat(points[i, d]) * rows(centres, (parent, batch, d), count)
            low = lowest(scores)
            if low < least:
                least = low
                out[i] = lowest(_numbers_at(scores, splat(low), rows(numbers, batch, count)))


def nearest(points: Array, parents: Array, centres: Array, manhattan: bool) -> Array:
    """For uint8 [point, dim], the first nearest of its parent's [parent, centre, dim]."""
    groups, count, dims = centres.shape
    batches, per_batch = -(-count // _BATCH), _BATCH // WIDTH
    padded = np.zeros((groups, batches * _BATCH, dims), np.float32)
    padded[:, :count] = centres
    bias = aligned_zeros(groups, batches * _BATCH)
    if not manhattan:  # |x - c|^2 / 2 is |c|^2 / 2 - x.c, plus a term that all centres share
        bias += (padded**2).sum(axis=2) / 2
    bias[:, count:] = _FAR
    in_lanes = aligned_zeros(groups, batches, dims, per_batch, WIDTH)
    in_lanes[:] = np.moveaxis(padded.reshape(groups, batches, per_batch, WIDTH, dims), 4, 2)
    numbers = np.arange(batches * _BATCH, dtype=np.float32).reshape(batches, per_batch, WIDTH)
    out = np.empty(len(points), np.int32)
    _nearest(
        np.require(points, np.uint8, ["C", "W"]),
        np.require(parents, np.int32, ["C", "W"]),
        in_lanes,
        bias.reshape(groups, batches, per_batch, WIDTH),
        numbers,
        manhattan,
        Static(per_batch),
        out,
    )
    return out
