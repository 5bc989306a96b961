"""Matches and round robins."""

import re
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import combinations, permutations
from pathlib import Path
from typing import NoReturn, TypeAlias

import numpy as np

from hulhe.arena.compiled import play_tables
from hulhe.arena.dealer import play_bots
from hulhe.arena.log import Log, logging_to
from hulhe.arena.played import MatchJob, Played
from hulhe.arena.results import (
    ESTIMATORS,
    MOST_KEPT_HANDS,
    HandResults,
    Match,
    MatchStopped,
    RunningTotals,
    Score,
)
from hulhe.arena.variance import VarianceReducer, reducers
from hulhe.game.catalog import GameLike
from hulhe.game.rng import key_of
from hulhe.histories.acpc import log_name, shown_name
from hulhe.parallel.processes import map_in_processes
from hulhe.parallel.workers import ClusterLike, Workers, default_threads
from hulhe.players.entrant import Entrant, PlayerLike, find_player, game_of
from hulhe.players.names import numbered
from hulhe.runtime.arguments import as_flag, as_optional_path, as_progress
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, RunError, one_of, whole_number
from hulhe.runtime.interrupts import HeldInterrupts, is_interrupt
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.storage.files import PathLike, check_output

DEFAULT_HANDS = 10_000

_REPEATS_FOR_LEARNERS = 6
#: Bots are made anew for each job, so there are few jobs, within these bounds on their rotations.
_JOBS, _FEWEST_ROTATIONS, _MOST_ROTATIONS = 16, 100, 4096
_MOST_HANDS_IN_ORDER = 10_000_000
#: The most of a bot's name that goes into the name of a file.
_LABEL_BYTES = 80

_Outcome: TypeAlias = tuple[Played, BaseException | None]
_Scored: TypeAlias = tuple[MatchJob, _Outcome, tuple[Array, Array]]


def match(
    *bots: PlayerLike,
    game: GameLike | None = None,
    hands: int = DEFAULT_HANDS,
    estimator: str | None = None,
    round_robin: bool = False,
    repeats: int | None = None,
    log: PathLike | None = None,
    keep_hands: bool = False,
    seed: int = 0,
    threads: int | None = None,
    cluster: ClusterLike = None,
    progress: OnProgress = silent,
) -> Match:
    """Seat two to ten bots at one table, or with `round_robin` play each against each other.

    Args:
        *bots: Strategies, their files, names from `hulhe list`, "module:Class", classes or
            objects with `act`. A list of them will do.
        game: The game. The default is the first that a bot names as its own, or else hold'em.
        hands: Hands in each match of each pairing.
        estimator: "raw", "duplicate", "divat" or "aivat". The default is "duplicate", or "raw"
            when an outside program plays.
        round_robin: Play every pair heads-up, on the same deals.
        repeats: How many matches to play. The default is 1, or 6 if a bot learns.
        log: A file for the hands, in the ACPC dealer's format. A round robin writes one for each
            pairing, named after this. Whatever stops the match, it has the hands so far.
        keep_hands: Whether to keep the results for `by_hand` even past a million hands.
        seed: Fixes the cards, and every draw from a bot's probabilities.
        threads: How many threads or processes play, counting those that a player searches with.
            The default is all cores.
        cluster: A Dask scheduler's address, or a client, whose workers then play.
        progress: A function that is called with each `Progress`, or True to log them.

    Returns:
        Each bot's winnings in mbb/g with a 95% interval, in the order given.

    Raises:
        HulheError: If an argument is wrong, or a log would replace an input.
        MatchStopped: If a bot or the cluster fails. Its `result` has the hands so far.

    >>> match("always-raise", "always-fold", hands=1000).players[0].mbb
    750.0
    """
    seed, hands = whole_number("seed", seed, 0), whole_number("hands", hands, 1)
    round_robin, progress = as_flag("round_robin", round_robin), as_progress(progress)
    keep_hands = as_flag("keep_hands", keep_hands)
    if len(bots) == 1 and isinstance(bots[0], list | tuple):
        bots = tuple(bots[0])
    if len(bots) < 2:
        raise HulheError(f"A match needs at least two bots, but {len(bots)} was given.")
    sources = [find_player(bot) for bot in bots]
    rules = game_of(sources, game).for_seats(2 if round_robin else len(bots))
    with default_threads(threads):
        entrants = _told_apart([Entrant(source, rules) for source in sources])
    plan = _Plan(entrants, round_robin, hands, estimator, repeats, seed)
    paths = plan.log_paths(as_optional_path("log", log))
    for path in paths.values():
        check_output(path, bots, game, folders=False)
    if cluster is not None and (live := [bot.name for bot in entrants if not bot.portable]):
        raise HulheError(f"{live[0]} is one live object, so it cannot play on a cluster.")
    with Workers(threads, cluster) as workers:
        for entrant in entrants:
            entrant.prepare(workers, progress)
        run = _Run(plan, workers, progress, keep_hands or plan.total <= MOST_KEPT_HANDS)
        with HeldInterrupts() as interrupts, ExitStack() as files:
            logs = {
                lineup: files.enter_context(
                    logging_to(path, rules, plan.names(lineup), hands, seed)
                )
                for lineup, path in paths.items()
            }
            failure = run.play(logs, interrupts)
            for written in logs.values():
                written.is_cut_short = failure is not None
    if failure:
        _stop(failure, run.result())
    result = run.result()
    assert result
    return result


