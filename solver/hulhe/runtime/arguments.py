"""Checks of what a caller passes to a public function. Numbers are checked in `errors`."""

import os
import reprlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeGuard, TypeVar

import numpy as np

from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress, logged, silent

_Kind = TypeVar("_Kind")


def wrong_type(name: str, value: object, wanted: str) -> HulheError:
    """An error for an argument of the wrong kind.

    >>> str(wrong_type("board", 3, "text, such as 'Ks7d2c'"))
    "board is 3, but it must be text, such as 'Ks7d2c'."
    """
    shown = " ".join(reprlib.repr(value).split())
    return HulheError(f"{name} is {shown}, but it must be {wanted}.")


def as_instance(name: str, value: object, kind: type[_Kind], wanted: str | None = None) -> _Kind:
    """`value`, if it is of that class. `wanted` says in words what to pass instead."""
    if not isinstance(value, kind):
        raise wrong_type(name, value, wanted or f"a {kind.__name__}")
    return value


def as_text(name: str, value: object) -> str:
    """`value`, if it is a string."""
    return as_instance(name, value, str, "text")


def as_texts(name: str, values: object) -> list[str]:
    """A list of strings, from any collection of them, or from a single one."""
    listed: list[Any] = list(values) if _holds_several(values) else [values]
    if not all(issubclass(kind, str) for kind in set(map(type, listed))):
        raise wrong_type(name, values, "a list of strings")
    return listed


def as_flag(name: str, value: object) -> bool:
    """`value` as a bool. 0, 1 and None are accepted, but not text: "no" would count as true."""
    if value is None or (isinstance(value, int | np.integer | np.bool_) and value in (0, 1)):
        return bool(value)
    raise wrong_type(name, value, "True or False")


def as_path(name: str, value: object) -> Path:
    """`value` as a path, if it is text, bytes or a path object that the system could hold."""
    if isinstance(value, str | bytes | os.PathLike):
        spelled = os.fsdecode(value)
        if spelled and "\0" not in spelled:
            return Path(spelled)
    raise wrong_type(name, value, "a path")


def as_optional_path(name: str, value: object) -> Path | None:
    """As `as_path`, but None stays None."""
    return None if value is None else as_path(name, value)


def as_paths(name: str, values: object) -> list[Path]:
    """One path, or any number of them. Lists within a list, as `*args` makes them, are joined.

    >>> [path.name for path in as_paths("files", (["a.log", "b.log"], "c.log"))]
    ['a.log', 'b.log', 'c.log']
    """
    if not _holds_several(values):
        return [as_path(name, values)]
    paths = []
    for value in values:
        paths += [as_path(name, item) for item in (value if _holds_several(value) else [value])]
    return paths


def _holds_several(value: object) -> TypeGuard[Iterable[object]]:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def as_progress(value: object) -> OnProgress:
    """A function that takes each `Progress`. None and False report nothing.

    True sends the reports to the logger "hulhe.progress", which shows them on standard error
    unless the program has set up logging itself.
    """
    if value is None or value is False:
        return silent
    if value is True:
        return logged()
    if not callable(value):
        raise wrong_type("progress", value, "a function that takes a Progress, or True or False")
    return value
