"""Passes over a coarse tree. The last round's rare entries wait, as in `engine.spot.schedule`."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from hulhe.engine.coarse.boards import CoarseRound
from hulhe.engine.coarse.kernel import Flow, Scratch, Seat, fill, pass_down, pass_up
from hulhe.engine.coarse.lanes import RoundLanes
from hulhe.engine.spot.boards import in_groups
from hulhe.engine.spot.schedule import IterationParams
from hulhe.game.betting import ACTIONS
from hulhe.jit.alignment import aligned_zeros
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH

_GOLDEN_RATIO = (5**0.5 - 1) / 2


class _Visits(NamedTuple):
    """What one seat's passes know of a round."""

    made: Array  #: [parent, block] how many visits
    credit: Array  #: [parent, block] a visit costs 1
    share: Array  #: [parent, entry] of the opponent's range, smoothed over recent iterations
    pending: Array  #: [parent, entry] the opponent's reach since the last visit
    learnt: Array  #: [parent, entry] the reach that the last visit learnt from


class _Round:
    """One round's tables, and each seat's flow into it."""

    def __init__(self, lanes: RoundLanes, laid_out: CoarseRound) -> None:
        self.lanes, self.boards = lanes, laid_out.boards
        self.seats = [self._seat(seat) for seat in (0, 1)]
        self.flows = [self._flow() for _ in range(2)]
        self.visits = [self._visits() for _ in range(2)]

    def _seat(self, seat: int) -> Seat:
        lanes, own = self.lanes, self.lanes.seats[seat]
        shape = (lanes.blocks * int(self.boards.first_row[-1]) * own.treeplex.sequence_count, WIDTH)
        # The last round is nearly all of the memory, and its larger steps survive 16 bits.
        words = aligned_zeros(prod(shape) // (1 + lanes.is_last))
        regret = (words.view(np.uint16) if lanes.is_last else words).reshape(shape)
        kept = lanes.blocks * int(self.boards.first_row[-1]) * lanes.is_first
        cf_values = aligned_zeros(kept * own.treeplex.leaf_count, WIDTH)
        return Seat(regret, own.legal, own.uniform, lanes.pay[seat], cf_values)

    def _flow(self) -> Flow:
        lanes, counts = self.lanes, self.boards.source_count
        outer, ways = (len(counts), lanes.earlier_blocks), lanes.way_count
        reach, value = (aligned_zeros(*outer, int(counts.max()) * ways, WIDTH) for _ in range(2))
        total, scale = (aligned_zeros(*outer, ways, WIDTH) for _ in range(2))
        return Flow(reach, total, value, scale, lanes.origins)

    def _visits(self) -> _Visits:
        parents, lanes = len(self.boards.source_count), self.lanes
        # Credits start spread out, so that rare blocks do not fall due together.
        credit = (np.arange(parents * lanes.blocks) * _GOLDEN_RATIO % 1).reshape(parents, -1)
        share, pending, learnt = np.zeros((3, parents, len(lanes.entries)))
        return _Visits(np.zeros(credit.shape, int), credit, share + 1, pending, learnt)

    def choose(
        self, seat: int, at_root: Array, importance: Array, params: IterationParams, depth: int
    ) -> tuple[Array, Array]:
        """The jobs of a seat's pass, and their updates. The arguments are by root."""
        lanes, flow, seen = self.lanes, self.flows[seat], self.visits[seat]
        at = (slice(None), *lanes.origins.T)
        total, whole, is_new = flow.total[at], at_root[lanes.roots], not seen.made.any()
        share = total / whole
        seen.share[:] = share + (0 if is_new else params.share_smoothing) * (seen.share - share)
        rate = np.ones(1)
        if lanes.is_last and not is_new:
            play = np.sqrt(seen.share * self.visits[1 - seat].share) * importance[lanes.roots]
            rate = (
                in_groups(play).mean(axis=2) / params.common_share
            ) ** params.visit_rate_exponent
        seen.credit[:] += rate.clip(params.least_visit_rate, 1)
        seen.pending[:] += total
        is_due = seen.credit >= 1
        jobs, entry_is_due = np.argwhere(is_due), is_due[:, np.arange(total.shape[1]) // WIDTH]
        updates = np.ones((len(jobs), 3, WIDTH), np.float32)
        updates[:, 1:] = params.discounts[seen.made[is_due], :, None]
        if is_new:  # this turns a warm start's probabilities into chips
            opposing = total + params.start_reach_margin * whole
            updates[:, 0] = in_groups(params.start_weights[depth] * lanes.stakes * opposing)[is_due]
        seen.made[:] += is_due
        seen.credit[:] -= is_due
        seen.learnt[entry_is_due], seen.pending[entry_is_due] = seen.pending[entry_is_due], 0
        flow.scale[at] = total / seen.learnt.clip(1e-30) * (seen.learnt > 0)
        return jobs, updates


class CoarseTree:
    """The rest of a hand on one board, with a *root* for each of the first round's entries."""

    def __init__(self, lanes: Sequence[RoundLanes], boards: Sequence[CoarseRound]) -> None:
        self._rounds = [_Round(*pair) for pair in zip(lanes, boards, strict=True)]
        most = max(int(own.boards.source_count.max()) for own in self._rounds)
        leaves = max(own.treeplex.leaf_count for own in lanes[0].seats)
        self._work = Scratch(*(aligned_zeros(most * leaves, WIDTH) for _ in Scratch._fields))

    def warm_start(self, depth: int, seat: int, start: Array, buckets: Array) -> None:
        """Start from a `RoundLanes.start_table`, given each row's bucket in it."""
        own = self._rounds[depth]
        fill(own.lanes.seats[seat].static, start, buckets, own.seats[seat].regret)

    def learn(
        self, seat: int, reach: Array, importance: Array, params: IterationParams, tremble: float
    ) -> Array:
        """Update a seat's regrets, and return the [root, row] value of one hand of each row.

        `reach` is the opponent's, summed by row. `importance` scales how often each root's last
        round is visited. The opponent plays at random with probability `tremble`.
        """
        rounds, at_root, chosen = self._rounds, reach.sum(axis=1), []
        flows = [own.flows[seat] for own in rounds]
        flows[0].reach[0] = RoundLanes.in_lanes(reach.T)
        flows[0].total[0] = RoundLanes.in_lanes(at_root[None])
        for depth, own in enumerate(rounds):
            chosen.append(own.choose(seat, at_root, importance, params, depth))
            if not own.lanes.is_last:
                theirs = own.lanes.seats[1 - seat].static, own.boards, own.seats[1 - seat], tremble
                pass_down(*theirs, chosen[-1][0], flows[depth], flows[depth + 1], self._work)
        for depth, own in reversed(list(enumerate(rounds))):
            given = own.lanes.seats[seat].static, own.boards, own.seats[seat], own.seats[1 - seat]
            onward = flows[min(depth + 1, len(flows) - 1)]
            pass_up(*given, tremble, *chosen[depth], flows[depth], onward, self._work)
        return self._by_root(flows[0].value[0])

    def action_probs(self, seat: int) -> Array:
        """[decision, root, row, action] a seat's present play in the first round, and else 0."""
        own, rules = self._rounds[0].lanes.seats[seat], self._rounds[0].lanes.rules
        regrets = self._by_row(self._rounds[0].seats[seat].regret)
        weights = np.zeros((len(rules.decisions), *regrets.shape[:2], len(ACTIONS)))
        decision, action = own.places[is_legal := own.places[:, 1] >= 0].T
        weights[decision, :, :, action] = regrets.transpose(2, 0, 1)[is_legal].clip(0) + 1e-30
        return np.asarray(weights / weights.sum(axis=-1, keepdims=True).clip(1e-300))

    def cf_values(self, seat: int) -> Array:
        """[root, row, leaf] the first round's values in a seat's last pass."""
        return self._by_row(self._rounds[0].seats[seat].cf_values)

    def onward_values(self, seat: int) -> tuple[Array, Array]:
        """The [root, row, way] values of leaving the first round in a seat's last pass, and the
        [root, 1, way] reach that they are against."""
        flow, ways = self._rounds[1].flows[seat], self._rounds[0].lanes.seats[seat].ways >= 0
        scale, total = (self._by_root(own[0])[:, None] for own in (flow.scale, flow.total))
        return (self._by_row(flow.value[0]) * scale)[..., ways], total[..., ways]

    def _by_row(self, table: Array) -> Array:
        first = self._rounds[0]
        by_root = self._by_root(table.reshape(first.lanes.blocks, -1, WIDTH))
        return by_root.reshape(len(by_root), int(first.boards.first_row[-1]), -1)

    def _by_root(self, in_lanes: Array) -> Array:
        by_lane = in_lanes.swapaxes(1, 2).reshape(-1, in_lanes.shape[1])
        return by_lane[: len(self._rounds[0].lanes.entries)].astype(float)
