"""A drill's answers, kept in a file of JSON lines that only ever grows."""

import json
from collections import Counter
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
from hulhe.storage.files import check_writable, is_file
from hulhe.storage.text import read_lines

FORMAT, FORMAT_VERSION = "hulhe drill", 1
#: The score gives a figure for each run of this many answers.
RUN = 25

_KEPT = {"spot": str, "loss_mbb": float, "mistake": bool}
_ALSO_WRITTEN = ("hand", "board", "history", "action", "best")
_LINE_LIMIT = 10_000
#: A miss makes a kind of spot due for this many more right answers, up to the most.
_DUE_A_MISS, _MOST_DUE = 2, 6
_RUNS_SHOWN, _WEAKEST_SHOWN = 20, 5


def usual_path(game: Game) -> Path:
    """Where a game's score is kept by default: with the user's data, not in the cache."""
    rules = digest(format_definition(game), game.ranking)[:8]
    name = "".join(letter for letter in game.name[:40] if letter.isalnum() or letter == "-")
    return user_data_path("hulhe", ensure_exists=True) / f"drill-{name}-{rules}.jsonl"


class Scorebook:
    """All the answers so far, and which kinds of spot are due to come back."""

    def __init__(self, path: Path) -> None:
        self.path, self.due = path, Counter[str]()
        self._answers: list[dict[str, Any]] = []
        check_writable(path)
        if is_file(path) and path.stat().st_size:
            self._read()

    def add(self, spot: str, graded: dict[str, Any]) -> None:
        """Record an answer to a kind of spot."""
        answer = {"time": datetime.now(UTC).isoformat(timespec="seconds"), "spot": spot}
        answer |= {key: graded[key] for key in (*_ALSO_WRITTEN, "loss_mbb", "mistake")}
        try:
            with self.path.open("a", encoding="utf-8") as file:
                if not file.tell():
                    file.write(json.dumps({"format": FORMAT, "version": FORMAT_VERSION}))
                # The line end comes first, so that a line cut short by a crash spoils no other.
                file.write("\n" + json.dumps(answer))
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
        self.due[answer["spot"]] = min(_MOST_DUE, max(0, self.due[answer["spot"]] + change))

    def _read(self) -> None:
        lines = read_lines(self.path, "drill's score", _LINE_LIMIT)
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
