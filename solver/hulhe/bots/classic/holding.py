"""A hand after the flop, as a rule book describes it."""

from typing import NamedTuple

import numpy as np

from hulhe.cards.notation import parse_cards
from hulhe.cards.ranking import CATEGORY_SHIFT, dealt_strengths
from hulhe.game.bot import View
from hulhe.opponents.contexts import DecisionContext

_TWO_PAIR, _STRAIGHT = 2, 4
#: A straight, a flush, or both at once.
_DRAWN = (4, 5, 8)


class Holding(NamedTuple):
    """A pair that is all on the board does not count."""

    paired: bool  #: a pair or better
    strong: bool  #: top pair or better
    outs: int  #: cards that would make a straight or a flush


def _categories(boards: list[list[int]], holes: list[int]) -> list[int]:
    ranked = dealt_strengths(np.array(boards), np.array([[holes]] * len(boards)), False)
    return list(ranked[:, 0] >> CATEGORY_SHIFT)


def holding(hand: str, board: str) -> Holding:
    """Read a hand on a board.

    >>> holding("AhKh", "2h7hKs")
    Holding(paired=True, strong=True, outs=9)
    """
    held, shown = parse_cards(hand), parse_cards(board)
    (own,), (common,) = _categories([shown], held), _categories([shown[1:]], shown[:1])
    ranks, on_board = [card // 4 for card in held], [card // 4 for card in shown]
    pairs = [rank for rank in ranks if (ranks + on_board).count(rank) > 1]
    made = own > common + 1 or (own > max(common, _TWO_PAIR))
    strong = made or any(rank >= max(on_board) for rank in pairs)
    outs = 0
    if len(shown) < 5 and own < _STRAIGHT:
        longer = [[*shown, card] for card in range(52) if card not in held + shown]
        commons = dealt_strengths(
            np.array(longer)[:, 1:], np.full((len(longer), 1, 1), shown[0]), False
        )
        later = zip(_categories(longer, held), commons[:, 0] >> CATEGORY_SHIFT, strict=True)
        outs = sum(category in _DRAWN and category > shared for category, shared in later)
    return Holding(bool(own > common), bool(strong and own > common), int(outs))


def by_the_book(view: View, context: DecisionContext) -> str:
    """Bet strong hands, call with a pair or with a draw that has the pot odds, or else fold."""
    held = holding(view.hand, view.board)
    if held.strong:
        return "raise" if context.level < 2 else "call"
    has_odds = held.outs / 46 * (context.pot + context.to_call) >= context.to_call
    return "call" if held.paired or has_odds else "fold"
