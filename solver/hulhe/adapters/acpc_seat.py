"""A seat in our matches for an outside program that speaks the ACPC protocol."""

import re
import socket
import time
from typing import Self

from hulhe.adapters.acpc_wire import DEFAULT_TIMEOUT_SECONDS, Wire, states_of
from hulhe.game.bot import BotError, View
from hulhe.runtime.errors import HulheError, RunError, positive_number, whole_number

_LOOPBACK = "127.0.0.1"


class AcpcSeat:
    """A bot that listens on a loopback `port`, or on a free one, and relays to whoever joins.

    Its public parts are `port`, `name` and `close`, which ends the program's match. `timeout` is
    the longest wait for it to join or reply, in seconds.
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
        self._sent = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop listening, and hang up."""
        self._server.close()
        if self._wire:
            self._wire.close()

    def act(self, view: View) -> str:
        try:
            wire, state = self._catch_up(view)
            asked = time.monotonic()
            while (line := wire.receive(asked)) is not None:
                answered, _, action = line.rpartition(":")
                if answered == state:  # as ACPC's dealer does, pass over a reply to another state
                    return re.sub(r"^r\d+$", "r", action)
        except RunError as error:
            raise BotError(str(error).strip()) from None
        raise BotError("dropped the connection")

    def observe(self, view: View) -> None:
        try:
            self._catch_up(view)
        except RunError as error:
            raise BotError(str(error).strip()) from None
        self._sent = 0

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
        if not (greeting := self._wire.receive() or "").upper().startswith("VERSION:2."):
            raise RunError(f"began with {greeting[:40]!r}, not VERSION:2.0.0")
        return self._wire
