"""The methods that have no iterations to count or resume: the LP, and PsOpti's models."""

import time
from typing import Any

import numpy as np

from hulhe.abstraction.betting import abstract_betting
from hulhe.abstraction.building import planned_counts
from hulhe.abstraction.recipe import Recipe
from hulhe.lp.limits import require_sequence_form
from hulhe.lp.psopti import PsOpti
from hulhe.lp.solving import solve_by_lp, solver_name
from hulhe.lp.summing import bucket_game
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress, Progress
from hulhe.training.methods import method_of
from hulhe.training.problem import Problem

_MOST_MODEL_BUCKETS = 2_000


def check(recipe: Recipe) -> None:
    """Refuse, before any work, a recipe that these methods cannot solve."""
    solver_name(recipe.direct.lp_solver)
    if recipe.direct.models:
        _check_models(recipe, planned_counts(recipe))
    else:
        require_sequence_form(recipe)


def _check_models(recipe: Recipe, counts: list[int]) -> None:
    recalls = [plan.recall for plan in recipe.cards[1:] if plan.cards != "lossless"]
    if recalls != ["imperfect", "perfect", "perfect"]:
        raise HulheError(
            "PsOpti's models need four rounds, with buckets in the last three: "
            'recall = "imperfect" in the second, and "perfect" in the third and the fourth.'
        )
    if (method := method_of(recipe)).build and not method.rule:
        raise HulheError(
            f"PsOpti's models are solved by lp or by a regret rule such as dcfr, not by "
            f"{method.name}."
        )
    pre_flop = counts[0] * (counts[2] if recipe.direct.models == "psopti2" else 1)
    if (most := max(pre_flop, counts[3])) > _MOST_MODEL_BUCKETS:
        raise HulheError(
            f"A PsOpti model would have {most:,} sequences of buckets, and the limit is "
            f"{_MOST_MODEL_BUCKETS:,}. Use fewer buckets."
        )


def solve_directly(problem: Problem, progress: OnProgress) -> tuple[list[Array], dict[str, Any]]:
    """Probabilities in the recipe's betting, and what to record about them."""
    recipe, buckets, betting = problem.recipe, problem.buckets, abstract_betting(problem.recipe)
    rule, start, cpu_start = method_of(recipe).rule, time.monotonic(), time.process_time()
    notes: dict[str, Any] = {} if rule else {"lp_solver": solver_name(recipe.direct.lp_solver)}
    if recipe.direct.models:
        models = PsOpti(recipe, buckets, betting, rule, progress)
        policy, elsewhere = models.probabilities(), models.cpu_seconds
        notes["model_gap_mbb"] = recipe.game.to_mbb(max(models.gaps))
    else:
        progress(Progress("Solving the LP"))
        game = bucket_game(buckets, betting)
        seconds = 60 * (recipe.minutes or np.inf) - (time.monotonic() - start)
        policy, notes["lp_value_chips"], elsewhere = solve_by_lp(game, seconds, notes["lp_solver"])
    notes["cpu_seconds"] = time.process_time() - cpu_start + elsewhere
    return [table.astype(np.float32, copy=False) for table in policy], notes
