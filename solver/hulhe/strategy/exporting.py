"""Writing a strategy as CSV or JSON, and a game as Gambit's .efg."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from hulhe.game.catalog import GameLike, load_game
from hulhe.game.efg import efg_lines
from hulhe.runtime.errors import HulheError, one_of
from hulhe.storage.files import PathLike, check_output, replacing
from hulhe.strategy.loading import StrategyLike, load
from hulhe.strategy.rows import COLUMNS, Row, all_rows, node_rows
from hulhe.strategy.table import Strategy

FORMATS = ("csv", "json", "efg")


def export(
    strategy: StrategyLike | None,
    path: PathLike,
    *,
    game: GameLike | None = None,
    board: str | None = None,
    history: str | None = None,
    format: str | None = None,
) -> None:
    """Write a whole strategy or, given a `board` or a `history`, that one decision.

    The format follows the path's suffix unless it is given. `efg` writes the game itself, and
    needs no strategy.
    """
    target = Path(path)
    for read in (strategy, game):
        check_output(target, read if isinstance(read, str | Path) else "")
    lines = export_lines(strategy, game, board, history, format or target.suffix[1:])
    with replacing(target) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        file.writelines(lines)


def export_lines(
    strategy: StrategyLike | None,
    game: GameLike | None,
    board: str | None,
    history: str | None,
    format: str,
) -> Iterator[str]:
    """The lines that `export` writes."""
    kind, whole = one_of("format", format, FORMATS), board is None and history is None
    if kind == "efg" and not whole:
        raise HulheError("An .efg file holds the whole game, so it takes no board and no history.")
    if kind == "efg":
        return efg_lines(
            load_game(game or "holdem") if strategy is None else load(strategy, game).game
        )
    if strategy is None:
        raise HulheError(f"Name a strategy to write as {kind}, or write the game as an .efg file.")
    table = load(strategy, game)
    rows = all_rows(table) if whole else node_rows(table, board or "", history or "")
    return _csv(rows) if kind == "csv" else _json(table, rows)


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
