"""From an opponent's strategy or hands to a strategy that beats them, and stays hard to beat."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.abstraction.fitter import build_seat_buckets
from hulhe.abstraction.plans import Abstraction
from hulhe.abstraction.seats import SeatBuckets
from hulhe.cfr.restricted import FullWidthRestricted, Restricted, Restriction, SampledRestricted
from hulhe.cfr.rules import RegretRule, as_rule
from hulhe.cfr.tuning import Tuning
from hulhe.game.catalog import GAMES, GameLike, game_file, load_game
from hulhe.opponents.inference import infer
from hulhe.opponents.observed_hands import ObservedHands, read_observed_hands
from hulhe.parallel.workers import Workers
from hulhe.recipe.recipe import Recipe, RecipeLike, load_recipe
from hulhe.response.exploitability import Exploitability, exploitability
from hulhe.response.head_to_head import Value, value
from hulhe.runtime.arguments import (
    as_flag,
    as_optional_path,
    as_paths,
    as_progress,
    as_text,
    wrong_type,
)
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, one_of, share
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.storage.files import PathLike, check_output
from hulhe.storage.locks import sole_use
from hulhe.strategy.loading import StrategyLike, load
from hulhe.strategy.mix import pool
from hulhe.strategy.table import Strategy
from hulhe.training import plan
from hulhe.training.checkpoint import TUNED_COUNTER
from hulhe.training.methods import METHODS, Method, Parts, method_of
from hulhe.training.solver import Solver

DEFAULT_TRUST = 0.3
_KINDS = ("rnr", "dbr")
#: The adversary has the learner's buckets, a counter may limp, and it takes no start.
_UNREAD_KEYS = ("adversary", "limps", "start_iterations")

_Solved: TypeAlias = tuple[Strategy, Value, Exploitability]


@dataclass(frozen=True, repr=False)
class Counter:
    """A counter-strategy with its measures. Winnings are against `model`.

    Attributes:
        strategy: The counter-strategy.
        model: The opponent's strategy, as given or as inferred from their hands.
        method: `rnr` or `dbr`.
        trust: How far the model was trusted, from 0 to 1.
        gain: What `strategy` wins.
        baseline: What `blueprint` wins, or in another game, the recipe's own solution.
        exploitability: That of `strategy`.
        hands: What became of the player's hands. None if a strategy was given.
        curve: Records of `trust`, `gain_mbb` and `exploitability_mbb`, in order of trust.
    """

    strategy: Strategy
    model: Strategy
    method: str
    trust: float
    gain: Value
    baseline: Value
    exploitability: Exploitability
    hands: dict[str, Any] | None
    curve: list[dict[str, float]]

    def __repr__(self) -> str:
        about = "" if self.gain.exact and self.exploitability.exact else " (estimates)"
        return (
            f"<Counter to {self.model.name!r} at trust {self.trust:g}: wins {self.gain.mbb:.4g} "
            f"mbb/g, exploitable for {self.exploitability.mbb:.4g}{about}>"
        )

    def to_records(self) -> list[dict[str, float]]:
        """The trade of gain against exploitability, for `pandas.DataFrame`.

        Returns:
            A copy of `curve`.
        """
        return [dict(point) for point in self.curve]

    def to_numpy(self) -> Array:
        """The same as an array.

        Returns:
            A row for each solve, with its trust, and its gain and exploitability in mbb/g.
        """
        return np.array([list(point.values()) for point in self.curve])


def _sampled_or_by_rule(recipe: Recipe) -> Method:
    """A counter's method, before its opponent is known."""
    method = method_of(recipe)
    method = method if method.rule else METHODS["cfr-br"]
    keys = tuple(key for key in method.keys if key not in _UNREAD_KEYS)
    return replace(method, keys=keys, is_counter=True, identity={TUNED_COUNTER: "as given"})


