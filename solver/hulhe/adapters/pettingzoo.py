"""PettingZoo's two-player `texas_holdem`, which is RLCard's game behind 72 bits."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hulhe.adapters.rlcard import CHECK, FOLD, RAISE, choose, finished_view
from hulhe.adapters.rlcard_betting import rounds_of
from hulhe.cards.notation import parse_cards
from hulhe.game.catalog import GAMES
from hulhe.players.entrant import PlayerLike, SeatedBot
from hulhe.runtime.arguments import as_text, wrong_type
from hulhe.runtime.errors import HulheError, unknown

_CARDS = np.array(parse_cards("".join(r + s for s in "shdc" for r in "A23456789TJQK")))
_HOLDEM = GAMES["holdem"]


class PettingZooPolicy:
    """Any hold'em bot as a function from an observation to an action.

    An observation merges the hand with the board and leaves out the order of the betting, so a
    policy keeps track. Give each agent its own, and call it on every turn of that agent.

    Args:
        bot: A strategy, its file, a name from `hulhe list`, or a class or object with `act`.
        seed: Fixes the draws from its probabilities.

    Raises:
        HulheError: If the bot is unknown, or does not play hold'em.
    """

    def __init__(self, bot: PlayerLike, seed: int = 0) -> None:
        self._player = SeatedBot.ready(bot, _HOLDEM, seed, "policy.finish_hand(env, agent)")
        self._cards: list[int] = []  #: the hand, then the board in dealing order
        self._actions = ""

    def __call__(self, observation: Mapping[str, Any]) -> int:
        """Choose an action.

        Args:
            observation: That of the agent whose turn it is, as `env.last()` gives it.

        Returns:
            The number of a legal action.

        Raises:
            HulheError: If the observation is from another game, or a turn was missed.
            RunError: If the bot fails.
        """
        parts = observation if isinstance(observation, Mapping) else {}
        bits, mask = np.asarray(parts.get("observation")), parts.get("action_mask", [])
        if bits.shape != (72,) or not np.any(mask):
            raise HulheError("Give a texas_holdem observation of the agent whose turn it is.")
        cards, raises = _CARDS[bits[:52] > 0].tolist(), bits[52:].reshape(4, 5).argmax(axis=1)
        # Players act strictly in turn, so exactly one action has been taken since ours.
        goes_on = self._cards and set(self._cards) <= set(cards)
        options = [(self._cards, self._actions + reply) for reply in "cr" if goes_on]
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

    def finish_hand(self, env: Any, agent: str) -> None:
        """Show the bot the hand that has just ended, so that it can learn from it.

        Args:
            env: The environment, once it says that the agent is done, and before its next `reset`.
            agent: The name of this policy's agent, such as "player_0".

        Raises:
            HulheError: If the hand is not over.
            RunError: If the bot fails.
        """
        table = getattr(env, "unwrapped", None)
        if table is None or not hasattr(table, "possible_agents"):
            raise wrong_type("env", env, "PettingZoo's texas_holdem")
        if as_text("agent", agent) not in table.possible_agents:
            raise unknown("agent", agent, table.possible_agents)
        view = finished_view(getattr(table, "env", table), table.possible_agents.index(agent))
        self._cards = []
        self._player.tell(view)


def _fits(actions: str, cards: int, raises: list[int], can_check: bool) -> bool:
    rounds = rounds_of(actions)
    return (
        len(rounds) <= _HOLDEM.rounds
        and cards == 2 + _HOLDEM.board_size(len(rounds) - 1)
        and [line.count("r") for line in rounds] == raises[: len(rounds)]
        and can_check == (bool(actions) and not rounds[-1].endswith("r"))
    )
