"""How each hand fares at a showdown against random hands, overall and by opponent cluster."""

from functools import cache

import numpy as np

from hulhe.abstraction.lengths import CLUSTERS
from hulhe.cards.deck import CARD_ENTRIES, EVERY_CARD, Deck
from hulhe.cards.notation import RANKS
from hulhe.cards.ranking import strengths, weakest_first
from hulhe.game.rules import Game
from hulhe.jit.alignment import aligned_zeros
from hulhe.jit.decorators import inlined, kernel
from hulhe.jit.simd import Rows, put, row
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH

# The opponent clusters of Johanson, Burch, Valenzano and Bowling (2013). A span such as
# "J2s-J6s" runs over the second card; the pairs are listed one by one.
_HOLDEM_CLUSTERS = (
    "32s 42s 43s 52s-54s 62s-64s 72s 73s 32o 42o 43o 52o-54o 62o-65o 72o-74o 82o 83o",
    "74s 82s-84s 92s-94s T2s 75o 84o 85o 92o-95o T2o-T5o J2o J3o",
    "65s 75s 76s 85s-87s 95s-98s T3s-T6s 76o 86o 87o 96o-98o T6o-T8o",
    "22o J2s-J6s Q2s-Q5s K2s J4o-J7o Q2o-Q7o K2o-K4o",
    "T7s-T9s J7s-JTs Q6s-Q9s T9o J8o-JTo Q8o-QJo",
    "33o 44o 55o K3s-K8s A2s-A6s K5o-K9o A2o-A8o",
    "66o 77o QTs QJs K9s-KQs A7s-AKs KTo-KQo A9o-AKo",
    "88o 99o TTo JJo QQo KKo AAo",
)


@cache
def opponent_clusters(deck: Deck) -> Array:
    """Each hand's cluster: the published ones in hold'em, and elsewhere eighths by rank."""
    low, high = deck.hands[:, 0] // 4, deck.hands[:, -1] // 4
    suited = deck.hands[:, 0] % 4 == deck.hands[:, -1] % 4
    if deck.ranks < 13 or deck.hole_cards == 1:
        score = 64 * (low == high) + 2 * high + low + suited
        return np.asarray(np.searchsorted(np.sort(score), score) * CLUSTERS // len(score))
    grid = np.zeros((13, 13, 2), np.int64)
    for cluster, spans in enumerate(_HOLDEM_CLUSTERS):
        for span in spans.split():
            kickers = slice(RANKS.index(span[1]), RANKS.index(span[-2]) + 1)
            grid[RANKS.index(span[0]), kickers, int(span[2] == "s")] = cluster
    clusters: Array = grid[high, low, suited.astype(int)]
    return clusters


@inlined
def _count(sums: Array, card_pairs: Array, hand: int, member: Rows) -> None:
    for card in (card_pairs[hand, 0], card_pairs[hand, 1], np.int64(EVERY_CARD)):
        put(sums, card, row(sums, card) + member)


@inlined
def _compatible(sums: Array, card_pairs: Array, hand: int) -> Rows:
    return row(sums, EVERY_CARD) - row(sums, card_pairs[hand, 0]) - row(sums, card_pairs[hand, 1])


@kernel
def _sweep(
    keys: Array,
    card_pairs: Array,
    members: Array,
    met: Array,
    beaten: Array,
    pair: Array,
    by_cluster: Array,
    overall: Array,
) -> None:
    """Fill uint8 [board, hand, cluster] and uint16 [board, hand, 1] shares of the pot.

    `members` is one-hot [hand, cluster]; `met`, `beaten` and `pair` are scratch. Every number
    is a small integer until one correctly rounded division, so all CPUs agree.
    """
    hands = keys.shape[1]
    for b in range(len(keys)):
        met.fill(0)
        beaten.fill(0)
        start = 0
        for i in range(hands):
            if keys[b, i] < 0:
                start += 1
            else:
                _count(met, card_pairs, keys[b, i] & 2047, row(members, keys[b, i] & 2047))
        while start < hands:
            end = start
            while end < hands and keys[b, end] >> 32 == keys[b, start] >> 32:
                _count(beaten, card_pairs, keys[b, end] & 2047, row(members, keys[b, end] & 2047))
                end += 1
            for i in range(start, end):
                hand = keys[b, i] & 2047
                put(pair, 0, _compatible(beaten, card_pairs, hand) + row(members, hand))
                put(pair, 1, _compatible(met, card_pairs, hand) + row(members, hand))
                half_wins, opponents = np.float32(0), np.float32(0)
                for c in range(CLUSTERS):
                    half_wins, opponents = half_wins + pair[0, c], opponents + pair[1, c]
                    share = pair[0, c] * np.float32(127.5) / max(pair[1, c], np.float32(1))
                    by_cluster[b, hand, c] = np.int32(share + np.float32(0.5))
                overall[b, hand, 0] = np.int32(np.float64(half_wins) * 32767.5 / opponents + 0.5)
            for i in range(start, end):
                _count(beaten, card_pairs, keys[b, i] & 2047, row(members, keys[b, i] & 2047))
            start = end


def showdown_shares(game: Game, boards: Array) -> tuple[Array, Array]:
    """Each live hand's share of the pot on complete boards: by cluster of 255, and of 65,535."""
    deck = game.deck()
    by_cluster = np.zeros((len(boards), len(deck.hands), CLUSTERS), np.uint8)
    overall = np.zeros((len(boards), len(deck.hands), 1), np.uint16)
    members = aligned_zeros(len(deck.hands), WIDTH)
    members[np.arange(len(members)), opponent_clusters(deck)] = 1
    keys = weakest_first(strengths(deck, boards, game.three_card))
    met, beaten, pair = (aligned_zeros(size, WIDTH) for size in (CARD_ENTRIES, CARD_ENTRIES, 2))
    _sweep(keys, deck.card_pairs, members, met, beaten, pair, by_cluster, overall)
    return by_cluster, overall
