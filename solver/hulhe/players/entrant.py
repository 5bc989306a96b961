"""Turning whatever a user gives as a player into a bot that can act, or a policy to ask."""

import copy
import inspect
import os
import random
import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self, TypeAlias, cast

from hulhe.bots.fixed import FixedBot
from hulhe.game.bot import Bot, View, decide, tell
from hulhe.game.catalog import GameLike, load_game
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers
from hulhe.runtime.errors import HulheError, unknown, whole_number
from hulhe.runtime.imports import describe, import_named, names_code
from hulhe.runtime.progress import OnProgress, silent
from hulhe.storage.files import PathLike
from hulhe.storage.hdf5 import is_kind
from hulhe.strategy.functions import FORMS, PlayerFunction, is_player_function
from hulhe.strategy.loading import FIXED_BOTS, FIXED_PLAYERS, StrategyLike, load, shipped_strategies
from hulhe.strategy.policy import Policy
from hulhe.strategy.table import Strategy
from hulhe.strategy.tabulation import SampledStrategy, sampled_table, stated_table


@dataclass(frozen=True)
class Player:
    """A player who has been found, but not yet put in a game."""

    name: str
    #: An object, a class, a function, or the name of a fixed player. A user's "module:attribute"
    #: also stays text, since another process may not find the module by itself.
    source: Any

    @property
    def is_fixed(self) -> bool:
        """Whether it is one of the fixed players, who can play any game at any table."""
        return isinstance(self.source, str) and self.source in FIXED_PLAYERS

    def imported(self) -> Any:
        """The source, with a user's "module:attribute" loaded."""
        is_code = isinstance(self.source, str) and not self.is_fixed
        return import_named(self.source) if is_code else self.source

    @property
    def game(self) -> GameLike | None:
        """The game that it names as its own, if any."""
        source = self.imported()
        if isinstance(source, type) and issubclass(source, Policy) and not _parameters(source):
            with suppress(Exception):  # an `Entrant` will report the failure
                source = source()  # a class of search players learns its game from its blueprint
        return getattr(source, "game", None)


PlayerLike: TypeAlias = StrategyLike | Policy | Bot | Player | Callable[..., Any]


def find_player(given: PlayerLike, called: str = "bot") -> Player:
    """The player that a name, a path or an object stands for. Errors say that it is `called` so."""
    if isinstance(given, Player):
        return given
    if isinstance(given, str):
        name = given.strip().lower()
        if name in (*FIXED_PLAYERS, *FIXED_BOTS):
            return Player(name, FIXED_BOTS.get(name, name))
        if names_code(given):
            found = import_named(given)
            return (
                Player(found.name, found) if isinstance(found, Strategy) else Player(given, given)
            )
        if re.fullmatch(r"[\w -]*", name) and name not in shipped_strategies():
            from hulhe.players.names import NAMES  # slow, so a table does not wait for it

            if name in NAMES:
                return Player(name, NAMES[name])
            if not os.path.exists(given):
                raise unknown(called, name, NAMES)
    source = _from_file(given) if isinstance(given, str | os.PathLike) else given
    named = source.func if isinstance(source, partial) else source
    own = getattr(named, "name", None)
    return Player(
        own if isinstance(own, str) else getattr(named, "__name__", type(named).__name__), source
    )


def _from_file(path: PathLike) -> Policy:
    if os.path.exists(path) and path not in shipped_strategies() and is_kind(Path(path), "book"):
        from hulhe.search.book import load_book  # slow, as the names are

        return load_book(Path(path))
    return load(path)


def game_of(players: Sequence[Player], game: GameLike | None) -> Game:
    """The game given, or else the first that a player names as its own, or else hold'em."""
    for player in players:
        game = player.game if game is None else game
    return load_game("holdem" if game is None else game, any_seats=True)


