"""Passes over the rest of a hand: reach goes down round by round, and values come up."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np

from hulhe.engine.spot.boards import SpotBoards, Street, groups_for
from hulhe.engine.spot.kernel import Scratch, pass_down, pass_up
from hulhe.engine.spot.ranks import RankLayouts
from hulhe.engine.spot.schedule import VISITS, Learning, Stems, choose_stems, new_visits
from hulhe.engine.spot.scratch import new_scratch
from hulhe.engine.spot.shared_kernel import SharedScratch, pass_up_shared
from hulhe.engine.spot.specs import UPDATE, Flow, Mode
from hulhe.engine.spot.tables import BY_HAND, BY_RANK, RoundTables
from hulhe.game.betting import Betting
from hulhe.jit.alignment import aligned_zeros
from hulhe.jit.static import Static
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH

_LANES = Static(WIDTH)
#: Threads do not repay a job with fewer hands than this, over all its nodes.
_LEAST_HANDS_A_JOB = 20_000
_JOBS_A_THREAD = 6
#: Passing reach down a node, against valuing it.
_DOWN_EFFORT = 0.3
_ALWAYS_DUE = np.ones(1, VISITS)

_Job: TypeAlias = Callable[[Array], None]


class _View:
    """The boards as the first `count` hands see them."""

    def __init__(self, boards: SpotBoards, last: RoundTables, count: int) -> None:
        self.count, self._last = count, last
        self.streets: list[Street] = list(boards.streets(count))

    @cached_property
    def merged(self) -> tuple[Street, RankLayouts]:
        return self._last.shared.merged_street(self.streets[-1])

    @cached_property
    def real(self) -> tuple[Street, RankLayouts]:
        return self.streets[-1], self._last.shared.real_layouts(self.streets[-1])


class _Pass(NamedTuple):
    """What all rounds of one pass share. `seat` is valued, against the other seat's reach."""

    seat: int
    learns: bool
    precise: bool
    view: _View
    flows: list[Flow]
    workers: Workers


