"""OpenSpiel's `kuhn_poker`, `leduc_poker` and two-player limit `universal_poker`."""

from functools import cache
from math import perm
from typing import Any

import numpy as np

from hulhe.cards.notation import format_cards, parse_cards
from hulhe.game.acpc import parse_definition
from hulhe.game.betting import ACTION_NAMES
from hulhe.game.bot import View, last_view, view_of
from hulhe.game.catalog import GAMES
from hulhe.game.dealing import NOBODY, opening, replay
from hulhe.game.rules import Game
from hulhe.players.entrant import PlayerLike, SeatedBot, find_player, find_policy
from hulhe.runtime.arguments import wrong_type
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.imports import import_extra
from hulhe.strategy.functions import PlayerFunction
from hulhe.strategy.policy import Policy
from hulhe.strategy.table import Strategy
from hulhe.strategy.tabulation import as_table

_DEFINITION_KEYS = (
    *("numPlayers", "numRounds", "blind", "raiseSize", "firstPlayer", "maxRaises"),
    *("numSuits", "numRanks", "numHoleCards", "numBoardCards"),
)
#: These start a hand part-way, or deal it unevenly. A bot's view always starts at the blinds.
_SUBGAME_KEYS = ("potSize", "boardCards", "handReaches")
#: A larger game takes too long to walk for a table that may never be used.
_MOST_TABULATED_STATES = 250_000


class _Translation:
    """Between an OpenSpiel game's states and ours. Cards match by their order in the deck."""

    def __init__(self, theirs: Any) -> None:
        self.theirs, self.game = theirs, _rules(theirs)
        self._is_kuhn = theirs.get_type().short_name == "kuhn_poker"
        self._cards, self._name = self.game.deck().cards.tolist(), str(theirs)

    def action_ids(self, legal: tuple[str, ...]) -> dict[str, int]:
        """Kuhn's two actions are to pass and to put in a chip."""
        return {name: (legal if self._is_kuhn else ACTION_NAMES).index(name) for name in legal}

    def view(self, state: Any, seat: int) -> View:
        """Information-state strings lose the order of the board, so this reads the history."""
        game, betting_state, cards = self.game, opening(self.game), []
        if str(played := state.get_game()) != self._name and _rules(played) != game:
            raise HulheError(f"This state is not from {self._name[:80]}. Give its own game.")
        for step in state.full_history():
            if step.player < 0:
                cards.append(self._cards[step.action])
            else:
                names = betting_state.legal if self._is_kuhn else ACTION_NAMES
                if (after := betting_state.after(names[step.action])) is None:
                    raise HulheError(
                        f"This state has an illegal {names[step.action]} after "
                        f"{betting_state.history!r}. Apply only its legal_actions()."
                    )
                betting_state = after
        holes, board = (
            np.reshape(cards[: 2 * game.hole_cards], (2, -1)),
            cards[2 * game.hole_cards :],
        )
        hands = [game.deck().hand_name(game.deck().hand_index(held)) for held in holes.tolist()]
        if betting_state.seat != NOBODY:
            return view_of(betting_state, 0, seat, hands[seat], format_cards(board))
        return last_view(betting_state, 0, seat, hands, format_cards(board), tuple(state.returns()))

    def decision_count(self) -> int:
        """Of OpenSpiel's states, where cards are dealt one at a time."""
        game = self.game
        return sum(
            perm(len(self._cards), 2 * game.hole_cards + size) * len(game.betting.histories(r))
            for r, size in enumerate(game.board_sizes)
        )

    def information_states(self) -> dict[str, Any]:
        """A state for each information-state string."""
        states, waiting = {}, [self.theirs.new_initial_state()]
        while waiting:
            state = waiting.pop()
            if state.is_player_node():
                states[state.information_state_string()] = state
            waiting += map(state.child, state.legal_actions())
        return states

    def state(self, hand: str, board: str, history: str) -> tuple[Any, tuple[str, ...]]:
        """A state at a decision, with any cards for the opponent, and the legal actions."""
        states, own, shown = replay(self.game, history), parse_cards(hand), parse_cards(board)
        other = [card for card in self._cards if card not in own + shown][: len(own)]
        cards = iter([*(other + own if states[-1].seat else own + other), *shown])
        state = self.theirs.new_initial_state()
        for betting_state, letter in zip(states, [*history.replace("/", ""), ""], strict=True):
            while state.is_chance_node():
                state.apply_action(self._cards.index(next(cards)))
            for name, action in self.action_ids(betting_state.legal).items():
                if name[0] == letter:
                    state.apply_action(action)
        return state, states[-1].legal


