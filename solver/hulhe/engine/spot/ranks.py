"""The rows of the last round, where the hands of one *rank* share a row.

A rank is the hands of equal strength. With `by_class` they must also hold the same ranks of cards,
and so block nearly the same hands. Several ranks may then tie.

Two last cards of the same rank give every hand the same strength if neither suit can make a flush.
Such boards share their rows too, and are learnt as one *merged* board. A hand's *share* on it is
the fraction of those boards that do not block the hand. Every measure walks the real boards.
"""

from functools import cached_property

import numpy as np

from hulhe.cards.ranking import strengths
from hulhe.engine.spot.boards import RoundBoards, SpotBoards
from hulhe.engine.spot.classes import classes_of, plain_cards, single_hands
from hulhe.engine.spot.slots import RankLayouts, Ranks, lay_out_slots
from hulhe.jit.decorators import kernel
from hulhe.runtime.arrays import Array

#: A rank's key is its strength, followed by this many bits for the ranks of its cards.
_CARD_BITS = 8


class SharedRows:
    """The merged boards of a spot's last round, and each hand's row on them.

    With `by_class`, ranks are finer and are learnt by the classes of `classes.py`. That is faster
    and loses less, unless the ranges tell plain suits apart as typed ones may.
    """

    def __init__(self, boards: SpotBoards, by_class: bool) -> None:
        self._boards, self._by_class = boards, by_class
        cards, parents, deck = boards.cards[-1], boards.parents[-1], boards.deck
        alike = _alike_last_cards(boards)
        lowest = np.where(alike.any(axis=1), cards[:, -1] // 4 * 4 + alike.argmax(axis=1), 0)
        keys = np.where(alike.any(axis=1), lowest, 52 + np.arange(len(cards)))
        #: [board] its merged board
        self.merged_of: Array
        _, first, self.merged_of, sizes = np.unique(
            parents * (52 + len(cards)) + keys, True, True, True
        )
        self.parents, self.weights = parents[first], np.bincount(self.merged_of, boards.weights[-1])
        self._first, strength = first, boards.strength[first]
        self.share = (strength >= 0).astype(np.float32)
        # Where suit symmetry has left only one such board, it is used as it is, which is exact.
        several = np.flatnonzero(sizes > 1)
        counts = np.zeros((len(several), len(boards.hands)), np.float32)
        for suit in range(4):
            which = np.flatnonzero(alike[first[several], suit])
            real = cards[first[several[which]]]
            real[:, -1] += suit - real[:, -1] % 4
            shown = strengths(deck, real, boards.game.three_card).take(boards.hands, axis=1)
            strength[several[which]] = np.maximum(strength[several[which]], shown)
            counts[which] += shown >= 0
        self.share[several] = counts / alike[first[several]].sum(axis=1, keepdims=True)
        #: [merged board, hand] its row, counted from the weakest; 0 for a blocked hand
        self.rank_of = np.empty(strength.shape, np.uint16)
        #: [merged board] the number of rows
        self.counts = np.empty(len(first), np.int64)
        card_ranks = deck.hands[boards.hands][:, [0, -1]] // 4 @ [13, 1]
        keys = strength.astype(np.int64) << _CARD_BITS | by_class * card_ranks
        ascending = np.sort(keys, axis=1)
        _number_ranks(keys, ascending, self.rank_of, self.counts)
        self._strengths = ascending[:, : self.counts.max()] >> _CARD_BITS

    @cached_property
    def sizes(self) -> Array:
        """[merged board, row] how many of the hands in range share it."""
        boards, width, count = len(self.counts), self.counts.max(), self._boards.in_range
        places = np.arange(boards)[:, None] * width + self.rank_of[:, :count]
        sizes = np.bincount(places.ravel(), self.share[:, :count].ravel(), boards * width)
        return np.maximum(sizes, 1).reshape(boards, width)

    def merged_boards(self, round_boards: RoundBoards) -> tuple[RoundBoards, RankLayouts]:
        """The merged boards, for the hands of the real `round_boards`. Only learning uses them."""
        merged = round_boards._replace(
            first_board=np.searchsorted(self.parents, np.arange(len(round_boards.first_board))),
            weight=self.weights.astype(np.float32),
        )
        count = round_boards.ranked.shape[1]
        classes = (classes_of if self._by_class else single_hands)(self._boards, count)
        return merged, lay_out_slots(self._boards, self._first, self.share, self._ranks, classes)

    def real_layouts(self, round_boards: RoundBoards) -> RankLayouts:
        """The real boards, with the rows of the merged ones."""
        boards, classes = self._boards, single_hands(self._boards, round_boards.ranked.shape[1])
        live = round_boards.live.reshape(len(self.merged_of), -1)
        return lay_out_slots(boards, np.arange(len(live)), live, self._ranks, classes)

    @property
    def _ranks(self) -> Ranks:
        return Ranks(self.merged_of, self.rank_of, self.counts, self._strengths)


def _alike_last_cards(boards: SpotBoards) -> Array:
    """[board, suit] the suits that its last card could have, with every hand ranking as it does."""
    cards = boards.cards[-1]
    if boards.game.board_cards[-1] != 1 or len(boards.depths) == 1:
        return np.zeros((len(cards), 4), bool)
    by_rank = plain_cards(boards).reshape(-1, 13, 4)
    is_plain = by_rank[boards.parents[-1], cards[:, -1] // 4]
    return np.asarray(is_plain & np.take_along_axis(is_plain, cards[:, -1:] % 4, axis=1))


@kernel
def _number_ranks(keys: Array, ascending: Array, rank_of: Array, counts: Array) -> None:
    for b in range(len(keys)):
        distinct, count = ascending[b], 0
        for value in distinct:
            if value >= 0 and (count == 0 or value != distinct[count - 1]):
                distinct[count], count = value, count + 1
        counts[b] = count
        for h in range(keys.shape[1]):
            low, size = 0, count
            while size > 1:
                half = size // 2
                low += half if distinct[low + half] <= keys[b, h] else 0
                size -= half
            rank_of[b, h] = low