def against(restriction: Restriction, recipe: Recipe) -> Method:
    """The method that solves a recipe against a restricted opponent."""
    method = _sampled_or_by_rule(recipe)

    def buckets(seats: tuple[Abstraction, ...], *rest: Any) -> SeatBuckets:
        if not recipe.is_lossless:
            return build_seat_buckets(seats, *rest)
        # An opponent who tells suits apart gives them meaning.
        lossless = Buckets.lossless(recipe.game, restriction.model.buckets.symmetric)
        return lossless, lossless

    def build(parts: Parts) -> Restricted:
        given, tuning = (parts.buckets[0], parts.blocks), parts.recipe.options(Tuning)
        solver: Restricted = (
            FullWidthRestricted(*given, method.rule)
            if method.rule
            else SampledRestricted(*given, tuning, recipe.choices.seed)
        )
        solver.hold_to(restriction, parts.workers)
        return solver

    identity = {**method.identity, "opponent or trust": restriction.digest}
    return replace(method, build=build, buckets=buckets, identity=identity)


def counter(
    *opponent: StrategyLike,
    player: str | None = None,
    game: GameLike | None = None,
    trust: float = DEFAULT_TRUST,
    method: str | None = None,
    rule: str | RegretRule | None = None,
    recipe: RecipeLike | None = None,
    minutes: float | None = None,
    iterations: int | None = None,
    curve: Sequence[float] = (),
    seed: int | None = None,
    threads: int | None = None,
    checkpoint: PathLike | None = None,
    resume: bool = False,
    progress: OnProgress = silent,
) -> Counter:
    """Solve for a strategy that beats one opponent, and stays hard to beat.

    Args:
        *opponent: One strategy, or files of hands.
        player: Whose heads-up hands to use, if files are given.
        game: The game. By default, the strategy's, the recipe's or hold'em.
        trust: From 0, which gives an equilibrium, to 1, which gives a best response.
        method: `rnr`, the default for a strategy, or `dbr`, the default for hands.
        rule: The regret rule, in a game small enough to walk whole. By default, `dcfr`.
        recipe: Gives the card buckets and the tuning. By default in hold'em, `counter`.
        minutes: The most time to spend on each solve.
        iterations: The most iterations of each solve.
        curve: More values of trust to solve and measure.
        seed: Picks the sampled cards. By default, the recipe's.
        threads: How many threads to use. By default, all cores.
        checkpoint: Where to save the state of the solve at `trust`.
        resume: Whether to go on from that checkpoint.
        progress: Called with each `Progress`. True logs them.

    Returns:
        The strategy, with what it wins and what it risks.

    Raises:
        HulheError: If an argument is wrong, or the player has no hands that can be used.

    >>> countered = counter("always-call", game="kuhn", trust=1, iterations=200)
    >>> round(countered.gain.chips, 4)
    0.3333
    """
    if isinstance(curve, str) or not isinstance(curve, Iterable):
        raise wrong_type("curve", curve, "a list of values of trust, such as [0, 0.5, 1]")
    trust, progress = share("trust", trust), as_progress(progress)
    trusts = sorted({trust, *(share("trust", other) for other in curve)})
    if method is None:
        method = "rnr" if player is None else "dbr"
    kind = one_of("method", method, _KINDS)
    path, resume = as_optional_path("checkpoint", checkpoint), as_flag("resume", resume)
    given = _given_strategy(opponent, player, game)
    files = [] if given else as_paths("opponent", opponent)
    settled = _settle(recipe, given.game if given else game, rule, minutes, iterations, seed)
    if path:
        check_output(path, *counter_inputs(opponent, player, game, recipe))
    plan.warn_of_ignored_keys(settled, _sampled_or_by_rule(settled))
    plan.require_fit(settled, _sampled_or_by_rule(settled))
    progress(Progress("Reading the opponent"))
    observed = None
    if given is None:
        observed = read_observed_hands(tuple(files), as_text("player", player), settled.game)
    with Workers(threads) as workers, sole_use(path):
        if settled.game == GAMES["holdem"]:
            usual = load("blueprint")
        else:
            usual = Solver.planned(settled, workers, progress).run()
        if given:
            model = given
            confidence = [np.ones(table.shape[:3], np.float32) for table in given.contents.tables]
        else:
            assert observed
            usual.prepare(threads)
            progress(Progress("Inferring the opponent's strategy"))
            model, confidence = _model_from_hands(
                str(player), observed, pool(usual), settled.choices.seed
            )

        def solve_at(level: float, saved: Path | None = None, resume: bool = False) -> _Solved:
            restriction = Restriction(model, level, confidence if kind == "dbr" else None)
            own = partial(against, restriction)
            strategy = Solver.planned(settled, workers, progress, None, saved, resume, own).run()
            strategy.name = f"counter-{model.name}"
            strategy.contents.provenance.update(method=kind, opponent=model.name, trust=level)
            measure = exploitability(strategy, threads=threads, progress=progress)
            strategy.record(measure.to_dict())
            return strategy, value(strategy, model, threads=threads, progress=progress), measure

        strategy, gain, measure = solve_at(trust, path, resume)
        points = []
        for level in trusts:
            won, risked = (gain, measure) if level == trust else solve_at(level)[1:]
            points.append({"trust": level, "gain_mbb": won.mbb, "exploitability_mbb": risked.mbb})
    baseline = value(usual, model, threads=threads, progress=progress)
    hands = observed.account() if observed else None
    return Counter(strategy, model, kind, trust, gain, baseline, measure, hands, points)


