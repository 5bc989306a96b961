"""Rupeneite's safe bot, which rates starting hands from 0 to 40."""

from collections.abc import Sequence
from math import ceil

from hulhe.bots.classic.base import Classic, position
from hulhe.bots.classic.holding import by_the_book
from hulhe.cards.notation import parse_cards
from hulhe.game.bot import View
from hulhe.opponents.contexts import DecisionContext

_PLAYS_FROM = {"early": 19, "middle": 13, "late": 10}
_RAISES_FROM = 24
_QUEEN = 10


def rating(hand: str) -> int:
    """Twice Bill Chen's score, which stands in for the paper's table.

    >>> rating("AhAs"), rating("AhKh"), rating("7h5h"), rating("7h2s")
    (40, 24, 12, 0)
    """
    low, high = sorted(parse_cards(hand))
    rank, gap = high // 4, high // 4 - low // 4 - 1
    score = {12: 10, 11: 8, 10: 7, 9: 6}.get(rank, rank / 2 + 1)
    if gap < 0:
        return 2 * ceil(max(2 * score, 5))
    score += 2 * (low % 4 == high % 4) - (0, 1, 2, 4, 5)[min(gap, 4)] + (gap < 2 and rank < _QUEEN)
    return 2 * max(ceil(score), 0)


class Safe(Classic):
    """After the flop it plays by the book."""

    def choose(self, view: View, contexts: Sequence[DecisionContext]) -> str:
        now = contexts[-1]
        if now.round:
            return by_the_book(view, now)
        score = rating(view.hand)
        if score >= _RAISES_FROM and now.level <= 2:
            return "raise"
        return "call" if now.trail or score >= _PLAYS_FROM[position(now)] else "fold"
