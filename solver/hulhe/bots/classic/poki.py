"""Poki (Davidson 2002): probability triples, an ensemble of predictors, and simulation."""

from collections.abc import Sequence

import numpy as np

from hulhe.bots.classic.base import Classic, board_in, offset, rivals
from hulhe.bots.classic.formula import before_the_flop
from hulhe.bots.classic.outlook import DECK, hand_number, outlook, possible_beside
from hulhe.bots.classic.simulation import RIVALS, Table, Trials, simulate
from hulhe.game.betting import ACTION_NAMES
from hulhe.game.bot import View
from hulhe.game.dealing import replay
from hulhe.game.rules import Game
from hulhe.opponents.contexts import CALL, FOLD, RAISE, Moment, Triple, moments_in
from hulhe.opponents.expert import LEAST_WEIGHT, likelihood, thresholds
from hulhe.opponents.watching import Watched
from hulhe.runtime.arrays import Array

_TRIALS = 300
#: Triples assume that the strongest hands raise. This power allows for players who mix it up.
_TRUST = 0.5


class Poki(Classic):
    """Before the flop it follows Loki's rules."""

    def __init__(self, game: Game, seed: int) -> None:
        super().__init__(game, seed)
        self._players = [Watched(self.dice) for _ in range(game.seats)]

    def observe(self, view: View) -> None:
        for moment in moments_in(view.game, view.history):
            if moment.seat != view.seat:
                self._players[offset(view, moment.seat)].learn(moment, view.board)

    def choose(self, view: View, moments: Sequence[Moment]) -> str:
        if view.round == 0:
            return before_the_flop(view, moments[-1])
        values = simulate(self._table(view), self._trials(view, moments))
        return ACTION_NAMES[int(np.argmax(values))] if values.max() > 0 else "fold"

    def _predict(self, view: View, moment: Moment) -> Triple:
        return self._players[offset(view, moment.seat)].triple(moment, view.board)

    def _weights(self, view: View, moments: Sequence[Moment], seat: int) -> Array:
        weights = (outlook(view.board).live & possible_beside(hand_number(view.hand))) * 1.0
        for moment in moments:
            if moment.seat == seat:
                strength = outlook(board_in(view, moment.round)).optimistic
                chances = likelihood(strength, self._predict(view, moment), moment.choice)
                weights *= np.maximum(chances, LEAST_WEIGHT) ** _TRUST
        return np.asarray(weights / weights.sum())

    def _table(self, view: View) -> Table:
        game, stand = view.game, replay(view.game, view.history)[-1]
        bounds, replies = np.zeros((game.seats, 4, 3, 2)), np.full((3, 2), -1.0)
        for round_ in range(view.round, 4):
            pot = view.pot / game.raise_sizes[round_] + 2 * (round_ - view.round)
            for owed in range(3):
                bounds[view.seat, round_, owed] = thresholds(owed, pot + owed, owed)
                for seat in rivals(view):
                    usual = self._players[offset(view, seat)].frequencies.broad(round_, owed)
                    bounds[seat, round_, owed] = _bounds(usual)
        for choice in (CALL, RAISE):
            after = stand.after(ACTION_NAMES[choice])
            if after and after.legal and after.round == view.round:
                replies[choice] = _bounds(self._predict(view, moments_in(game, after.history)[-1]))
        return Table.at(stand, bounds, replies)

    def _trials(self, view: View, moments: Sequence[Moment]) -> Trials:
        board, dice = outlook(view.board), self.dice
        hands = np.full((_TRIALS, view.game.seats), hand_number(view.hand))
        for seat in rivals(view):
            hands[:, seat] = dice.choice(
                len(DECK.hands), _TRIALS, p=self._weights(view, moments, seat)
            )
        holes, order = DECK.hands[hands], dice.random((_TRIALS, len(DECK.cards)))
        np.put_along_axis(order, holes.reshape(_TRIALS, -1), 2, axis=1)
        order[:, board.cards] = 2
        coming = order.argpartition(range(2), axis=1)[:, : 5 - len(board.cards)]
        strengths = np.zeros((_TRIALS, 4, view.game.seats))
        strengths[:, view.round] = board.optimistic[hands]
        return Trials(
            np.hstack([np.tile(board.cards, (_TRIALS, 1)), coming]),
            holes,
            DECK.hands[dice.integers(len(DECK.hands), size=(_TRIALS, RIVALS))],
            strengths,
            np.zeros(hands.shape, np.int64),
        )


def _bounds(triple: Triple) -> tuple[float, float]:
    return triple[FOLD], 1 - triple[RAISE]
