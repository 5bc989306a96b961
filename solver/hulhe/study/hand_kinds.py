"""One name for each hand, to group a player's decisions and a range's hands by."""

from collections.abc import Sequence

import numpy as np

from hulhe.cards.deck import Deck
from hulhe.cards.kinds import DRAWS, MADE_HANDS, draws, made_hands
from hulhe.cards.notation import RANKS
from hulhe.game.rules import Game
from hulhe.runtime.arrays import Array

STARTING_HANDS = (
    "pocket pair",
    "suited ace",
    "offsuit ace",
    "suited broadway",
    "offsuit broadway",
    "suited connector",
    "other suited",
    "other offsuit",
)
#: A hand with no pair is known by the first of these that it has.
_DEFINING_DRAWS = ("flush draw", "open-ended straight draw", "gutshot")
_UNMADE = MADE_HANDS.index("ace high")
_RANK_NAMES = (*RANKS[:8], "ten", "jack", "queen", "king", "ace")

#: Every name that `hand_kinds` gives, the stronger first.
KINDS = (
    *STARTING_HANDS,
    *_RANK_NAMES[::-1],
    *MADE_HANDS[:_UNMADE],
    *_DEFINING_DRAWS,
    *MADE_HANDS[_UNMADE:],
)


def hand_kinds(game: Game, board: Sequence[int]) -> Array:
    """[hand] names: of a starting hand, a made hand, or for a hand with no pair its best draw.

    >>> from hulhe.game.catalog import GAMES
    >>> holdem = GAMES["holdem"]
    >>> str(hand_kinds(holdem, [0, 20, 37])[holdem.deck().hand_index([48, 44])])
    'flush draw'
    """
    if not board:
        return _starting_kinds(game.deck())
    made = made_hands(game.deck(), board, game.three_card)
    drawing = draws_of(game, board) & (made >= _UNMADE)
    has_draw = [drawing[DRAWS.index(name)] for name in _DEFINING_DRAWS]
    return np.select(has_draw, _DEFINING_DRAWS, np.array(MADE_HANDS)[made])


def draws_of(game: Game, board: Sequence[int]) -> Array:
    """A [draw, hand] mask in the order of `DRAWS`. Three-card hands have none of these draws."""
    return draws(game.deck(), board, 0 if game.three_card else sum(game.board_cards) - len(board))


def _starting_kinds(deck: Deck) -> Array:
    ranks, suits = np.divmod(deck.hands, 4)
    if deck.hole_cards == 1:
        return np.asarray(np.array(_RANK_NAMES)[ranks[:, 0]])
    low, high, suited = ranks[:, 0], ranks[:, 1], suits[:, 0] == suits[:, 1]
    has_ace, is_broadway = high == RANKS.index("A"), low >= RANKS.index("T")
    holds = [
        low == high,
        has_ace & suited,
        has_ace,
        is_broadway & suited,
        is_broadway,
        suited & (high == low + 1),
        suited,
    ]
    return np.select(holds, STARTING_HANDS[:-1], STARTING_HANDS[-1])
