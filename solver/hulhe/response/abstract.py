"""Exploitability inside a strategy's own card abstraction."""

from functools import partial

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.engine.game_tree.conversion import fill_best_plan
from hulhe.engine.game_tree.walker import TableSet
from hulhe.game.betting import ACTIONS
from hulhe.jit.alignment import aligned_zeros
from hulhe.parallel.workers import Workers
from hulhe.response.flop_jobs import Flop, FlopJobs
from hulhe.response.kernel_tables import StrategyTables
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress, Progress
from hulhe.strategy.file import Contents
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
    by_seat = table.buckets.for_seat(0), table.buckets.for_seat(1)
    with Workers(threads) as workers:
        target = StrategyTables(table).prepare(workers, progress)
        won = {own: _winnings(target, own, workers, progress) for own in dict.fromkeys(by_seat)}
    return table.game.to_mbb(sum(won[own][seat] for seat, own in enumerate(by_seat)) / 2)


def _winnings(
    target: StrategyTables, buckets: Buckets, workers: Workers, progress: OnProgress
) -> list[float]:
    """By seat, the chips a hand that a best response in some buckets wins."""
    shapes = (table.shape[:2] for table in target.strategy.contents.tables)
    blank = [
        np.zeros((*shape, count, len(ACTIONS)), np.uint8)
        for shape, count in zip(shapes, buckets.counts, strict=True)
    ]
    responder = _Responder(Strategy("response", Contents(buckets, blank)))
    jobs = FlopJobs(target, responder.prepare(workers, progress))
    for round_ in reversed(range(1, buckets.game.rounds)):
        _respond_in(round_, jobs, responder.realization, workers, progress)
    continuation_values = jobs.exact(workers, progress, "Abstract response").reply_values
    rows, won = np.concatenate([root.responder_rows[root.members] for root in jobs.roots]), []
    for first_round, own in zip(jobs.first_rounds, continuation_values, strict=True):
        cf_values = np.zeros((buckets.counts[0], first_round.realization.shape[1]))
        np.add.at(cf_values, rows, first_round.cf_values(own))
        won.append(float(sum(cf_values[:, g].max(axis=1).sum() for g in first_round.groups)))
    return won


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
    for key, total in totals.items():
        fill_best_plan(jobs.blocks, *key, total, realization[key])
