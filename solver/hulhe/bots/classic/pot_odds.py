"""Cater's pot-odds bot: a predictable baseline that weighs its equity against the price."""

from collections.abc import Sequence
from functools import lru_cache

from hulhe.bots.classic.base import Classic
from hulhe.cards.odds import odds
from hulhe.game.bot import View
from hulhe.opponents.board_strength import hand_number, starting_equity
from hulhe.opponents.contexts import DecisionContext

#: Against one opponent. With more, it wants the same equity against each.
_RAISES_FROM = 0.65


@lru_cache(maxsize=16)
def _equity(hand: str, board: str) -> float:
    return odds(hand, board, threads=1).equity if board else starting_equity()[hand_number(hand)]


class PotOdds(Classic):
    """Takes every opposing hand as equally likely."""

    def choose(self, view: View, contexts: Sequence[DecisionContext]) -> str:
        now, equity = contexts[-1], _equity(view.hand, view.board)
        if equity >= _RAISES_FROM:
            return "raise"
        wins = equity ** (now.active - 1)
        return "call" if wins >= now.to_call / (now.pot + now.to_call) else "fold"
