"""Checking a recipe's keys, whether they come from TOML or from Python, and writing them back."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from math import isnan, prod
from numbers import Real
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from hulhe.abstraction.kinds import CARD_KINDS
from hulhe.abstraction.plans import BettingPlan, CardPlan
from hulhe.game.rules import Game
from hulhe.runtime.errors import HulheError, one_of, positive_number, share, whole_number

MAX_BUCKETS = 65_536
MAX_REPLICAS = 4096

_ROUND_KEYS = (*(key.name for plan in (CardPlan, BettingPlan) for key in fields(plan)), "adversary")


@runtime_checkable
class Rule(Protocol):
    """As much of a `RegretRule` as a recipe needs to know."""

    @property
    def name(self) -> str:
        """What files call it."""

    def discounts(self, t: int) -> Any:
        """What an iteration does to the sums."""


class RoundPlan(NamedTuple):
    """One `[[round]]` table."""

    keys: dict[str, Any]
    cards: CardPlan
    betting: BettingPlan
    adversary: CardPlan | None


def read_table(what: str, value: object, known: Iterable[str]) -> dict[str, Any]:
    """A table with known keys, in lower case."""
    if not isinstance(value, Mapping):
        raise HulheError(f"{what} must be a table of keys, but is {value!r}.")
    table = {one_of("key", key, tuple(known)): given for key, given in value.items()}
    if len(table) < len(value):
        raise HulheError(f"{what} gives a key twice, in different letter case. Keep one.")
    return {key: given for key, given in table.items() if given is not None}


def read_string(what: str, value: object) -> str:
    """Text, without the space round it."""
    if not isinstance(value, str):
        raise HulheError(f"{what} is {value!r}, but it must be text in quotes.")
    return value.strip()


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _listed(value: Any) -> list[Any]:
    return list(value) if _is_list(value) else [value]


def _method(value: object) -> str | Rule:
    """`training.methods` checks a name, since it has the table of them."""
    if isinstance(value, str):
        return value.strip().lower()
    if isinstance(value, type):
        raise HulheError(f"method is the class {value.__name__}. Give {value.__name__}() instead.")
    if not isinstance(value, Rule):
        raise HulheError(f"method is {value!r}, but it must be a name or a RegretRule.")
    return value


def _number(what: str, value: object) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and not isnan(value):
        return float(value)
    raise HulheError(f"{what} is {value!r}, but it must be a number.")


def _flag(what: str, value: object) -> bool:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise HulheError(f"{what} is {value!r}, but it must be true or false, without quotes.")


def _boards(value: object, game: Game) -> tuple[int, ...]:
    boards = tuple(whole_number("boards", ways, 1, 64) for ways in _listed(value))
    if len(boards) != game.rounds or boards[0] != 1:
        raise HulheError(f"boards is {value}, but it needs {game.rounds} numbers, the first 1.")
    cards = sum(ways * size for ways, size in zip(boards, game.board_cards, strict=True))
    if cards > len(game.deck().cards):
        raise HulheError(f"boards = {value} takes {cards} cards, more than the deck. Lower it.")
    return boards


def _lines(value: object) -> tuple[int | str, ...]:
    counts = tuple(
        one_of("number of lines", count, ("all",))
        if isinstance(count, str)
        else whole_number("lines", count, 1, 10**9)
        for count in _listed(value)
    )
    if "all" not in counts:
        raise HulheError(
            f'lines is {value}, so the rarest lines might never be trained. Add "all" to the list.'
        )
    return counts


def _refine_at(value: object) -> tuple[int, ...]:
    splits = tuple(whole_number("refine_at", at, 1, 10**12) for at in _listed(value))
    if list(splits) != sorted(set(splits)) or len(splits) > 8:
        raise HulheError(f"refine_at is {value}, but it must be up to 8 rising iterations.")
    return splits


def _shares(what: str, value: object, most: float, game: Game) -> tuple[float, ...]:
    by_round = _listed(value) if _is_list(value) else [value] * game.rounds
    if len(by_round) != game.rounds:
        raise HulheError(f"{what} is {value!r}, but it must be one number, or one for each round.")
    return tuple(share(what, given, most) for given in by_round)


def read_solver(given: object, game: Game) -> dict[str, Any]:
    """The checked values of a `[solver]` table."""
    readers: dict[str, Callable[[Any], Any]] = {
        "method": _method,
        "minutes": lambda value: positive_number("minutes", value),
        "iterations": lambda value: whole_number("iterations", value, 1),
        "target": lambda value: positive_number("target", value),
        "seed": lambda value: whole_number("seed", value, 0),
        "alpha": lambda value: _number("alpha", value),
        "beta": lambda value: _number("beta", value),
        "gamma": lambda value: _number("gamma", value),
        "boards": lambda value: _boards(value, game),
        "keep_negative": lambda value: _shares("keep_negative", value, 1, game),
        "adversary_keep_negative": lambda value: _shares("adversary_keep_negative", value, 1, game),
        "regret_power": lambda value: share("regret_power", value, 1),
        "own_reach": lambda value: _flag("own_reach", value),
        "baselines": lambda value: _flag("baselines", value),
        "blend": lambda value: share("blend", value, 0.9),
        "lines": _lines,
        "refine_at": _refine_at,
        "start_iterations": lambda value: whole_number("start_iterations", value, 0, 10**9),
        "replicas": lambda value: whole_number("replicas", value, 1, MAX_REPLICAS),
        "merge_every": lambda value: whole_number("merge_every", value, 1),
        "lp_solver": lambda value: read_string("lp_solver", value).lower(),
        "models": lambda value: one_of("models", value, ("psopti0", "psopti1", "psopti2")),
        "model_gap": lambda value: positive_number("model_gap", value),
        "threshold": lambda value: _shares("threshold", value, 0.3, game),
        "levels": lambda value: whole_number("levels", value, 1, 256),
        "limps": lambda value: share("limps", value, 0.5),
        "bits": lambda value: int(one_of("number of bits", value, ("8", "16", "32"))),
    }
    table = read_table("[solver]", given, readers)
    return {key: readers[key](value) for key, value in table.items()}


def read_rounds(given: object, game: Game) -> list[RoundPlan]:
    """The plans of the `[[round]]` tables. With none, nothing is abstracted."""
    tables = [{}] * game.rounds if given is None else _listed(given)
    if len(tables) != game.rounds:
        raise HulheError(
            f"The recipe has {len(tables)} [[round]] tables, but {game.name} has {game.rounds} "
            "rounds. Give one for each round, or none."
        )
    plans = []
    for r, table in enumerate(tables):
        try:
            keys = read_table("[[round]]", table, _ROUND_KEYS)
            cards, betting = _card_plan(keys), _betting_plan(keys, game.caps[r])
            adversary = _adversary_plan(keys.get("adversary"), r == game.rounds - 1)
        except HulheError as error:
            raise HulheError(f"In round {r + 1}: {error}") from None
        plans.append(RoundPlan(_copied(keys), cards, betting, adversary))
    return plans


def _copied(value: Any) -> Any:
    """So that a caller who goes on to change a table or a list does not change the recipe."""
    if isinstance(value, Mapping):
        return {key: _copied(inner) for key, inner in value.items() if inner is not None}
    return list(value) if _is_list(value) else value


def _adversary_plan(given: object, is_last: bool) -> CardPlan | None:
    if given is None:
        return None
    if is_last:
        raise HulheError("The adversary needs no buckets in the last round, where it replies best.")
    return _card_plan(read_table("adversary", given, ["cards", "buckets", "board_buckets"]))


def _card_plan(table: dict[str, Any]) -> CardPlan:
    name = one_of("kind of cards", table.get("cards", "lossless"), tuple(CARD_KINDS))
    kind, sizing = CARD_KINDS[name], {"buckets", "board_buckets", "function"} & set(table)
    if name == "lossless":
        if sizing:
            raise HulheError(
                f'{min(sizing)} needs a kind of cards, such as cards = "distribution".'
            )
        return CardPlan()
    recall = one_of("recall", table.get("recall", "imperfect"), ("perfect", "imperfect"))
    if name == "none":
        if sizing:
            raise HulheError(f'cards = "none" ignores the cards, so it takes no {min(sizing)}.')
        return CardPlan(name, (1,), recall)
    if "buckets" not in table:
        raise HulheError(f'cards = "{name}" needs a number of buckets, such as buckets = 100.')
    function = table.get("function", "")
    if not callable(function):
        function = read_string("function", function)
    if bool(function) != (name == "function"):
        raise HulheError('cards = "function" and function = "module:name" go together.')
    sizes = tuple(whole_number("buckets", n, 1, MAX_BUCKETS) for n in _listed(table["buckets"]))
    board_buckets = whole_number("board_buckets", table.get("board_buckets", 1), 1, 1024)
    if len(sizes) not in kind.levels:
        wanted = " or ".join(map(str, kind.levels))
        raise HulheError(f'cards = "{name}" takes {wanted} number(s) in buckets, not {len(sizes)}.')
    if board_buckets > 1 and not kind.by_levels:
        raise HulheError(f'cards = "{name}" cannot be combined with board_buckets.')
    count = prod(sizes) * board_buckets
    whole_number("The number of buckets", count, kind.fewest_buckets, MAX_BUCKETS)
    return CardPlan(name, sizes, recall, board_buckets, function)


def _betting_plan(table: dict[str, Any], real_cap: int) -> BettingPlan:
    cap = whole_number("cap", table["cap"], 0, real_cap) if "cap" in table else None
    removed = (read_string("remove", line).lower() for line in _listed(table.get("remove", [])))
    return BettingPlan(cap, tuple(sorted(removed)))


def function_name(function: str | Callable[..., Any]) -> str:
    """A user's function as a recipe would name it."""
    if isinstance(function, str):
        return function
    named = function if hasattr(function, "__name__") else type(function)
    return f"{named.__module__}:{named.__name__}"


def as_toml(table: Mapping[str, Any]) -> list[str]:
    """A line for each key. A function or a rule is written as its name."""
    return [f"{key} = {_toml_value(value)}" for key, value in table.items()]


def _toml_value(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(as_toml(value)) + " }"
    if _is_list(value):
        return "[" + ", ".join(map(_toml_value, value)) + "]"
    if isinstance(value, Real):
        return str(value).lower()  # for True and False
    text = str(value.name) if isinstance(value, Rule) else function_name(value)
    return json.dumps(text, ensure_ascii=False)
