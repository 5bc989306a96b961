"""Exploitability inside a strategy's own card abstraction."""

from functools import partial

import numpy as np

from hulhe.engine.game_tree.walker import TableSet
from hulhe.game.catalog import GameLike
from hulhe.jit.alignment import aligned_zeros
from hulhe.parallel.workers import Workers
from hulhe.response.journal import Journal
from hulhe.response.opening import openings
from hulhe.response.players import TablePlayer
from hulhe.response.totals import add_up_flops
from hulhe.response.walk import Flop, Walk
from hulhe.runtime.arguments import as_progress
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.strategy.loading import StrategyLike, load


class _Responder(TablePlayer):
    """A player in the strategy's buckets, whose plan is overwritten round by round."""

    def digest(self) -> None:
        return None


def abstract_exploitability(
    strategy: StrategyLike,
    *,
    game: GameLike | None = None,
    threads: int | None = None,
    progress: OnProgress = silent,
) -> float:
    """The exact mbb/g won by a best response that sees only the strategy's own buckets.

    It shows how well the abstract game was solved, and is only a lower bound on the real
    exploitability. It needs perfect recall, and costs one exact walk for each round.

    Args:
        strategy: A `Strategy`, or its name or path.
        game: The game of a fixed player.
        threads: How many threads to use. By default, all cores.
        progress: Called with each `Progress`. True logs them.

    Returns:
        Thousandths of a big blind a game, averaged over the two seats.

    Raises:
        HulheError: If an argument is wrong, or the strategy has imperfect recall.
    """
    table, progress = load(strategy, game), as_progress(progress)
    if not table.buckets.perfect_recall:
        raise HulheError(
            f"{table.name} has imperfect recall, so a best response inside its abstraction is not "
            'defined. Measure it in the real game, or solve with recall = "perfect".'
        )
    target, responder = TablePlayer(table), _Responder(table)
    with Workers(threads) as workers:
        target.prepare(workers, progress)
        responder.prepare(workers, progress)
        walk = Walk(target, responder)
        for round_ in reversed(range(1, table.game.rounds)):
            _respond_in(round_, walk, responder.realization, workers, progress)
        first = openings(walk)
        later = np.zeros((2, 1, len(first[0].allows), len(first[0].realization)))
        for added in add_up_flops(walk, Journal(walk), workers, later):
            progress(Progress("Abstract response", added.done / added.total))
    buckets = np.concatenate(
        [root.responder_rows[np.unique(root.class_of, return_index=True)[1]] for root in walk.roots]
    )
    won = 0.0
    for opening, own in zip(first, later, strict=True):
        cf_values = np.zeros((table.buckets.counts[0], opening.realization.shape[1]))
        np.add.at(cf_values, buckets, opening.cf_values(own[0]))
        won += sum(cf_values[:, group].max(axis=1).sum() for group in opening.groups) / 2
    return table.game.to_mbb(float(won))


def _summed_values(
    walk: Walk, shapes: dict[tuple[int, int], tuple[int, ...]], flop: Flop
) -> TableSet:
    value_sum = {key: aligned_zeros(*shape) for key, shape in shapes.items()}
    walk.run(flop, value_sum)
    return value_sum


def _respond_in(
    round_: int, walk: Walk, realization: TableSet, workers: Workers, progress: OnProgress
) -> None:
    """Make a round's realization weights the best reply, given that later rounds' already are."""
    shapes = {(round_, seat): realization[round_, seat].shape for seat in (0, 1)}
    totals: dict[tuple[int, int], Array] = {key: np.zeros(shape) for key, shape in shapes.items()}
    flops, stage = list(walk.flops()), f"Abstract response, {walk.game.round_name(round_)}"
    for i, value_sum in enumerate(workers.map(partial(_summed_values, walk, shapes), flops)):
        for key, total in totals.items():
            total += value_sum[key] * (flops[i].weight * walk.roots[flops[i].root].weight)
        progress(Progress(stage, (i + 1) / len(flops)))
    for (_, seat), total in totals.items():
        treeplex, best = walk.blocks.treeplex(round_, seat), realization[round_, seat]
        total += walk.blocks.arrays.penalty[
            round_, walk.blocks.order(round_, seat), : treeplex.leaf_count
        ]
        best.fill(0)
        for group in treeplex.groups:
            np.put_along_axis(
                best, np.take(group, total[:, :, group].argmax(axis=2))[:, :, None], 1, axis=2
            )
