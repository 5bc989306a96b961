"""How many float32 lanes a vector has."""

import os

from hulhe.runtime.errors import HulheError


def _width() -> int:
    asked = os.environ.get("HULHE_LANES", "").strip()
    if asked not in ("", "8", "16"):
        raise HulheError(f"HULHE_LANES is {asked!r}, but it must be 8 or 16.")
    return int(asked or 8)


WIDTH = _width()
