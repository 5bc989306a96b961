"""Refusing, before any work, an abstraction that has no sequence form or too large a one."""

import numpy as np

from hulhe.abstraction.building import planned_counts
from hulhe.cfr.full_width import board_count
from hulhe.lp.solving import MOST_PAYOFFS, MOST_SEQUENCES, require_size
from hulhe.recipe.recipe import Recipe
from hulhe.runtime.errors import HulheError

_MOST_HANDS_ON_BOARDS = 30_000_000


def require_sequence_form(recipe: Recipe) -> None:
    """It needs perfect recall, and must be within the limits."""
    game, betting, hands = recipe.game, recipe.betting, len(recipe.game.deck().hands)
    actions = [np.count_nonzero(rules.legal) for rules in betting.rounds]
    for seat in recipe.seats:
        counts = planned_counts(seat)
        for r, plan in enumerate(seat.cards[1:], 1):
            if plan.cards != "lossless" and plan.recall != "perfect" and counts[r - 1] > 1:
                raise HulheError(
                    f"The LP needs perfect recall, but round {r + 1} of {recipe.name} has "
                    'imperfect recall. Set recall = "perfect" there, or use a CFR method.'
                )
        rows = [count * betting.entry_count(r) for r, count in enumerate(counts)]
        require_size(int(np.dot(rows, actions)) // 2, MOST_SEQUENCES, "sequences a seat")
    if all(seat.cards[-1].cards == "lossless" for seat in recipe.seats):
        require_size(rows[-1] * hands // 2, MOST_PAYOFFS, "or more payoffs")
    require_size(board_count(game) * hands, _MOST_HANDS_ON_BOARDS, "hands on boards to add up")
