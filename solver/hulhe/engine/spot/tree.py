"""Passes over the rest of a hand: reach goes down round by round, and values come up."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np

from hulhe.engine.spot.boards import RoundBoards, SpotBoards, groups_for
from hulhe.engine.spot.kernel import Scratch, learn_last_round, pass_down, pass_up
from hulhe.engine.spot.schedule import (
    VISITS,
    ChanceNodes,
    IterationParams,
    choose_chance_nodes,
    new_visits,
)
from hulhe.engine.spot.scratch import thread_scratch
from hulhe.engine.spot.shared_kernel import SharedScratch, pass_up_shared
from hulhe.engine.spot.slots import RankLayouts
from hulhe.engine.spot.specs import UPDATE, Flow, Groups, Mode, SeatPass
from hulhe.engine.spot.tables import BY_HAND, BY_RANK, RoundTables
from hulhe.game.betting import Betting
from hulhe.game.rake import NO_RAKE, Rake
from hulhe.jit.alignment import aligned_zeros
from hulhe.jit.static import Static
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH

_LANES = Static(WIDTH)
#: A job with fewer hands than this, over all its nodes, is too small to give to a thread.
_LEAST_HANDS_A_JOB = 20_000
_JOBS_A_THREAD = 6
#: The cost of passing reach down a node, as a share of the cost of valuing it.
_DOWN_EFFORT = 0.3
_ALWAYS_DUE = np.ones(1, VISITS)

_Job: TypeAlias = Callable[[Array], None]


class _View:
    """The boards as the first `count` hands see them."""

    def __init__(self, boards: SpotBoards, last: RoundTables, count: int) -> None:
        self.count, self._last = count, last
        self.rounds: list[RoundBoards] = list(boards.rounds(count))

    @cached_property
    def merged(self) -> tuple[RoundBoards, RankLayouts]:
        return self._last.shared.merged_boards(self.rounds[-1])

    @cached_property
    def real(self) -> tuple[RoundBoards, RankLayouts]:
        return self.rounds[-1], self._last.shared.real_layouts(self.rounds[-1])


class _Pass(NamedTuple):
    """What all rounds of one pass share. `seat` is valued, against the other seat's reach."""

    seat: int
    learns: bool
    precise: bool
    view: _View
    flows: list[Flow]
    workers: Workers


