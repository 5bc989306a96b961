"""From an opponent's strategy or hands to a strategy that beats them, and stays hard to beat."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from hulhe.abstraction.recipe import BettingPlan, Recipe, load_recipe
from hulhe.cfr.restricted import Restriction
from hulhe.game.catalog import GAMES, GameLike, load_game
from hulhe.opponents.inference import infer
from hulhe.opponents.observed_hands import ObservedHands, read_observed_hands
from hulhe.parallel.workers import Workers
from hulhe.response.exploitability import Exploitability, exploitability
from hulhe.response.head_to_head import Value, value
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, one_of, share
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.storage.files import PathLike
from hulhe.strategy.loading import StrategyLike, load
from hulhe.strategy.pooling import pool
from hulhe.strategy.table import Strategy
from hulhe.training import plan
from hulhe.training.api import solve_recipe

DEFAULT_TRUST = 0.3
METHODS = ("rnr", "dbr")


@dataclass(frozen=True)
class Counter:
    """A counter-strategy with its measures. Winnings are against `model`."""

    strategy: Strategy
    model: Strategy  #: the opponent's strategy, as given or as inferred from their hands
    method: str
    trust: float
    gain: Value  #: what `strategy` wins
    baseline: Value  #: what `blueprint` wins, or in another game, the recipe's own solution
    exploitability: Exploitability
    #: What became of the player's hands; None for a strategy. See docs/countering.md.
    hands: dict[str, Any] | None
    #: `trust`, `gain_mbb` and `exploitability_mbb` of every solve, in order of trust.
    curve: list[dict[str, float]] = field(repr=False)


def counter(
    *opponent: StrategyLike,
    player: str | None = None,
    game: GameLike | None = None,
    trust: float = DEFAULT_TRUST,
    method: str | None = None,
    recipe: PathLike | None = None,
    minutes: float | None = None,
    iterations: int | None = None,
    curve: Sequence[float] = (),
    seed: int = 0,
    threads: int | None = None,
    checkpoint: PathLike | None = None,
    resume: bool = False,
    progress: OnProgress = silent,
) -> Counter:
    """Solve against one strategy, or against a `player`'s heads-up hands in some files.

    `trust` runs from 0, which gives an equilibrium, to 1, which gives a best response. Each
    value in `curve` is solved and measured too.

    >>> found = counter("always-call", game="kuhn", trust=1, iterations=200)
    >>> round(found.gain.chips, 4)
    0.3333
    """
    trusts = sorted({share("trust", one) for one in (trust, *curve)})
    method = one_of("method", method or METHODS[player is not None], METHODS)
    files = tuple(one for one in opponent if not isinstance(one, Strategy))
    given = _given_strategy(opponent, player, game)
    settled = _settle(recipe, given.game if given else game, minutes, iterations, seed)
    plan.require_fit(settled)
    progress(Progress("Reading the opponent"))
    observed = None if given else read_observed_hands(files, str(player), settled.game)
    is_holdem = settled.game == GAMES["holdem"]
    with Workers(threads) as workers:
        usual = load("blueprint") if is_holdem else solve_recipe(settled, workers, progress)
    if given:
        model, confidence = given, [np.ones(t.shape[:3], np.float32) for t in given.contents.tables]
    else:
        assert observed
        usual.prepare(threads)
        progress(Progress("Inferring the opponent's strategy"))
        model, confidence = _model_from_hands(str(player), observed, pool(usual), seed)
    found = {}
    for one in sorted(trusts, key=lambda one: one != trust):
        restriction = Restriction(model, one, confidence if method == "dbr" else None)
        kept = Path(checkpoint) if checkpoint and one == trust else None
        with Workers(threads) as workers:
            resumes = resume and one == trust
            solved = solve_recipe(settled, workers, progress, kept, resumes, restriction)
        solved.name = f"counter-{model.name}"
        solved.contents.provenance.update(method=method, opponent=model.name, trust=one)
        measure = exploitability(solved, threads=threads, progress=progress)
        solved.record(measure.to_dict())
        gain = value(solved, model, threads=threads, progress=progress)
        found[one] = (solved if one == trust else None, gain, measure)
    strategy, gain, measure = found[trust]
    assert strategy
    return Counter(
        strategy,
        model,
        method,
        float(trust),
        gain,
        value(usual, model, threads=threads, progress=progress),
        measure,
        observed.account() if observed else None,
        [
            {"trust": one, "gain_mbb": found[one][1].mbb, "exploitability_mbb": found[one][2].mbb}
            for one in trusts
        ],
    )


def _given_strategy(
    opponent: tuple[StrategyLike, ...], player: str | None, game: GameLike | None
) -> Strategy | None:
    if player is not None and opponent and not any(isinstance(o, Strategy) for o in opponent):
        return None
    if player is None and len(opponent) == 1:
        try:
            return load(opponent[0], game)
        except HulheError as error:
            raise HulheError(f"{error} For hand histories, name the player.") from None
    raise HulheError("Give one strategy, or files of hands and the name of a player in them.")


def _settle(
    recipe: PathLike | None,
    game: GameLike | None,
    minutes: float | None,
    iterations: int | None,
    seed: int,
) -> Recipe:
    """The recipe gives the card buckets and the tuning. All betting stays: the opponent uses it."""
    rules = None if game is None else load_game(game)
    if (
        recipe is None
        and rules
        and rules.board_cards == GAMES["holdem"].board_cards
        and plan.has_many_boards(rules)
    ):
        recipe = "quick"
    given = load_recipe(recipe, rules)
    own = replace(
        given, betting=(BettingPlan(),) * given.game.rounds, models=None, method=None, replicas=1
    )
    return plan.for_restricted(own, minutes, iterations, seed)


def _model_from_hands(
    player: str, observed: ObservedHands, prior: Strategy, seed: int
) -> tuple[Strategy, list[Array]]:
    """The model, and the confidence in each of its decisions: Johanson and Bowling's 1-curve."""
    inferred = infer(player, observed.used, prior, seed)
    return inferred.strategy, [seen / (1 + seen) for seen in inferred.seen]
