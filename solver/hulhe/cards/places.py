"""Finding a board's canonical row with one look-up, for jobs that deal millions of boards."""

from functools import cache
from math import comb

import numpy as np

from hulhe.cards.deck import Deck
from hulhe.cards.symmetry import boards_of, canonical, canonical_keys
from hulhe.jit.decorators import helper, kernel
from hulhe.runtime.arrays import Array, Int

#: A *place* is a canonical board's row, shifted by this, plus the permutation that leads there.
ROW_SHIFT = 5
PERMUTATION_MASK = (1 << ROW_SHIFT) - 1

_CHOOSE = np.array([[comb(n, k) for k in range(8)] for n in range(52)])
#: Fewer boards than this do not repay building a table.
_MANY_BOARDS = 256


@helper
def set_number(cards: Array, size: Int) -> int:
    """The colexicographic number of the set of the first `size` cards."""
    number = 0
    for i in range(size):
        place = 1
        for j in range(size):
            place += cards[j] < cards[i]
        number += _CHOOSE[cards[i], place]
    return number


@kernel
def _number_sets(boards: Array, out: Array) -> None:
    for b in range(len(boards)):
        out[b] = set_number(boards[b], boards.shape[1])


def _set_numbers(boards: Array) -> Array:
    numbers = np.empty(len(boards), np.int64)
    _number_sets(np.ascontiguousarray(boards, np.int64), numbers)
    return numbers


@cache
def place_table(deck: Deck, size: int) -> Array:
    """int32 [set number] places of the unordered boards of a size."""
    boards = boards_of(canonical_keys(deck, (size,)), size)
    table, rows = np.zeros(comb(52, size), np.int32), np.arange(len(boards)) << ROW_SHIFT
    for p in reversed(range(len(deck.card_maps))):  # the first that fits wins, as in `canonical`
        table[_set_numbers(np.argsort(deck.card_maps[p])[boards])] = rows + p
    return table


def places(deck: Deck, boards: Array, deals: tuple[int, ...]) -> tuple[Array, Array]:
    """Each board's row among the canonical ones, and the permutation that takes it there."""
    if len(boards) >= _MANY_BOARDS and max(deals) == boards.shape[1]:
        found = place_table(deck, boards.shape[1]).take(_set_numbers(boards)).astype(np.int64)
        return found >> ROW_SHIFT, found & PERMUTATION_MASK
    keys, permutation = canonical(deck, boards, deals)
    return np.searchsorted(canonical_keys(deck, deals), keys), permutation
