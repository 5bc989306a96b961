"""Running an iterative solver: stopping rules, progress, checkpoints and Ctrl-C."""

import time
from collections.abc import Callable
from math import ceil, inf, log
from pathlib import Path

from hulhe.abstraction.recipe import Recipe
from hulhe.cfr import sampled
from hulhe.cfr.base import Solver
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.parallel.workers import Workers
from hulhe.response.exploitability import Exploitability
from hulhe.runtime.interrupts import deferred_interrupt
from hulhe.runtime.progress import OnProgress, Progress
from hulhe.training.checkpoint import RunState, write_checkpoint

_SECONDS_A_BATCH = 0.5
#: There the tables travel with each batch.
_SECONDS_A_BATCH_ON_A_CLUSTER = 90.0
#: The wait between checkpoints is a tenth of the run so far, within these bounds,
_SECONDS_BETWEEN_CHECKPOINTS = (1.0, 120.0)
#: unless writing them would then take more than this share of the time.
_CHECKPOINT_SHARE = 0.02
_FIRST_CHECK = {"pcs": 2_000, "cfr-br": 2_000, "mccfr": 100_000}
_FIRST_FULL_WIDTH_CHECK = 64


def curve_point(run_state: RunState, measure: Exploitability) -> dict[str, float]:
    """One measure, as a point of the training curve."""
    return {
        "iterations": run_state.iterations,
        "cpu_seconds": run_state.cpu_seconds,
        "mbb": measure.mbb,
        "low_mbb": measure.interval_mbb[0],
        "high_mbb": measure.interval_mbb[1],
    }


def next_check(recipe: Recipe, curve: list[dict[str, float]]) -> float:
    """When to measure next: where the curve so far, taken as a power law, meets the target."""
    if recipe.target is None:
        return inf
    if not curve:
        return _FIRST_CHECK.get(recipe.method or "", _FIRST_FULL_WIDTH_CHECK)
    last, growth = curve[-1], 4.0
    if len(curve) > 1 and 0 < last["high_mbb"] < curve[0]["high_mbb"]:
        slope = log(curve[0]["high_mbb"] / last["high_mbb"]) / log(
            last["iterations"] / curve[0]["iterations"]
        )
        growth = 1.05 * (last["high_mbb"] / recipe.target) ** (1 / max(slope, 0.25))
    return ceil(last["iterations"] * min(max(growth, 1.15), 4.0))


class Training:
    """One run of a solver, from its standing until a rule stops it."""

    def __init__(
        self,
        recipe: Recipe,
        solver: Solver,
        blocks: Blocks,
        run_state: RunState,
        checkpoint: Path | None,
        workers: Workers,
        progress: OnProgress,
    ) -> None:
        self._recipe, self._solver, self._blocks = recipe, solver, blocks
        self._run_state, self._checkpoint, self._progress = run_state, checkpoint, progress
        self._save_at = time.monotonic() + self._wait()
        self._batch, self._cpu_seconds = 8, workers.cpu_seconds
        travels = workers.cluster and recipe.method in sampled.METHODS
        self._seconds_a_batch = _SECONDS_A_BATCH_ON_A_CLUSTER if travels else _SECONDS_A_BATCH
        #: Replicas merge at fixed iterations, so that a seed still fixes the result.
        self._stride = recipe.replicas * recipe.merge_every if recipe.replicas > 1 else 1

    def run(self, measure: Callable[[], Exploitability]) -> None:
        """Train. On Ctrl-C, write the checkpoint and then raise KeyboardInterrupt."""
        run_state = self._run_state
        run_state.finished = False
        try:
            while self._fraction_done() < 1 and not self._target_met():
                due = max(next_check(self._recipe, run_state.curve), run_state.iterations + 1)
                self._advance_to(due)
                if run_state.iterations == due:
                    run_state.curve.append(curve_point(run_state, measure()))
        except KeyboardInterrupt:
            self._save()
            raise
        run_state.finished = True
        self._save()

    def _target_met(self) -> bool:
        curve, target = self._run_state.curve, self._recipe.target
        return bool(
            target
            and curve
            and curve[-1]["iterations"] == self._run_state.iterations
            and curve[-1]["high_mbb"] < target
        )

    def _fraction_done(self) -> float:
        recipe, run_state = self._recipe, self._run_state
        return max(
            run_state.iterations / (recipe.iterations or inf),
            run_state.solve_seconds / (60 * (recipe.minutes or inf)),
        )

    def _advance_to(self, due: float) -> None:
        run_state, end = self._run_state, min(due, self._recipe.iterations or inf)
        with deferred_interrupt() as interrupted:
            while run_state.iterations < end and self._fraction_done() < 1:
                whole = max(1, self._batch // self._stride) * self._stride
                self._run_batch(int(min(whole, end - run_state.iterations)))
                if interrupted.is_set():
                    break
                if time.monotonic() >= self._save_at:
                    self._save()
                self._report()

    def _run_batch(self, count: int) -> None:
        run_state, start, cpu_start = self._run_state, time.perf_counter(), self._cpu_seconds()
        self._solver.advance(run_state.iterations, count)
        seconds = time.perf_counter() - start
        run_state.iterations += count
        run_state.solve_seconds += seconds
        run_state.cpu_seconds += self._cpu_seconds() - cpu_start
        left = 60 * (self._recipe.minutes or inf) - run_state.solve_seconds
        fitting = count * min(self._seconds_a_batch, left) / max(seconds, 1e-6)
        self._batch = max(1, int(min(16 * self._batch, fitting)))

    def _report(self) -> None:
        run_state, note = self._run_state, f"{self._run_state.iterations:,} iterations"
        if run_state.curve:
            note += f", last measured {run_state.curve[-1]['mbb']:.4g} mbb/g"
        fraction = None if self._recipe.target else min(1.0, self._fraction_done())
        self._progress(Progress("Solving", fraction, note))

    def _save(self) -> None:
        start = time.monotonic()
        if self._checkpoint:
            with deferred_interrupt():
                write_checkpoint(
                    self._checkpoint, self._run_state, self._blocks, self._solver.state()
                )
        took = time.monotonic() - start
        self._save_at = time.monotonic() + max(self._wait(), took / _CHECKPOINT_SHARE)

    def _wait(self) -> float:
        least, most = _SECONDS_BETWEEN_CHECKPOINTS
        return min(max(self._run_state.solve_seconds / 10, least), most)
