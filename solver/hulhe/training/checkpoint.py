"""Checkpoints: a solver's tables and where it had got to.

Tables are stored as [entry, bucket, row], so that any lane width can resume them. There is no
generator state to keep, because each iteration's cards follow from the seed and its number.

A checkpoint's *identity* records its recipe, so that the same run goes on from it. The names and
the text of its entries are part of the format.
"""

import json
import warnings
from ast import literal_eval
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from hulhe.abstraction.plans import Abstraction
from hulhe.cfr.tuning import Tuning
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.walker import TableSet
from hulhe.game.acpc import format_definition
from hulhe.recipe.recipe import Recipe
from hulhe.recipe.rounds import SHARED
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.keys import keys_of
from hulhe.runtime.parsing import require_kinds
from hulhe.storage.files import check_writable, is_file
from hulhe.storage.hdf5 import reading, writing
from hulhe.strategy.file import check_curve
from hulhe.training.methods import Method, adversary_plans

FORMAT_VERSION = 1
#: The entry of each tuning key.
_ENTRIES = {name: key.stored_as or name for name, key in keys_of(Tuning).items()}
#: Entries that a resumed run takes over, or has no use for. They need not match the recipe.
TUNING_ENTRIES = (*_ENTRIES.values(), "adversary", "merging of replicas")
#: A counter's checkpoint that lacks this entry was trained without the keys below.
TUNED_COUNTER = "tuning of the counter"
_EQUILIBRIUM_KEYS = ("regret_power", "baselines", "own_reach", "lines", "refine_at")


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


def identity(recipe: Recipe, method: Method) -> dict[str, str]:
    """All that decides the iterates, as text by name. The stopping rule does not."""
    first, second = (_abstraction_entries(seat) for seat in recipe.seats)
    own = {f"{name} for seat 1": text for name, text in second.items() if text != first[name]}
    return {
        "game": format_definition(recipe.game) + recipe.game.ranking,
        **first,
        **own,
        "method": method.name,
        "seed": str(recipe.choices.seed),
        **method.identity,
        **_tuning_entries(recipe, method),
    }


def _abstraction_entries(seat: Abstraction) -> dict[str, str]:
    return {
        "card abstraction": "; ".join(
            f"{plan.cards} {plan.buckets} {plan.recall} {plan.board_buckets}" for plan in seat.cards
        ),
        "betting abstraction": "; ".join(f"{plan.cap} {plan.remove}" for plan in seat.betting),
    }


def _tuning_entries(recipe: Recipe, method: Method) -> dict[str, str]:
    """A key at its default has no entry, but a run that samples always has one for its boards."""
    tuning, usual = vars(recipe.options(Tuning)), vars(Tuning())
    if method.samples_boards:
        tuning = tuning | {"boards": tuning["boards"] or (1,) * recipe.game.rounds}
    entries = {
        entry: str(tuning[name])
        for name, entry in _ENTRIES.items()
        if name in method.keys and tuning[name] != usual[name]
    }
    if "adversary" in method.keys and (plans := adversary_plans(recipe, method.samples_boards)):
        own = [(r, plan.cards, plan.buckets, plan.board_buckets) for r, plan in plans.items()]
        entries["adversary"] = str(own)
    return entries


def with_stored_tuning(recipe: Recipe, method: Method, stored: dict[str, str]) -> Recipe:
    """The recipe, tuned as the run of a checkpoint was. Its tables suit no other tuning."""
    if stored.get("method") != method.name or not ({"boards", "adversary"} & {*method.keys}):
        return recipe
    wanted = _tuning_entries(recipe, method)
    if method.is_counter and TUNED_COUNTER not in stored:
        unused = [_ENTRIES[name] for name in _EQUILIBRIUM_KEYS]
        stored = {entry: text for entry, text in stored.items() if entry not in unused}
    if wanted == {entry: stored[entry] for entry in TUNING_ENTRIES[:-1] if entry in stored}:
        return recipe
    try:
        tuning = {name: literal_eval(stored.get(at, "None")) for name, at in _ENTRIES.items()}
        own = {r: _card_keys(*plan) for r, *plan in literal_eval(stored.get("adversary", "[]"))}
    except (ValueError, SyntaxError, TypeError):
        raise HulheError("The checkpoint's record of its tuning is damaged.") from None
    rounds = recipe.rounds
    if "adversary" in method.keys and stored.get("adversary") != wanted.get("adversary"):
        for r, keys in enumerate(rounds[:-1]):
            keys["adversary"] = own.get(r, SHARED)
    warnings.warn("The run goes on with the tuning that its checkpoint began with.", stacklevel=2)
    return recipe.replace(rounds=rounds, **tuning)


def _card_keys(cards: str, buckets: tuple[int, ...], board_buckets: int) -> dict[str, Any]:
    if cards in ("lossless", "none"):
        return {"cards": cards}
    return {"cards": cards, "buckets": buckets, "board_buckets": board_buckets}
