"""The boards of a coarse tree, and the rows on each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hulhe.cards.ranking import strengths
from hulhe.cards.symmetry import extensions
from hulhe.game.rules import Game
from hulhe.runtime.arrays import Array

#: Card removal keeps a sum for each *kind* of card: a rank, in the main suit or in any other. A
#: one-card hand has a second card of the spare kind.
_SPARE_KIND = 26
_KINDS = _SPARE_KIND + 1
_NO_SUIT = 4
_CARD_KEYS = 13 * 5

_SOURCE = np.dtype([("slot_a", "u2"), ("slot_b", "u2"), ("row", "u4"), ("share", "f4")])
_KIND = np.dtype([("first_slot", "u4"), ("same_card", "f4")])
_SLOT = np.dtype([("row", "u4"), ("holders", "f4")])


class CoarseBoards(NamedTuple):
    """One round's boards, as the kernels read them.

    A *slot* is a kind of card and a row whose hands hold it. Rows and slots are counted within
    their board, but for the `first_` ones.
    """

    first_board: Array  #: [parent] where its boards start; one more item closes the last
    source_count: Array  #: [parent] its number of rows
    weight: Array  #: [board] the probability that it stands for, given its parent and two hands
    first_row: Array  #: [board], and one more
    #: [board, the parent's row] its slots and its row here, and the share of its hands that the
    #: new cards do not block
    sources: Array
    same_hand: Array  #: [row] the chance that two of its hands are the same hand
    #: [board, kind], and one more. `same_card` is the chance that two such cards are the same card.
    kinds: Array
    #: [slot], by kind and then by row. A hand of the row has `holders` such cards, on average.
    slots: Array


class CoarseRound(NamedTuple):
    """The same, with what ties them to real cards."""

    boards: CoarseBoards
    cards: Array  #: [board, card] one of the real boards that it stands for
    row_hands: Array  #: [row] one of its hands


def hand_rows(game: Game, board: Array) -> Array:
    """[hand] rows on a board that is not complete, or -1 where the board blocks the hand."""
    keys, live = _mixed(_hand_keys(game, board[None])[0]), game.deck().live(board)
    return np.where(live, np.searchsorted(np.unique(keys[live]), keys), -1)


def coarse_rounds(game: Game, round_: int, board: Array, last_rows: int) -> Iterator[CoarseRound]:
    """Each round from a board's own on. No board of the last has more than `last_rows` rows."""
    cards, parents, weights = board[None], np.zeros(1, int), np.ones(1)
    row_of = hand_rows(game, board)[None]
    for r in range(round_, game.rounds):
        if r > round_:
            cards, parents, weights = _deal(game, r, cards)
        is_last = r == game.rounds - 1
        sources = _Sources(game, cards, parents, row_of, is_last)
        rows = (
            _by_strength(sources, last_rows) if is_last else sources.numbered(_mixed(sources.keys))
        )
        yield _lay_out(game, sources, rows, weights)
        if not is_last:
            own = np.take_along_axis(rows, row_of[parents], axis=1)
            row_of = np.where(game.deck().live(cards), own, -1)


def _flush_needs(game: Game, boards: Array) -> Array:
    """[board, suit] the hole cards that a flush needs, if all cards to come are of that suit."""
    suited = (boards[..., None] % 4 == np.arange(4)).sum(axis=1)
    to_come = sum(game.board_cards) - boards.shape[1]
    return np.asarray((3 if game.three_card else 5) - suited - to_come)


def _is_main(game: Game, board: Array) -> Array:
    """[card] whether it is of the suit in which the flop offers a flush draw, if there is one."""
    suited = np.bincount(board[: game.board_size(1)] % 4, minlength=4)
    return np.asarray((np.arange(52) % 4 == suited.argmax()) & (suited.max() > 1))


