"""Recipes: a game, its abstraction, a method and a stopping rule, from TOML or from Python."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeAlias

from hulhe.abstraction.keys import Rule, as_toml, read_rounds, read_solver, read_string, read_table
from hulhe.abstraction.plans import Abstraction, DirectOptions, SamplingOptions, StorageOptions
from hulhe.game.acpc import format_definition, parse_definition
from hulhe.game.catalog import GAMES, GameLike, game_file, load_game
from hulhe.game.rules import Game
from hulhe.runtime.arguments import as_path, as_text, wrong_type
from hulhe.runtime.errors import HulheError, unknown, whole_number
from hulhe.runtime.parsing import parse_toml
from hulhe.storage.files import PathLike, shipped_folder
from hulhe.storage.text import read_text

_LIMITS = ("minutes", "iterations", "target")


@dataclass(frozen=True, init=False, repr=False)
class Recipe(Abstraction):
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

    # The defaults only satisfy `dataclass`: `__init__` sets every field.
    name: str = ""
    description: str = ""
    method: str | Rule | None = None
    minutes: float | None = None
    iterations: int | None = None
    target: float | None = None
    seed: int = 0
    exponents: tuple[tuple[str, float], ...] = ()  #: those of a regret rule that are given
    sampling: SamplingOptions = field(default_factory=SamplingOptions)
    direct: DirectOptions = field(default_factory=DirectOptions)
    storage: StorageOptions = field(default_factory=StorageOptions)
    text: str = field(default="", compare=False)  #: as TOML
    #: The files that it was read from, which no output may replace.
    sources: tuple[Path, ...] = field(default=(), compare=False)
    _rounds: tuple[dict[str, Any], ...] = field(default=(), compare=False)
    _solver: dict[str, Any] = field(default_factory=dict, compare=False)

    def __init__(
        self,
        game: GameLike = "holdem",
        rounds: Sequence[Mapping[str, Any]] | None = None,
        *,
        name: str | None = None,
        description: str = "",
        **solver: Any,
    ) -> None:
        rules = load_game(game)
        plans, keys = read_rounds(rounds, rules), read_solver(solver, rules)
        adversary = tuple((r, plan.adversary) for r, plan in enumerate(plans) if plan.adversary)

        def options(group: Any) -> dict[str, Any]:
            return {key.name: keys[key.name] for key in fields(group) if key.name in keys}

        self._set(
            game=rules,
            cards=tuple(plan.cards for plan in plans),
            betting=tuple(plan.betting for plan in plans),
            folder=None,
            name=rules.name if name is None else as_text("name", name),
            description=read_string("description", description),
            **{key: keys.get(key) for key in ("method", *_LIMITS)},
            seed=keys.get("seed", 0),
            exponents=tuple((key, keys[key]) for key in ("alpha", "beta", "gamma") if key in keys),
            sampling=SamplingOptions(adversary=adversary, **options(SamplingOptions)),
            direct=DirectOptions(**options(DirectOptions)),
            storage=StorageOptions(**options(StorageOptions)),
            sources=game_file(game),
            _rounds=tuple(plan.keys for plan in plans),
            _solver=keys,
        )
        self._set(text=self._as_toml())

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
    def rounds(self) -> list[dict[str, Any]]:
        """A copy of each round's keys."""
        return [plan.keys for plan in read_rounds(self._rounds, self.game)]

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
        rounds = self._rounds if any(self._rounds) else None
        kept: dict[str, Any] = {
            "game": self.game,
            "rounds": rounds,
            "description": self.description,
        }
        if self.name != self.game.name:
            kept["name"] = self.name
        changed = Recipe(**kept | self._solver | changes)
        return changed._set(folder=self.folder, sources=self.sources + changed.sources)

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
        """`replace` for the options of one run, which leave the recorded text as it was written."""
        return self.replace(**changes)._set(text=self.text)

    def __repr__(self) -> str:
        cards = ", ".join(
            f"{'x'.join(map(str, plan.buckets))} {plan.cards}".strip() for plan in self.cards
        )
        keys = ", ".join(f"{key}={value!r}" for key, value in sorted(self._solver.items()))
        return (
            f"<Recipe {self.name!r} for {self.game.name}: {'; '.join(filter(None, (cards, keys)))}>"
        )

    def _set(self, **values: Any) -> "Recipe":
        vars(self).update(values)
        return self

    def _as_toml(self) -> str:
        is_built_in = GAMES.get(self.game.name) == self.game
        top = {"description": self.description} if self.description else {}
        top["game"] = self.game.name if is_built_in else format_definition(self.game)
        lines = as_toml(top)
        if self._solver:
            lines += ["", "[solver]", *as_toml(self._solver)]
        if any(self._rounds):
            for keys in self._rounds:
                lines += ["", "[[round]]", *as_toml(keys)]
        return "\n".join([*lines, ""])


RecipeLike: TypeAlias = Recipe | PathLike


def recipe_names() -> list[str]:
    """The recipes that ship with hulhe."""
    return sorted(path.stem for path in shipped_folder("abstractions").glob("*.toml"))


def earlier_recipe(recipe: RecipeLike | None, game: GameLike | None) -> Recipe | None:
    """A shipped recipe as it was before it was retuned, if it is given by name and has been."""
    if recipe is None and game is None:
        recipe = "quick"
    if not isinstance(recipe, str) or recipe.strip().lower() not in recipe_names():
        return None
    path = shipped_folder("abstractions") / "earlier" / f"{recipe.strip().lower()}.toml"
    return load_recipe(path, game) if path.exists() else None


def load_recipe(recipe: RecipeLike | None = None, game: GameLike | None = None) -> Recipe:
    """A recipe by name or path, for another `game` if given. A game alone is unabstracted."""
    if recipe is None and game is not None:
        return Recipe(game)._set(text="")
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
    return parsed._set(sources=(*parsed.sources, *game_file(game)))


def _parse(text: str, path: Path, game: Game | None) -> Recipe:
    top = read_table("A recipe", parse_toml(text), ["description", "game", "solver", "round"])
    if not top:
        raise HulheError("The recipe is empty. It needs at least a game.")
    named = _named_game(read_string("game", top.get("game", "holdem")), path)
    if game is None:
        is_definition = isinstance(named, str) and "\n" in named
        game = parse_definition(str(named), name=path.stem) if is_definition else load_game(named)
    recipe = Recipe(
        game,
        top.get("round"),
        name=path.stem,
        description=top.get("description", ""),
        **read_solver(top.get("solver", {}), game),
    )
    return recipe._set(text=text, folder=path.parent, sources=(path, *game_file(named)))


def _named_game(named: str, recipe: Path) -> PathLike:
    """A game's file is looked for beside the recipe first."""
    beside = recipe.parent / named
    return beside if named.lower() not in GAMES and os.path.isfile(beside) else named


def input_files(recipe: Recipe) -> list[Path]:
    """Every file that solving a recipe reads: itself, its game, and its functions' modules."""
    modules = [
        Path(*plan.function.partition(":")[0].removesuffix(".py").split("."))
        for plan in recipe.cards
        if plan.function and isinstance(plan.function, str)
    ]
    folders = [folder for folder in (recipe.folder, Path()) if folder]
    return [*recipe.sources, *(folder / f"{module}.py" for folder in folders for module in modules)]
