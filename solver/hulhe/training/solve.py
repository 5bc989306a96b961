"""From a recipe to a strategy."""

from hulhe.cfr.rules import RegretRule
from hulhe.game.catalog import GameLike
from hulhe.parallel.workers import ClusterLike, Workers
from hulhe.recipe.recipe import RecipeLike
from hulhe.runtime.arguments import as_flag, as_optional_path, as_progress
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress, silent
from hulhe.storage.files import PathLike, check_output
from hulhe.storage.locks import sole_use
from hulhe.strategy.loading import StrategyLike
from hulhe.strategy.table import Strategy
from hulhe.training import plan
from hulhe.training.direct import solve_directly
from hulhe.training.methods import method_of
from hulhe.training.solver import Solver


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
    resume = as_flag("resume", resume)
    limits = {"minutes": minutes, "iterations": iterations, "target": target}
    options = {"method": method, "seed": seed, "lp_solver": lp_solver, **limits}
    given, first = plan.load_inputs(recipe, game, start)
    settled = plan.settle(given, first, curve, path if resume else None, **options)
    plan.warn_of_ignored_keys(settled, method_of(settled))
    if path:
        check_output(path, *settled.input_files(), start)
    with Workers(threads, cluster) as workers:
        if not plan.is_direct(settled):
            with sole_use(path):
                return Solver.planned(settled, workers, report, first, path, resume).run(curve or 0)
        if resume:
            raise HulheError("The LP and PsOpti's models keep no checkpoint. Leave out --resume.")
        return solve_directly(settled, workers, report)
