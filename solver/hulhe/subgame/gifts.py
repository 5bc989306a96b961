"""What an opponent gives up by straying in the first round (Brown and Sandholm 2017)."""

import numpy as np

from hulhe.parallel.workers import Workers
from hulhe.response.estimate import Estimator, can_sample
from hulhe.response.journal import Journal, is_quick
from hulhe.response.opening import openings
from hulhe.response.players import TablePlayer
from hulhe.response.totals import add_up_flops
from hulhe.response.walk import Walk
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
    player = TablePlayer(blueprint)
    with Workers() as workers:
        player.prepare(workers, silent)
        walk = Walk(player)
        first, journal = openings(walk), Journal(walk)
        if is_quick(walk) or not can_sample(walk, _FLOPS):
            sums = np.zeros((2, walk.channels, len(first[0].allows), len(first[0].realization)))
            for _ in add_up_flops(walk, journal, workers, sums):
                pass
            later = sums[:, 0]
        else:
            estimator = Estimator(walk, first, workers)
            picks = estimator.pick(_FLOPS, 0)
            results = journal.results([estimator.flops[i] for i in picks], workers)
            later = estimator.estimate(picks, np.array([*results], float) * estimator.scale).onward
    class_of = walk.roots[0].class_of
    dealt = np.bincount(class_of) / len(class_of)
    gifts = np.zeros((2, len(first[0].allows), len(dealt)))
    for seat, opening in enumerate(first):
        values = opening.cf_values(later[seat])
        for entry, allows in enumerate(opening.allows > 0):
            group = next(group for group in opening.groups if allows[group].any())
            gifts[seat, entry] = values[:, group].max(axis=1) - values[:, allows].max(axis=1)
    return np.asarray((gifts / dealt)[..., class_of])
