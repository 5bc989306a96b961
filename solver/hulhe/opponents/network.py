"""A small feed-forward network, as plain arrays that can be stored without a pickle."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError


def softmax(scores: Array) -> Array:
    """Probabilities along the last axis."""
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True))


@dataclass
class Network:
    """Hidden units are tanh. Each layer is [inputs + 1, outputs], with its biases last."""

    layers: list[Array]

    @classmethod
    def random(cls, sizes: tuple[int, ...], rng: np.random.Generator) -> Self:
        """With outputs that start at zero."""
        layers = [rng.normal(0, a**-0.5, (a + 1, b)) for a, b in pairwise(sizes)]
        return cls([*layers[:-1], 0 * layers[-1]])

    @classmethod
    def from_sklearn(cls, fitted: Any, centre: Array, scale: Array) -> Self:
        """From a perceptron fitted to `(inputs - centre) / scale`."""
        weights = [fitted.coefs_[0] / scale[:, None], *fitted.coefs_[1:]]
        biases = [fitted.intercepts_[0] - centre @ weights[0], *fitted.intercepts_[1:]]
        return cls([np.vstack(pair).astype(float) for pair in zip(weights, biases, strict=True)])

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array], inputs: int, outputs: int) -> Self:
        """The inverse of `arrays`."""
        layers = [arrays[f"layer{i}"].astype(float) for i in range(max(len(arrays), 1))]
        fits = all(layer.ndim == 2 and np.isfinite(layer).all() for layer in layers)
        wanted = [*(len(layer) - 1 for layer in layers), outputs]
        if not fits or wanted != [inputs, *(layer.shape[1] for layer in layers)]:
            raise HulheError("a network's layers do not fit together")
        return cls(layers)

    def arrays(self) -> dict[str, Array]:
        """By name."""
        return {f"layer{i}": layer for i, layer in enumerate(self.layers)}

    def scores(self, inputs: Array) -> Array:
        """[..., output] from [..., input]."""
        return self._activations(inputs)[-1]

    def learn(self, inputs: Array, choice: int, rate: float) -> None:
        """One step of backpropagation on one example's cross-entropy."""
        *earlier, scores = self._activations(inputs)
        error = softmax(scores)
        error[choice] -= 1
        for layer, seen in zip(self.layers[::-1], earlier[::-1], strict=True):
            passed = layer[:-1] @ error * (1 - seen**2)
            layer[:-1] -= rate * np.outer(seen, error)
            layer[-1] -= rate * error
            error = passed

    def _activations(self, inputs: Array) -> list[Array]:
        outputs = [inputs]
        for layer in self.layers:
            summed = outputs[-1] @ layer[:-1] + layer[-1]
            outputs.append(summed if layer is self.layers[-1] else np.tanh(summed))
        return outputs
