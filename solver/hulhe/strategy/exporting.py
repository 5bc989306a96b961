"""Writing a strategy as CSV or JSON, and a game as Gambit's .efg."""

import json
from collections.abc import Iterable, Iterator
from math import ceil

from hulhe.game.catalog import GameLike, load_game
from hulhe.game.efg import efg_lines
from hulhe.runtime.arguments import as_path, as_progress, as_text
from hulhe.runtime.errors import HulheError, one_of
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.storage.files import PathLike, check_output, replacing
from hulhe.strategy.loading import StrategyLike, load
from hulhe.strategy.rows import COLUMNS, Row, all_rows, node_rows
from hulhe.strategy.table import Strategy

FORMATS = ("csv", "json", "efg")

#: The mean length of the blueprint's rows.
_BYTES_A_ROW = {"csv": 48, "json": 147}
_ROWS_A_REPORT = 10_000


def export(
    strategy: StrategyLike | None,
    path: PathLike,
    *,
    game: GameLike | None = None,
    board: str | None = None,
    history: str | None = None,
    format: str | None = None,
    progress: OnProgress = silent,
) -> None:
    """Write a whole strategy or, given a `board` or a `history`, that one decision.

    Args:
        strategy: A strategy, its file or its name. The format "efg" needs none.
        path: The file to write.
        game: The game, for a fixed player or for "efg".
        board: The board of the one decision, in dealing order.
        history: The betting before the one decision, in ACPC letters.
        format: "csv", "json", or "efg" for the game itself in Gambit's format. The default is the
            path's suffix.
        progress: A function that is called with each `Progress`, or True to log them. For a whole
            strategy, each gives the number of rows and roughly the file's size.

    Raises:
        HulheError: If an argument is wrong, the path is one of the inputs, or the game is too
            large for the format.
        RunError: If writing fails, as on a full disk.
    """
    target = as_path("path", path)
    check_output(target, strategy, game, folders=False)
    format = target.suffix[1:] if format is None else format
    lines = export_lines(strategy, game, board, history, format, as_progress(progress))
    with replacing(target) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        file.writelines(lines)


def export_lines(
    strategy: StrategyLike | None,
    game: GameLike | None,
    board: str | None,
    history: str | None,
    format: str,
    progress: OnProgress,
) -> Iterator[str]:
    """The lines that `export` writes."""
    kind, whole = one_of("format", format, FORMATS), board is None and history is None
    if kind == "efg" and not whole:
        raise HulheError("An .efg file holds the whole game, so it takes no board and no history.")
    if kind == "efg":
        if strategy is not None:
            return efg_lines(load(strategy, game).game)
        return efg_lines(load_game("holdem" if game is None else game))
    if strategy is None:
        raise HulheError(f"Name a strategy to write as {kind}, or write the game as an .efg file.")
    table = load(strategy, game)
    board = "" if board is None else as_text("board", board)
    history = "" if history is None else as_text("history", history)
    rows = _reported_rows(table, kind, progress) if whole else node_rows(table, board, history)
    return _csv(rows) if kind == "csv" else _json(table, rows)


def _reported_rows(strategy: Strategy, kind: str, progress: OnProgress) -> Iterator[Row]:
    count = strategy.info()["information_sets"]
    size = f"{count:,} rows, about {ceil(count * _BYTES_A_ROW[kind] / 1e6):,} MB"
    for done, row in enumerate(all_rows(strategy)):
        if done % _ROWS_A_REPORT == 0:
            progress(Progress("Writing", done / count, size))
        yield row


def _csv(rows: Iterable[Row]) -> Iterator[str]:
    """No cell can hold a comma or a quote, so none needs quoting."""
    yield ",".join(COLUMNS) + "\n"
    yield from (",".join(map(str, row)) + "\n" for row in rows)


def _json(strategy: Strategy, rows: Iterable[Row]) -> Iterator[str]:
    """Row by row, because a large strategy has millions."""
    names = json.dumps({"strategy": strategy.name, "game": strategy.game.name})
    yield names.removesuffix("}") + ', "rows": ['
    for i, row in enumerate(rows):
        yield ("," if i else "") + "\n" + json.dumps(dict(zip(COLUMNS, row, strict=True)))
    yield "\n]}\n"
