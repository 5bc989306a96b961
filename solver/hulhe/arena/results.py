"""Adding up a match as it goes, in memory that does not grow with its length."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import chain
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
    """One player's result.

    Attributes:
        name: The player's name.
        mbb: The estimate of what it wins, in thousandths of a big blind a game (mbb/g).
        interval_mbb: The 95% interval of that, or None with too few hands.
        sd_mbb: The standard deviation of single hands that would give the same interval, or None.
        chips: What it really won, in all.
        bankroll: Its chips at each of the match's `marks`.
    """

    name: str
    mbb: float
    interval_mbb: tuple[float, float] | None
    sd_mbb: float | None
    chips: float
    bankroll: list[float] = field(repr=False)

    @property
    def margin_mbb(self) -> float | None:
        """Half the width of the interval, or None with too few hands."""
        return None if self.interval_mbb is None else self.interval_mbb[1] - self.mbb


@dataclass(frozen=True, repr=False)
class Match:
    """The result of `hulhe.match` or `hulhe.score`.

    Attributes:
        game: The game's name.
        estimator: "raw", "duplicate", "divat" or "aivat".
        hands: Hands in each match of each pairing.
        repeats: How many matches that was. Chips and bankrolls are means over them.
        players: A score for each, in the order given, with `name`, `mbb`, `interval_mbb`, `sd_mbb`
            and `chips`. In a round robin, each is the mean over its opponents.
        cross_table: In a round robin, `cross_table[i][j]` is what player i wins from player j.
        marks: The counts of hands at which each player's `bankroll` is known.
        big_blind: The big blind, in chips.
        seconds: How long the match took.
    """

    game: str
    estimator: str
    hands: int
    repeats: int
    players: list[Score]
    cross_table: list[list[Score | None]]
    marks: list[int]
    big_blind: int
    seconds: float = field(compare=False)

    def __repr__(self) -> str:
        scores = ", ".join(f"{score.name} {with_margin(score)}" for score in self.players)
        return f"<Match of {self.hands:,} hands of {self.game}, in mbb/g: {scores}>"

    def to_dict(self) -> dict[str, Any]:
        """Convert to plain values.

        Returns:
            What `hulhe match --json` prints: every attribute but the marks and the bankrolls.
        """
        plain = asdict(self)
        del plain["marks"]
        for score in chain(plain["players"], *plain["cross_table"]):
            if score:
                del score["bankroll"]
        return plain

    def to_records(self) -> list[dict[str, Any]]:
        """Convert to rows that `pandas.DataFrame` takes.

        Returns:
            A row for each player, or in a round robin for each player and opponent, with `name`,
            `opponent` (round robins only), `mbb`, `low_mbb` and `high_mbb` (the 95% interval),
            `sd_mbb`, `chips` and `hands`.
        """
        if not self.cross_table:
            return [{"name": score.name, **self._figures(score)} for score in self.players]
        return [
            {"name": score.name, "opponent": opponent.name, **self._figures(score)}
            for row in self.cross_table
            for score, opponent in zip(row, self.players, strict=True)
            if score
        ]

    def _figures(self, score: Score) -> dict[str, Any]:
        low, high = score.interval_mbb or (None, None)
        estimate = {"mbb": score.mbb, "low_mbb": low, "high_mbb": high, "sd_mbb": score.sd_mbb}
        return estimate | {"chips": score.chips, "hands": self.hands}


def with_margin(score: Score) -> str:
    """A win rate in whole mbb/g, such as "+750 ± 12"."""
    margin = "" if score.margin_mbb is None else f" ± {score.margin_mbb:,.0f}"
    return f"{score.mbb:+,.0f}{margin}"


class MatchStopped(RunError):
    """A bot or the cluster failed in the middle of a match.

    Attributes:
        result: The `Match` of the hands played until then, or None if there were none.
    """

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
        self.hands = max(self.hands, first + count)
        if first == 0:
            self.repeats += 1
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
        scores = []
        for name, mean, spread, own in zip(self.names, means, spreads, steps.T, strict=True):
            mbb, interval, sd = game.to_mbb(float(mean)), None, None
            if n > 1:
                sd = game.to_mbb(float(max(spread, 0) * n / (n - 1) / self._played) ** 0.5)
                margin = float(stdtrit(n - 1, 0.975)) * sd / self._played**0.5
                interval = (mbb - margin, mbb + margin)
            bankroll = [0.0, *own.cumsum().tolist()]
            scores.append(Score(name, mbb, interval, sd, bankroll[-1], bankroll))
        return scores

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
