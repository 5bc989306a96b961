"""Turning whatever a user names as a bot into instances that can play."""

import copy
import inspect
import os
import random
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias, cast

from hulhe.bots.fixed import FixedBot
from hulhe.bots.known_policy import FunctionPolicy, KnownPolicy, TablePolicy
from hulhe.bots.registry import BOTS
from hulhe.game.bot import Bot, Reply, View, decide, tell
from hulhe.game.catalog import GameLike, load_game
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers
from hulhe.runtime.errors import HulheError, unknown, whole_number
from hulhe.runtime.plugins import describe, import_named, names_code
from hulhe.runtime.progress import OnProgress, silent
from hulhe.strategy.functions import PlayerFunction
from hulhe.strategy.loading import StrategyLike, load
from hulhe.strategy.names import FIXED_PLAYERS, shipped_strategies
from hulhe.strategy.table import Strategy

BotLike: TypeAlias = StrategyLike | Bot | Callable[..., Any]


class _Asking:
    """Plays by a function of one decision."""

    def __init__(self, ask: Callable[[str, str, str], Reply]) -> None:
        self.ask = ask

    def act(self, view: View) -> Reply:
        return self.ask(view.hand, view.board, view.history)


class _AskingBoards:
    """Plays by a function of a whole board."""

    def __init__(self, ask_board: Callable[..., Any], game: Game) -> None:
        self.ask_board, self._checked = ask_board, PlayerFunction(ask_board, game)

    def act(self, view: View) -> Reply:
        return list(self._checked.some(view.board, [view.hand], [view.history])[0, 0])


class Entrant:
    """One bot in one game. `source` comes from `find_bot`."""

    def __init__(self, source: Any, game: Game) -> None:
        self.game, self.name = game, _name_of(source)
        self._source = source = _unaliased(source)
        self.table: Strategy | None = None
        if isinstance(source, Strategy) or (_is_fixed(source) and game.seats == 2):
            self.table = load(source, game)
        self.learns = False
        sample = self.make(0)
        #: Whether its play depends on the hands that it has seen.
        self.learns = bool(getattr(sample, "learns", hasattr(sample, "observe")))
        #: Whether it cannot be copied, and so must never be dealt the same cards twice.
        self.fresh_deals = bool(getattr(sample, "fresh_deals", False))
        #: Whether every instance is new, so that its hands can be played in any process.
        self.portable = sample is not _imported(source) or self.learns

    def prepare(self, workers: Workers, progress: OnProgress) -> None:
        """Get ready for many hands."""
        if self.table:
            self.table.buckets.prepare(workers, progress)

    def make(self, seed: int) -> Bot:
        """An instance that has seen no hands."""
        source = self._source
        if _is_fixed(source):
            return FixedBot(source)
        source = _imported(source)
        try:
            if isinstance(source, type | partial):
                offered, wanted = {"game": self.game, "seed": seed}, _parameters(source)
                source = source(**{key: one for key, one in offered.items() if key in wanted})
            elif self.learns:
                source = copy.deepcopy(source)
        except HulheError as error:
            raise HulheError(f"Cannot seat {self.name}. {error}") from None
        except Exception as error:
            raise HulheError(f"Cannot make a new {self.name}: {describe(error)}.") from error
        return self._as_bot(source)

    def known_policy(self) -> KnownPolicy | None:
        """Its probabilities for all hands, if it offers them and they never change."""
        if self.table:
            return TablePolicy(self.table)
        bot = self.make(0)
        offered = getattr(bot, "ask_board", None) or getattr(bot, "ask", None)
        if offered is None or self.learns or self.game.seats != 2:
            return None
        return FunctionPolicy(PlayerFunction(offered, self.game, self.name))

    def _as_bot(self, thing: Any) -> Bot:
        if isinstance(own := getattr(thing, "game", None), Game) and own != self.game:
            raise HulheError(
                f"{self.name} plays {own.name} at {own.seats} seats, "
                f"not {self.game.name} at {self.game.seats}."
            )
        if hasattr(thing, "act"):
            return cast(Bot, thing)
        if hasattr(thing, "ask"):
            return _Asking(thing.ask)
        if callable(thing) and "hands" in _parameters(thing):
            return _AskingBoards(thing, self.game)
        if callable(thing):
            with suppress(TypeError, ValueError):
                inspect.signature(thing).bind("hand", "board", "history")
                return _Asking(thing)
        raise HulheError(f"{self.name} is not a bot: it needs a method act(view).")


def _parameters(function: Callable[..., Any]) -> list[str]:
    try:
        return list(inspect.signature(function).parameters)
    except ValueError:  # a built-in
        return []


def _unaliased(source: Any) -> Any:
    return BOTS.get(source, source) if isinstance(source, str) else source


def _is_fixed(source: object) -> bool:
    return isinstance(source, str) and source in FIXED_PLAYERS


def _imported(source: Any) -> Any:
    """Kept as a name until needed, since another process may not find the module by itself."""
    return import_named(source) if isinstance(source, str) and not _is_fixed(source) else source


def _name_of(source: Any) -> str:
    if isinstance(source, str):
        return source
    source = source.func if isinstance(source, partial) else source
    name = getattr(source, "name", None)
    return name if isinstance(name, str) else getattr(source, "__name__", type(source).__name__)


def find_bot(bot: BotLike) -> Any:
    """A strategy for a file or a shipped name. Other names stay text, and objects themselves."""
    if isinstance(bot, str) and (name := bot.strip().lower()) in (*FIXED_PLAYERS, *BOTS):
        return name
    if isinstance(bot, str) and names_code(bot):
        found = import_named(bot)
        return found if isinstance(found, Strategy) else bot
    is_word = isinstance(bot, str) and re.fullmatch(r"[\w -]*", bot) and not os.path.exists(bot)
    if is_word and name not in (shipped := shipped_strategies()):
        raise unknown("bot", name, [*shipped, *FIXED_PLAYERS, *BOTS])
    return load(bot) if isinstance(bot, str | os.PathLike) else bot


def game_of(sources: list[Any], game: GameLike | None) -> Game:
    """The game given, or else the first that a bot names as its own, or else hold'em."""
    for source in sources:
        game = getattr(_imported(_unaliased(source)), "game", None) if game is None else game
    return load_game("holdem" if game is None else game, any_seats=True)


def enter(bot: BotLike, game: GameLike | None) -> Entrant:
    """One bot, in the game given or in its own."""
    source = find_bot(bot)
    return Entrant(source, game_of([source], game))


class Seated:
    """One instance with its own random numbers, for a table that another program deals."""

    def __init__(self, entrant: Entrant, seed: int) -> None:
        self.name, self.game = entrant.name, entrant.game
        self._bot, self._rng = entrant.make(whole_number("seed", seed, 0)), random.Random(seed)

    @classmethod
    def ready(
        cls, bot: BotLike, game: GameLike | None, seed: int, progress: OnProgress = silent
    ) -> "Seated":
        """Prepared for many hands."""
        entrant = enter(bot, game)
        with Workers() as workers:
            entrant.prepare(workers, progress)
        return cls(entrant, seed)

    def decide(self, view: View) -> str:
        """The name of its action."""
        return decide(self._bot, self.name, view, self._rng.random())

    def tell(self, view: View) -> None:
        """Show it a finished hand."""
        tell(self._bot, self.name, view)
