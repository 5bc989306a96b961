"""What one strategy wins from another."""

import time
from dataclasses import dataclass

import numpy as np

from hulhe.game.rng import shuffled_decks
from hulhe.game.rules import Game
from hulhe.parallel.workers import ClusterLike, Workers, slices
from hulhe.response.estimate import margin_of
from hulhe.response.flop_jobs import FlopJobs, is_quick
from hulhe.response.kernel_tables import boards_below, kernel_tables, require_walkable
from hulhe.runtime.arguments import as_flag, as_progress
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.strategy.policy import Policy
from hulhe.strategy.table import Strategy

DEFAULT_BOARDS = 2000
_BOARDS_A_JOB = 50


@dataclass(frozen=True)
class Value:
    """The first strategy's winnings. If not `exact`, they are an estimate.

    Attributes:
        mbb: The mean over both seats, in thousandths of a big blind a game.
        chips: The same in chips a hand.
        chips_by_seat: What it wins in seat 0 and in seat 1, in chips a hand.
        exact: Whether nothing was sampled.
        interval_mbb: A 95% interval for `mbb`.
        cpu_seconds: The CPU time that it took.
    """

    mbb: float
    chips: float
    chips_by_seat: tuple[float, float]
    exact: bool
    interval_mbb: tuple[float, float]
    cpu_seconds: float


def value(
    policy: Policy,
    opponent: Policy,
    *,
    boards: int | None = None,
    exact: bool = False,
    seed: int = 0,
    threads: int | None = None,
    cluster: ClusterLike = None,
    progress: OnProgress = silent,
) -> Value:
    """What one policy wins from another of the same game; see `hulhe.value`."""
    whole_number("seed", seed, 0)
    exact, progress = as_flag("exact", exact), as_progress(progress)
    if boards is not None and whole_number("boards", boards, 2) and exact:
        raise HulheError("Ask for a number of boards or for the exact figure, not both.")
    start, game = time.process_time(), policy.game
    count = _boards_to_sample(
        game, policy.suit_symmetric and opponent.suit_symmetric, boards, exact
    )
    instead = "`hulhe match --estimator aivat` estimates it by playing."
    for each in (policy, opponent):
        walked = boards_below(each, None) if count is None else [count] * game.rounds
        require_walkable(each, walked, "The value", instead)
    with Workers(threads, cluster) as workers:
        responder, target = (kernel_tables(each, workers, progress) for each in (policy, opponent))
        jobs = FlopJobs(target, responder)
        by_seat, margin = _winnings(jobs, count, seed, workers, progress)
    chips, to_mbb = float(by_seat.mean()), game.to_mbb
    return Value(
        to_mbb(chips),
        chips,
        (float(by_seat[0]), float(by_seat[1])),
        margin is None,
        (to_mbb(chips - (margin or 0)), to_mbb(chips + (margin or 0))),
        workers.cpu_seconds() - start + jobs.recalled_seconds,
    )


def self_play_value(
    strategy: Strategy, threads: int | None, progress: OnProgress
) -> tuple[float, float]:
    """Seat 0's chips a hand against the same strategy, and their 95% margin: 0 if exact."""
    count = _boards_to_sample(strategy.game, strategy.suit_symmetric, None, False)
    with Workers(threads) as workers:
        tables = kernel_tables(strategy, workers, progress)
        by_seat, margin = _winnings(FlopJobs(tables, tables, (0,)), count, 0, workers, progress)
    return float(by_seat[0]), margin or 0.0


def _boards_to_sample(game: Game, symmetric: bool, boards: int | None, exact: bool) -> int | None:
    """None if every board is to be walked."""
    if exact or (boards is None and is_quick(game, symmetric)) or not any(game.board_cards):
        return None
    return boards or DEFAULT_BOARDS


def _winnings(
    jobs: FlopJobs, count: int | None, seed: int, workers: Workers, progress: OnProgress
) -> tuple[Array, float | None]:
    """Chips by seat, and the 95% margin of their mean if `count` boards are sampled."""
    if count is None:
        return jobs.exact(workers, progress, "Value").by_seat, None
    size = sum(jobs.game.board_cards)

    def job(part: slice) -> Array:
        return jobs.along(
            shuffled_decks(jobs.game, seed, np.arange(part.start, part.stop))[:, :size]
        )

    results, parts = [], slices(count, _BOARDS_A_JOB)
    for result in workers.spread(job, parts):
        results.append(result)
        progress(Progress("Value", len(results) / len(parts)))
    sample = np.concatenate(results)
    return sample.mean(axis=0), float(margin_of(sample.mean(axis=1)))
