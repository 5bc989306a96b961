"""Ending a child process with its parent, even a parent that is killed and can tell nobody."""

import os
import signal
import threading
import time

import psutil

_SECONDS_BETWEEN_LOOKS = 0.2


def end_with(parent: int) -> None:
    """From now on, this process exits soon after the one with this id has ended."""
    threading.Thread(target=_watch, args=[parent], daemon=True).start()


def serve(parent: int) -> None:
    """Begin a pool's process, which its parent ends. A terminal sends Ctrl-C to both."""
    end_with(parent)
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _watch(parent: int) -> None:
    try:
        process = psutil.Process(parent)
        # A killed parent stays a zombie while its own parent waits for our end of its pipes.
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
    finally:
        os._exit(1)
