"""Rupeneite's Q-learning bot. scripts/train_q_learner.py makes the weights that it ships with."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hulhe.bots.classic.base import Classic, offset, opponents
from hulhe.bots.classic.formula import assess
from hulhe.game.betting import ACTION_NAMES
from hulhe.game.bot import View
from hulhe.game.rules import Game
from hulhe.opponents.contexts import CALL, FOLD, RAISE, DecisionContext, contexts_in
from hulhe.opponents.features import board_features, features_of
from hulhe.opponents.frequencies import Frequencies
from hulhe.opponents.network import Network
from hulhe.opponents.predictors import Fitted
from hulhe.opponents.strength import STRENGTH_INPUTS, predict_strength
from hulhe.runtime.arrays import Array

WEIGHTS = Path(__file__).with_suffix(".npz")


class Weights(NamedTuple):
    """The two networks."""

    #: From a state and whether the action is a raise, the small bets won from there on.
    q: Network
    strength: Fitted

    def save(self, path: Path) -> None:
        """In single precision, which is ample."""
        named = {"q": self.q, "strength": self.strength.body}
        arrays = {
            f"{name}.{key}": array.astype(np.float32)
            for name, network in named.items()
            for key, array in network.arrays().items()
        }
        np.savez(path, allow_pickle=False, **arrays)


@cache
def _shipped() -> Weights:
    with np.load(WEIGHTS) as stored:
        q, strength = (
            Network([stored[key].astype(float) for key in sorted(stored) if key.startswith(name)])
            for name in ("q.", "strength.")
        )
    return Weights(q, Fitted(STRENGTH_INPUTS, strength))


def action_values(q: Network, states: Array) -> Array:
    """[..., action] from [..., input] states. A fold wins nothing more."""
    values = np.zeros((*states.shape[:-1], 3))
    for choice in (CALL, RAISE):
        flag = np.full((*states.shape[:-1], 1), choice == RAISE)
        values[..., choice] = q.scores(np.concatenate([states, flag], axis=-1))[..., 0]
    return values


class QLearner(Classic):
    """In a match its weights stay as they are. What it learns there is its opponents' styles."""

    def __init__(self, game: Game, seed: int, weights: Weights | None = None) -> None:
        super().__init__(game, seed)
        self.weights, self._generic = weights or _shipped(), Frequencies()
        self._seen = [Frequencies(self._generic) for _ in range(game.seats)]

    def observe(self, view: View) -> None:
        for context in contexts_in(view.game, view.history):
            self._seen[offset(view, context.seat)].add([context])

    def choose(self, view: View, contexts: Sequence[DecisionContext]) -> str:
        return best_action(view, action_values(self.weights.q, self.state(view, contexts)))

    def state(self, view: View, contexts: Sequence[DecisionContext]) -> Array:
        """The Q network's inputs. Of several opponents, they describe the last who acted."""
        now, (strength, potential), others = contexts[-1], assess(view), opponents(view)
        acted = [context for context in contexts if context.seat in others]
        style, predicted = self._seen[offset(view, acted[-1].seat if acted else others[0])], 0.5
        if acted and acted[-1].round:
            seated = [self._seen[offset(view, seat)] for seat in range(now.seats)]
            row = np.array([features_of(acted[-1], view.board, seated, self._generic)])
            predicted = predict_strength(self.weights.strength, row, np.array([acted[-1].choice]))[
                0
            ]
        return np.array(
            [
                *(strength, potential, predicted, *(now.round == r for r in range(4))),
                *(now.active, now.waiting > 0, now.seat == 0, now.to_call, now.level),
                *(
                    view.pot / view.game.big_blind,
                    now.opponent_bets,
                    *board_features(view.board)[:3],
                ),
                *(style.overall()[RAISE], style.broad(0, 1)[FOLD], style.broad(now.round, 1)[FOLD]),
            ]
        )


def best_action(view: View, values: Array) -> str:
    """The legal one with the highest value."""
    return max(view.legal, key=lambda name: values[ACTION_NAMES.index(name)])
