"""The `hulhe` command: its signals, and its exit status."""

import io
import os
import sys
from typing import NoReturn

from hulhe.cli.commands import app
from hulhe.runtime.errors import HulheError, RunError
from hulhe.runtime.interrupts import stop_on_signals

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def _stop(message: object, status: int) -> NoReturn:
    print("hulhe:", " ".join(str(message).splitlines()), file=sys.stderr)
    sys.exit(status)


def _flush_output() -> None:
    """Now, and not as Python ends, where a full disk would give a traceback."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise


def main() -> None:
    """Run the command line."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may be more than the terminal can show
        sys.stdout.reconfigure(errors="backslashreplace")
    stop_on_signals()
    try:
        try:
            app(prog_name="hulhe")
        finally:
            _flush_output()
    except RunError as error:
        _stop(error, FAILED)
    except HulheError as error:
        _stop(error, BAD_INPUT)
    except MemoryError:
        _stop("Memory ran out. Close other programs, or use fewer buckets or threads.", FAILED)
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        _stop(f"The system refused: {error.strerror or error}{where}.", FAILED)
    except SystemError as error:
        if not isinstance(error.__cause__, KeyboardInterrupt):  # Ctrl-C as a kernel returns
            raise
        sys.exit(INTERRUPTED)
