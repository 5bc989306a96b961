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

    within: Array  #: [class, line] won inside the round; hugely negative for an illegal line
    allows: Array  #: [entry, line] 1 where the line can lead there
    odds: Array  #: [class, line] how the hero's own strategy plays
    groups: list[list[int]]

    def options(self, later: Array) -> Array:
        """[..., class, line] values."""
        return self.within + later.swapaxes(-1, -2) @ self.allows  # type: ignore[no-any-return]

    def best_odds(self, later: Array) -> Array:
        """[..., class, line] odds of the best reply."""
        options = self.options(later)
        odds = np.zeros_like(options)
        for group in self.groups:
            best = np.take(group, options[..., group].argmax(axis=-1))
            np.put_along_axis(odds, best[..., None], 1, axis=-1)
        return odds

    def value(self, odds: Array, later: Array) -> Array:
        """What some odds win."""
        return (odds * self.options(later)).sum(axis=(-2, -1))  # type: ignore[no-any-return]

    def best_value(self, later: Array) -> float:
        """What the best reply wins."""
        return float(self.value(self.best_odds(later), later))

    def reach(self, odds: Array) -> Array:
        """[..., entry, class] probability that some odds allow each entry."""
        return self.allows @ odds.swapaxes(-1, -2)


def openings(walk: Walk) -> list[Opening]:
    """One for each of the walk's seats."""
    values = [walk.first_round_values(root) for root in walk.roots]
    found = []
    for index, seat in enumerate(walk.seats):
        chain, rules = walk.blocks.chain(0, seat), walk.game.betting.rounds[0]
        within, odds = [], []
        for root, by_seat in zip(walk.roots, values, strict=True):
            within.append(
                root.sum_by_class(by_seat[index].T).T * root.weight / walk.game.hand_pairs
            )
            members = np.unique(root.class_of, return_index=True)[1]
            odds.append(root.tables[index].policy[0, seat][0, root.hero_rows[members], :, 0])
        penalty = walk.blocks.arrays.penalty[0, walk.blocks.order(0, seat), : chain.line_count, 0]
        entries = rules.continuations if walk.game.rounds > 1 else ()
        allows = [formulas.line_totals(chain, {end: 1.0}) for end in entries]
        found.append(
            Opening(
                np.concatenate(within) + penalty,
                np.reshape(allows, (len(entries), chain.line_count)),
                np.concatenate(odds).astype(np.float64),
                chain.groups,
            )
        )
    return found
