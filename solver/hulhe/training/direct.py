"""The methods that have no iterations to count or resume: the LP, and PsOpti's models."""

import time
from typing import Any

import numpy as np

from hulhe.abstraction.fitter import build_seat_buckets, planned_counts
from hulhe.abstraction.seats import JointBuckets
from hulhe.lp.joint_probs import bucket_game
from hulhe.lp.program import require_sequence_form, solve_by_lp, solver_name
from hulhe.lp.psopti import PsOpti
from hulhe.parallel.workers import Workers
from hulhe.recipe.options import Direct, Rounding
from hulhe.recipe.recipe import Recipe
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress, Progress
from hulhe.strategy.table import Strategy
from hulhe.training.checkpoint import RunState
from hulhe.training.methods import method_of
from hulhe.training.result import apply_threshold, as_strategy

_MOST_MODEL_BUCKETS = 2_000


def check(recipe: Recipe) -> None:
    """Refuse, before any work, a recipe that these methods cannot solve."""
    options = recipe.options(Direct)
    solver_name(options.lp_solver)
    if options.models:
        _check_models(recipe, options.models)
    else:
        require_sequence_form(recipe)


def _check_models(recipe: Recipe, models: str) -> None:
    (first, second), counts = recipe.seats, planned_counts(recipe.seats[0])
    if first.cards != second.cards:
        raise HulheError("PsOpti's models need the same buckets in both seats.")
    recalls = [plan.recall for plan in first.cards[1:] if plan.cards != "lossless"]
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
    pre_flop = counts[0] * (counts[2] if models == "psopti2" else 1)
    if (most := max(pre_flop, counts[3])) > _MOST_MODEL_BUCKETS:
        raise HulheError(
            f"A PsOpti model would have {most:,} sequences of buckets, and the limit is "
            f"{_MOST_MODEL_BUCKETS:,}. Use fewer buckets."
        )


def solve_directly(recipe: Recipe, workers: Workers, progress: OnProgress) -> Strategy:
    """Solve a recipe that has passed `check`."""
    buckets = build_seat_buckets(recipe.seats, workers, progress)
    joint, method, options = JointBuckets.of(buckets), method_of(recipe), recipe.options(Direct)
    start, cpu_start, betting = time.perf_counter(), time.process_time(), recipe.betting
    notes: dict[str, Any] = {"method": method.name}
    if not method.rule:
        notes["lp_solver"] = solver_name(options.lp_solver)
    if options.models:
        models = PsOpti(recipe, buckets[0], betting, method.rule, progress)
        policy, elsewhere = models.probabilities(), models.cpu_seconds
        notes["model_gap_mbb"] = recipe.game.to_mbb(max(models.gaps))
    else:
        progress(Progress("Solving the LP"))
        game = bucket_game(buckets, betting)
        seconds = 60 * (recipe.choices.minutes or np.inf) - (time.perf_counter() - start)
        policy, value, elsewhere = solve_by_lp(game, seconds, notes["lp_solver"])
        if not any(recipe.options(Rounding).threshold):  # that would change the value
            notes["lp_value_chips"] = value
        game.reply_where_unreached(policy)
    solved = [table.astype(np.float32, copy=False) for table in policy]
    apply_threshold(recipe, solved)
    took = time.perf_counter() - start, time.process_time() - cpu_start + elsewhere
    solved = joint.tables(betting, solved, solved)
    return as_strategy(recipe, joint.buckets, betting, solved, RunState({}, 0, *took), notes)
