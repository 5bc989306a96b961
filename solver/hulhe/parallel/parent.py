"""Ending a child process with its parent, even a parent that is killed and can tell nobody."""

import os
import threading
import time

import psutil

_SECONDS_BETWEEN_LOOKS = 0.2


def end_with(parent: int) -> None:
    """From now on, this process exits soon after the one with this id has ended."""
    threading.Thread(target=_watch, args=[parent], daemon=True).start()


def _watch(parent: int) -> None:
    try:
        process = psutil.Process(parent)
        # A killed parent stays a zombie while its own parent waits for our end of its pipes.
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
    finally:
        os._exit(1)
