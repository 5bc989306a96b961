"""Checkpoints: a solver's tables and where it had got to.

Tables are stored as [entry, bucket, row], so that any lane width can resume them. There is no
generator state to keep, because each iteration's cards follow from the seed and its number.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.walker import TableSet
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.parsing import require_kinds
from hulhe.storage.files import check_writable, is_file
from hulhe.storage.hdf5 import reading, writing
from hulhe.strategy.file import check_curve
from hulhe.training.identity import TUNED_COUNTER, TUNING_ENTRIES

FORMAT_VERSION = 1


@dataclass
class RunState:
    """Where a run has got to."""

    #: What must be the same for a run to go on, as text by name.
    identity: dict[str, str]
    iterations: int = 0
    solve_seconds: float = 0.0
    cpu_seconds: float = 0.0
    finished: bool = False
    curve: list[dict[str, float]] = field(default_factory=list)


def write_checkpoint(
    path: Path, run_state: RunState, blocks: Blocks, state: dict[str, TableSet]
) -> None:
    """Replace the checkpoint, only once the new one is whole."""
    with writing(path, "checkpoint", FORMAT_VERSION) as file:
        file["standing"] = json.dumps(asdict(run_state))
        for name, tables in state.items():
            for (round_, seat), table in tables.items():
                by_entry = blocks.to_entries(round_, table)
                chunk = (1, min(by_entry.shape[1], 16_384), by_entry.shape[2])
                file.create_dataset(
                    f"{name}/{round_}/{seat}", data=by_entry, chunks=chunk, fletcher32=True
                )


def read_run_state(path: Path) -> RunState:
    """Where a checkpoint's run has got to, without its tables."""
    with reading(path, "checkpoint", FORMAT_VERSION) as file:
        stored = json.loads(file["standing"].asstr()[()])
        require_kinds("standing", stored, {k: type(kind) for k, kind in vars(RunState({})).items()})
        whole_number("its count of iterations", stored["iterations"], 0)
        check_curve(stored["curve"])
        return RunState(**stored)


def run_to_resume(path: Path | None, resume: bool) -> RunState | None:
    """The state of the run to go on with, or None for a new one that loses no unfinished run."""
    if path is None:
        if resume:
            raise HulheError("Resuming needs the path of the checkpoint.")
        return None
    check_writable(path)
    if resume and not is_file(path):
        raise HulheError(
            f"There is no checkpoint at {path} to resume. Leave out --resume to start."
        )
    if resume:
        return read_run_state(path)
    if is_file(path) and not read_run_state(path).finished:
        raise HulheError(
            f"{path} holds an unfinished run. Go on with --resume, "
            "or delete it, or choose another output."
        )
    return None


def require_same_run(path: Path | None, stored: dict[str, str], wanted: dict[str, str]) -> None:
    """Refuse a checkpoint whose identity differs in anything but its tuning."""
    for name in {**wanted, **stored}:
        ours, theirs = wanted.get(name), stored.get(name)
        # The buckets themselves are compared once they are built.
        if ours != theirs and name not in (*TUNING_ENTRIES, TUNED_COUNTER, "buckets"):
            detail = f" ({theirs}, not {ours})" if name in ("method", "seed") else ""
            raise HulheError(
                f"The checkpoint {path} is from a run with another {name}{detail}. "
                "Give the options that it was started with, or another output."
            )


def restore(path: Path, blocks: Blocks, state: dict[str, TableSet]) -> None:
    """Fill a solver's tables from a checkpoint."""
    with reading(path, "checkpoint", FORMAT_VERSION) as file:
        for name, tables in state.items():
            for (round_, seat), table in tables.items():
                block, lane = blocks.positions(round_)
                stored = file[f"{name}/{round_}/{seat}"][()]
                fits = stored.shape == (len(block), *table.shape[1:-1])
                if not (
                    fits
                    and np.isfinite(stored).all()
                    and (name != "average" or stored.min(initial=0) >= 0)
                ):
                    raise HulheError(f"its table {name}/{round_}/{seat} is damaged")
                table[block, ..., lane] = stored