def _rules(theirs: Any) -> Game:
    if not hasattr(theirs, "get_parameters"):
        raise HulheError(f"Give a game from pyspiel.load_game, not {repr(theirs)[:60]}.")
    name, given = theirs.get_type().short_name, theirs.get_parameters()
    if name in ("kuhn_poker", "leduc_poker"):
        usual = import_extra("pyspiel", "openspiel").load_game(name).get_parameters()
        if given == usual:
            return GAMES[name.removesuffix("_poker")]
    elif name == "universal_poker" and given.get("bettingAbstraction", "fcpa") == "fcpa":
        if keys := [key for key in _SUBGAME_KEYS if given.get(key)]:
            raise HulheError(
                f"hulhe cannot play universal_poker with {' and '.join(keys)}, since its bots need "
                "a hand's whole betting. Load the game without, and play up to that point."
            )
        lines = [given.get("betting", ""), *(f"{k} = {given.get(k, '')}" for k in _DEFINITION_KEYS)]
        return parse_definition(given.get("gamedef") or "\n".join(lines), name)
    raise HulheError(
        f"hulhe cannot play {str(theirs)[:80]}. It plays kuhn_poker and leduc_poker with their "
        "default parameters, and limit universal_poker with bettingAbstraction=fcpa."
    )


def openspiel_policy(strategy: PlayerLike, game: Any) -> Any:
    """Offer a strategy to OpenSpiel's algorithms, both those in Python and those in C++.

    Args:
        strategy: Any policy, or its name or file.
        game: A `pyspiel.Game` with the same rules.

    Returns:
        An `open_spiel.python.policy.Policy`, which can be pickled. In a game of up to 250,000
        decision states it is also a `pyspiel.TabularPolicy`, which the algorithms in C++ take.

    Raises:
        HulheError: If hulhe does not play the game, or the strategy is for another.
    """
    translation = _Translation(game)
    found = find_player(strategy, "strategy")
    if (
        isinstance(found.source, Policy)
        and isinstance(own := found.game, Game)
        and own != translation.game
    ):
        raise HulheError(
            f"{found.name} plays {own.name}, whose rules are not those of {str(game)[:80]}. "
            "Give the OpenSpiel game that it plays."
        )
    player = find_policy(found, translation.game)
    if isinstance(player, Strategy):
        player.prepare()
    is_tabular = translation.decision_count() <= _MOST_TABULATED_STATES
    return _policy_class(is_tabular)(player, translation)


def openspiel_bot(bot: PlayerLike, game: Any, seed: int = 0) -> Any:
    """Let any bot play in OpenSpiel.

    A bot that learns is shown each finished hand if the loop calls `inform_action`, as
    OpenSpiel's `evaluate_bots` does. In a loop of your own, call `finish_hand(state, player)`.

    Args:
        bot: A strategy, its file, a name from `hulhe list`, or a class or object with `act`.
        game: A `pyspiel.Game`.
        seed: Fixes the draws from the bot's probabilities.

    Returns:
        A `pyspiel.Bot`, for either seat.

    Raises:
        HulheError: If hulhe or the bot does not play the game.
    """
    translation = _Translation(game)
    player = SeatedBot.ready(bot, translation.game, seed, "bot.finish_hand(state, player)")
    return _bot_class()(player, translation)


