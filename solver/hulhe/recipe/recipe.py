"""Recipes: a game, its abstraction, a method and a stopping rule, from TOML or from Python."""

import os
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import tomli_w

from hulhe.abstraction.betting import abstract_betting
from hulhe.abstraction.plans import Abstraction, CardPlan
from hulhe.abstraction.user_function import function_name
from hulhe.cfr.rules import RegretRule
from hulhe.game.acpc import format_definition, parse_definition
from hulhe.game.betting import Betting
from hulhe.game.catalog import GAMES, GameLike, game_file, load_game
from hulhe.game.rules import RANKINGS, Game
from hulhe.recipe.options import GROUPS, Choices, read_solver
from hulhe.recipe.rounds import read_rounds
from hulhe.runtime.arguments import as_path, as_text, wrong_type
from hulhe.runtime.errors import HulheError, one_of, unknown, whole_number
from hulhe.runtime.keys import is_list, keys_of, read_string, read_table
from hulhe.runtime.parsing import parse_toml
from hulhe.storage.files import PathLike, shipped_folder
from hulhe.storage.text import printable, read_text

_Group = TypeVar("_Group")

#: For each key at the top of a file, what it sets, its values and its default.
TOP_KEYS = {
    "description": ("What `hulhe list` shows", "A line of text", "None"),
    "game": ("The rules", "A name, a path beside the recipe, or an ACPC definition", "`holdem`"),
    "ranking": ("How hands rank", "`standard` or `three-card`", "The game's"),
    "solver": ("How to solve", "A table of the keys below", "What suits the game"),
    "round": ("The abstraction", "One `[[round]]` table for each round", "No abstraction"),
}


class _Origin(NamedTuple):
    """Where a recipe came from."""

    text: str | None = None  #: as it was written, if that still describes it
    folder: Path | None = None  #: where a user's function is looked for first
    sources: tuple[Path, ...] = ()  #: the files that it was read from


