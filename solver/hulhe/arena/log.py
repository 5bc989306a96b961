"""Writing a match's hands as an ACPC log."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

import numpy as np

from hulhe.arena.played import Played
from hulhe.cards.notation import format_cards
from hulhe.game.rules import Game
from hulhe.histories.acpc import (
    header_lines,
    log_name,
    score_line,
    state_line,
    write_cards,
)
from hulhe.storage.compression import open_text
from hulhe.storage.files import check_writable, is_file, replacing, unused_path


class Log:
    """Hands are numbered as they are added."""

    def __init__(self, file: TextIO, game: Game, names: Sequence[str]) -> None:
        self._file, self._game, self._names = file, game, [log_name(name) for name in names]
        self.hands, self._totals = 0, np.zeros(len(names))
        #: Whether the match stopped before its end.
        self.is_cut_short = False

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


class _KeepEarlier(Exception):
    """Leaves `replacing` without replacing anything."""


@contextmanager
def logging_to(
    path: Path, game: Game, names: Sequence[str], hands: int, seed: int
) -> Iterator[Log]:
    """A log that takes the place of any earlier file only if its match is played to the end."""
    check_writable(path)
    with (
        suppress(_KeepEarlier),
        replacing(path) as temporary,
        open_text(temporary, path) as file,
    ):
        file.write(header_lines(path, game, hands, seed))
        log = Log(file, game, names)
        yield log
        if not log.hands:
            raise _KeepEarlier
        log.finish()
        if log.is_cut_short and is_file(path):
            file.close()
            with replacing(beside := unused_path(path)) as moved:
                temporary.replace(moved)
            warnings.warn(f"{path} is kept. The hands so far are in {beside}.", stacklevel=1)
            raise _KeepEarlier
