"""Solving one flop for a book: on all its lines together, keeping only its own round's play."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from hulhe.books.tuning import TUNING
from hulhe.cards.notation import format_cards
from hulhe.cards.symmetry import hand_orbits
from hulhe.cfr.rules import DCFR, schedule
from hulhe.engine.coarse.boards import coarse_rounds, hand_rows
from hulhe.engine.coarse.lanes import RoundLanes, lay_out_lanes
from hulhe.engine.coarse.tree import CoarseTree
from hulhe.engine.game_tree.deals import NO_CARDS, deal_from
from hulhe.engine.showdown import compatible_reach
from hulhe.engine.spot.schedule import IterationParams
from hulhe.game.betting import Place
from hulhe.game.rng import shuffled_decks
from hulhe.game.round_walk import reach_down, reach_onward
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.progress import silent
from hulhe.storage.cache import cached_map, digest
from hulhe.strategy.policy import Policy
from hulhe.strategy.ranges import ranges_at
from hulhe.strategy.table import Strategy

#: Part of every cache key, as `TUNING` is. Raise it whenever the code changes how a flop comes out.
_SOLVE_VERSION = "2"


@dataclass(frozen=True)
class FlopJob:
    """One flop to solve."""

    board: Array
    ranges: Array  #: [seat, line, hand] before the flop's own cards are dealt
    #: How likely it is beside the likeliest flop. By default this decides how long it is solved.
    weight: float = 1.0
    iterations: int | None = None  #: or else exactly this many


class SolvedFlop(NamedTuple):
    """A job's result."""

    rows: Array  #: [hand]; 0 where the board blocks it
    action_probs: Array  #: [line, decision, row, action]
    chips: Array  #: [seat, line, row] what a hand wins, in the coarse tree
    #: [seat, line, row, way] the counterfactual value of going on, for each unit of opposing reach
    onward: Array
    loss: Array  #: [line] chips that a best response gains within the flop's round, in that tree
    iterations: Array
    cpu_seconds: Array


def flop_rows(game: Game, symmetric: bool, board: Array) -> Array:
    """[hand] rows, such that hands which differ only in their suits' names play exactly alike."""
    orbits = hand_orbits(game.deck(symmetric), board[None], game.deals(1))[0]
    return np.asarray(hand_rows(game, board)[orbits].clip(0), np.uint16)


def line_ranges(policy: Policy, cards: Sequence[int], lines: Sequence[int]) -> Array:
    """[seat, line, hand] widened ranges, given the first round's board."""
    first_seat = policy.game.betting.rounds[1].first_seat
    reached = [ranges_at(policy, cards, Place(1, line, 0, first_seat)).ranges for line in lines]
    ranges = np.stack(reached, axis=1)
    return np.asarray(ranges / ranges.max(axis=2, keepdims=True) + TUNING.widening)


def flop_jobs(policy: Policy, lines: Sequence[int], iterations: int | None) -> list[FlopJob]:
    """A job for every flop, with the ranges that a policy brings there."""
    game, symmetric, dealt = policy.game, policy.suit_symmetric, []
    for first, first_share in zip(*deal_from(game, 0, NO_CARDS, symmetric), strict=True):
        ranges = line_ranges(policy, first.tolist(), lines)
        boards, shares = deal_from(game, 1, first, symmetric)
        dealt += [(*pair, ranges) for pair in zip(boards, first_share * shares, strict=True)]
    shares = np.array([share for _, share, _ in dealt])
    return [
        FlopJob(board, ranges, float(share / shares.max()), iterations)
        for board, share, ranges in dealt
    ]


