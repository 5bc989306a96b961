"""A network that predicts a player's hand strength from what was visible when they acted."""

import numpy as np

from hulhe.opponents.examples import Examples
from hulhe.opponents.features import FEATURES, columns
from hulhe.opponents.predictors import Fitted, fit_network
from hulhe.runtime.arrays import Array

#: Three more inputs follow these, and say which action was taken.
STRENGTH_INPUTS = tuple(name for name in FEATURES if name not in ("experience", "watched"))


def _inputs(names: tuple[str, ...], rows: Array, choices: Array) -> Array:
    return np.hstack([rows[:, columns(names)], np.eye(3, dtype=rows.dtype)[choices]])


def fit_strength(examples: Examples, seed: int) -> Fitted:
    """From decisions whose strengths are known."""
    inputs = _inputs(STRENGTH_INPUTS, examples.rows, examples.choices)
    return Fitted(STRENGTH_INPUTS, fit_network(inputs, examples.strengths, (32,), seed))


def predict_strength(network: Fitted, rows: Array, choices: Array) -> Array:
    """By row, from 0 to 1."""
    return network.body.scores(_inputs(network.inputs, rows, choices))[:, 0].clip(0, 1)
