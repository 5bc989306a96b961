"""What a recipe's abstraction is like, and what solving it would take."""

from typing import Any

import numpy as np

from hulhe.abstraction.examples import typical_hands
from hulhe.abstraction.fitter import build_seat_buckets, planned_counts
from hulhe.game.catalog import GameLike
from hulhe.parallel.workers import ClusterLike, Workers
from hulhe.recipe.recipe import RecipeLike, load_recipe
from hulhe.runtime.arguments import as_progress, wrong_type
from hulhe.runtime.errors import whole_number
from hulhe.runtime.progress import OnProgress, silent
from hulhe.training import plan
from hulhe.training.methods import method_of

_BUCKETS_SHOWN = 5


def abstract(
    recipe: RecipeLike | None = None,
    *,
    game: GameLike | None = None,
    bucket: tuple[int, int] | None = None,
    seat: int = 0,
    threads: int | None = None,
    cluster: ClusterLike = None,
    progress: OnProgress = silent,
) -> dict[str, Any]:
    """Build a recipe's buckets into the cache, and describe the abstraction as plain values.

    Args:
        recipe: A `Recipe`, a shipped recipe's name or a TOML file. With no game either, `quick`.
        game: A `Game`, a name or an ACPC file. It replaces the recipe's game.
        bucket: A round and a bucket's number, both counted from 0, to show typical hands of.
        seat: Whose buckets to describe, if the seats have their own.
        threads: How many threads to use. By default, all cores.
        cluster: A Dask scheduler's address, or a client.
        progress: Called with each `Progress`. True logs them.

    Returns:
        By round, the `cards`, `buckets` and `decisions`; then `information_sets`, the `method`
        and its `memory_bytes`, and in `examples`, typical hands of a few buckets or of the one
        asked for.

    Raises:
        HulheError: If an argument is wrong, or the buckets would not fit in memory.

    >>> abstract(game="leduc")["buckets"]
    [3, 15]
    """
    settled, progress = plan.complete(load_recipe(recipe, game)), as_progress(progress)
    own = settled.seats[whole_number("seat", seat, 0, 1)]
    rules, counts, betting = settled.game, planned_counts(own), settled.betting
    shown = {
        r: np.unique(np.linspace(0, count - 1, _BUCKETS_SHOWN).astype(int)).tolist()
        for r, count in enumerate(counts)
        if own.cards[r].cards != "lossless"
    }
    if bucket is not None:
        if not isinstance(bucket, tuple | list) or len(bucket) != 2:
            raise wrong_type("bucket", bucket, "a round and a number, such as (1, 0)")
        r = whole_number("The round", bucket[0], 0, rules.rounds - 1)
        shown = {r: [whole_number("The bucket", bucket[1], 0, counts[r] - 1)]}
    with Workers(threads, cluster) as workers:
        buckets = build_seat_buckets(settled.seats, workers, progress)[seat]
    return {
        "recipe": settled.name,
        "game": rules.name,
        "method": method_of(settled).name,
        "rounds": [rules.round_name(r) for r in range(rules.rounds)],
        "cards": [cards.cards for cards in own.cards],
        "buckets": counts,
        "decisions": [
            betting.entry_count(r) * len(at.decisions) for r, at in enumerate(betting.rounds)
        ],
        "perfect_recall": buckets.perfect_recall,
        "information_sets": plan.information_sets(settled),
        "memory_bytes": plan.memory_bytes(settled, method_of(settled)),
        "examples": [
            example
            for r, numbers in shown.items()
            for example in typical_hands(buckets, r, numbers)
        ],
    }
