"""A drill's answers, kept in a file of JSON lines that only ever grows."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from hulhe.game.acpc import format_definition
from hulhe.game.rules import Game
from hulhe.runtime.errors import HulheError, RunError
from hulhe.runtime.parsing import require_kinds
from hulhe.storage.cache import digest
from hulhe.storage.compression import rewrite_text
from hulhe.storage.files import check_writable, is_file
from hulhe.storage.text import read_lines
from hulhe.strategy.query import read_hand, read_spot

FORMAT, FORMAT_VERSION = "hulhe drill", 1
#: The score gives a figure for each run of this many answers.
RUN = 25

_KEPT = {"spot": str, "loss_mbb": float, "mistake": bool}
_ALSO_WRITTEN = ("hand", "board", "history", "action", "best")
_LINE_LIMIT = 10_000
#: A miss makes a kind of spot due for this many more right answers, up to the most.
_DUE_A_MISS, MOST_DUE = 2, 6
_RUNS_SHOWN, _WEAKEST_SHOWN = 20, 5


def usual_path(game: Game) -> Path:
    """Where a game's score is kept by default: with the user's data, not in the cache."""
    name = "".join(letter for letter in game.name[:40] if letter.isalnum() or letter == "-")
    return user_data_path("hulhe", ensure_exists=True) / f"drill-{name}-{_rules_of(game)}.jsonl"


def _rules_of(game: Game) -> str:
    return digest(format_definition(game), game.ranking)[:8]


class Scorebook:
    """One game's answers so far, and which kinds of spot are due to come back.

    The file may hold other games' answers too.
    """

    def __init__(self, path: Path, game: Game) -> None:
        self.path, self.due = path, Counter[str]()
        self._game, self._rules = game, _rules_of(game)
        self._answers: list[dict[str, Any]] = []
        check_writable(path)
        self._read()

    def add(self, spot: str, graded: dict[str, Any]) -> None:
        """Record an answer to a kind of spot."""
        answer = {"time": datetime.now(UTC).isoformat(timespec="seconds"), "spot": spot}
        answer |= {key: graded[key] for key in (*_ALSO_WRITTEN, "loss_mbb", "mistake")}
        line = json.dumps(answer | {"rules": self._rules})
        try:
            if self._is_plain():
                with self.path.open("a", encoding="utf-8") as file:
                    # The line end comes first, so that a line cut short by a crash spoils no other.
                    file.write("\n" + line)
            else:
                rewrite_text(self.path, "\n".join([*self._lines(), line]))
        except OSError as error:
            raise RunError(
                f"Could not add to the score in {self.path}: {error.strerror}."
            ) from None
        self._count(answer)

    def score(self) -> dict[str, Any]:
        """The totals, those of the latest runs of answers, and the kinds of spot that are due."""
        answers = self._answers
        runs = [answers[start : start + RUN] for start in range(0, len(answers), RUN)]
        return _totals(answers) | {
            "recent": _totals(answers[-RUN:]),
            "runs": [_totals(run) for run in runs[-_RUNS_SHOWN:]],
            "due": [spot for spot, _ in (+self.due).most_common(_WEAKEST_SHOWN)],
            "path": str(self.path),
        }

    def _count(self, answer: dict[str, Any]) -> None:
        self._answers.append(answer)
        change = _DUE_A_MISS if answer["mistake"] else -1
        self.due[answer["spot"]] = min(MOST_DUE, max(0, self.due[answer["spot"]] + change))

    def _is_plain(self) -> bool:
        """Whether a line can be appended: the file is there, and not compressed or in UTF-16."""
        with suppress(FileNotFoundError), self.path.open("rb") as file:
            return file.read(2) == b'{"'
        return False

    def _lines(self) -> Iterator[str]:
        if is_file(self.path) and self.path.stat().st_size:
            return read_lines(self.path, "drill's score", _LINE_LIMIT)
        return iter([json.dumps({"format": FORMAT, "version": FORMAT_VERSION})])

    def _is_of_this_game(self, answer: dict[str, Any]) -> bool:
        """An answer that names no rules counts if its decision is one of this game's."""
        if "rules" in answer:
            return bool(answer["rules"] == self._rules)
        hand, board, history = (str(answer.get(key)) for key in ("hand", "board", "history"))
        with suppress(HulheError):
            read_hand(self._game, hand, read_spot(self._game, board, history)[0])
            return True
        return False

    def _read(self) -> None:
        lines = self._lines()
        header = _object_in(next(lines, ""))
        if header.get("format") != FORMAT or not isinstance(header.get("version"), int):
            raise HulheError(f"{self.path} is not a drill's score. Choose another file.")
        if header["version"] > FORMAT_VERSION:
            raise HulheError(f"{self.path} is in a newer format. Upgrade hulhe.")
        for number, line in enumerate(lines, 2):
            if "}" not in line:  # it is blank, or a crash cut it short
                continue
            answer = _object_in(line)
            try:
                require_kinds("answer", answer, _KEPT)
            except HulheError as error:
                raise HulheError(
                    f"{self.path}, line {number}: {error}. Delete that line."
                ) from None
            if self._is_of_this_game(answer):
                self._count(answer)


def _object_in(line: str) -> dict[str, Any]:
    """A line's JSON object, or an empty one if it holds none."""
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(line), dict):
            return parsed
    return {}


def _totals(answers: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "answers": len(answers),
        "right": sum(not answer["mistake"] for answer in answers),
        "loss_mbb": sum(answer["loss_mbb"] for answer in answers) / max(1, len(answers)),
    }
