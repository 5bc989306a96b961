"""What a solver works on, what it works with, and the strategy that it gives."""

from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import NamedTuple

from hulhe.abstraction.betting import abstract_betting, translate
from hulhe.abstraction.buckets import Buckets
from hulhe.abstraction.recipe import Recipe
from hulhe.engine.game_tree.blocks import Blocks, blocks_of
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.progress import OnProgress, silent
from hulhe.strategy.file import Contents
from hulhe.strategy.quantising import quantise
from hulhe.strategy.table import Strategy
from hulhe.training.checkpoint import RunState

_VERSION = version("hulhe")


class Run(NamedTuple):
    """Who does a job's work, and who hears how it goes."""

    workers: Workers
    progress: OnProgress = silent


@dataclass(frozen=True)
class Problem:
    """A settled recipe, with its buckets built."""

    recipe: Recipe
    buckets: Buckets

    @cached_property
    def blocks(self) -> Blocks:
        """The betting that is solved."""
        return blocks_of(abstract_betting(self.recipe))

    def strategy(self, solved: list[Array], method: str, run_state: RunState) -> Strategy:
        """A strategy for the real game, from [entry, decision, bucket, action] probabilities."""
        recipe = self.recipe
        tables = translate(recipe.game.betting, abstract_betting(recipe), solved)
        provenance = {
            "version": _VERSION,
            "method": method,
            "seed": recipe.seed,
            "iterations": run_state.iterations,
            "solve_seconds": run_state.solve_seconds,
            "cpu_seconds": run_state.cpu_seconds,
        }
        stored = [quantise(table, recipe.storage.bits) for table in tables]
        contents = Contents(self.buckets, stored, recipe.text, provenance, curve=run_state.curve)
        return Strategy(recipe.name, contents)
