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
_RUNOUTS = 64
#: In duplicate, the rest mostly cancels between a deal's two hands if both players are known.
_FEWER_IF_SHARED = 4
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
    outcomes: Array  #: [way, round, level, level, 4]
    three_card: bool


class Sampling:
    """The sampled cards of some deals. Hands that are dealt alike share them, and the work."""

    def __init__(self, key: int, deals: int, is_shared: bool = False) -> None:
        self.key, self.deals = key, deals
        self.runouts = _RUNOUTS // _FEWER_IF_SHARED if is_shared else _RUNOUTS
        #: By round and shape, [deal, ...] values, and which deals have theirs.
        self.found: dict[tuple[int, ...], tuple[Array, Array]] = {}


class _Work(NamedTuple):
    boards: Array  #: [runout, card]
    places: Array  #: [runout, round]
    levels: Array  #: [runout, k, round] of both seats' hands
    strengths: Array  #: [k]; -1 if blocked
    wanted: Array  #: [i, j] 1 for a pair that takes these runouts
    counts: Array  #: [i, j] runouts taken


@helper
def _see_levels(tables: _Tables, round_: int, hands: Array, work: _Work) -> None:
    """A step at a time for all the runouts, so that their misses in the large tables overlap."""
    for r in range(round_ + 1, len(tables.sizes)):
        places, levels = tables.places[r], tables.levels[r]
        for n in range(len(work.boards)):
            work.places[n, r] = set_number(work.boards[n], tables.sizes[r])
        for n in range(len(work.boards)):
            work.places[n, r] = places[work.places[n, r]]
        for n in range(len(work.boards)):
            place = work.places[n, r]
            row, moved = levels[place >> ROW_SHIFT], tables.hand_maps[place & PERMUTATION_MASK]
            for k in range(len(hands)):
                work.levels[n, k, r] = row[moved[hands[k]]]


@helper
def _see_strengths(tables: _Tables, board: Array, hands: Array, work: _Work) -> None:
    shown = card_bits(board, len(board))
    for k in range(len(hands)):
        held = card_bits(tables.cards[hands[k]], tables.cards.shape[1])
        work.strengths[k] = -1 if held & shown else strength_of(held | shown, tables.three_card)


@helper
def _add_runout(tables: _Tables, round_: int, levels: Array, work: _Work, out: Array) -> None:
    firsts, seconds = work.wanted.shape
    for i in range(firsts):
        for j in range(seconds if work.strengths[i] >= 0 else 0):
            weight = work.wanted[i, j] * np.float32(work.strengths[firsts + j] >= 0)
            own, other = work.strengths[i], work.strengths[firsts + j]
            work.counts[i, j] += weight
            for way in range(len(out)):
                lead = np.float32((1 - 2 * way) * np.sign(own - other))
                later = np.float32(0)
                for r in range(len(tables.sizes) - 1, round_, -1):
                    outcome = tables.outcomes[way, r, levels[i, r], levels[firsts + j, r]]
                    lead, later = _through_round(outcome, lead, later)
                out[way, 0, i, j] += weight * lead
                out[way, 1, i, j] += weight * later


@kernel
def _roll_out(
    tables: _Tables,
    round_: int,
    boards: Array,
    hands: Array,
    certain: Array,
    key: int,
    deals: Array,
    work: _Work,
    out: Array,
) -> None:
    """Put mean lead and later chips in [deal, way, 2, i, j]. `hands` has both seats' in a row.

    A pair takes the runouts that leave its cards free, from the first batch that has any. So each
    mean is unbiased.
    """
    (firsts, seconds), dealt = work.wanted.shape, boards.shape[1]
    for case in range(len(boards)):
        shown, sums = 0, out[deals[case]]
        count: Int = np.int64(0)
        for c in range(dealt):
            shown |= 1 << boards[case, c]
            for n in range(len(work.boards)):
                work.boards[n, c] = boards[case, c]
        work.counts.fill(0)
        while True:
            left = 0
            for i in range(firsts):
                for j in range(seconds):
                    a, b = tables.masks[hands[case, i]], tables.masks[hands[case, firsts + j]]
                    work.wanted[i, j] = not (a & b or (a | b) & shown or work.counts[i, j])
                    left += work.wanted[i, j] > 0
            if not left:
                break
            deal, gone = deals[case], shown | certain[case]
            for n in range(len(work.boards)):
                count, _ = draw_cards(key, deal, count, tables.deck, gone, work.boards[n], dealt)
            _see_levels(tables, round_, hands[case], work)
            for n in range(len(work.boards)):
                _see_strengths(tables, work.boards[n], hands[case], work)
                _add_runout(tables, round_, work.levels[n], work, sums)
        for way, part, i, j in np.ndindex(sums.shape):
            sums[way, part, i, j] /= max(work.counts[i, j], 1)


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
        self, round_: int, boards: Array, hands: list[Array], deals: Array, sampling: Sampling
    ) -> Array:
        """[way, 2, case, i, j] lead and later chips, once a round's betting is over.

        Only the first round has the second way, in which the seats hold each other's hands.
        """
        tables, pairs = self._tables, (hands[0].shape[1], hands[1].shape[1])
        shape = (sampling.deals, 1 if round_ else 2, 2, *pairs)
        blank = np.zeros(shape, np.float32), np.zeros(sampling.deals, bool)
        out, is_found = sampling.found.setdefault((round_, *pairs), blank)
        new, size = ~is_found[deals], tables.sizes[-1]
        both, is_found[deals] = np.hstack(hands)[new], True
        certain = np.zeros(len(both), np.int64)
        for one in hands:  # a seat's only hand need never be drawn and then refused
            certain |= card_masks(tables.cards[one[new, 0]]) if one.shape[1] == 1 else 0
        runouts = sampling.runouts if boards.shape[1] < size else 1
        work = _Work(
            np.zeros((runouts, size), np.int64),
            np.zeros((runouts, len(tables.sizes)), np.int64),
            np.zeros((runouts, sum(pairs), len(tables.sizes)), np.uint8),
            np.zeros(sum(pairs), np.int64),
            np.zeros(pairs, np.float32),
            np.zeros(pairs, np.float32),
        )
        key = sampling.key + round_
        _roll_out(tables, round_, boards[new], both, certain, key, deals[new], work, out)
        return np.moveaxis(out[deals], 0, 2)
