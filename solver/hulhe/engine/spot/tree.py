"""Passes over the rest of a hand: reach goes down round by round, and values come up."""

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hulhe.cards.deck import CARD_ENTRIES
from hulhe.engine.spot.boards import SpotBoards, Street, groups_for
from hulhe.engine.spot.kernel import Scratch, pass_down, pass_up
from hulhe.engine.spot.ranks import RankLayouts, lay_out_ranks
from hulhe.engine.spot.schedule import VISITS, Pace, Stems, choose_stems, new_visits
from hulhe.engine.spot.shared_kernel import SharedScratch, pass_up_shared
from hulhe.engine.spot.specs import UPDATE, Flow, Mode
from hulhe.engine.spot.scratch import new_scratch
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
_JOBS_A_THREAD = 4


class Learning(NamedTuple):
    """What one iteration does."""

    pace: Pace
    discounts: Array  #: [visit, 2] what is kept of positive and of negative regrets
    average_weight: float
    inertia: float  #: the size of a warm start's regrets, in iterations; 0 without one


class _View:
    """The boards as the first `count` hands see them."""

    def __init__(self, boards: SpotBoards, last: RoundTables, count: int) -> None:
        self.count, self._last = count, last
        self.streets: list[Street] = list(boards.streets(count))

    @cached_property
    def layouts(self) -> RankLayouts:
        return lay_out_ranks(self.streets[-1], *self._last.ranks)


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
        self._groups, self._local = int(groups_for(boards.in_range)), threading.local()
        self._views: dict[int, _View] = {}

    @property
    def bytes(self) -> int:
        """The memory that solving takes, with the present kinds of row."""
        boards, stems = len(self.boards.cards[-1]), sum(own.stem_count for own in self.rounds)
        return sum(own.bytes for own in self.rounds) + (64 * boards + 16 * stems) * len(self.boards.hands)

    def allocate(self) -> None:
        """Make the empty tables."""
        for tables in self.rounds:
            tables.allocate()

    def finish(self) -> None:
        """Free what only further solving would need."""
        for tables in self.rounds:
            tables.forget_regrets()
        vars(self).pop("_learning_flows", None)

    def learn(self, seat: int, reach: Array, learning: Learning, workers: Workers) -> Array:
        """Update a seat's regrets and the opponent's average, given the opponent's [root, hand]
        reach. Return the seat's counterfactual values. A root with no reach is left as it is.
        """
        flows, view = self._learning_flows[seat], self._view(self.boards.in_range)
        self._start(flows[0], np.arange(len(reach)), reach)
        pace, parents = learning.pace._replace(common=0.0), np.ones(1, VISITS)
        due: list[Array] = []
        for depth in self.depths:
            if depth:
                self._down(depth - 1, 1 - seat, due[-1], True, view, flows, workers)
            visits, chosen = self._visits[depth], np.empty(self.rounds[depth].stem_count, np.int64)
            count = choose_stems(
                self._stems[depth], parents, flows[0].total, visits[seat], visits[1 - seat], pace, learning.discounts, learning.average_weight, learning.inertia[depth], flows[depth], chosen
            )
            due.append(chosen[:count])
            pace, parents = learning.pace, visits[seat]
        for depth in reversed(self.depths):
            self._up(depth, seat, due[depth], Mode.LEARN, self.precise, view, flows, workers)
        return self._read(flows[0], np.arange(len(reach)), view)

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
        due = {depth: self._start(flows[depth], stems, reach)}
        for d in self.depths[depth + 1 :]:
            flows[d].total.fill(0)
            self._down(d - 1, 1 - seat, due[d - 1], False, view, flows, workers)
            flows[d].scale[:-1] = flows[d].total[:-1] > 0
            due[d] = np.flatnonzero(flows[d].scale)
        for i, first in enumerate(responds_from):
            for d in reversed(self.depths[depth : first if i else None]):
                mode = Mode.RESPOND if d >= first else Mode.FOLLOW
                self._up(d, seat, due[d], mode, precise or self.precise, view, flows, workers)
            yield self._read(flows[depth], stems, view)

    def reach_shares(self, seat: int, reach: Array, workers: Workers) -> list[Array]:
        """By depth, the [stem] share of a seat's [root, hand] reach that its average brings."""
        flows, view = self._flows, self._view(self.boards.in_range)
        self._start(flows[0], np.arange(len(reach)), reach)
        for depth, tables in enumerate(self.rounds[:-1]):
            self._down(depth, seat, np.arange(tables.stem_count), False, view, flows, workers)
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

    def _down(
        self,
        depth: int,
        seat: int,
        stems: Array,
        learns: bool,
        view: _View,
        flows: list[Flow],
        workers: Workers,
    ) -> None:
        tables = self.rounds[depth]
        given = view.streets[depth], tables.rules[seat], tables.player(seat, BY_HAND, learns)

        def job(part: Array) -> None:
            here, onward, work = flows[depth], flows[depth + 1], self._scratch()[0]
            pass_down(tables.statics[seat], *given, part, self._groups, here, onward, work)

        # Passing reach down takes about a fifth of the time that valuing does.
        self._share_out(job, depth, stems, 0.2, workers)

    def _up(
        self,
        depth: int,
        seat: int,
        stems: Array,
        mode: Mode,
        precise: bool,
        view: _View,
        flows: list[Flow],
        workers: Workers,
    ) -> None:
        tables, street, here = self.rounds[depth], view.streets[depth], flows[depth]
        treeplex, learns = tables.statics[seat], mode == Mode.LEARN

        def given(kind: int) -> tuple[Any, ...]:
            own, opponent = (tables.player(s, kind, learns) for s in (seat, 1 - seat))
            return tables.rules[seat], own, opponent, tables.player(1 - seat, kind, False).weights

        def by_hand(part: Array) -> None:
            rest = self._groups, int(mode), precise, here, flows[depth + 1], self._scratch()[0]
            pass_up(treeplex, street, *given(BY_HAND), part, *rest)

        def by_rank(part: Array) -> None:
            rest = int(mode), here, self._scratch()[1]
            pass_up_shared(treeplex, _LANES, street, layouts, *given(BY_RANK), part, *rest)

        is_shared = tables.kinds[stems] == BY_RANK
        self._share_out(by_hand, depth, stems[~is_shared], 1, workers)
        if is_shared.any():
            layouts = view.layouts
            self._share_out(by_rank, depth, stems[is_shared], 1 / WIDTH, workers, whole_parents=True)

    def _share_out(
        self,
        job: Callable[[Array], None],
        depth: int,
        stems: Array,
        effort: float,
        workers: Workers,
        whole_parents: bool = False,
    ) -> None:
        """Stems are independent, so how they are cut into jobs changes no result."""
        siblings = len(self.boards.cards[depth]) / self.boards.parent_count(depth)
        worthwhile = effort * len(stems) * siblings * self.boards.in_range / _LEAST_HANDS_A_JOB
        jobs = min(int(worthwhile), len(stems), _JOBS_A_THREAD * workers.threads)
        if jobs > 1 and workers.threads > 1:
            # Later jobs are smaller, so that the threads finish together.
            sizes = np.arange(jobs, 0, -1).cumsum()
            cuts = len(stems) * sizes[:-1] // sizes[-1]
            if whole_parents:
                parents = stems // self.rounds[depth].entries
                starts = np.searchsorted(parents, parents[cuts])
                cuts = cuts - (cuts - starts) % WIDTH
            workers.run(job, np.split(stems, np.unique(cuts)))
        elif len(stems):
            job(stems)

    @cached_property
    def _stems(self) -> list[Stems]:
        roots = np.arange(len(self.stakes))
        stems = [Stems(0 * roots, roots)]
        for depth, earlier in enumerate(self.rounds[:-1]):
            nodes = np.arange(self.rounds[depth + 1].stem_count) // earlier.rules[0].way_count
            board, entry = np.divmod(nodes, earlier.entries)
            parent = self.boards.parents[depth][board] * earlier.entries + entry
            stems.append(Stems(parent, stems[-1].root[parent]))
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
        groups = int(groups_for(len(self.boards.hands)))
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
        """By seat: reach and values last between visits."""
        return [self._new_flows() for _ in range(2)]

    def _scratch(self) -> tuple[Scratch, SharedScratch]:
        if not hasattr(self._local, "scratch"):
            widest = max(self.rounds[0].treeplexes, key=lambda treeplex: treeplex.leaf_count)
            self._local.scratch = new_scratch(widest, len(self.boards.hands))
        return self._local.scratch  # type: ignore[no-any-return]
