"""How long jobs tell their caller where they are."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

_SECONDS_BETWEEN_LINES = 5


@dataclass(frozen=True)
class Progress:
    """One report from a running job.

    Attributes:
        stage: What the job is doing, in a few words.
        fraction: How much of the stage is done, from 0 to 1, or None if its end is not known.
        note: The latest figures, as text.
    """

    stage: str
    fraction: float | None = None
    note: str = ""


OnProgress: TypeAlias = Callable[[Progress], None]


def silent(_: Progress) -> None:
    """Ignore a report."""


def logged() -> OnProgress:
    """Log a line when a stage starts, and then one every few seconds."""
    logger = logging.getLogger("hulhe.progress")
    logger.setLevel(logging.INFO)
    if not logger.hasHandlers():
        logger.addHandler(logging.StreamHandler())
    stage, due = None, 0.0

    def log(report: Progress) -> None:
        nonlocal stage, due
        if report.stage == stage and time.monotonic() < due:
            return
        stage, due = report.stage, time.monotonic() + _SECONDS_BETWEEN_LINES
        done = "" if report.fraction is None else f"{report.fraction:.0%}"
        logger.info("%s", " ".join(filter(None, [report.stage, done, report.note])))

    return log
