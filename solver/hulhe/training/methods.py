"""The table of methods. To add one, write its solver and give it a row in `METHODS`.

Each regret rule in `cfr.rules.RULES` is a full-width method by itself, and needs no row here.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from hulhe.abstraction.betting import abstract_betting
from hulhe.abstraction.buckets import Buckets, lossless_count
from hulhe.abstraction.fitter import build_buckets, build_seat_buckets, planned_counts
from hulhe.abstraction.plans import Abstraction, CardPlan
from hulhe.abstraction.seats import SeatBuckets
from hulhe.cfr.full_width import FullWidth, fitting_blocks, full_width_bytes, is_small
from hulhe.cfr.full_width_br import RULE, FullWidthBR
from hulhe.cfr.mccfr import ExternalSampling, OutcomeSampling
from hulhe.cfr.on_cluster import SampledOnCluster
from hulhe.cfr.rules import RULES, RegretRule, as_rule, exponents_of, with_exponents
from hulhe.cfr.sampled import Sampled
from hulhe.cfr.tables import IterativeSolver, RowKind, table_bytes
from hulhe.cfr.tuning import Sampling, Tuning
from hulhe.cfr.warm_start import StartWeight, Units, full_width_weight, sampled_weight
from hulhe.engine.game_tree.blocks import Blocks, blocks_of
from hulhe.game.betting import Betting
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers
from hulhe.recipe.options import Hybrid
from hulhe.recipe.recipe import Recipe
from hulhe.runtime.errors import one_of
from hulhe.runtime.keys import keys_of
from hulhe.runtime.progress import OnProgress

#: An adversary has no buckets in a round with up to this many lossless ones. It then meets each
#: often enough to learn its play there.
_MOST_ADVERSARY_BUCKETS = 50_000


class Parts(NamedTuple):
    """What a method's solver is made from."""

    recipe: Recipe
    buckets: SeatBuckets
    blocks: Blocks
    workers: Workers
    progress: OnProgress


def _vector_units(game: Game) -> Units:
    """The vector solvers add over hands, and over pairs of hands, without dividing."""
    return Units(game.hand_pairs, len(game.deck().hands), RowKind.LEAVES)


@dataclass(frozen=True)
class Method:
    """All that planning and training need to know of a method."""

    name: str
    #: Makes the solver. None for the LP, which has no iterations; see `direct`.
    build: Callable[[Parts], IterativeSolver] | None
    table_bytes: Callable[[Recipe, Blocks], int]
    keys: tuple[str, ...] = ()  #: the recipe keys that it reads, besides those that all do
    rule: RegretRule | None = None  #: a full-width method's
    default_iterations: int | None = None  #: None to stop by the size of the game
    first_check: int = 64  #: the iteration at which a target is first tested
    samples_boards: bool = False  #: if so, its tables can train on a cluster
    #: How firmly it holds to a warm start, given that start's exploitability in mbb/g.
    start_weight: Callable[[float], StartWeight] = field(default=partial(sampled_weight, 100))
    units: Callable[[Game], Units] = _vector_units
    #: Builds the buckets, from each seat's abstraction.
    buckets: Callable[[tuple[Abstraction, ...], Workers, OnProgress], SeatBuckets] = (
        build_seat_buckets
    )
    is_counter: bool = False
    walks_real_betting: bool = False  #: whether its tables cover what the recipe leaves out
    #: What decides its iterates besides the recipe, as text by name.
    identity: Mapping[str, str] = field(default_factory=dict)

    def betting(self, recipe: Recipe) -> Betting:
        """The betting that its tables cover."""
        return recipe.game.betting if self.walks_real_betting else recipe.betting

    def blocks(self, recipe: Recipe) -> Blocks:
        """The same, as its tables lay it out."""
        betting = self.betting(recipe)
        is_plain = self.rule and not self.is_counter
        return fitting_blocks(recipe.game, betting) if is_plain else blocks_of(betting)


def planned_rows(recipe: Recipe) -> list[int]:
    """By round, the rows of a table that can hold either seat's buckets."""
    return [max(counts) for counts in zip(*map(planned_counts, recipe.seats), strict=True)]


def adversary_plans(recipe: Recipe, samples_boards: bool) -> dict[int, CardPlan]:
    """The rounds in which a `cfr-br` adversary has other buckets than its learner.

    Unless the recipe says otherwise, it has no abstraction wherever that fits.
    """
    plans, given, seats = {}, recipe.adversary, recipe.seats
    for r in range(recipe.game.rounds - 1):
        fits = not samples_boards or lossless_count(recipe.game, r) <= _MOST_ADVERSARY_BUCKETS
        if isinstance(own := given.get(r), CardPlan):
            plans[r] = own
        elif own is None and any(seat.cards[r] != CardPlan() for seat in seats) and fits:
            plans[r] = CardPlan()
    return plans


def adversary_note(recipe: Recipe, method: Method) -> str:
    """Where a `cfr-br` adversary is abstracted, in words for the result."""
    own, game = adversary_plans(recipe, method.samples_boards), recipe.game
    trunk = recipe.options(Hybrid).trunk
    abstracted = [
        game.round_name(r)
        for r in range(game.rounds - 1)[: None if method.samples_boards else trunk]
        if any(own.get(r, seat.cards[r]) != CardPlan() for seat in recipe.seats)
    ]
    abstracted += ["its betting"] * (method.betting(recipe) != game.betting)
    return f"abstracted in {' and '.join(abstracted)}" if abstracted else "not abstracted"


