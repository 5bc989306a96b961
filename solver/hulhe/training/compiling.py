"""Compiling the engine in another process, while this one builds buckets."""

import os
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager

import loky

from hulhe.cards.symmetry import count_orbits
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.walker import compile_engine
from hulhe.game.rules import Game
from hulhe.parallel.parent import serve
from hulhe.runtime.progress import OnProgress, Progress

LOADING = Progress("Loading the engine", note="the first run compiles it, in half a minute")

#: With fewer hands on all the last round's boards, buckets are built before a process starts.
_LEAST_HANDS = 10_000_000


@contextmanager
def compiling_beside(
    game: Game, blocks: Blocks, threads: int, progress: OnProgress
) -> Iterator[OnProgress]:
    """Give a `progress` whose first report, which shows that buckets are being built, starts it.

    The code arrives through the cache, so if the other process fails, only time is lost. A thread
    would not do: Numba compiles one kernel at a time, and the buckets have their own.
    """
    boards = count_orbits(game.deck(), (game.board_sizes[-1],))
    is_worth_it = threads > 1 and boards * len(game.deck().hands) >= _LEAST_HANDS
    started: list[Future[None]] = []
    with ExitStack() as stack:

        def report(stage: Progress) -> None:
            if is_worth_it and not started:
                pool = loky.ProcessPoolExecutor(1, initializer=serve, initargs=(os.getpid(),))
                stack.callback(pool.shutdown, kill_workers=True)
                started.append(pool.submit(compile_engine, blocks, game.deck()))
            progress(stage)

        yield report
        if started:
            progress(LOADING)
            wait(started)
