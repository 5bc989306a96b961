"""The ACPC protocol, version 2.0.0: its lines, however packets cut them, and its states."""

import re
import socket
import time

from hulhe.cards.deck import one_board
from hulhe.cards.notation import format_cards
from hulhe.cards.ranking import strengths
from hulhe.game.bot import View, last_view, view_of
from hulhe.game.dealing import NOBODY, replay
from hulhe.game.rules import Game
from hulhe.histories.acpc import LINE_LIMIT, read_cards, write_cards
from hulhe.runtime.errors import HulheError, RunError

VERSION = "VERSION:2.0.0"
#: The ACPC dealer's own limit for one reply.
DEFAULT_TIMEOUT_SECONDS = 600.0

_STATE = re.compile(r"MATCHSTATE:([0-9]):([0-9]{1,18}):([^:]*):([^:]*)", re.IGNORECASE)
_REPLY = re.compile(r"MATCHSTATE:([0-9]{1,3}):([0-9]{1,18}):([^:]*):([\w|/]*)(?::(.?))?")
#: The dealer reads only an action's first character, in either letter case.
_ACTIONS = {"f": "fold", "c": "call", "k": "call", "r": "raise", "b": "raise"}


class Wire:
    """One connection. `peer` names the other end in errors."""

    def __init__(self, connection: socket.socket, peer: str, timeout: float) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._connection, self._peer, self._timeout, self._unread = connection, peer, timeout, b""

    def close(self) -> None:
        """Hang up."""
        self._connection.close()

    def send(self, line: str) -> None:
        """Write one line."""
        try:
            self._connection.settimeout(self._timeout)
            self._connection.sendall(line.encode() + b"\r\n")
        except OSError:
            raise RunError(f"{self._peer} dropped the connection") from None

    def receive(self, since: float | None = None) -> str | None:
        """The next line that is no comment, within the time-out of `since`; None at the end."""
        deadline = (time.monotonic() if since is None else since) + self._timeout
        while True:
            line, ended, rest = self._unread.partition(b"\n")
            if len(line) > LINE_LIMIT:
                raise RunError(f"{self._peer} sent a line of over {LINE_LIMIT:,} bytes")
            if ended:
                self._unread, text = rest, line.decode("utf-8-sig", "replace").strip()
                if text and text[0] not in "#;":
                    return text
            elif more := self._read(deadline):
                self._unread += more
            else:
                return None

    def _read(self, deadline: float) -> bytes:
        try:
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            self._connection.settimeout(left)
            return self._connection.recv(LINE_LIMIT)
        except TimeoutError:
            raise RunError(f"{self._peer} did not answer within {self._timeout:g} s") from None
        except OSError:
            return b""


def read_state(game: Game, line: str) -> tuple[View, bool]:
    """What a MATCHSTATE line shows its seat, and whether it is that seat's turn."""
    if not (fields := _STATE.fullmatch(line)):
        raise HulheError("it is not MATCHSTATE:position:hand:betting:cards")
    seat, number, betting_state = (
        int(fields[1]),
        int(fields[2]),
        replay(game, fields[3].lower())[-1],
    )
    holes, cards = read_cards(game, fields[4], betting_state.round)
    needed = [
        s for s in range(game.seats) if betting_state.is_showdown and not betting_state.folded[s]
    ]
    if seat >= game.seats or not all(holes[s] for s in [seat, *needed]):
        raise HulheError(f"it leaves out cards that position {seat} must see in {game.name}")
    deck, board = game.deck(), format_cards(cards)
    held = [deck.hand_index(hole) if hole else 0 for hole in holes]
    if betting_state.seat != NOBODY:
        return view_of(
            betting_state, number, seat, deck.hand_name(held[seat]), board
        ), betting_state.seat == seat
    shown = [0] * game.seats
    if betting_state.is_showdown:
        shown = strengths(deck, one_board(cards), game.three_card)[0, held].tolist()
    names = [deck.hand_name(hand) for hand in held]
    return last_view(
        betting_state, number, seat, names, board, betting_state.winnings(shown)
    ), False


def action_in(reply: str, state: str) -> str | None:
    """The action in a reply, as ACPC's dealer reads it: "" if none, None if for another state.

    >>> action_in("MATCHSTATE:0:7:bk:AsKs|/2c7dJs:B20 # value", "MATCHSTATE:0:7:rc/:AsKs|/2c7dJs")
    'raise'
    """
    given, asked = _REPLY.match(reply), _REPLY.match(state)
    if not given or not asked or _meaning(given) != _meaning(asked):
        return None
    return _ACTIONS.get((given[5] or "").lower(), "")


def _meaning(state: re.Match[str]) -> tuple[object, ...]:
    betting = [_ACTIONS.get(letter) for letter in state[3].lower() if letter != "/"]
    return int(state[1]), int(state[2]), betting, re.sub("[|/]", "", state[4].lower())


def states_of(view: View) -> list[str]:
    """The MATCHSTATE lines of a hand so far, one more than it has actions."""
    lines = []
    for betting_state in replay(view.game, view.history):
        hands = [*view.shown] if betting_state.is_showdown else [""] * view.game.seats
        hands[view.seat] = view.hand
        cards = write_cards(view.game, hands, view.board, betting_state.round)
        lines.append(f"MATCHSTATE:{view.seat}:{view.number}:{betting_state.history}:{cards}")
    return lines
