"""Turning a recipe and the caller's options into a full plan, or refusing before any work."""

import warnings
from typing import Any

from hulhe.abstraction.betting import abstract_betting
from hulhe.abstraction.building import planned_counts
from hulhe.abstraction.recipe import Recipe
from hulhe.cards.symmetry import count_orbits
from hulhe.cfr import full_width
from hulhe.cfr.base import RowKind, table_bytes
from hulhe.cfr.stopping import StopRule
from hulhe.engine.game_tree.blocks import blocks_of
from hulhe.game.acpc import format_definition
from hulhe.game.rules import Game
from hulhe.runtime.errors import HulheError
from hulhe.runtime.memory import require_memory
from hulhe.training.methods import METHODS, method_of

#: Default stopping rules. A small game goes on to where float32 begins to tell.
_SMALL_GAME_TARGET_MBB = 0.025
_TARGET_MBB = 1.0
_MOST_MINUTES = 30.0
_MOST_DIRECT_MINUTES = 60.0
_ABSTRACT_ITERATIONS = 2_000
_MOST_ITERATIONS = 200_000
#: An abstracted game with more boards than this is solved on sampled ones.
_MOST_FULL_WIDTH_BOARDS = 5_000
_LIMITS = ("minutes", "iterations", "target")
#: The recipe keys that every method reads.
_COMMON_KEYS = ("method", "minutes", "seed", "threshold", "bits", "models")


def is_direct(recipe: Recipe) -> bool:
    """Whether it is solved in one go, with no iterations to count and no checkpoint."""
    return method_of(recipe).build is None or recipe.direct.models is not None


def complete(recipe: Recipe, **options: Any) -> Recipe:
    """A recipe with its method and stopping rule settled.

    `options` replace its keys, except where they are None. Any limit replaces all of its limits.
    """
    given = {key: value for key, value in options.items() if value is not None}
    if any(key in given for key in _LIMITS):
        given = dict.fromkeys(_LIMITS) | given
    recipe = recipe.for_run(**given)
    if recipe.method is None:
        recipe = recipe.for_run(method=_default_method(recipe))
    method = method_of(recipe)
    if recipe.sampling.replicas > 1 and not method.samples_boards:
        able = " and ".join(sorted(name for name, row in METHODS.items() if row.samples_boards))
        raise HulheError(f"{method.name} has no replicas. Only {able} do.")
    if is_direct(recipe):
        if given.get("iterations") or given.get("target"):
            raise HulheError(
                "The LP and PsOpti's models take no iterations and no target, only minutes."
            )
        return recipe.for_run(minutes=recipe.minutes or _MOST_DIRECT_MINUTES)
    if (recipe.minutes, recipe.iterations, recipe.target) == (None, None, None):
        recipe = _with_default_rule(recipe)
    return recipe


def warn_of_ignored_keys(recipe: Recipe) -> None:
    """It is only a warning, since trying a shipped recipe with another method is common."""
    method = method_of(recipe)
    read = {*_COMMON_KEYS, *method.keys}
    if not is_direct(recipe):
        read |= set(_LIMITS)
    if recipe.direct.models:
        read.add("model_gap" if method.rule else "lp_solver")
    given = [*recipe.solver, *(["adversary"] if recipe.sampling.adversary else [])]
    if recipe.sampling.replicas == 1:  # that asks nothing of any method
        read.add("replicas")
    if ignored := [key for key in given if key not in read]:
        warnings.warn(f"The method {method.name} ignores {', '.join(ignored)}.", stacklevel=4)


def stop_rule(recipe: Recipe) -> StopRule:
    """A settled recipe's stopping rule. Its target is in mbb/g."""
    return StopRule(recipe.iterations, recipe.minutes and 60 * recipe.minutes, recipe.target)


def for_restricted(
    recipe: Recipe, minutes: float | None, iterations: int | None, seed: int
) -> Recipe:
    """The same for a response to an opponent, which has no exploitability to aim at."""
    recipe = complete(
        recipe.for_run(target=None), minutes=minutes, iterations=iterations, seed=seed
    )
    if recipe.target:
        return recipe.for_run(target=None, iterations=_ABSTRACT_ITERATIONS)
    return recipe