class Entrant:
    """One player in one game."""

    def __init__(self, player: Player, game: Game) -> None:
        self.game, self.name, self._player = game, player.name, player
        self.table: Strategy | None = None
        if isinstance(player.source, Strategy) or (player.is_fixed and game.seats == 2):
            self.table = load(player.source, game)
        self.learns = False
        sample = self._instance(0)
        is_policy = isinstance(self._as_bot(sample), Policy)
        #: Whether its play depends on the hands that it has seen.
        self.learns = bool(getattr(sample, "learns", hasattr(sample, "observe")))
        #: Whether it cannot be copied, and so must never be dealt the same cards twice.
        self.fresh_deals = bool(getattr(sample, "fresh_deals", False))
        #: Whether copies play alike, so that its hands can be played in any process.
        self.portable = is_policy or self.learns or sample is not player.imported()

    def prepare(self, workers: Workers, progress: OnProgress) -> None:
        """Get ready for many hands."""
        if self.table:
            self.table.prepare_on(workers, progress)

    def make(self, seed: int) -> Bot:
        """A bot that has seen no hands."""
        return self._as_bot(self._instance(seed))

    def known_policy(self) -> Policy | None:
        """Its probabilities for all hands, if it offers them and they never change."""
        if self.learns or self.game.seats != 2:
            return None
        return self.table or self._as_policy(self._instance(0), ("ask_board", "ask"))

    def policy(self, sampling_seed: int | None = None, progress: OnProgress = silent) -> Policy:
        """Its known policy or, in a small game, a table of what its `act` replies.

        Where the replies are not probabilities, they are sampled if there is a seed for that.
        """
        if known := self.known_policy():
            return known
        if self.learns or self.fresh_deals:
            why = "learns from its hands" if self.learns else "cannot be copied"
            raise HulheError(
                f"{self.name} {why}, so it has no fixed probabilities. Play it with `hulhe match`."
            )
        if stated := stated_table(self.make(0), self.name, self.game):
            return stated
        if sampling_seed is None:
            raise HulheError(
                f"{self.name} does not give probabilities for all its actions, which this needs. "
                "`hulhe exploit`, `hulhe value` and `hulhe.tabulate` estimate them by sampling. Or "
                "give it `ask`, or let `act` always return probabilities."
            )
        return sampled_table(self.make(sampling_seed), self.name, self.game, progress)

    def _instance(self, seed: int) -> Any:
        if self._player.is_fixed:
            return FixedBot(self._player.source)
        source, offered = self.table or self._player.imported(), {"game": self.game, "seed": seed}
        try:
            if isinstance(source, type) or (isinstance(source, partial) and _makes_bots(source)):
                wanted = _parameters(source)
                source = source(**{key: one for key, one in offered.items() if key in wanted})
            elif self.learns:
                source = copy.deepcopy(source)
        except HulheError as error:
            raise HulheError(f"Cannot seat {self.name}. {error}") from None
        except Exception as error:
            raise HulheError(f"Cannot make a new {self.name}: {describe(error)}.") from error
        if isinstance(own := getattr(source, "game", None), Game) and own != self.game:
            raise HulheError(
                f"{self.name} plays {own.name} at {own.seats} seats, "
                f"not {self.game.name} at {self.game.seats}."
            )
        return source

    def _as_bot(self, instance: Any) -> Bot:
        if _own_method(instance, "act"):
            return cast(Bot, instance)
        if (policy := self._as_policy(instance, ("ask", "ask_board"))) is None:
            raise HulheError(
                f"{self.name} is not a bot or a policy. It needs a method act(view), ask or "
                f"ask_board, and a function must take {FORMS}."
            )
        if hasattr(instance, "observe"):
            return cast(Bot, SimpleNamespace(act=policy.act, observe=instance.observe))
        return policy

    def _as_policy(self, instance: Any, methods: tuple[str, ...]) -> Policy | None:
        """By the first of some methods that an instance has, or else by calling it."""
        if isinstance(instance, Policy) and _own_method(instance, "hand_probs"):
            return instance
        for name in methods:
            if method := _own_method(instance, name):
                return PlayerFunction(method, self.game, self.name, instance)
        if is_player_function(instance):
            return PlayerFunction(instance, self.game, self.name)
        return None


