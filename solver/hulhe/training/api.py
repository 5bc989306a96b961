"""From a recipe to a strategy."""

import time
from importlib.metadata import version
from pathlib import Path

from hulhe.abstraction.betting import abstract_betting, translate
from hulhe.abstraction.buckets import Buckets
from hulhe.abstraction.building import adversary_recipe, build_buckets
from hulhe.abstraction.recipe import Recipe, load_recipe
from hulhe.cfr import full_width, sampled
from hulhe.cfr.base import Solver
from hulhe.cfr.coarsening import coarsen, entry_reach
from hulhe.cfr.mccfr import ExternalSampling
from hulhe.cfr.replicas import Replicated
from hulhe.cfr.restricted import Restricted, Restriction
from hulhe.engine.game_tree.blocks import Blocks, blocks_of
from hulhe.engine.game_tree.walker import compile_engine
from hulhe.game.catalog import GameLike
from hulhe.parallel.workers import ClusterLike, Workers
from hulhe.response.exploitability import Exploitability, exploitability
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.storage.files import PathLike, check_writable, is_file
from hulhe.storage.locking import sole_use
from hulhe.strategy.file import Contents
from hulhe.strategy.quantising import drop_rare_actions, quantise
from hulhe.strategy.table import Strategy
from hulhe.training import direct, plan
from hulhe.training.checkpoint import RunState, read_run_state, restore, resumable_run_state
from hulhe.training.loop import Training

_VERSION = version("hulhe")


def solve(
    recipe: PathLike | None = None,
    *,
    game: GameLike | None = None,
    method: str | None = None,
    minutes: float | None = None,
    iterations: int | None = None,
    target: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterLike = None,
    replicas: int | None = None,
    checkpoint: PathLike | None = None,
    resume: bool = False,
    progress: OnProgress = silent,
) -> Strategy:
    """Solve a recipe (`quick` by default), or with only `game`, that game with no abstraction.

    It stops at the first of `minutes` of solving, `iterations`, and an exploitability below
    `target` mbb/g; all count from the start of the run, across resumes. With a `checkpoint`
    path, the state is saved there regularly, on Ctrl-C and at the end.

    >>> solve(game="kuhn").ask("As", history="r")["call"] > 0.999
    True
    """
    given = load_recipe(recipe, game)
    settled = plan.complete(given, method, minutes, iterations, target, seed, replicas)
    with Workers(threads, cluster) as workers:
        kept = None if checkpoint is None else Path(checkpoint)
        return solve_recipe(settled, workers, progress, kept, resume)


def solve_recipe(
    recipe: Recipe,
    workers: Workers,
    progress: OnProgress,
    checkpoint: Path | None = None,
    resume: bool = False,
    restriction: Restriction | None = None,
) -> Strategy:
    """Solve a recipe whose method and stopping rule are settled."""
    if plan.is_direct(recipe):
        return _solve_directly(recipe, resume, workers, progress)
    plan.require_fit(recipe)
    with sole_use(checkpoint):
        return _iterate(recipe, checkpoint, resume, restriction, workers, progress)


def _solve_directly(
    recipe: Recipe, resume: bool, workers: Workers, progress: OnProgress
) -> Strategy:
    if resume:
        raise HulheError("The LP and PsOpti's models keep no checkpoint. Leave out --resume.")
    direct.check(recipe)
    plan.require_fit(recipe)
    buckets = build_buckets(recipe, workers, progress)
    start, cpu_start = time.perf_counter(), time.process_time()
    solved, notes = direct.solve_directly(recipe, buckets, progress)
    run_state = RunState({}, 0, time.perf_counter() - start, time.process_time() - cpu_start)
    strategy = _strategy(recipe, buckets, _without_rare_actions(recipe, solved), run_state)
    strategy.contents.provenance.update(notes)
    return strategy


