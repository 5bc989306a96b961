"""Turning a recipe and the caller's options into a full plan, or refusing before any work."""

from dataclasses import replace

from hulhe.abstraction.betting import abstract_betting
from hulhe.abstraction.building import planned_counts
from hulhe.abstraction.recipe import MAX_REPLICAS, METHODS, Recipe
from hulhe.cards.symmetry import count_orbits
from hulhe.cfr import full_width, sampled
from hulhe.cfr.base import table_bytes
from hulhe.engine.game_tree.blocks import blocks_of
from hulhe.game.acpc import format_definition
from hulhe.game.rules import Game
from hulhe.runtime.errors import HulheError, one_of, positive_number, whole_number
from hulhe.runtime.memory import require_memory

#: Default stopping rules. A small game goes on to where float32 begins to tell.
_SMALL_GAME_TARGET_MBB = 0.025
_TARGET_MBB = 1.0
_MOST_MINUTES = 30.0
_MOST_DIRECT_MINUTES = 60.0
_DEFAULT_ITERATIONS = {"pcs": 20_000, "cfr-br": 20_000, "mccfr": 2_000_000}
_ABSTRACT_ITERATIONS = 2_000
_MOST_ITERATIONS = 200_000
#: An abstracted game with more boards than this is solved on sampled ones.
_MOST_FULL_WIDTH_BOARDS = 5_000


def is_lossless(recipe: Recipe) -> bool:
    """Whether no round has card buckets."""
    return all(plan.cards == "lossless" for plan in recipe.cards)


def is_direct(recipe: Recipe) -> bool:
    """Whether it is solved in one go, with no iterations to count and no checkpoint."""
    return recipe.method == "lp" or recipe.models is not None


def complete(
    recipe: Recipe,
    method: str | None = None,
    minutes: float | None = None,
    iterations: int | None = None,
    target: float | None = None,
    seed: int | None = None,
    replicas: int | None = None,
) -> Recipe:
    """A recipe with its method and stopping rule settled. Any rule given replaces the recipe's."""
    if (minutes, iterations, target) != (None, None, None):
        recipe = replace(
            recipe,
            minutes=None if minutes is None else positive_number("minutes", minutes),
            iterations=None if iterations is None else whole_number("iterations", iterations, 1),
            target=None if target is None else positive_number("target", target),
        )
    if seed is not None:
        recipe = replace(recipe, seed=whole_number("seed", seed, 0))
    chosen = one_of("method", method, METHODS) if method is not None else recipe.method
    recipe = replace(recipe, method=chosen or _default_method(recipe))
    if replicas is not None:
        recipe = replace(recipe, replicas=whole_number("replicas", replicas, 1, MAX_REPLICAS))
    if recipe.replicas > 1 and recipe.method not in sampled.METHODS:
        raise HulheError(f"{recipe.method} has no replicas. Only cfr-br and pcs do.")
    if is_direct(recipe):
        if (iterations, target) != (None, None):
            raise HulheError(
                "The LP and PsOpti's models take no iterations and no target, only minutes."
            )
        return replace(recipe, minutes=recipe.minutes or _MOST_DIRECT_MINUTES)
    if (recipe.minutes, recipe.iterations, recipe.target) == (None, None, None):
        recipe = _with_default_rule(recipe)
    return recipe


def for_restricted(
    recipe: Recipe, minutes: float | None, iterations: int | None, seed: int
) -> Recipe:
    """The same for a response to an opponent, which has no exploitability to aim at."""
    recipe = complete(replace(recipe, target=None), None, minutes, iterations, None, seed)
    if recipe.target:
        return replace(recipe, target=None, iterations=_ABSTRACT_ITERATIONS)
    return recipe


def has_many_boards(game: Game) -> bool:
    """Whether a game with card buckets is better solved on sampled boards."""
    return full_width.board_count(game) > _MOST_FULL_WIDTH_BOARDS


