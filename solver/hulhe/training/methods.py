"""The table of methods. To add one, write its solver and give it a row in `METHODS`.

Each regret rule in `cfr.rules.RULES` is a full-width method by itself, and needs no row here.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from hulhe.abstraction.building import adversary_abstraction, build_buckets, planned_counts
from hulhe.abstraction.recipe import Recipe
from hulhe.cfr.base import IterativeSolver, RowKind, table_bytes
from hulhe.cfr.board_sampler import Scheme
from hulhe.cfr.full_width import FullWidth, full_width_bytes
from hulhe.cfr.mccfr import ExternalSampling
from hulhe.cfr.replicas import Replicated
from hulhe.cfr.rules import RULES, RegretRule, as_rule, exponents_of, with_exponents
from hulhe.cfr.sampled import CFR_BR, PCS, Sampled, sampled_bytes
from hulhe.cfr.warm_start import Inertia, Units, full_width_inertia, sampled_inertia
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.game.rules import Game
from hulhe.runtime.errors import one_of
from hulhe.training.problem import Problem, Run

_SAMPLING_KEYS = (
    *("boards", "keep_negative", "lines", "refine_at", "start_iterations"),
    *("regret_power", "baselines"),
    *("replicas", "merge_every", "levels", "limps"),
)
_ADVERSARY_KEYS = ("blend", "own_reach", "adversary", "adversary_keep_negative")


def _vector_units(game: Game) -> Units:
    """The vector solvers add over hands, and over pairs of hands, without dividing."""
    return Units(game.hand_pairs, len(game.deck().hands), RowKind.LEAVES)


@dataclass(frozen=True)
class Method:
    """All that planning and training need to know of a method."""

    name: str
    #: Makes the solver. None for the LP, which has no iterations; see `direct`.
    build: Callable[[Problem, Run], IterativeSolver] | None
    table_bytes: Callable[[Recipe, Blocks], int]
    keys: tuple[str, ...] = ()  #: the recipe keys that it reads, besides those that all do
    rule: RegretRule | None = None  #: a full-width method's
    default_iterations: int | None = None  #: None to stop by the size of the game
    first_check: int = 64  #: the iteration at which a target is first tested
    samples_boards: bool = False  #: if so, its tables can train apart: as replicas, on a cluster
    #: How firmly it holds to a warm start, given that start's exploitability in mbb/g.
    inertia: Callable[[float], Inertia] = field(default=partial(sampled_inertia, 100))
    units: Callable[[Game], Units] = _vector_units


def _full_width(rule: RegretRule, keys: tuple[str, ...] = ()) -> Method:
    return Method(
        rule.name,
        lambda problem, run: FullWidth(problem.buckets, problem.blocks, rule, run.workers),
        lambda recipe, blocks: full_width_bytes(
            recipe.game, blocks, planned_counts(recipe), rule, recipe.is_lossless
        ),
        keys,
        rule,
        inertia=partial(full_width_inertia, rule),
    )


def _build_sampled(scheme: Scheme, problem: Problem, run: Run) -> IterativeSolver:
    recipe, adversary = problem.recipe, None
    if recipe.sampling.adversary and scheme.has_adversary:
        adversary = build_buckets(adversary_abstraction(recipe), *run)
    solver = Sampled(recipe, scheme, problem.buckets, problem.blocks, run.workers, adversary)
    if run.workers.cluster or recipe.sampling.replicas > 1:
        return Replicated(solver, run.workers)
    return solver


def _sampled(name: str, scheme: Scheme, keys: tuple[str, ...]) -> Method:
    return Method(
        name,
        partial(_build_sampled, scheme),
        partial(sampled_bytes, scheme),
        keys,
        default_iterations=20_000,
        first_check=2_000,
        samples_boards=True,
    )


_ROWS = (
    *(_full_width(rule, exponents_of(rule)) for rule in RULES.values()),
    Method(
        "mccfr",
        lambda problem, run: ExternalSampling(
            problem.buckets, problem.blocks, problem.recipe.seed, run.workers
        ),
        lambda recipe, blocks: 2 * table_bytes(blocks, planned_counts(recipe), RowKind.SEQUENCES),
        default_iterations=2_000_000,
        first_check=100_000,
        inertia=partial(sampled_inertia, 3000),
        units=lambda game: Units(1, 1, RowKind.SEQUENCES),
    ),
    _sampled("pcs", PCS, _SAMPLING_KEYS),
    _sampled("cfr-br", CFR_BR, (*_SAMPLING_KEYS, *_ADVERSARY_KEYS)),
    # An LP's size is checked once its payoffs have been counted.
    Method("lp", None, lambda recipe, blocks: 0, ("lp_solver",)),
)
METHODS = {method.name: method for method in _ROWS}


def method_of(recipe: Recipe) -> Method:
    """The method that a recipe names, with any exponents that it gives to the rule."""
    if not isinstance(recipe.method, str) or "(" in recipe.method:
        return _full_width(as_rule(recipe.method))
    method = METHODS[one_of("method", recipe.method, tuple(METHODS))]
    exponents = {key: value for key, value in recipe.exponents if key in method.keys}
    if method.rule and exponents:
        return _full_width(with_exponents(method.rule, exponents), method.keys)
    return method
