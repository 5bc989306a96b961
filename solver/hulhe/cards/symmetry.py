"""Suit symmetry: one board stands for all that differ from it only by the suits' names.

Boards are int64 [board, card] arrays in dealing order. `deals` gives the number of cards dealt
together in each round: order within a deal does not matter, and order between deals does.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, combinations, pairwise
from math import comb

import numpy as np

from hulhe.cards.deck import Deck, card_masks
from hulhe.runtime.arrays import Array

_BOARDS_AT_ONCE = 2048


@cache
def _image_bits(deck: Deck) -> Array:
    """[card, permutation] a bit for the card's image, which is higher for a lower card.

    Of two deals, the one that comes first in dictionary order then has the larger sum.
    """
    return np.ascontiguousarray(1 << 51 - deck.card_maps.T)


def _image_masks(deck: Deck, boards: Array, deals: Sequence[int]) -> Iterator[Array]:
    """For each deal that has cards, the [board, permutation] sums of their `_image_bits`."""
    bits = _image_bits(deck)
    for start, end in pairwise([0, *accumulate(deals)]):
        if start < end:
            masks = bits.take(boards[:, start], axis=0)
            for i in range(start + 1, end):
                masks += bits.take(boards[:, i], axis=0)
            yield masks


def canonical(deck: Deck, boards: Array, deals: Sequence[int]) -> tuple[Array, Array]:
    """Each board's canonical key, and the first permutation that takes the board there.

    A key holds each deal's cards in ascending order, six bits a card, and is the least such.
    """
    permutation = np.zeros(len(boards), np.int64)
    for start in range(0, len(boards), _BOARDS_AT_ONCE):
        part, earlier = slice(start, start + _BOARDS_AT_ONCE), None
        for masks in _image_masks(deck, boards[part], deals):
            if earlier is not None:  # a deal only breaks the ties that earlier ones leave
                masks *= earlier == earlier.max(axis=1, keepdims=True)
            permutation[part], earlier = masks.argmax(axis=1), masks
    images = deck.card_maps.take(52 * permutation[:, None] + boards)
    for start, end in pairwise([0, *accumulate(deals)]):
        if end - start > 1:
            images[:, start:end].sort(axis=1)
    return images @ (1 << 6 * np.arange(boards.shape[1])[::-1]), permutation


def boards_of(keys: Array, size: int) -> Array:
    """The boards of `size` cards that some keys stand for."""
    return keys[:, None] >> 6 * np.arange(size)[::-1] & 63


def stabilisers(deck: Deck, boards: Array, deals: Sequence[int]) -> Array:
    """[board, permutation]: whether the permutation leaves each deal of the board as it is."""
    fixed = np.ones((len(boards), len(deck.card_maps)), bool)
    for masks in _image_masks(deck, boards, deals):
        fixed &= masks == masks[:, :1]
    return fixed


def symmetry_groups(deck: Deck, boards: Array, deals: Sequence[int]) -> tuple[Array, Array]:
    """The distinct rows of `stabilisers`, and which of them is each board's."""
    fixed = stabilisers(deck, boards, deals)
    _, first, group_of = np.unique(fixed @ (1 << np.arange(fixed.shape[1])), True, True)
    return fixed[first], group_of


def hand_orbits(deck: Deck, boards: Array, deals: Sequence[int]) -> Array:
    """[board, hand]: the least hand that the board's symmetries can turn each hand into."""
    groups, group_of = symmetry_groups(deck, boards, deals)
    return np.array([deck.hand_maps[group].min(axis=0) for group in groups], np.int32)[group_of]


@cache
def _card_sets(deck: Deck, size: int) -> Array:
    return np.array(list(combinations(deck.cards, size)), np.int64)


def extensions(deck: Deck, boards: Array, size: int) -> Array:
    """[board, way, card]: every way to deal `size` more cards to each board."""
    dealt = _card_sets(deck, size)
    ways = comb(len(deck.cards) - boards.shape[1], size)
    board, way = np.nonzero(card_masks(boards)[:, None] & card_masks(dealt) == 0)
    longer = np.hstack([boards[board], dealt[way]])
    return longer.reshape(len(boards), ways, boards.shape[1] + size)


def next_boards(deck: Deck, board: Array, deals: Sequence[int]) -> tuple[Array, Array]:
    """One board from each orbit of the last deal in `deals`, and the size of its orbit."""
    longer = extensions(deck, board[None], deals[-1])[0]
    _, first, sizes = np.unique(canonical(deck, longer, deals)[0], True, return_counts=True)
    return longer[first], sizes


@cache
def count_orbits(deck: Deck, deals: tuple[int, ...]) -> int:
    """The number of canonical ways to make some deals, by Burnside's lemma."""
    total = 0
    for card_map in deck.card_maps:
        # A deal that a permutation fixes is a union of its cycles.
        ways = {deals: 1}
        for length in _cycle_lengths(deck, card_map):
            for left, count in list(ways.items()):
                for i in (i for i in range(len(left)) if left[i] >= length):
                    fewer = (*left[:i], left[i] - length, *left[i + 1 :])
                    ways[fewer] = ways.get(fewer, 0) + count
        total += ways.get((0,) * len(deals), 0)
    return total // len(deck.card_maps)


def _cycle_lengths(deck: Deck, card_map: Array) -> list[int]:
    cycles = set()
    for card in deck.cards[: deck.suits]:
        cycle = {int(card)}
        while (card := card_map[card]) not in cycle:
            cycle.add(int(card))
        cycles.add(frozenset(cycle))
    return [len(cycle) for cycle in cycles] * deck.ranks


@cache
def canonical_keys(deck: Deck, deals: tuple[int, ...]) -> Array:
    """The sorted keys of all canonical boards."""
    size = sum(deals)
    if size == 0:
        return np.zeros(1, np.int64)
    if deals[-1] == 0:
        return canonical_keys(deck, deals[:-1])
    shorter = boards_of(canonical_keys(deck, (*deals[:-1], deals[-1] - 1)), size - 1)
    longer = extensions(deck, shorter, 1).reshape(-1, size)
    parts = np.array_split(longer, len(longer) // 50_000 + 1)
    return np.unique(np.concatenate([canonical(deck, part, deals)[0] for part in parts]))
