"""OpenSpiel's `kuhn_poker`, `leduc_poker` and two-player limit `universal_poker`."""

from functools import cache
from typing import Any

from hulhe.bots.entrant import BotLike, Seated
from hulhe.cards.notation import format_cards, parse_cards
from hulhe.game.acpc import parse_definition
from hulhe.game.betting import ACTION_NAMES
from hulhe.game.bot import View, view_of
from hulhe.game.catalog import GAMES
from hulhe.game.dealing import opening, replay
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers
from hulhe.runtime.errors import HulheError
from hulhe.runtime.extras import import_extra
from hulhe.strategy.functions import tabulate
from hulhe.strategy.loading import StrategyLike, load
from hulhe.strategy.table import Strategy

_DEFINITION_KEYS = (
    *("numPlayers", "numRounds", "blind", "raiseSize", "firstPlayer", "maxRaises"),
    *("numSuits", "numRanks", "numHoleCards", "numBoardCards"),
)


class _Translation:
    """Between an OpenSpiel game's states and ours. Cards match by their order in the deck."""

    def __init__(self, theirs: Any) -> None:
        self.theirs, self.game = theirs, _rules(theirs)
        self._is_kuhn = theirs.get_type().short_name == "kuhn_poker"
        self._cards = self.game.deck().cards.tolist()

    def action_ids(self, legal: tuple[str, ...]) -> dict[str, int]:
        """Kuhn's two actions are to pass and to put in a chip."""
        return {name: (legal if self._is_kuhn else ACTION_NAMES).index(name) for name in legal}

    def view(self, state: Any, seat: int) -> View:
        """Information-state strings lose the order of the board, so this reads the history."""
        game, betting_state, cards = self.game, opening(self.game), []
        for step in state.full_history():
            if step.player < 0:
                cards.append(self._cards[step.action])
            else:
                names = betting_state.legal if self._is_kuhn else ACTION_NAMES
                betting_state = betting_state.after(names[step.action]) or betting_state
        hand = game.deck().hand_index(cards[seat * game.hole_cards :][: game.hole_cards])
        board = format_cards(cards[2 * game.hole_cards :])
        return view_of(betting_state, 0, seat, game.deck().hand_name(hand), board)

    def state(self, hand: str, board: str, history: str) -> tuple[Any, tuple[str, ...]]:
        """A state at a decision, with any cards for the opponent, and the legal actions."""
        stands, own, shown = replay(self.game, history), parse_cards(hand), parse_cards(board)
        other = [card for card in self._cards if card not in own + shown][: len(own)]
        cards = iter([*(other + own if stands[-1].seat else own + other), *shown])
        state = self.theirs.new_initial_state()
        for betting_state, letter in zip(stands, [*history.replace("/", ""), ""], strict=True):
            while state.is_chance_node():
                state.apply_action(self._cards.index(next(cards)))
            for name, action in self.action_ids(betting_state.legal).items():
                if name[0] == letter:
                    state.apply_action(action)
        return state, stands[-1].legal


def _rules(theirs: Any) -> Game:
    if not hasattr(theirs, "get_parameters"):
        raise HulheError(f"Give a game from pyspiel.load_game, not {repr(theirs)[:60]}.")
    name, given = theirs.get_type().short_name, theirs.get_parameters()
    if name in ("kuhn_poker", "leduc_poker"):
        usual = import_extra("pyspiel", "openspiel").load_game(name).get_parameters()
        if given == usual:
            return GAMES[name.removesuffix("_poker")]
    elif name == "universal_poker" and given.get("bettingAbstraction", "fcpa") == "fcpa":
        lines = [given.get("betting", ""), *(f"{k} = {given.get(k, '')}" for k in _DEFINITION_KEYS)]
        return parse_definition(given.get("gamedef") or "\n".join(lines), name)
    raise HulheError(
        f"hulhe cannot play {str(theirs)[:80]}. It plays kuhn_poker and leduc_poker with their "
        "default parameters, and limit universal_poker with bettingAbstraction=fcpa."
    )


def openspiel_policy(strategy: StrategyLike, game: Any) -> Any:
    """A strategy as an `open_spiel.python.policy.Policy` for a `pyspiel.Game` of the same rules."""
    translation = _Translation(game)
    table = load(strategy, translation.game)
    with Workers() as workers:
        table.buckets.prepare(workers)
    return _policy_class()(table, translation)


def openspiel_bot(bot: BotLike, game: Any, seed: int = 0) -> Any:
    """Any bot as a `pyspiel.Bot`, for either seat."""
    translation = _Translation(game)
    return _bot_class()(Seated.ready(bot, translation.game, seed), translation)


def from_openspiel(policy: Any) -> Strategy:
    """An OpenSpiel policy for a small game, such as a `TabularPolicy`, as a strategy."""
    translation = _Translation(getattr(policy, "game", policy))

    def openspiel(hand: str, board: str, history: str) -> dict[str, float]:
        state, legal = translation.state(hand, board, history)
        action_probs = policy.action_probabilities(state)
        return {
            name: action_probs.get(id_, 0) for name, id_ in translation.action_ids(legal).items()
        }

    return tabulate(openspiel, translation.game)


@cache
def _policy_class() -> Any:
    base = import_extra("open_spiel.python.policy", "openspiel").Policy

    class Policy(base):  # type: ignore[misc, valid-type]
        def __init__(self, strategy: Strategy, translation: _Translation) -> None:
            super().__init__(translation.theirs, [0, 1])
            self._strategy, self._translation = strategy, translation

        def action_probabilities(
            self, state: Any, player_id: int | None = None
        ) -> dict[int, float]:
            view = self._translation.view(state, state.current_player())
            action_probs = self._strategy.ask(view.hand, view.board, view.history)
            return {
                i: action_probs[name]
                for name, i in self._translation.action_ids(view.legal).items()
            }

    return Policy


@cache
def _bot_class() -> Any:
    base = import_extra("pyspiel", "openspiel").Bot

    class Bot(base):  # type: ignore[misc, valid-type]
        def __init__(self, player: Seated, translation: _Translation) -> None:
            base.__init__(self)
            self._player, self._translation = player, translation

        def restart_at(self, state: Any) -> None:
            """A state holds all that a decision needs."""

        def step(self, state: Any) -> int:
            view = self._translation.view(state, state.current_player())
            return self._translation.action_ids(view.legal)[self._player.decide(view)]

    return Bot
