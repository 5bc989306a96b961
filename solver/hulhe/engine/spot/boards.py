"""The boards of a spot.

Some renamings of the suits leave a spot as it is. Boards or hands that they turn into each other
form an *orbit*, and only one board of each orbit is kept.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from hulhe.cards.deck import Deck, one_board
from hulhe.cards.ranking import BLOCKED, strengths, weakest_first
from hulhe.cards.symmetry import canonical, hand_orbits, next_boards
from hulhe.game.rules import Game
from hulhe.jit.decorators import kernel
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH

#: A hand in a board's ranking. `tie_end` is the place of the first hand that beats it. Hands that
#: tie keep their order, so each seat's are a run: seat 0's ends at `first_end`, and seat 1's begins
#: at `second_start`. Only the first hand of a tie has those two places right.
RANKED = np.dtype(
    [
        *((name, "u2") for name in ("hand", "tie_end", "first_end", "second_start")),
        *((name, "u1") for name in ("card_a", "card_b")),
    ],
    align=True,
)

Count = TypeVar("Count", int, Array)


class RoundBoards(NamedTuple):
    """One round's boards, as the kernels read them."""

    ranked: Array  #: [board, hand] `RANKED` records, weakest first after the blocked ones
    blocked: Array  #: [board] how many hands it blocks
    in_range: tuple[Array, Array]  #: by seat, `RANKED` records of its range, with no places
    cards: int  #: one more than the highest card in those records
    live: Array  #: [board, group, lane] 1 or 0
    orbit: Array  #: [board, hand] the hand that stands for its orbit on that board
    symmetric: Array  #: [board] whether any orbit has several hands
    parent_orbit: Array  #: [parent, hand] the same for the boards of the round before
    parent_symmetric: Array
    first_board: Array  #: [parent] where its boards start; one more item closes the last
    weight: Array  #: [board] the probability of its orbit, given its parent and two hands


