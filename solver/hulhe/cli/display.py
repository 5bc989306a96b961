"""Progress on standard error, and results on standard output."""

import json
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self, TextIO

from hulhe.runtime.progress import OnProgress, Progress
from hulhe.storage.text import printable

_SECONDS_BETWEEN_LINES = 15.0
_QUIET_SECONDS_AT_FIRST = 2.0


@contextmanager
def shown_progress() -> Iterator[OnProgress]:
    """A bar with an estimate on a terminal, and an occasional line elsewhere."""
    if not sys.stderr.isatty():
        with _Lines() as lines:
            yield lines
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(bar_width=20),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        bars.TextColumn("{task.fields[note]}", markup=False),
    )
    with bars.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:

        def show(report: Progress) -> None:
            stage, note = printable(report.stage), printable(report.note)
            if bar.tasks and bar.tasks[0].description != stage:
                bar.remove_task(bar.tasks[0].id)
            if not bar.tasks:
                bar.add_task(stage, total=None if report.fraction is None else 1, note="")
            bar.update(bar.tasks[0].id, completed=report.fraction, note=note)

        yield show


class _Lines:
    """A first report that comes too soon waits for its time, since no other may follow for long."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._due = self._start + _QUIET_SECONDS_AT_FIRST
        self._waiting: Progress | None = None
        self._lock = threading.RLock()
        self._timer = threading.Timer(_QUIET_SECONDS_AT_FIRST, self._show)

    def __enter__(self) -> Self:
        self._timer.daemon = True
        self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._waiting = None
        self._timer.cancel()

    def __call__(self, report: Progress) -> None:
        self._waiting = report
        if time.monotonic() >= self._due:
            self._show()

    def _show(self) -> None:
        with self._lock:
            report, self._waiting, now = self._waiting, None, time.monotonic()
            if report is None:
                return
            self._due = now + _SECONDS_BETWEEN_LINES
            share = "" if report.fraction is None else f" {report.fraction:.0%}"
            note = f" ({report.note})" if report.note else ""
            print_line(f"[{duration(now - self._start)}] {report.stage}{share}{note}", sys.stderr)


def duration(seconds: float) -> str:
    """A time, in the unit that suits it.

    >>> duration(0.25), duration(95), duration(7200)
    ('0.25 s', '95 s', '120 min')
    """
    return f"{seconds:.3g} s" if seconds < 180 else f"{seconds / 60:.{int(seconds < 600)}f} min"


def print_json(result: dict[str, Any]) -> None:
    """The one object of `--json`."""
    print(json.dumps(result, indent=2))


def print_line(text: str, file: TextIO | None = None) -> None:
    """One line that may hold a user's text, such as a file's name. Control codes are escaped."""
    print(printable(text), file=file, flush=True)


def print_table(rows: Iterable[Sequence[object]], right: Sequence[int] = ()) -> None:
    """Aligned columns; those numbered in `right` are flush right. Control codes are escaped."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = [
            cell.rjust(width) if i in right else cell.ljust(width)
            for i, (cell, width) in enumerate(zip(row, widths, strict=True))
        ]
        print("  ".join(padded).rstrip())


def mbb(figure: float, exact: bool) -> str:
    """An exact figure to more places than an estimate."""
    return f"{figure:,.{4 if abs(figure) < 1 else 3 if exact else 1}f}"


def measure_rows(measure: dict[str, Any]) -> list[tuple[str, str]]:
    """An exploitability, in which an estimate never passes for an exact value."""
    exact, (low, high) = measure["exact"], measure["interval_mbb"]
    kind = "exact"
    if not exact:
        interval = f"{mbb(low, exact)} to {mbb(high, exact)}"
        sample = f"{measure['flops']} flops"
        if measure.get("samples"):
            sample = f"{measure['samples']:,} replies at each decision"
        kind = f"an estimate from {sample}; 95% interval {interval}"
    first, second = measure["best_response_chips"]
    return [
        (
            "Exploitability",
            f"{mbb(measure['exploitability_mbb'], exact)} mbb/g in the real game ({kind})",
        ),
        (
            "Best response",
            f"{'' if exact else 'about '}{first:.{6 if exact else 2}f} chips a hand in seat 0, "
            f"{second:.{6 if exact else 2}f} in seat 1",
        ),
    ]
