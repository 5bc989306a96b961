"""From a recipe to a strategy."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from hulhe.abstraction.building import build_buckets
from hulhe.abstraction.recipe import Recipe, RecipeLike, earlier_recipe, input_files, load_recipe
from hulhe.cfr import full_width
from hulhe.cfr.rules import RegretRule
from hulhe.game.catalog import GameLike, load_game
from hulhe.parallel.workers import ClusterLike, Workers
from hulhe.response.exploitability import Exploitability, exploitability
from hulhe.runtime.arguments import as_flag, as_optional_path, as_progress
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.progress import OnProgress, silent
from hulhe.storage.files import PathLike, check_output
from hulhe.storage.locking import sole_use
from hulhe.strategy.loading import StrategyLike, load
from hulhe.strategy.table import Strategy
from hulhe.training import direct, plan
from hulhe.training.checkpoint import (
    Checkpointing,
    RunState,
    restore,
    starting_point,
    was_written_by,
)
from hulhe.training.loop import Training
from hulhe.training.methods import method_of
from hulhe.training.problem import Problem, Run
from hulhe.training.setups import (
    Equilibrium,
    Setup,
    average_play,
    load_engine,
    without_rare_actions,
)

_MOST_CURVE_POINTS = 10_000


class Job(NamedTuple):
    """A solve whose arguments have been checked."""

    recipe: Recipe  #: with its method and stopping rule settled
    setup: Setup = Equilibrium()
    curve_points: int = 0
    inputs: tuple[object, ...] = ()  #: what it reads, as `check_output` takes them
    earlier: Recipe | None = None  #: the same before it was retuned, for a checkpoint of that time

    def check_outputs(self, paths: Iterable[Path | None]) -> None:
        """Refuse a path that cannot be written, or that is one of the inputs."""
        for path in filter(None, paths):
            check_output(path, *self.inputs)

    def check_size(self) -> None:
        """Refuse a job that its method or the memory cannot take."""
        if plan.is_direct(self.recipe):
            direct.check(self.recipe)
        plan.require_fit(self.recipe)


def plan_job(
    recipe: RecipeLike | None,
    game: GameLike | None,
    start: StrategyLike | None = None,
    curve: int | None = None,
    **options: object,
) -> Job:
    """Check what `solve` is given. `options` replace the recipe's keys, where not None."""
    source = start
    if start is not None and recipe is None and game is None:
        start = load(start)
        game = None if start.game == load_game("holdem") else start.game
    settled = plan.complete(load_recipe(recipe, game), **options)
    plan.warn_of_ignored_keys(settled)
    if plan.is_direct(settled) and (start is not None or curve is not None):
        raise HulheError(
            "The LP and PsOpti's models are solved in one go, so they take no start and no curve. "
            "Use a CFR method."
        )
    points = 0 if curve is None else whole_number("curve", curve, 1, _MOST_CURVE_POINTS)
    setup = Equilibrium(None if start is None else load(start, settled.game))
    inputs, earlier = (*input_files(settled), source), earlier_recipe(recipe, game)
    return Job(settled, setup, points, inputs, earlier and plan.complete(earlier, **options))