def _default_method(recipe: Recipe) -> str:
    return (
        "cfr-br"
        if has_many_boards(recipe.game) and not (is_lossless(recipe) or recipe.models)
        else "dcfr"
    )


def _with_default_rule(recipe: Recipe) -> Recipe:
    recipe, betting = replace(recipe, minutes=_MOST_MINUTES), abstract_betting(recipe)
    if recipe.method in _DEFAULT_ITERATIONS:
        return replace(recipe, iterations=_DEFAULT_ITERATIONS[recipe.method])
    if not is_lossless(recipe) or betting != recipe.game.betting:
        return replace(recipe, iterations=_ABSTRACT_ITERATIONS)
    small = full_width.is_small(recipe.game, blocks_of(betting))
    target = _SMALL_GAME_TARGET_MBB if small else _TARGET_MBB
    return replace(recipe, iterations=_MOST_ITERATIONS, target=target)


def information_sets(recipe: Recipe) -> int:
    """Buckets by decisions, over all rounds, in the game that is solved."""
    betting = abstract_betting(recipe)
    return sum(
        count * betting.entry_count(r) * len(betting.rounds[r].decisions)
        for r, count in enumerate(planned_counts(recipe))
    )


def memory_bytes(recipe: Recipe) -> int:
    """An estimate of the most memory that solving takes."""
    game, counts, method = recipe.game, planned_counts(recipe), recipe.method or ""
    blocks = blocks_of(abstract_betting(recipe))
    if is_direct(recipe):
        solver = 0  # an LP's size is checked once its payoffs have been counted
    elif method in full_width.METHODS:
        solver = full_width.full_width_bytes(game, blocks, counts, method, is_lossless(recipe))
    else:
        solver = sampled.sampled_bytes(recipe, blocks) * (1 if recipe.replicas == 1 else 4)
    bucket_tables = sum(
        4 * count_orbits(game.deck(), game.deals(r))
        if plan.cards == "lossless"
        else 2 * count_orbits(game.deck(), (game.board_size(r),))
        for r, plan in enumerate(recipe.cards)
    ) * len(game.deck().hands)
    # Writing the strategy, or measuring it, holds it twice over in the real game's betting.
    return solver + bucket_tables + 2 * table_bytes(blocks_of(game.betting), counts, False)


def require_fit(recipe: Recipe) -> None:
    """Refuse a solve that will not fit in memory, naming what would."""
    remedy = "Use fewer buckets."
    if is_lossless(recipe):
        remedy = "Use a recipe with card buckets, such as quick, or a smaller game."
    elif recipe.method in full_width.METHODS:
        remedy = "Use a method that samples boards (cfr-br or pcs), or fewer buckets."
    require_memory(memory_bytes(recipe), f"Solving {recipe.name} by {recipe.method}", remedy)


def identity(recipe: Recipe) -> dict[str, str]:
    """All that decides the iterates. The stopping rule does not."""
    # Named only when given, so that a checkpoint that does not know of them still resumes.
    tuning = {
        "keep_negative": recipe.keep_negative,
        "blend": recipe.blend,
        "merging of replicas": recipe.replicas > 1 and (recipe.replicas, recipe.merge_every),
        "adversary": [
            (r, one.cards, one.buckets, one.board_buckets) for r, one in recipe.adversary
        ],
    }
    return {name: str(value) for name, value in tuning.items() if value} | {
        "game": format_definition(recipe.game) + recipe.game.ranking,
        "card abstraction": "; ".join(
            f"{one.cards} {one.buckets} {one.recall} {one.board_buckets}" for one in recipe.cards
        ),
        "betting abstraction": "; ".join(f"{one.cap} {one.remove}" for one in recipe.betting),
        "method": str(recipe.method),
        "seed": str(recipe.seed),
        "sample of boards": str(recipe.boards or (1,) * recipe.game.rounds),
    }
