"""Bozak's tight-aggressive bot: the tight-passive one, with bluffs and some random calls."""

from collections.abc import Sequence

from hulhe.bots.classic.tight_passive import TightPassive
from hulhe.game.bot import View
from hulhe.opponents.contexts import DecisionContext

#: How often it bets in place of a check, or raises a single bet in place of a call.
_AGGRESSIVENESS = 0.4
#: How often it calls in place of a fold.
_RANDOM_FACTOR = 0.1


class TightAggressive(TightPassive):
    """Bluffs only after the flop."""

    def choose(self, view: View, contexts: Sequence[DecisionContext]) -> str:
        now, usual = contexts[-1], super().choose(view, contexts)
        presses = now.level <= 1 if usual == "call" else now.round and not now.owed
        if presses and self.rng.random() < _AGGRESSIVENESS:
            return "raise"
        return "call" if usual == "fold" and self.rng.random() < _RANDOM_FACTOR else usual