def _stop(failure: BaseException, result: Match | None) -> NoReturn:
    if is_interrupt(failure):
        raise KeyboardInterrupt from None
    if isinstance(failure, RunError):
        raise MatchStopped(str(failure), result) from failure
    raise failure


def _told_apart(entrants: list[Entrant]) -> list[Entrant]:
    names = numbered([shown_name(entrant.name) for entrant in entrants], log_name)
    for entrant, name in zip(entrants, names, strict=True):
        entrant.name = name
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
        self.learning = any(bot.learns for bot in entrants)
        outsider = next((bot.name for bot in entrants if bot.fresh_deals), None)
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

    def log_paths(self, log: Path | None) -> dict[tuple[int, ...], Path]:
        """A round robin has a file for each pairing, also where a disk ignores letter case."""
        if log is None:
            return {}
        if not self.round_robin:
            return {self.lineups[0]: log}
        labels = [
            re.sub(r"[^\w.-]", "_", entrant.name).encode()[:_LABEL_BYTES].decode(errors="ignore")
            for entrant in self.entrants
        ]
        pairs = numbered((f"{labels[i]}.{labels[j]}" for i, j in self.lineups), str.casefold)
        return {
            lineup: log.parent / f"{log.stem}.{pair}{log.suffix}"
            for lineup, pair in zip(self.lineups, pairs, strict=True)
        }

    def match_jobs(self) -> Iterator[MatchJob]:
        """Pairings share their deals, and follow each other on them."""
        for repeat in range(self._repeats):
            for first in range(0, self._hands, self._size):
                numbers = range(first, min(first + self._size, self._hands))
                for lineup in self.lineups:
                    yield MatchJob(lineup, self._seed, repeat, numbers, self._duplicate)


def _play(entrants: list[Entrant], match_job: MatchJob) -> _Outcome:
    seated = [entrants[player] for player in match_job.players]
    tables = [bot.table for bot in seated if bot.table]
    if len(tables) == len(seated):
        return play_tables(tables, match_job), None
    return play_bots(seated, match_job)


def _score(
    reducers: dict[tuple[int, ...], VarianceReducer], job: tuple[MatchJob, _Outcome]
) -> _Scored:
    match_job, played = job[0], job[1][0]
    estimates = chips = played.by_player(played.winnings)
    if reducer := reducers.get(match_job.players):
        estimates = reducer.removed(played, key_of(match_job.choice_key, match_job.numbers.start))
    return *job, (estimates, chips)


