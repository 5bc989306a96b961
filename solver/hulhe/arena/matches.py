"""Matches and round robins."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import NoReturn, TypeAlias

import numpy as np

from hulhe.arena.compiled import play_tables
from hulhe.arena.dealer import play_bots
from hulhe.arena.log import Log, logging_to
from hulhe.arena.played import MatchJob, Played
from hulhe.arena.results import ESTIMATORS, Match, MatchStopped, RunningTotals, Score
from hulhe.arena.variance import VarianceReducer, reducers
from hulhe.bots.entrant import BotLike, Entrant, find_bot, game_of
from hulhe.game.catalog import GameLike
from hulhe.game.rng import key_of
from hulhe.histories.acpc import log_name
from hulhe.parallel.processes import map_in_processes
from hulhe.parallel.workers import ClusterLike, Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, one_of, whole_number
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.storage.files import PathLike

DEFAULT_HANDS = 10_000

_REPEATS_FOR_LEARNERS = 6
#: Bots are made anew for each job, so there are few jobs, within these bounds on their rotations.
_JOBS, _FEWEST_ROTATIONS, _MOST_ROTATIONS = 16, 100, 4096
_MOST_HANDS_IN_ORDER = 10_000_000

_Outcome: TypeAlias = tuple[Played, BaseException | None]


def match(
    *bots: BotLike,
    game: GameLike | None = None,
    hands: int = DEFAULT_HANDS,
    estimator: str | None = None,
    round_robin: bool = False,
    repeats: int | None = None,
    log: PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    cluster: ClusterLike = None,
    progress: OnProgress = silent,
) -> Match:
    """Seat two to ten bots at one table, or with `round_robin` play each against each other.

    If a bot fails, `MatchStopped` is raised, and its `result` and the `log` have the hands so far.
    After Ctrl-C the log has them too.

    >>> match("always-raise", "always-fold", hands=1000).players[0].mbb
    750.0
    """
    whole_number("seed", seed, 0)
    whole_number("hands", hands, 1)
    if len(bots) < 2:
        raise HulheError(f"A match needs at least two bots, but {len(bots)} was given.")
    sources = [find_bot(bot) for bot in bots]
    rules = game_of(sources, game).for_seats(2 if round_robin else len(bots))
    entrants = _told_apart([Entrant(source, rules) for source in sources])
    plan = _Plan(entrants, round_robin, hands, estimator, repeats, seed)
    if cluster is not None and (stays := [one.name for one in entrants if not one.portable]):
        raise HulheError(f"{stays[0]} is one live object, so it cannot play on a cluster.")
    with Workers(threads, cluster) as workers, ExitStack() as files:
        logs = {
            lineup: files.enter_context(logging_to(path, rules, plan.names(lineup), hands, seed))
            for lineup, path in plan.log_paths(log).items()
        }
        for entrant in entrants:
            entrant.prepare(workers, progress)
        run = _Run(plan, logs, workers, progress)
        failure, result = run.play(), run.result()
        if result is None:  # leaving this way keeps any earlier log
            _stop(failure, result)
    if failure:
        _stop(failure, result)
    return result


def _stop(failure: BaseException | None, result: Match | None) -> NoReturn:
    if isinstance(failure, KeyboardInterrupt):
        raise failure
    raise MatchStopped(str(failure), result) from failure


def _told_apart(entrants: list[Entrant]) -> list[Entrant]:
    taken: set[str] = set()
    for entrant in entrants:
        name, number = entrant.name, 1
        while log_name(entrant.name) in taken:
            entrant.name = f"{name}-{(number := number + 1)}"
        taken.add(log_name(entrant.name))
    return entrants


class _Plan:
    """Who plays whom, on which hands."""

    def __init__(
        self,
        entrants: list[Entrant],
        round_robin: bool,
        hands: int,
        estimator: str | None,
        repeats: int | None,
        seed: int,
    ) -> None:
        self.entrants, self.game, self.round_robin = entrants, entrants[0].game, round_robin
        self.lineups = list(combinations(range(len(entrants)), self.game.seats))
        self.learning = any(one.learns for one in entrants)
        outsider = next((one.name for one in entrants if one.fresh_deals), None)
        usual = "raw" if outsider else "duplicate"
        self.estimator = one_of("estimator", usual if estimator is None else estimator, ESTIMATORS)
        if outsider and (self.estimator == "duplicate" or round_robin):
            raise HulheError(
                f"{outsider} could remember cards that are dealt twice, so it cannot play "
                "duplicate or a round robin. Use a single match with raw, divat or aivat."
            )
        if repeats is None:
            repeats = _REPEATS_FOR_LEARNERS if self.learning else 1
        self._repeats, self._seed = whole_number("repeats", repeats, 1, 100_000), seed
        self._duplicate = self.estimator != "raw" and not outsider
        rotations = min(max(hands // self.game.seats // _JOBS, _FEWEST_ROTATIONS), _MOST_ROTATIONS)
        self._hands, self._size = hands, rotations * self.game.seats
        if self.learning:
            self._size = whole_number(
                "With a bot that learns, hands", hands, 1, _MOST_HANDS_IN_ORDER
            )
        self.total = hands * repeats * len(self.lineups)
        self.jobs = -(-hands // self._size) * repeats * len(self.lineups)

    def names(self, lineup: Sequence[int]) -> list[str]:
        return [self.entrants[player].name for player in lineup]

    def log_paths(self, log: PathLike | None) -> dict[tuple[int, ...], Path]:
        """A round robin has a file for each pairing."""
        if log is None or not self.round_robin:
            return {} if log is None else {self.lineups[0]: Path(log)}
        path, found = Path(log), {}
        for lineup in self.lineups:
            pair = re.sub(r"[^\w.-]", "_", ".".join(self.names(lineup)))
            found[lineup] = path.parent / f"{path.stem}.{pair}{path.suffix}"
        return found

    def match_jobs(self) -> Iterator[MatchJob]:
        """Pairings share their deals, and follow each other on them."""
        for repeat in range(self._repeats):
            for first in range(0, self._hands, self._size):
                numbers = range(first, min(first + self._size, self._hands))
                for lineup in self.lineups:
                    yield MatchJob(lineup, self._seed, repeat, numbers, self._duplicate)


def _play(entrants: list[Entrant], match_job: MatchJob) -> _Outcome:
    seated = [entrants[player] for player in match_job.players]
    tables = [one.table for one in seated if one.table]
    if len(tables) == len(seated):
        return play_tables(tables, match_job), None
    return play_bots(seated, match_job)


def _score(
    reducers: dict[tuple[int, ...], VarianceReducer], job: tuple[MatchJob, _Outcome]
) -> tuple[MatchJob, _Outcome, tuple[Array, Array]]:
    match_job, played = job[0], job[1][0]
    estimates = chips = played.by_player(played.winnings)
    if reducer := reducers.get(match_job.players):
        estimates = reducer.removed(played, key_of(match_job.choice_key, match_job.numbers.start))
    return *job, (estimates, chips)


class _Run:
    """Plays a plan's sittings, scores them and adds them up."""

    def __init__(
        self, plan: _Plan, logs: dict[tuple[int, ...], Log], workers: Workers, progress: OnProgress
    ) -> None:
        self._plan, self._logs, self._workers, self._progress = plan, logs, workers, progress
        self._reducers = _reducers(plan, workers, progress)
        self._totals = {lineup: RunningTotals(plan.names(lineup)) for lineup in plan.lineups}
        self._overall = RunningTotals([one.name for one in plan.entrants])
        self._start = time.perf_counter()

    def play(self) -> BaseException | None:
        """Return what stopped the match, if anything did."""
        plan, done, together = self._plan, 0, []
        try:
            for match_job, (played, failure), scores in self._scored():
                if match_job.players in self._logs:
                    self._logs[match_job.players].add(played)
                size = len(match_job.numbers) if plan.learning else plan.game.seats
                self._totals[match_job.players].add(match_job.numbers.start, *scores, size)
                together.append(scores)
                if len(together) == len(plan.lineups):
                    if plan.round_robin:
                        self._overall.add(match_job.numbers.start, *self._over_all(together), size)
                    together.clear()
                if failure:
                    return failure
                done += len(played)
                self._progress(Progress("Playing", done / plan.total, f"{done:,} hands"))
        except KeyboardInterrupt as interrupt:
            return interrupt
        return None

    def _scored(self) -> Iterator[tuple[MatchJob, _Outcome, tuple[Array, Array]]]:
        plan, workers, play = self._plan, self._workers, partial(_play, self._plan.entrants)
        score = partial(_score, self._reducers)
        if workers.cluster or all(one.table for one in plan.entrants):
            return workers.spread(lambda one: score((one, play(one))), plan.match_jobs())
        processes = workers.threads if all(one.portable for one in plan.entrants) else 1
        outcomes = map_in_processes(play, plan.match_jobs(), plan.jobs, processes)
        return map(score, zip(plan.match_jobs(), outcomes, strict=True))

    def _over_all(self, together: list[tuple[Array, Array]]) -> tuple[Array, Array]:
        """Each player's mean over its opponents, hand by hand."""
        count, players = len(together[-1][0]), len(self._plan.entrants)
        sums = np.zeros((2, count, players))
        for lineup, scores in zip(self._plan.lineups, together, strict=True):
            sums[:, :, lineup] += np.array(scores)[:, :count] / (players - 1)
        return sums[0], sums[1]

    def result(self) -> Match | None:
        """None if no hand was finished."""
        plan, seconds = self._plan, time.perf_counter() - self._start
        overall = self._overall if plan.round_robin else self._totals[plan.lineups[0]]
        if not overall.hands:
            return None
        result = overall.result(plan.game, plan.estimator, seconds)
        if not plan.round_robin:
            return result
        table: list[list[Score | None]] = [[None] * len(plan.entrants) for _ in plan.entrants]
        for (i, j), tally in self._totals.items():
            table[i][j], table[j][i] = tally.scores(plan.game)
        return replace(result, cross_table=table)


def _reducers(
    plan: _Plan, workers: Workers, progress: OnProgress
) -> dict[tuple[int, ...], VarianceReducer]:
    if plan.estimator not in ("divat", "aivat"):
        return {}
    known_policies = [
        one.known_policy() if plan.estimator == "aivat" else None for one in plan.entrants
    ]
    if plan.estimator == "aivat" and not any(known_policies) and plan.game.seats == 2:
        raise HulheError(
            "AIVAT needs a strategy, or a bot that has ask_board and does not learn. Use divat."
        )
    pairings = [
        (plan.names(lineup), [known_policies[p] for p in lineup]) for lineup in plan.lineups
    ]
    return dict(zip(plan.lineups, reducers(plan.game, pairings, workers, progress), strict=True))
