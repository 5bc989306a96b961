"""`hulhe.resolve`: solving one flop, turn or river."""

from collections.abc import Iterable, Sequence

import numpy as np

from hulhe.cfr.rules import RegretRule, as_rule, only_discounts
from hulhe.cfr.stopping import StopRule
from hulhe.engine.spot.filling import split_rows
from hulhe.engine.spot.tables import BY_RANK
from hulhe.game.catalog import GameLike, load_game
from hulhe.parallel.workers import Workers
from hulhe.runtime.arguments import as_progress
from hulhe.runtime.errors import HulheError, positive_number, whole_number
from hulhe.runtime.memory import require_memory
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.strategy.loading import StrategyLike, load
from hulhe.strategy.table import Strategy
from hulhe.subgame.layout import is_affordable, share_rows, tree_of, unshared_bytes
from hulhe.subgame.locks import Lock, read_locks
from hulhe.subgame.solution import Solution
from hulhe.subgame.solving import SpotSolver
from hulhe.subgame.spot import Spot, reached_spot, typed_spot

_TARGET_PERCENT, _LARGE_SPOT_TARGET_PERCENT = 0.1, 0.5
_MOST_ITERATIONS = 20_000
#: A smaller tree is solved in about the time that looking up a strategy's buckets takes.
_LEAST_WARM_BYTES = 5e6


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
    method: str | RegretRule | None = None,
    threads: int | None = None,
    progress: OnProgress = silent,
) -> Solution:
    """Solve the rest of a hand from the start of the board's round.

    Solving stops at the first of `target`, `iterations` and `seconds`. Ctrl-C stops it too, as does
    a KeyboardInterrupt from `progress`, and the solution so far is returned.

    Args:
        strategy: Gives both ranges and the pot. Where it never takes an action of the history, the
            player is assumed to keep the range that they had before it.
        board: The cards so far, such as "Js7s2d".
        history: The betting up to the decision of interest: that of the whole hand with a
            `strategy`, and that from the start of the spot with `ranges`.
        ranges: Seat 0's range and seat 1's, in place of a strategy.
        pot: Chips in the pot, with `ranges`.
        game: The game, by default hold'em or the strategy's own.
        locks: Decisions to fix, each a history, a range and probabilities by action.
        target: An exploitability, in percent of the pot. With no rule at all it is 0.1, or 0.5 for
            a spot so large that hands must share rows.
        iterations: The most iterations; 20,000 by default.
        seconds: The most time for solving. Compiling and setting up do not count.
        method: A regret rule that only discounts, or its name. By default, a tuned DCFR.
        threads: How many to use, by default all cores. It never changes the result.
        progress: Is called with a `Progress` after each iteration.

    Returns:
        The solution. Its `converged` says whether the target was reached.

    Raises:
        HulheError: If the spot is not a legal one, or does not fit in memory.

    >>> round(resolve(board="2c7d9hJsKc", ranges=["AhAd", "QhQd"], pot=80).value_chips)
    40
    """
    progress, rule = as_progress(progress), _rule(method)
    most = _MOST_ITERATIONS if iterations is None else whole_number("iterations", iterations, 1)
    allowed = None if seconds is None else positive_number("seconds", seconds)
    percent = None if target is None else positive_number("target", target)
    with Workers(threads) as workers:
        table = None if strategy is None else load(strategy, game)
        spot = _spot(table, board, history, ranges, pot, game)
        checked = read_locks(spot, locks)
        tree, weights = tree_of(spot, checked)
        share_rows(tree)
        remedy = "Narrow the ranges, lock fewer river decisions, or start from a later round."
        require_memory(tree.bytes, f"This spot, with {weights.shape[1]:,} hands in range,", remedy)
        if (target, iterations, seconds) == (None, None, None):
            percent = _TARGET_PERCENT if is_affordable(tree) else _LARGE_SPOT_TARGET_PERCENT
        progress(Progress("Loading the solver", note="the first run compiles it, in half a minute"))
        tree.allocate()
        tree.compile()
        if BY_RANK in tree.rounds[-1].pools:  # splitting nothing compiles that kernel too
            split_rows(tree.rounds[-1], np.zeros(0, int), workers)
        stop = StopRule(most, allowed, percent and percent / 100)
        solver = SpotSolver(tree, weights, stop, rule, workers, progress)
        if table and unshared_bytes(tree) > _LEAST_WARM_BYTES and not spot.assumed:
            solver.learner.warm_start(table, np.array([spot.entry]), workers)
        outcome = solver.run()
    tree.finish()
    given = [lock.as_given for lock in checked]
    return Solution(spot, tree, weights, history, given, outcome, workers.threads, table)


def _rule(method: str | RegretRule | None) -> RegretRule | None:
    rule = None if method is None else as_rule(method)
    if rule and not only_discounts(rule):
        raise HulheError(
            f"Spots are solved inside a compiled kernel, which cannot run {rule.name}. "
            "Use a rule that only discounts, such as dcfr, dcfr+ or cfr+."
        )
    return rule


def _spot(
    strategy: Strategy | None,
    board: str,
    history: str,
    ranges: Sequence[str] | None,
    pot: float | None,
    game: GameLike | None,
) -> Spot:
    if strategy is not None and ranges is None and pot is None:
        spot = reached_spot(strategy, board, history)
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
