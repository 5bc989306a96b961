"""The log of a person's hands, which is whole after every hand and can be continued."""

import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from hulhe.arena.score import as_played
from hulhe.arena.table_hand import TableHand
from hulhe.game.rules import Game
from hulhe.histories.acpc import LINE_LIMIT, header_lines, read_log
from hulhe.runtime.errors import HulheError, RunError
from hulhe.runtime.interrupts import HeldInterrupts
from hulhe.storage.compression import rewrite_text
from hulhe.storage.files import KeptElsewhere, check_writable, is_file, numbered_paths
from hulhe.storage.text import printable, read_lines

_STEM, _SUFFIX = "hands", ".log"
_RESUMED = "# resumed\n"


def log_to_resume(given: Path | None) -> Path:
    """The log given, or else the latest one of the usual name in this folder."""
    if given is not None:
        if not is_file(given):
            raise HulheError(f"There is no log {given} to resume. Leave out --resume to start it.")
        return given
    usual = re.compile(rf"{_STEM}(-[0-9]+)?{re.escape(_SUFFIX)}")
    logs = [path for path in Path().iterdir() if usual.fullmatch(path.name) and is_file(path)]
    if not logs:
        raise HulheError(f"There is no {_STEM}{_SUFFIX} in this folder to resume. Give --log FILE.")
    return max(logs, key=lambda path: path.stat().st_mtime_ns)


class TableLog:
    """All of it is written again after each hand, so a write that fails loses nothing."""

    def __init__(self, path: Path | None, game: Game, names: list[str], seed: int) -> None:
        check_writable(path or Path(_STEM + _SUFFIX))
        self._path, self._game, self._names = path, game, names
        self._lines = [header_lines(path or Path(_STEM), game, 0, seed)]
        self._stamp: tuple[int, int] | None = None
        self._spare: Path | None = None
        #: The file that has the hands, once there are some.
        self.saved_to: Path | None = None
        #: What the person should know about the last write, or "".
        self.trouble = ""
        #: Whether the log lacks some hands. They may be in a spare file.
        self.is_behind = False

    def resume(self) -> list[TableHand]:
        """The hands that the file has already. New ones will follow them."""
        assert self._path
        self._stamp, logged = _stamp(self._path), list(read_log(self._path, self._game))
        if logged and sorted(logged[0].names) != sorted(self._names):
            players = printable(" and ".join(logged[0].names))
            raise HulheError(
                f"{self._path} has the hands of {players}, not of {' and '.join(self._names)}. "
                "Name the same opponent, or start a new log."
            )
        lines = read_lines(self._path, "match log", LINE_LIMIT)
        kept = [f"{line}\n" for line in lines if not line.upper().startswith("SCORE")]
        self._lines, self.saved_to = kept or self._lines, self._path
        if not logged:
            return []
        played = as_played(self._game, self._names, [(self._path, hand) for hand in logged])
        stated = (re.match(r"STATE *: *([0-9]{1,15}) *:", line, re.IGNORECASE) for line in kept)
        numbers = [int(number[1]) for number in stated if number]
        if len(numbers) != len(logged) or numbers != sorted(set(numbers)):
            raise HulheError(
                f"The hands of {self._path} are not numbered in order. Start a new log."
            )
        return [
            TableHand(number, int(seats[0]), holes, board, hand.betting_state)
            for number, seats, holes, board, hand in zip(
                numbers, played.seats, played.holes, played.boards, logged, strict=True
            )
        ]

    def count_resume(self) -> int:
        """Note in the log that it is continued, and return how often it has been."""
        self._append(_RESUMED)
        return self._lines.count(_RESUMED)

    def add(self, hand: TableHand) -> None:
        """Save one more hand. If that goes wrong, `trouble` says where the hands are."""
        self._append(hand.log_line(*self._names))

    def _append(self, line: str) -> None:
        with HeldInterrupts():
            self._lines.append(line)
            self._save("The hands will be saved with the next one, if that can be.")

    def close(self) -> None:
        """Try once more to write a log that is behind.

        Raises:
            RunError: If it still cannot be written.
        """
        if self.is_behind:
            with HeldInterrupts():
                self._save("The latest hands are not saved.")
        if self.is_behind:
            raise RunError(self.trouble)

    def _save(self, if_unsaved: str) -> None:
        self.trouble = ""
        if self._path and _stamp(self._path) not in (None, self._stamp):
            self.trouble, self._path = f"Another program has changed {self._path}. ", None
        unused = (path for path in numbered_paths(_STEM, _SUFFIX) if not os.path.lexists(path))
        self._path = self._path or next(unused)
        try:
            self._write(self._path)
            self._stamp, self.is_behind = _stamp(self._path), False
        except KeptElsewhere as kept:  # it is the log from now on, or each hand would leave a copy
            self.trouble += f"{self._path} could not be replaced. "
            self._path = self.saved_to = kept.path
            self._stamp, self.is_behind = _stamp(kept.path), False
        except RunError as error:
            self.trouble, self.is_behind = f"{self.trouble}{error} ", True
            if not self._write_spare():
                self.trouble += if_unsaved
                return
        if self.trouble:
            self.trouble += f"All your hands are in {self.saved_to}."

    def _write_spare(self) -> bool:
        with suppress(OSError, RunError):
            self._spare = self._spare or Path(tempfile.mkdtemp(prefix="hulhe-"), _STEM + _SUFFIX)
            self._write(self._spare)
            return True
        return False

    def _write(self, path: Path) -> None:
        rewrite_text(path, "".join(self._lines))
        self.saved_to = path


def _stamp(path: Path) -> tuple[int, int] | None:
    """Changes when the file does."""
    return (path.stat().st_size, path.stat().st_mtime_ns) if is_file(path) else None
