"""Formulas that turn rows with hands in the lanes into rows with leaves in them, and back."""

from hulhe.engine.treeplex import Treeplex
from hulhe.jit.simd import Row, Rows
from hulhe.runtime.lanes import WIDTH


def _transposed(square: list[Row]) -> list[Row]:
    """WIDTH rows. Each stage swaps one bit of the row's number with that bit of the lane's."""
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
    """From a row for each leaf with hands in the lanes, each hand's rows with leaves in them."""
    padded = by_leaf + by_leaf[-1:] * (-len(by_leaf) % WIDTH)
    squares = [_transposed(padded[i : i + WIDTH]) for i in range(0, len(padded), WIDTH)]
    return [square[hand] for hand in range(WIDTH) for square in squares]


def hands_across(treeplex: Treeplex, by_hand: Rows) -> Rows:
    """The reverse of `leaves_across`."""
    count = treeplex.rows_a_hand
    leaves = [one for i in range(count) for one in _transposed(by_hand[i::count])]
    return leaves[: treeplex.leaf_count]
