"""The lines of one hand from Bovada, Bodog or Ignition, which name players by their positions."""

import re
from datetime import datetime

from hulhe.histories.ledger import Ledger, Stakes
from hulhe.histories.money import MONEY, read_money
from hulhe.histories.record import Hand, Money
from hulhe.runtime.errors import HulheError

_NAME = r"(Dealer|Small Blind|Big Blind|UTG(?:\+\d)?)(?: \[ME\])?"
_SEAT = re.compile(rf"Seat (\d{{1,4}}): {_NAME} \({MONEY} in chips\)")
_PLAYERS_LINE = re.compile(rf"{_NAME} ?: (.*)")
_STREET = re.compile(r"(?:\*+ (?:FLOP|TURN|RIVER) \*+.*|Card dealt to table) \[([^]]*)\]")
_BOARD = re.compile(r"Board \[([^]]*)\]")
_TOTAL = re.compile(rf"Total Pot ?\({MONEY}\)(?: \| Rake \({MONEY}\))?")

# What follows a player's name, in any letter case.
_DEALT = re.compile(r"Card dealt to a spot \[([^]]*)\]", re.IGNORECASE)
_PASSES = re.compile(r"(fold|check)s?\b.*", re.IGNORECASE)
_PAYS = re.compile(
    r"(?P<verb>ante/small blind|small blind|big blind|ante chip|posts dead chip|posts chip"
    r"|call|bet|raise|all-in\(raise|all-in|hand result)"
    rf"(?:s|/bring in|-side pot| chip info|\)|-timeout\)| ?\([a-z -]*\))* {MONEY}(?: to {MONEY})?",
    re.IGNORECASE,
)
_LOOKS_LIKE_PLAY = re.compile("call|bet|raise|all-in|post|hand result", re.IGNORECASE)
#: Of those who are dealt in, by their order of play after the flop.
_POSITIONS = ("Small Blind", "Big Blind", "UTG", *(f"UTG+{n}" for n in range(1, 10)), "Dealer")


class BovadaHand:
    """Reads the lines after a header, and raises HulheError at play that cannot have happened."""

    def __init__(self, stakes: Stakes, lines: list[str]) -> None:
        self._ledger = Ledger(stakes)
        self._cards: dict[str, str] = {}
        self._board, self._dealt = "", False
        self._total: Money | None = None
        self._rake: Money | None = None
        self._has_antes = any(": ante chip" in line.lower() for line in lines)
        # For a time the site left out the lines that deal the board.
        self._marks_rounds = any(map(_STREET.fullmatch, lines))
        for line in lines:
            self._read(line)

    def _read(self, line: str) -> None:
        if seat := _SEAT.fullmatch(line):
            if self._dealt or seat[2] in self._ledger.stacks:
                raise HulheError(f"{seat[2]} is seated twice, so it runs into another hand")
            self._ledger.stacks[seat[2]] = read_money(seat[3])
        elif said := _PLAYERS_LINE.fullmatch(line):
            self._play(said[1], said[2])
        elif line.upper() == "*** HOLE CARDS ***":
            self._dealt = True
        elif street := _STREET.fullmatch(line):
            self._ledger.next_round()
            self._board += f" {street[1]}"
        elif board := _BOARD.fullmatch(line):
            self._board = self._board or board[1]
        elif total := _TOTAL.match(line):
            self._total = read_money(total[1])
            self._rake = read_money(total[2]) if total[2] else None

    def _play(self, name: str, words: str) -> None:
        if dealt := _DEALT.fullmatch(words):
            self._cards[name] = dealt[1]
        elif passed := _PASSES.fullmatch(words):
            self._find_round()
            self._ledger.add(name, passed[1].lower())
        elif paid := _PAYS.fullmatch(words):
            self._pay(name, paid["verb"].lower(), read_money(paid[3] or paid[2]))
        elif _LOOKS_LIKE_PLAY.match(words):
            raise HulheError(f"the amount in {f'{name} {words}'[:80]!r} cannot be read")

    def _pay(self, name: str, verb: str, chips: Money) -> None:
        ledger, is_all_in = self._ledger, verb.startswith("all-in")
        if verb == "hand result":
            ledger.wins.append((name, chips))
            return
        self._find_round()
        if is_all_in:
            ledger.excused.add(name)
        if self._dealt:
            ledger.bet(name, "all-in" if is_all_in else verb, chips, is_total="raise" in verb)
        elif verb == "ante chip" or (is_all_in and self._has_antes and name not in ledger.paid):
            ledger.add(name, "ante", chips)
        else:
            ledger.post(name, chips, has_dead_part=verb == "posts dead chip")

    def _find_round(self) -> None:
        if not self._marks_rounds and self._ledger.is_round_over(self._cards):
            self._ledger.next_round()

    def finish(self, source: str, time: datetime | None, raked: bool) -> Hand:
        """The hand, as `SiteHand.finish` gives it."""
        rake = 0 if self._rake is None and not raked else self._rake
        nets = self._ledger.nets(self._total, rake, wins_include_uncalled=False)
        in_order = {name: nets[name] for name in _POSITIONS if name in nets}
        return self._ledger.hand(source, time, in_order, self._cards, self._board)
