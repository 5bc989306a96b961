"""Turning a recipe and the caller's options into a full plan, or refusing before any work."""

import warnings
from pathlib import Path
from typing import Any

from hulhe.abstraction.fitter import planned_counts
from hulhe.cards.symmetry import count_orbits
from hulhe.cfr import full_width
from hulhe.cfr.rules import DCFR, RULES, exponents_of
from hulhe.cfr.stopping import StopRule
from hulhe.cfr.tables import RowKind, table_bytes
from hulhe.engine.game_tree.blocks import blocks_of
from hulhe.game.catalog import GAMES, GameLike
from hulhe.game.rules import Game
from hulhe.recipe.options import LIMITS, Direct
from hulhe.recipe.recipe import Recipe, RecipeLike, load_recipe
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.memory import require_memory
from hulhe.strategy.loading import StrategyLike, load
from hulhe.strategy.table import Strategy
from hulhe.training import direct
from hulhe.training.checkpoint import run_to_resume
from hulhe.training.methods import Method, method_of, planned_rows

#: Default stopping rules. A small game goes on to where float32 begins to tell.
_SMALL_GAME_TARGET_MBB = 0.025
_TARGET_MBB = 1.0
_MOST_MINUTES = 30.0
_MOST_DIRECT_MINUTES = 60.0
_ABSTRACT_ITERATIONS = 2_000
_MOST_ITERATIONS = 200_000
_MOST_CURVE_POINTS = 10_000
#: An abstracted game with more boards than this is solved on sampled ones.
_MOST_FULL_WIDTH_BOARDS = 5_000
#: The recipe keys that every method reads.
_COMMON_KEYS = ("method", "minutes", "seed", "threshold", "bits", "models")


def load_inputs(
    recipe: RecipeLike | None, game: GameLike | None, start: StrategyLike | None
) -> tuple[Recipe, Strategy | None]:
    """The recipe as given, and the start. With no recipe or game, the start gives the game."""
    if start is not None and recipe is None and game is None:
        start = load(start)
        game = None if start.game == GAMES["holdem"] else start.game
    given = load_recipe(recipe, game)
    return given, None if start is None else load(start, given.game)


def settle(
    given: Recipe,
    start: Strategy | None,
    curve: int | None = None,
    resumed: Path | None = None,
    **options: Any,
) -> Recipe:
    """The complete recipe of a solve that its method and the memory can take.

    The regret rule of a `resumed` checkpoint takes the place of a default rule.
    """
    settled = complete(given, **options)
    is_default = given.choices.method is None and options.get("method") is None
    if resumed and is_default and settled.choices.method in RULES and not is_direct(settled):
        run = run_to_resume(resumed, resume=True)
        if run and (rule := run.identity.get("method")) in RULES:
            settled = settled.for_run(method=rule)
    if curve is not None:
        whole_number("curve", curve, 1, _MOST_CURVE_POINTS)
    if is_direct(settled):
        if start is not None or curve:
            raise HulheError(
                "The LP and PsOpti's models are solved in one go, so they take no start and no "
                "curve. Use a CFR method."
            )
        direct.check(settled)
    require_fit(settled, method_of(settled))
    return settled


def is_direct(recipe: Recipe) -> bool:
    """Whether it is solved in one go, with no iterations to count and no checkpoint."""
    return method_of(recipe).build is None or "models" in recipe.solver


def complete(recipe: Recipe, **options: Any) -> Recipe:
    """A recipe with its method and stopping rule settled.

    `options` replace its keys, except where they are None. Any limit replaces all of its limits.
    """
    given = {key: value for key, value in options.items() if value is not None}
    if any(key in given for key in LIMITS):
        given = dict.fromkeys(LIMITS) | given
    recipe = recipe.for_run(**given)
    if recipe.choices.method is None:
        recipe = recipe.for_run(method=_equilibrium_method(recipe))
    if is_direct(recipe):
        if given.get("iterations") or given.get("target"):
            raise HulheError(
                "The LP and PsOpti's models take no iterations and no target, only minutes."
            )
        return recipe.for_run(minutes=recipe.choices.minutes or _MOST_DIRECT_MINUTES)
    return recipe if recipe.solver.keys() & LIMITS else _with_default_rule(recipe)


