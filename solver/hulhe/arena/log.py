"""Writing a match's hands as an ACPC log, and reading the header that names its game."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np

from hulhe.arena.played import Played
from hulhe.cards.notation import format_cards
from hulhe.game.rules import Game
from hulhe.histories.acpc import (
    LINE_LIMIT,
    Header,
    header_lines,
    log_name,
    score_line,
    shown_name,
    state_line,
    write_cards,
)
from hulhe.runtime.errors import HulheError
from hulhe.storage.files import check_writable, is_file, replacing
from hulhe.storage.text import read_lines

__all__ = [
    "Header",
    "Log",
    "game_of_log",
    "header_lines",
    "logging_to",
    "read_header",
    "shown_name",
]

_HEADER_LINES = 10


def read_header(path: Path) -> Header:
    """The header of a log. Any other file, and a pipe, which can be read only once, has none."""
    lines: list[str] = []
    if is_file(path):
        with suppress(HulheError):  # whoever reads the hands will say what is wrong
            lines.extend(islice(read_lines(path, "match log", LINE_LIMIT), _HEADER_LINES))
    header = Header()
    for line in lines:
        if line and not line.startswith(("#", ";")) and header != Header():
            break
        header = header.after(line, path)
    return header


def game_of_log(path: Path) -> Game | None:
    """The game of a log that hulhe wrote, or None for any other file.

    Raises:
        HulheError: If the log states its rules, but they are damaged or in a newer format.
    """
    return read_header(path).game


class Log:
    """Hands are numbered as they are added."""

    def __init__(self, file: TextIO, game: Game, names: Sequence[str]) -> None:
        self._file, self._game, self._names = file, game, [log_name(name) for name in names]
        self.hands, self._totals = 0, np.zeros(len(names))

    def add(self, played: Played) -> None:
        """Write some more hands. The caller holds back Ctrl-C, so that the totals match them."""
        names, lines = self._game.deck().hand_names, list[str]()
        for held, board, sitters, history, winnings in zip(
            self._game.deck().hand_indices(played.holes).tolist(),
            played.boards.tolist(),
            played.seats.argsort(axis=1).tolist(),
            played.histories,
            played.winnings.tolist(),
            strict=True,
        ):
            hands, seated = [names[hand] for hand in held], [self._names[p] for p in sitters]
            cards = write_cards(self._game, hands, format_cards(board), history.count("/"))
            lines.append(state_line(self.hands + len(lines), history, cards, winnings, seated))
        totals = self._totals + played.by_player(played.winnings).sum(axis=0)
        self._file.writelines(lines)
        self.hands, self._totals = self.hands + len(lines), totals

    def finish(self) -> None:
        """Write the totals."""
        self._file.write(score_line(self._totals.tolist(), self._names))


class _NoHands(Exception):
    """Leaves `replacing` without replacing anything."""


@contextmanager
def logging_to(
    path: Path, game: Game, names: Sequence[str], hands: int, seed: int
) -> Iterator[Log]:
    """A log that takes the place of any earlier file only if it is closed with hands in it."""
    check_writable(path)
    with (
        suppress(_NoHands),
        replacing(path) as temporary,
        temporary.open("w", encoding="utf-8", errors="replace", newline="\n") as file,
    ):
        file.write(header_lines(path, game, hands, seed))
        log = Log(file, game, names)
        yield log
        if not log.hands:
            raise _NoHands
        log.finish()