class Recipe:
    """What to solve, and how. It takes the keys of a recipe file, and never changes once made.

    Its public parts are `name`, `game`, `rounds`, `solver`, `text`, `load`, `replace` and
    `replace_round`.

    Args:
        game: A `Game`, a built-in game's name, or the path of an ACPC definition.
        rounds: For each round, a dict with the keys of a `[[round]]` table. A `function` may be
            the function itself. With None, nothing is abstracted.
        name: What the strategy will be called. By default, the game's name.
        description: A line about the recipe.
        **solver: The keys of the `[solver]` table. `method` may be a `RegretRule`. With no
            method or stopping rule, the solver picks ones to suit the game.

    Raises:
        HulheError: If a key is unknown, or its value is wrong.

    >>> recipe = Recipe("leduc", [{}, {"cards": "ehs", "buckets": 3}], iterations=100)
    >>> recipe.replace_round(1, buckets=5).replace(method="cfr+")
    <Recipe 'leduc' for leduc: lossless, 5 ehs; iterations=100, method='cfr+'>
    """

    def __init__(
        self,
        game: GameLike = "holdem",
        rounds: Sequence[Mapping[str, Any]] | None = None,
        *,
        name: str | None = None,
        description: str = "",
        **solver: Any,
    ) -> None:
        self._game = rules = load_game(game)
        self._rounds, self._solver = read_rounds(rounds, rules), read_solver(solver, rules)
        self._name = rules.name if name is None else as_text("name", name)
        self._description = read_string("description", description)
        self._origin = _Origin(sources=game_file(game))

    @staticmethod
    def load(recipe: PathLike = "quick", game: GameLike | None = None) -> "Recipe":
        """Read a recipe.

        Args:
            recipe: The name of a shipped recipe, or the path of a TOML file.
            game: A game to use in place of the recipe's own.

        Returns:
            The recipe.

        Raises:
            HulheError: If it cannot be read, or is wrong.
        """
        return load_recipe(recipe, game)

    @property
    def name(self) -> str:
        """What the strategy will be called."""
        return self._name

    @property
    def description(self) -> str:
        """A line about the recipe."""
        return self._description

    @property
    def game(self) -> Game:
        """The rules."""
        return self._game

    @property
    def text(self) -> str:
        """The recipe as TOML."""
        return self._as_toml() if self._origin.text is None else self._origin.text

    @property
    def rounds(self) -> list[dict[str, Any]]:
        """A copy of each round's keys."""
        return [_mapped(plan.keys, lambda value: value) for plan in self._rounds]

    @property
    def solver(self) -> dict[str, Any]:
        """A copy of the solver's keys that are given."""
        return dict(self._solver)

    def replace(self, **changes: Any) -> "Recipe":
        """A copy with other arguments.

        Args:
            **changes: Any of the constructor's arguments. None takes a key away.

        Returns:
            The new recipe.

        Raises:
            HulheError: If a key is unknown, or its value is wrong.
        """
        kept: dict[str, Any] = {"game": self.game, "description": self.description}
        if self._has_rounds:
            kept["rounds"] = [plan.keys for plan in self._rounds]
        if self.name != self.game.name:
            kept["name"] = self.name
        changed = Recipe(**kept | self._solver | changes)
        sources = self._origin.sources + changed._origin.sources
        changed._origin = _Origin(None, self._origin.folder, sources)
        return changed

    def replace_round(self, round_: int, /, **changes: Any) -> "Recipe":
        """A copy with other keys in one round.

        Args:
            round_: The round, counted from 0.
            **changes: Keys of a `[[round]]` table. None takes a key away.

        Returns:
            The new recipe.

        Raises:
            HulheError: If there is no such round, or a key is unknown or wrong.
        """
        rounds = self.rounds
        rounds[whole_number("The round", round_, 0, self.game.rounds - 1)].update(changes)
        return self.replace(rounds=rounds)

    def for_run(self, **changes: Any) -> "Recipe":
        """A copy with other solver keys for one run, which leave the recorded text as it was."""
        changed = copy(self)
        changed._solver = read_solver(self._solver | changes, self.game)
        changed._origin = self._origin._replace(text=self.text)
        return changed

    def options(self, group: type[_Group]) -> _Group:
        """One group of the solver's keys, with defaults for those that are not given."""
        return group(**{key: self._solver[key] for key in keys_of(group) if key in self._solver})

    @property
    def choices(self) -> Choices:
        """The method, the stopping rule and the seed."""
        return self.options(Choices)

    @property
    def seats(self) -> tuple[Abstraction, ...]:
        """Each seat's abstraction."""
        return tuple(
            Abstraction(
                self.game,
                tuple(plan.cards[seat] for plan in self._rounds),
                tuple(plan.betting[seat] for plan in self._rounds),
                self._origin.folder,
            )
            for seat in (0, 1)
        )

    @cached_property
    def betting(self) -> Betting:
        """The betting that both seats keep to."""
        return abstract_betting(*self.seats)

    @property
    def is_lossless(self) -> bool:
        """Whether neither seat has card buckets."""
        return all(seat.is_lossless for seat in self.seats)

    @property
    def adversary(self) -> dict[int, CardPlan | str]:
        """By round, the `adversary` keys that are given."""
        return {r: plan.adversary for r, plan in enumerate(self._rounds) if plan.adversary}

    def input_files(self) -> list[Path]:
        """Every file that solving it reads: itself, its game, and its functions' modules."""
        modules = [
            Path(*plan.function.partition(":")[0].removesuffix(".py").split("."))
            for seat in self.seats
            for plan in seat.cards
            if plan.function and isinstance(plan.function, str)
        ]
        folders = [folder for folder in (self._origin.folder, Path()) if folder]
        code = (folder / f"{module}.py" for folder in folders for module in modules)
        return [*self._origin.sources, *code]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recipe) and self._meaning() == other._meaning()

    def __hash__(self) -> int:
        return hash((self.name, self.game))

    def __repr__(self) -> str:
        by_seat = [
            ", ".join(f"{'x'.join(map(str, plan.buckets))} {plan.cards}".strip() for plan in own)
            for own in dict.fromkeys(seat.cards for seat in self.seats)
        ]
        keys = ", ".join(f"{key}={value!r}" for key, value in sorted(self._solver.items()))
        parts = filter(None, (" against ".join(by_seat), keys))
        return f"<Recipe {self.name!r} for {self.game.name}: {'; '.join(parts)}>"

    @property
    def _has_rounds(self) -> bool:
        return any(plan.keys for plan in self._rounds)

    def _meaning(self) -> tuple[object, ...]:
        options: list[object] = [self.options(group) for group in GROUPS]
        return self.name, self.description, self.seats, self.adversary, options

    def _as_toml(self) -> str:
        is_built_in = GAMES.get(self.game.name) == self.game
        top = {
            "description": self.description,
            "game": self.game.name if is_built_in else format_definition(self.game),
            "ranking": self.game.ranking if self.game.three_card and not is_built_in else "",
            "solver": self._solver,
        }
        parts = [tomli_w.dumps(_mapped({k: v for k, v in top.items() if v}, _stored))]
        for plan in self._rounds if self._has_rounds else ():
            # One at a time, since short ones would be written as an array, above `[solver]`.
            own = tomli_w.dumps({"round": _mapped(plan.keys, _stored)})
            parts.append("[[round]]\n" + own.removeprefix("[round]\n"))
        return "\n".join(parts)


