"""Checkpoints: a solver's tables and where it had got to.

Tables are stored as [entry, bucket, row], so that any lane width can resume them. There is no
generator state to keep, because each iteration's cards follow from the seed and its number.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.walker import TableSet
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.parsing import require_kinds
from hulhe.storage.files import check_writable, is_file
from hulhe.storage.hdf5 import reading, writing
from hulhe.strategy.file import check_curve

FORMAT_VERSION = 1


class Checkpointing(NamedTuple):
    """Where a run is saved, and whether it goes on from there."""

    path: Path | None = None
    resume: bool = False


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


def resumable_run_state(path: Path, identity: dict[str, str]) -> RunState:
    """The run state of a checkpoint that the same run wrote."""
    if not is_file(path):
        raise HulheError(
            f"There is no checkpoint at {path} to resume. Leave out --resume to start."
        )
    run_state = read_run_state(path)
    for name in {**identity, **run_state.identity}:
        stored, wanted = run_state.identity.get(name), identity.get(name)
        if stored != wanted and name != "buckets":  # those are compared once they are built
            detail = f" ({stored}, not {wanted})" if name in ("method", "seed") else ""
            raise HulheError(
                f"The checkpoint {path} is from a run with another {name}{detail}. "
                "Give the options that it was started with, or another output."
            )
    return run_state


def was_written_by(identity: dict[str, str], checkpointing: Checkpointing) -> bool:
    """Whether there is a checkpoint to resume, from a run of exactly this identity."""
    path, resume = checkpointing
    if not (resume and path and is_file(path)):
        return False
    stored = read_run_state(path).identity
    return identity == {name: text for name, text in stored.items() if name != "buckets"}


def starting_point(identity: dict[str, str], checkpointing: Checkpointing) -> RunState:
    """The state of the run to resume, or a new one if no unfinished run would be lost."""
    path, resume = checkpointing
    if path is None:
        if resume:
            raise HulheError("Resuming needs the path of the checkpoint.")
        return RunState(identity)
    check_writable(path)
    if resume:
        return resumable_run_state(path, identity)
    if is_file(path) and not read_run_state(path).finished:
        raise HulheError(
            f"{path} holds an unfinished run. Go on with --resume, "
            "or delete it, or choose another output."
        )
    return RunState(identity)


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
