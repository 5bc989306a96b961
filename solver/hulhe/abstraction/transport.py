"""The earth mover's distance between histograms over clusters, by greedy transport.

Every cluster's mass first fills its nearest target that has room, then its second nearest, and so
on (Ganzfried and Sandholm 2014). That never costs less than the best transport. All amounts and
costs are whole numbers below 2**24, so float32 is exact, and every CPU finds the same distance.
"""

import numpy as np

from hulhe.jit.alignment import aligned_zeros
from hulhe.jit.decorators import kernel
from hulhe.jit.simd import Rows, put, row, splat, unrolled
from hulhe.parallel.workers import slices
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH

#: The mass of a whole histogram.
MASS = 255
_COSTS_AT_ONCE = 4_000_000


@unrolled
def _smaller(left: Rows, right: Rows) -> Rows:
    return [left[0].if_above(right[0], right[0], left[0])]


@kernel
def _transport(
    points: Array,
    parents: Array,
    centres: Array,
    targets: Array,
    ground: Array,
    sources: Array,
    left: Array,
    room: Array,
    out: Array,
) -> None:
    """Fill [point, row, lane] costs of moving each point onto its parent's centres, one a lane.

    `centres` is [parent, row, cluster, lane], and `targets` lists each cluster's neighbours from
    the nearest. `sources`, `left` and `room` are scratch, with an entry for each cluster.
    """
    clusters = points.shape[1]
    for i in range(len(points)):
        count = 0
        for cluster in range(clusters):
            if points[i, cluster]:
                sources[count] = cluster
                count += 1
        for r in range(centres.shape[1]):
            for cluster in range(clusters):
                put(room, cluster, row(centres, (parents[i], r, cluster)))
                put(left, cluster, splat(points[i, cluster]))
            cost = splat(0)
            for nearness in range(clusters):
                for s in range(count):
                    source = sources[s]
                    target = targets[source, nearness]
                    moved = _smaller(row(left, source), row(room, target))
                    put(left, source, row(left, source) - moved)
                    put(room, target, row(room, target) - moved)
                    cost = cost + moved * splat(ground[source, target])
            put(out, (i, r), cost)


def _of_equal_mass(histograms: Array) -> Array:
    """Scaled to a total of exactly `MASS`, since rounded shares seldom have it."""
    running = histograms.cumsum(axis=-1, dtype=np.int32)
    totals = np.maximum(running[..., -1:], 1)
    return np.asarray(np.diff((MASS * running + totals // 2) // totals, prepend=0), np.uint8)


def transport_costs(points: Array, parents: Array, centres: Array, ground: Array) -> Array:
    """The cost of moving each histogram onto each of its parent's centres.

    Args:
        points: uint8 [point, cluster] histograms.
        parents: [point] indices into the first axis of `centres`.
        centres: uint8 [parent, centre, cluster] histograms.
        ground: [cluster, cluster] whole costs of moving one unit, each below 65,536.

    Returns:
        float32 [point, centre] costs, for `MASS` units in all.
    """
    groups, count, clusters = centres.shape
    rows = -(-count // WIDTH)
    padded = np.pad(_of_equal_mass(centres), ((0, 0), (0, rows * WIDTH - count), (0, 0)))
    in_lanes = aligned_zeros(groups, rows, clusters, WIDTH)
    in_lanes[:] = padded.reshape(groups, rows, WIDTH, clusters).swapaxes(2, 3)
    out = aligned_zeros(len(points), rows, WIDTH)
    _transport(
        _of_equal_mass(points),
        np.require(parents, np.int32, ["C", "W"]),
        in_lanes,
        np.argsort(ground, axis=1, kind="stable"),
        ground.astype(np.float32),
        np.empty(clusters, np.int64),
        aligned_zeros(clusters, WIDTH),
        aligned_zeros(clusters, WIDTH),
        out,
    )
    return out.reshape(len(points), rows * WIDTH)[:, :count]


def cheapest(points: Array, parents: Array, centres: Array, ground: Array) -> Array:
    """For each point, the first of its parent's centres that costs least to move it onto."""
    out = np.empty(len(points), np.int32)
    for part in slices(len(points), max(1, _COSTS_AT_ONCE // centres.shape[1])):
        out[part] = transport_costs(points[part], parents[part], centres, ground).argmin(axis=1)
    return out


def ground_distances(guides: dict[int, Array], round_: int) -> Array:
    """[cluster, cluster] distances between the centres in `guides[round_]`.

    The last round's centres are points, and their distance is Euclidean. An earlier round's are
    histograms over the next round's, and theirs is the cost of transport for one unit.
    """
    centres = guides[round_]
    if round_ + 1 not in guides:
        gaps = centres[:, None].astype(np.int64) - centres
        return np.asarray(np.rint(np.sqrt((gaps**2).sum(axis=2))), np.int64)
    later = ground_distances(guides, round_ + 1)
    costs = transport_costs(centres, np.zeros(len(centres)), centres[None], later).astype(np.int64)
    return np.asarray((costs + costs.T + MASS) // (2 * MASS))
