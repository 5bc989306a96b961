"""Hand features as exact fractions of the pot, by listing every opposing hand and every board."""

from functools import cache
from itertools import combinations

import numpy as np

from tests.naive.cards import deck, result


def futures(game, round_, hand, board):
    left = [card for card in deck(game) if card not in hand + board]
    return [tuple(sorted(board + new)) for new in combinations(left, game.board_cards[round_ + 1])]


@cache
def shares(game, hand, board):
    """Against each opposing hand, on a complete board."""
    left = [card for card in deck(game) if card not in hand + board]
    opponents = combinations(left, game.hole_cards)
    return {opponent: (1 + result(game, hand, opponent, board)) / 2 for opponent in opponents}


def final_strengths(game, round_, hand, board):
    if round_ == len(game.caps) - 1:
        return [np.mean(list(shares(game, hand, board).values()))]
    later = futures(game, round_, hand, board)
    return [one for longer in later for one in final_strengths(game, round_ + 1, hand, longer)]


def ochs(game, round_, hand, board, cluster_of):
    if round_ < len(game.caps) - 1:
        later = futures(game, round_, hand, board)
        return np.mean([ochs(game, round_ + 1, hand, one, cluster_of) for one in later], axis=0)
    against = shares(game, hand, board).items()
    return [
        np.mean([s for opponent, s in against if cluster_of(opponent) == c] or [0])
        for c in range(8)
    ]


def eighths(game, round_, hand, board):
    """The mean strength in each eighth of the next round's boards."""
    later = futures(game, round_, hand, board)
    means = sorted(np.mean(final_strengths(game, round_ + 1, hand, one)) for one in later)
    starts = [i * len(means) // 8 for i in range(9)]
    return [np.mean(means[starts[i] : max(starts[i + 1], starts[i] + 1)]) for i in range(8)]
