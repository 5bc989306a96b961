"""The lines of one hand from a poker site. The sites differ in wording more than in substance.

A line is play only if all of it fits a pattern, and names are cut off before any is tried. So chat
is never play, and a name is never an amount or an action.
"""

import re
from collections.abc import Iterable
from datetime import datetime

from hulhe.histories.ledger import Ledger, Stakes
from hulhe.histories.money import MONEY, read_money
from hulhe.histories.record import DECISIONS, Hand, Money
from hulhe.histories.site_table import Site
from hulhe.runtime.errors import HulheError

_MOST_SEATS = 23
_LONGEST_LINE = 500
_BETWEEN_SEATS = 1 / 32
_ROUNDS = {"flop": 1, "turn": 2, "river": 3}


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


# The table's lines.
_SEAT = _pattern(
    rf"Seat ?(\d\d?): (.{{1,80}}) \( ?{MONEY}(?: in chips)?(?:, [^()]*)? ?\)(?:,? .*)?"
)
_BUTTON = _pattern(r"(?:Table .* )?Seat #?(\d\d?) is the button|The button is in seat #(\d\d?)")
_DEAL = _pattern(r"\*+ (?:Hole cards|Dealing down cards) \*+")
_DEALT = _pattern(r"Dealt to (.+) \[([^]]*)\]")
_STREET = _pattern(r"\*+ (?:Dealing |First )?(flop|turn|river)(?: 1)? \*+.*\[([^]]*)\].*")
_SUMMARY = _pattern(r"\*+ Summary \*+")
_TOTAL = _pattern(rf"Total pot {MONEY}")
_FEES = _pattern(rf"(?:Rake|Jackpot):? {MONEY}")
_SUMMARY_SEAT = _pattern(r"Seat (\d\d?): (.*)")
_SUMMARY_CARDS = _pattern(r" (?:showed|mucked) \[([^]]*)\]")
_SUMMARY_WIN = _pattern(rf" (?:collected|won) \({MONEY}\)")
_NEWCOMER = re.compile(r"([^:]{1,80}?):? (?:folds\.?|checks\.?|(?:posts|calls|raises) [^:]*)")

# What follows a player's name.
_SUM = rf"[\[(]? ?{MONEY} ?[\])]?"
_END = r"(?P<all_in>,? and is all[- ]in)?(?:,? and (?:is capped|has reached the .*cap))?\.?"
_PASSES = _pattern(r"(fold|check)s(?: \[[^]]*\]| \([a-z ]+\))?\.?")
_BETS = _pattern(rf"(call|bet|raise|is all-in)s? ?{_SUM}{_END}")
_RAISES_TO = _pattern(rf"raises (?:{_SUM} )?to {_SUM}{_END}")
_POSTS = _pattern(rf"(?:posts|antes)[a-z &+]*? [\[(]? ?{MONEY}(?: \+ {MONEY})? ?[\])]?{_END}")
_LOOKS_LIKE_PLAY = _pattern(r"(?:calls|bets|raises|posts|antes) [^:]*\d[^:]*")
_STOPS = _pattern(r"is all-in\.?|(?:could not respond|leaves|is disconnected).*")
_NOTICE = _pattern(r"(?:is sitting out|does not show cards|has (?:joined|left) the table)\.? ?")
_TAKES_PART = _pattern(r":? (?:folds|checks|calls|bets|raises|is all-in|shows|doesn't show|wins)")
_SHOWS = _pattern(r"(?:shows|mucks|mucked|folds|doesn't show|does not show) \[([^]]*)\]")
_POT = r"(?:the )?(?:main |side )?pot"
_WINS = _pattern(
    rf"(?:collected|collects|wins) {_SUM}(?: chips)?"
    rf"(?: from {_POT}.*| with .*|\..*|Game #\d.*|#Game.*)?"
    rf"|(?:wins|ties for) {_POT}(?: #?\d+)? \({MONEY}\).*"
)
_BALANCE = _pattern(rf"balance .*?(?:, collected {MONEY},.*?)?(?:\[([^]]*)\].*)?")


