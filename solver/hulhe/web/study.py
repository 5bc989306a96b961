"""What the strategy browser shows at a place in the game, as plain values."""

from itertools import pairwise
from typing import Any

import numpy as np

from hulhe.cards.deck import one_board
from hulhe.cards.notation import format_cards
from hulhe.game.betting import ACTION_NAMES, ACTIONS
from hulhe.game.dealing import NOBODY, BettingState, replay
from hulhe.game.wording import action_labels, class_name, seat_name
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.strategy.query import cards_in
from hulhe.strategy.table import Strategy
from hulhe.subgame.api import resolve
from hulhe.web.drawing import hand_grid

_RESOLVE_SECONDS = 15
_RESOLVE_PERCENT = 0.1


class Study:
    """A board may run ahead of the betting, so that going back keeps the cards picked."""

    def __init__(self, strategy: Strategy) -> None:
        self._strategy, self._game, self._deck = strategy, strategy.game, strategy.game.deck()
        self._classes = [class_name(cards) for cards in self._deck.hands[:, ::-1].tolist()]
        self._apart = self._deck.hand_masks[:, None] & self._deck.hand_masks == 0

    def spot(self, board: str, history: str) -> dict[str, Any]:
        """The path so far, and then the cards to pick, the end of the hand, or a decision."""
        game, cards, stands = self._game, cards_in(self._game, board), replay(self._game, history)
        betting_state = stands[-1]
        found: dict[str, Any] = {
            "strategy": self._strategy.name,
            "game": game.name,
            "deck": [format_cards([card]) for card in self._deck.cards],
            "path": [self._step(*pair) for pair in pairwise(stands)],
            "round": game.round_name(betting_state.round),
            "pot": sum(betting_state.paid),
            "board_size": game.board_size(betting_state.round),
            "over": betting_state.seat == NOBODY,
        }
        if betting_state.seat == NOBODY or len(cards) < game.board_size(betting_state.round):
            return found
        cards = cards[: game.board_size(betting_state.round)]
        ranges = np.ones((2, 1)) * self._deck.live(one_board(cards))
        for earlier, action in zip(stands, history.replace("/", ""), strict=False):
            ranges[earlier.seat] *= self._action_probs(earlier, cards)[:, ACTIONS.index(action)]
        action_probs, own, opponent = (
            self._action_probs(betting_state, cards),
            ranges[betting_state.seat],
            ranges[1 - betting_state.seat],
        )
        often = own * (self._apart @ opponent)
        hands = {
            self._deck.hand_name(hand): {
                "class": self._classes[hand],
                "weight": float(own[hand]),
                "rival_weight": float(opponent[hand]),
                "strategy": dict(zip(ACTION_NAMES, action_probs[hand].tolist(), strict=True)),
            }
            for hand in np.flatnonzero(self._deck.live(one_board(cards))[0])[::-1]
        }
        overall = (often @ action_probs / often.sum()).tolist() if often.any() else None
        return found | {
            "actor": seat_name(game, betting_state.seat),
            "rival": seat_name(game, 1 - betting_state.seat),
            "choices": [
                {
                    "action": action,
                    "label": label,
                    "history": (betting_state.after(action) or betting_state).history,
                }
                for action, label in action_labels(betting_state).items()
            ],
            "frequencies": overall and dict(zip(ACTION_NAMES, overall, strict=True)),
            "grid": hand_grid(list(dict.fromkeys(self._classes))),
            "hands": hands,
            "can_resolve": betting_state.round > 0 and overall is not None,
        }

    def resolved(self, board: str, history: str) -> dict[str, Any]:
        """The same decision, solved again from the start of its round with no abstraction."""
        found = self.spot(board, history)
        if not found.get("can_resolve"):
            raise HulheError("Only a decision after the first round, that is reached, is solved.")
        solution = resolve(
            self._strategy,
            board=format_cards(cards_in(self._game, board)[: found["board_size"]]),
            history=history,
            target=_RESOLVE_PERCENT,
            seconds=_RESOLVE_SECONDS,
        )
        decision = solution.decision()
        for name, hand in found["hands"].items():
            hand.update(decision["hands"].get(name, {"weight": 0.0}), rival_weight=None)
        gap = solution.exploitability_chips / solution.pot
        solved = {"gap": gap, "iterations": solution.iterations, "seconds": solution.solve_seconds}
        return found | {"frequencies": decision["frequencies"], "solved": solved}

    def _step(self, betting_state: BettingState, after: BettingState) -> dict[str, Any]:
        action = next(name for name in betting_state.legal if betting_state.after(name) is after)
        return {
            "history": betting_state.history,
            "actor": seat_name(self._game, betting_state.seat),
            "action": action,
            "label": action_labels(betting_state)[action],
            "board_size": self._game.board_size(betting_state.round),
        }

    def _action_probs(self, betting_state: BettingState, cards: list[int]) -> Array:
        """[hand, action], with zeros for a hand that the board blocks."""
        board = cards[: self._game.board_size(betting_state.round)]
        live = np.flatnonzero(self._deck.live(one_board(board))[0])
        names = [self._deck.hand_name(hand) for hand in live.tolist()]
        table, groups = self._strategy.ask_board(
            format_cards(board), names, [betting_state.history]
        )
        found = np.zeros((len(self._deck.hands), len(ACTIONS)))
        found[live] = table[0, groups]
        return found
