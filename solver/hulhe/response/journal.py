"""Keeping each finished flop, so that a long measure goes on where it was stopped."""

import time
from collections.abc import Iterable, Iterator

import numpy as np

from hulhe.cards.notation import format_cards
from hulhe.cards.symmetry import count_orbits
from hulhe.response.walk import Flop, Walk
from hulhe.runtime.arrays import Array
from hulhe.runtime.cache import digest, keep, recall
from hulhe.runtime.jobs import Workers

#: Part of the cache key: raise it whenever a flop's result would come out differently.
_RESULT_VERSION = "1"
#: A walk of up to this many hands by entries takes seconds.
_QUICK_WORK = 3e9


def walk_size(walk: Walk) -> float:
    """Hands by entries, over all the last round's boards."""
    game, last = walk.game, walk.game.rounds - 1
    boards = count_orbits(game.deck(walk.symmetric), game.deals(last))
    return float(boards * len(game.deck().hands) * game.betting.entry_count(last))


def is_quick(walk: Walk) -> bool:
    """Whether the whole walk takes only seconds."""
    return walk_size(walk) <= _QUICK_WORK


class Journal:
    """Runs flops, or takes their results from the cache, where the players' content names them."""

    def __init__(self, walk: Walk) -> None:
        self._walk = walk
        names = (
            [player.digest() for player in (walk.rival, walk.hero) if player]
            if not is_quick(walk)
            else [None]
        )
        self._folder = None
        if None not in names:
            self._folder = f"flops/{digest(_RESULT_VERSION, str(walk.seats), *map(str, names))}"
        #: The CPU time that the flops taken from the cache cost when they were run.
        self.recalled_seconds = 0.0

    def results(self, flops: Iterable[Flop], workers: Workers) -> Iterator[Array]:
        """Each flop's result, in order."""
        for values, earlier_seconds in workers.map(self._result, flops):
            self.recalled_seconds += earlier_seconds
            yield values

    def _result(self, flop: Flop) -> tuple[Array, float]:
        if self._folder is None:
            return self._walk.run(flop), 0.0
        name = f"{self._folder}/flop-{format_cards(flop.board)}"
        if kept := recall(name):
            return kept["values"], float(kept["cpu_seconds"])
        start = time.thread_time()
        values = self._walk.run(flop)
        keep(name, {"values": values, "cpu_seconds": np.array(time.thread_time() - start)})
        return values, 0.0
