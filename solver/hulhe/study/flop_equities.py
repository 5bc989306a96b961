"""One range's equity against another on every flop at once.

A complete board holds ten flops, so ranking each board once and serving all ten from it costs a
fraction of dealing out each flop by itself.
"""

from collections.abc import Callable
from itertools import combinations
from math import comb

import numpy as np

from hulhe.cards.deck import CARD_ENTRIES
from hulhe.cards.places import places
from hulhe.cards.ranking import strengths, weakest_first
from hulhe.cards.symmetry import boards_of, canonical_keys
from hulhe.engine.showdown import compatible_reach, complete_boards
from hulhe.game.rules import Game
from hulhe.jit.decorators import kernel
from hulhe.parallel.workers import Workers, slices
from hulhe.runtime.arrays import Array
from hulhe.runtime.progress import OnProgress, Progress

_BOARDS_A_JOB = 1024


@kernel
def _range_leads(
    keys: Array,
    rows: Array,
    maps: Array,
    hand_maps: Array,
    card_pairs: Array,
    ranges: Array,
    below: Array,
    out: Array,
) -> None:
    """Fill float64 [board, flop] weights of the pairs of hands won, less those of the pairs lost.

    keys       : [board, hand] weakest first
    rows, maps : [board, flop] each flop's canonical row, and the suit permutation that leads there
    ranges     : float64 [row, hand, player]
    below      : float64 [card, player] scratch, for the weaker hands that hold each card
    """
    hands = keys.shape[1]
    for b in range(len(keys)):
        first = 0
        while first < hands and keys[b, first] < 0:
            first += 1
        for f in range(rows.shape[1]):
            weights, moved = ranges[rows[b, f]], hand_maps[maps[b, f]]
            below.fill(0)
            start, lead, own_below, theirs_below = first, 0.0, 0.0, 0.0
            while start < hands:
                end = start
                while end < hands and keys[b, end] >> 32 == keys[b, start] >> 32:
                    hand = keys[b, end] & 2047
                    low, high, at = card_pairs[hand, 0], card_pairs[hand, 1], moved[hand]
                    wins = weights[at, 0] * (theirs_below - below[low, 1] - below[high, 1])
                    lead += wins - weights[at, 1] * (own_below - below[low, 0] - below[high, 0])
                    end += 1
                for i in range(start, end):
                    hand = keys[b, i] & 2047
                    own, theirs = weights[moved[hand], 0], weights[moved[hand], 1]
                    own_below, theirs_below = own_below + own, theirs_below + theirs
                    for side in range(2):
                        below[card_pairs[hand, side], 0] += own
                        below[card_pairs[hand, side], 1] += theirs
                start = end
            out[b, f] = lead


def flop_equities(
    game: Game,
    flops: Array,
    ranges_on: Callable[[list[int]], Array],
    workers: Workers,
    progress: OnProgress,
) -> Array:
    """[flop] shares of the pot for the first of the [player, hand] ranges that a function gives.

    The ranges must tell no suits apart that the flop does not. A share is NaN if they never meet.
    """
    deck, size, whole = game.deck(), flops.shape[1], sum(game.board_cards)
    canonical = boards_of(canonical_keys(deck, (size,)), size)
    ranges = np.array([ranges_on(flop) for flop in canonical.tolist()])
    by_hand = np.ascontiguousarray(ranges.swapaxes(1, 2))
    boards, sizes = complete_boards(game, 0, [], symmetric=True)
    subsets = np.array(list(combinations(range(whole), size)))

    def add_up(part: slice) -> Array:
        rows, maps = (
            each.reshape(-1, len(subsets))
            for each in places(deck, boards[part][:, subsets].reshape(-1, size), (size,))
        )
        keys = weakest_first(strengths(deck, boards[part], game.three_card))
        leads, below = np.empty(rows.shape), np.empty((CARD_ENTRIES, 2))
        _range_leads(keys, rows, maps, deck.hand_maps, deck.card_pairs, by_hand, below, leads)
        counted = np.broadcast_to(sizes[part, None], rows.shape)
        return np.array(
            [
                np.bincount(rows.ravel(), w.ravel(), len(canonical))
                for w in (counted * leads, counted)
            ]
        )

    sums, parts = np.zeros((2, len(canonical))), slices(len(boards), _BOARDS_A_JOB)
    for done, added in enumerate(workers.map(add_up, parts), 1):
        sums += added
        progress(Progress("Equities", done / len(parts)))
    left, to_come = len(deck.cards) - size, whole - size
    unblocked = comb(left - 2 * game.hole_cards, to_come) / comb(left, to_come)
    pairs = unblocked * (ranges[:, 0] * compatible_reach(deck, ranges[:, 1])).sum(axis=1)
    shares = 0.5 + 0.5 * sums[0] / sums[1] / np.where(pairs > 0, pairs, np.nan)
    return np.asarray(shares[places(deck, flops, (size,))[0]])