def _adversary_abstraction(recipe: Recipe, plans: dict[int, CardPlan]) -> Abstraction:
    """Its own buckets, and none in the other rounds."""
    cards = (plans.get(r, CardPlan("none", (1,))) for r in range(recipe.game.rounds))
    return replace(recipe.seats[0], cards=tuple(cards))


def _adversary_buckets(parts: Parts, samples_boards: bool) -> dict[int, Buckets]:
    plans = adversary_plans(parts.recipe, samples_boards)
    if all(plan == CardPlan() for plan in plans.values()):
        return dict.fromkeys(plans, Buckets.lossless(parts.recipe.game))
    abstraction = _adversary_abstraction(parts.recipe, plans)
    return dict.fromkeys(plans, build_buckets(abstraction, parts.workers, parts.progress))


def _full_width(rule: RegretRule, keys: tuple[str, ...] = ()) -> Method:
    return Method(
        rule.name,
        lambda parts: FullWidth(parts.buckets, parts.blocks, rule, parts.workers),
        lambda recipe, blocks: full_width_bytes(
            recipe.game, blocks, planned_rows(recipe), rule, recipe.is_lossless
        ),
        keys,
        rule,
        start_weight=partial(full_width_weight, rule),
    )


def _full_width_br(recipe: Recipe) -> Method:
    """What `cfr-br` means in a small game, unless the recipe tunes its sampling."""
    game, real = recipe.game, Abstraction.plain(recipe.game)
    trunk = recipe.solver.get("trunk", game.rounds)

    def build(parts: Parts) -> IterativeSolver:
        first, second = recipe.seats
        allowed = abstract_betting(first, real), abstract_betting(real, second)
        exact = dict.fromkeys(
            range(min(trunk, game.rounds - 1), game.rounds), Buckets.lossless(game)
        )
        adversary = _adversary_buckets(parts, False) | exact
        return FullWidthBR(parts.buckets, adversary, parts.blocks, allowed, trunk)

    return Method(
        "cfr-br",
        build,
        lambda recipe, blocks: 0,  # too little to count
        ("adversary", *keys_of(Hybrid)),
        default_iterations=2_000 if trunk == game.rounds else 20_000,
        start_weight=partial(full_width_weight, RULE),
        walks_real_betting=True,
        identity={} if trunk == game.rounds else {"trunk": str(trunk)},
    )


def _build_sampled(has_adversary: bool, parts: Parts) -> IterativeSolver:
    recipe, buckets, blocks, workers, _ = parts
    adversary = _adversary_buckets(parts, True) if has_adversary else None
    tuning, seed = recipe.options(Tuning), recipe.choices.seed
    solver = Sampled(tuning, seed, buckets, adversary, blocks, workers)
    return SampledOnCluster(solver, blocks, workers) if workers.cluster else solver


def _sampled_bytes(has_adversary: bool, recipe: Recipe, blocks: Blocks) -> int:
    counts, plans = planned_rows(recipe), adversary_plans(recipe, True)
    own = planned_counts(_adversary_abstraction(recipe, plans))
    opposed = [own[r] if r in plans else count for r, count in enumerate(counts[:-1])]
    size = sum(table_bytes(blocks, counts, rows) for rows in RowKind)
    return size + has_adversary * table_bytes(blocks, opposed, RowKind.SEQUENCES)


def _sampled(name: str, has_adversary: bool, keys: tuple[str, ...]) -> Method:
    return Method(
        name,
        partial(_build_sampled, has_adversary),
        partial(_sampled_bytes, has_adversary),
        (*keys, "levels"),
        default_iterations=20_000,
        first_check=2_000,
        samples_boards=True,
    )


def _monte_carlo(
    name: str,
    solver: type[ExternalSampling | OutcomeSampling],
    copies: int,
    iterations: int,
    start: int,
) -> Method:
    """`copies` is its memory in float32 tables, and `start` is as for `sampled_weight`."""
    return Method(
        name,
        lambda parts: solver(parts.buckets, parts.blocks, parts.recipe.choices.seed, parts.workers),
        lambda recipe, blocks: (
            copies * table_bytes(blocks, planned_rows(recipe), RowKind.SEQUENCES)
        ),
        default_iterations=iterations,
        first_check=100_000,
        start_weight=partial(sampled_weight, start),
        units=lambda game: Units(1, 1, RowKind.SEQUENCES),
    )


_ROWS = (
    *(_full_width(rule, exponents_of(rule)) for rule in RULES.values()),
    _monte_carlo("mccfr", ExternalSampling, copies=2, iterations=2_000_000, start=3000),
    _monte_carlo(
        "outcome-sampling", OutcomeSampling, copies=3, iterations=20_000_000, start=100_000
    ),
    _sampled("pcs", False, tuple(keys_of(Sampling))),
    _sampled("cfr-br", True, (*keys_of(Tuning), "adversary")),
    # An LP's size is checked once its payoffs have been counted.
    Method("lp", None, lambda recipe, blocks: 0, ("lp_solver",)),
)
METHODS = {method.name: method for method in _ROWS}


def method_of(recipe: Recipe) -> Method:
    """The method that a recipe names, with any exponents that it gives to the rule."""
    named, given, game = recipe.choices.method, recipe.solver, recipe.game
    if not isinstance(named, str) or "(" in named:
        return _full_width(as_rule(named))
    method = METHODS[one_of("method", named, tuple(METHODS))]
    own = {key: given[key] for key in method.keys if key in given}
    if method.rule and own:
        return _full_width(with_exponents(method.rule, own), method.keys)
    if method.name == "cfr-br" and not own and is_small(game, blocks_of(game.betting)):
        return _full_width_br(recipe)
    return method