def _mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """A copy of nested tables and lists, with each of their values changed."""
    if isinstance(value, Mapping):
        return {key: _mapped(inner, change) for key, inner in value.items()}
    return [_mapped(inner, change) for inner in value] if is_list(value) else change(value)


def _stored(value: Any) -> Any:
    """A value that TOML can hold. A rule or a function is written as its name."""
    if isinstance(value, RegretRule):
        return value.name
    if isinstance(value, np.generic):
        return value.item()
    return function_name(value) if callable(value) else value


RecipeLike: TypeAlias = Recipe | PathLike


def recipe_names() -> list[str]:
    """The recipes that ship with hulhe."""
    return sorted(path.stem for path in shipped_folder("abstractions").glob("*.toml"))


def load_recipe(recipe: RecipeLike | None = None, game: GameLike | None = None) -> Recipe:
    """A recipe by name or path, for another `game` if given. A game alone is unabstracted."""
    if recipe is None and game is not None:
        return Recipe(game)
    if isinstance(recipe, Recipe):
        return recipe if game is None else recipe.replace(game=game)
    if isinstance(recipe, Game):
        raise HulheError(f"{recipe.name} is a game, not a recipe. Give it as game=.")
    recipe = "quick" if recipe is None else recipe
    if not isinstance(recipe, str | os.PathLike):
        raise wrong_type("recipe", recipe, "a name, a path or a Recipe")
    path, name = as_path("recipe", recipe), str(recipe).strip().lower()
    if isinstance(recipe, str) and name in recipe_names():
        path = shipped_folder("abstractions") / f"{name}.toml"
    elif path.suffix.lower() == ".game" or (name in GAMES and not os.path.isfile(path)):
        raise HulheError(f"{recipe} is a game, not a recipe. Give it as --game {recipe}.")
    elif not os.path.exists(path) and not path.suffix and len(path.parts) <= 1:
        raise unknown("recipe", str(recipe), recipe_names())
    text, rules = read_text(path, "recipe"), None if game is None else load_game(game)
    try:
        parsed = _parse(text, path, rules)
    except HulheError as error:
        raise HulheError(f"{path}: {error}") from None
    parsed._origin = parsed._origin._replace(sources=parsed._origin.sources + game_file(game))
    return parsed


def _parse(text: str, path: Path, game: Game | None) -> Recipe:
    top = read_table("A recipe", parse_toml(text), TOP_KEYS)
    if not top:
        raise HulheError("The recipe is empty. It needs at least a game.")
    named = _named_game(read_string("game", top.get("game", "holdem")), path)
    # The text is recorded in the strategy, so it must name the game that is really solved.
    stands_alone = game is None and not game_file(named)
    name = printable(path.stem)
    if game is None:
        is_definition = isinstance(named, str) and "\n" in named
        game = parse_definition(str(named), name=name) if is_definition else load_game(named)
        if "ranking" in top:
            game = game.replace(ranking=one_of("ranking", top["ranking"], RANKINGS))
    recipe = Recipe(
        game,
        top.get("round"),
        name=name,
        description=top.get("description", ""),
        **read_solver(top.get("solver", {}), game),
    )
    recipe._origin = _Origin(text if stands_alone else None, path.parent, (path, *game_file(named)))
    return recipe


def _named_game(named: str, recipe: Path) -> PathLike:
    """A game's file is looked for beside the recipe first."""
    beside = recipe.parent / named
    return beside if named.lower() not in GAMES and os.path.isfile(beside) else named
