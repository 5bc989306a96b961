"""Writing a match's hands as an ACPC log."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import numpy as np

from hulhe.arena.played import Played
from hulhe.cards.notation import format_cards
from hulhe.game.rules import Game
from hulhe.histories.acpc import log_name, score_line, state_line, write_cards
from hulhe.storage.files import check_writable, replacing


class Log:
    """Hands are numbered as they are added."""

    def __init__(self, file: TextIO, game: Game, names: Sequence[str]) -> None:
        self._file, self._game, self._names = file, game, [log_name(name) for name in names]
        self._count, self._totals = 0, np.zeros(len(names))

    def add(self, played: Played) -> None:
        """Write some more hands."""
        names = self._game.deck().hand_names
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
            self._file.write(state_line(self._count, history, cards, winnings, seated))
            self._count += 1
        self._totals += played.by_player(played.winnings).sum(axis=0)

    def finish(self) -> None:
        """Write the totals."""
        self._file.write(score_line(self._totals.tolist(), self._names))


@contextmanager
def logging_to(
    path: Path, game: Game, names: Sequence[str], hands: int, seed: int
) -> Iterator[Log]:
    """A log that takes the place of any earlier file only when it is closed in good order."""
    check_writable(path)
    with replacing(path) as temporary, temporary.open("w", -1, "utf-8", "replace", "\n") as file:
        file.write(f"# name/game/hands/seed {log_name(path.stem)} {game.name} {hands} {seed}\n")
        log = Log(file, game, names)
        yield log
        log.finish()
