"""Recipes: a game, its abstraction, a method and a stopping rule, in TOML."""

import os
from dataclasses import dataclass, field, fields
from math import prod
from pathlib import Path
from typing import Any

from hulhe.game.acpc import parse_definition
from hulhe.game.catalog import GAMES, GameLike, load_game
from hulhe.game.rules import Game
from hulhe.runtime.errors import HulheError, one_of, positive_number, share, unknown, whole_number
from hulhe.runtime.parsing import parse_toml
from hulhe.storage.files import PathLike, shipped_folder
from hulhe.storage.text import read_text

METHODS = ("cfr", "cfr+", "linear", "dcfr", "pcfr+", "mccfr", "pcs", "cfr-br", "lp")
CARD_KINDS = (
    "lossless",
    "distribution",
    "ochs",
    "histogram",
    "potential",
    "ehs",
    "ehs2",
    "nested",
    "draws",
    "function",
    "none",
)
MAX_BUCKETS = 65_536
MAX_REPLICAS = 4096


@dataclass(frozen=True)
class CardPlan:
    """How one round's hands are bucketed."""

    cards: str = "lossless"
    buckets: tuple[int, ...] = ()  #: parts at each level; their product is the round's buckets
    recall: str = "imperfect"
    board_buckets: int = 1
    function: str = ""


@dataclass(frozen=True)
class BettingPlan:
    """What is left out of one round's betting."""

    cap: int | None = None
    remove: tuple[str, ...] = ()


@dataclass(frozen=True)
class Recipe:
    """A parsed recipe. With no method or stopping rule, the solver picks ones to suit the game."""

    name: str
    game: Game
    cards: tuple[CardPlan, ...]
    betting: tuple[BettingPlan, ...]
    description: str = ""
    method: str | None = None
    minutes: float | None = None
    iterations: int | None = None
    target: float | None = None
    seed: int = 0
    boards: tuple[int, ...] = ()  #: by round, boards that a sampled iteration deals to each parent
    keep_negative: tuple[float, ...] = ()  #: by round, a negative regret's share left by a visit
    blend: float = 0.0  #: the average's share in the play that a `cfr-br` adversary faces
    adversary: tuple[tuple[int, CardPlan], ...] = ()  #: rounds in which it has its own buckets
    replicas: int = 1  #: copies of the tables that learn on different boards, and are averaged
    merge_every: int = 1000  #: iterations of each replica between those merges
    models: str | None = None
    model_gap: float = 1.0  #: mbb/g that a PsOpti model may be exploited for, inside itself
    threshold: tuple[float, ...] = ()  #: by round, the probability below which an action is dropped
    bits: int | None = None
    levels: int | None = None  #: steps of probability at a decision that is always reached
    text: str = field(default="", compare=False)
    folder: Path | None = field(default=None, compare=False)

    @classmethod
    def plain(cls, game: Game) -> "Recipe":
        """The game with no abstraction."""
        return cls(game.name, game, (CardPlan(),) * game.rounds, (BettingPlan(),) * game.rounds)


def recipe_names() -> list[str]:
    """The recipes that ship with hulhe."""
    return sorted(path.stem for path in shipped_folder("abstractions").glob("*.toml"))


def load_recipe(recipe: PathLike | None = None, game: GameLike | None = None) -> Recipe:
    """A recipe by name or path, for another `game` if given. A game alone is unabstracted."""
    if recipe is None and game is not None:
        return Recipe.plain(load_game(game))
    recipe = "quick" if recipe is None else recipe
    if not isinstance(recipe, str | os.PathLike):
        raise HulheError(f"A recipe is a name or a path, not {recipe!r}.")
    path, name = Path(recipe), str(recipe).strip().lower()
    if isinstance(recipe, str) and name in recipe_names():
        path = shipped_folder("abstractions") / f"{name}.toml"
    elif path.suffix.lower() == ".game" or (name in GAMES and not os.path.isfile(path)):
        raise HulheError(f"{recipe} is a game, not a recipe. Give it as --game {recipe}.")
    elif not os.path.exists(path) and not path.suffix and len(path.parts) <= 1:
        raise unknown("recipe", str(recipe), recipe_names())
    text, rules = read_text(path, "recipe"), None if game is None else load_game(game)
    try:
        return _parse(text, path, rules)
    except HulheError as error:
        raise HulheError(f"{path}: {error}") from None