class FlopSolver:
    """Solves flops on some lines, starting from the play of a prepared strategy."""

    def __init__(self, strategy: Strategy, lines: Sequence[int]) -> None:
        self.strategy, self.game, self.lines = strategy, strategy.game, tuple(lines)
        played, last_reached = _probe(strategy, self.lines)
        self._line_weights = played.clip(TUNING.least_line_weight)
        self._importance = np.sqrt(self._line_weights / self._line_weights.max())
        order = np.argsort(-(last_reached * self._importance[:, None]).ravel(), kind="stable")
        ways = last_reached.shape[1]
        last_entries = np.add.outer(np.array(self.lines) * ways, np.arange(ways)).ravel()[order]
        self._lanes = lay_out_lanes(self.game, 1, self.lines, last_entries)
        self._starts = [self._start_tables(lanes) for lanes in self._lanes]

    def __reduce__(self) -> tuple[object, ...]:
        return _prepared, (self.strategy, self.lines)

    @cached_property
    def digest(self) -> str:
        """A name for all that a result depends on, but for its job."""
        return digest(_SOLVE_VERSION, self.strategy.digest, repr(self.lines), repr(TUNING))

    def solve(self, job: FlopJob) -> SolvedFlop:
        """Run a job."""
        start, game = time.thread_time(), self.game
        tree, rows = self._warm_tree(job.board), hand_rows(game, job.board)
        ranges = job.ranges * (live := rows >= 0)
        reach = np.apply_along_axis(partial(np.bincount, rows[live]), 2, ranges[..., live])
        met = compatible_reach(game.deck(), ranges[::-1])
        deals = (ranges[0] * met[0]).sum(axis=1)
        average, most = _Average(self._lanes[0], reach), job.iterations or TUNING.most_iterations
        params = self._params(most)
        for t in range(1, most + 1):
            weight = t ** TUNING.exponents[2]
            for seat in (0, 1):
                faced = tree.action_probs(1 - seat)
                tree.learn(seat, reach[1 - seat], self._importance, params, TUNING.tremble)
                average.add(seat, faced, tree, weight)
            if not job.iterations and t >= TUNING.least_iterations:
                loss = self._line_weights @ (average.gains() / deals) / game.big_blind
                if job.weight * loss / t < TUNING.least_gain:
                    break
        row_met = np.apply_along_axis(partial(np.bincount, rows[live]), 2, met[..., live])
        chips = average.values() * np.bincount(rows[live]) / row_met.clip(1e-30)
        return SolvedFlop(
            flop_rows(game, self.strategy.suit_symmetric, job.board),
            average.action_probs.swapaxes(0, 1).astype(np.float32),
            chips.astype(np.float32),
            average.onward.astype(np.float32),
            average.gains() / deals,
            np.array(t),
            np.array(time.thread_time() - start),
        )

    def timed(self, job: FlopJob) -> tuple[float, float]:
        """The CPU-seconds that a job takes to start, and for each iteration, by a short trial."""
        # The first trials also compile, and fill the caches.
        *_, five, one = (self.solve(replace(job, iterations=t)).cpu_seconds for t in (1, 1, 5, 1))
        return float(one), max(float(five - one) / 4, 0.0)

    def _start_tables(self, lanes: RoundLanes) -> list[Array]:
        action_probs = self.strategy.round_probs(lanes.round, lanes.entries, dtype=np.float32)
        action_probs += np.float32(TUNING.tremble / 2)
        return [lanes.start_table(seat, action_probs, TUNING.start_action_share) for seat in (0, 1)]

    def _warm_tree(self, board: Array) -> CoarseTree:
        rounds = list(coarse_rounds(self.game, 1, board, TUNING.last_rows))
        tree = CoarseTree(self._lanes, rounds)
        for depth, own in enumerate(rounds):
            boards = np.repeat(np.arange(len(own.cards)), np.diff(own.boards.first_row))
            buckets = self.strategy.buckets.of(1 + depth, own.cards)[boards, own.row_hands]
            for seat, table in enumerate(self._starts[depth]):
                tree.warm_start(depth, seat, table, buckets)
        return tree

    def _params(self, iterations: int) -> IterationParams:
        first, between, last = TUNING.start_weights
        return IterationParams(
            # The first iteration's discount would halve the warm start.
            discounts=schedule(DCFR(*TUNING.exponents), range(2, iterations + 2))[:2].T,
            average_weight=0.0,
            start_weights=np.array([first, *[between] * (len(self._lanes) - 2), last]),
            start_reach_margin=TUNING.start_reach_margin,
            common_share=TUNING.common_share,
            visit_rate_exponent=TUNING.visit_rate_exponent,
            least_visit_rate=TUNING.least_visit_rate,
            share_smoothing=TUNING.share_smoothing,
        )


class Solving:
    """Runs a solver's jobs on some workers. Results are cached, so that a stopped run goes on."""

    def __init__(self, solver: FlopSolver, workers: Workers) -> None:
        self.solver, self._workers, self._shared = solver, workers, workers.share(solver)

    def results(self, jobs: Sequence[FlopJob]) -> Iterator[SolvedFlop]:
        """In the jobs' order."""
        names = [
            f"books/{digest(self.solver.digest, job.ranges, repr(job.iterations))}/"
            f"flop-{format_cards(job.board)}-{job.weight:.3f}"
            for job in jobs
        ]
        run = partial(self._workers.spread, partial(_run, self._shared))
        return (SolvedFlop(**arrays) for arrays, _ in cached_map(run, jobs, names))


def _run(solver: Callable[[], FlopSolver], job: FlopJob) -> dict[str, Array]:
    return solver().solve(job)._asdict()


