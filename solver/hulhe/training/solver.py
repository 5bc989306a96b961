"""An iterative solve: its recipe, buckets, tables and checkpoint. `solve` steps one."""

import time
from collections.abc import Callable
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Self

from hulhe.abstraction.seats import JointBuckets
from hulhe.cards.deck import one_board
from hulhe.cfr import full_width
from hulhe.cfr.rules import RegretRule
from hulhe.cfr.stopping import StopRule, run_until
from hulhe.cfr.tables import current_probabilities, entry_reach
from hulhe.cfr.tuning import Tuning
from hulhe.cfr.warm_start import adversary_pots, project, warm_start, weight_after
from hulhe.engine.game_tree.walker import compile_engine
from hulhe.game.betting import ACTION_NAMES, ACTIONS
from hulhe.game.catalog import GameLike
from hulhe.jit.compile_clock import COMPILING
from hulhe.parallel.workers import Workers
from hulhe.recipe.options import Rounding
from hulhe.recipe.recipe import Recipe, RecipeLike
from hulhe.response.exploitability import Exploitability, exploitability
from hulhe.runtime.arguments import as_progress
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.interrupts import HeldInterrupts
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.strategy.loading import StrategyLike
from hulhe.strategy.query import read_hand, read_spot
from hulhe.strategy.ranges import history_of
from hulhe.strategy.rounding import coarsen
from hulhe.strategy.table import Strategy
from hulhe.training import measures, plan
from hulhe.training.checkpoint import (
    RunState,
    identity,
    require_same_run,
    restore,
    run_to_resume,
    with_stored_tuning,
    write_checkpoint,
)
from hulhe.training.compiling import LOADING, compiling_beside
from hulhe.training.methods import Method, Parts, adversary_note, method_of
from hulhe.training.result import apply_threshold, as_strategy

#: Between batches a run reports progress, and looks for Ctrl-C.
_SECONDS_A_BATCH = 0.5
#: There the tables travel with each batch.
_SECONDS_A_BATCH_ON_A_CLUSTER = 90.0
#: The wait between checkpoints is a tenth of the run so far, within these bounds,
_SECONDS_BETWEEN_CHECKPOINTS = (1.0, 120.0)
#: unless writing them would then take more than this share of the time.
_CHECKPOINT_SHARE = 0.02


