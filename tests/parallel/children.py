"""Watching the processes that a test's command has started."""

import time
from contextlib import suppress

import psutil


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def assert_ended(children):
    """Any that goes on for half a minute is killed, and fails the test."""
    deadline = time.monotonic() + 30
    while (left := [*filter(is_alive, children)]) and time.monotonic() < deadline:
        time.sleep(0.05)
    for child in left:
        child.kill()
    assert not left
