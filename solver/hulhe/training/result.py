"""From solved probabilities to the strategy that a solve returns."""

from importlib.metadata import version
from typing import Any

from hulhe.abstraction.betting import translate
from hulhe.abstraction.buckets import Buckets
from hulhe.game.betting import Betting
from hulhe.recipe.options import Rounding
from hulhe.recipe.recipe import Recipe
from hulhe.runtime.arrays import Array
from hulhe.strategy.file import Contents
from hulhe.strategy.rounding import drop_rare_actions, quantise
from hulhe.strategy.table import Strategy
from hulhe.training.checkpoint import RunState

_VERSION = version("hulhe")


def apply_threshold(recipe: Recipe, solved: list[Array]) -> None:
    """Drop the actions that are rarer than the recipe's `threshold`."""
    for table, threshold in zip(solved, recipe.options(Rounding).threshold, strict=False):
        drop_rare_actions(table, threshold)


def as_strategy(
    recipe: Recipe,
    buckets: Buckets,
    betting: Betting,
    solved: list[Array],
    run_state: RunState,
    notes: dict[str, Any],
) -> Strategy:
    """A strategy for the real game, from [entry, decision, bucket, action] probabilities.

    Those are in some `betting`. `notes` name the method, and whatever else its provenance holds.
    """
    provenance = {
        "version": _VERSION,
        "seed": recipe.choices.seed,
        "iterations": run_state.iterations,
        "solve_seconds": run_state.solve_seconds,
        "cpu_seconds": run_state.cpu_seconds,
        **notes,
    }
    bits = recipe.options(Rounding).bits
    stored = [quantise(table, bits) for table in translate(recipe.game.betting, betting, solved)]
    curve = list(run_state.curve)
    return Strategy(recipe.name, Contents(buckets, stored, recipe.text, provenance, curve=curve))
