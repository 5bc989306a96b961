"""Rupeneite's professional bot: charts by position and earlier action. The charts are our own."""

from collections.abc import Sequence

from hulhe.bots.classic.base import Classic, position
from hulhe.bots.classic.formula import after_the_flop, assess
from hulhe.cards.ranges import parse_range
from hulhe.game.bot import View
from hulhe.opponents.board_strength import DECK, hand_number
from hulhe.opponents.contexts import DecisionContext

#: The hands that raise, and those that call: with no raise yet, after one, and after more.
_CHARTS = {
    "early": (
        ("99+, AJs+, KQs, AQo+", "77+, ATs+, KJs+, QJs, JTs, AJo+, KQo"),
        ("JJ+, AKs, AKo", "99+, AJs+, KQs, AQo"),
        ("KK+", "JJ+, AKs, AKo"),
    ),
    "middle": (
        ("88+, ATs+, KJs+, AJo+, KQo", "44+, A2s+, K9s+, Q9s+, J9s+, T9s, 98s, ATo+, KJo+"),
        ("TT+, AQs+, AKo", "77+, ATs+, KJs+, QJs, JTs, AQo"),
        ("QQ+, AKs", "TT+, AQs+, AKo"),
    ),
    "late": (
        ("55+, A2s+, K9s+, Q9s+, JTs, A8o+, KTo+, QJo", "22+, K2s+, Q8s+, J8s+, T9s-54s, QTo, JTo"),
        ("99+, AJs+, KQs, AQo+", "22+, A2s+, KTs+, QTs+, JTs, T9s, ATo+, KJo+"),
        ("QQ+, AKs, AKo", "99+, AJs+, KQs, AQo"),
    ),
}
_RANGES = {
    where: [[parse_range(hands, DECK) for hands in row] for row in chart]
    for where, chart in _CHARTS.items()
}


class Professional(Classic):
    """After the flop it bets by formula, with no model of its opponents."""

    def choose(self, view: View, contexts: Sequence[DecisionContext]) -> str:
        now, hand = contexts[-1], hand_number(view.hand)
        if now.round:
            return after_the_flop(now, *assess(view))
        raises, calls = _RANGES[position(now)][min(view.history.count("r"), 2)]
        return "raise" if raises[hand] else "call" if calls[hand] or now.trail else "fold"
