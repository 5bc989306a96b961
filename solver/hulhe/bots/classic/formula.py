"""Papp's formula-based betting, which several bots follow."""

from collections.abc import Sequence

import numpy as np

from hulhe.bots.classic.base import opponents
from hulhe.game.bot import View
from hulhe.opponents.board_strength import DECK, board_strength, hand_number
from hulhe.opponents.contexts import BET, DecisionContext
from hulhe.runtime.arrays import Array

ANY_HAND = np.ones(len(DECK.hands))

#: Heads-up, the shares of hands that call, raise and raise again. They shrink as a table grows.
_STARTING_SHARES = (0.85, 0.55, 0.12)
#: By round, what it costs to call one bet in each later round, in this round's bets.
_LATER_COST = (5, 4, 1, 0)


def before_the_flop(view: View, now: DecisionContext) -> str:
    """By the hand's rank in roll-outs."""
    better = (1 - board_strength("").strength[hand_number(view.hand)]) * (now.seats / 2) ** 0.8
    calls, raises, raises_again = _STARTING_SHARES
    if better < raises_again / max(now.level - 1, 1) or (better < raises and now.level <= 1):
        return "raise"
    return "call" if now.trail or better < calls / max(now.to_call, 1) else "fold"


def assess(view: View, ranges: Sequence[Array] = ()) -> tuple[float, float]:
    """Strength against all opponents at once, and mean potential. With no `ranges`, any hand."""
    board, hand = board_strength(view.board), hand_number(view.hand)
    by_opponent = [board.against(hand, weights) for weights in ranges]
    each, potentials = zip(
        *by_opponent or [board.against(hand, ANY_HAND)] * len(opponents(view)), strict=True
    )
    return float(np.prod(each)), float(np.mean(potentials))


def after_the_flop(now: DecisionContext, strength: float, potential: float) -> str:
    """The first of the five rules that acts."""
    optimistic, later = strength + (1 - strength) * potential, _LATER_COST[now.round]
    if optimistic >= 0.85:
        return "raise" if now.level < 2 else "call"
    if optimistic >= 0.5 and now.owed < 2:
        return "call" if now.owed else "raise"
    if not now.owed:
        goes_on = now.latest >= BET and now.aggressor == now.seat and now.round > 1
        return "raise" if goes_on or potential >= 2 / (now.pot + 6) else "call"
    has_odds = (potential if later else strength) >= now.to_call / (now.pot + now.to_call)
    shows_down = optimistic >= (now.to_call + later) / (now.pot + now.to_call + 2 * later)
    return "call" if has_odds or shows_down else "fold"
