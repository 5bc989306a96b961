"""A match's result, and adding it up as the match goes, in memory that does not grow."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from hulhe.game.rules import Game
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, RunError

ESTIMATORS = ("raw", "duplicate", "divat", "aivat")

#: A longer match keeps its hands' results only if it is asked to.
MOST_KEPT_HANDS = 1_000_000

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


class HandResults(NamedTuple):
    """What the players at one table won in a run of hands."""

    players: tuple[int, ...]  #: their places in the match
    repeat: int
    first: int  #: the number of the first hand
    seats: Array  #: [hand, player]
    estimates: Array  #: [hand, player] chips, by the match's estimator
    chips: Array  #: [hand, player] chips really won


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
        differences: In a round robin of three or more, `differences[i][j]` is how much more
            player i wins than player j from the other players. Both meet those on the same deals,
            so its interval is far narrower than those of the two results.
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
    differences: list[list[Score | None]] = field(default_factory=list)
    _kept: list[HandResults] | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        scores = ", ".join(f"{score.name} {with_margin(score)}" for score in self.players)
        return f"<Match of {self.hands:,} hands of {self.game}, in mbb/g: {scores}>"

    def to_dict(self) -> dict[str, Any]:
        """Convert to plain values.

        Returns:
            What `hulhe match --json` prints: every attribute but the marks and the bankrolls.
        """
        plain = asdict(replace(self, _kept=None))
        del plain["marks"], plain["_kept"]
        for score in chain(plain["players"], *plain["cross_table"], *plain["differences"]):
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

    def by_hand(self) -> dict[str, Array]:
        """The results hand by hand, as columns that `pandas.DataFrame` takes.

        Returns:
            A row for each player in each hand, with `repeat` and `hand`, both counted from 0,
            `name`, `opponent` (round robins only), `seat`, the `chips` really won, and `mbb` by the
            match's estimator. All pairings get the same cards for one `repeat` and `hand`.

        Raises:
            HulheError: If the match had over a million hands, and was not asked to keep them.
        """
        if self._kept is None:
            raise HulheError(
                f"A match of over {MOST_KEPT_HANDS:,} hands keeps them only with keep_hands=True."
            )
        names, parts = np.array([score.name for score in self.players], object), []
        for run in self._kept:
            players = np.broadcast_to(run.players, run.chips.shape)
            numbers = run.first + np.arange(len(players))[:, None]
            columns: dict[str, Any] = {
                "repeat": run.repeat,
                "hand": numbers,
                "name": names[players],
            }
            columns |= {"opponent": names[players[:, ::-1]]} if self.cross_table else {}
            columns |= {"seat": run.seats, "chips": run.chips}
            columns["mbb"] = 1000 * run.estimates / self.big_blind
            parts.append({k: np.broadcast_to(v, players.shape).ravel() for k, v in columns.items()})
        return {column: np.concatenate([part[column] for part in parts]) for column in parts[0]}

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

    def result(
        self, game: Game, estimator: str, seconds: float, kept: list[HandResults] | None
    ) -> Match:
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
            _kept=kept,
        )
