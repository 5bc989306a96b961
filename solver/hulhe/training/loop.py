"""Running an iterative solver: stopping rules, progress, checkpoints and Ctrl-C."""

import time
from collections.abc import Callable
from math import inf
from pathlib import Path

from hulhe.cfr.base import IterativeSolver
from hulhe.cfr.stopping import StopRule
from hulhe.response.exploitability import Exploitability
from hulhe.runtime.interrupts import deferred_interrupt
from hulhe.runtime.progress import Progress
from hulhe.training.checkpoint import RunState, write_checkpoint
from hulhe.training.curve import curve_point, next_check, next_point, thinned
from hulhe.training.methods import method_of
from hulhe.training.plan import stop_rule
from hulhe.training.problem import Problem, Run

_SECONDS_A_BATCH = 0.5
#: There the tables travel with each batch.
_SECONDS_A_BATCH_ON_A_CLUSTER = 90.0
#: The wait between checkpoints is a tenth of the run so far, within these bounds,
_SECONDS_BETWEEN_CHECKPOINTS = (1.0, 120.0)
#: unless writing them would then take more than this share of the time.
_CHECKPOINT_SHARE = 0.02


class Training:
    """One run of a solver, from where it has got to until a rule stops it."""

    def __init__(
        self,
        problem: Problem,
        solver: IterativeSolver,
        run_state: RunState,
        checkpoint: Path | None,
        run: Run,
        curve_points: int = 0,
    ) -> None:
        method, options = method_of(problem.recipe), problem.recipe.sampling
        self._solver, self._blocks, self._stop = solver, problem.blocks, stop_rule(problem.recipe)
        self._run_state, self._checkpoint, self._progress = run_state, checkpoint, run.progress
        self._first_check, self._curve_points = method.first_check, curve_points
        self._save_at = time.monotonic() + self._wait()
        self._batch, self._cpu_seconds = 8, run.workers.cpu_seconds
        travels = run.workers.cluster and method.samples_boards
        self._seconds_a_batch = _SECONDS_A_BATCH_ON_A_CLUSTER if travels else _SECONDS_A_BATCH
        #: Replicas merge at fixed iterations, so that a seed still fixes the result.
        self._stride = options.replicas * options.merge_every if options.replicas > 1 else 1

    def run(self, measure: Callable[[], Exploitability]) -> None:
        """Train. On Ctrl-C, write the checkpoint and then raise KeyboardInterrupt."""
        run_state, curve = self._run_state, self._run_state.curve
        run_state.finished = False
        try:
            while self._fraction_done() < 1 and not self._target_met():
                due = self._next_measure()
                self._advance_to(due)
                if run_state.iterations == due:
                    curve.append(curve_point(run_state, measure()))
            if self._curve_points:
                if not self._is_measured():
                    curve.append(curve_point(run_state, measure()))
                curve[:] = thinned(curve, self._curve_points)
        except KeyboardInterrupt:
            self._save()
            raise
        run_state.finished = True
        self._save()

    def step(self, count: int) -> None:
        """Run so many more iterations, whatever the recipe's stopping rule."""
        if count:
            self._stop = StopRule(self._run_state.iterations + count)
            self._advance_to(inf)

    def _next_measure(self) -> float:
        done, curve = self._run_state.iterations, self._run_state.curve
        point = next_point(self._stop, self._curve_points, done)
        if point < inf:  # a curve must not move the merges of replicas
            point = -(-point // self._stride) * self._stride
        return max(min(point, next_check(self._stop.target, self._first_check, curve)), done + 1)

    def _is_measured(self) -> bool:
        curve = self._run_state.curve
        return bool(curve) and curve[-1]["iterations"] == self._run_state.iterations

    def _target_met(self) -> bool:
        return self._is_measured() and self._stop.is_met(self._run_state.curve[-1]["high_mbb"])

    def _fraction_done(self) -> float:
        return self._stop.fraction_done(self._run_state.iterations, self._run_state.solve_seconds)

    def _advance_to(self, due: float) -> None:
        run_state, end = self._run_state, min(due, self._stop.iterations or inf)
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
        left = (self._stop.seconds or inf) - run_state.solve_seconds
        fitting = count * min(self._seconds_a_batch, left) / max(seconds, 1e-6)
        self._batch = max(1, int(min(16 * self._batch, fitting)))

    def _report(self) -> None:
        run_state, note = self._run_state, f"{self._run_state.iterations:,} iterations"
        if run_state.curve:
            note += f", last measured {run_state.curve[-1]['mbb']:.4g} mbb/g"
        fraction = None if self._stop.target else min(1.0, self._fraction_done())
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
