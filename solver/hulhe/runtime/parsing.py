"""Structured input, checked before anything relies on it."""

import re
import tomllib
from collections.abc import Callable, Mapping
from math import isfinite
from typing import Any

from hulhe.runtime.errors import HulheError

#: Python takes quadratic time over a very long number, and over a key of very many parts.
_TOO_LONG = re.compile(r"""(?<!\w)\d\w{500}|(?:\.[ \t]*+[\w"'-]++[ \t]*+){30}""")


def parse_toml(text: str, parse_float: Callable[[str], Any] = float) -> dict[str, Any]:
    """A TOML document's table, with each float made by `parse_float`.

    Raises:
        HulheError: The text is not valid TOML, or would take Python too long.
    """
    try:
        if _TOO_LONG.search(text):
            raise ValueError("a number or a key is too long")
        return tomllib.loads(text, parse_float=parse_float)
    except (ValueError, ArithmeticError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise HulheError(f"it is not valid TOML: {reason}.") from None


def require_kinds(what: str, values: Mapping[str, Any], kinds: Mapping[str, Any]) -> None:
    """Check the types of stored values.

    Args:
        what: What holds the values, for the message.
        values: By name.
        kinds: By name, a type or a list of them. A float may be whole, and must be finite.

    Raises:
        HulheError: A value is missing, or of another kind.
    """
    for name, kind in kinds.items():
        if not _is_of(kind, values.get(name)):
            raise HulheError(f"{name} in its {what} is missing or damaged")


def _is_of(kind: Any, value: Any) -> bool:
    if isinstance(kind, list):
        return isinstance(value, list) and len(value) == len(kind) and all(map(_is_of, kind, value))
    if kind is float:
        return isinstance(value, int | float) and isfinite(value)
    return isinstance(value, kind)
