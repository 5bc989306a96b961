"""The keys of a recipe's `[solver]` table. Those that tune sampling are in `cfr.tuning`."""

import warnings
from dataclasses import dataclass
from typing import Any

from hulhe.cfr.rules import RegretRule
from hulhe.cfr.tuning import Tuning
from hulhe.game.rules import Game
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.keys import (
    POSITIVE,
    Reader,
    by_round,
    choice,
    key,
    keys_of,
    read_number,
    read_string,
    read_table,
    up_to,
    whole,
)

#: Keys that a stored recipe may still name.
_REMOVED = ("least_reach", "replicas", "merge_every")


def _method(name: str, value: object, _: Game) -> str | RegretRule:
    """`training.methods` checks a name, since it has the table of them."""
    if isinstance(value, str):
        return value.strip().lower()
    if isinstance(value, type):
        raise HulheError(f"{name} is the class {value.__name__}. Give {value.__name__}() instead.")
    if not isinstance(value, RegretRule):
        raise HulheError(f"{name} is {value!r}, but it must be a name or a RegretRule.")
    return value


def _trunk(name: str, value: object, game: Game) -> int:
    return whole_number(name, value, 0, game.rounds)


@dataclass(frozen=True)
class Choices:
    """How to solve, and when to stop."""

    method: str | RegretRule | None = key(
        None,
        Reader("A name from `hulhe list`", _method),
        "The [method](../solving.md#methods)",
        "By the game's size",
    )
    minutes: float | None = key(
        None, POSITIVE, "The time to stop at", "[By the method](../solving.md#stopping)"
    )
    iterations: int | None = key(None, whole(1), "The iteration to stop at", "By the method")
    target: float | None = key(
        None, POSITIVE, "The exploitability to stop below, in mbb/g", "By the method"
    )
    seed: int = key(0, whole(0), "The sampled cards")


@dataclass(frozen=True)
class Exponents:
    """The exponents of a regret rule."""

    alpha: float | None = key(
        None, Reader("−30 to 30", read_number), "The discount of positive regrets", "The rule's"
    )
    beta: float | None = key(
        None, Reader("−30 to 30", read_number), "The discount of negative regrets", "The rule's"
    )
    gamma: float | None = key(
        None, Reader("0 to 30", read_number), "The weights in the average", "The rule's"
    )


@dataclass(frozen=True)
class Hybrid:
    """The keys of `cfr-br` on every board."""

    trunk: int | None = key(
        None,
        Reader("0 to the number of rounds", _trunk),
        "The rounds in which [the adversary](../abstraction.md#the-adversary) learns, before it "
        "plays an exact best response",
        "All of them",
    )


@dataclass(frozen=True)
class Direct:
    """The keys of the LP and of PsOpti's models."""

    lp_solver: str | None = key(
        None,
        Reader(
            "`highs`, `glop` or `pdlp`", lambda name, value, _: read_string(name, value).lower()
        ),
        "The [solver of an LP](../solving.md#the-lp)",
        "`highs`",
    )
    models: str | None = key(
        None,
        choice("models", "psopti0", "psopti1", "psopti2"),
        "Which version of [PsOpti](../abstraction.md#psopti) to build",
        "None",
    )
    model_gap: float = key(1.0, POSITIVE, "How closely its models are solved, in mbb/g")


@dataclass(frozen=True)
class Rounding:
    """How the solved probabilities are rounded."""

    threshold: tuple[float, ...] = key(
        (),
        by_round(up_to(0.3)),
        "The probability below which an action is dropped from the result",
        "0",
    )
    levels: int | None = key(
        None,
        whole(1, 256),
        "With `cfr-br` and `pcs`, the steps that probabilities are rounded to",
        "No such rounding",
    )
    bits: int | None = key(
        None,
        choice("number of bits", 8, 16, 32),
        "The size of a stored probability",
        "32, or 16 for a large round",
    )


GROUPS: tuple[type, ...] = (Choices, Exponents, Tuning, Hybrid, Direct, Rounding)
SOLVER_KEYS = keys_of(*GROUPS)
LIMITS = ("minutes", "iterations", "target")


def read_solver(given: object, game: Game) -> dict[str, Any]:
    """The checked values of a `[solver]` table."""
    if isinstance(given, dict) and (removed := [k for k in given if k.lower() in _REMOVED]):
        warnings.warn(
            f"hulhe no longer has {', '.join(removed)}, so that part of the recipe is left out.",
            stacklevel=3,
        )
        given = {name: value for name, value in given.items() if name not in removed}
    table = read_table("[solver]", given, SOLVER_KEYS)
    return {name: SOLVER_KEYS[name].reader.read(name, value, game) for name, value in table.items()}
