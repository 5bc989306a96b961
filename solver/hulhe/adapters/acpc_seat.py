"""A seat in our matches for an outside program that speaks the ACPC protocol."""

import re
import socket
import time
import warnings
from typing import Self

from hulhe.adapters.acpc_wire import DEFAULT_TIMEOUT_SECONDS, Wire, action_in, states_of
from hulhe.game.bot import BotError, View
from hulhe.runtime.arguments import as_instance
from hulhe.runtime.errors import HulheError, RunError, positive_number, whole_number

_LOOPBACK = "127.0.0.1"
_FIRST_WARNINGS = 3


class AcpcSeat:
    """A bot that listens on a loopback `port`, or on a free one, and relays to whoever joins.

    It reads replies as ACPC's dealer does: an illegal action is a call, and a reply to another
    state is passed over. Each gives a warning. Use it in a `with` block, or call `close`.

    Args:
        port: The port to listen on, or 0 for a free one.
        timeout: The longest wait for the program to join or to reply, in seconds.

    Attributes:
        port: The port that it listens on.
        name: Its name in results.

    Raises:
        HulheError: If the port cannot be listened on.
    """

    learns = False
    fresh_deals = True

    def __init__(self, port: int = 0, *, timeout: float = DEFAULT_TIMEOUT_SECONDS) -> None:
        self._timeout = min(positive_number("timeout", timeout), 1e8)
        try:
            self._server = socket.create_server((_LOOPBACK, whole_number("port", port, 0, 65535)))
        except OSError as error:
            raise HulheError(f"Cannot listen on port {port}: {error.strerror}.") from None
        self.port: int = self._server.getsockname()[1]
        self.name = f"acpc:{self.port}"
        self._wire: Wire | None = None
        self._sent, self._faults = 0, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop listening, and hang up, which ends the program's match."""
        self._server.close()
        if self._wire:
            self._wire.close()

    def act(self, view: View) -> str:
        """Ask the program for its action. A match calls this.

        Args:
            view: What the program may know.

        Returns:
            One of `view.legal`.

        Raises:
            RunError: If the program does not join, hangs up, or takes too long.
        """
        as_instance("view", view, View)
        try:
            wire, state = self._catch_up(view)
            asked = time.monotonic()
            while (line := wire.receive(asked)) is not None:
                action = action_in(line, state)
                if action in view.legal:
                    return action
                if action is not None:
                    self._warn(view, line, "is no legal action, so it counts as a call")
                    return "call"
                self._warn(view, line, f"does not answer {state!r}, so it is passed over")
        except RunError as error:
            raise BotError(str(error).strip()) from None
        raise BotError("dropped the connection")

    def observe(self, view: View) -> None:
        """Tell the program how a hand ended. A match calls this.

        Args:
            view: What the program may know of the finished hand.

        Raises:
            RunError: If the program does not join, or has hung up.
        """
        as_instance("view", view, View)
        try:
            self._catch_up(view)
        except RunError as error:
            raise BotError(str(error).strip()) from None
        self._sent = 0

    def _warn(self, view: View, line: str, verdict: str) -> None:
        """Of the first few, and then of the 10th, the 100th and so on."""
        self._faults += 1
        if self._faults <= _FIRST_WARNINGS or str(self._faults).rstrip("0") == "1":
            warnings.warn(
                f"In hand {view.number}, {self.name} sent {line[:120]!r}, which {verdict}. "
                f"That is its faulty reply number {self._faults:,}.",
                stacklevel=3,
            )

    def _catch_up(self, view: View) -> tuple[Wire, str]:
        """Send the states since its last turn. Return the newest."""
        wire, states = self._wire or self._accept(), states_of(view)
        wire.send("\r\n".join(states[self._sent :]))
        self._sent = len(states)
        return wire, states[-1]

    def _accept(self) -> Wire:
        self._server.settimeout(self._timeout)
        try:
            self._wire = Wire(self._server.accept()[0], "", self._timeout)
        except OSError:
            raise RunError(f"was not joined within {self._timeout:g} s") from None
        self._server.close()
        # ACPC's dealer, too, goes on whatever the version.
        if not re.match(
            r"VERSION: *[0-9]+\.", greeting := self._wire.receive() or "", re.IGNORECASE
        ):
            raise RunError(f"began with {greeting[:40]!r}, not VERSION:2.0.0")
        return self._wire
