"""How a solve is set up: its buckets, and its solver with the tables that it starts from."""

from dataclasses import dataclass, replace
from typing import Protocol

from hulhe.abstraction.buckets import Buckets
from hulhe.abstraction.building import build_buckets
from hulhe.abstraction.recipe import Recipe
from hulhe.cfr.base import IterativeSolver
from hulhe.cfr.coarsening import coarsen, entry_reach
from hulhe.cfr.continuing import inertia_after, steered_pots
from hulhe.cfr.warm_start import project, warm_start
from hulhe.engine.game_tree.walker import compile_engine
from hulhe.response.exploitability import exploitability
from hulhe.runtime.arrays import Array
from hulhe.runtime.progress import Progress
from hulhe.strategy.quantising import drop_rare_actions
from hulhe.strategy.table import Strategy
from hulhe.training.checkpoint import RunState
from hulhe.training.methods import method_of
from hulhe.training.problem import Problem, Run


class Setup(Protocol):
    """What differs between an equilibrium and a counter-strategy."""

    def identity(self) -> dict[str, str]:
        """What decides the iterates besides the recipe, as text by name."""

    def buckets(self, recipe: Recipe, run: Run) -> Buckets:
        """The buckets to solve in."""

    def solver(self, problem: Problem, run: Run) -> IterativeSolver:
        """A solver before its first iteration."""


@dataclass(frozen=True)
class Equilibrium:
    """The recipe's own method, from nothing or from a strategy."""

    start: Strategy | None = None

    def identity(self) -> dict[str, str]:
        return {"start": self.start.digest} if self.start else {}

    def buckets(self, recipe: Recipe, run: Run) -> Buckets:
        return build_buckets(recipe, *run)

    def solver(self, problem: Problem, run: Run) -> IterativeSolver:
        method = method_of(problem.recipe)
        assert method.build, "the LP has no iterations"
        # A start replaces the coarse stages, and only a start can count for iterations.
        unused = "refine_at" if self.start else "start_iterations"
        problem = replace(problem, recipe=problem.recipe.for_run(**{unused: None}))
        solver = method.build(problem, run)
        if self.start:
            _start_from(self.start, problem, solver, run)
        return solver


def _start_from(start: Strategy, problem: Problem, solver: IterativeSolver, run: Run) -> None:
    method = method_of(problem.recipe)
    start.buckets.prepare(*run)
    run.progress(Progress("Reading the start", note=start.name))
    projections = project(start, problem.buckets, problem.blocks)
    options, units = problem.recipe.sampling, method.units(problem.recipe.game)
    if options.start_iterations and "start_iterations" in method.keys:
        projections = [
            part._replace(pots=steered_pots(problem.blocks.betting, r))
            for r, part in enumerate(projections)
        ]
        inertia = inertia_after(options.start_iterations)
    else:
        # It is measured as the solver will hold it: in fewer buckets, a good strategy may be poor.
        tables = [part.probabilities for part in projections]
        held = problem.strategy(tables, method.name, RunState({}))
        mbb = exploitability(
            held, threads=run.workers.threads, cluster=run.workers.client, progress=run.progress
        ).mbb
        inertia = method.inertia(mbb)
    if "regret_power" in method.keys:
        inertia = inertia.for_regret_power(options.regret_power)
    units = units._replace(by_own_reach=options.own_reach and "own_reach" in method.keys)
    warm_start(solver.state(), projections, problem.blocks, inertia, units)


def load_engine(problem: Problem, run: Run) -> None:
    """Compile or load the kernel now, so that no later timing includes it."""
    run.progress(Progress("Loading the engine", note="the first run compiles it, in half a minute"))
    compile_engine(problem.blocks, problem.recipe.game.deck())


def without_rare_actions(recipe: Recipe, solved: list[Array]) -> list[Array]:
    """The same tables, after the recipe's `threshold`."""
    for table, threshold in zip(solved, recipe.storage.threshold, strict=False):
        drop_rare_actions(table, threshold)
    return solved


def average_play(problem: Problem, solver: IterativeSolver) -> list[Array]:
    """A solver's average strategy, rounded as its recipe says."""
    recipe, blocks = problem.recipe, problem.blocks
    solved = without_rare_actions(recipe, solver.probabilities())
    if recipe.storage.levels and "levels" in method_of(recipe).keys:
        # The first round is left as it is: it is tiny, and every hand goes through it.
        for r in range(1, len(solved)):
            reach = entry_reach(blocks, r, solver.state()["average"])
            coarsen(blocks.betting.rounds[r], solved[r], reach, recipe.storage.levels)
    return solved