class SiteHand:
    """Reads the lines after a header, and raises HulheError at play that cannot have happened."""

    def __init__(self, site: Site, stakes: Stakes, lines: list[str]) -> None:
        self._lines = [line[:_LONGEST_LINE] for line in lines if ' said, "' not in line]
        self._site, self._stakes, self._ledger = site, stakes, Ledger(stakes)
        self._seats: dict[str, float | None] = {}
        self._cards: dict[str, str] = {}
        self._button: int | None = None
        self._board, self._dealt, self._in_summary = "", False, False
        self._total: Money | None = None
        self._rake: Money | None = None
        self._wins_in_summary: list[tuple[str, Money]] = []
        for line in self._lines:
            self._read(line)

    def _read(self, line: str) -> None:
        if not self._players_line(line):
            self._tables_line(line)

    def _tables_line(self, line: str) -> None:
        seating = not self._ledger.entries and not self._dealt and len(self._seats) < _MOST_SEATS
        if seating and (seat := _SEAT.fullmatch(line)):
            if seat[2] in self._seats:
                raise HulheError(f"two seats are both {seat[2]}'s")
            self._seats[seat[2]], self._ledger.stacks[seat[2]] = int(seat[1]), read_money(seat[3])
        elif self._button is None and (button := _BUTTON.fullmatch(line)):
            self._button = int(button[1] or button[2])
        elif _DEAL.match(line):
            self._deal()
        elif dealt := _DEALT.fullmatch(line):
            self._show(dealt[1], dealt[2])
        elif street := _STREET.fullmatch(line):
            if _ROUNDS[street[1].lower()] != self._ledger.round + 1:
                raise HulheError(f"its {street[1].lower()} comes out of turn")
            self._ledger.next_round()
            self._board += f" {street[2]}"
        elif _SUMMARY.fullmatch(line):
            self._in_summary = True
        elif self._in_summary:
            self._summary_line(line)
        elif not self._board and (newcomer := _NEWCOMER.fullmatch(line)):
            name = newcomer[1]  # PartyPoker gives no seat to one who has just sat down
            is_chat = line.startswith(":", len(name)) != self._site.colon_after_name
            is_seated = any(f"{name} ".startswith(f"{seated} ") for seated in self._seats)
            if not is_chat and not is_seated and len(self._seats) < _MOST_SEATS:
                self._seats[name] = None
                self._players_line(line)

    def _summary_line(self, line: str) -> None:
        if line.lower().startswith(("total pot ", "main pot: ")):
            if total := _TOTAL.match(line):
                self._total = read_money(total[1])
            if fees := _FEES.findall(line):
                self._rake = sum(map(read_money, fees))
        elif seat := _SUMMARY_SEAT.fullmatch(line):
            for name in (name for name, number in self._seats.items() if number == int(seat[1])):
                if shown := _SUMMARY_CARDS.search(seat[2].removeprefix(name)):
                    self._show(name, shown[1])
                for won in _SUMMARY_WIN.findall(seat[2].removeprefix(name)):
                    self._wins_in_summary.append((name, read_money(won)))

    def _deal(self) -> None:
        if self._dealt:
            raise HulheError("it runs into another hand, whose header is not that of a known site")
        self._dealt = True
        if any(entry.kind == "blind" for entry in self._ledger.entries):
            return
        # PartyPoker's tournaments leave the blinds to the header.
        playing = {
            name
            for name in self._seats
            for line in self._lines
            if line.startswith(name) and _TAKES_PART.match(line, len(name))
        }
        if self._button is None or len(playing) < 2:
            raise HulheError("it does not say who posts the blinds")
        order, (small_blind, big_blind, _) = self._clockwise(playing), self._stakes
        blinds = [small_blind, big_blind] if small_blind else [big_blind]
        for name, blind in zip(order[::-1] if len(order) == 2 else order, blinds, strict=False):
            left = self._ledger.stacks.get(name, blind) - self._ledger.paid[name]
            self._ledger.add(name, "blind", min(blind, left))

    def _show(self, name: str, cards: str) -> None:
        if len(cards) > len(self._cards.get(name, "")) and not re.search("[?Xx]", cards):
            self._cards[name] = cards

    def _players_line(self, line: str) -> bool:
        """Whether the line is a player's. One name may start another, so the longest goes first."""
        for name in sorted(filter(line.startswith, self._seats), key=len, reverse=True):
            rest = line[len(name) :]
            if rest.startswith(": "):
                if self._site.colon_after_name:
                    if self._play(name, rest[2:]):
                        return True
                elif not re.fullmatch(r"Seat \d+|Main Pot", name, re.IGNORECASE):
                    return True  # chat
            elif rest.startswith(" ") and (notice := _NOTICE.match(rest, 1)):
                if "left" in notice[0]:
                    self._ledger.excused.add(name)
                self._read(rest[notice.end() :])  # PartyPoker may run on into the next line
                return True
            elif rest.startswith(" ") and (
                self._result(name, rest[1:])
                or (not self._site.colon_after_name and self._play(name, rest[1:]))
            ):
                self._further_statements(rest)
                return True
        return False

    def _further_statements(self, text: str) -> None:
        """PartyPoker may run one player's result into the next one's."""
        for stop in re.finditer(r"\. ?(?=.* (?:wins|shows|doesn't show) )", text):
            rest = text[stop.end() :]
            if any(rest.startswith(f"{name} ") for name in self._seats) and self._players_line(
                rest
            ):
                return

    def _result(self, name: str, words: str) -> bool:
        if won := _WINS.fullmatch(words):
            self._ledger.wins.append((name, read_money(won[1] or won[2])))
        elif shown := _SHOWS.match(words):
            self._show(name, shown[1])
            return not words.lower().startswith("folds")
        elif _STOPS.fullmatch(words):
            self._ledger.excused.add(name)
        elif self._in_summary and (balance := _BALANCE.fullmatch(words)):
            if balance[1]:
                self._wins_in_summary.append((name, read_money(balance[1])))
            self._show(name, balance[2] or "")
        else:
            return False
        return True

    def _play(self, name: str, words: str) -> bool:
        if shown := _SHOWS.match(words):
            self._show(name, shown[1])
        if passed := _PASSES.fullmatch(words):
            self._ledger.add(name, passed[1].lower())
            return True
        paid = _RAISES_TO.fullmatch(words) or _BETS.fullmatch(words) or _POSTS.fullmatch(words)
        if not paid:
            if _LOOKS_LIKE_PLAY.fullmatch(words):
                raise HulheError(f"the amount in {f'{name} {words}'[:80]!r} cannot be read")
            return bool(shown)
        if paid["all_in"] or words.lower().startswith("is all-in"):
            self._ledger.excused.add(name)
        if paid.re is _RAISES_TO:
            self._ledger.bet(name, "raise", read_money(paid[2]), is_total=True)
        elif paid.re is _BETS:
            self._ledger.bet(name, paid[1].lower().removeprefix("is "), read_money(paid[2]))
        else:
            self._post(name, words.lower(), read_money(paid[1]) + read_money(paid[2] or "0"))
        return True

    def _post(self, name: str, words: str, chips: Money) -> None:
        is_late = any(entry.kind == "blind" for entry in self._ledger.entries)
        is_dead = is_late and self._site.second_small_blind_is_dead and "small blind" in words
        if is_dead or re.search(r"\bantes?\b|dead small", words):
            self._ledger.add(name, "ante", chips)
        else:
            self._ledger.post(name, chips, has_dead_part=bool(re.search("dead|blinds", words)))

    def _clockwise(self, names: Iterable[str]) -> list[str]:
        """From the seat after the button."""
        seats = self._seat_numbers()
        if (button := self._button) is None:
            # The first to post a blind sits after the button, or heads-up on it.
            entries = self._ledger.entries
            first = next((e for e in entries if e.kind == "blind"), entries[0]).name
            order = sorted(names, key=lambda name: (seats[name] - seats[first]) % 100)
            return order[::-1] if len(order) == 2 else order
        return sorted(names, key=lambda name: (seats[name] <= button, seats[name]))

    def _seat_numbers(self) -> dict[str, float]:
        """A player with no seat line is put next to the one before them in the first round."""
        seats = {name: seat for name, seat in self._seats.items() if seat is not None}
        entries = self._ledger.entries
        turns = [entry.name for entry in entries if entry.kind == "blind"][:2]
        turns = list(dict.fromkeys(turns + [e.name for e in entries if e.kind in DECISIONS]))
        # The small blind sits after the button, or heads-up on it.
        previous = (self._button or 0) - (_BETWEEN_SEATS if len(self._ledger.paid) == 2 else 0)
        for name in [*turns, *self._seats]:
            previous = seats.setdefault(name, previous + _BETWEEN_SEATS)
        return seats

    def finish(self, source: str, time: datetime | None, raked: bool) -> Hand:
        """The hand. A player is someone who posts or acts.

        Args:
            source: The hand's file and line.
            time: When it was played.
            raked: Whether the site may have taken a rake that it does not state.

        Raises:
            HulheError: The hand is cut off, or its money or its cards do not fit together.
        """
        ledger = self._ledger
        ledger.wins = ledger.wins or self._wins_in_summary
        rake = 0 if self._rake is None and not raked else self._rake
        nets = ledger.nets(self._total, rake, self._site.wins_include_uncalled)
        in_order = {name: nets[name] for name in self._clockwise(nets)}
        return ledger.hand(source, time, in_order, self._cards, self._board)
