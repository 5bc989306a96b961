"""Loki (Papp 1998): a weight table for each opponent, re-weighting, and formula-based betting."""

from collections.abc import Sequence

import numpy as np

from hulhe.bots.classic.base import Classic, board_in, offset, opponents
from hulhe.bots.classic.formula import ANY_HAND, after_the_flop, assess, before_the_flop
from hulhe.game.bot import View
from hulhe.game.rules import Game
from hulhe.opponents.board_strength import board_strength, hand_number
from hulhe.opponents.contexts import FOLD, DecisionContext, contexts_in
from hulhe.opponents.expert import LEAST_WEIGHT, ramp
from hulhe.opponents.frequencies import Frequencies
from hulhe.opponents.network import softmax
from hulhe.runtime.arrays import Array

#: Shares of an opponent's actions that may follow the strength of the cards.
_HONESTIES = np.linspace(0, 1, 6)


class PlainLoki(Classic):
    """With no modelling: every opposing hand is equally likely."""

    def choose(self, view: View, contexts: Sequence[DecisionContext]) -> str:
        now = contexts[-1]
        if now.round == 0:
            return before_the_flop(view, now)
        return after_the_flop(now, *assess(view, self.ranges(view, contexts)))

    def ranges(self, view: View, contexts: Sequence[DecisionContext]) -> list[Array]:
        """Each opponent's weight table, or none."""
        return []


class Loki(PlainLoki):
    """With specific modelling: each opponent's own frequencies set the thresholds.

    Two things are added to Papp's. Showdowns tell how far an opponent's actions follow strength,
    and it bets in place of a check when folds alone would pay for that twice over.
    """

    def __init__(self, game: Game, seed: int) -> None:
        super().__init__(game, seed)
        self._seen = [Frequencies() for _ in range(game.seats)]
        #: [opponent, before or after the flop, honesty] log-likelihoods of the hands shown.
        self._evidence = np.zeros((game.seats, 2, len(_HONESTIES)))

    def observe(self, view: View) -> None:
        contexts = contexts_in(view.game, view.history)
        for seat in opponents(view) if view.shown else ():
            for round_, kept in self._ramps(view, contexts, seat).items():
                odds = kept[hand_number(view.shown[seat])] / kept.mean()
                self._evidence[offset(view, seat), min(round_, 1)] += np.log1p(
                    _HONESTIES * (odds - 1)
                )
        for context in contexts:
            self._seen[offset(view, context.seat)].add([context])

    def choose(self, view: View, contexts: Sequence[DecisionContext]) -> str:
        now = contexts[-1]
        if now.round and not now.owed:
            folds = [
                self._seen[offset(view, seat)].broad(now.round, 1)[FOLD] for seat in opponents(view)
            ]
            if np.prod(folds) > 2 / (now.pot + 1):
                return "raise"
        return super().choose(view, contexts)

    def ranges(self, view: View, contexts: Sequence[DecisionContext]) -> list[Array]:
        return [self._weights(view, contexts, seat) for seat in opponents(view)]

    def _weights(self, view: View, contexts: Sequence[DecisionContext], seat: int) -> Array:
        weights, honesty = ANY_HAND, softmax(self._evidence[offset(view, seat)]) @ _HONESTIES
        for round_, kept in self._ramps(view, contexts, seat).items():
            share = honesty[min(round_, 1)]
            factor = share * kept + (1 - share) * kept.mean()
            weights = np.maximum(weights * factor / factor.max(), LEAST_WEIGHT)
        return weights

    def _ramps(
        self, view: View, contexts: Sequence[DecisionContext], seat: int
    ) -> dict[int, Array]:
        """By round, the chance that each hand would have played as that seat did."""
        # A stronger action starts again from the round's first weights: only the strongest counts.
        thresholds: dict[int, float] = {}
        for context in contexts:
            if context.seat == seat:
                weaker = sum(self._seen[offset(view, seat)].triple(context)[: context.choice])
                thresholds[context.round] = max(thresholds.get(context.round, 0.0), weaker)
        return {
            r: np.maximum(
                ramp(board_strength(board_in(view, r)).optimistic, threshold), LEAST_WEIGHT
            )
            for r, threshold in thresholds.items()
            if threshold > LEAST_WEIGHT
        }
