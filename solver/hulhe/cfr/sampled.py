"""CFR on sampled boards: public chance sampling, and CFR against a best response.

An iteration deals a small tree of boards and updates every hand and betting sequence on it
(Johanson, Bard, Lanctot, Gibson and Bowling 2012). The average has linear weights.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.abstraction.seats import SeatBuckets, row_counts
from hulhe.cfr import limps
from hulhe.cfr.baselines import baseline_tables, bucket_features
from hulhe.cfr.board_sampler import BoardSampler, Trainer
from hulhe.cfr.refinement import Refinement
from hulhe.cfr.tables import (
    RowKind,
    State,
    alternating_passes,
    average_probabilities,
    new_tables,
    run_by_blocks,
)
from hulhe.cfr.tuning import Tuning
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.layout import Layouts
from hulhe.engine.game_tree.specs import AgentSpec, PassSpec, with_baselines
from hulhe.engine.game_tree.walker import Tables, TableSet, Walker
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array

#: Against an adversary, a negative regret fades at each visit, so that an action which was dropped
#: on early noise can come back.
_KEEP_NEGATIVE = 0.9


def adversarial_pass(
    rounds: int, tuning: Tuning, seat: int, bucketing: int = 1, is_forced: bool = False
) -> PassSpec:
    """A learner, and an adversary who learns before the last round and replies best in it.

    This is the hybrid opponent of Johanson, Bard, Burch and Bowling (2012), except that its
    trunk is every round but the last, in one `bucketing` of the layouts.
    """
    learns = partial(AgentSpec.learner, reaches=True)
    options = {"blends": tuning.blend > 0, "weighs_own_reach": tuning.own_reach}
    learner = learns(seat, opponent=0, onward=1, averages=True, **options)
    learning = learns(
        1 - seat, opponent=1, onward=0, bucketing=bucketing, is_forced=is_forced, is_adversary=True
    )
    replying = AgentSpec.best_responder(1 - seat, opponent=1, onward=0, is_forced=is_forced)
    return [[learning, learner]] * (rounds - 1) + [[replying, learner]]


def board_sampler(
    tuning: Tuning,
    seed: int,
    blocks: Blocks,
    buckets: Buckets,
    second: dict[int, Buckets],
    in_second: Sequence[tuple[str, int]],
    has_adversary: bool = True,
) -> BoardSampler:
    """A sampler. `in_second` has the names and seats of the tables that learn in `second`."""
    usual = (_KEEP_NEGATIVE if has_adversary else 1.0,) * buckets.game.rounds
    return BoardSampler(
        replace(tuning, keep_negative=tuning.keep_negative or usual),
        seed,
        blocks,
        buckets,
        second,
        Refinement.of(tuning.refine_at, buckets, second, in_second),
        bucket_features(buckets) if tuning.baselines else None,
    )


def trainer_of(sampler: BoardSampler, state: State) -> Trainer:
    """What trains the tables of a `Shard`."""
    tuning, blocks, game = sampler.tuning, sampler.blocks, sampler.buckets.game
    seats, regret = {seat for _, seat in state["regret"]}, state["adversary"] | state["regret"]
    if len(seats) == 1:
        pass_specs = [adversarial_pass(game.rounds, tuning, min(seats))]
    else:
        pass_specs = alternating_passes(game.rounds, (0, int(bool(sampler.second))))
    baseline = state["adversary_baseline"] | state["baseline"]
    if baseline:
        pass_specs = [with_baselines(spec) for spec in pass_specs]
    forced: TableSet = {}
    if limps.apply_to(blocks, tuning):
        first = blocks.betting.rounds[0].first_seat
        count = sampler.second.get(0, sampler.buckets).counts[0]
        forced = limps.forced_limps(blocks, tuning.limps, count)
        pass_specs = [limps.with_forced_limps(spec, first) for spec in pass_specs]
        blocks = limps.without_chosen_limps(blocks) if first in seats else blocks
    walker = Walker(blocks, game.deck(), pass_specs)
    tables = Tables(regret, regret, state["average"], forced_probs=forced, baseline=baseline)

    def train(steps: Array, layouts: Layouts, helpers: Workers) -> None:
        passes = np.repeat(steps[:, None], len(pass_specs), axis=1)
        passes["pass_spec"] = np.arange(len(pass_specs))[:, None]
        run_by_blocks(walker, passes.ravel(), layouts, tables, helpers)

    return train


class Shard(NamedTuple):
    """Tables that learn apart from all others.

    With `pcs` that is all of them. With `cfr-br` it is one seat's, and its adversary's.
    """

    sampler: BoardSampler
    state: State


class Sampled:
    """With `pcs` the seats learn against each other. With `cfr-br` each has its own adversary.

    `adversary` is None for `pcs`. Otherwise it has the rounds in which an adversary has other
    buckets than its learner.
    """

    def __init__(
        self,
        tuning: Tuning,
        seed: int,
        buckets: SeatBuckets,
        adversary: dict[int, Buckets] | None,
        blocks: Blocks,
        workers: Workers,
    ) -> None:
        self._tuning, self._blocks, self._workers = tuning, blocks, workers
        counts, is_shared = row_counts(buckets), buckets[0] is buckets[1]
        opposed = [] if adversary is None else counts[:-1]
        for r, own in (adversary or {}).items():
            opposed[r] = own.counts[r]
        has_baselines = tuning.baselines, tuning.baselines and adversary is not None
        self._state = {
            "regret": new_tables(blocks, counts, RowKind.SEQUENCES),
            "average": new_tables(blocks, counts, RowKind.LEAVES),
            "adversary": new_tables(blocks, opposed, RowKind.SEQUENCES),
            "baseline": baseline_tables(blocks) if has_baselines[0] else {},
            "adversary_baseline": baseline_tables(blocks) if has_baselines[1] else {},
        }
        sampler = partial(board_sampler, tuning, seed, blocks)
        if adversary is None:
            second = {} if is_shared else dict.fromkeys(range(len(counts)), buckets[1])
            in_second = [("regret", 1), ("average", 1)]
            self.shards = [Shard(sampler(buckets[0], second, in_second, False), self._state)]
        else:
            in_second = [("adversary", 0), ("adversary", 1)]
            samplers = {own: sampler(own, adversary, in_second) for own in dict.fromkeys(buckets)}
            self.shards = [Shard(samplers[buckets[seat]], self._of_seat(seat)) for seat in (0, 1)]
        self._trainers = [trainer_of(*shard) for shard in self.shards]
        #: The last iteration, if pools have learnt since their rows were copied to their buckets.
        self._unspread: int | None = None

    def state(self) -> State:
        if self._unspread is not None:
            for sampler, state in self.shards:
                sampler.refinement.spread(state, sampler.refinement.stage(self._unspread))
            self._unspread = None
        return self._state

    def probabilities(self) -> list[Array]:
        tables = average_probabilities(self._blocks, self.state()["average"], self._workers)
        if limps.apply_to(self._blocks, self._tuning):
            limps.drop_limps(tables[0])
        return tables

    def advance(self, done: int, count: int) -> None:
        # Shards that share a sampler also share the work of dealing.
        paired = zip(self.shards, self._trainers, strict=True)
        for _, together in groupby(paired, lambda pair: id(pair[0].sampler)):
            shards, trainers = zip(*together, strict=True)
            states = [shard.state for shard in shards]
            shards[0].sampler.train(states, trainers, range(done, done + count), self._workers)
        self._unspread = done + count - 1

    def _of_seat(self, seat: int) -> State:
        return {
            name: {
                key: table
                for key, table in tables.items()
                if (key[1] == seat) != name.startswith("adversary")
            }
            for name, tables in self._state.items()
        }
