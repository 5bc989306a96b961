"""Adding up a match as it goes, in memory that does not grow with its length."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from scipy.special import stdtrit

from hulhe.game.rules import Game
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import RunError

ESTIMATORS = ("raw", "duplicate", "divat", "aivat")

_MOST_POINTS = 400


@dataclass(frozen=True)
class Score:
    """One player's result. With too few hands for them, the interval and spread are None."""

    name: str
    mbb: float  #: the estimate of what it wins, in thousandths of a big blind a game
    interval_mbb: tuple[float, float] | None  #: 95%
    sd_mbb: float | None  #: the spread of single hands that would give the same interval
    chips: float  #: what it really won, in all
    #: Its chips at each of the match's `marks`.
    bankroll: list[float] = field(repr=False)


@dataclass(frozen=True)
class Match:
    """`players` are in the order given. In a round robin, each is the mean over its opponents."""

    game: str
    estimator: str
    hands: int  #: in each match of each pairing
    repeats: int  #: how many matches that was. Chips and bankrolls are means over them.
    players: list[Score]
    #: In a round robin, `cross_table[i][j]` is what player i wins from player j.
    cross_table: list[list[Score | None]] = field(repr=False)
    marks: list[int] = field(repr=False)  #: counts of hands, for the bankrolls
    big_blind: int = field(repr=False)
    seconds: float = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """As plain values, without the bankrolls."""
        found = asdict(self)
        del found["marks"]
        for score in [*found["players"], *(one for row in found["cross_table"] for one in row)]:
            if score:
                del score["bankroll"]
        return found


class MatchStopped(RunError):
    """A bot failed. `result` has the hands played until then, or is None if there were none."""

    def __init__(self, message: str, result: Match | None = None) -> None:
        super().__init__(message)
        self.result = result


class RunningTotals:
    """Running sums over *samples*: runs of hands that are independent of other such runs."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names, self.hands, self.repeats = names, 0, 0
        self._samples, self._played, self._squared_sizes = 0, 0, 0
        self._sums, self._squares, self._products = np.zeros((3, len(names)))
        self._width, self._steps = 1, np.zeros((_MOST_POINTS, len(names)))

    def add(self, first: int, estimates: Array, chips: Array, size: int) -> None:
        """Add [hand, player] amounts from hand `first` on, in samples of `size` hands."""
        if not (count := len(chips)):
            return
        starts = np.arange(0, count, size)
        sums, sizes = np.add.reduceat(estimates, starts), np.diff(starts, append=count)
        self._samples, self._played = self._samples + len(starts), self._played + count
        self._squared_sizes += int(sizes @ sizes)
        self._sums += np.einsum("sp->p", sums)
        self._squares += np.einsum("sp,sp->p", sums, sums)
        self._products += np.einsum("s,sp->p", sizes.astype(float), sums)
        self.hands, self.repeats = max(self.hands, first + count), self.repeats + (first == 0)
        while self.hands > self._width * _MOST_POINTS:
            merged = self._steps[::2] + self._steps[1::2]
            self._width, self._steps = 2 * self._width, np.vstack([merged, 0 * merged])
        steps = np.arange(first // self._width, (first + count - 1) // self._width + 1)
        self._steps[steps] += np.add.reduceat(chips, (steps * self._width - first).clip(0))

    def marks(self) -> list[int]:
        """The counts of hands at which bankrolls are known."""
        return [*range(0, self.hands, self._width), self.hands]

    def scores(self, game: Game) -> list[Score]:
        """By player. It needs at least one hand."""
        n, means = self._samples, self._sums / self._played
        spreads = self._squares - 2 * means * self._products + means**2 * self._squared_sizes
        steps = self._steps[: len(self.marks()) - 1] / self.repeats
        found = []
        for name, mean, spread, own in zip(self.names, means, spreads, steps.T, strict=True):
            mbb, interval, sd = game.to_mbb(float(mean)), None, None
            if n > 1:
                sd = game.to_mbb(float(max(spread, 0) * n / (n - 1) / self._played) ** 0.5)
                margin = float(stdtrit(n - 1, 0.975)) * sd / self._played**0.5
                interval = (mbb - margin, mbb + margin)
            bankroll = [0.0, *own.cumsum().tolist()]
            found.append(Score(name, mbb, interval, sd, bankroll[-1], bankroll))
        return found

    def result(self, game: Game, estimator: str, seconds: float) -> Match:
        """With no cross table."""
        return Match(
            game.name,
            estimator,
            self.hands,
            self.repeats,
            self.scores(game),
            [],
            self.marks(),
            game.big_blind,
            seconds,
        )
