"""What CFR does to one block's tables on one board, class by class.

`table` is always [bucket, row, lane], and `buckets` gives each class's bucket in it. The other
arrays have a run of rows for each class.
"""

from typing import Any

from hulhe.engine import formulas
from hulhe.jit.decorators import helper, inlined
from hulhe.jit.simd import Rows, prefetch, put, row, rows, splat, unrolled
from hulhe.runtime.arrays import Array

_matched = unrolled(formulas.matched)
_to_realization = unrolled(formulas.to_realization)
_blended = unrolled(formulas.blended)
_instant_regrets = unrolled(formulas.instant_regrets)
_discounted = unrolled(formulas.discounted)
_with_forced = unrolled(formulas.with_forced)
_best_forced_probs = unrolled(formulas.best_forced_probs)
_regrets_when = unrolled(formulas.regrets_when)
_where = unrolled(lambda mask, then, other: [mask[0].if_above(0.0, then[0], other[0])])

#: How many classes ahead a table's rows are fetched. Large tables do not fit in any cache.
_AHEAD = 6
#: A class that never comes this way still learns, as if by this share of the board's mean reach.
LEAST_OWN_REACH = 0.1


@inlined
def _fetch_ahead(table: Array, buckets: Array, k: int, count: Any) -> None:
    if k + _AHEAD < len(buckets):
        prefetch(table, buckets[k + _AHEAD], count)


@helper
def match_regrets(
    treeplex: Any,
    table: Array,
    buckets: Array,
    uniform: Array,
    tremble: float,
    action_probs: Array,
    realization: Array,
) -> None:
    """Fill the current strategy, in both forms, by regret matching."""
    count = treeplex.sequence_count
    for k in range(len(buckets)):
        _fetch_ahead(table, buckets, k, count)
        regrets = rows(table, buckets[k], count)
        probs = _matched(treeplex, regrets, rows(uniform, 0, count), splat(tremble))
        put(action_probs, k, probs)
        put(realization, k, _to_realization(treeplex, probs))


@helper
def read_plan(treeplex: Any, table: Array, buckets: Array, realization: Array) -> None:
    """Copy a stored realization plan."""
    for k in range(len(buckets)):
        _fetch_ahead(table, buckets, k, treeplex.leaf_count)
        put(realization, k, rows(table, buckets[k], treeplex.leaf_count))


@helper
def blend_average(
    treeplex: Any, table: Array, buckets: Array, share: float, realization: Array, out: Array
) -> None:
    """Mix a `share` of the average strategy in `table` into a plan."""
    leaves = treeplex.leaf_count
    for k in range(len(buckets)):
        _fetch_ahead(table, buckets, k, leaves)
        weights = rows(table, buckets[k], leaves)
        put(out, k, _blended(treeplex, rows(realization, k, leaves), weights, splat(share)))


@helper
def apply_forced(
    treeplex: Any, table: Array, buckets: Array, action_probs: Array, realization: Array
) -> None:
    """Make the plan that of `action_probs`, within the forced probabilities in `table`."""
    count = treeplex.sequence_count
    for k in range(len(buckets)):
        forced_probs = rows(table, buckets[k], count)
        played = _with_forced(treeplex, rows(action_probs, k, count), forced_probs)
        put(realization, k, _to_realization(treeplex, played))


@helper
def respond_within_forced(
    treeplex: Any, table: Array, buckets: Array, cf_values: Array, legal: Array, realization: Array
) -> None:
    """Make the plan a best response that keeps to the forced probabilities in `table`."""
    count = treeplex.sequence_count
    for k in range(len(buckets)):
        values, forced_probs = (
            rows(cf_values, k, treeplex.leaf_count),
            rows(table, buckets[k], count),
        )
        played = _best_forced_probs(treeplex, values, rows(legal, 0, count), forced_probs)
        put(realization, k, _to_realization(treeplex, played))


@helper
def weigh_by_own_reach(
    treeplex: Any, classes: Array, hands: Array, reach: Array, cf_values: Array, means: Array
) -> None:
    """Scale each class's values by the mean of its hands' own reach. `means` is scratch."""
    total, count = splat(0), len(classes) - 1
    for k in range(count):
        own = splat(0)
        for i in range(classes[k].first_hand, classes[k + 1].first_hand):
            own = own + row(reach, hands[i].hand)
        put(means, k, own * splat(1 / (classes[k + 1].first_hand - classes[k].first_hand)))
        total = total + own
    least = total * splat(LEAST_OWN_REACH / (classes[count].first_hand - classes[0].first_hand))
    for k in range(count):
        put(cf_values, k, (row(means, k) + least) * rows(cf_values, k, treeplex.leaf_count))


@helper
def add_regrets(
    treeplex: Any,
    table: Array,
    buckets: Array,
    action_probs: Array,
    cf_values: Array,
    legal: Array,
    kept: tuple[float, float],
    weight: Rows,
    learning: Rows,
    forced_table: Array,
    forced_buckets: Array,
) -> None:
    """Add instantaneous regrets times `weight`, then discount the lanes where `learning` is not 0.

    `kept` has the shares of positive and of negative regrets that are kept. `forced_buckets` is
    empty if nothing is forced.
    """
    count = treeplex.sequence_count
    keep_positive = _where(learning, splat(kept[0]), splat(1))
    keep_negative = _where(learning, splat(kept[1]), splat(1))
    discounts = kept[0] != 1 or kept[1] != 1
    for k in range(len(buckets)):
        own, values = rows(action_probs, k, count), rows(cf_values, k, treeplex.leaf_count)
        if len(forced_buckets):
            played = _with_forced(treeplex, own, rows(forced_table, forced_buckets[k], count))
            instant = _regrets_when(treeplex, own, played, values)
        else:
            instant = _instant_regrets(treeplex, own, values)
        regrets = rows(table, buckets[k], count) + weight * rows(legal, 0, count) * instant
        if discounts:
            regrets = _discounted(regrets, keep_positive, keep_negative)
        put(table, buckets[k], regrets)


@helper
def add_values(table: Array, buckets: Array, cf_values: Array, weight: float) -> None:
    """Add each leaf's counterfactual value."""
    for k in range(len(buckets)):
        for i in range(table.shape[1]):
            at = (buckets[k], i)
            put(table, at, row(table, at) + splat(weight) * row(cf_values, k * table.shape[1] + i))


@helper
def add_to_average(
    treeplex: Any,
    table: Array,
    buckets: Array,
    classes: Array,
    mass: Array,
    realization: Array,
    weight: Rows,
) -> None:
    """Add a plan, weighted by each class's own reach, which is in its first slot of `mass`."""
    leaves = treeplex.leaf_count
    for k in range(len(buckets)):
        played = weight * row(mass, classes[k].first_slot) * rows(realization, k, leaves)
        put(table, buckets[k], rows(table, buckets[k], leaves) + played)
