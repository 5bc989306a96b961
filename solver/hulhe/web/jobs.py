"""Long work for a page, on a thread of its own, so that the server goes on answering."""

import threading
import time
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from hulhe.runtime.errors import HulheError, RunError
from hulhe.runtime.progress import OnProgress, Progress

Result = TypeVar("Result")


class Job(Generic[Result]):
    """It starts at once. `stop` makes its next report of progress raise KeyboardInterrupt."""

    def __init__(self, work: Callable[[OnProgress], Result], stage: str) -> None:
        self._progress, self._started = Progress(stage), time.monotonic()
        self._result: Result | None = None
        self._error: HulheError | None = None
        self._stopping = False
        self._thread = threading.Thread(target=self._run, args=[work], daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Ask the work to end."""
        self._stopping = True

    def is_done(self, seconds: float = 0) -> bool:
        """Whether the work has ended, after waiting so long for it."""
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def result(self) -> Result | None:
        """What finished work gave, or None if it was stopped with nothing. Its error is raised."""
        if self._error:
            raise self._error
        return self._result

    def progress(self) -> dict[str, Any]:
        """The latest report, as plain values."""
        seconds = time.monotonic() - self._started
        return vars(self._progress) | {"seconds": seconds, "stopping": self._stopping}

    def _report(self, progress: Progress) -> None:
        self._progress = progress
        if self._stopping:
            raise KeyboardInterrupt

    def _run(self, work: Callable[[OnProgress], Result]) -> None:
        try:
            self._result = work(self._report)
        except KeyboardInterrupt:
            return
        except HulheError as error:
            self._error = error
        except MemoryError:
            self._error = RunError("Memory ran out. Close other programs, and try again.")
        except Exception as error:
            self._error = RunError(f"The work failed: {error!r}.")
            raise
