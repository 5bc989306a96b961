"""Predictors of a player's next action. Each gives [row, action] triples from rows of features."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np

from hulhe.opponents.features import EIGHTEEN, ELEVEN, FEATURES, GENERIC, OWN, RULES, columns
from hulhe.opponents.forest import Forest
from hulhe.opponents.network import Network, softmax
from hulhe.runtime.arrays import Array
from hulhe.runtime.extras import import_extra

#: Networks make at least this many updates, and at least this many passes over the rows.
_UPDATES, _PASSES, _BATCH = 3000, 12, 256


class Predictor(Protocol):
    """The one interface."""

    def triples(self, rows: Array) -> Array:
        """[row, action] probabilities, from [row, feature]."""


@dataclass(frozen=True)
class Quoted:
    """A triple that is among the features already."""

    inputs: tuple[str, ...]

    def triples(self, rows: Array) -> Array:
        return rows[:, columns(self.inputs)]


@dataclass(frozen=True)
class Fitted:
    """A network or trees, over some of the features."""

    inputs: tuple[str, ...]
    body: Network | Forest

    def triples(self, rows: Array) -> Array:
        return softmax(self.body.scores(rows[:, columns(self.inputs)]))


@dataclass(frozen=True)
class Ensemble:
    """Members, each weighted by its recent accuracy."""

    members: Mapping[str, Predictor]
    accuracy: Mapping[str, float]

    def triples(self, rows: Array) -> Array:
        found = [self.members[name].triples(rows) for name in self.accuracy]
        return np.average(found, axis=0, weights=[*self.accuracy.values()])


QUOTED = {"rules": Quoted(RULES), "generic": Quoted(GENERIC), "frequency": Quoted(OWN)}
ENSEMBLE = ("rules", "frequency", "network-18", "tree-11", "boosting")


def fit_network(inputs: Array, targets: Array, hidden: tuple[int, ...], seed: int) -> Network:
    """A classifier for whole-number targets, and a regression for others."""
    library = import_extra("sklearn.neural_network", "models")
    kind = library.MLPClassifier if targets.dtype.kind == "i" else library.MLPRegressor
    centre, spread, batch = inputs.mean(axis=0), inputs.std(axis=0), min(_BATCH, len(inputs))
    scale = np.where(spread > 1e-4, spread, 1)
    passes = max(_PASSES, min(200, _UPDATES * batch // len(inputs)))
    network = kind(
        hidden_layer_sizes=hidden,
        activation="tanh",
        alpha=min(1.0, 300 / len(inputs)),  # a few hundred hands are easily learnt by heart
        batch_size=batch,
        learning_rate_init=0.003,
        max_iter=passes,
        random_state=seed,
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Stochastic Optimizer: Maximum iterations")
        network.fit((inputs - centre) / scale, targets)
    return Network.from_sklearn(network, centre, scale)


def _fit_tree(inputs: Array, choices: Array, seed: int) -> Forest:
    kind = import_extra("sklearn.tree", "models").DecisionTreeClassifier
    leaf = int(np.clip(len(inputs) ** 0.5 / 4, 5, 200))
    tree = kind(criterion="entropy", min_samples_leaf=leaf, random_state=seed)
    return Forest.from_tree(tree.fit(inputs, choices))


def _fit_boosting(inputs: Array, choices: Array, seed: int) -> Forest:
    kind = import_extra("sklearn.ensemble", "models").HistGradientBoostingClassifier
    boosting = kind(
        max_iter=int(np.clip(len(inputs) ** 0.5 / 3, 20, 150)),
        max_leaf_nodes=int(np.clip(len(inputs) // 1000, 4, 63)),
        l2_regularization=10,
        max_features=0.5,
        early_stopping=False,
        random_state=seed,
    )
    return Forest.from_boosting(boosting.fit(inputs, choices))


LEARNERS: dict[str, tuple[tuple[str, ...], Callable[..., Any]]] = {
    "network-18": (EIGHTEEN, partial(fit_network, hidden=(4,))),
    "tree-11": (ELEVEN, _fit_tree),
    "network-11": (ELEVEN, partial(fit_network, hidden=(32,))),
    "boosting": (FEATURES, _fit_boosting),
}


def fit_predictor(name: str, rows: Array, choices: Array, seed: int) -> Fitted:
    """One of `LEARNERS`."""
    inputs, fit = LEARNERS[name]
    # One made-up row for each action, so that a player who never folds still gets a triple.
    rows, choices = np.vstack([rows, rows[[0, 0, 0]]]), np.append(choices, [0, 1, 2])
    return Fitted(inputs, fit(rows[:, columns(inputs)], choices, seed=seed))