class SpotTree:
    """Several spots on one board, a root each. `stakes` is what each player has in their pots.

    Set the locks and the kinds of row in `rounds`, and then call `allocate`. Reach and values are
    by the hands of `boards`, and reach is zero outside the ranges.
    """

    def __init__(self, boards: SpotBoards, stakes: Array) -> None:
        self.boards, self.stakes, self.depths = boards, stakes, boards.depths
        self.betting = Betting(boards.game.betting.rounds[boards.round :])
        self.rounds = [
            RoundTables(boards, depth, np.add.outer(stakes, self.betting.stakes(depth)).ravel())
            for depth in self.depths
        ]
        #: Whether sums over hands need 64 bits, because most pairs of hands share a card.
        self.precise = False
        self._groups, self._local = groups_for(boards.in_range), threading.local()
        self._views: dict[int, _View] = {}

    @property
    def bytes(self) -> int:
        """The memory that solving takes, with the present kinds of row."""
        boards, stems = len(self.boards.cards[-1]), sum(own.stem_count for own in self.rounds)
        return sum(own.bytes for own in self.rounds) + (50 * boards + 24 * stems) * len(
            self.boards.hands
        )

    def allocate(self) -> None:
        """Make the empty tables."""
        for tables in self.rounds:
            for kind in {BY_HAND, *tables.kinds.tolist()}:
                tables.allocate(kind)

    def compile(self) -> None:
        """Compile or load the kernels now, so that no later timing includes it."""
        view, nothing = self._view(self.boards.in_range), np.zeros(0, np.int64)
        for seat, (depth, tables) in product((0, 1), enumerate(self.rounds)):
            pass_ = _Pass(seat, True, False, view, self._learning_flows[seat], Workers(1))
            if depth < self.depths[-1]:
                self._down_job(pass_, depth)(nothing)
            for kind in tables.pools:
                self._up_job(pass_, depth, kind, Mode.LEARN)(nothing)

    def finish(self) -> None:
        """Free what only further solving would need."""
        for tables in self.rounds:
            for pool in tables.pools.values():
                pool.regret.clear()
        for name in ("_learning_flows", "_flows"):
            vars(self).pop(name, None)
        self._views.clear()

    def learn(self, seat: int, reach: Array, learning: Learning, workers: Workers) -> Array:
        """Update a seat's regrets and the opponent's average, and return the seat's values.

        `reach` is the opponent's, as [root, hand]. A root with none is left as it is.
        """
        flows, roots = self._learning_flows[seat], np.arange(len(reach))
        pass_ = _Pass(seat, True, self.precise, self._view(self.boards.in_range), flows, workers)
        self._start(flows[0], roots, reach)
        due: list[Array] = []
        parents = _ALWAYS_DUE
        for depth, tables in enumerate(self.rounds):
            if depth:
                self._down(pass_, depth - 1, due[-1])
            visits, own_visits = self._visits[depth][seat], self._visits[depth][1 - seat]
            chosen = np.empty(tables.stem_count, np.int64)
            places = self._stems[depth], parents, flows[0].total
            is_lazy = 0 < depth == self.depths[-1]
            pace = learning if is_lazy else learning._replace(common=0.0), learning.inertia[depth]
            due.append(
                chosen[: choose_stems(*places, visits, own_visits, *pace, flows[depth], chosen)]
            )
            parents = visits
        for depth in reversed(self.depths):
            self._up(pass_, depth, due[depth], Mode.LEARN)
        return self._read(flows[0], roots, pass_.view)

    def values(
        self,
        seat: int,
        reach: Array,
        responds_from: Sequence[int],
        workers: Workers,
        *,
        depth: int = 0,
        stems: Array | None = None,
        every_hand: bool = False,
        precise: bool = False,
    ) -> Iterator[Array]:
        """A seat's [stem, hand] counterfactual values against the opponent's average strategy.

        There is one result for each of the ascending depths in `responds_from`: the seat follows
        its own average before that depth, and plays best from it on. `reach` is the opponent's at
        the `stems` of a `depth`, by default the roots. Hands outside the ranges are valued only
        with `every_hand`, and only as they respond.
        """
        view = self._view(len(self.boards.hands) if every_hand else self.boards.in_range)
        stems = np.arange(len(reach)) if stems is None else stems
        flows = self._flows
        pass_ = _Pass(seat, False, precise or self.precise, view, flows, workers)
        due = {depth: self._start(flows[depth], stems, reach)}
        for d in self.depths[depth + 1 :]:
            flows[d].total.fill(0)
            self._down(pass_, d - 1, due[d - 1])
            flows[d].scale[:-1] = flows[d].total[:-1] > 0
            due[d] = np.flatnonzero(flows[d].scale)
        for i, first in enumerate(responds_from):
            for d in reversed(self.depths[depth : first if i else None]):
                self._up(pass_, d, due[d], Mode.RESPOND if d >= first else Mode.FOLLOW)
            yield self._read(flows[depth], stems, view)

    def reach_shares(self, seat: int, reach: Array, workers: Workers) -> list[Array]:
        """By depth, the [stem] share of a seat's [root, hand] reach that its average brings."""
        flows = self._flows
        pass_ = _Pass(1 - seat, False, False, self._view(self.boards.in_range), flows, workers)
        self._start(flows[0], np.arange(len(reach)), reach)
        for depth, tables in enumerate(self.rounds[:-1]):
            self._down(pass_, depth, np.arange(tables.stem_count))
        return [
            flow.total[:-1] / flows[0].total[stems.root].clip(1e-30)
            for flow, stems in zip(flows, self._stems, strict=False)
        ]

    def _view(self, count: int) -> _View:
        if count not in self._views:
            self._views[count] = _View(self.boards, self.rounds[-1], count)
        return self._views[count]

    def _start(self, flow: Flow, stems: Array, reach: Array) -> Array:
        """Put in some stems' reach, and return those that have any."""
        flow.reach.reshape(len(flow.total), -1)[stems, : reach.shape[1]] = reach
        flow.total[stems] = totals = reach.sum(axis=1)
        flow.scale[stems] = totals > 0
        return np.asarray(stems[totals > 0])

    def _read(self, flow: Flow, stems: Array, view: _View) -> Array:
        values = flow.value.reshape(len(flow.total), -1)[stems, : view.count]
        return np.asarray(values * flow.scale[stems, None], float)

    def _down(self, pass_: _Pass, depth: int, stems: Array) -> None:
        self._share_out(self._down_job(pass_, depth), depth, stems, _DOWN_EFFORT, pass_.workers)

    def _up(self, pass_: _Pass, depth: int, stems: Array, mode: Mode) -> None:
        tables = self.rounds[depth]
        for kind in tables.pools:
            if len(own := stems[tables.kinds[stems] == kind]):
                job, together = self._up_job(pass_, depth, kind, mode), WIDTH if kind else 1
                self._share_out(job, depth, own, 1 / together, pass_.workers, together)

    def _down_job(self, pass_: _Pass, depth: int) -> _Job:
        tables, seat = self.rounds[depth], 1 - pass_.seat
        player = tables.player(seat, BY_HAND, pass_.learns)
        given = tables.seats[seat].static, pass_.view.streets[depth], tables.rules[seat], player
        rest = self._groups, pass_.flows[depth], pass_.flows[depth + 1]
        return lambda stems: pass_down(*given, stems, *rest, self._scratch()[0])

    def _up_job(self, pass_: _Pass, depth: int, kind: int, mode: Mode) -> _Job:
        tables, seat, here = self.rounds[depth], pass_.seat, pass_.flows[depth]
        treeplex, view = tables.seats[seat].static, pass_.view
        own, opponent = (
            tables.player(seat, kind, pass_.learns),
            tables.player(1 - seat, kind, pass_.learns),
        )
        given = tables.rules[seat], own, opponent, tables.pools[kind].average[1 - seat]
        if kind == BY_RANK:
            street, layouts = view.merged if pass_.learns else view.real
            return lambda stems: pass_up_shared(
                treeplex,
                _LANES,
                street,
                layouts,
                *given,
                stems,
                int(mode),
                here,
                self._scratch()[1],
            )
        street, rest = view.streets[depth], (pass_.precise, here, pass_.flows[depth + 1])
        return lambda stems: pass_up(
            treeplex, street, *given, stems, self._groups, int(mode), *rest, self._scratch()[0]
        )

    def _share_out(
        self,
        job: _Job,
        depth: int,
        stems: Array,
        effort: float,
        workers: Workers,
        together: int = 1,
    ) -> None:
        """Stems are independent, so how they are cut into jobs changes no result.

        The kernel takes a parent's stems so many `together`, and no cut parts those.
        """
        siblings = len(self.boards.cards[depth]) / self.boards.parent_count(depth)
        worthwhile = effort * len(stems) * siblings * self.boards.in_range / _LEAST_HANDS_A_JOB
        jobs = min(int(worthwhile), len(stems), _JOBS_A_THREAD * workers.threads)
        if jobs > 1 and workers.threads > 1:
            # Later jobs are smaller, so that the threads finish together.
            sizes = np.arange(jobs, 0, -1).cumsum()
            cuts, parents = (
                len(stems) * sizes[:-1] // sizes[-1],
                stems // self.rounds[depth].entries,
            )
            cuts -= (cuts - np.searchsorted(parents, parents[cuts])) % together
            workers.run(job, np.split(stems, np.unique(cuts)))
        elif len(stems):
            job(stems)

    @cached_property
    def _stems(self) -> list[Stems]:
        roots = np.arange(len(self.stakes))
        half_bet = max(self.boards.game.raise_sizes) / 2
        stakes = [np.resize(own.stakes, own.stem_count) + half_bet for own in self.rounds]
        stems = [Stems(0 * roots, roots, stakes[0])]
        for depth, earlier in enumerate(self.rounds[:-1]):
            nodes = np.arange(self.rounds[depth + 1].stem_count) // earlier.rules[0].way_count
            board, entry = np.divmod(nodes, earlier.entries)
            parent = self.boards.parents[depth][board] * earlier.entries + entry
            stems.append(Stems(parent, stems[-1].root[parent], stakes[depth + 1]))
        return stems

    @cached_property
    def _visits(self) -> list[list[Array]]:
        visits = []
        for depth, tables in enumerate(self.rounds):
            parent, entry = np.divmod(np.arange(tables.stem_count), tables.entries)
            ways = self.betting.entry_count(depth)
            visits.append([new_visits(parent * ways + entry % ways) for _ in range(2)])
        return visits

    def _new_flows(self) -> list[Flow]:
        groups = groups_for(len(self.boards.hands))
        return [
            Flow(
                aligned_zeros(count, groups, WIDTH),
                np.zeros(count, np.float32),
                aligned_zeros(count, groups, WIDTH),
                np.zeros(count, np.float32),
                np.zeros(count, np.float32),
                np.zeros(count, UPDATE),
            )
            for count in [*(tables.stem_count + 1 for tables in self.rounds), 1]
        ]

    @cached_property
    def _flows(self) -> list[Flow]:
        return self._new_flows()

    @cached_property
    def _learning_flows(self) -> list[list[Flow]]:
        """By seat, since reach and values last between visits."""
        return [self._new_flows() for _ in range(2)]

    def _scratch(self) -> tuple[Scratch, SharedScratch]:
        if not hasattr(self._local, "scratch"):
            widest = replace(self.rounds[0].seats[0].treeplex, first=False)
            self._local.scratch = new_scratch(widest, len(self.boards.hands))
        return self._local.scratch  # type: ignore[no-any-return]
