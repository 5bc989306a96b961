"""Building a book: its first round, and then one job for each flop."""

from collections.abc import Sequence
from importlib.metadata import version

import numpy as np

from hulhe.books.contents import Contents
from hulhe.books.flop import FlopJob, FlopSolver, Solving, flop_jobs
from hulhe.books.opening import line_shares, settled_opening
from hulhe.books.tuning import TUNING
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers
from hulhe.response.flop_jobs import is_quick
from hulhe.runtime.arguments import as_texts
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress, Progress
from hulhe.strategy.policy import rough_time
from hulhe.strategy.table import Strategy

#: The stage of the report whose note is the time that a build should take.
ESTIMATE = "Estimate"
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def read_lines(game: Game, lines: Sequence[str]) -> list[int]:
    """The entries of some ways into the flop, such as "rc/"."""
    entries = set()
    for line in as_texts("lines", lines):
        place = game.betting.locate(line)
        if (place.round, place.decision) != (1, 0):
            every = " ".join(game.betting.entries(1))
            raise HulheError(f"{line!r} is not a way into the second round. Those are: {every}.")
        entries.add(place.entry)
    if not entries:
        raise HulheError("Give one or more lines, such as rc/.")
    return sorted(entries)


def usual_lines(strategy: Strategy) -> list[int]:
    """The entries that many hands take, or that an opponent could. A small game has them all."""
    shares, _ = line_shares(strategy)
    least = 0 if is_quick(strategy.game, strategy.suit_symmetric) else TUNING.least_line_share
    return np.flatnonzero(shares >= min(least, shares.max())).tolist()


class Builder:
    """Builds a book on some lines. Of an `earlier` one, the first round and all flops are kept."""

    def __init__(
        self, strategy: Strategy, iterations: int | None, earlier: Contents | None
    ) -> None:
        self._strategy, self._iterations = strategy, iterations
        #: The book so far, which can be played even if `run` was stopped.
        self.contents = earlier

    def run(self, entries: Sequence[int], workers: Workers, progress: OnProgress) -> Contents:
        """Solve what is lacking."""
        if earlier := self.contents:
            whole = [entry for entry, line in earlier.lines.items() if line.iterations.all()]
            if not (entries := [entry for entry in entries if entry not in whole]):
                return earlier
        self._strategy.prepare_on(workers, progress)
        progress(Progress("Loading the solver", note="the first run compiles it, in half a minute"))
        solving = Solving(FlopSolver(self._strategy, entries), workers)
        progress(Progress(ESTIMATE, note=f"{self._estimate(solving.solver)} of CPU time"))
        start = earlier or Contents.empty(
            settled_opening(self._strategy, entries, workers, progress)
        )
        book = start.with_room(entries)
        book.provenance["version"] = version("hulhe")
        jobs = _useful_first(flop_jobs(book.opening, entries, self._iterations))
        jobs = [job for job in jobs if any(book.lacks(job.board, entry) for entry in entries)]
        for done, (job, solved) in enumerate(zip(jobs, solving.results(jobs), strict=True), 1):
            book.add(
                job.board, entries, solved, book.opening.winnings(job, solved, job.ranges[::-1])
            )
            self.contents = book
            progress(Progress("Solving the flops", done / len(jobs), f"{done:,} of {len(jobs):,}"))
        return book

    def _estimate(self, solver: FlopSolver) -> str:
        jobs = flop_jobs(self._strategy, solver.lines, None)
        flops, settling = len(jobs), 0 if solver.game.board_cards[0] else TUNING.settle_jobs
        if self.contents:
            lines, settling = self.contents.lines, 0
            flops -= min(
                int(np.count_nonzero(lines[e].iterations)) if e in lines else 0
                for e in solver.lines
            )
        start, each = solver.timed(jobs[len(jobs) // 2])
        iterations = flops * (self._iterations or TUNING.usual_iterations)
        iterations += settling * TUNING.settle_iterations
        return rough_time(max(1, (flops + settling) * start + iterations * each))


def _useful_first(jobs: Sequence[FlopJob]) -> list[FlopJob]:
    """The likeliest flops first, and among equally likely ones an even spread."""
    spread = np.arange(len(jobs)) * _GOLDEN_RATIO % 1
    return [jobs[i] for i in np.lexsort((spread, -np.round([job.weight for job in jobs], 9)))]
