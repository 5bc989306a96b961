"""Reading how a player would act with any hand, as AIVAT and local best response must."""

from typing import Protocol

import numpy as np

from hulhe.cards.notation import format_cards
from hulhe.game.betting import ACTIONS
from hulhe.runtime.arrays import Array
from hulhe.strategy.functions import PlayerFunction
from hulhe.strategy.quantising import scale
from hulhe.strategy.table import Strategy


class KnownPolicy(Protocol):
    """A player whose strategy is known."""

    def action_probs(
        self, round_: int, boards: Array, entries: Array, decisions: list[int], hands: Array
    ) -> Array:
        """[case, decision, k, action] probabilities, for [case, card] boards and [case, k] hands.

        A hand that its board blocks gets some legal play.
        """


class TablePolicy:
    """A strategy whose buckets have been prepared."""

    def __init__(self, strategy: Strategy) -> None:
        self._strategy = strategy

    def action_probs(
        self, round_: int, boards: Array, entries: Array, decisions: list[int], hands: Array
    ) -> Array:
        table = self._strategy.contents.tables[round_]
        buckets = self._strategy.buckets.along(boards, hands, round_ + 1)[round_]
        stored = table[entries[:, None, None], np.array(decisions)[:, None], buckets[:, None]]
        return np.asarray(stored / scale(table))


class FunctionPolicy:
    """A user's function or method."""

    def __init__(self, function: PlayerFunction) -> None:
        self._function, self._game = function, function.game
        self._entries = [self._game.betting.entries(r) for r in range(self._game.rounds)]

    def action_probs(
        self, round_: int, boards: Array, entries: Array, decisions: list[int], hands: Array
    ) -> Array:
        deck, rules = self._game.deck(), self._game.betting.rounds[round_]
        found = np.zeros((len(hands), len(decisions), hands.shape[1], len(ACTIONS)))
        found[..., ACTIONS.index("c")] = 1
        for case, (board, entry, held) in enumerate(zip(boards, entries, hands, strict=True)):
            live = deck.live(board)[held]
            names = [deck.hand_names[hand] for hand in held[live]]
            histories = [self._entries[round_][entry] + rules.decisions[d] for d in decisions]
            found[case][:, live] = self._function.some(format_cards(board), names, histories)
        return found
