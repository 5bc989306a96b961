"""Ctrl-C and SIGTERM."""

import signal
import sys
import threading
from _thread import interrupt_main
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_SECONDS_TO_LEAVE_A_FINALISER = 0.01


def stop_on_signals() -> None:
    """For a whole program: SIGTERM acts as Ctrl-C does, and neither is ever lost."""
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        sys.unraisablehook = _interrupt_again


def _interrupt_again(lost: Any) -> None:
    """Python drops an exception that is raised in a finaliser, and h5py runs many."""
    if isinstance(lost.exc_value, KeyboardInterrupt):
        threading.Timer(_SECONDS_TO_LEAVE_A_FINALISER, interrupt_main, [signal.SIGTERM]).start()
    else:
        sys.__unraisablehook__(lost)


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Turn both into an event, so that work stops where it can be saved. Leaving then raises."""
    asked = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield asked
        return
    kinds = (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(kind, lambda *_: asked.set()) for kind in kinds]
    try:
        yield asked
    finally:
        for kind, handler in zip(kinds, before, strict=True):
            signal.signal(kind, handler or signal.SIG_DFL)
    if asked.is_set():
        raise KeyboardInterrupt