def groups_for(count: Count) -> Count:
    """How many groups hold some hands or ranks."""
    return -(-count // WIDTH)


def in_groups(by_hand: Array) -> Array:
    """[..., hand] as float32 [..., group, lane]."""
    count = by_hand.shape[-1]
    padded = np.zeros((*by_hand.shape[:-1], groups_for(count) * WIDTH), np.float32)
    padded[..., :count] = by_hand
    return padded.reshape(*by_hand.shape[:-1], -1, WIDTH)


def _with_permutations(deck: Deck, permutations: Array) -> Deck:
    limited = object.__new__(Deck)
    vars(limited).update(vars(deck))
    limited.card_maps, limited.hand_maps = (
        deck.card_maps[permutations],
        deck.hand_maps[permutations],
    )
    return limited


@kernel
def _rank(keys: Array, card_pairs: Array, shared: tuple[int, int], ranked: Array) -> None:
    for b in range(len(keys)):
        end = first_end = second_start = keys.shape[1]
        for i in range(end - 1, -1, -1):
            if keys[b, i] >> 32 != keys[b, end - 1] >> 32:
                end = first_end = second_start = i + 1
            held, hand = ranked[b, i], keys[b, i] & 2047
            first_end = i if hand >= shared[1] else first_end
            second_start = i if hand >= shared[0] else second_start
            held.hand, held.tie_end = hand, end
            held.first_end, held.second_start = first_end, second_start
            held.card_a, held.card_b = card_pairs[hand, 0], card_pairs[hand, 1]


def ranking(strength: Array, card_pairs: Array, shared: tuple[int, int]) -> tuple[Array, Array]:
    """[board, hand] `RANKED` records from strengths, and how many hands each board blocks.

    `shared` is the first hand that both seats hold, and the one after the last.
    """
    ranked = np.empty(strength.shape, RANKED)
    _rank(weakest_first(strength), np.ascontiguousarray(card_pairs), shared, ranked)
    return ranked, np.count_nonzero(strength < 0, axis=1)


class SpotBoards:
    """The boards of every round of a spot. A *depth* counts rounds from the spot's own.

    `hands` lists the deck's hands that the board leaves possible. Those that are `in_range`, by a
    [seat, hand] mask, come first, and only they have rows in the tables. `permutations` are rows of
    the deck's suit maps that leave the board, the ranges and the locks as they are.
    """

    def __init__(
        self, game: Game, round_: int, board: Array, in_range: Array, permutations: Array
    ) -> None:
        self.game, self.round, self.permutations = game, round_, permutations
        self.deck = _with_permutations(game.deck(), permutations)
        live = self.deck.live(board)
        first, second = np.broadcast_to(in_range, (2, len(live)))
        parts = [first & ~second, first & second, second & ~first, ~(first | second)]
        self.hands = np.concatenate([np.flatnonzero(live & part) for part in parts])
        ends = np.cumsum([np.count_nonzero(live & part) for part in parts]).tolist()
        self.in_range: int = ends[2]
        self._shared = ends[0], ends[1]
        #: By seat, the first group that holds any of its range, and the one after the last.
        self.spans = [(0, groups_for(ends[1])), (ends[0] // WIDTH, groups_for(ends[2]))]
        #: [the deck's hand] its place in `hands`, or 0 if the board blocks it
        self.place_of = np.zeros(len(live), np.uint16)
        self.place_of[self.hands] = np.arange(len(self.hands))
        self.depths = range(game.rounds - round_)
        #: By depth: [board, card] cards, [board] parents and [board] weights.
        self.cards, self.parents, self.weights = [board[None]], [np.zeros(1, int)], [np.ones(1)]
        for depth in self.depths[1:]:
            dealt = [next_boards(self.deck, cards, self._deals(depth)) for cards in self.cards[-1]]
            self.cards.append(np.concatenate([cards for cards, _ in dealt]))
            sizes = [orbit_sizes for _, orbit_sizes in dealt]
            self.parents.append(np.repeat(np.arange(len(dealt)), list(map(len, sizes))))
            self.weights.append(np.concatenate(sizes) / game.ways_to_deal(round_ + depth))

    def parent_count(self, depth: int) -> int:
        """The number of boards in the round before; the spot's own round has one parent."""
        return len(self.cards[depth - 1]) if depth else 1

    @cached_property
    def strength(self) -> Array:
        """[board, hand] strengths at the showdown, which are negative for a blocked hand."""
        by_hand = strengths(self.deck, self.cards[-1], self.game.three_card)
        return np.asarray(by_hand.take(self.hands, axis=1))

    def rounds(self, count: int) -> Iterator[RoundBoards]:
        """Each round's boards, for the first `count` of `hands`."""
        hands = self.hands[:count]
        pairs, listed = self.deck.card_pairs[hands], np.zeros(count, RANKED)
        listed["hand"], (listed["card_a"], listed["card_b"]) = np.arange(count), pairs.T
        parent = np.zeros((1, count), np.uint16), np.zeros(1, bool)
        for depth, cards in enumerate(self.cards):
            if depth == self.depths[-1]:
                strength = self.strength[:, :count]
            else:
                strength = np.where(self.deck.live(cards)[:, hands], 0, BLOCKED)
            if len(self.permutations) == 1:
                orbit = np.tile(np.arange(count, dtype=np.uint16), (len(cards), 1))
            else:
                by_hand = hand_orbits(self.deck, cards, self._deals(depth))
                orbit = self.place_of[by_hand.take(hands, 1)]
            own = orbit, (orbit != np.arange(count)).any(axis=1)
            yield RoundBoards(
                *ranking(strength, pairs, self._shared),
                (listed[: self._shared[1]], listed[self._shared[0] : self.in_range]),
                int(pairs.max()) + 1,
                in_groups(strength >= 0),
                *own,
                *parent,
                np.searchsorted(self.parents[depth], np.arange(len(parent[0]) + 1)),
                self.weights[depth].astype(np.float32),
            )
            parent = own

    def find(self, depth: int, cards: list[int]) -> tuple[int, Array] | None:
        """The board that stands for some cards, and each hand's counterpart there."""
        if len(cards) != self.cards[depth].shape[1]:
            return None
        key, there = canonical(self.deck, one_board(cards), self._deals(depth))
        keys, theirs = self._canonical[depth]
        if not len(same := np.flatnonzero(keys == key[0])):
            return None
        back = np.argsort(self.deck.hand_maps[theirs[same[0]]])
        return int(same[0]), self.place_of[back[self.deck.hand_maps[there[0], self.hands]]]

    @cached_property
    def _canonical(self) -> list[tuple[Array, Array]]:
        return [canonical(self.deck, self.cards[d], self._deals(d)) for d in self.depths]

    def _deals(self, depth: int) -> tuple[int, ...]:
        """The deals' sizes. The spot's own board counts as one, as its order is irrelevant."""
        later = self.game.board_cards[self.round + 1 : self.round + depth + 1]
        return self.game.board_size(self.round), *later
