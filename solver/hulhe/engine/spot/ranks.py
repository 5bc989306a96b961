"""The rows of the last round, where hands of equal rank share one.

Two last cards of the same rank give every hand the same strength if neither suit can make a flush.
Such boards share their rows too, and are learnt as one *merged* board. A hand's *share* on it is
the fraction of those boards that do not block the hand. Every measure walks the real boards.

Card removal needs a sum for each card, so a rank has one *slot* for each card that its hands hold.
Blocked hands all use one spare slot and one spare rank, which never hold any value.
"""

from typing import NamedTuple

import numpy as np

from hulhe.cards.deck import CARD_ENTRIES
from hulhe.cards.ranking import strengths
from hulhe.engine.spot.boards import RoundBoards, SpotBoards, ranking
from hulhe.jit.decorators import helper, kernel
from hulhe.runtime.arrays import Array

_HAND = np.dtype([("slot_a", "u2"), ("slot_b", "u2"), ("rank", "u2"), ("share", "f4")], True)
_RANK = np.dtype([("first_slot", "u2"), ("first_hand", "u2"), ("size", "f4")])
_SLOT = np.dtype([("card", "u4"), ("holders", "f4")])


class RankLayouts(NamedTuple):
    """The ranks and slots of some boards. The first axis of all but `cards` is the board."""

    rank_count: Array
    hands: Array  #: [hand]
    ranks: Array  #: [rank], then one that closes the last; `first_hand` is a place in `ranked`
    slots: Array  #: [slot], by rank
    cards: Array  #: the cards that any hand holds


class SharedRows:
    """The merged boards of a spot's last round, and each hand's row on them."""

    def __init__(self, boards: SpotBoards) -> None:
        self._boards = boards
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
        self.strength = boards.strength[first]
        self.share = (self.strength >= 0).astype(np.float32)
        # Where suit symmetry has left only one such board, it is used as it is, which is exact.
        several = np.flatnonzero(sizes > 1)
        counts = np.zeros((len(several), len(boards.hands)), np.float32)
        for suit in range(4):
            which = np.flatnonzero(alike[first[several], suit])
            real = cards[first[several[which]]]
            real[:, -1] += suit - real[:, -1] % 4
            shown = strengths(deck, real, boards.game.three_card).take(boards.hands, axis=1)
            self.strength[several[which]] = np.maximum(self.strength[several[which]], shown)
            counts[which] += shown >= 0
        self.share[several] = counts / alike[first[several]].sum(axis=1, keepdims=True)
        #: [merged board, hand] its row, counted from the weakest; 0 for a blocked hand
        self.rank_of = np.empty(self.strength.shape, np.uint16)
        #: [merged board] the number of rows
        self.counts = np.empty(len(first), np.int64)
        _number_ranks(self.strength, np.sort(self.strength, axis=1), self.rank_of, self.counts)

    @property
    def sizes(self) -> Array:
        """[merged board, row] how many of the hands in range share it."""
        boards, width, count = len(self.counts), self.counts.max(), self._boards.in_range
        places = np.arange(boards)[:, None] * width + self.rank_of[:, :count]
        sizes = np.bincount(places.ravel(), self.share[:, :count].ravel(), boards * width)
        return np.maximum(sizes, 1).reshape(boards, width)

    def merged_boards(self, round_boards: RoundBoards) -> tuple[RoundBoards, RankLayouts]:
        """The merged boards, for the hands of the real `round_boards`."""
        count, deck = round_boards.ranked.shape[1], self._boards.deck
        ranked, blocked = ranking(self.strength[:, :count], deck.card_pairs[self._boards.hands])
        merged = round_boards._replace(
            ranked=ranked,
            blocked=blocked,
            first_board=np.searchsorted(self.parents, np.arange(len(round_boards.first_board))),
            weight=self.weights.astype(np.float32),
        )
        return merged, _lay_out_ranks(merged, self.rank_of, self.counts, self.share)

    def real_layouts(self, round_boards: RoundBoards) -> RankLayouts:
        """The real boards, with the rows of the merged ones."""
        rank_of, counts = self.rank_of[self.merged_of], self.counts[self.merged_of]
        return _lay_out_ranks(round_boards, rank_of, counts, np.ones(rank_of.shape, np.float32))


