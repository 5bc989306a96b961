"""Playing pairs of hands out by the baseline, on sampled cards."""

from typing import Any, NamedTuple

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.cards.deck import card_masks
from hulhe.cards.places import PERMUTATION_MASK, ROW_SHIFT, place_table, set_number
from hulhe.cards.ranking import card_bits, strength_of
from hulhe.game.rng import draw_cards
from hulhe.jit.decorators import helper, kernel
from hulhe.runtime.arrays import Array, Int

#: The same sample values a round's start and its end, so most of its noise cancels.
_RUNOUTS = 48
_MOST_ROUNDS = 4


def through_round(outcome: Any, lead: Any, later: Any) -> tuple[Any, Any]:
    """From a value `stake * lead + later` at a round's end to the one at its start.

    `outcome` is seat 0's wins less losses by folds, the round's chips won by them, the chance
    that nobody folds, and the chips that each then pays, times that chance.
    """
    return outcome[0] + outcome[2] * lead, outcome[1] + outcome[2] * later + outcome[3] * lead


_through_round = helper(through_round)


class _Tables(NamedTuple):
    deck: Array
    cards: Array  #: [hand, card]
    masks: Array  #: [hand]
    hand_maps: Array
    sizes: Array  #: [round] cards on the board
    levels: tuple[Array, ...]  #: by round, [canonical board, hand]
    places: tuple[Array, ...]
    outcomes: Array  #: [round, level, level, 4]
    three_card: bool


class _Work(NamedTuple):
    board: Array
    seen: Array  #: [k, round] levels, then the strength, of both seats' hands; -1 if blocked
    wanted: Array  #: [i, j] runouts that a pair still needs


@helper
def _see(tables: _Tables, round_: int, hands: Array, gone: Int, work: _Work) -> None:
    rounds, board = len(tables.sizes), card_bits(work.board, len(work.board))
    for r in range(round_ + 1, rounds):
        place = tables.places[r][set_number(work.board, tables.sizes[r])]
        row, moved = (
            tables.levels[r][place >> ROW_SHIFT],
            tables.hand_maps[place & PERMUTATION_MASK],
        )
        for k in range(len(hands)):
            work.seen[k, r] = row[moved[hands[k]]]
    for k in range(len(hands)):
        held = card_bits(tables.cards[hands[k]], tables.cards.shape[1])
        blocked = tables.masks[hands[k]] & gone
        work.seen[k, rounds] = -1 if blocked else strength_of(held | board, tables.three_card)


@kernel
def _roll_out(
    tables: _Tables,
    round_: int,
    boards: Array,
    hands: Array,
    certain: Array,
    key: int,
    runouts: int,
    work: _Work,
    out: Array,
) -> None:
    """Sum lead and later chips into [2, case, i, j]; [case, k] `hands` has both seats' in a row.

    Every pair takes the first `runouts` that leave its cards free, so each mean is unbiased.
    """
    rounds, (firsts, seconds), dealt = len(tables.sizes), work.wanted.shape, boards.shape[1]
    for case in range(len(boards)):
        shown, left = 0, 0
        count: Int = np.int64(0)
        for c in range(dealt):
            work.board[c] = boards[case, c]
            shown |= 1 << boards[case, c]
        for i in range(firsts):
            for j in range(seconds):
                a, b = tables.masks[hands[case, i]], tables.masks[hands[case, firsts + j]]
                work.wanted[i, j] = 0 if a & b or (a | b) & shown else runouts
                left += work.wanted[i, j]
        while left:
            count, gone = draw_cards(
                key, case, count, tables.deck, shown | certain[case], work.board, dealt
            )
            _see(tables, round_, hands[case], gone ^ certain[case], work)
            for i in range(firsts):
                for j in range(seconds if work.seen[i, rounds] >= 0 else 0):
                    own, other = work.seen[i], work.seen[firsts + j]
                    if other[rounds] < 0 or not work.wanted[i, j]:
                        continue
                    lead, later = float(np.sign(own[rounds] - other[rounds])), 0.0
                    for r in range(rounds - 1, round_, -1):
                        outcome = tables.outcomes[r, own[r], other[r]]
                        lead, later = _through_round(outcome, lead, later)
                    out[0, case, i, j] += lead
                    out[1, case, i, j] += later
                    work.wanted[i, j] -= 1
                    left -= 1


class Rollouts:
    """`levels` are the buckets that index `outcomes`."""

    def __init__(self, levels: Buckets, outcomes: Array) -> None:
        game, deck = levels.game, levels.game.deck()
        padded = [min(r, game.rounds - 1) for r in range(_MOST_ROUNDS)]  # one compiled signature
        self._tables = _Tables(
            deck.cards,
            deck.hands,
            deck.hand_masks,
            deck.hand_maps,
            np.array(game.board_sizes),
            tuple(levels.tables[r] for r in padded),
            tuple(place_table(deck, game.board_size(r)) for r in padded),
            outcomes,
            game.three_card,
        )

    def after(
        self, round_: int, boards: Array, hands: list[Array], key: int
    ) -> tuple[Array, Array]:
        """[case, i, j] lead and later chips, once a round's betting is over."""
        tables, both = self._tables, np.hstack(hands)
        pairs, size = (hands[0].shape[1], hands[1].shape[1]), tables.sizes[-1]
        runouts = _RUNOUTS if boards.shape[1] < size else 1
        certain = np.zeros(len(boards), np.int64)
        for one in hands:  # a seat's only hand need never be drawn and then refused
            certain |= card_masks(tables.cards[one[:, 0]]) if one.shape[1] == 1 else 0
        work = _Work(
            np.zeros(size, np.int64),
            np.zeros((both.shape[1], len(tables.sizes) + 1), np.int64),
            np.zeros(pairs, np.int64),
        )
        out = np.zeros((2, len(boards), *pairs))
        _roll_out(
            tables, round_, np.ascontiguousarray(boards), both, certain, key, runouts, work, out
        )
        return out[0] / runouts, out[1] / runouts
