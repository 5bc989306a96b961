"""The errors that hulhe raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Real


class HulheError(Exception):
    """Bad input. The message gives the cause, the value and the remedy, on one line."""


class RunError(HulheError):
    """The input was good, but the work could not be finished."""


def unknown(what: str, name: str, known: Iterable[str]) -> HulheError:
    """An error for a name that is not among the known ones, offering the nearest.

    >>> str(unknown("key", "bukets", ["buckets", "seed"]))
    "Unknown key 'bukets'. Did you mean 'buckets'? Known: buckets, seed."
    """
    names = {option.lower(): option for option in known}
    nearest = get_close_matches(name.lower(), names, n=1)
    hint = f" Did you mean {names[nearest[0]]!r}?" if nearest else ""
    return HulheError(f"Unknown {what} {name[:80]!r}.{hint} Known: {', '.join(names.values())}.")


def whole_number(name: str, value: object, least: int, most: int = 2**62) -> int:
    """`value` as an int, if it is a whole number within the bounds."""
    if isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) <= most:
        return int(value)
    bounds = f"of at least {least}" if most == 2**62 else f"from {least} to {most}"
    raise HulheError(f"{name} is {value!r}, but it must be a whole number {bounds}.")


def positive_number(name: str, value: object) -> float:
    """`value` as a float, if it is finite and above zero."""
    if isinstance(value, Real) and not isinstance(value, bool) and 0 < float(value) < float("inf"):
        return float(value)
    raise HulheError(f"{name} is {value!r}, but it must be a number above zero.")


def share(name: str, value: object, most: float = 1) -> float:
    """`value` as a float, if it is from zero to `most`."""
    if isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= most:
        return float(value)
    raise HulheError(f"{name} is {value!r}, but it must be a number from 0 to {most}.")


def one_of(what: str, value: object, options: tuple[str, ...]) -> str:
    """A name from a list, whatever its letter case."""
    if (name := str(value).strip().lower()) not in options:
        raise unknown(what, str(value), options)
    return name
