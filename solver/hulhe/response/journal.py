"""Keeping each finished flop, so that a long measure goes on where it was stopped."""

import time
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from hulhe.cards.notation import format_cards
from hulhe.cards.symmetry import count_orbits
from hulhe.parallel.workers import Workers
from hulhe.response.walk import Flop, Walk
from hulhe.runtime.arrays import Array
from hulhe.storage.cache import digest, load_cached, store_cached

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
            [player.digest() for player in (walk.target, walk.responder) if player]
            if not is_quick(walk)
            else [None]
        )
        self._folder = None
        if None not in names:
            self._folder = f"flops/{digest(_RESULT_VERSION, str(walk.seats), *map(str, names))}"
        #: The CPU time that the flops taken from the cache cost when they were run.
        self.recalled_seconds = 0.0

    def results(self, flops: Sequence[Flop], workers: Workers) -> Iterator[Array]:
        """Each flop's result, in order."""
        run, done = partial(_timed, self._walk), [self._recall(flop) is not None for flop in flops]
        to_do = [flop for flop, kept in zip(flops, done, strict=True) if not kept]
        fresh = workers.spread(run, to_do) if to_do else iter(())
        for flop, was_kept in zip(flops, done, strict=True):
            if was_kept and (result := self._recall(flop)):
                self.recalled_seconds += float(result["cpu_seconds"])
            else:
                result = run(flop) if was_kept else next(fresh)  # the cache may have been emptied
                if self._folder:
                    store_cached(self._name(flop), result)
            yield result["values"]

    def _name(self, flop: Flop) -> str:
        return f"{self._folder}/flop-{format_cards(flop.board)}"

    def _recall(self, flop: Flop) -> dict[str, Array] | None:
        return load_cached(self._name(flop)) if self._folder else None


def _timed(walk: Walk, flop: Flop) -> dict[str, Array]:
    start = time.thread_time()
    values = walk.run(flop)
    return {"values": values, "cpu_seconds": np.array(time.thread_time() - start)}
