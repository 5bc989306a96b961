"""The `hulhe` command: its signals, and its exit status."""

import io
import sys
import warnings
from contextlib import suppress
from typing import NoReturn

from hulhe.cli.pipes import discard
from hulhe.runtime.errors import HulheError, RunError
from hulhe.runtime.interrupts import is_interrupt, stop_on_signals, was_signalled

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def _say(message: object) -> None:
    from hulhe.storage.text import printable

    print("hulhe:", printable(" ".join(str(message).splitlines())), file=sys.stderr, flush=True)


def _stop(message: object, status: int) -> NoReturn:
    _say(message)
    sys.exit(status)


def _warn(message: Warning | str, *_: object, **__: object) -> None:
    _say(f"Warning: {message}")


def _flush_output() -> None:
    """Now, and not as Python ends, where a full disk would give a traceback."""
    try:
        if sys.stdout:
            with suppress(SystemExit):  # a closed pipe, too late to change the command's status
                sys.stdout.flush()
    except OSError as error:
        discard(sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise


def _run() -> None:
    # Imported here, so that Ctrl-C is caught while the libraries load.
    from hulhe.cli.commands import app

    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may be more than the terminal can show
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.showwarning = _warn
    try:
        app(prog_name="hulhe")
    finally:
        _flush_output()


def main() -> None:
    """Run the command line."""
    try:
        stop_on_signals()
        _run()
    except RunError as error:
        _stop(error, FAILED)
    except (KeyboardInterrupt, Exception) as error:
        if was_signalled() or is_interrupt(error):
            sys.exit(INTERRUPTED)
        if isinstance(error, HulheError):
            _stop(error, BAD_INPUT)
        if isinstance(error, MemoryError):
            _stop("Memory ran out. Close other programs, or use fewer buckets or threads.", FAILED)
        if isinstance(error, OSError):
            where = f" ({error.filename})" if error.filename else ""
            _stop(f"The system refused: {error.strerror or error}{where}.", FAILED)
        raise