def counter_inputs(
    opponent: tuple[StrategyLike, ...],
    player: str | None,
    game: GameLike | None,
    recipe: RecipeLike | None,
) -> list[object]:
    """What a counter may read, which no output may replace."""
    named = opponent if player is None else as_paths("opponent", opponent)
    read = ["blueprint", *named, *game_file(game)]
    if recipe is None:
        return [*read, "counter"]
    given = _given_strategy(opponent, player, game)  # the recipe is read for its game
    return [*read, *load_recipe(recipe, given.game if given else game).input_files()]


def _given_strategy(
    opponent: tuple[StrategyLike, ...], player: str | None, game: GameLike | None
) -> Strategy | None:
    if (
        player is not None
        and opponent
        and not any(isinstance(given, Strategy) for given in opponent)
    ):
        return None
    if player is None and len(opponent) == 1:
        try:
            return load(opponent[0], game)
        except HulheError as error:
            raise HulheError(f"{error} For hand histories, name the player.") from None
    raise HulheError("Give one strategy, or files of hands and the name of a player in them.")


def _settle(
    recipe: RecipeLike | None,
    game: GameLike | None,
    rule: str | RegretRule | None,
    minutes: float | None,
    iterations: int | None,
    seed: int | None,
) -> Recipe:
    """The recipe gives the card buckets and the tuning. All betting stays: the opponent uses it."""
    rules = None if game is None else load_game(game)
    if (
        recipe is None
        and rules
        and rules.board_cards == GAMES["holdem"].board_cards
        and plan.has_many_boards(rules)
    ):
        recipe = "counter"
    given = load_recipe(recipe, rules)
    if given.seats[0].cards != given.seats[1].cards:
        raise HulheError("A counter has the same buckets in both seats. Leave out seat0 and seat1.")
    if given.betting != given.game.betting:
        given = given.replace(rounds=[_with_all_betting(keys) for keys in given.rounds])
    # The LP and single deals have no form that is restricted, so those leave the usual choice.
    named = method_of(given) if given.choices.method else None
    if not named or not (named.rule or named.name in ("cfr-br", "pcs")) or plan.is_direct(given):
        given = given.for_run(method=None, models=None, model_gap=None, lp_solver=None)
    settled = plan.without_target(given, minutes=minutes, iterations=iterations, seed=seed)
    if rule is None:
        return settled
    if method_of(settled).rule is None and plan.has_many_boards(settled.game):
        raise HulheError(
            f"A counter in {settled.game.name} trains on sampled boards, which take no regret "
            "rule. Leave the rule out."
        )
    return settled.for_run(method=as_rule(rule))


def _with_all_betting(keys: dict[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in keys.items() if name not in ("cap", "remove")}
    seats = [seat for seat in ("seat0", "seat1") if keys.get(seat)]
    return kept | {seat: _with_all_betting(keys[seat]) or None for seat in seats}


def _model_from_hands(
    player: str, observed: ObservedHands, prior: Strategy, seed: int
) -> tuple[Strategy, list[Array]]:
    """The model, and the confidence in each of its decisions: Johanson and Bowling's 1-curve."""
    inferred = infer(player, observed.used, prior, seed)
    return inferred.strategy, [seen / (1 + seen) for seen in inferred.seen]
