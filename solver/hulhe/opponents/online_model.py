"""An ensemble that learns one opponent during play: expert rules, frequencies and a network."""

import numpy as np

from hulhe.opponents.contexts import DecisionContext, Triple
from hulhe.opponents.features import EIGHTEEN, OWN, RULES, columns, features_of
from hulhe.opponents.frequencies import Frequencies
from hulhe.opponents.network import Network, softmax
from hulhe.runtime.arrays import Array

_INPUTS, _QUOTED = columns(EIGHTEEN), [columns(RULES), columns(OWN)]
_LEARNING_RATE = 0.05
#: What is left of a member's record after each action, so that the last 50 or so count.
_MEMORY = 0.98
#: Accuracies differ little, so weights are a power of them.
_SHARPNESS = 4


class OnlineModel:
    """One opponent."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.frequencies = Frequencies()
        self._network = Network.random((len(EIGHTEEN), 4, 3), rng)
        self._accuracy = np.array([0.5, 0.5, 0.3])

    def triple(self, context: DecisionContext, board: str) -> Triple:
        """The members' triples, weighted by their recent accuracy."""
        mixed = self._accuracy**_SHARPNESS @ self._members(self._row(context, board))
        mixed[0] *= context.owed > 0
        fold, call, raise_ = (mixed / mixed.sum()).tolist()
        return fold, call, raise_

    def learn(self, context: DecisionContext, board: str) -> None:
        """Score each member on an action, and then show it to them."""
        row = self._row(context, board)
        right = self._members(row).argmax(axis=1) == context.choice
        self._accuracy = np.maximum(_MEMORY * self._accuracy + (1 - _MEMORY) * right, 0.01)
        self._network.learn(row[_INPUTS], context.choice, _LEARNING_RATE)
        self.frequencies.add([context])

    def _row(self, context: DecisionContext, board: str) -> Array:
        everyone = [self.frequencies] * context.seats
        return np.array(features_of(context, board, everyone, self.frequencies), float)

    def _members(self, row: Array) -> Array:
        return np.vstack([row[_QUOTED], softmax(self._network.scores(row[_INPUTS]))])
