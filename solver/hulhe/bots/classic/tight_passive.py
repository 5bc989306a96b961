"""Bozak's tight-passive bot, which grades starting hands and plays by the book after the flop."""

from collections.abc import Sequence

import numpy as np

from hulhe.bots.classic.base import Classic, position
from hulhe.bots.classic.holding import by_the_book
from hulhe.cards.ranges import parse_range
from hulhe.game.bot import View
from hulhe.opponents.board_strength import DECK, hand_number
from hulhe.opponents.contexts import DecisionContext

#: Our own lists, from grade 2 up. Each includes the next, and grade 1 is every other hand.
_GRADES = (
    "22+, A2s+, K8s+, Q9s+, J9s+, T9s-54s, T8s, A9o+, KTo+, QTo+, JTo",
    "55+, A7s+, KTs+, QTs+, JTs, T9s, ATo+, KJo+",
    "99+, ATs+, KJs+, AQo+",
    "JJ+, AKs, AKo",
)
_GRADE = 1 + np.sum([parse_range(hands, DECK) for hands in _GRADES], axis=0)
_CALLS_FROM = {"late": 2, "middle": 3, "early": 4}


class TightPassive(Classic):
    """Never bluffs."""

    def choose(self, view: View, contexts: Sequence[DecisionContext]) -> str:
        now = contexts[-1]
        if now.round:
            return by_the_book(view, now)
        grade, where = _GRADE[hand_number(view.hand)], position(now)
        if grade == 5 or (grade == 4 and where != "early" and now.level <= 1):
            return "raise"
        cold = now.owed == 2 and not now.trail
        return "call" if now.trail or grade >= (4 if cold else _CALLS_FROM[where]) else "fold"
