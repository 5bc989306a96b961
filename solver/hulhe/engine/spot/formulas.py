"""Formulas that only spots need. They are unrolled as those of `engine.formulas` are."""

from functools import reduce

from hulhe.engine.treeplex import Treeplex
from hulhe.jit.simd import Row, Rows
from hulhe.runtime.lanes import WIDTH

#: Adding this and taking it off again rounds a float32 to a whole number.
_NO_FRACTION = 2.0**23


def transposed(square: Rows) -> Rows:
    """Transpose WIDTH rows. Each stage swaps a bit of the row's number with that of the lane's."""
    gap = WIDTH // 2
    while gap:
        low = [WIDTH + lane - gap if lane & gap else lane for lane in range(WIDTH)]
        high = [lane + gap for lane in low]
        square = [
            square[i & ~gap].shuffled(square[i | gap], high if i & gap else low)
            for i in range(WIDTH)
        ]
        gap //= 2
    return square


def leaves_across(by_leaf: Rows) -> Rows:
    """Turn a row for each leaf, with hands in the lanes, into rows for each hand, with leaves."""
    padded = by_leaf + by_leaf[-1:] * (-len(by_leaf) % WIDTH)
    squares = [transposed(padded[i : i + WIDTH]) for i in range(0, len(padded), WIDTH)]
    return [square[hand] for hand in range(WIDTH) for square in squares]


def hands_across(treeplex: Treeplex, by_hand: Rows) -> Rows:
    """The reverse of `leaves_across`."""
    count = treeplex.rows_a_hand
    leaves = [leaf for i in range(count) for leaf in transposed(by_hand[i::count])]
    return leaves[: treeplex.leaf_count]


def best_value(treeplex: Treeplex, cf_values: Rows) -> Rows:
    """What a best response wins."""
    return [sum(reduce(Row.larger, [cf_values[i] for i in group]) for group in treeplex.groups)]


def rounded(values: Rows) -> Rows:
    """The nearest whole numbers."""
    return [value + _NO_FRACTION - _NO_FRACTION for value in values]
