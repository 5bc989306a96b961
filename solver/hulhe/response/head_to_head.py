"""What one strategy wins from another."""

import time
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from hulhe.game.catalog import GameLike
from hulhe.game.shuffling import shuffled_decks
from hulhe.parallel.workers import ClusterLike, Workers, slices
from hulhe.response.journal import Journal, is_quick
from hulhe.response.opening import openings
from hulhe.response.players import Player, PlayerLike, TablePlayer, as_player
from hulhe.response.totals import add_up_flops
from hulhe.response.walk import Walk
from hulhe.runtime.arguments import as_flag, as_progress
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.strategy.names import FIXED_PLAYERS
from hulhe.strategy.table import Strategy

DEFAULT_BOARDS = 2000
_BOARDS_A_JOB = 50


@dataclass(frozen=True)
class Value:
    """The first strategy's winnings. If not `exact`, they are an estimate from sampled boards."""

    mbb: float  #: the mean over both seats, in thousandths of a big blind a game
    chips: float  #: the same in chips a hand
    chips_by_seat: tuple[float, float]
    exact: bool
    interval_mbb: tuple[float, float]  #: 95%, for `mbb`
    cpu_seconds: float


def value(
    strategy: PlayerLike,
    opponent: PlayerLike,
    *,
    game: GameLike | None = None,
    boards: int | None = None,
    exact: bool = False,
    seed: int = 0,
    threads: int | None = None,
    cluster: ClusterLike = None,
    progress: OnProgress = silent,
) -> Value:
    """The expected winnings of `strategy` against `opponent`, over all hands and both seats.

    The result is exact where that takes seconds, or with `exact`; otherwise it comes from
    `boards` sampled boards.

    Args:
        strategy: A `Strategy`, its name or path, or a function that plays.
        opponent: The same, for the other side.
        game: The game of functions and fixed players. By default, the other side's or hold'em.
        boards: How many complete boards an estimate samples, at least 2.
        exact: Whether to walk every board, however long that takes.
        seed: Picks an estimate's boards.
        threads: How many threads to use. By default, all cores.
        cluster: A Dask scheduler's address, or a client.
        progress: Called with each `Progress`. True logs them.

    Returns:
        The winnings, in mbb/g and in chips a hand.

    Raises:
        HulheError: If an argument is wrong, or the two play different games.

    >>> round(value("always-raise", "always-fold", game="leduc").chips, 6)
    1.0
    """
    whole_number("seed", seed, 0)
    exact, progress = as_flag("exact", exact), as_progress(progress)
    if boards is not None and whole_number("boards", boards, 2) and exact:
        raise HulheError("Ask for a number of boards or for the exact figure, not both.")
    start = time.process_time()
    with Workers(threads, cluster) as workers:
        responder, target = _both(strategy, opponent, game)
        responder.prepare(workers, progress)
        target.prepare(workers, progress)
        walk = Walk(target, responder)
        by_seat, margin, earlier = _winnings(walk, boards, exact, seed, workers, progress)
    chips, to_mbb = float(by_seat.mean()), walk.game.to_mbb
    return Value(
        to_mbb(chips),
        chips,
        (float(by_seat[0]), float(by_seat[1])),
        margin is None,
        (to_mbb(chips - (margin or 0)), to_mbb(chips + (margin or 0))),
        workers.cpu_seconds() - start + earlier,
    )


def self_play_value(
    strategy: Strategy, threads: int | None, progress: OnProgress
) -> tuple[float, float]:
    """Seat 0's chips a hand against the same strategy, and their 95% margin: 0 if exact."""
    player = TablePlayer(strategy)
    with Workers(threads) as workers:
        player.prepare(workers, progress)
        by_seat, margin, _ = _winnings(
            Walk(player, player, (0,)), None, False, 0, workers, progress
        )
    return float(by_seat[0]), margin or 0.0


def _both(
    strategy: PlayerLike, opponent: PlayerLike, game: GameLike | None
) -> tuple[Player, Player]:
    """Functions and fixed players take their game from the other, unless they have their own."""
    if game is None and callable(strategy):
        game = getattr(strategy, "game", None)
    if callable(strategy) or (isinstance(strategy, str) and strategy.lower() in FIXED_PLAYERS):
        target = as_player(opponent, game)
        return as_player(strategy, target.game), target
    responder = as_player(strategy, game)
    return responder, as_player(opponent, responder.game)


def _winnings(
    walk: Walk, boards: int | None, exact: bool, seed: int, workers: Workers, progress: OnProgress
) -> tuple[Array, float | None, float]:
    """Chips by seat, the 95% margin of their mean unless exact, and the CPU seconds reused."""
    if exact or (boards is None and is_quick(walk)) or not any(walk.game.board_cards):
        first, journal = openings(walk), Journal(walk)
        later = np.zeros((len(first), 1, len(first[0].allows), len(first[0].realization)))
        for added in add_up_flops(walk, journal, workers, later):
            progress(Progress("Value", added.done / added.total))
        by_seat = [
            opening.value(opening.realization, own[0])
            for opening, own in zip(first, later, strict=True)
        ]
        return np.array(by_seat), None, journal.recalled_seconds
    count, size = boards or DEFAULT_BOARDS, sum(walk.game.board_cards)

    def job(part: slice) -> Array:
        return walk.along(
            shuffled_decks(walk.game, seed, np.arange(part.start, part.stop))[:, :size]
        )

    results, parts = [], slices(count, _BOARDS_A_JOB)
    for result in workers.spread(job, parts):
        results.append(result)
        progress(Progress("Value", len(results) / len(parts)))
    sample = np.concatenate(results)
    margin = stdtrit(count - 1, 0.975) * sample.mean(axis=1).std(ddof=1) / np.sqrt(count)
    return sample.mean(axis=0), float(margin), 0.0
