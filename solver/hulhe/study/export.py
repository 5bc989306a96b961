"""Writing a strategy as CSV, JSON or look-up tables, and a game as Gambit's .efg."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from math import ceil
from typing import Any, TypeAlias

import numpy as np

from hulhe.abstraction.buckets import lossless_names
from hulhe.books.look_up_file import write_book_tables
from hulhe.cards.deck import one_board
from hulhe.cards.notation import format_cards
from hulhe.game.betting import ACTION_NAMES, Place
from hulhe.game.catalog import GameLike, load_game
from hulhe.game.efg import efg_lines
from hulhe.game.round_walk import reach_down, reach_onward
from hulhe.parallel.workers import Workers, thread_count
from hulhe.players.entrant import PlayerLike, find_player, find_policy, game_of
from hulhe.runtime.arguments import as_flag, as_path, as_progress, as_text
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, one_of
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.search.book import Book
from hulhe.storage.files import PathLike, check_output, replacing
from hulhe.strategy.look_up_file import write_look_up_tables
from hulhe.strategy.policy import Policy
from hulhe.strategy.query import read_spot
from hulhe.strategy.ranges import actions_before, history_of
from hulhe.strategy.table import Strategy
from hulhe.strategy.tabulation import as_table

FORMATS = ("csv", "json", "efg")
#: A row is `reached` if the player's own earlier play can lead there.
COLUMNS = ("history", "seat", "hand", "board", "bucket", "reached", *ACTION_NAMES)

Row: TypeAlias = tuple[Any, ...]

#: The mean length of the blueprint's rows.
_BYTES_A_ROW = {"csv": 48, "json": 147}
_ROWS_A_REPORT = 10_000


def export(
    strategy: PlayerLike | None,
    path: PathLike,
    *,
    game: GameLike | None = None,
    board: str | None = None,
    history: str | None = None,
    format: str | None = None,
    tables: bool = False,
    threads: int | None = None,
    progress: OnProgress = silent,
) -> None:
    """Write a whole strategy or, given a `board` or a `history`, that one decision.

    Args:
        strategy: Any policy, its file or its name. The format "efg" needs none.
        path: The file to write.
        game: The game, for a player that names none, or for "efg".
        board: The board of the one decision, in dealing order.
        history: The betting before the one decision, in ACPC letters.
        format: "csv", "json", or "efg" for the game itself in Gambit's format. The default is the
            path's suffix.
        tables: Write an HDF5 file of look-up tables instead, from which a program in any language
            can play. Of a book, it holds the first two rounds, and the strategy that the book
            stands on. It takes no `board`, `history` or `format`.
        threads: How many threads build and compress those tables. The default is all cores.
        progress: A function that is called with each `Progress`, or True to log them. For a whole
            strategy, each gives the number of rows and roughly the file's size.

    Raises:
        HulheError: If an argument is wrong, the path is one of the inputs, or the game is too
            large for the format.
        RunError: If writing fails, as on a full disk.
    """
    target, threads = as_path("path", path), thread_count(threads)
    check_output(target, strategy, game, folders=False)
    if as_flag("tables", tables):
        if strategy is None or (board, history, format) != (None, None, None):
            raise HulheError(
                "Look-up tables hold a whole strategy. Name one, with no board, history or format."
            )
        policy, add_book = find_policy(strategy, game), None
        if isinstance(policy, Book):
            add_book = partial(write_book_tables, policy.contents)
            policy = policy._blueprint
        table = as_table(policy, "Export one decision at a time.")
        with Workers(threads) as workers:
            write_look_up_tables(target, table, workers, as_progress(progress), add_book)
        return
    if format is None and target.suffix.lower() in (".h5", ".hdf5"):
        raise HulheError("An HDF5 export holds look-up tables. Add --tables, or tables=True.")
    format = target.suffix[1:] if format is None else format
    lines = export_lines(strategy, game, board, history, format, as_progress(progress))
    with replacing(target) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        file.writelines(lines)


def export_lines(
    strategy: PlayerLike | None,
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
            return efg_lines(load_game(game_of([find_player(strategy, "strategy")], game)))
        return efg_lines(load_game("holdem" if game is None else game))
    if strategy is None:
        raise HulheError(f"Name a strategy to write as {kind}, or write the game as an .efg file.")
    policy = find_policy(strategy, game)
    board = "" if board is None else as_text("board", board)
    history = "" if history is None else as_text("history", history)
    if whole:
        table = as_table(policy, "Give a board and a history to write one decision.")
        rows: Iterable[Row] = _reported_rows(table, kind, progress)
    else:
        rows = _decision_rows(policy, board, history)
    return _csv(rows) if kind == "csv" else _json(policy, rows)


def _reported_rows(strategy: Strategy, kind: str, progress: OnProgress) -> Iterator[Row]:
    count = strategy.info()["information_sets"]
    size = f"{count:,} rows, about {ceil(count * _BYTES_A_ROW[kind] / 1e6):,} MB"
    for done, row in enumerate(_all_rows(strategy)):
        if done % _ROWS_A_REPORT == 0:
            progress(Progress("Writing", done / count, size))
        yield row


def _csv(rows: Iterable[Row]) -> Iterator[str]:
    """No cell can hold a comma or a quote, so none needs quoting."""
    yield ",".join(COLUMNS) + "\n"
    yield from (
        ",".join(["" if cell is None else str(cell) for cell in row]) + "\n" for row in rows
    )


def _json(strategy: Policy, rows: Iterable[Row]) -> Iterator[str]:
    """Row by row, because a large strategy has millions."""
    names = json.dumps({"strategy": strategy.name, "game": strategy.game.name})
    yield names.removesuffix("}") + ', "rows": ['
    for i, row in enumerate(rows):
        yield ("," if i else "") + "\n" + json.dumps(dict(zip(COLUMNS, row, strict=True)))
    yield "\n]}\n"


def _decision_rows(policy: Policy, board: str, history: str) -> list[Row]:
    """A row for each possible hand at one decision. Only a table has buckets."""
    game, deck = policy.game, policy.game.deck()
    cards, place = read_spot(game, board, history)
    dealt, reached = one_board(cards)[0], np.ones(len(deck.hands), bool)
    for _, at, action in actions_before(game.betting, place):
        if at.seat == place.seat:
            reached &= policy.hand_probs(dealt[: game.board_size(at.round)], [at])[0, :, action] > 0
    buckets = [None] * len(deck.hands)
    if isinstance(policy, Strategy):
        buckets = policy.buckets.of(place.round, dealt[None])[0].tolist()
    spot, shown = (history_of(game.betting, place), place.seat), format_cards(cards)
    action_probs = _rounded(policy.hand_probs(dealt, [place])[0])
    return [
        (*spot, deck.hand_name(h), shown, buckets[h], bool(reached[h]), *action_probs[h])
        for h in np.flatnonzero(deck.live(dealt))[::-1]
    ]


def _all_rows(strategy: Strategy) -> Iterator[Row]:
    """A row for each history and bucket. A lossless bucket is named by one of its hands."""
    game, buckets = strategy.game, strategy.buckets
    entering: Array = np.ones((2, 1, 1), bool)  # [seat, entry, the last round's bucket]
    for r, table in enumerate(strategy.contents.tables):
        rules, count, parents = game.betting.rounds[r], buckets.counts[r], buckets.parents(r)
        names = [["", ""]] * count
        if buckets.rounds[r] is None:
            names = [name.split("|") for name in lossless_names(game, r, buckets.symmetric)]
        if parents is None:
            entering, parents = entering.max(axis=2, keepdims=True), np.zeros(count, int)
        is_played = table.swapaxes(0, 1) > 0
        reached = [reach_down(rules, s, entering[s][:, parents], is_played) for s in (0, 1)]
        for entry, earlier in enumerate(game.betting.entries(r)):
            for index, decision in enumerate(rules.decisions):
                seat = rules.actor(decision)
                action_probs = _rounded(strategy.action_probs(Place(r, entry, index, seat)))
                for k, flag in enumerate(reached[seat][decision][entry].tolist()):
                    yield earlier + decision, seat, *names[k], k, flag, *action_probs[k]
        entering = np.array([reach_onward(rules, one) for one in reached])


def _rounded(action_probs: Array) -> list[list[float]]:
    return np.round(action_probs, 7).tolist()  # type: ignore[no-any-return]
