"""Declaring a recipe's key once, as a field of a dataclass.

The check of its value, its row in the manual, the warning that a method ignores it and its place
in a checkpoint all follow from that declaration.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import field, fields
from math import isnan
from numbers import Real
from typing import Any, NamedTuple, TypeVar

import numpy as np

from hulhe.runtime.errors import HulheError, one_of, positive_number, share, whole_number

_Value = TypeVar("_Value")


class Reader(NamedTuple):
    """The values that a key takes."""

    values: str  #: in words, for the manual
    read: Callable[[str, Any, Any], Any]  #: checks a value, given the key's name and the game


class Key(NamedTuple):
    """A declared key."""

    reader: Reader
    sets: str  #: what it means, for the manual
    usual: str  #: its default, for the manual
    stored_as: str = ""  #: its name in a checkpoint, if that is another


def key(default: _Value, reader: Reader, sets: str, usual: str = "", stored_as: str = "") -> _Value:
    """A dataclass's field. `usual` describes a default that does not speak for itself."""
    usual = usual or (f"`{default}`".lower() if isinstance(default, bool) else f"{default:g}")
    return field(default=default, metadata={"key": Key(reader, sets, usual, stored_as)})


def keys_of(*groups: Any) -> dict[str, Key]:
    """The keys that some dataclasses declare, by name."""
    return {own.name: own.metadata["key"] for group in groups for own in fields(group)}


def read_table(what: str, value: object, known: Iterable[str]) -> dict[str, Any]:
    """A table with known keys, in lower case. A key whose value is None is left out."""
    if not isinstance(value, Mapping):
        raise HulheError(f"{what} must be a table of keys, but is {value!r}.")
    table = {one_of("key", name, tuple(known)): given for name, given in value.items()}
    if len(table) < len(value):
        raise HulheError(f"{what} gives a key twice, in different letter case. Keep one.")
    return {name: given for name, given in table.items() if given is not None}


def read_string(what: str, value: object) -> str:
    """Text, without the space round it."""
    if not isinstance(value, str):
        raise HulheError(f"{what} is {value!r}, but it must be text in quotes.")
    return value.strip()


def is_list(value: object) -> bool:
    """Whether a value is a list, a tuple or an array."""
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def listed(value: Any) -> list[Any]:
    """A list as it is, and anything else as a list of one."""
    return list(value) if is_list(value) else [value]


def whole(least: int, most: int = 2**62) -> Reader:
    """A whole number within bounds."""
    values = f"{least} or more" if most >= 10**9 else f"{least} to {most:,}"
    return Reader(values, lambda name, value, _: whole_number(name, value, least, most))


def up_to(most: float) -> Reader:
    """A number from zero to `most`."""
    return Reader(f"0 to {most:g}", lambda name, value, _: share(name, value, most))


def choice(what: str, *options: Any) -> Reader:
    """One of some names or numbers."""
    by_text = {str(option): option for option in options}
    values = " or ".join(", ".join(f"`{text}`" for text in by_text).rsplit(", ", 1))
    return Reader(values, lambda _, value, __: by_text[one_of(what, value, tuple(by_text))])


def by_round(reader: Reader) -> Reader:
    """One value for all rounds, or a list with one for each."""

    def read(name: str, value: object, game: Any) -> tuple[Any, ...]:
        each = listed(value) if is_list(value) else [value] * game.rounds
        if len(each) != game.rounds:
            raise HulheError(
                f"{name} is {value!r}, but it must be one number, or one for each round."
            )
        return tuple(reader.read(name, given, game) for given in each)

    return Reader(f"{reader.values}, by round", read)


def read_number(name: str, value: object, _: object) -> float:
    """Any number, also an infinite one."""
    if isinstance(value, Real) and not isinstance(value, bool) and not isnan(value):
        return float(value)
    raise HulheError(f"{name} is {value!r}, but it must be a number.")


def _read_flag(name: str, value: object, _: object) -> bool:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise HulheError(f"{name} is {value!r}, but it must be true or false, without quotes.")


POSITIVE = Reader("Above 0", lambda name, value, _: positive_number(name, value))
FLAG = Reader("`true` or `false`", _read_flag)