def solve(
    recipe: RecipeLike | None = None,
    *,
    game: GameLike | None = None,
    method: str | RegretRule | None = None,
    minutes: float | None = None,
    iterations: int | None = None,
    target: float | None = None,
    seed: int | None = None,
    start: StrategyLike | None = None,
    curve: int | None = None,
    lp_solver: str | None = None,
    threads: int | None = None,
    cluster: ClusterLike = None,
    replicas: int | None = None,
    checkpoint: PathLike | None = None,
    resume: bool = False,
    progress: OnProgress = silent,
) -> Strategy:
    """Solve a recipe, or a game with no abstraction.

    It stops at the first of `minutes`, `iterations` and `target`. Giving any of them replaces the
    recipe's stopping rule. All count from the start of the run, across resumes.

    Args:
        recipe: A `Recipe`, a shipped recipe's name or a TOML file. With no game either, `quick`.
        game: A `Game`, a name or an ACPC file. It replaces the recipe's game.
        method: A name from `hulhe list`, or a `RegretRule`. By default, one that suits the game.
        minutes: The most time to spend solving.
        iterations: The most iterations.
        target: An exploitability in the real game to get below, in mbb/g.
        seed: Picks the sampled cards.
        start: A strategy of the same game to start from, in any buckets. With no recipe or game,
            it gives the game.
        curve: Measure exploitability at so many points, for `info()["curve"]` and the report.
        lp_solver: `glop`, `pdlp` or `highs`, for the method `lp`.
        threads: How many threads to use. By default, all cores.
        cluster: A Dask scheduler's address, or a client.
        replicas: Copies of a sampled method's tables to train apart and merge.
        checkpoint: Where to save the state: regularly, on Ctrl-C and at the end.
        resume: Whether to go on from that checkpoint.
        progress: Called with each `Progress`. True logs them.

    Returns:
        The average strategy, for both seats.

    Raises:
        HulheError: If an argument is wrong, or the solve would not fit in memory.
        RunError: If the work could not be finished.

    >>> solve(game="kuhn").ask("As", history="r")["call"] > 0.999
    True
    """
    path, report = as_optional_path("checkpoint", checkpoint), as_progress(progress)
    checkpointing = Checkpointing(path, as_flag("resume", resume))
    job = plan_job(
        recipe,
        game,
        start,
        curve,
        method=method,
        minutes=minutes,
        iterations=iterations,
        target=target,
        seed=seed,
        replicas=replicas,
        lp_solver=lp_solver,
    )
    job.check_outputs([path])
    with Workers(threads, cluster) as workers:
        return run_job(job, Run(workers, report), checkpointing)


def run_job(job: Job, run: Run, checkpointing: Checkpointing | None = None) -> Strategy:
    """Solve, by iterations or in one go."""
    checkpointing = checkpointing or Checkpointing()
    if plan.is_direct(job.recipe):
        if checkpointing.resume:
            raise HulheError("The LP and PsOpti's models keep no checkpoint. Leave out --resume.")
        job.check_size()
        return _solve_directly(job.recipe, run)
    if job.earlier and was_written_by(
        plan.identity(job.earlier) | job.setup.identity(), checkpointing
    ):
        job = job._replace(recipe=job.earlier)
    job.check_size()
    with sole_use(checkpointing.path):
        return _iterate(job, run, checkpointing)


def _solve_directly(recipe: Recipe, run: Run) -> Strategy:
    problem = Problem(recipe, build_buckets(recipe, *run))
    start, cpu_start = time.perf_counter(), time.process_time()
    solved, notes = direct.solve_directly(problem, run.progress)
    run_state = RunState({}, 0, time.perf_counter() - start, time.process_time() - cpu_start)
    solved = without_rare_actions(recipe, solved)
    strategy = problem.strategy(solved, method_of(recipe).name, run_state)
    strategy.contents.provenance.update(notes)
    return strategy


def _iterate(job: Job, run: Run, checkpointing: Checkpointing) -> Strategy:
    recipe, path = job.recipe, checkpointing.path
    run_state = starting_point(plan.identity(recipe) | job.setup.identity(), checkpointing)
    problem = Problem(recipe, job.setup.buckets(recipe, run))
    digest = problem.buckets.digest()
    if run_state.identity.setdefault("buckets", digest) != digest:
        raise HulheError(f"The checkpoint {path} was made with other buckets. Start anew.")
    load_engine(problem, run)
    cpu_start = time.process_time()
    solver = job.setup.solver(problem, run)
    if checkpointing.resume and path:
        restore(path, problem.blocks, solver.state())
    else:
        run_state.cpu_seconds = time.process_time() - cpu_start
    measured: dict[int, Strategy] = {}
    threads = 1 if full_width.is_small(recipe.game, problem.blocks) else run.workers.threads
    is_slow_to_measure = recipe.game.rounds > 2 and not problem.buckets.is_lossless

    def so_far() -> Strategy:
        return problem.strategy(average_play(problem, solver), method_of(recipe).name, run_state)

    def measure() -> Exploitability:
        measured.clear()
        strategy = measured[run_state.iterations] = so_far()
        shown = run.progress if is_slow_to_measure else silent
        result = exploitability(
            strategy, threads=threads, cluster=run.workers.client, progress=shown
        )
        strategy.record(result.to_dict())
        return result

    Training(problem, solver, run_state, path, run, job.curve_points).run(measure)
    return measured.get(run_state.iterations) or so_far()
