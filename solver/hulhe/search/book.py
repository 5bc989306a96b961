"""`hulhe.book`, and the player that it makes."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from hulhe.books.contents import Contents
from hulhe.books.file import read_book, read_strategy_of, write_book
from hulhe.game.acpc import format_definition
from hulhe.game.catalog import GameLike, load_game
from hulhe.parallel.workers import ClusterLike, Workers
from hulhe.runtime.arguments import as_optional_path, as_path, as_progress
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.progress import OnProgress, silent
from hulhe.search.resolver import Resolver, shipped_blueprint
from hulhe.storage.files import PathLike, check_output, check_writable, real_path, shipped_folder
from hulhe.storage.hdf5 import is_kind
from hulhe.storage.text import printable
from hulhe.strategy.loading import StrategyLike, load, shipped_strategies
from hulhe.strategy.table import Strategy


class Book(Resolver):
    """Plays the first two rounds from a book of solved flops, and solves the rest as it comes.

    Get one from `hulhe.book`, or by giving its file to `hulhe.load`. It is a `Resolver` that also
    has `info` and `save`. The strategy that it was built for plays any flop that the book lacks.

    Attributes:
        name: What results call it: its file's name, or its strategy's.
        game: The rules that it plays by.
        path: The file that it was loaded from or written to, or None.
    """

    def __init__(self, strategy: Strategy, contents: Contents, path: Path | None = None) -> None:
        super().__init__(strategy, book=contents)
        self.name = printable(path.stem) if path else f"{strategy.name}, with a book"
        self.contents, self.path = contents, path and real_path(path)

    def __repr__(self) -> str:
        return f"<Book {self.name!r} for {self.game.name}>"

    def info(self) -> dict[str, Any]:
        """Describe this book.

        Returns:
            What `hulhe info --json` prints: the game, the strategy's name, the number of flops, and
            by line how many of them are solved and with how many iterations on average.
        """
        entries, lines = self.game.betting.entries(1), self.contents.lines
        solved = {entries[e]: line.iterations[line.iterations > 0] for e, line in lines.items()}
        return {
            "name": self.name,
            "game": self.game.name,
            "definition": format_definition(self.game),
            "strategy": self._blueprint.name,
            "flops": len(self.contents.rows),
            "lines": {
                line: {"flops": len(own), "iterations": float(np.mean(own)) if len(own) else 0.0}
                for line, own in solved.items()
            },
            **self.contents.provenance,
        }

    def save(self, path: PathLike) -> None:
        """Write an HDF5 file. An existing one is replaced only once the new one is whole.

        Args:
            path: The file, usually ending in ".h5".

        Raises:
            HulheError: If the path cannot be written.
            RunError: If writing fails, as on a full disk.
        """
        check_writable(target := as_path("path", path))
        write_book(target, self.contents, self._blueprint)


class SearchFlop(Book):
    """Plays the shipped book, and solves from the turn on."""

    def __init__(self) -> None:
        super().__init__(shipped_blueprint(), _shipped_contents(), shipped_book())


def shipped_book() -> Path:
    """The file of `search-flop`."""
    return shipped_folder("strategies") / "books" / "search-flop.h5"


@cache
def _shipped_contents() -> Contents:
    return read_book(shipped_book())


def load_book(path: Path) -> Book:
    """A book's file as a player."""
    return Book(load(read_strategy_of(path)), read_book(path), path)


def book(
    strategy: StrategyLike | Book,
    *,
    lines: Sequence[str] | None = None,
    iterations: int | None = None,
    output: PathLike | None = None,
    game: GameLike | None = None,
    threads: int | None = None,
    cluster: ClusterLike = None,
    progress: OnProgress = silent,
) -> Book:
    """Solve every flop once, and keep the play of the first two rounds.

    A *flop* is the second round of any game with three or more. Each is one job, which is kept in
    the cache when it finishes, so a stopped run goes on.

    Args:
        strategy: The table that the solves start from. Or else a book, or "search-flop", whose
            first round and solved flops are kept, and to which the `lines` are added.
        lines: The ways into the flop, such as ["rc/", "rrc/"]. The default is a given book's own,
            or else all of them in a small game. In a large one it is those that a twentieth of
            the hands take, and those that only an opponent would take.
        iterations: For each flop. By default a flop gets more while it has more to gain.
        output: A file to write, also after Ctrl-C. If it is a book of the same strategy, that book
            is added to.
        game: The game, for a strategy that has none of its own.
        threads: How many flops to solve at once, by default one for each core.
        cluster: A Dask scheduler's address or client. Neither it nor `threads` changes the result.
        progress: Is called with a `Progress`, first with an estimate of the time.

    Returns:
        The book, which is also a player.

    Raises:
        HulheError: If the game has fewer than three rounds, a line is not a way into its second, or
            `output` cannot be written or is another strategy's book.
    """
    from hulhe.books.build import Builder, read_lines, usual_lines  # a player need not wait for it

    progress, path = as_progress(progress), as_optional_path("output", output)
    count = None if iterations is None else whole_number("iterations", iterations, 1, 100_000)
    table, earlier = _starting_point(strategy, path, game)
    if table.game.rounds < 3:
        raise HulheError(
            f"A book needs a game of three or more rounds, and {table.game.name} has "
            f"{table.game.rounds}. `Resolver` solves its last round in play."
        )
    if lines is None:
        entries = list(earlier.lines) if earlier else usual_lines(table)
    else:
        entries = read_lines(table.game, lines)
    builder = Builder(table, count, earlier)
    try:
        with Workers(threads, cluster) as workers:
            return Book(table, builder.run(entries, workers, progress), path)
    finally:
        if path and builder.contents:
            write_book(path, builder.contents, table)


def _starting_point(
    strategy: StrategyLike | Book, output: Path | None, game: GameLike | None
) -> tuple[Strategy, Contents | None]:
    """The strategy, and the book that is to be added to."""
    given = _as_book(strategy)
    if given and game is not None and load_game(game) != given.game:
        raise HulheError(f"The book {given.name} is for {given.game.name}. Leave the game out.")
    table = given._blueprint if given else load(strategy, game)  # type: ignore[arg-type]
    if output is None or not is_kind(output, "book"):
        if output:
            check_output(output, table, game, folders=False)
        return table, given.contents if given else None
    check_writable(output)
    held = load_book(output)
    same_start = not given or np.array_equal(
        given.contents.opening.action_probs, held.contents.opening.action_probs
    )
    if held._blueprint.digest != table.digest or not same_start:
        raise HulheError(f"{output} is another book already. Choose another output, or delete it.")
    return table, held.contents


def _as_book(given: StrategyLike | Book) -> Book | None:
    if isinstance(given, Book | Strategy):
        return given if isinstance(given, Book) else None
    name = given.strip().lower() if isinstance(given, str) else ""
    if name == "search-flop":
        return SearchFlop()
    path = as_path("strategy", given)
    return load_book(path) if name not in shipped_strategies() and is_kind(path, "book") else None
