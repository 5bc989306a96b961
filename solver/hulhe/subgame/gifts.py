"""What an opponent gives up by a mistake in the first round (Brown and Sandholm 2017)."""

import numpy as np

from hulhe.parallel.workers import Workers
from hulhe.response.flop_jobs import FlopJobs
from hulhe.response.kernel_tables import kernel_tables
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import silent
from hulhe.strategy.table import Strategy

_FLOPS = 16


def first_round_gifts(blueprint: Strategy) -> Array:
    """[seat, entry, hand] chips that a best response loses by allowing a way into round two.

    It is exact where that takes seconds, and otherwise estimated from a fixed sample of flops.
    """
    if blueprint.game.board_cards[0]:
        raise HulheError("The method reach needs a game with no board in its first round.")
    with Workers() as workers:
        jobs = FlopJobs(kernel_tables(blueprint, workers, silent))
        is_exact = jobs.is_quick or not jobs.can_sample(_FLOPS)
        totals = jobs.exact(workers) if is_exact else jobs.sampled(_FLOPS, 0, workers)
    first = jobs.first_rounds
    class_of = jobs.roots[0].class_of
    dealt = np.bincount(class_of) / len(class_of)
    gifts = np.zeros((2, len(first[0].allows), len(dealt)))
    for seat, first_round in enumerate(first):
        values = first_round.cf_values(totals.reply_values[seat])
        for entry, allows in enumerate(first_round.allows > 0):
            group = next(group for group in first_round.groups if allows[group].any())
            gifts[seat, entry] = values[:, group].max(axis=1) - values[:, allows].max(axis=1)
    return np.asarray((gifts / dealt)[..., class_of])
