"""PettingZoo's two-player `texas_holdem`, which is RLCard's game behind 72 bits."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hulhe.adapters.rlcard import CHECK, FOLD, RAISE, choose, rounds_of
from hulhe.bots.entrant import BotLike, Seated
from hulhe.cards.notation import parse_cards
from hulhe.game.catalog import GAMES
from hulhe.runtime.errors import HulheError

_CARDS = np.array(parse_cards("".join(r + s for s in "shdc" for r in "A23456789TJQK")))
_HOLDEM = GAMES["holdem"]


class PettingZooPolicy:
    """Any hold'em bot as a function from an observation to an action.

    An observation merges the hand with the board and leaves out the order of the betting, so a
    policy keeps track. Give each agent its own, and call it on every turn of that agent.
    """

    def __init__(self, bot: BotLike, seed: int = 0) -> None:
        self._player = Seated.ready(bot, _HOLDEM, seed)
        self._cards: list[int] = []  #: the hand, then the board in dealing order
        self._actions = ""

    def __call__(self, observation: Mapping[str, Any]) -> int:
        """The number of a legal action."""
        bits, mask = np.asarray(observation["observation"]), observation["action_mask"]
        if bits.shape != (72,) or not np.any(mask):
            raise HulheError("Give a texas_holdem observation of the agent whose turn it is.")
        cards, raises = _CARDS[bits[:52] > 0].tolist(), bits[52:].reshape(4, 5).argmax(axis=1)
        # Players act strictly in turn, so exactly one action has been taken since ours.
        goes_on = self._cards and set(self._cards) <= set(cards)
        options = [(self._cards, self._actions + one) for one in "cr" if goes_on]
        options += [([], start) for start in ("", "c", "r") if len(cards) == 2]
        for earlier, actions in options:
            if _fits(actions, len(cards), raises.tolist(), bool(mask[CHECK])):
                self._cards = earlier + [card for card in cards if card not in earlier]
                action = choose(self._player, actions, self._cards[:2], self._cards[2:])
                self._actions = actions + ("r" if action == RAISE else "c")
                self._cards = [] if action == FOLD else self._cards
                return action
        raise HulheError(
            "This observation does not follow from the last one. Give each of two agents its own "
            "policy, call it on every turn of that agent, and play the action that it returns."
        )


def _fits(actions: str, cards: int, raises: list[int], can_check: bool) -> bool:
    rounds = rounds_of(actions)
    return (
        len(rounds) <= _HOLDEM.rounds
        and cards == 2 + _HOLDEM.board_size(len(rounds) - 1)
        and [line.count("r") for line in rounds] == raises[: len(rounds)]
        and can_check == (bool(actions) and not rounds[-1].endswith("r"))
    )