def _alike_last_cards(boards: SpotBoards) -> Array:
    """[board, suit] the suits that its last card could have, with every hand ranking as it does."""
    game, cards = boards.game, boards.cards[-1]
    if game.board_cards[-1] != 1 or len(boards.depths) == 1:
        return np.zeros((len(cards), 4), bool)
    earlier, others = cards[:, :-1, None], cards[:, -1:] // 4 * 4 + np.arange(4)
    most_suited = (earlier % 4 == np.arange(4)).sum(axis=1) + 1 + game.hole_cards
    is_plain = most_suited < (3 if game.three_card else 5)
    is_plain &= np.isin(others, boards.deck.cards) & (earlier != others[:, None]).all(axis=1)
    return np.asarray(is_plain & np.take_along_axis(is_plain, cards[:, -1:] % 4, axis=1))


@kernel
def _number_ranks(strength: Array, ascending: Array, rank_of: Array, counts: Array) -> None:
    for b in range(len(strength)):
        distinct, count = ascending[b], 0
        for value in distinct:
            if value >= 0 and (count == 0 or value != distinct[count - 1]):
                distinct[count], count = value, count + 1
        counts[b] = count
        for h in range(strength.shape[1]):
            low, size = 0, count
            while size > 1:
                half = size // 2
                low += half if distinct[low + half] <= strength[b, h] else 0
                size -= half
            rank_of[b, h] = low


@helper
def _fill_slots(
    ranked: Array,
    blocked: int,
    rank_of: Array,
    share: Array,
    b: int,
    out: RankLayouts,
    newest: Array,
) -> None:
    ranks, slots, place, count = out.ranks[b], out.slots[b], blocked, 0
    newest.fill(-1)
    for k in range(out.rank_count[b] + 1):
        ranks[k].first_slot, ranks[k].first_hand, ranks[k].size, first = count, place, 0, count
        while place < len(ranked) and rank_of[ranked[place].hand] == k:
            held, place = ranked[place], place + 1
            for card in (held.card_a, held.card_b):
                if newest[card] < first:
                    slots[count].card, slots[count].holders = card, 0
                    newest[card], count = count, count + 1
                slots[newest[card]].holders += share[held.hand]
            ranks[k].size += share[held.hand]
            hand = out.hands[b, held.hand]
            hand.slot_a, hand.slot_b = newest[held.card_a], newest[held.card_b]
            hand.rank, hand.share = k, share[held.hand]
    for held in ranked[:blocked]:
        hand = out.hands[b, held.hand]
        hand.slot_a, hand.slot_b, hand.rank, hand.share = count, count, out.rank_count[b], 0


@kernel
def _lay_out(
    round_boards: RoundBoards, rank_of: Array, share: Array, out: RankLayouts, newest: Array
) -> None:
    for b in range(len(rank_of)):
        _fill_slots(
            round_boards.ranked[b], round_boards.blocked[b], rank_of[b], share[b], b, out, newest
        )


def _lay_out_ranks(
    round_boards: RoundBoards, rank_of: Array, counts: Array, share: Array
) -> RankLayouts:
    boards, hands = round_boards.ranked.shape
    layouts = RankLayouts(
        counts,
        np.empty((boards, hands), _HAND),
        np.empty((boards, counts.max() + 1), _RANK),
        np.empty((boards, 2 * hands), _SLOT),
        np.union1d(round_boards.ranked[0]["card_a"], round_boards.ranked[0]["card_b"]),
    )
    _lay_out(round_boards, rank_of, share, layouts, np.empty(CARD_ENTRIES, np.int64))
    return layouts
