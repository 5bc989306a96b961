"""Pricing an action by the expected value that it gives up, and the one rule for a mistake."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hulhe.cards.notation import format_cards
from hulhe.game.betting import ACTION_NAMES
from hulhe.game.dealing import BettingState
from hulhe.game.wording import action_words, seat_name
from hulhe.response.estimate import margin_of
from hulhe.strategy.policy import by_name
from hulhe.study.hand_kinds import hand_kinds
from hulhe.values.evaluator import Evaluator

#: The values themselves can be wrong by this much.
LEAST_MISTAKE_MBB = 100.0
#: An action that the advice takes this often is part of its mix.
OFTEN = 0.2
#: No sound mix has an action that loses this much.
LARGE_LOSS_MBB = 1000.0
RULE = (
    f"A mistake loses more than {LEAST_MISTAKE_MBB:,.0f} mbb. An action that the advice takes at "
    f"least {OFTEN:.0%} of the time is excused, but never for a loss of more than a big blind."
)


def grade(
    evaluator: Evaluator,
    hand: int,
    board: Sequence[int],
    state: BettingState,
    action: str,
    goes_on: str = "",
) -> dict[str, Any]:
    """One decision as plain values. docs/study.md lists the keys.

    `goes_on` is the round's whole betting, if its later decisions will be graded too.
    """
    game = evaluator.game
    evaluation = evaluator.at(board, game.betting.locate(state.history), hand, goes_on)
    estimates = evaluation.estimates.copy()
    estimates[:, 0] = -state.paid[state.seat]  # sites allow a fold when nothing is owed
    values = estimates.mean(axis=0)
    most = max(values[ACTION_NAMES.index(name)] for name in state.legal)
    losses = game.to_mbb(1) * np.maximum(most - values, 0)
    loss_mbb = dict(zip(ACTION_NAMES, losses.tolist(), strict=True))
    best = min(state.legal, key=lambda name: (loss_mbb[name], name != action))
    gaps = estimates[:, ACTION_NAMES.index(best)] - estimates[:, ACTION_NAMES.index(action)]
    advice, margin = by_name(evaluation.action_probs), game.to_mbb(float(margin_of(gaps)))
    tolerance = margin + (LARGE_LOSS_MBB if advice[action] >= OFTEN else LEAST_MISTAKE_MBB)
    return {
        "hand": game.deck().hand_name(hand),
        "board": format_cards(board),
        "history": state.history,
        "round": game.round_name(state.round),
        "position": seat_name(game, state.seat),
        "kind": str(hand_kinds(game, board)[hand]),
        "action": action,
        "best": best,
        "words": action_words(game.betting, state.history),
        "loss_mbb": loss_mbb[action],
        "margin_mbb": margin,
        "tolerance_mbb": tolerance,
        "mistake": loss_mbb[action] > tolerance,
        "exact": evaluation.exact,
        "values_from": evaluation.values_from,
        "assumed": list(evaluation.reached.assumed),
        "action_ev_chips": {
            own: float(evaluation.chips[ACTION_NAMES.index(own)]) for own in state.legal
        },
        "strategy": advice,
    }


def verdict(graded: dict[str, Any]) -> str:
    """Why a graded action is a mistake, or is not."""
    if graded["best"] == graded["action"]:
        return "That is the best action."
    margin = f" ± {graded['margin_mbb']:,.0f}" if graded["margin_mbb"] else ""
    best = graded["words"][graded["best"]]
    loss = f"It loses {graded['loss_mbb']:,.0f}{margin} mbb against a {best}"
    if graded["mistake"]:
        return f"{loss}."
    if (share := graded["strategy"][graded["action"]]) >= OFTEN:
        return f"{loss}, but the advice takes it {share:.0%} of the time."
    return f"{loss}, which is too little to count."
