"""A solve's files: choosing their names so that nothing is lost, and filling them."""

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from hulhe.parallel.workers import ClusterLike
from hulhe.response.exploitability import exploitability
from hulhe.response.head_to_head import self_play_value
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress, Progress
from hulhe.storage.files import check_writable, is_file, numbered_paths
from hulhe.storage.locks import in_use, sole_use
from hulhe.strategy.table import Strategy
from hulhe.training.checkpoint import RunState
from hulhe.training.measures import curve_point

_SUFFIX = ".checkpoint"


def _beside(strategy: Path) -> Path:
    return strategy.with_name(strategy.name.removesuffix(".h5") + _SUFFIX)


@dataclass(frozen=True)
class Outputs:
    """Where a solve writes."""

    name: str
    given: Path | None  #: the only strategy file that may be replaced
    checkpoint: Path
    resume: bool

    @classmethod
    def choose(cls, name: str, given: Path | None, resume: bool) -> Self:
        """With no path given, start under a new name, or resume the latest run of this name."""
        if given is not None:
            check_writable(given)
            return cls(name, given, _beside(given), resume)
        if not resume:
            return cls(name, None, _beside(_unused(name)), resume)
        pattern = re.compile(rf"{re.escape(name)}(-\d+)?{_SUFFIX}")
        earlier = [Path(path.name) for path in Path().iterdir() if pattern.fullmatch(path.name)]
        if not earlier:
            raise HulheError(
                f"There is no {name}{_SUFFIX} in this folder to resume. "
                "Give the same -o as before, or leave out --resume to start."
            )
        return cls(name, None, max(earlier, key=lambda path: path.stat().st_mtime_ns), resume)

    def claimed(self) -> AbstractContextManager[None]:
        """Keep other runs away from these files."""
        return sole_use(self.checkpoint)

    def strategy(self) -> Path:
        """The path to write now: the one given, or one that does not exist."""
        own = self.checkpoint.with_suffix(".h5")
        return self.given or (_unused(self.name) if own.exists() else own)


def _unused(name: str) -> Path:
    return next(
        path
        for path in numbered_paths(name, ".h5")
        if not (path.exists() or _beside(path).exists() or in_use(_beside(path)))
    )


def measure_and_save(
    strategy: Strategy,
    outputs: Outputs,
    progress: OnProgress,
    threads: int | None,
    cluster: ClusterLike = None,
) -> dict[str, Any]:
    """Write a new strategy, with its measure."""
    provenance = strategy.contents.provenance
    try:
        if strategy.measured is None:
            measure = exploitability(strategy, threads=threads, cluster=cluster, progress=progress)
            strategy.record(measure.to_dict())
            run_state = RunState(
                {}, provenance["iterations"], cpu_seconds=provenance["cpu_seconds"]
            )
            strategy.contents.curve.append(curve_point(run_state, measure))
        chips, margin = provenance.get("lp_value_chips"), 0.0
        if chips is None:
            chips, margin = self_play_value(strategy, threads, progress)
    finally:  # the strategy is finished, whatever becomes of measuring it
        progress(Progress("Saving"))
        path = outputs.strategy()
        strategy.save(path)
    return {
        **(strategy.measured or {}),
        "file": str(path),
        "checkpoint": str(outputs.checkpoint)
        if provenance["iterations"] and is_file(outputs.checkpoint)
        else None,
        "method": provenance["method"],
        "iterations": provenance["iterations"],
        "solve_seconds": provenance["solve_seconds"],
        "model_gap_mbb": provenance.get("model_gap_mbb"),
        "lp_solver": provenance.get("lp_solver"),
        "adversary": provenance.get("adversary"),
        "curve": strategy.contents.curve,
        "value_chips": chips,
        "value_interval_chips": [chips - margin, chips + margin],
    }
