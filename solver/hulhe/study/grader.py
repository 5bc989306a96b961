"""Pricing an action by the expected value that it gives up, and telling a mistake from noise."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hulhe.cards.notation import format_cards
from hulhe.game.betting import ACTION_NAMES
from hulhe.game.dealing import BettingState
from hulhe.game.wording import seat_name
from hulhe.response.estimate import margin_of
from hulhe.runtime.progress import OnProgress
from hulhe.strategy.policy import Policy
from hulhe.study.hand_kinds import hand_kinds
from hulhe.values.evaluator import Evaluator

#: A strategy means to take an action that it takes this often. Less is left over from solving.
_PLAYED = 0.02
#: Values are summed in float32.
_ROUNDING_MBB = 1.0


class Grader:
    """Grades decisions by a policy's values in self-play. Threads may share one."""

    def __init__(self, strategy: Policy, threads: int | None, progress: OnProgress) -> None:
        self.strategy, self._game = strategy, strategy.game
        #: Call its `prepare` before grading many decisions.
        self.evaluator = Evaluator(strategy, strategy, threads, progress)
        table = strategy.table_through(0)
        measured = (table and table.measured) or {}
        #: No loss below this is a mistake: the policy's table is known to be wrong by as much.
        self.least_mistake_mbb = max(_ROUNDING_MBB, measured.get("exploitability_mbb", 0.0))

    def grade(
        self, hand: int, board: Sequence[int], state: BettingState, action: str, goes_on: str = ""
    ) -> dict[str, Any]:
        """One decision as plain values. docs/study.md lists the keys.

        `goes_on` is the round's whole betting, if its later decisions will be graded too.
        """
        game, place = self._game, self._game.betting.locate(state.history)
        evaluation = self.evaluator.at(board, place, hand, goes_on)
        estimates = evaluation.estimates.copy()
        estimates[:, 0] = -state.paid[state.seat]  # sites allow a fold when nothing is owed
        values = estimates.mean(axis=0)
        most = max(values[ACTION_NAMES.index(name)] for name in state.legal)
        losses = game.to_mbb(1) * np.maximum(most - values, 0)
        loss_mbb = dict(zip(ACTION_NAMES, losses.tolist(), strict=True))
        best = min(state.legal, key=lambda name: (loss_mbb[name], name != action))
        gaps = estimates[:, ACTION_NAMES.index(best)] - estimates[:, ACTION_NAMES.index(action)]
        name, shown = game.deck().hand_name(hand), format_cards(board)
        action_probs = self.strategy.ask(name, shown, state.history)
        tolerance = self.least_mistake_mbb
        if evaluation.reached.ranges[state.seat, hand] > 0:
            played = [loss_mbb[own] for own in state.legal if action_probs[own] >= _PLAYED]
            tolerance = max(tolerance, *played)
        error = game.to_mbb(float(margin_of(gaps)))
        return {
            "hand": name,
            "board": shown,
            "history": state.history,
            "round": game.round_name(state.round),
            "position": seat_name(game, state.seat),
            "kind": str(hand_kinds(game, board)[hand]),
            "action": action,
            "best": best,
            "loss_mbb": loss_mbb[action],
            "margin_mbb": error,
            "tolerance_mbb": tolerance + error,
            "mistake": loss_mbb[action] > tolerance + error,
            "exact": evaluation.exact,
            "assumed": list(evaluation.reached.assumed),
            "action_ev_chips": {
                own: float(evaluation.chips[ACTION_NAMES.index(own)]) for own in state.legal
            },
            "strategy": action_probs,
        }
