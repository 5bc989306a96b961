"""What a recipe's abstraction is like, and what solving it would take."""

from typing import Any

import numpy as np

from hulhe.abstraction.betting import abstract_betting
from hulhe.abstraction.building import build_buckets, planned_counts
from hulhe.abstraction.examples import typical_hands
from hulhe.abstraction.recipe import load_recipe
from hulhe.game.catalog import GameLike
from hulhe.parallel.workers import ClusterLike, Workers
from hulhe.runtime.errors import whole_number
from hulhe.runtime.progress import OnProgress, silent
from hulhe.storage.files import PathLike
from hulhe.training import plan

_BUCKETS_SHOWN = 5


def abstract(
    recipe: PathLike | None = None,
    *,
    game: GameLike | None = None,
    bucket: tuple[int, int] | None = None,
    threads: int | None = None,
    cluster: ClusterLike = None,
    progress: OnProgress = silent,
) -> dict[str, Any]:
    """Build a recipe's buckets into the cache, and describe the abstraction as plain values.

    `examples` has typical hands of a few buckets in each clustered round, or of the one `bucket`
    given as (round, number), both counted from 0.

    >>> abstract(game="leduc")["buckets"]
    [3, 15]
    """
    settled = plan.complete(load_recipe(recipe, game))
    rules, counts, betting = settled.game, planned_counts(settled), abstract_betting(settled)
    shown = {
        r: np.unique(np.linspace(0, count - 1, _BUCKETS_SHOWN).astype(int)).tolist()
        for r, count in enumerate(counts)
        if settled.cards[r].cards != "lossless"
    }
    if bucket is not None:
        r = whole_number("The round", bucket[0], 0, rules.rounds - 1)
        shown = {r: [whole_number("The bucket", bucket[1], 0, counts[r] - 1)]}
    with Workers(threads, cluster) as workers:
        buckets = build_buckets(settled, workers, progress)
    return {
        "recipe": settled.name,
        "game": rules.name,
        "method": settled.method,
        "rounds": [rules.round_name(r) for r in range(rules.rounds)],
        "cards": [one.cards for one in settled.cards],
        "buckets": counts,
        "decisions": [
            betting.entry_count(r) * len(one.decisions) for r, one in enumerate(betting.rounds)
        ],
        "perfect_recall": buckets.perfect_recall,
        "information_sets": plan.information_sets(settled),
        "memory_bytes": plan.memory_bytes(settled),
        "examples": [
            one for r, numbers in shown.items() for one in typical_hands(buckets, r, numbers)
        ],
    }
