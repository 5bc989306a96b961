"""Cards as names, and hand ranking by the rule book."""

from collections import Counter
from functools import cache
from itertools import combinations

RANKS, SUITS = "23456789TJQKA", "cdhs"


def deck(game):
    return [rank + suit for rank in RANKS[-game.ranks :] for suit in SUITS[-game.suits :]]


def _parts(cards, length):
    counts = Counter(RANKS.index(card[0]) for card in cards)
    ranks = sorted(counts, key=lambda rank: (counts[rank], rank), reverse=True)
    if ranks == [12, *range(length - 2, -1, -1)] and len(cards) == length:
        ranks = [*ranks[1:], -1]
    straight = len(ranks) == length and ranks[0] - ranks[-1] == length - 1
    flush = len(cards) == length and len({card[1] for card in cards}) == 1
    return sorted(counts.values(), reverse=True), ranks, straight, flush


def _five(cards):
    shape, ranks, straight, flush = _parts(cards, 5)
    holds = [
        True,
        shape[0] == 2,
        shape[:2] == [2, 2],
        shape[0] == 3,
        straight,
        flush,
        shape == [3, 2],
        shape[0] == 4,
        straight and flush,
    ]
    return max(i for i, true in enumerate(holds) if true), ranks


@cache
def rank(cards, three_card=False):
    """Something that orders tuples of cards as poker does."""
    if three_card:
        shape, ranks, straight, flush = _parts(cards, 3)
        holds = [True, shape[0] == 2, flush, straight, shape[0] == 3, straight and flush]
        return max(i for i, true in enumerate(holds) if true), ranks
    return max(_five(five) for five in combinations(cards, min(5, len(cards))))


def result(game, mine, theirs, board):
    """1, 0 or -1."""
    a, b = (rank(tuple(sorted(one + board)), game.three_card) for one in (mine, theirs))
    return (a > b) - (a < b)
