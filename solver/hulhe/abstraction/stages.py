"""Stages: each splits every group of hands so far into as many parts, by one feature."""

from dataclasses import dataclass

import numpy as np

from hulhe.abstraction.features import FEATURES, closest
from hulhe.runtime.arrays import Array

_K_MEANS_STEPS = 20
_POINTS_A_CENTRE = 2000
_SEED_POINTS_A_CENTRE = 40


@dataclass(frozen=True)
class Stage:
    """`table` is uint16 [group, part - 1] thresholds for a scalar feature, ascending, and uint8
    [group, part, dim] centres for any other."""

    feature: str
    table: Array
    ground: Array | None = None  #: the feature's `ground_of`

    @property
    def parts(self) -> int:
        """How many parts each group becomes."""
        size = int(self.table.shape[1])
        return size + 1 if FEATURES[self.feature].is_scalar else size

    def split(self, points: Array, groups: Array) -> Array:
        """The new group of each [point, dim]: `group * parts + part`."""
        if not FEATURES[self.feature].is_scalar:
            part = closest(
                points, groups, self.table, FEATURES[self.feature].manhattan, self.ground
            )
            return groups * self.parts + part  # type: ignore[no-any-return]
        # With the group in the high bits, one sorted list holds every group's thresholds.
        bounds = (np.arange(len(self.table))[:, None] << 16) + self.table
        below = np.searchsorted(bounds.ravel(), (groups.astype(np.int64) << 16) + points[:, 0])
        return (below + groups).astype(np.int32)  # type: ignore[no-any-return]


def fit_stage(
    feature: str,
    parts: int,
    points: Array,
    groups: Array,
    group_count: int,
    rng: np.random.Generator,
    ground: Array | None = None,
) -> Stage:
    """Fit percentiles or k-means to each group of a shuffled sample."""
    order = np.argsort(groups, kind="stable")
    members = np.split(points[order], np.cumsum(np.bincount(groups, minlength=group_count))[:-1])
    # A group that the sample missed borrows from everyone.
    members = [own if len(own) else points[: _SEED_POINTS_A_CENTRE * parts] for own in members]
    if FEATURES[feature].is_scalar:
        shares = np.arange(1, parts) / parts
        return Stage(feature, np.array([thresholds(own, shares) for own in members]))
    manhattan = FEATURES[feature].manhattan
    centres = [k_means(own, parts, manhattan, rng, ground) for own in members]
    return Stage(feature, np.array(centres), ground)


def thresholds(points: Array, shares: Array) -> Array:
    """The values at or below which lie given shares of [point, 1]."""
    return np.quantile(points[:, 0], shares, method="lower").astype(np.uint16)


def group_means(points: Array, groups: Array, count: int) -> tuple[Array, Array]:
    """The rounded mean point of each group, and the groups' sizes."""
    from scipy.sparse import csc_array  # slow, and only fitting needs it

    index = np.arange(len(points) + 1)
    member = csc_array((np.ones(len(points), np.int64), groups, index), shape=(count, len(points)))
    sizes = np.bincount(groups, minlength=count)
    divisor = np.maximum(sizes, 1)[:, None]
    return ((member @ points + divisor // 2) // divisor).astype(points.dtype), sizes


def k_means(
    points: Array,
    count: int,
    manhattan: bool,
    rng: np.random.Generator,
    ground: Array | None = None,
) -> Array:
    """Whole-number centres, by Lloyd's steps from a k-means++ start, ordered by their sums."""
    points = points[: _POINTS_A_CENTRE * count]
    centres = _spread_out(points[: _SEED_POINTS_A_CENTRE * count], count, manhattan, rng, ground)
    together = np.zeros(len(points), np.int32)
    for _ in range(_K_MEANS_STEPS):
        means, sizes = group_means(
            points, closest(points, together, centres[None], manhattan, ground), count
        )
        centres, before = np.where(sizes[:, None] > 0, means, centres), centres
        if np.array_equal(centres, before):
            break
    return centres[np.argsort(centres.sum(axis=1), kind="stable")]


def _spread_out(
    points: Array, count: int, manhattan: bool, rng: np.random.Generator, ground: Array | None
) -> Array:
    from hulhe.abstraction.transport import transport_costs  # loads Numba, as in features.py

    wide = np.ascontiguousarray(points.T, np.int32)
    chosen, near = [0], np.full(len(points), 2**40)
    while len(chosen) < count:
        if ground is None:
            gaps = wide - wide[:, chosen[-1], None]
            squared = np.abs(gaps).sum(axis=0) ** 2 if manhattan else (gaps * gaps).sum(axis=0)
        else:
            centre = points[chosen[-1]][None, None]
            costs = transport_costs(points, np.zeros(len(points)), centre, ground)
            squared = costs[:, 0].astype(np.int64) ** 2
        near = np.minimum(near, squared)
        running = near.cumsum()
        chosen.append(int(np.searchsorted(running, rng.integers(running[-1] + 1))))
    return points[chosen]