def _iterate(
    recipe: Recipe,
    checkpoint: Path | None,
    resume: bool,
    restriction: Restriction | None,
    workers: Workers,
    progress: OnProgress,
) -> Strategy:
    identity = plan.identity(recipe) | (
        {"opponent or trust": restriction.digest} if restriction else {}
    )
    run_state = _starting_point(identity, checkpoint, resume)
    blocks, buckets = blocks_of(abstract_betting(recipe)), build_buckets(recipe, workers, progress)
    if restriction and buckets.is_lossless:  # an opponent who tells suits apart gives them meaning
        buckets = Buckets.lossless(recipe.game, restriction.model.buckets.symmetric)
    if run_state.identity.setdefault("buckets", buckets.digest()) != buckets.digest():
        raise HulheError(f"The checkpoint {checkpoint} was made with other buckets. Start anew.")
    adversary = None
    if recipe.adversary and recipe.method == "cfr-br" and not restriction:
        adversary = build_buckets(adversary_recipe(recipe), workers, progress)
    progress(Progress("Loading the engine", note="the first run compiles it, in half a minute"))
    compile_engine(blocks, recipe.game.deck())
    cpu_start = time.process_time()
    solver = (
        Restricted(recipe, buckets, blocks, workers, restriction)
        if restriction
        else _solver(recipe, buckets, adversary, blocks, workers)
    )
    if resume and checkpoint:
        restore(checkpoint, blocks, solver.state())
    else:
        run_state.cpu_seconds = time.process_time() - cpu_start
    measured: dict[int, Strategy] = {}
    threads = 1 if full_width.is_small(recipe.game, blocks) else workers.threads
    slow_to_measure = recipe.game.rounds > 2 and not buckets.is_lossless

    def so_far() -> Strategy:
        return _strategy(recipe, buckets, _average_play(recipe, blocks, solver), run_state)

    def measure() -> Exploitability:
        measured.clear()
        strategy = measured[run_state.iterations] = so_far()
        shown = progress if slow_to_measure else silent
        found = exploitability(strategy, threads=threads, cluster=workers.client, progress=shown)
        strategy.record(found.to_dict())
        return found

    Training(recipe, solver, blocks, run_state, checkpoint, workers, progress).run(measure)
    return measured.get(run_state.iterations) or so_far()


def _starting_point(identity: dict[str, str], checkpoint: Path | None, resume: bool) -> RunState:
    if checkpoint is None:
        if resume:
            raise HulheError("Resuming needs the path of the checkpoint.")
        return RunState(identity)
    check_writable(checkpoint)
    if resume:
        return resumable_run_state(checkpoint, identity)
    if is_file(checkpoint) and not read_run_state(checkpoint).finished:
        raise HulheError(
            f"{checkpoint} holds an unfinished run. Go on with --resume, "
            "or delete it, or choose another output."
        )
    return RunState(identity)


def _solver(
    recipe: Recipe, buckets: Buckets, adversary: Buckets | None, blocks: Blocks, workers: Workers
) -> Solver:
    method = recipe.method or ""
    if method in full_width.METHODS:
        return full_width.FullWidth(buckets, blocks, method, workers)
    if method == "mccfr":
        return ExternalSampling(buckets, blocks, recipe.seed, workers)
    solver = sampled.Sampled(recipe, buckets, blocks, workers, adversary)
    return Replicated(solver, workers) if workers.cluster or recipe.replicas > 1 else solver


def _without_rare_actions(recipe: Recipe, solved: list[Array]) -> list[Array]:
    for table, threshold in zip(solved, recipe.threshold, strict=False):
        drop_rare_actions(table, threshold)
    return solved


def _average_play(recipe: Recipe, blocks: Blocks, solver: Solver) -> list[Array]:
    solved = _without_rare_actions(recipe, solver.probabilities())
    if recipe.levels and recipe.method in sampled.METHODS:
        for r, (rules, table) in enumerate(zip(blocks.betting.rounds, solved, strict=True)):
            if r:  # the first round is tiny, and every hand goes through it
                reach = entry_reach(blocks, r, solver.state()["average"])
                coarsen(rules, table, reach, recipe.levels)
    return solved


def _strategy(
    recipe: Recipe, buckets: Buckets, solved: list[Array], run_state: RunState
) -> Strategy:
    tables = translate(recipe.game.betting, abstract_betting(recipe), solved)
    provenance = {
        "version": _VERSION,
        "method": recipe.method,
        "seed": recipe.seed,
        "iterations": run_state.iterations,
        "solve_seconds": run_state.solve_seconds,
        "cpu_seconds": run_state.cpu_seconds,
    }
    stored = [quantise(table, recipe.bits) for table in tables]
    return Strategy(
        recipe.name, Contents(buckets, stored, recipe.text, provenance, curve=run_state.curve)
    )
