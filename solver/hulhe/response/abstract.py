"""Exploitability inside a strategy's own card abstraction."""

from functools import partial

import numpy as np

from hulhe.engine.game_tree.walker import TableSet
from hulhe.jit.alignment import aligned_zeros
from hulhe.parallel.workers import Workers
from hulhe.response.flop_jobs import Flop, FlopJobs
from hulhe.response.kernel_tables import StrategyTables
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress, Progress
from hulhe.strategy.table import Strategy


class _Responder(StrategyTables):
    """Tables in the strategy's buckets, which are overwritten round by round."""

    def digest(self) -> None:
        return None


def abstract_exploitability(table: Strategy, threads: int | None, progress: OnProgress) -> float:
    """The mbb/g won by a best response in a strategy's buckets; see the public function."""
    if not table.buckets.perfect_recall:
        raise HulheError(
            f"{table.name} has imperfect recall, so a best response inside its abstraction is not "
            'defined. Measure it in the real game, or solve with recall = "perfect".'
        )
    target, responder = StrategyTables(table), _Responder(table)
    with Workers(threads) as workers:
        target.prepare(workers, progress)
        responder.prepare(workers, progress)
        jobs = FlopJobs(target, responder)
        for round_ in reversed(range(1, table.game.rounds)):
            _respond_in(round_, jobs, responder.realization, workers, progress)
        continuation_values = jobs.exact(workers, progress, "Abstract response").reply_values
    buckets = np.concatenate([root.responder_rows[root.members] for root in jobs.roots])
    won = 0.0
    for first_round, own in zip(jobs.first_rounds, continuation_values, strict=True):
        cf_values = np.zeros((table.buckets.counts[0], first_round.realization.shape[1]))
        np.add.at(cf_values, buckets, first_round.cf_values(own))
        won += sum(cf_values[:, group].max(axis=1).sum() for group in first_round.groups) / 2
    return table.game.to_mbb(float(won))


def _summed_values(
    jobs: FlopJobs, shapes: dict[tuple[int, int], tuple[int, ...]], flop: Flop
) -> TableSet:
    value_sum = {key: aligned_zeros(*shape) for key, shape in shapes.items()}
    jobs.run(flop, value_sum)
    return value_sum


def _respond_in(
    round_: int, jobs: FlopJobs, realization: TableSet, workers: Workers, progress: OnProgress
) -> None:
    """Make a round's realization weights the best reply, given that later rounds' already are."""
    shapes = {(round_, seat): realization[round_, seat].shape for seat in (0, 1)}
    totals: dict[tuple[int, int], Array] = {key: np.zeros(shape) for key, shape in shapes.items()}
    flops, stage = list(jobs.flops()), f"Abstract response, {jobs.game.round_name(round_)}"
    for i, value_sum in enumerate(workers.map(partial(_summed_values, jobs, shapes), flops)):
        for key, total in totals.items():
            total += value_sum[key] * (flops[i].weight * jobs.roots[flops[i].root].weight)
        progress(Progress(stage, (i + 1) / len(flops)))
    for (_, seat), total in totals.items():
        treeplex, best = jobs.blocks.treeplex(round_, seat), realization[round_, seat]
        total += jobs.blocks.arrays.penalty[
            round_, jobs.blocks.order(round_, seat), : treeplex.leaf_count
        ]
        best.fill(0)
        for group in treeplex.groups:
            np.put_along_axis(
                best, np.take(group, total[:, :, group].argmax(axis=2))[:, :, None], 1, axis=2
            )
