"""Random numbers that depend only on a key and a count, so that no job needs another's state."""

from typing import Any

import numpy as np

from hulhe.game.rules import Game
from hulhe.jit.decorators import helper, kernel
from hulhe.runtime.arrays import Array, Int

_DECKS_A_PAGE = 64


def key_of(*numbers: int) -> int:
    """A 62-bit key for a seed and what it is used for."""
    return (
        int(np.random.SeedSequence([len(numbers), *numbers]).generate_state(1, np.uint64)[0]) >> 2
    )


@helper
def splitmix64(key: Any, count: Int) -> Any:
    """SplitMix64 (Steele, Lea and Flood 2014)."""
    z = np.uint64(key) + np.uint64(count + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return z ^ z >> np.uint64(31)


@helper
def roll(key: Int, number: Int, count: Int) -> float:
    """The `count`th uniform number, from 0 up to 1, of the hand or deal `number`."""
    return float(np.int64(splitmix64(splitmix64(key, number), count) >> np.uint64(11))) * 2.0**-53


@helper
def draw_cards(
    key: Int, number: Int, count: Int, deck: Array, gone: Int, out: Array, start: Int
) -> tuple[Int, Int]:
    """Fill `out[start:]` with cards not in the mask `gone`. Return the new count and mask."""
    while start < len(out):
        card = deck[int(roll(key, number, count) * len(deck))]
        count += 1
        if not gone >> card & 1:
            out[start], gone, start = card, gone | 1 << card, start + 1
    return count, gone


@kernel
def _deal(key: int, numbers: Array, deck: Array, out: Array) -> None:
    none = np.int64(0)
    for i in range(len(numbers)):
        draw_cards(key, numbers[i], none, deck, none, out[i], none)


def deal(game: Game, key: int, numbers: Array) -> tuple[Array, Array]:
    """[deal, seat, card] hole cards and [deal, card] boards."""
    cards = np.empty((len(numbers), game.cards_dealt), np.int64)
    _deal(key, numbers, game.deck().cards, cards)
    holes, boards = np.split(cards, [game.seats * game.hole_cards], axis=1)
    return holes.reshape(len(numbers), game.seats, game.hole_cards).copy(), boards.copy()


@kernel
def _rolls(key: int, first: int, out: Array) -> None:
    for i in range(len(out)):
        for count in range(out.shape[1]):
            out[i, count] = roll(key, first + i, count)


def rolls(key: int, numbers: range, each: int) -> Array:
    """[hand, count] uniform numbers."""
    out = np.empty((len(numbers), each))
    _rolls(key, numbers.start, out)
    return out


def shuffled_decks(game: Game, seed: int, numbers: Array) -> Array:
    """[number, card] deck orders. Each depends only on the seed and its number."""
    cards, (pages, rows) = game.deck().cards, np.divmod(numbers, _DECKS_A_PAGE)
    orders = np.empty((len(numbers), len(cards)), np.int64)
    for page in np.unique(pages):
        rng = np.random.default_rng([seed, page])
        shuffled = rng.permuted(np.tile(cards, (_DECKS_A_PAGE, 1)), axis=1)
        orders[pages == page] = shuffled[rows[pages == page]]
    return orders