class Solver:
    """An iterative solve, run a few iterations at a time.

    However the iterations are cut into steps, the result is that of `solve` for their total. A
    recipe's stopping rule is not used.

    Its public parts are `iterations`, `step`, `average`, `current` and `regrets`.

    Args:
        recipe: A `Recipe`, a shipped recipe's name or a TOML file. With no game either, `quick`.
        game: A `Game`, a name or an ACPC file. It replaces the recipe's game.
        method: A name from `hulhe list`, or a `RegretRule`. By default, one that suits the game.
        seed: Picks the sampled cards.
        start: A strategy of the same game to start from, in any buckets.
        threads: How many threads to use. By default, all cores.
        progress: Called with each `Progress`. True logs them.

    Raises:
        HulheError: If an argument is wrong, the method has no iterations, or the tables would not
            fit in memory.

    >>> solver = Solver(game="kuhn", method="cfr+")
    >>> solver.step(100)
    >>> solver
    <Solver of kuhn by cfr+, after 100 iterations>
    >>> solver.average().ask("As", history="r")["call"] > 0.999
    True
    """

    _is_sound = True

    def __init__(
        self,
        recipe: RecipeLike | None = None,
        *,
        game: GameLike | None = None,
        method: str | RegretRule | None = None,
        seed: int | None = None,
        start: StrategyLike | None = None,
        threads: int | None = None,
        progress: OnProgress = silent,
    ) -> None:
        given, start = plan.load_inputs(recipe, game, start)
        settled = plan.settle(given, start, method=method, seed=seed)
        if plan.is_direct(settled):
            raise HulheError("The LP and PsOpti's models have no iterations to step. Use solve.")
        plan.warn_of_ignored_keys(settled, method_of(settled))
        # The pool's threads end when this solver is collected.
        self._begin(settled, method_of, Workers(threads), as_progress(progress), start, None, False)

    @classmethod
    def planned(
        cls,
        recipe: Recipe,
        workers: Workers,
        progress: OnProgress,
        start: Strategy | None = None,
        checkpoint: Path | None = None,
        resume: bool = False,
        method_for: Callable[[Recipe], Method] = method_of,
    ) -> Self:
        """A solver for a recipe that `plan` has settled. A counter brings its own `method_for`."""
        solver = cls.__new__(cls)
        solver._begin(recipe, method_for, workers, progress, start, checkpoint, resume)
        return solver

    def __repr__(self) -> str:
        name, method = self._recipe.name, self._method.name
        return f"<Solver of {name} by {method}, after {self.iterations:,} iterations>"

    @property
    def iterations(self) -> int:
        """How many iterations have been run."""
        return self._run_state.iterations

    def step(self, iterations: int = 1) -> None:
        """Run more iterations. After Ctrl-C the solver is whole, and can go on.

        Args:
            iterations: How many. One iteration updates each seat once.

        Raises:
            HulheError: If that is not a whole number, or a rule of your own gives a wrong answer.
        """
        count = whole_number("iterations", iterations, 0)
        if not self._is_sound:
            raise HulheError("An earlier step failed part of the way through. Make a new Solver.")
        try:
            if count:
                self._run_until(StopRule(self.iterations + count))
        except Exception:
            self._is_sound = False
            raise

    def run(self, curve_points: int = 0) -> Strategy:
        """Step until the recipe says to stop. On Ctrl-C, the checkpoint is written first."""
        run_state, curve = self._run_state, self._run_state.curve
        run_state.finished, stop = False, plan.stop_rule(self._recipe)
        try:
            if not (self._is_measured() and stop.is_met(curve[-1]["high_mbb"])):
                self._run_until(stop, curve_points)
            if curve_points:
                if not self._is_measured():
                    self._measure()
                curve[:] = measures.thinned(curve, curve_points)
        except KeyboardInterrupt:
            if self._saved_after != self.iterations:
                self._save()
            raise
        run_state.finished = True
        self._save()
        strategy = self._measured or self.average()
        strategy.contents.curve = curve
        return strategy

    def average(self) -> Strategy:
        """The average strategy so far, which is the one that converges.

        Returns:
            A copy, rounded as the recipe says. Later steps do not change it.
        """
        solved, levels = self._tables.probabilities(), self._recipe.options(Rounding).levels
        apply_threshold(self._recipe, solved)
        # The first round is left as it is: it is tiny, and every hand goes through it.
        for r in range(1, len(solved)):
            if levels and "levels" in self._method.keys:
                reach = entry_reach(self._blocks, r, self._tables.state()["average"])
                coarsen(self._blocks.betting.rounds[r], solved[r], reach, levels)
        return self._strategy(solved, solved)

    def current(self) -> Strategy:
        """The strategy that the next iteration will play, by regret matching.

        Returns:
            A copy. Later steps do not change it.
        """
        solved = current_probabilities(self._blocks, self._tables.state(), self._workers)
        return self._strategy(solved, solved)

    def regrets(self, hand: str, board: str = "", history: str = "") -> dict[str, float]:
        """The cumulative counterfactual regrets of the player who is to act.

        They are those of the hand's whole bucket: with no abstraction, the sum over the hands and
        boards that differ only in their suits' names. They are as the method has weighted and
        discounted them, and include the probability of the deal.

        Args:
            hand: The player's cards, such as `AhKh`.
            board: The board in dealing order, such as `2c7dJs`.
            history: The betting so far, such as `rc/c`.

        Returns:
            Chips, for each of `fold`, `call` and `raise` that is legal.

        Raises:
            HulheError: If the cards or the history are wrong, or the recipe leaves that line out.
        """
        game, blocks = self._recipe.game, self._blocks
        cards, place = read_spot(game, board, history)
        held, whole = read_hand(game, hand, cards), history_of(game.betting, place)
        try:
            place = blocks.betting.locate(whole)
        except HulheError:
            raise HulheError(
                f"The recipe leaves out the betting {whole!r}, so it has no regrets."
            ) from None
        rules, treeplex = (
            blocks.betting.rounds[place.round],
            blocks.treeplex(place.round, place.seat),
        )
        decision = rules.decisions[place.decision]
        bucket = self._buckets[place.seat].of(place.round, one_board(cards))[0, held]
        block, lane = (axis[place.entry] for axis in blocks.positions(place.round))
        rows = self._tables.state()["regret"][place.round, place.seat][block, bucket, :, lane]
        unit = self._method.units(game).regret
        return {
            name: float(rows[treeplex.sequences.index(decision + action)]) / unit
            for action, name in zip(ACTIONS, ACTION_NAMES, strict=True)
            if action in rules.actions(decision)
        }

    def _begin(
        self,
        recipe: Recipe,
        method_for: Callable[[Recipe], Method],
        workers: Workers,
        progress: OnProgress,
        start: Strategy | None,
        checkpoint: Path | None,
        resume: bool,
    ) -> None:
        self._workers, self._progress, self._checkpoint = workers, progress, checkpoint
        if stored := run_to_resume(checkpoint, resume):
            recipe = with_stored_tuning(recipe, method_for(recipe), stored.identity)
        self._recipe, self._method = recipe, method_for(recipe)
        own = identity(recipe, self._method) | ({"start": start.digest} if start else {})
        if stored:
            require_same_run(checkpoint, stored.identity, own)
        self._blocks = self._method.blocks(recipe)
        with compiling_beside(recipe.game, self._blocks, workers.threads, progress) as report:
            self._buckets = self._method.buckets(recipe.seats, workers, report)
        self._joint = JointBuckets.of(self._buckets)
        own["buckets"] = self._joint.buckets.digest()
        if stored and stored.identity.get("buckets") != own["buckets"]:
            raise HulheError(
                f"The checkpoint {checkpoint} was made with other buckets. Start anew."
            )
        self._run_state = replace(stored, identity=own) if stored else RunState(own)
        progress(LOADING)
        compile_engine(self._blocks, recipe.game.deck())
        _, cpu_start = self._clocks()
        self._make_tables(start, is_resumed=stored is not None)
        if stored and checkpoint:
            restore(checkpoint, self._blocks, self._tables.state())
        else:
            self._run_state.cpu_seconds = self._clocks()[1] - cpu_start
        self._batch = 8
        self._save_at, self._saved_after = time.monotonic() + self._wait(), -1
        #: The average, if it has been measured since the last iteration.
        self._measured: Strategy | None = None

    def _make_tables(self, start: Strategy | None, is_resumed: bool) -> None:
        assert self._method.build, "the LP has no iterations"
        # A start replaces the coarse stages, and only a start can count for iterations.
        recipe = self._recipe.for_run(**{"refine_at" if start else "start_iterations": None})
        parts = Parts(recipe, self._buckets, self._blocks, self._workers, self._progress)
        self._tables = self._method.build(parts)
        if start and not is_resumed:
            self._start_from(start)

    def _start_from(self, start: Strategy) -> None:
        method, blocks, workers = self._method, self._blocks, self._workers
        start.buckets.prepare(workers, self._progress)
        self._progress(Progress("Reading the start", note=start.name))
        projected = {own: project(start, own, blocks) for own in dict.fromkeys(self._buckets)}
        by_seat = [projected[own] for own in self._buckets]
        unread = dict.fromkeys(self._recipe.solver.keys() - method.keys)
        tuning = self._recipe.for_run(**unread).options(Tuning)
        if tuning.start_iterations:
            pots = [adversary_pots(blocks.betting, r) for r in range(start.game.rounds)]
            by_seat = [
                [part._replace(pots=pots[r]) for r, part in enumerate(own)] for own in by_seat
            ]
            weight = weight_after(tuning.start_iterations)
        else:
            # It is measured as the solver will hold it: in fewer buckets, a good start may be poor.
            held = self._strategy(*([part.probabilities for part in own] for own in by_seat))
            weight = method.start_weight(self._exploitability(held, self._progress).mbb)
        weight = weight.for_regret_power(tuning.regret_power)
        units = method.units(start.game)._replace(by_own_reach=tuning.own_reach)
        for seat, projections in enumerate(by_seat):
            warm_start(self._tables.state(), seat, projections, blocks, weight, units)

    def _strategy(self, first: list[Array], second: list[Array]) -> Strategy:
        """From the tables that hold seat 0's play, and those that hold seat 1's."""
        recipe, betting, notes = self._recipe, self._blocks.betting, {"method": self._method.name}
        if "adversary" in self._method.keys:
            notes["adversary"] = adversary_note(recipe, self._method)
        solved, so_far = self._joint.tables(betting, first, second), self._run_state
        return as_strategy(recipe, self._joint.buckets, betting, solved, so_far, notes)

    def _run_until(self, stop: StopRule, curve_points: int = 0) -> None:
        run_state = self._run_state

        def next_check(done: int) -> float:
            point = measures.next_point(stop, curve_points, done)
            check = measures.next_check(stop.target, self._method.first_check, run_state.curve)
            return max(min(point, check), done + 1)

        def advance(done: int, limit: float) -> int:
            with HeldInterrupts() as interrupts:
                self._run_batch(int(min(self._batch, limit - done)), stop)
                if interrupts.is_pending or time.monotonic() >= self._save_at:
                    self._save()
            self._report(stop)
            return run_state.iterations

        done, seconds = self.iterations, lambda: run_state.solve_seconds
        run_until(stop, advance, self._measure, next_check, done, seconds)

    def _run_batch(self, count: int, stop: StopRule) -> None:
        run_state, workers, self._measured = self._run_state, self._workers, None
        start = self._clocks()
        self._tables.advance(run_state.iterations, count)
        seconds, cpu_seconds = (now - then for now, then in zip(self._clocks(), start, strict=True))
        run_state.iterations += count
        run_state.solve_seconds += seconds
        run_state.cpu_seconds += cpu_seconds
        travels = workers.cluster and self._method.samples_boards
        usual = _SECONDS_A_BATCH_ON_A_CLUSTER if travels else _SECONDS_A_BATCH
        left = (stop.seconds or inf) - run_state.solve_seconds
        fitting = count * min(usual, left) / max(seconds, 1e-6)
        self._batch = max(1, int(min(16 * self._batch, fitting)))

    def _clocks(self) -> tuple[float, float]:
        """The time and the CPU time, which both stand still while a kernel compiles."""
        cpu_seconds = self._workers.cpu_seconds() - COMPILING.cpu_seconds
        return time.perf_counter() - COMPILING.seconds, cpu_seconds

    def _report(self, stop: StopRule) -> None:
        run_state, note = self._run_state, f"{self.iterations:,} iterations"
        if run_state.curve:
            note += f", last measured {run_state.curve[-1]['mbb']:.4g} mbb/g"
        fraction = min(1.0, stop.fraction_done(self.iterations, run_state.solve_seconds))
        self._progress(Progress("Solving", None if stop.target else fraction, note))

    def _is_measured(self) -> bool:
        curve = self._run_state.curve
        return bool(curve) and curve[-1]["iterations"] == self.iterations

    def _measure(self) -> float:
        """Add a point to the curve, and return the top of its interval."""
        is_slow = self._recipe.game.rounds > 2 and not self._recipe.is_lossless
        strategy = self.average()
        measure = self._exploitability(strategy, self._progress if is_slow else silent)
        strategy.record(measure.to_dict())
        self._run_state.curve.append(measures.curve_point(self._run_state, measure))
        self._measured = strategy
        return measure.interval_mbb[1]

    def _exploitability(self, strategy: Strategy, progress: OnProgress) -> Exploitability:
        workers = self._workers
        threads = 1 if full_width.is_small(strategy.game, self._blocks) else workers.threads
        return exploitability(strategy, threads=threads, cluster=workers.client, progress=progress)

    def _save(self) -> None:
        start = time.monotonic()
        if self._checkpoint:
            write_checkpoint(self._checkpoint, self._run_state, self._blocks, self._tables.state())
        took, self._saved_after = time.monotonic() - start, self.iterations
        self._save_at = time.monotonic() + max(self._wait(), took / _CHECKPOINT_SHARE)

    def _wait(self) -> float:
        least, most = _SECONDS_BETWEEN_CHECKPOINTS
        return min(max(self._run_state.solve_seconds / 10, least), most)
