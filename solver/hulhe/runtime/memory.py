"""Refusing, before it starts, a job that will not fit in memory."""

from functools import cache

import proclimits
import psutil

from hulhe.runtime.errors import HulheError


@cache  # reading it takes as long as solving a river
def memory_limit() -> int:
    """Bytes of memory in this machine, or what a container, SLURM or systemd allows, if less."""
    budget = proclimits.get_memory_budget()
    return budget.limit if budget else int(psutil.virtual_memory().total)


def readable_size(size: float) -> str:
    """A number of bytes, in the unit that suits it.

    >>> readable_size(1_500_000)
    '1.5 MB'
    """
    for unit in ("bytes", "kB", "MB", "GB", "TB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:,.1f} PB"


def require_memory(size: float, job: str, remedy: str) -> None:
    """Raise unless `size` bytes fit."""
    if size > (limit := memory_limit()):
        raise HulheError(
            f"{job} needs about {readable_size(size)} of memory, "
            f"but this machine has {readable_size(limit)}. {remedy}"
        )
