"""Solving one spot with no card abstraction, by DCFR."""

import time
from collections.abc import Iterable, Sequence
from math import inf

import numpy as np

from hulhe.cfr.full_width import discounts_at
from hulhe.engine.spot.tree import SpotTree
from hulhe.game.catalog import GameLike, load_game
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, positive_number, whole_number
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.strategy.loading import StrategyLike, load
from hulhe.subgame.locks import Lock, apply_lock
from hulhe.subgame.solution import Solution
from hulhe.subgame.spot import Spot, reached_spot, typed_spot

_TARGET_PERCENT = 0.1
_MOST_ITERATIONS = 20_000
_FEWEST_BETWEEN_CHECKS = 10


def resolve(
    strategy: StrategyLike | None = None,
    *,
    board: str,
    history: str = "",
    ranges: Sequence[str] | None = None,
    pot: float | None = None,
    game: GameLike | None = None,
    locks: Iterable[Lock] = (),
    target: float | None = None,
    iterations: int | None = None,
    seconds: float | None = None,
    threads: int | None = None,
    progress: OnProgress = silent,
) -> Solution:
    """Solve from the start of the board's round, with a strategy's ranges or with typed ones.

    With a `strategy`, histories are those of the whole hand; with `ranges` for seats 0 and 1 and
    a `pot`, they start at the spot. It stops at the first of `iterations`, `seconds` and an
    exploitability of `target` percent of the pot, which is 0.1 if no rule is given.

    >>> round(resolve(board="2c7d9hJsKc", ranges=["AhAd", "QhQd"], pot=80).value_chips)
    40
    """
    if (target, iterations, seconds) == (None, None, None):
        target = _TARGET_PERCENT
    goal = -inf if target is None else positive_number("target", target) / 100
    most = _MOST_ITERATIONS if iterations is None else whole_number("iterations", iterations, 1)
    allowed = inf if seconds is None else positive_number("seconds", seconds)
    spot = _spot(strategy, board, history, ranges, pot, game)
    start, hands = time.perf_counter(), np.flatnonzero(spot.ranges.any(axis=0))
    tree = SpotTree(spot.game, spot.round, spot.board, spot.pot / 2, hands)
    for lock in locks:
        apply_lock(spot, tree, lock)
    weights = spot.ranges[:, hands] / spot.ranges.max(axis=1, keepdims=True)
    deals = _deals(tree, weights)
    solution, due = Solution(spot, tree, weights, history), 2 * _FEWEST_BETWEEN_CHECKS

    with Workers(threads) as workers:

        def won(seat: int, responds: bool) -> float:
            values = tree.values(seat, weights[1 - seat], responds, workers)
            return float(weights[seat] @ values) / deals

        gap = inf
        for t in range(1, most + 1):
            for seat in (0, 1):
                tree.learn(seat, weights[1 - seat], discounts_at("dcfr", t), workers)
            last = t == most or time.perf_counter() - start >= allowed
            if last or (t == due and target):
                gap = max(0.0, (won(0, True) + won(1, True)) / 2)
                if last or gap <= goal * spot.pot:
                    break
                due += max(_FEWEST_BETWEEN_CHECKS, t // 8)
            measured = f", last measured {gap / spot.pot:.3%} of the pot" * (gap < inf)
            progress(Progress("Solving", None, f"{t:,} iterations{measured}"))
        solution.value_chips = won(0, False)
    solution.exploitability_chips, solution.iterations = gap, t
    solution.solve_seconds = time.perf_counter() - start
    return solution


def _deals(tree: SpotTree, weights: Array) -> float:
    """The weight of all pairs of hands that can be dealt together."""
    deals = float(weights[0] @ tree.against(0, 0, weights[1])[0])
    # The sweep takes blocked hands off the whole, which float32 cannot do if little is left.
    if deals < 1e-4 * weights[0].sum() * weights[1].sum():
        raise HulheError(
            "The ranges allow almost no deal: nearly all their pairs of hands share a card."
        )
    return deals


def _spot(
    strategy: StrategyLike | None,
    board: str,
    history: str,
    ranges: Sequence[str] | None,
    pot: float | None,
    game: GameLike | None,
) -> Spot:
    if strategy is not None and ranges is None and pot is None:
        spot = reached_spot(load(strategy, game), board, history)
    elif strategy is None and ranges is not None and pot is not None:
        spot = typed_spot(load_game("holdem" if game is None else game), board, ranges, pot)
        if spot.locate(history).round:
            raise HulheError(
                f"With typed ranges the history starts at the spot, and {history!r} goes past "
                "its round. Leave out the earlier rounds."
            )
    else:
        raise HulheError("Give either a strategy and a history, or two ranges and a pot.")
    spot.require_deal()
    return spot
