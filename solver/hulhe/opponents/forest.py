"""Decision trees whose leaves add up, as plain arrays that can be stored without a pickle."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from hulhe.jit.decorators import kernel
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError

#: Added to each count in a single tree's leaf, so that no action is ruled out.
SMOOTHING = 0.5

_LEAF = -1


@kernel
def _add_leaves(
    roots: Array,
    column: Array,
    bound: Array,
    children: Array,
    value: Array,
    rows: Array,
    out: Array,
) -> None:
    for root in roots:
        for i in range(len(rows)):
            node = root
            while column[node] != _LEAF:
                node = children[node, int(rows[i, column[node]] > bound[node])]
            for k in range(value.shape[1]):
                out[i, k] += value[node, k]


@dataclass
class Forest:
    """All but `roots` are by node. A node's children come after it."""

    roots: Array
    column: Array
    bound: Array  #: an input above it goes to the second child
    children: Array
    value: Array  #: [node, output]

    @classmethod
    def from_tree(cls, fitted: Any) -> Self:
        """From a classifier's single tree. Its scores are the logs of smoothed frequencies."""
        tree = fitted.tree_
        counts = tree.value[:, 0] * tree.n_node_samples[:, None]
        children = np.column_stack([tree.children_left, tree.children_right])
        column = np.where(tree.children_left < 0, _LEAF, tree.feature)
        scores = np.log(counts + SMOOTHING)
        return cls(np.zeros(1, np.int64), column, tree.threshold, children, scores)

    @classmethod
    def from_boosting(cls, fitted: Any) -> Self:
        """From histogram gradient boosting, which has no public view of its trees."""
        trees = [tree.nodes for by_class in fitted._predictors for tree in by_class]
        sizes, nodes = [len(tree) for tree in trees], np.concatenate(trees)
        roots, start = np.cumsum([0, *sizes[:-1]]), fitted._baseline_prediction.ravel()
        output = np.repeat(np.arange(len(trees)) % len(start), sizes)
        value = nodes["value"] + start[output] / len(fitted._predictors)
        return cls(
            roots,
            np.where(nodes["is_leaf"], _LEAF, nodes["feature_idx"]),
            nodes["num_threshold"].copy(),
            np.column_stack([nodes["left"], nodes["right"]]) + np.repeat(roots, sizes)[:, None],
            np.eye(len(start))[output] * value[:, None],
        )

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array], inputs: int, outputs: int) -> Self:
        """The inverse of `arrays`, checked so that the kernel stays in bounds and ends."""
        forest = cls(
            **{
                name: arrays[name].astype(np.int64, casting="same_kind")
                for name in ("roots", "column", "children")
            },
            **{name: arrays[name].astype(float) for name in ("bound", "value")},
        )
        nodes = len(forest.column)
        shapes = [array.shape for array in forest.arrays().values()]
        if shapes == [(len(forest.roots),), (nodes,), (nodes,), (nodes, 2), (nodes, outputs)]:
            later = (forest.children > np.arange(nodes)[:, None]) & (forest.children < nodes)
            splits = (forest.column >= 0) & (forest.column < inputs) & later.all(axis=1)
            sound = (splits | (forest.column == _LEAF)) & np.isfinite(forest.value).all(axis=1)
            if sound.all() and ((forest.roots >= 0) & (forest.roots < nodes)).all():
                return forest
        raise HulheError("a tree's nodes do not fit together")

    def arrays(self) -> dict[str, Array]:
        """By name."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def scores(self, inputs: Array) -> Array:
        """[row, output] from [row, input]."""
        out, rows = (
            np.zeros((len(inputs), self.value.shape[1])),
            np.ascontiguousarray(inputs, float),
        )
        _add_leaves(self.roots, self.column, self.bound, self.children, self.value, rows, out)
        return out
