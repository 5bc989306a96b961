"""One strategy from two, each of which gives one seat's play."""

import numpy as np

from hulhe.abstraction.seats import JointBuckets
from hulhe.game.catalog import GameLike
from hulhe.parallel.workers import Workers
from hulhe.strategy.file import Contents
from hulhe.strategy.loading import StrategyLike, load
from hulhe.strategy.rounding import quantise
from hulhe.strategy.table import Strategy


def join_seats(
    seat0: StrategyLike, seat1: StrategyLike, *, game: GameLike | None = None
) -> Strategy:
    """The strategy that plays as one does in seat 0, and as another does in seat 1.

    Args:
        seat0: A strategy, or its name or path.
        seat1: Another of the same game, in any buckets.
        game: The game, for fixed players such as "always-call".

    Returns:
        A strategy that can be saved, played and measured like any other.

    Raises:
        HulheError: If the games differ, or the two seats' buckets make too many pairs.

    >>> joined = join_seats("always-raise", "always-call", game="kuhn")
    >>> joined.ask("As")["raise"], joined.ask("As", history="c")["raise"]
    (1.0, 0.0)
    """
    first = load(seat0, game or getattr(seat1, "game", None))
    second = load(seat1, first.game)
    seats = first.buckets, second.buckets
    if first.buckets.digest() == second.buckets.digest():
        seats = first.buckets, first.buckets
    else:
        with Workers() as workers:
            for buckets in seats:
                buckets.prepare(workers)
    joint, rounds = JointBuckets.of(seats), range(first.game.rounds)
    played = ([own.round_probs(r, dtype=np.float32) for r in rounds] for own in (first, second))
    tables = [quantise(table, None) for table in joint.tables(first.game.betting, *played)]
    return Strategy(f"{first.name} and {second.name}", Contents(joint.buckets, tables))
