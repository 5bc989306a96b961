"""Standard output and error as pipes whose reader may leave, as `head` does.

SIGPIPE's own action would also end the program when a browser or a bot drops its connection.
"""

import errno
import io
import os
import stat
import sys
from typing import Any

#: What a shell reports for a program that SIGPIPE ended.
CLOSED_PIPE = 141


class _Pipe(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows'
                raise
        discard(self.fileno())
        if self.fileno() == 1:
            sys.exit(CLOSED_PIPE)
        return len(data)


def discard(descriptor: int) -> None:
    """Drop whatever is written there from now on."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def watch_pipes() -> None:
    """A program ends quietly if its results lose their reader, and goes on if its progress does."""
    sys.stdout, sys.stderr = _watched(sys.stdout), _watched(sys.stderr)


def _watched(stream: Any) -> Any:
    if not stream or not stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode):
        return stream
    return io.TextIOWrapper(
        io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False)),
        stream.encoding,
        stream.errors,
        line_buffering=stream.line_buffering or stream.write_through,
    )
