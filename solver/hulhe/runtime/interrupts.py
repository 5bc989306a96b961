"""Ctrl-C and SIGTERM."""

import signal
import sys
import threading
from _thread import interrupt_main
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, Self

_SECONDS_TO_LEAVE_A_FINALISER = 0.01
_SIGNALS = (signal.SIGINT, signal.SIGTERM)

_received: list[int] = []


def _can_handle_signals() -> bool:
    return threading.current_thread() is threading.main_thread()


def stop_on_signals() -> None:
    """For a whole program: SIGTERM acts as Ctrl-C does, and neither is ever lost."""
    if _can_handle_signals():
        _received.clear()
        signal.signal(signal.SIGTERM, _interrupt)
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # as in a script's background job
            signal.signal(signal.SIGINT, _interrupt)
        sys.unraisablehook = _interrupt_again


def die_on_signals() -> None:
    """For a program that has only to exit, where an exception would print a traceback."""
    for kind in _SIGNALS:
        signal.signal(kind, signal.SIG_DFL)


def _interrupt(kind: int, _: FrameType | None) -> None:
    _received.append(kind)
    raise KeyboardInterrupt


def was_signalled() -> bool:
    """Whether either has come. A library that is being imported may raise any error instead."""
    return bool(_received)


def is_interrupt(error: BaseException | None) -> bool:
    """Whether an error is Ctrl-C, or was caused by it, as the SystemError from a kernel is."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__
    return error is not None


def _interrupt_again(lost: Any) -> None:
    """Python drops an exception that is raised in a finaliser, and h5py runs many."""
    if isinstance(lost.exc_value, KeyboardInterrupt):
        threading.Timer(_SECONDS_TO_LEAVE_A_FINALISER, interrupt_main, [signal.SIGTERM]).start()
    else:
        sys.__unraisablehook__(lost)


class HeldInterrupts:
    """Holds back Ctrl-C and SIGTERM until it is left, except within `allowed`.

    Each then does what it would have done. Work that can stop early looks at `is_pending`.
    """

    def __init__(self) -> None:
        self._handlers: dict[int, Any] = {}
        self._held: list[int] = []
        self._allowed = False

    def __enter__(self) -> Self:
        for kind in _SIGNALS if _can_handle_signals() else ():
            if (handler := signal.getsignal(kind)) not in (None, signal.SIG_IGN):
                self._handlers[kind] = handler
                signal.signal(kind, self._receive)
        return self

    def __exit__(self, *_: object) -> None:
        for kind, handler in self._handlers.items():
            signal.signal(kind, handler)
        self._deliver()

    @property
    def is_pending(self) -> bool:
        """Whether a signal is being held."""
        return bool(self._held)

    @contextmanager
    def allowed(self) -> Iterator[None]:
        """For work that may be cut short. A signal that was held arrives at once."""
        try:
            self._allowed = True
            self._deliver()
            yield
        finally:
            self._allowed = False

    def _receive(self, kind: int, _: FrameType | None) -> None:
        self._held.append(kind)
        if self._allowed:
            self._deliver()

    def _deliver(self) -> None:
        while self._held:
            kind = self._held.pop()
            if callable(handler := self._handlers[kind]):
                handler(kind, None)
            else:
                signal.signal(kind, handler)
                signal.raise_signal(kind)