class _Run:
    """Plays a plan's jobs, scores them and adds them up."""

    def __init__(self, plan: _Plan, workers: Workers, progress: OnProgress, keeps: bool) -> None:
        self._plan, self._workers, self._progress = plan, workers, progress
        self._reducers = _reducers(plan, workers, progress)
        self._totals = {lineup: RunningTotals(plan.names(lineup)) for lineup in plan.lineups}
        self._overall = RunningTotals([entrant.name for entrant in plan.entrants])
        self._pairs = list(permutations(range(len(plan.entrants)), 2))
        self._differences = RunningTotals([plan.entrants[i].name for i, _ in self._pairs])
        self._kept: list[HandResults] | None = [] if keeps else None
        self._same_deals: list[tuple[Array, Array]] = []  #: the scores of each pairing so far
        self._start = time.perf_counter()

    def play(
        self, logs: dict[tuple[int, ...], Log], interrupts: HeldInterrupts
    ) -> BaseException | None:
        """Return what stopped the match, if anything did, so that the logs are closed in order."""
        # Closed here, or the traceback of an error would keep the worker processes alive.
        with closing(self._scored()) as jobs:
            return self._take(jobs, logs, interrupts)

    def _take(
        self, jobs: Iterator[_Scored], logs: dict[tuple[int, ...], Log], interrupts: HeldInterrupts
    ) -> BaseException | None:
        done = 0
        while True:
            try:
                with interrupts.allowed():
                    if done:
                        note = f"{done:,} hands"
                        self._progress(Progress("Playing", done / self._plan.total, note))
                    job = next(jobs, None)
            except BaseException as error:
                return error
            if job is None:
                return None
            match_job, (played, failure), scores = job
            if logs:
                logs[match_job.players].add(played)
            self._add(match_job, scores)
            if self._kept is not None:
                where = match_job.players, match_job.repeat, match_job.numbers.start
                self._kept.append(HandResults(*where, played.seats, *scores))
            if failure:
                return failure
            done += len(played)

    def _add(self, match_job: MatchJob, scores: tuple[Array, Array]) -> None:
        plan, first = self._plan, match_job.numbers.start
        size = len(match_job.numbers) if plan.learning else plan.game.seats
        self._totals[match_job.players].add(first, *scores, size)
        if plan.round_robin:
            self._same_deals.append(scores)
            if len(self._same_deals) == len(plan.lineups):
                means, differences = self._over_all(self._same_deals)
                self._overall.add(first, means[0], means[1], size)
                self._differences.add(first, differences[0], differences[1], size)
                self._same_deals.clear()

    def _scored(self) -> Generator[_Scored]:
        plan, workers, play = self._plan, self._workers, partial(_play, self._plan.entrants)
        score = partial(_score, self._reducers)
        if workers.cluster or all(bot.table for bot in plan.entrants):
            yield from workers.spread(lambda job: score((job, play(job))), plan.match_jobs())
            return
        processes = workers.threads if all(bot.portable for bot in plan.entrants) else 1
        with closing(map_in_processes(play, plan.match_jobs(), plan.jobs, processes)) as outcomes:
            yield from map(score, zip(plan.match_jobs(), outcomes, strict=True))

    def _over_all(self, together: list[tuple[Array, Array]]) -> tuple[Array, Array]:
        """Each player's mean over its opponents, and each pair's difference against the others.

        Both are [estimate or chips, hand, player or pair].
        """
        hands, players = len(together[-1][0]), len(self._plan.entrants)
        won = np.zeros((2, hands, players, players))
        for (i, j), scores in zip(self._plan.lineups, together, strict=True):
            won[:, :, [i, j], [j, i]] = np.array(scores)[:, :hands]
        sums, (one, other) = won.sum(axis=3), np.transpose(self._pairs)
        leads = sums[..., one] - won[..., one, other] - sums[..., other] + won[..., other, one]
        return sums / (players - 1), leads / max(players - 2, 1)

    def result(self) -> Match | None:
        """None if no hand was finished."""
        plan, seconds = self._plan, time.perf_counter() - self._start
        overall = self._overall if plan.round_robin else self._totals[plan.lineups[0]]
        if not overall.hands:
            return None
        result = overall.result(plan.game, plan.estimator, seconds, self._kept)
        if not plan.round_robin:
            return result
        table: list[list[Score | None]] = [[None] * len(plan.entrants) for _ in plan.entrants]
        for (i, j), totals in self._totals.items():
            table[i][j], table[j][i] = totals.scores(plan.game)
        leads = dict(zip(self._pairs, self._differences.scores(plan.game), strict=True))
        players = range(len(table) if len(table) > 2 else 0)
        differences = [[leads.get((i, j)) for j in players] for i in players]
        return replace(result, cross_table=table, differences=differences)


def _reducers(
    plan: _Plan, workers: Workers, progress: OnProgress
) -> dict[tuple[int, ...], VarianceReducer]:
    if plan.estimator not in ("divat", "aivat"):
        return {}
    known_policies = [
        bot.known_policy() if plan.estimator == "aivat" else None for bot in plan.entrants
    ]
    if plan.estimator == "aivat" and not any(known_policies) and plan.game.seats == 2:
        raise HulheError(
            "AIVAT needs a strategy, or a bot that has ask_board and does not learn. Use divat."
        )
    pairings = [
        (plan.names(lineup), [known_policies[p] for p in lineup]) for lineup in plan.lineups
    ]
    return dict(zip(plan.lineups, reducers(plan.game, pairings, workers, progress), strict=True))