def _table(what: str, value: object, known: list[str]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise HulheError(f"{what} must be a table of keys, but is {value!r}.")
    table = {one_of("key", key, tuple(known)): one for key, one in value.items()}
    if len(table) < len(value):
        raise HulheError(f"{what} gives a key twice, in different letter case. Keep one.")
    return table


def _text(what: str, value: object) -> str:
    if not isinstance(value, str):
        raise HulheError(f"{what} is {value!r}, but it must be text in quotes.")
    return value.strip()


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _parse(text: str, path: Path, game: Game | None) -> Recipe:
    top = _table("A recipe", parse_toml(text), ["description", "game", "solver", "round"])
    if not top:
        raise HulheError("The recipe is empty. It needs at least a game.")
    game = game or _game(_text("game", top.get("game", "holdem")), path)
    rounds = _listed(top.get("round", [{}] * game.rounds))
    if len(rounds) != game.rounds:
        raise HulheError(
            f"The recipe has {len(rounds)} [[round]] tables, but {game.name} has {game.rounds} "
            "rounds. Give one for each round, or none."
        )
    keys = [one.name for plan in (CardPlan, BettingPlan) for one in fields(plan)]
    cards, betting, adversary = [], [], []
    for r, given in enumerate(rounds):
        try:
            table = _table("[[round]]", given, [*keys, "adversary"])
            cards.append(_card_plan(table))
            betting.append(_betting_plan(table, game.caps[r]))
            if "adversary" in table:
                adversary.append((r, _adversary_plan(table["adversary"], r == game.rounds - 1)))
        except HulheError as error:
            raise HulheError(f"In round {r + 1}: {error}") from None
    return Recipe(
        path.stem,
        game,
        tuple(cards),
        tuple(betting),
        description=_text("description", top.get("description", "")),
        adversary=tuple(adversary),
        text=text,
        folder=path.parent,
        **_solver(top.get("solver", {}), game),
    )


def _game(named: str, recipe: Path) -> Game:
    if "\n" in named:
        return parse_definition(named, name=recipe.stem)
    beside = recipe.parent / named
    return load_game(beside if named.lower() not in GAMES and os.path.isfile(beside) else named)


def _solver(given: object, game: Game) -> dict[str, Any]:
    readers: dict[str, Any] = {
        "method": lambda value: one_of("method", value, METHODS),
        "minutes": lambda value: positive_number("minutes", value),
        "iterations": lambda value: whole_number("iterations", value, 1),
        "target": lambda value: positive_number("target", value),
        "seed": lambda value: whole_number("seed", value, 0),
        "boards": lambda value: _boards(value, game),
        "replicas": lambda value: whole_number("replicas", value, 1, MAX_REPLICAS),
        "merge_every": lambda value: whole_number("merge_every", value, 1),
        "models": lambda value: one_of("models", value, ("psopti0", "psopti1", "psopti2")),
        "model_gap": lambda value: positive_number("model_gap", value),
        "keep_negative": lambda value: _shares("keep_negative", value, 1, game),
        "blend": lambda value: share("blend", value, 0.9),
        "threshold": lambda value: _shares("threshold", value, 0.3, game),
        "levels": lambda value: whole_number("levels", value, 1, 256),
        "bits": lambda value: int(one_of("number of bits", value, ("8", "16", "32"))),
    }
    return {key: readers[key](one) for key, one in _table("[solver]", given, [*readers]).items()}


def _boards(value: object, game: Game) -> tuple[int, ...]:
    boards = tuple(whole_number("boards", one, 1, 64) for one in _listed(value))
    if len(boards) != game.rounds or boards[0] != 1:
        raise HulheError(f"boards is {value}, but it needs {game.rounds} numbers, the first 1.")
    cards = sum(ways * size for ways, size in zip(boards, game.board_cards, strict=True))
    if cards > len(game.deck().cards):
        raise HulheError(f"boards = {value} takes {cards} cards, more than the deck. Lower it.")
    return boards


def _shares(what: str, value: object, most: float, game: Game) -> tuple[float, ...]:
    given = value if isinstance(value, list) else [value] * game.rounds
    if len(given) != game.rounds:
        raise HulheError(f"{what} is {value!r}, but it must be one number, or one for each round.")
    return tuple(share(what, one, most) for one in given)


def _adversary_plan(given: object, last: bool) -> CardPlan:
    if last:
        raise HulheError("The adversary needs no buckets in the last round, where it replies best.")
    return _card_plan(_table("adversary", given, ["cards", "buckets", "board_buckets"]))


def _card_plan(table: dict[str, Any]) -> CardPlan:
    kind = one_of("kind of cards", table.get("cards", "lossless"), CARD_KINDS)
    if kind == "lossless":
        if stray := {"buckets", "board_buckets", "function"} & set(table):
            raise HulheError(f'{min(stray)} needs a kind of cards, such as cards = "distribution".')
        return CardPlan()
    if kind == "none":
        if stray := {"buckets", "board_buckets", "function"} & set(table):
            raise HulheError(f'cards = "none" ignores the cards, so it takes no {min(stray)}.')
        table = {**table, "buckets": 1}
    if "buckets" not in table:
        raise HulheError(f'cards = "{kind}" needs a number of buckets, such as buckets = 100.')
    if ("function" in table) != (kind == "function"):
        raise HulheError('cards = "function" and function = "module:name" go together.')
    plan = CardPlan(
        cards=kind,
        buckets=tuple(
            whole_number("buckets", n, 1, MAX_BUCKETS) for n in _listed(table["buckets"])
        ),
        recall=one_of("recall", table.get("recall", "imperfect"), ("perfect", "imperfect")),
        board_buckets=whole_number("board_buckets", table.get("board_buckets", 1), 1, 1024),
        function=_text("function", table.get("function", "")),
    )
    levels = {"nested": [2], "draws": [1], "function": [1]}.get(kind, [1, 2, 3])
    if len(plan.buckets) not in levels:
        wanted = " or ".join(map(str, levels))
        raise HulheError(
            f'cards = "{kind}" takes {wanted} number(s) in buckets, not {len(plan.buckets)}.'
        )
    if kind in ("draws", "function") and plan.board_buckets > 1:
        raise HulheError(f'cards = "{kind}" cannot be combined with board_buckets.')
    least = 3 if kind == "draws" else 1
    whole_number(
        "The number of buckets", prod(plan.buckets) * plan.board_buckets, least, MAX_BUCKETS
    )
    return plan


def _betting_plan(table: dict[str, Any], real_cap: int) -> BettingPlan:
    cap = whole_number("cap", table["cap"], 0, real_cap) if "cap" in table else None
    removed = (_text("remove", one).lower() for one in _listed(table.get("remove", [])))
    return BettingPlan(cap, tuple(sorted(removed)))
