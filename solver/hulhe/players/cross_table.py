"""What each of several players wins from each other."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from hulhe.game.catalog import GameLike
from hulhe.parallel.workers import ClusterLike
from hulhe.players.entrant import PlayerLike, find_policies
from hulhe.players.measures import value
from hulhe.players.names import numbered
from hulhe.response.head_to_head import Value
from hulhe.runtime.arguments import as_progress
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.progress import OnProgress, silent


@dataclass(frozen=True, repr=False)
class CrossTable:
    """The result of `hulhe.cross_table`.

    Attributes:
        names: The players' names, in the order given.
        values: `values[i][j]` is the `Value` that player i wins from player j. It is None where
            i is j.
    """

    names: list[str]
    values: list[list[Value | None]]

    def __repr__(self) -> str:
        kind = "exact" if self.exact else "with estimates"
        return f"<CrossTable of {', '.join(self.names)}: {kind}>"

    @property
    def exact(self) -> bool:
        """Whether every value is exact."""
        return all(won.exact for row in self.values for won in row if won)

    def to_numpy(self) -> Array:
        """The mbb/g that each row's player wins from each column's. The diagonal is 0."""
        return np.array([[won.mbb if won else 0.0 for won in row] for row in self.values])

    def to_records(self) -> list[dict[str, Any]]:
        """Convert to rows that `pandas.DataFrame` takes.

        Returns:
            A row for each player and opponent, with `name`, `opponent`, `mbb`, `low_mbb` and
            `high_mbb` (the 95% interval), and `exact`.
        """
        return [
            {"name": name, "opponent": opponent, "mbb": won.mbb, "exact": won.exact}
            | dict(zip(("low_mbb", "high_mbb"), won.interval_mbb, strict=True))
            for name, row in zip(self.names, self.values, strict=True)
            for opponent, won in zip(self.names, row, strict=True)
            if won
        ]


def cross_table(
    *strategies: PlayerLike,
    game: GameLike | None = None,
    boards: int | None = None,
    exact: bool = False,
    seed: int = 0,
    threads: int | None = None,
    cluster: ClusterLike = None,
    progress: OnProgress = silent,
) -> CrossTable:
    """The `value` of each player against each other. It is exact wherever that is.

    Args:
        *strategies: Two or more of what `value` takes. A list of them will do.
        game: The game. By default, that of any of the players, or else hold'em.
        boards: How many complete boards an estimate samples. All pairs get the same ones.
        exact: Whether to walk every board, however long that takes.
        seed: Picks an estimate's boards, and seeds a bot that is sampled.
        threads: How many threads to use. By default, all cores.
        cluster: A Dask scheduler's address, or a client.
        progress: Called with each `Progress`. True logs them.

    Returns:
        The table, with `to_numpy` and `to_records`.

    Raises:
        HulheError: If there are fewer than two players, or as `value` does.

    >>> table = cross_table("always-raise", "always-fold", "always-call", game="leduc")
    >>> table.to_numpy().round().astype(int).tolist()[:2]
    [[0, 1000, 0], [-1000, 0, 0]]
    """
    if len(strategies) == 1 and isinstance(strategies[0], list | tuple):
        strategies = tuple(strategies[0])
    if len(strategies) < 2:
        raise HulheError(
            f"A cross table needs two players or more, but {len(strategies)} was given."
        )
    seed, progress = whole_number("seed", seed, 0), as_progress(progress)
    policies = find_policies(strategies, game, seed, progress)
    values: list[list[Value | None]] = [[None] * len(policies) for _ in policies]
    for i, j in combinations(range(len(policies)), 2):
        won = value(
            policies[i],
            policies[j],
            boards=boards,
            exact=exact,
            seed=seed,
            threads=threads,
            cluster=cluster,
            progress=progress,
        )
        values[i][j], values[j][i] = won, _for_the_opponent(won)
    return CrossTable(numbered([policy.name for policy in policies]), values)


def _for_the_opponent(won: Value) -> Value:
    (first, second), (low, high) = won.chips_by_seat, won.interval_mbb
    # Subtracting from zero never gives a negative zero.
    return replace(
        won,
        mbb=0 - won.mbb,
        chips=0 - won.chips,
        chips_by_seat=(0 - second, 0 - first),
        interval_mbb=(0 - high, 0 - low),
    )
