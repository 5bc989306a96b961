"""RLCard's two-player `limit-holdem`, whose rules differ from ACPC's. See docs/adapters.md."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from hulhe.adapters.rlcard_betting import actions_in_env, actions_in_state, translate
from hulhe.cards.notation import format_cards, parse_cards
from hulhe.cards.ranking import dealt_strengths
from hulhe.game.bot import View, last_view, view_of
from hulhe.game.catalog import GAMES
from hulhe.game.dealing import replay
from hulhe.players.entrant import PlayerLike, SeatedBot
from hulhe.runtime.arguments import wrong_type
from hulhe.runtime.errors import HulheError, whole_number

CALL, RAISE, FOLD, CHECK = range(4)

_HOLDEM = GAMES["holdem"]
_BLIND, _DEALER = 0, 1


def _cards(names: Iterable[str]) -> list[int]:
    """RLCard puts the suit first."""
    return parse_cards("".join(name[::-1] for name in names))


def _hand_name(cards: list[int]) -> str:
    return _HOLDEM.deck().hand_name(_HOLDEM.deck().hand_index(cards))


def choose(player: SeatedBot, actions: str, hand: list[int], board: list[int]) -> int:
    """RLCard's number for a bot's action after a hand's `c`s and `r`s."""
    if (history := translate(actions)) is None:
        return CALL
    seat = _BLIND if len(actions) % 2 else _DEALER
    view = view_of(replay(_HOLDEM, history)[-1], 0, seat, _hand_name(hand), format_cards(board))
    numbers = {"fold": FOLD, "call": CALL if view.to_call else CHECK, "raise": RAISE}
    return numbers[player.decide(view)]


def _require_holdem(env: Any) -> None:
    if getattr(env, "name", None) != "limit-holdem" or env.num_players != 2:
        raise wrong_type("env", env, "RLCard's limit-holdem, with two players")


def finished_view(env: Any, player_id: int) -> View | None:
    """A player's view of the hand that has just ended; None if ACPC's rules forbid its fold."""
    _require_holdem(env)
    whole_number("player_id", player_id, 0, 1)
    if env.game.players is None or not env.is_over():
        raise HulheError("The hand is not over yet. Report it once it is, before the next reset.")
    actions, players = actions_in_env(env), env.game.players
    folded = any(player.status == "folded" for player in players)
    history = translate(actions[:-1] if folded else actions)
    if history is None:
        return None
    state = replay(_HOLDEM, history)[-1]
    if (end := state.after("fold") if folded else state) is None:
        return None
    dealer = env.action_recorder[0][0]
    holes = [_cards(card.get_index() for card in players[p].hand) for p in (1 - dealer, dealer)]
    board, strengths = _cards(card.get_index() for card in env.game.public_cards), [0, 0]
    if not folded:
        strengths = dealt_strengths(np.array([board]), np.array([holes]), False)[0].tolist()
    seat, names = _DEALER if player_id == dealer else _BLIND, [*map(_hand_name, holes)]
    return last_view(end, 0, seat, names, format_cards(board), end.winnings(strengths))


class RLCardAgent:
    """Any hold'em bot as an agent for `rlcard.make("limit-holdem")`.

    Args:
        bot: A strategy, its file, a name from `hulhe list`, or a class or object with `act`.
        seed: Fixes the draws from its probabilities.
        env: The environment. A program needs it if it calls `step_back`, or asks the agent for
            only some of its seat's actions.

    Raises:
        HulheError: If the bot is unknown, or does not play hold'em.
    """

    use_raw = False

    def __init__(self, bot: PlayerLike, seed: int = 0, *, env: Any = None) -> None:
        if env is not None:
            _require_holdem(env)
        self._player = SeatedBot.ready(bot, _HOLDEM, seed, "agent.finish_hand(env, player_id)")
        self._env = env
        self._record: object = None
        self._holders: dict[tuple[str, ...], int] = {}  #: whose cards are whose, in this hand

    def step(self, state: Mapping[str, Any]) -> int:
        """Choose an action.

        Args:
            state: The state of the player who is to act, as the environment gives it.

        Returns:
            The number of a legal action.

        Raises:
            HulheError: If the state is from another game, or its history is not sure without `env`.
            RunError: If the bot fails.
        """
        raw = state.get("raw_obs", {}) if isinstance(state, Mapping) else {}
        if "raise_nums" not in raw or len(raw["all_chips"]) != 2:
            raise HulheError("RLCardAgent plays only RLCard's limit-holdem, with two players.")
        actions = self._actions(state) if self._env is None else actions_in_env(self._env)
        return choose(self._player, actions, _cards(raw["hand"]), _cards(raw["public_cards"]))

    def eval_step(self, state: Mapping[str, Any]) -> tuple[int, dict[str, Any]]:
        """Choose an action, as `step` does.

        Args:
            state: The state of the player who is to act.

        Returns:
            The number of a legal action, and an empty dict where RLCard allows details.

        Raises:
            HulheError: If `step` would.
        """
        return self.step(state), {}

    def finish_hand(self, env: Any, player_id: int) -> None:
        """Show the bot the hand that has just ended, so that it can learn from it.

        Args:
            env: The environment, before its next `reset` or `run`.
            player_id: This agent's place among the environment's agents, 0 or 1.

        Raises:
            HulheError: If the hand is not over.
            RunError: If the bot fails.
        """
        self._player.tell(finished_view(env, player_id))

    def _actions(self, state: Mapping[str, Any]) -> str:
        """A state does not say whose it is, except by cards that were seen before."""
        raw, record = state["raw_obs"], state["action_record"]
        if record is not self._record:
            self._record, self._holders = record, {}
        hand = tuple(raw["hand"])
        if (actions := actions_in_state(state, self._holders.get(hand))) is None:
            raise HulheError(
                "This state does not show how the hand went, as happens after step_back. "
                "Make the agent with RLCardAgent(bot, env=env)."
            )
        # A hand's first state has no record, but its player alone has put in the small blind.
        first = record[0][0] if record else raw["all_chips"].index(raw["my_chips"])
        self._holders[hand] = (first + len(actions)) % 2
        return actions
