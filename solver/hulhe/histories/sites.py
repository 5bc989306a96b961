"""Poker sites' text histories: cutting a file into hands, and reading their headers."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from itertools import product

from hulhe.histories.bovada import BovadaHand
from hulhe.histories.ledger import Stakes
from hulhe.histories.money import MONEY, read_money
from hulhe.histories.record import RECORD_LIMIT, Hand, Money, Skipped
from hulhe.histories.site_hand import SiteHand
from hulhe.histories.site_table import SITES, Site
from hulhe.runtime.errors import HulheError

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_STAKES = re.compile(rf"(?<![\d/:.,]){MONEY}([KM]?) ?/ ?{MONEY}([KM]?)(?![\d/])")
_MULTIPLES = {"": 1, "K": 1000, "M": 1_000_000}
_LEVEL = re.compile(r"(?:Blinds|Stakes)(?:-Antes)?\([\d ,./-]{3,60}\)")
_BLIND = re.compile(
    rf"(?: posts(?: the)?| :) (?:Ante/)?(small|big) blind(?:/Bring in| of)? \[?{MONEY}",
    re.IGNORECASE,
)
_SAYS_LIMIT = re.compile(r"\b(?:FL|Limit)\b", re.IGNORECASE)
_START = re.compile(
    "|".join(f"(?P<site{i}>{site.start})" for i, site in enumerate(SITES)), re.IGNORECASE
)
_CHAT = re.compile(r'(?!Seat \d+:|Board:|#Game No :|Game No :)[^:]*:|.*"')
_TOURNAMENT = re.compile(r"\bTournament #\d|\bTrny:|\bTourney\b")


def hand_start(line: str) -> tuple[Site, int] | None:
    """The site whose hand starts in a line, and the column. Chat that quotes a header does not.

    A hand starts in the middle of a line where a file with no last line end was joined to another.
    """
    if (start := _START.search(line)) and not _CHAT.match(line, 0, start.start()):
        return SITES[int(str(start.lastgroup).removeprefix("site"))], start.start()
    return None


def plain_line(line: str) -> str:
    """A line with single spaces and straight apostrophes."""
    return " ".join(line.replace("’", "'").split())


def read_sites(name: str, lines: Iterable[str]) -> Iterator[Hand | Skipped]:
    """The hands of the sites in `SITES`, in any mix, from the lines of the file called `name`."""
    site, source, size = None, "", 0
    record: list[str] = []
    for number, line in enumerate(map(plain_line, lines), 1):
        if start := hand_start(line):
            next_site, column = start
            if site:
                yield _read(site, source, [*record, line[:column].strip()], size)
            site, source = next_site, f"{name}, line {number}"
            line, record, size = line[column:], [], 0
        size += len(line)
        if line and size <= RECORD_LIMIT:
            record.append(line)
    if site:
        yield _read(site, source, record, size)


def _read(site: Site, source: str, lines: list[str], size: int) -> Hand | Skipped:
    if size > RECORD_LIMIT or len(lines) < 3:
        return Skipped(source, "it is over 1 MB" if size > RECORD_LIMIT else "it is cut off")
    header, body = lines[site.header_line][:1000], lines[site.header_line + 1 :]
    if not re.search(site.limit_holdem, header, re.IGNORECASE):
        return Skipped(source, "another game", False)
    try:
        # When a level ends, PartyPoker's header lags behind the line that follows the seats.
        possible_stakes = _stakes_in_header(next(filter(_LEVEL.fullmatch, body), header))
        if not possible_stakes and _SAYS_LIMIT.search(header):
            possible_stakes = _stakes_by_blinds(body)
        if not possible_stakes:
            raise HulheError("its header does not give the stakes")
    except HulheError as error:
        return Skipped.because(source, error)
    raked, errors = not _TOURNAMENT.search(f"{header} {body[0]}"), []
    # Trackers export other sites' hands in PokerStars' layout, with a second small blind live.
    dialects = dict.fromkeys([site, replace(site, second_small_blind_is_dead=False)])
    for dialect, stakes in product(dialects, possible_stakes):
        try:
            hand = (
                BovadaHand(stakes, body)
                if site.names_positions
                else SiteHand(dialect, stakes, body)
            )
            return hand.finish(source, _time(site, header), raked)
        except HulheError as error:
            errors.append(error)
    return Skipped.because(source, errors[0])


def _stakes_in_header(header: str) -> list[Stakes]:
    """What a header's last pair of amounts can mean, the usual first. The play settles it.

    The pair is the two bets or the two blinds, and a tournament's hand may have no small blind.
    """
    *_, last = [("0", "", "0", ""), *_STAKES.findall(header)]
    small, big = (read_money(last[i]) * _MULTIPLES[last[i + 1]] for i in (0, 2))
    if not small or not big:
        return []
    as_bets, as_blinds = Stakes(_half(small), small, big), Stakes(small, big, 2 * big)
    if re.search(r"\bBlinds\b", header, re.IGNORECASE):
        return [as_blinds, as_blinds._replace(small_blind=0)]
    return [as_bets, as_bets._replace(small_blind=0), as_blinds]


def _stakes_by_blinds(lines: list[str]) -> list[Stakes]:
    """For Bovada and some converters. An all-in big blind may be short, or not called a blind."""
    posted: dict[str, Money] = {}
    for blind in filter(None, (_BLIND.search(line[:1000]) for line in lines)):
        posted.setdefault(blind[1].lower(), read_money(blind[2]))
    small, big = posted.get("small", 0), posted.get("big", 0)
    # A small blind is a half of the big one, or at odd stakes two fifths, two thirds or a third.
    usual = [2 * small, _half(5 * small), _half(3 * small), 3 * small]
    return [Stakes(small, bet, 2 * bet) for bet in [big, *usual] if bet and bet >= big]


def _half(chips: Money) -> Money:
    return chips // 2 if chips % 2 == 0 else Decimal(chips) / 2


def _time(site: Site, header: str) -> datetime | None:
    if written := re.search(site.time, header, re.IGNORECASE):
        parts = written.groupdict("0")
        with suppress(ValueError):
            if parts["month"].isalpha():
                parts["month"] = str(_MONTHS.index(parts["month"].lower()) + 1)
            year, month, day, hour, minute, second = (
                int(parts[key]) for key in ("year", "month", "day", "hour", "minute", "second")
            )
            return datetime(year, month, day, hour, minute, second)
    return None
