"""How long jobs tell their caller where they are."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Progress:
    """One report from a running job."""

    stage: str
    fraction: float | None = None  #: of the stage, from 0 to 1; None if the end is not known
    note: str = ""


OnProgress: TypeAlias = Callable[[Progress], None]


def silent(_: Progress) -> None:
    """Ignore a report."""