def _prepared(strategy: Strategy, lines: Sequence[int]) -> FlopSolver:
    strategy.prepare_on(Workers(1), silent)
    return FlopSolver(strategy, lines)


class _Average:
    """The flop's average play, and the average values of its leaves. `reach` is by seat."""

    def __init__(self, lanes: RoundLanes, reach: Array) -> None:
        self._rules, self._reach = lanes.rules, reach
        self._treeplexes = [own.treeplex for own in lanes.seats]
        self._penalties = [own.penalty[:, 0] for own in lanes.seats]
        self._sums, self._cf_values, self._weights = np.zeros(1), [np.zeros(1)] * 2, [0.0] * 2
        self._onward = [np.zeros(1)] * 2, [np.zeros(1)] * 2

    def add(self, seat: int, faced: Array, tree: CoarseTree, weight: float) -> None:
        """Take in one pass: a seat's values, and the opponent's play that they were against."""
        reach = reach_down(self._rules, 1 - seat, np.ones(faced.shape[1:3]), faced)
        # A decision that a hand never gets to is still given its play.
        own = np.array([reach[decision] for decision in self._rules.decisions]) + 1e-6
        self._sums = self._sums + weight * own[..., None] * faced
        self._cf_values[seat] = self._cf_values[seat] + weight * tree.cf_values(seat)
        for sums, own in zip(self._onward, tree.onward_values(seat), strict=True):
            sums[seat] = sums[seat] + weight * own
        self._weights[seat] += weight

    @property
    def action_probs(self) -> Array:
        """[decision, line, row, action]."""
        return np.asarray(self._sums / self._sums.sum(axis=-1, keepdims=True))

    @property
    def onward(self) -> Array:
        """See `SolvedFlop`."""
        values, reach = self._onward
        return np.asarray(np.array(values) / np.maximum(reach, 1e-30))

    def values(self) -> Array:
        """[seat, line, row] a hand's counterfactual value."""
        played, values = self.action_probs, np.zeros(self._reach.shape)
        for seat, treeplex in enumerate(self._treeplexes):
            reach = reach_down(self._rules, seat, np.ones(played.shape[1:3]), played)
            for i, leaf in enumerate(treeplex.leaves):
                values[seat] += _allowed(reach, leaf) * self._cf_values[seat][..., i]
        return np.asarray(values / np.reshape(self._weights, (2, 1, 1)))

    def gains(self) -> Array:
        """[line] what best play within the round adds, over all hands, in the mean of the seats."""
        best = [
            sum((values / weight + penalty)[..., group].max(axis=-1) for group in treeplex.groups)
            for values, weight, penalty, treeplex in zip(
                self._cf_values, self._weights, self._penalties, self._treeplexes, strict=True
            )
        ]
        return np.asarray(((best - self.values()) * self._reach).sum(axis=2).mean(axis=0))


def _allowed(reach: dict[str, Array], leaf: str) -> Array | float:
    """A leaf's realization weight. Past the game's own cap, a template's player calls."""
    if leaf in reach:
        return reach[leaf]
    return _allowed(reach, leaf[:-2]) if leaf[:-1] not in reach and leaf[-1] == "c" else 0.0


def _probe(strategy: Strategy, lines: Sequence[int]) -> tuple[Array, Array]:
    """How often a strategy plays each line, and each [line, way] from there to the last round."""
    game, played, reached = strategy.game, [], []
    for cards in shuffled_decks(game, 0, np.arange(TUNING.probe_boards)):
        entries, reach = np.zeros(1, int), np.ones((2, 1, len(game.deck().hands)))
        for r, rules in enumerate(game.betting.rounds[:-1]):
            buckets = strategy.buckets.of(r, cards[None, : game.board_size(r)])[0]
            probs, ways = (
                strategy.round_probs(r, entries, buckets).swapaxes(0, 1),
                rules.continuations,
            )
            reach = np.array(
                [reach_onward(rules, reach_down(rules, s, reach[s], probs)) for s in (0, 1)]
            )
            entries = np.add.outer(entries * len(ways), np.arange(len(ways))).ravel()
            if r == 0:
                played.append(reach[:, list(lines)].mean(axis=2).prod(axis=0))
                entries = np.array(lines)
                reach = line_ranges(strategy, cards[: game.board_size(0)].tolist(), lines)
                reach /= reach.sum(axis=2, keepdims=True)
        reached.append(np.sqrt(reach.sum(axis=2).prod(axis=0)).reshape(len(lines), -1))
    return np.mean(played, axis=0), np.mean(reached, axis=0)
