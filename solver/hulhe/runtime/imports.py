"""Importing a user's own code by its name, and libraries that only some features need."""

import importlib
import os
import re
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from hulhe.runtime.errors import HulheError


def names_code(name: str) -> bool:
    """Whether a name has the form `module:attribute`, and is not a file."""
    return bool(re.fullmatch(r"[\w.]{2,}:\w+", name)) and not os.path.exists(name)


def import_named(name: str, folder: Path | None = None) -> Any:
    """The object called `module:attribute`. `folder` and the current one are searched first."""
    module, _, attribute = name.partition(":")
    if not module or not attribute:
        raise HulheError(f"{name!r} does not name a function. Write it as module:function.")
    folders = [str(place.resolve()) for place in (folder, Path.cwd()) if place]
    sys.path[:0] = folders
    try:
        importlib.invalidate_caches()
        return getattr(importlib.import_module(module.removesuffix(".py")), attribute)
    except Exception as error:
        raise HulheError(f"Cannot load {name}: {describe(error)}.") from error
    finally:
        for place in folders:
            sys.path.remove(place)


def describe(error: BaseException) -> str:
    """An error in a user's code, on one line."""
    return " ".join(f"{type(error).__name__}: {error}".split())


def import_extra(module: str, extra: str) -> Any:
    """A module, or an error that names the extra which installs it."""
    try:
        return import_module(module)
    except ImportError:
        raise HulheError(
            f"This needs {module}, which is not installed. Run: pip install 'hulhe[{extra}]'"
        ) from None
