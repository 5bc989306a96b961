"""Buckets that a user writes out, with the names of cards.

They come as a dict from `hand` or `hand|board` to a bucket, as rows or records of the same, or as
an array with a bucket for each of `lossless_names`.
"""

import reprlib
from collections.abc import Mapping
from functools import cache
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from hulhe.abstraction.buckets import lossless_count, lossless_names, lossless_numbers
from hulhe.cards.notation import RANKS, parse_cards
from hulhe.cards.ranges import parse_range
from hulhe.cards.symmetry import boards_of, canonical, canonical_keys
from hulhe.game.rules import Game
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.keys import is_list

PlainData: TypeAlias = dict[str, int | str] | list[int]

#: The most hands with boards that a round may have, if they are to be written out.
MOST_NAMED_HANDS = 2_000_000


def plain_data(given: Any) -> PlainData:
    """Any of the forms as a dict or a list of numbers, which TOML can hold."""
    if hasattr(given, "columns"):  # a data frame
        given = given.to_dict("records")
    if hasattr(given, "items"):
        pairs = list(given.items())
    elif is_list(given) and all(isinstance(row, Integral) for row in given):
        return [whole_number("A bucket", bucket, 0) for bucket in given]
    elif is_list(given):
        pairs = [_pair(row) for row in given]
    else:
        raise HulheError(
            f"buckets is {reprlib.repr(given)}, but a table needs a dict from hands to buckets, "
            'such as {"A": 1, "K": 1, "Q": 0}, or an array.'
        )
    data: dict[str, int | str] = {}
    for name, bucket in pairs:
        if not isinstance(name, str):
            raise HulheError(f"{name!r} is not the name of a hand. Write text, such as 'As|Kh'.")
        label = str(bucket) if isinstance(bucket, str) else whole_number("A bucket", bucket, 0)
        if data.setdefault(str(name), label) != label:
            raise HulheError(f"{name!r} is given two buckets. Keep one.")
    return data


def _pair(row: Any) -> tuple[Any, Any]:
    if isinstance(row, Mapping) and {"hand", "bucket"} <= row.keys():
        row = row["hand"], row.get("board"), row["bucket"]
    if not (is_list(row) and len(row) in (2, 3)):
        raise HulheError(
            f"The row {reprlib.repr(row)} must hold a hand, perhaps a board, and then a bucket."
        )
    hand, *board, bucket = row
    # An empty cell of a CSV file comes as NaN.
    return (f"{hand}|{board[0]}" if board and isinstance(board[0], str) else hand), bucket


def read_bucket_data(game: Game, round_: int, data: PlainData) -> tuple[int, ...]:
    """The bucket of each of a round's `lossless_names`."""
    if (count := lossless_count(game, round_)) > MOST_NAMED_HANDS:
        raise HulheError(
            f"This round has {count:,} hands with boards, and a table can hold "
            f'{MOST_NAMED_HANDS:,}. Use cards = "function" for it.'
        )
    if isinstance(data, list):
        if len(data) != count:
            raise HulheError(
                f"The array has {len(data):,} buckets, but this round has {count:,} hands with "
                "boards. `hulhe.bucket_table` lists them in order."
            )
        return tuple(data)
    names, buckets = _Names(game, round_), np.full(count, -1)
    meant = [(name, names.numbers(name), n) for name, n in zip(data, _numbered(data), strict=True)]
    for _, numbers, bucket in meant:
        buckets[numbers] = bucket
    for name, numbers, bucket in meant:
        if not (buckets[numbers] == bucket).any():
            raise HulheError(
                f"Later names give other buckets to all of {name!r}. Put the more general name "
                "first, and give one bucket to hands that differ only in their suits' names."
            )
    if (missing := np.flatnonzero(buckets < 0)).size:
        first = lossless_names(game, round_, True)[missing[0]].rstrip("|")
        raise HulheError(
            f"{first} has no bucket, and {missing.size:,} of the round's {count:,} hands have "
            'none. Give each one, or begin with the name "any".'
        )
    return tuple(buckets.tolist())


def _numbered(data: dict[str, int | str]) -> list[int]:
    """Numbers stay as they are. Other labels are numbered as they first appear."""
    labels = list(data.values())
    if all(str(label).isdecimal() and len(str(label)) < 10 for label in labels):
        return [int(label) for label in labels]
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    return [numbers[label] for label in labels]


class _Names:
    """Finds what a `hand` or a `hand|board` stands for."""

    def __init__(self, game: Game, round_: int) -> None:
        self._deck, self._deals, self._game = game.deck(), game.deals(round_), game
        self._keys = canonical_keys(self._deck, self._deals)
        self._boards = boards_of(self._keys, sum(self._deals))
        numbers = lossless_numbers(self._deck, self._deals)
        self._numbers = np.where(self._deck.live(self._boards), numbers, -1)
        self._hands, self._rows = cache(self._hands_in), cache(self._rows_of)

    def numbers(self, name: str) -> Array:
        """Places in `lossless_names`."""
        hand, _, board = name.partition("|")
        rows, hand_maps = self._rows(board.strip())
        numbers = self._numbers[rows[:, None], hand_maps[:, self._hands(hand)].ravel()]
        if not (numbers >= 0).any():
            raise HulheError(f"{name!r} cannot be dealt in {self._game.name}.")
        return np.asarray(numbers[numbers >= 0])

    def _hands_in(self, text: str) -> Array:
        return np.flatnonzero(parse_range(text, self._deck))

    def _rows_of(self, text: str) -> tuple[Array, Array]:
        """The canonical boards that a board's name fits, and the ways to move a hand onto them."""
        size, ranks = sum(self._deals), text.upper().replace("10", "T")
        if not text:
            return np.arange(len(self._boards)), self._deck.hand_maps
        has_suits = not set(ranks) <= set(RANKS)
        cards = parse_cards(text) if has_suits else [4 * RANKS.index(rank) for rank in ranks]
        if len(cards) != size:
            raise HulheError(f"The board {text!r} has {len(cards)} cards, but needs {size} here.")
        if not has_suits:
            fits = (self._ranks(self._boards) == self._ranks(np.array([cards]))).all(axis=1)
            return np.flatnonzero(fits), self._deck.hand_maps
        if not self._deck.card_set.issuperset(cards):
            raise HulheError(f"The board {text!r} cannot be dealt in {self._game.name}.")
        key, permutation = canonical(self._deck, np.array([cards]), self._deals)
        return np.searchsorted(self._keys, key), self._deck.hand_maps[permutation]

    def _ranks(self, boards: Array) -> Array:
        """In order within each deal."""
        deals = np.split(boards // 4, np.cumsum(self._deals)[:-1], axis=1)
        return np.hstack([np.sort(deal, axis=1) for deal in deals])