def warn_of_ignored_keys(recipe: Recipe, method: Method) -> None:
    """It is only a warning, since trying a shipped recipe with another method is common."""
    read = {*_COMMON_KEYS, *method.keys, *(() if is_direct(recipe) else LIMITS)}
    if "models" in recipe.solver:
        read.add("model_gap" if method.rule else "lp_solver")
    given = [*recipe.solver, *(["adversary"] if recipe.adversary else [])]
    if ignored := [key for key in given if key not in read]:
        subject = "A counter" if method.is_counter else f"The method {method.name}"
        warnings.warn(f"{subject} ignores {', '.join(ignored)}.", stacklevel=3)


def stop_rule(recipe: Recipe) -> StopRule:
    """A complete recipe's stopping rule. Its target is in mbb/g."""
    given = recipe.choices
    return StopRule(given.iterations, given.minutes and 60 * given.minutes, given.target)


def without_target(recipe: Recipe, **options: Any) -> Recipe:
    """`complete` for a response to an opponent, which has no exploitability to aim at."""
    method = recipe.choices.method or _default_method(recipe)
    recipe = complete(recipe.for_run(target=None, method=method), **options)
    if recipe.choices.target:
        return recipe.for_run(target=None, iterations=_ABSTRACT_ITERATIONS)
    return recipe


def has_many_boards(game: Game) -> bool:
    """Whether a game with card buckets is better solved on sampled boards."""
    return full_width.board_count(game) > _MOST_FULL_WIDTH_BOARDS


def _default_method(recipe: Recipe) -> str:
    options = recipe.options(Direct)
    if options.lp_solver:
        return "lp"
    if has_many_boards(recipe.game) and not (recipe.is_lossless or options.models):
        return "cfr-br"
    return "dcfr"


def _equilibrium_method(recipe: Recipe) -> str:
    """DCFR+ finds a large game's equilibrium sooner. In a small one neither is steadily ahead."""
    usual = _default_method(recipe)
    needs_dcfr = recipe.solver.keys() & {*exponents_of(DCFR()), "models"}
    if usual == "dcfr" and recipe.is_lossless and not (needs_dcfr or _is_small(recipe)):
        return "dcfr+"
    return usual


def _is_small(recipe: Recipe) -> bool:
    return full_width.is_small(recipe.game, blocks_of(recipe.betting))


def _with_default_rule(recipe: Recipe) -> Recipe:
    recipe = recipe.for_run(minutes=_MOST_MINUTES)
    if iterations := method_of(recipe).default_iterations:
        return recipe.for_run(iterations=iterations)
    if not recipe.is_lossless or recipe.betting != recipe.game.betting:
        return recipe.for_run(iterations=_ABSTRACT_ITERATIONS)
    target = _SMALL_GAME_TARGET_MBB if _is_small(recipe) else _TARGET_MBB
    return recipe.for_run(iterations=_MOST_ITERATIONS, target=target)


def information_sets(recipe: Recipe) -> int:
    """Each seat's buckets by its decisions, over all rounds, in the game that is solved."""
    betting = recipe.betting
    return sum(
        count * betting.entry_count(r) * int(betting.rounds[r].decides(seat).sum())
        for seat, own in enumerate(recipe.seats)
        for r, count in enumerate(planned_counts(own))
    )


def memory_bytes(recipe: Recipe, method: Method) -> int:
    """An estimate of the most memory that solving takes."""
    game, blocks = recipe.game, method.blocks(recipe)
    solver = 0 if is_direct(recipe) else method.table_bytes(recipe, blocks)
    bucket_tables = sum(
        4 * count_orbits(game.deck(), game.deals(r))
        if plan.cards == "lossless"
        else 2 * count_orbits(game.deck(), (game.board_size(r),))
        for cards in {seat.cards for seat in recipe.seats}
        for r, plan in enumerate(cards)
    ) * len(game.deck().hands)
    # Writing the strategy, or measuring it, holds it twice over in the real game's betting.
    written = table_bytes(blocks_of(game.betting), planned_rows(recipe), RowKind.LEAVES)
    return solver + bucket_tables + 2 * written


def require_fit(recipe: Recipe, method: Method) -> None:
    """Refuse a solve that will not fit in memory, naming what would."""
    remedy = "Use fewer buckets."
    if any(seat.is_lossless for seat in recipe.seats):
        remedy = "Use a recipe with card buckets, such as quick, or a smaller game."
    elif method.rule:
        remedy = "Use a method that samples boards (cfr-br or pcs), or fewer buckets."
    require_memory(memory_bytes(recipe, method), f"Solving {recipe.name} by {method.name}", remedy)
