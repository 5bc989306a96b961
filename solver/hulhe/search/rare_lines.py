"""Widening the ranges that a search solves for.

People reach a spot with hands that the blueprint never brings there. A solve that does not expect
those hands can lose a lot to them, and most of all on a rare line, whose range is only a guess.
"""

from collections.abc import Sequence

import numpy as np

from hulhe.game.betting import ACTIONS, Place
from hulhe.game.round_walk import reach_down
from hulhe.runtime.arrays import Array
from hulhe.spots.tuning import TUNING
from hulhe.strategy.ranges import ranges_at
from hulhe.strategy.table import Strategy


def widen_ranges(
    strategy: Strategy, cards: Sequence[int], place: Place, floor: float, is_rare: bool = False
) -> Array:
    """Both seats' [seat, hand] ranges at a decision, widened.

    Each range is scaled to a top weight of 1, and every possible hand then gets `floor` more. If
    the line `is_rare`, every hand is also taken to make each earlier action now and then.
    """
    if is_rare:
        strategy = _with_wide_first_round(strategy)
    ranges = ranges_at(strategy, cards, place, TUNING.rare_line_tremble if is_rare else 0.0).ranges
    scaled = ranges / ranges.max(axis=1, keepdims=True).clip(1e-30)
    return np.asarray((scaled + floor) * strategy.game.deck().live(np.array(cards)))


def _with_wide_first_round(strategy: Strategy) -> Strategy:
    """Every hand also takes the first round's rare actions. The result is good only for ranges."""
    rules, weights = strategy.game.betting.rounds[0], strategy.round_probs(0, dtype=np.float32)
    reach = [reach_down(rules, seat, np.ones(1), weights[0]) for seat in (0, 1)]
    for decision, history in enumerate(rules.decisions):
        for action in rules.actions(history):
            if reach[rules.actor(history)][history + action].mean() < TUNING.rare_share:
                own = weights[0, decision, :, ACTIONS.index(action)]
                own += TUNING.rare_action_tremble * own.max()
    return strategy.with_tables({0: weights})
