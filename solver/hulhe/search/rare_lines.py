"""Widening the ranges that a search solves for.

People reach a spot with hands that the blueprint never brings there. A solve that does not expect
those hands can lose a lot to them, and most of all on a rare line, whose range is only a guess.
"""

from collections.abc import Sequence

import numpy as np

from hulhe.cards.deck import one_board
from hulhe.game.betting import Place
from hulhe.game.round_walk import reach_down
from hulhe.runtime.arrays import Array
from hulhe.spots.tuning import TUNING
from hulhe.strategy.policy import Policy
from hulhe.strategy.ranges import ranges_at


def widen_ranges(
    strategy: Policy, cards: Sequence[int], place: Place, share: float, is_rare: bool = False
) -> Array:
    """Both seats' [seat, hand] ranges at a decision, widened, and scaled to a top weight of 1.

    After each earlier action, every possible hand gets a `share` of the likeliest hand's weight. On
    a line that `is_rare` the share is larger, and largest where it is rare in the first round.
    """
    rare = _rare_in_first_round(strategy, cards) if is_rare else ()
    usual = TUNING.rare_line_widening if is_rare else share

    def widen(history: str, weights: Array) -> Array:
        own = TUNING.rare_opening_widening if history in rare else usual
        return np.asarray(weights + own * weights.max())

    ranges = ranges_at(strategy, cards, place, widen).ranges
    return np.asarray(ranges / ranges.max(axis=1, keepdims=True))


def _rare_in_first_round(strategy: Policy, cards: Sequence[int]) -> set[str]:
    """The histories that few of the hands of their last player take."""
    rules, board = strategy.game.betting.rounds[0], one_board(cards[: strategy.game.board_size(0)])
    places = [Place(0, 0, i, rules.actor(decision)) for i, decision in enumerate(rules.decisions)]
    action_probs = strategy.hand_probs(board[0], places)
    return {
        history
        for seat in (0, 1)
        for history, reach in reach_down(rules, seat, np.ones(1), action_probs).items()
        if rules.actor(history) != seat and reach.mean() < TUNING.rare_share
    }
