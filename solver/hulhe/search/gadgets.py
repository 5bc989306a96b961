"""Gadgets, which let the opponent choose the hands that they bring to a spot.

Arrays are [root, hand]. A hand's *alternative value* is the counterfactual value that it gets by
staying out of the spot. The solve tries to hold every hand to it.
"""

from typing import NamedTuple

import numpy as np

from hulhe.engine.showdown import compatible_reach
from hulhe.engine.spot.schedule import IterationParams
from hulhe.engine.spot.tree import SpotTree
from hulhe.parallel.workers import Workers
from hulhe.response.flop_jobs import FlopJobs
from hulhe.response.kernel_tables import kernel_tables
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import silent
from hulhe.spots.learner import follow_strategy
from hulhe.spots.spot import by_deck_hand
from hulhe.spots.tuning import TUNING
from hulhe.strategy.table import Strategy

_FLOPS = 16


class Method(NamedTuple):
    """A way to solve a spot in play (Brown and Sandholm 2017)."""

    #: A line gets a gadget if less than this share of either seat's hands takes it.
    gadget_below: float
    widening: float  #: the share by which ranges are widened; see `widen_ranges`
    #: Whether the alternative values are those of a best response to the blueprint. If not, they
    #: are those of the blueprint's own play.
    responds: bool = True
    #: Whether they also include what the opponent gave up in the first round.
    adds_gifts: bool = False
    is_logit: bool = False  #: whether the gadget is a `LogitGadget`, or else a `SafeGadget`


class LogitGadget:
    """The `expected` range always comes, but tilted towards hands that beat their alternatives.

    A hand's weight is multiplied by e for each `unit` that it gains. This is max-margin solving
    with a soft minimum. It has no bound, but it goes on lowering the opponent's values, where
    `SafeGadget` is content to match the alternatives.
    """

    def __init__(self, alternative_values: Array, expected: Array, unit: Array) -> None:
        self._alternative_values, self._expected, self._unit = alternative_values, expected, unit
        self._tilt = np.zeros_like(expected)

    def reach(self, roots: Array) -> Array:
        """The opponent's reach in the next pass. Its sum is that of the expected range."""
        expected = self._expected[roots]
        tilted = expected * np.exp(self._tilt[roots])
        whole = expected.sum(axis=1) / np.maximum(tilted.sum(axis=1), 1e-30)
        return np.asarray(tilted * whole[:, None])

    def learn(self, roots: Array, values: Array, params: IterationParams, t: int) -> None:
        """Update some roots, from the counterfactual values of entering the spot."""
        gain = (values - self._alternative_values[roots]) / self._unit[roots]
        aim = gain.clip(-TUNING.most_logit_tilt, TUNING.most_logit_tilt)
        self._tilt[roots] += TUNING.logit_step * (aim - self._tilt[roots])


class SafeGadget:
    """Safe re-solving (Burch, Johanson and Bowling 2014), by regret matching.

    With each hand the opponent may *follow* into the spot, or take its alternative value. No hand
    then wins more than that, beyond the error of the solve.
    """

    def __init__(self, alternative_values: Array, expected: Array) -> None:
        self._alternative_values, self._regrets = (
            alternative_values,
            np.zeros((2, *alternative_values.shape)),
        )
        self._follows = expected.clip(0, 1)

    def reach(self, roots: Array) -> Array:
        """The opponent's reach in the next pass."""
        return np.asarray(self._follows[roots])

    def learn(self, roots: Array, values: Array, params: IterationParams, t: int) -> None:
        """Update some roots, from the counterfactual values of following."""
        gain, follows = values - self._alternative_values[roots], self._follows[roots]
        regrets = self._regrets[:, roots]
        if t == 1:
            regrets += TUNING.gadget_start_weight * np.abs(gain) * [follows, 1 - follows]
        regrets += [(1 - follows) * gain, -follows * gain]
        regrets *= np.where(regrets > 0, *params.discounts[t - 1])
        self._regrets[:, roots] = regrets
        follow, stop = regrets.clip(0) + 1e-30
        self._follows[roots] = follow / (follow + stop)


def make_gadget(
    method: Method,
    blueprint: Strategy,
    tree: SpotTree,
    entries: Array,
    guarded: Array,
    ranges: Array,
    gifts: Array | None,
    workers: Workers,
) -> SafeGadget | LogitGadget:
    """The gadget for a tree whose tables are empty. They are left so.

    Args:
        method: Which gadget, and which alternative values.
        blueprint: The strategy whose play sets those values.
        tree: The spots.
        entries: [root] the blueprint's entry.
        guarded: [seat, root] whether a root is solved for that seat, against the gadget.
        ranges: [seat, root, hand] the expected ranges.
        gifts: The result of `first_round_gifts`, if they are to be added.
        workers: The threads.
    """
    boards, game = tree.boards, blueprint.game
    follow_strategy(tree, blueprint, entries, None, workers)
    alternative_values, expected, own_range = np.zeros((3, *ranges.shape[1:]), np.float32)
    responds_from = [0 if method.responds else len(tree.rounds)]
    for seat, own in enumerate(guarded):
        values = tree.values(1 - seat, ranges[seat] * own[:, None], responds_from, workers)
        alternative_values[own], own_range[own] = next(values)[own], ranges[seat, own]
        expected[own] = ranges[1 - seat, own]
    for tables in tree.rounds:
        for pool in tables.pools.values():
            for average in pool.average:
                average.fill(0)
    faced = compatible_reach(boards.deck, by_deck_hand(tree, own_range))[:, boards.hands]
    if gifts is not None:
        first = entries * game.betting.entry_count(1) // game.betting.entry_count(boards.round)
        for seat, root in np.argwhere(guarded):
            alternative_values[root] += gifts[1 - seat, first[root], boards.hands] * faced[root]
    if not method.is_logit:
        return SafeGadget(alternative_values, expected)
    pots = 2 * (tree.stakes + max(game.raise_sizes))  # with one more bet called
    unit = TUNING.logit_temperature * pots[:, None] * faced
    return LogitGadget(alternative_values, expected, unit.clip(1e-30).astype(np.float32))


def first_round_gifts(blueprint: Strategy) -> Array:
    """[seat, entry, hand] chips that a best response loses by allowing a way into round two.

    It is exact where that takes seconds, and otherwise estimated from a fixed sample of flops.
    """
    if blueprint.game.board_cards[0]:
        raise HulheError("The method reach needs a game with no board in its first round.")
    with Workers() as workers:
        jobs = FlopJobs(kernel_tables(blueprint, workers, silent))
        is_exact = jobs.is_quick or not jobs.can_sample(_FLOPS)
        totals = jobs.exact(workers) if is_exact else jobs.sampled(_FLOPS, 0, workers)
    first = jobs.first_rounds
    class_of = jobs.roots[0].class_of
    dealt = np.bincount(class_of) / len(class_of)
    gifts = np.zeros((2, len(first[0].allows), len(dealt)))
    for seat, first_round in enumerate(first):
        values = first_round.cf_values(totals.reply_values[seat])
        for entry, allows in enumerate(first_round.allows > 0):
            group = next(group for group in first_round.groups if allows[group].any())
            gifts[seat, entry] = values[:, group].max(axis=1) - values[:, allows].max(axis=1)
    return np.asarray((gifts / dealt)[..., class_of])
