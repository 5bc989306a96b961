"""Predictors of a player's next action. Each gives [row, action] triples from rows of features."""

import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Any, Protocol

import numpy as np

from hulhe.opponents.features import EIGHTEEN, ELEVEN, FEATURES, GENERIC, OWN, RULES, columns
from hulhe.opponents.forest import SMOOTHING, Forest
from hulhe.opponents.network import Network, softmax
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, RunError
from hulhe.runtime.imports import import_extra

#: Networks make at least this many updates, and at least this many passes over the rows.
_UPDATES, _PASSES, _BATCH = 3000, 12, 256
#: Trees are compared with scikit-learn's own on about this many rows.
_ROWS_CHECKED = 500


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
        triples = [self.members[name].triples(rows) for name in self.accuracy]
        return np.average(triples, axis=0, weights=[*self.accuracy.values()])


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
        # scikit-learn catches Ctrl-C, warns, and keeps the half-trained network.
        warnings.filterwarnings("error", "Training interrupted by user")
        try:
            network.fit((inputs - centre) / scale, targets)
        except UserWarning as warning:
            if isinstance(warning.__context__, KeyboardInterrupt):
                raise warning.__context__ from None
            raise
    return Network.from_sklearn(network, centre, scale)


def _fit_tree(inputs: Array, choices: Array, seed: int) -> Forest:
    kind = import_extra("sklearn.tree", "models").DecisionTreeClassifier
    leaf = int(np.clip(len(inputs) ** 0.5 / 4, 5, 200))
    tree = kind(criterion="entropy", min_samples_leaf=leaf, random_state=seed)
    tree.fit(inputs, choices)

    def frequencies(scores: Array) -> Array:
        counts = np.exp(scores) - SMOOTHING
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    return _exported(tree, Forest.from_tree, frequencies, inputs)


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
    return _exported(boosting.fit(inputs, choices), Forest.from_boosting, softmax, inputs)


def _exported(
    fitted: Any, export: Callable[[Any], Forest], to_probs: Callable[[Array], Array], inputs: Array
) -> Forest:
    """A classifier's trees, checked against it, since scikit-learn may change how it keeps them."""
    rows = inputs[:: max(1, len(inputs) // _ROWS_CHECKED)]
    expected = fitted.predict_proba(rows)
    with suppress(AttributeError, LookupError, TypeError, ValueError, HulheError):
        forest = Forest.from_arrays(export(fitted).arrays(), rows.shape[1], expected.shape[1])
        if np.allclose(to_probs(forest.scores(rows)), expected, rtol=0, atol=1e-6):
            return forest
    raise RunError(
        f"hulhe misreads the trees of scikit-learn {version('scikit-learn')}. "
        "Upgrade hulhe, or install the scikit-learn that its requirements.lock names."
    )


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
