"""The first round, in float64, on top of the flops' results."""

from dataclasses import dataclass

import numpy as np

from hulhe.engine import formulas
from hulhe.response.walk import Walk
from hulhe.runtime.arrays import Array


@dataclass(frozen=True)
class Opening:
    """One seat's first round. Hand classes run over all roots, and values add up to chips a hand.

    `later` is always [..., entry, class]: the value of each way into the second round.
    """

    within: Array  #: [class, leaf] won inside the round; hugely negative for an illegal leaf
    allows: Array  #: [entry, leaf] 1 where the leaf can lead there
    realization: Array  #: [class, leaf] how the responder's own strategy plays
    groups: list[list[int]]

    def cf_values(self, later: Array) -> Array:
        """[..., class, leaf] values."""
        return self.within + later.swapaxes(-1, -2) @ self.allows  # type: ignore[no-any-return]

    def best_realization(self, later: Array) -> Array:
        """[..., class, leaf] realization weights of the best reply."""
        cf_values = self.cf_values(later)
        realization = np.zeros_like(cf_values)
        for group in self.groups:
            best = np.take(group, cf_values[..., group].argmax(axis=-1))
            np.put_along_axis(realization, best[..., None], 1, axis=-1)
        return realization

    def value(self, realization: Array, later: Array) -> Array:
        """What some realization weights win."""
        return (realization * self.cf_values(later)).sum(axis=(-2, -1))  # type: ignore[no-any-return]

    def best_value(self, later: Array) -> float:
        """What the best reply wins."""
        return float(self.value(self.best_realization(later), later))

    def reach(self, realization: Array) -> Array:
        """[..., entry, class] probability that some realization weights allow each entry."""
        return self.allows @ realization.swapaxes(-1, -2)


def openings(walk: Walk) -> list[Opening]:
    """One for each of the walk's seats."""
    values = [walk.first_round_values(root) for root in walk.roots]
    seats = []
    for index, seat in enumerate(walk.seats):
        treeplex, rules = walk.blocks.treeplex(0, seat), walk.game.betting.rounds[0]
        within, realization = [], []
        for root, by_seat in zip(walk.roots, values, strict=True):
            within.append(
                root.sum_by_class(by_seat[index].T).T * root.weight / walk.game.hand_pairs
            )
            members = np.unique(root.class_of, return_index=True)[1]
            realization.append(
                root.tables[index].policy[0, seat][0, root.responder_rows[members], :, 0]
            )
        penalty = walk.blocks.arrays.penalty[
            0, walk.blocks.order(0, seat), : treeplex.leaf_count, 0
        ]
        entries = rules.continuations if walk.game.rounds > 1 else ()
        allows = [formulas.leaf_totals(treeplex, {end: 1.0}) for end in entries]
        seats.append(
            Opening(
                np.concatenate(within) + penalty,
                np.reshape(allows, (len(entries), treeplex.leaf_count)),
                np.concatenate(realization).astype(np.float64),
                treeplex.groups,
            )
        )
    return seats