def _own_method(instance: Any, name: str) -> Any:
    """A method, or None if there is none or it is only inherited from `Policy`."""
    method = getattr(instance, name, None)
    return None if getattr(method, "__func__", None) is getattr(Policy, name) else method


def _makes_bots(function: partial[Any]) -> bool:
    """Whether a partial is to be called for a bot, and is not itself a function that plays."""
    return isinstance(function.func, type) or not is_player_function(function)


def _parameters(function: Callable[..., Any]) -> list[str]:
    try:
        return list(inspect.signature(function).parameters)
    except ValueError:  # a built-in
        return []


def enter(given: PlayerLike, game: GameLike | None) -> Entrant:
    """One player, in the game given or in its own."""
    player = find_player(given)
    return Entrant(player, game_of([player], game))


def find_policies(
    given: Sequence[PlayerLike],
    game: GameLike | None,
    sampling_seed: int | None = None,
    progress: OnProgress = silent,
) -> list[Policy]:
    """Policies for one game of two seats. One that names no game takes that of the others."""
    is_repeat = [one is given[0] or (isinstance(one, str) and one == given[0]) for one in given]
    first = find_player(given[0], "strategy")
    players = [
        first if again else find_player(one, "strategy")
        for one, again in zip(given, is_repeat, strict=True)
    ]
    rules = load_game(game_of(players, game))
    policies: list[Policy] = []
    for i, player in enumerate(players):
        seed = None if sampling_seed is None else sampling_seed + i
        if i and is_repeat[i] and not isinstance(policies[0], SampledStrategy):
            policies.append(policies[0])
        else:
            policies.append(Entrant(player, rules).policy(seed, progress))
    return policies


def find_policy(given: PlayerLike, game: GameLike | None) -> Policy:
    """One policy, in the game given or in its own."""
    return find_policies([given], game)[0]


class SeatedBot:
    """One bot with its own random numbers, at a table that another program deals.

    Some libraries never show a player how its hand ended. There `remedy` is the call by which the
    user can do so. The hands are then numbered here, and a bot that learns warns if it sees none.
    """

    def __init__(self, entrant: Entrant, seed: int, remedy: str = "") -> None:
        self.name, self.game = entrant.name, entrant.game
        self._bot, self._rng = entrant.make(whole_number("seed", seed, 0)), random.Random(seed)
        self._remedy, self._finished, self._may_warn = remedy, 0, bool(remedy) and entrant.learns
        self._first_cards: dict[int, str] = {}

    @classmethod
    def ready(
        cls,
        bot: PlayerLike,
        game: GameLike | None,
        seed: int,
        remedy: str = "",
        progress: OnProgress = silent,
    ) -> Self:
        """One that is prepared for many hands."""
        seated = cls(entrant := enter(bot, game), seed, remedy)
        with Workers() as workers:
            entrant.prepare(workers, progress)
        return seated

    def decide(self, view: View) -> str:
        """The name of its action."""
        # New cards in the same seat mean a new hand.
        if self._may_warn and self._first_cards.setdefault(view.seat, view.hand) != view.hand:
            self._may_warn = False
            warnings.warn(
                f"{self.name} learns from finished hands, but has been told of none, so it will "
                f"never learn. Call {self._remedy} after each hand.",
                stacklevel=3,
            )
        return decide(self._bot, self.name, self._numbered(view), self._rng.random())

    def tell(self, view: View | None) -> None:
        """Show it a finished hand. None stands for one that our rules cannot describe."""
        numbered = view and self._numbered(view)
        self._finished, self._may_warn = self._finished + 1, False
        if numbered:
            tell(self._bot, self.name, numbered)

    def _numbered(self, view: View) -> View:
        return view._replace(number=self._finished) if self._remedy else view
