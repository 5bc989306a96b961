"""The methods that have no iterations to count or resume: the LP, and PsOpti's models."""

from typing import Any

import numpy as np

from hulhe.abstraction.betting import abstract_betting
from hulhe.abstraction.building import planned_counts
from hulhe.abstraction.recipe import Recipe
from hulhe.cfr.full_width import board_count
from hulhe.lp import highs as lp
from hulhe.lp.psopti import PsOpti
from hulhe.lp.summing import bucket_game
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress, Progress
from hulhe.training.methods import method_of
from hulhe.training.problem import Problem

_MOST_HANDS_ON_BOARDS = 30_000_000
_MOST_MODEL_BUCKETS = 2_000


def check(recipe: Recipe) -> None:
    """Refuse, before any work, a recipe that these methods cannot solve."""
    counts, game = planned_counts(recipe), recipe.game
    forgets = [
        r
        for r, plan in enumerate(recipe.cards[1:], 1)
        if plan.cards != "lossless" and plan.recall != "perfect" and counts[r - 1] > 1
    ]
    if recipe.direct.models:
        _check_models(recipe, counts)
        return
    if forgets:
        raise HulheError(
            f"The LP needs perfect recall, but round {forgets[0] + 1} of {recipe.name} has "
            'imperfect recall. Set recall = "perfect" there, or use a CFR method.'
        )
    betting, hands = abstract_betting(recipe), len(game.deck().hands)
    rows = [count * betting.entry_count(r) for r, count in enumerate(counts)]
    actions = [sum(len(rules.actions(at)) for at in rules.decisions) for rules in betting.rounds]
    lp.require_size(int(np.dot(rows, actions)) // 2, lp.MOST_SEQUENCES, "sequences a seat")
    if recipe.cards[-1].cards == "lossless":
        lp.require_size(rows[-1] * hands // 2, lp.MOST_PAYOFFS, "or more payoffs")
    lp.require_size(board_count(game) * hands, _MOST_HANDS_ON_BOARDS, "hands on boards to add up")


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
    if recipe.direct.models:
        models = PsOpti(recipe, buckets, betting, method_of(recipe).rule, progress)
        return models.probabilities(), {"model_gap_mbb": recipe.game.to_mbb(max(models.gaps))}
    progress(Progress("Solving the LP"))
    seconds = 60 * (recipe.minutes or np.inf)
    policy, chips = lp.solve_by_lp(bucket_game(buckets, betting), seconds, recipe.direct.lp_solver)
    return [table.astype(np.float32) for table in policy], {"lp_value_chips": chips}
