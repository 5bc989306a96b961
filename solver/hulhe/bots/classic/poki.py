"""Poki (Davidson 2002): probability triples, an ensemble of predictors, and simulation."""

from collections.abc import Sequence

import numpy as np

from hulhe.bots.classic.base import Classic, board_in, offset, opponents
from hulhe.bots.classic.formula import before_the_flop
from hulhe.bots.classic.simulation import OPPONENTS, Table, Trials, simulate
from hulhe.game.betting import ACTION_NAMES
from hulhe.game.bot import View
from hulhe.game.dealing import replay
from hulhe.game.rules import Game
from hulhe.opponents.board_strength import DECK, board_strength, hand_number, possible_beside
from hulhe.opponents.contexts import CALL, FOLD, RAISE, DecisionContext, Triple, contexts_in
from hulhe.opponents.expert import LEAST_WEIGHT, likelihood, thresholds
from hulhe.opponents.online_model import OnlineModel
from hulhe.runtime.arrays import Array

_TRIALS = 300
#: Triples assume that the strongest hands raise. This power allows for players who mix it up.
_TRUST = 0.5


class Poki(Classic):
    """Before the flop it follows Loki's rules."""

    def __init__(self, game: Game, seed: int) -> None:
        super().__init__(game, seed)
        self._players = [OnlineModel(self.rng) for _ in range(game.seats)]

    def observe(self, view: View) -> None:
        for context in contexts_in(view.game, view.history):
            if context.seat != view.seat:
                self._players[offset(view, context.seat)].learn(context, view.board)

    def choose(self, view: View, contexts: Sequence[DecisionContext]) -> str:
        if view.round == 0:
            return before_the_flop(view, contexts[-1])
        values = simulate(self._table(view), self._trials(view, contexts))
        return ACTION_NAMES[int(np.argmax(values))] if values.max() > 0 else "fold"

    def _predict(self, view: View, context: DecisionContext) -> Triple:
        return self._players[offset(view, context.seat)].triple(context, view.board)

    def _weights(self, view: View, contexts: Sequence[DecisionContext], seat: int) -> Array:
        weights = (board_strength(view.board).live & possible_beside(hand_number(view.hand))) * 1.0
        for context in contexts:
            if context.seat == seat:
                strength = board_strength(board_in(view, context.round)).optimistic
                action_probs = likelihood(strength, self._predict(view, context), context.choice)
                weights *= np.maximum(action_probs, LEAST_WEIGHT) ** _TRUST
        return np.asarray(weights / weights.sum())

    def _table(self, view: View) -> Table:
        game, betting_state = view.game, replay(view.game, view.history)[-1]
        bounds, replies = np.zeros((game.seats, 4, 3, 2)), np.full((3, 2), -1.0)
        for round_ in range(view.round, 4):
            pot = view.pot / game.raise_sizes[round_] + 2 * (round_ - view.round)
            for owed in range(3):
                bounds[view.seat, round_, owed] = thresholds(owed, pot + owed, owed)
                for seat in opponents(view):
                    usual = self._players[offset(view, seat)].frequencies.broad(round_, owed)
                    bounds[seat, round_, owed] = _bounds(usual)
        for choice in (CALL, RAISE):
            after = betting_state.after(ACTION_NAMES[choice])
            if after and after.legal and after.round == view.round:
                replies[choice] = _bounds(self._predict(view, contexts_in(game, after.history)[-1]))
        return Table.at(betting_state, bounds, replies)

    def _trials(self, view: View, contexts: Sequence[DecisionContext]) -> Trials:
        board, rng = board_strength(view.board), self.rng
        hands = np.full((_TRIALS, view.game.seats), hand_number(view.hand))
        for seat in opponents(view):
            hands[:, seat] = rng.choice(
                len(DECK.hands), _TRIALS, p=self._weights(view, contexts, seat)
            )
        holes, order = DECK.hands[hands], rng.random((_TRIALS, len(DECK.cards)))
        np.put_along_axis(order, holes.reshape(_TRIALS, -1), 2, axis=1)
        order[:, board.cards] = 2
        coming = order.argpartition(range(2), axis=1)[:, : 5 - len(board.cards)]
        strengths = np.zeros((_TRIALS, 4, view.game.seats))
        strengths[:, view.round] = board.optimistic[hands]
        return Trials(
            np.hstack([np.tile(board.cards, (_TRIALS, 1)), coming]),
            holes,
            DECK.hands[rng.integers(len(DECK.hands), size=(_TRIALS, OPPONENTS))],
            strengths,
            np.zeros(hands.shape, np.int64),
        )


def _bounds(triple: Triple) -> tuple[float, float]:
    return triple[FOLD], 1 - triple[RAISE]