def from_openspiel(policy: Any) -> Strategy:
    """Turn an OpenSpiel policy for a small game into a strategy.

    Args:
        policy: An `open_spiel.python.policy.Policy`, such as a `TabularPolicy`.

    Returns:
        A strategy that plays as the policy does.

    Raises:
        HulheError: If hulhe does not play the policy's game, or the game is too large.
    """
    if not hasattr(policy, "game") or not hasattr(policy, "action_probabilities"):
        raise wrong_type("policy", policy, "an open_spiel.python.policy.Policy")
    translation = _Translation(policy.game)

    def openspiel(hand: str, board: str, history: str) -> dict[str, float]:
        state, legal = translation.state(hand, board, history)
        action_probs = policy.action_probabilities(state)
        return {
            name: action_probs.get(id_, 0) for name, id_ in translation.action_ids(legal).items()
        }

    return as_table(PlayerFunction(openspiel, translation.game, "openspiel"))


@cache
def _policy_class(is_tabular: bool) -> Any:
    in_python = import_extra("open_spiel.python.policy", "openspiel").Policy
    in_cpp = import_extra("pyspiel", "openspiel").TabularPolicy

    class PythonPolicy(in_python):  # type: ignore[misc, valid-type]
        def __init__(self, strategy: Policy, translation: _Translation) -> None:
            in_python.__init__(self, translation.theirs, [0, 1])
            self._strategy, self._translation = strategy, translation

        def __reduce__(self) -> tuple[Any, ...]:
            return openspiel_policy, (self._strategy, self.game)

        def action_probabilities(
            self, state: Any, player_id: int | None = None
        ) -> dict[int, float]:
            view = self._translation.view(state, state.current_player())
            action_probs = self._strategy.ask(view.hand, view.board, view.history)
            ids = self._translation.action_ids(view.legal)
            return {id_: action_probs[name] for name, id_ in ids.items()}

    class TabularPolicy(PythonPolicy, in_cpp):  # type: ignore[misc, valid-type]
        """C++ cannot pass its states to a Python method, so it is given a table of its own."""

        def __init__(self, strategy: Policy, translation: _Translation) -> None:
            PythonPolicy.__init__(self, strategy, translation)
            states = translation.information_states()
            rows = {key: [*self.action_probabilities(at).items()] for key, at in states.items()}
            in_cpp.__init__(self, rows)

    return TabularPolicy if is_tabular else PythonPolicy


@cache
def _bot_class() -> Any:
    base = import_extra("pyspiel", "openspiel").Bot

    class Bot(base):  # type: ignore[misc, valid-type]
        def __init__(self, player: SeatedBot, translation: _Translation) -> None:
            base.__init__(self)
            self._player, self._translation = player, translation
            #: Unless it hears of all actions, it would learn only from hands that it ends itself.
            self._is_informed = False
            self._shown: tuple[list[int], int] | None = None

        def restart_at(self, state: Any) -> None:
            """A state holds all that a decision needs."""

        def step(self, state: Any) -> int:
            seat = state.current_player()
            view = self._translation.view(state, seat)
            action = self._translation.action_ids(view.legal)[self._player.decide(view)]
            if self._is_informed:
                self._follow(state.child(action), seat)
            return action

        def inform_action(self, state: Any, player_id: int, action: int) -> None:
            self._is_informed = True
            if int(player_id) >= 0:
                self._follow(state.child(action), 1 - player_id)

        def finish_hand(self, state: Any, player: int) -> None:
            """Show the bot, which sat as `player`, the hand that ended in `state`."""
            if not hasattr(state, "is_terminal") or not state.is_terminal():
                raise HulheError("Give finish_hand the state in which the hand ended.")
            if self._shown != (state.history(), whole_number("player", player, 0, 1)):
                self._player.tell(self._translation.view(state, player))
            self._shown = None

        def _follow(self, state: Any, seat: int) -> None:
            if state.is_terminal():
                self._shown = state.history(), seat
                self._player.tell(self._translation.view(state, seat))

    return Bot