class SpotTree:
    """One or more spots on one board, each with a root. `stakes` is half of each root's pot.

    Set the locks and the kinds of row in `rounds`, and then call `allocate`. Reach and values are
    by the hands of `boards`, and a seat's reach is zero outside its range.
    """

    def __init__(self, boards: SpotBoards, stakes: Array, rake: Rake = NO_RAKE) -> None:
        self.boards, self.stakes, self.rake, self.depths = boards, stakes, rake, boards.depths
        self.betting = Betting(boards.game.betting.rounds[boards.round :])
        self.rounds = [
            RoundTables(boards, d, np.add.outer(stakes, self.betting.stakes(d)).ravel(), rake)
            for d in self.depths
        ]
        #: Whether sums over hands need 64 bits, because most pairs of hands share a card.
        self.precise = False
        self._groups = groups_for(boards.in_range)
        self._widest = replace(self.rounds[0].seats[0].treeplex, first=False)
        self._views: dict[int, _View] = {}

    @property
    def bytes(self) -> int:
        """The memory that solving takes, with the present kinds of row."""
        chance_nodes = sum(own.chance_node_count for own in self.rounds)
        working_bytes_a_hand = 65 * len(self.boards.cards[-1]) + 24 * chance_nodes
        return sum(own.bytes for own in self.rounds) + working_bytes_a_hand * len(self.boards.hands)

    def allocate(self) -> None:
        """Make the empty tables."""
        for tables in self.rounds:
            for kind in {BY_HAND, *tables.kinds.tolist()}:
                tables.allocate(kind)

    def compile(self) -> None:
        """Compile or load the kernels now, so that no later timing includes it."""
        if len(self.rounds) == 1:
            self.learn_river(np.zeros((2, 0)), np.zeros(0, UPDATE))
            return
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
            tables.finish()
        for name in ("_learning_flows", "_flows"):
            vars(self).pop(name, None)
        self._views.clear()

    def learn(self, seat: int, reach: Array, params: IterationParams, workers: Workers) -> Array:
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
            chosen = np.empty(tables.chance_node_count, np.int64)
            places = self._chance_nodes[depth], parents, flows[0].total
            is_lazy = 0 < depth == self.depths[-1]
            own = params if is_lazy else params._replace(common_share=0.0)
            pace = own, params.start_weights[depth]
            count = choose_chance_nodes(*places, visits, own_visits, *pace, flows[depth], chosen)
            due.append(chosen[:count])
            parents = visits
        for depth in reversed(self.depths):
            self._up(pass_, depth, due[depth], Mode.LEARN)
        return self._read(flows[0], roots, pass_.view)

    def learn_river(self, ranges: Array, updates: Array) -> None:
        """Both seats' `learn` for each `UPDATE`, in a spot with one round and one root.

        Its iteration takes less time than a call from Python. `ranges` is [seat, hand].
        """
        (tables,), view = self.rounds, self._view(self.boards.in_range)
        for flows, opposing in zip(self._learning_flows, ranges[::-1], strict=True):
            flows[0].reach[0].reshape(-1)[: len(opposing)] = opposing
        first, second = [
            SeatPass(
                tables.seat_betting[seat],
                tables.player(seat, BY_HAND, True),
                tables.pools[BY_HAND].average[seat],
                self._groups_of(seat, True, view),
                flows[0],
            )
            for seat, flows in enumerate(self._learning_flows)
        ]
        rest = updates, np.zeros(1, np.int64), self.precise, self._learning_flows[0][1]
        treeplex, work = tables.seats[0].static, self._scratch()[0]
        learn_last_round(treeplex, view.rounds[0], first, second, *rest, work)

    def values(
        self,
        seat: int,
        reach: Array,
        responds_from: Sequence[int],
        workers: Workers,
        *,
        depth: int = 0,
        chance_nodes: Array | None = None,
        every_hand: bool = False,
        precise: bool = False,
    ) -> Iterator[Array]:
        """A seat's [chance node, hand] counterfactual values against the opponent's average.

        There is one result for each of the ascending depths in `responds_from`: the seat follows
        its own average before that depth, and plays best from it on. `reach` is the opponent's at
        the `chance_nodes` of a `depth`, by default the roots. Hands outside the ranges are valued
        only with `every_hand`, and only as they respond.
        """
        view = self._view(len(self.boards.hands) if every_hand else self.boards.in_range)
        chance_nodes = np.arange(len(reach)) if chance_nodes is None else chance_nodes
        flows = self._flows
        pass_ = _Pass(seat, False, precise or self.precise, view, flows, workers)
        due = {depth: self._start(flows[depth], chance_nodes, reach)}
        for d in self.depths[depth + 1 :]:
            flows[d].total.fill(0)
            self._down(pass_, d - 1, due[d - 1])
            flows[d].scale[:-1] = flows[d].total[:-1] > 0
            due[d] = np.flatnonzero(flows[d].scale)
        for i, first in enumerate(responds_from):
            for d in reversed(self.depths[depth : first if i else None]):
                self._up(pass_, d, due[d], Mode.RESPOND if d >= first else Mode.FOLLOW)
            yield self._read(flows[depth], chance_nodes, view).astype(float)

    def reach_shares(self, seat: int, reach: Array, workers: Workers) -> list[Array]:
        """By depth, the share of a seat's [root, hand] reach that gets to each chance node."""
        flows = self._flows
        pass_ = _Pass(1 - seat, False, False, self._view(self.boards.in_range), flows, workers)
        self._start(flows[0], np.arange(len(reach)), reach)
        for depth, tables in enumerate(self.rounds[:-1]):
            self._down(pass_, depth, np.arange(tables.chance_node_count))
        return [
            flow.total[:-1] / flows[0].total[chance_nodes.root].clip(1e-30)
            for flow, chance_nodes in zip(flows, self._chance_nodes, strict=False)
        ]

    def _view(self, count: int) -> _View:
        if count not in self._views:
            self._views[count] = _View(self.boards, self.rounds[-1], count)
        return self._views[count]

    def _start(self, flow: Flow, chance_nodes: Array, reach: Array) -> Array:
        """Put in some chance nodes' reach, and return those that have any."""
        flow.reach.reshape(len(flow.total), -1)[chance_nodes, : reach.shape[1]] = reach
        flow.total[chance_nodes] = totals = reach.sum(axis=1)
        flow.scale[chance_nodes] = totals > 0
        return np.asarray(chance_nodes[totals > 0])

    def _read(self, flow: Flow, chance_nodes: Array, view: _View) -> Array:
        values = flow.value.reshape(len(flow.total), -1)[chance_nodes, : view.count]
        return np.asarray(values * flow.scale[chance_nodes, None])

    def _down(self, pass_: _Pass, depth: int, chance_nodes: Array) -> None:
        job = self._job(self._down_job, pass_, depth)
        self._share_out(job, depth, chance_nodes, _DOWN_EFFORT, pass_.workers)

    def _up(self, pass_: _Pass, depth: int, chance_nodes: Array, mode: Mode) -> None:
        tables = self.rounds[depth]
        for kind in tables.pools:
            if len(own := chance_nodes[tables.kinds[chance_nodes] == kind]):
                job = self._job(self._up_job, pass_, depth, kind, mode)
                together = WIDTH if kind else 1
                self._share_out(job, depth, own, 1 / together, pass_.workers, together)

    def _job(self, make: Callable[..., _Job], pass_: _Pass, depth: int, *details: int) -> _Job:
        """Those that learn are kept, since making one takes as long as running it on a turn."""
        if not pass_.learns:
            return make(pass_, depth, *details)
        kept, key = self.rounds[depth].learning_jobs, (pass_.seat, *details)
        if key not in kept:
            kept[key] = make(pass_, depth, *details)
        return kept[key]

    def _down_job(self, pass_: _Pass, depth: int) -> _Job:
        tables, seat = self.rounds[depth], 1 - pass_.seat
        player = tables.player(seat, BY_HAND, pass_.learns)
        boards = pass_.view.rounds[depth]
        given = tables.seats[seat].static, boards, tables.seat_betting[seat], player
        # The seats share the flows that measure, so there all of the other's reach is replaced.
        span = self.boards.spans[seat] if pass_.learns else (0, self._groups)
        rest = span, pass_.flows[depth], pass_.flows[depth + 1]
        return lambda due: pass_down(*given, due, *rest, self._scratch()[0])

    def _up_job(self, pass_: _Pass, depth: int, kind: int, mode: Mode) -> _Job:
        tables, seat, here = self.rounds[depth], pass_.seat, pass_.flows[depth]
        treeplex, view = tables.seats[seat].static, pass_.view
        own, opponent = (
            tables.player(seat, kind, pass_.learns),
            tables.player(1 - seat, kind, pass_.learns),
        )
        given = tables.seat_betting[seat], own, opponent, tables.pools[kind].average[1 - seat]
        if kind == BY_RANK:
            shared = treeplex, _LANES, *(view.merged if pass_.learns else view.real), *given
            return lambda due: pass_up_shared(*shared, due, int(mode), here, self._scratch()[1])
        by_hand = treeplex, view.rounds[depth], *given
        groups = self._groups_of(seat, pass_.learns, view)
        rest = groups, int(mode), pass_.precise, here, pass_.flows[depth + 1]
        return lambda due: pass_up(*by_hand, due, *rest, self._scratch()[0])

    def _groups_of(self, seat: int, learns: bool, view: _View) -> Groups:
        own = self.boards.spans[seat] if learns else (0, groups_for(view.count))
        return Groups(seat, self._groups, own, self.boards.spans[1 - seat])

    def _share_out(
        self,
        job: _Job,
        depth: int,
        chance_nodes: Array,
        effort: float,
        workers: Workers,
        together: int = 1,
    ) -> None:
        """Run a job on some chance nodes, cut into parts for the threads.

        They are independent, so the cuts change no result. The kernel handles `together` chance
        nodes of one parent at once, so cuts fall only between such blocks.
        """
        jobs = 1
        if workers.threads > 1:
            siblings = len(self.boards.cards[depth]) / self.boards.parent_count(depth)
            hands = effort * len(chance_nodes) * siblings * self.boards.in_range
            most = min(len(chance_nodes), _JOBS_A_THREAD * workers.threads)
            jobs = min(int(hands / _LEAST_HANDS_A_JOB), most)
        if jobs > 1:
            # Later jobs are smaller, so that the threads finish together.
            sizes = np.arange(jobs, 0, -1).cumsum()
            cuts, parents = (
                len(chance_nodes) * sizes[:-1] // sizes[-1],
                chance_nodes // self.rounds[depth].entries,
            )
            cuts -= (cuts - np.searchsorted(parents, parents[cuts])) % together
            workers.run(job, np.split(chance_nodes, np.unique(cuts)))
        elif len(chance_nodes):
            job(chance_nodes)

    @cached_property
    def _chance_nodes(self) -> list[ChanceNodes]:
        roots = np.arange(len(self.stakes))
        half_bet = max(self.boards.game.raise_sizes) / 2
        stakes = [np.resize(own.stakes, own.chance_node_count) + half_bet for own in self.rounds]
        chance_nodes = [ChanceNodes(0 * roots, roots, stakes[0])]
        for depth, earlier in enumerate(self.rounds[:-1]):
            onward = np.arange(self.rounds[depth + 1].chance_node_count)
            nodes = onward // earlier.seat_betting[0].way_count
            board, entry = np.divmod(nodes, earlier.entries)
            parent = self.boards.parents[depth][board] * earlier.entries + entry
            chance_nodes.append(
                ChanceNodes(parent, chance_nodes[-1].root[parent], stakes[depth + 1])
            )
        return chance_nodes

    @cached_property
    def _visits(self) -> list[list[Array]]:
        visits = []
        for depth, tables in enumerate(self.rounds):
            parent, entry = np.divmod(np.arange(tables.chance_node_count), tables.entries)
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
            for count in [*(tables.chance_node_count + 1 for tables in self.rounds), 1]
        ]

    @cached_property
    def _flows(self) -> list[Flow]:
        return self._new_flows()

    @cached_property
    def _learning_flows(self) -> list[list[Flow]]:
        """Each seat has its own, since reach and values must last from one visit to the next."""
        return [self._new_flows() for _ in range(2)]

    def _scratch(self) -> tuple[Scratch, SharedScratch]:
        return thread_scratch(self._widest, len(self.boards.hands))
