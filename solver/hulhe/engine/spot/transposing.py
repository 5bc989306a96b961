"""Formulas that turn rows with hands in the lanes into rows with lines in them, and back."""

from hulhe.engine.treeplex import Chain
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


def lines_across(by_line: Rows) -> Rows:
    """From a row for each line with hands in the lanes, each hand's rows with lines in them."""
    padded = by_line + by_line[-1:] * (-len(by_line) % WIDTH)
    squares = [_transposed(padded[i : i + WIDTH]) for i in range(0, len(padded), WIDTH)]
    return [square[hand] for hand in range(WIDTH) for square in squares]


def hands_across(chain: Chain, by_hand: Rows) -> Rows:
    """The reverse of `lines_across`."""
    count = chain.rows_a_hand
    lines = [one for i in range(count) for one in _transposed(by_hand[i::count])]
    return lines[: chain.line_count]
