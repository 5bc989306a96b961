"""Libraries that only some features need."""

from importlib import import_module
from typing import Any

from hulhe.runtime.errors import HulheError


def import_extra(module: str, extra: str) -> Any:
    """A module, or an error that names the extra which installs it."""
    try:
        return import_module(module)
    except ImportError:
        raise HulheError(
            f"This needs {module}, which is not installed. Run: pip install 'hulhe[{extra}]'"
        ) from None