def has_many_boards(game: Game) -> bool:
    """Whether a game with card buckets is better solved on sampled boards."""
    return full_width.board_count(game) > _MOST_FULL_WIDTH_BOARDS


def _default_method(recipe: Recipe) -> str:
    if recipe.direct.lp_solver:
        return "lp"
    if has_many_boards(recipe.game) and not (recipe.is_lossless or recipe.direct.models):
        return "cfr-br"
    return "dcfr"


def _with_default_rule(recipe: Recipe) -> Recipe:
    recipe, betting = recipe.for_run(minutes=_MOST_MINUTES), abstract_betting(recipe)
    if iterations := method_of(recipe).default_iterations:
        return recipe.for_run(iterations=iterations)
    if not recipe.is_lossless or betting != recipe.game.betting:
        return recipe.for_run(iterations=_ABSTRACT_ITERATIONS)
    small = full_width.is_small(recipe.game, blocks_of(betting))
    target = _SMALL_GAME_TARGET_MBB if small else _TARGET_MBB
    return recipe.for_run(iterations=_MOST_ITERATIONS, target=target)


def information_sets(recipe: Recipe) -> int:
    """Buckets by decisions, over all rounds, in the game that is solved."""
    betting = abstract_betting(recipe)
    return sum(
        count * betting.entry_count(r) * len(betting.rounds[r].decisions)
        for r, count in enumerate(planned_counts(recipe))
    )


def memory_bytes(recipe: Recipe) -> int:
    """An estimate of the most memory that solving takes."""
    game, counts = recipe.game, planned_counts(recipe)
    blocks = blocks_of(abstract_betting(recipe))
    solver = 0 if is_direct(recipe) else method_of(recipe).table_bytes(recipe, blocks)
    bucket_tables = sum(
        4 * count_orbits(game.deck(), game.deals(r))
        if plan.cards == "lossless"
        else 2 * count_orbits(game.deck(), (game.board_size(r),))
        for r, plan in enumerate(recipe.cards)
    ) * len(game.deck().hands)
    # Writing the strategy, or measuring it, holds it twice over in the real game's betting.
    return solver + bucket_tables + 2 * table_bytes(blocks_of(game.betting), counts, RowKind.LEAVES)


def require_fit(recipe: Recipe) -> None:
    """Refuse a solve that will not fit in memory, naming what would."""
    method, remedy = method_of(recipe), "Use fewer buckets."
    if recipe.is_lossless:
        remedy = "Use a recipe with card buckets, such as quick, or a smaller game."
    elif method.rule:
        remedy = "Use a method that samples boards (cfr-br or pcs), or fewer buckets."
    require_memory(memory_bytes(recipe), f"Solving {recipe.name} by {method.name}", remedy)


def identity(recipe: Recipe) -> dict[str, str]:
    """All that decides the iterates. The stopping rule does not."""
    options = recipe.sampling
    # Named only when given, so that a checkpoint that does not know of them still resumes.
    tuning = {
        "keep_negative": options.keep_negative,
        "adversary_keep_negative": options.adversary_keep_negative,
        "regret_power": options.regret_power != 1 and str(options.regret_power),
        "choice of own_reach": options.own_reach,
        "choice of baselines": options.baselines,
        "blend": options.blend,
        "limps": options.limps,
        "lines": options.lines,
        "refine_at": options.refine_at,
        "start_iterations": options.start_iterations,
        "merging of replicas": options.replicas > 1 and (options.replicas, options.merge_every),
        "adversary": [
            (r, plan.cards, plan.buckets, plan.board_buckets) for r, plan in options.adversary
        ],
    }
    return {name: str(value) for name, value in tuning.items() if value} | {
        "game": format_definition(recipe.game) + recipe.game.ranking,
        "card abstraction": "; ".join(
            f"{plan.cards} {plan.buckets} {plan.recall} {plan.board_buckets}"
            for plan in recipe.cards
        ),
        "betting abstraction": "; ".join(f"{plan.cap} {plan.remove}" for plan in recipe.betting),
        "method": method_of(recipe).name,
        "seed": str(recipe.seed),
        "sample of boards": str(options.boards or (1,) * recipe.game.rounds),
    }