def _keys(cards: Array, suit_counts: Array) -> Array:
    """A number for each [..., card] set, from its ranks and from those of its suits that count."""
    own = np.sort(cards // 4 * 5 + np.where(suit_counts, cards % 4, _NO_SUIT), axis=-1)
    return np.asarray(own @ _CARD_KEYS ** np.arange(cards.shape[-1]))


def _mixed(hand_keys: Array) -> Array:
    """An order in which neighbours share no card, so that sums need not wait for each other."""
    return np.asarray(hand_keys * 1601 % 4229)  # a prime above every key


def _hand_keys(game: Game, boards: Array) -> Array:
    """[board, hand] numbers that are equal for hands which always tie."""
    deck = game.deck()
    suits = deck.hands % 4
    held = (suits[:, None] == suits[..., None]).sum(axis=2)
    is_main = _is_main(game, boards[0])[deck.hands]
    return _keys(deck.hands, is_main | (held >= _flush_needs(game, boards)[:, suits]))


def _deal(game: Game, round_: int, earlier: Array) -> tuple[Array, Array, Array]:
    """The boards that a round brings, with their parents and their weights."""
    size = game.board_cards[round_]
    every = extensions(game.deck(), earlier, size)
    parents = np.repeat(np.arange(len(earlier)), every.shape[1])
    every = every.reshape(len(parents), -1)
    dealt = every[:, earlier.shape[1] :]
    needs = _flush_needs(game, earlier)[parents[:, None], dealt % 4]
    counts = (needs <= game.hole_cards) | _is_main(game, earlier[0])[dealt]
    keys = parents * _CARD_KEYS**size + _keys(dealt, counts)
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    return every[first], parents[first], counts / game.ways_to_deal(round_)


class _Sources:
    """What becomes of the parents' rows on some boards. Arrays are [board, the parent's row]."""

    def __init__(
        self, game: Game, cards: Array, parents: Array, row_of: Array, is_last: bool
    ) -> None:
        deck, width = game.deck(), int(row_of.max()) + 1
        self.cards, self.parents, self.counts = cards, parents, row_of.max(axis=1) + 1
        # Blocked hands go to a spare column.
        places = np.where(deck.live(cards), row_of[parents], width)
        places += (width + 1) * np.arange(len(cards))[:, None]
        sizes = np.bincount(places.ravel(), minlength=len(cards) * (width + 1))
        hands = np.zeros(len(sizes), np.int64)
        hands[places] = np.arange(len(deck.hands))
        self.sizes, self.hands = (own.reshape(-1, width + 1)[:, :-1] for own in (sizes, hands))
        before = np.array([np.bincount(rows[rows >= 0], minlength=width) for rows in row_of])
        self.shares = self.sizes / before[parents].clip(1)
        keys = strengths(deck, cards, game.three_card) if is_last else _hand_keys(game, cards)
        self.keys = np.take_along_axis(keys, self.hands, axis=1)

    def numbered(self, keys: Array) -> Array:
        """Rows in the order of some keys, none of them negative. A source with no hands gets -1."""
        keys = np.where(self.sizes > 0, keys, -1)
        order = np.argsort(keys, axis=1)
        is_new = np.diff(np.take_along_axis(keys, order, axis=1), axis=1, prepend=-1) > 0
        rows = np.empty(keys.shape, np.int64)
        np.put_along_axis(rows, order, is_new.cumsum(axis=1) - 1, axis=1)
        return rows


def _by_strength(sources: _Sources, most: int) -> Array:
    """Rows of hands that are close in strength. Strong hands play larger pots, so get more rows."""
    ranks = sources.numbered(sources.keys)
    width = int(ranks.max()) + 1
    places = ranks.clip(0) + width * np.arange(len(ranks))[:, None]
    sizes = np.bincount(places.ravel(), sources.sizes.ravel(), width * len(ranks)).reshape(
        -1, width
    )
    above = 1 - (sizes.cumsum(axis=1) - sizes / 2) / sizes.sum(axis=1, keepdims=True)
    return sources.numbered((most * (1 - np.sqrt(above))).astype(np.int64).take(places))


def _lay_out(game: Game, sources: _Sources, rows: Array, weights: Array) -> CoarseRound:
    deck, cards, is_live = game.deck(), sources.cards, rows >= 0
    first_row, width = np.append(0, (rows.max(axis=1) + 1).cumsum()), int(rows.max()) + 1
    board, hands, sizes = np.nonzero(is_live)[0], sources.hands[is_live], sources.sizes[is_live]
    row = first_row[board] + rows[is_live]
    row_sizes, row_hands = np.bincount(row, sizes), np.empty(first_row[-1], np.int64)
    row_hands[row] = hands

    kind_of = np.arange(52) // 4 + 13 * _is_main(game, cards[0])
    held = np.full((2, len(row)), _SPARE_KIND)
    held[: game.hole_cards] = kind_of[deck.hands[hands].T]
    left = np.bincount(kind_of[deck.cards], minlength=_KINDS)
    left = left - (kind_of[cards][..., None] == np.arange(_KINDS)).sum(axis=1)
    first, second = left[board, held]
    pairs = np.where(held[0] == held[1], first * (first - 1) / 2, first * second)
    same_hand = np.zeros(first_row[-1], np.float32)
    same_hand[row] = (game.hole_cards == 2) / np.maximum(pairs, row_sizes[row])

    keys = (board * _KINDS + held) * width + rows[is_live]
    is_used = np.zeros(len(cards) * _KINDS * width, bool)
    is_used[keys] = True
    before = np.append(0, is_used.cumsum())
    slots, kinds = np.empty(before[-1], _SLOT), np.zeros((len(cards), _KINDS + 1), _KIND)
    slots["row"] = np.flatnonzero(is_used) % width
    slots["holders"] = np.bincount(before[keys].ravel(), np.tile(sizes / row_sizes[row], 2))
    starts = np.add.outer(np.arange(len(cards)) * _KINDS, np.arange(_KINDS + 1))
    kinds["first_slot"] = before[starts * width]
    kinds["same_card"][:, :_KINDS] = (left > 0) / left.clip(1)

    by_source = np.zeros(rows.shape, _SOURCE)
    within = before[keys] - kinds["first_slot"][board, 0]
    by_source["slot_a"][is_live], by_source["slot_b"][is_live] = within
    by_source["row"], by_source["share"] = rows.clip(0), sources.shares
    first_board = np.searchsorted(sources.parents, np.arange(len(sources.counts) + 1))
    boards = CoarseBoards(
        first_board, sources.counts, weights, first_row, by_source, same_hand, kinds, slots
    )
    return CoarseRound(boards, cards, row_hands)
