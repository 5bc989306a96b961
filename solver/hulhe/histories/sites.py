"""Online rooms' text histories: cutting a file into hands, and reading their headers."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from hulhe.histories.record import RECORD_LIMIT, Hand, Money, Skipped
from hulhe.histories.site_hand import AMOUNT, Dialect, SiteHand, read_money
from hulhe.runtime.errors import HulheError

_CLOCK = r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?"
_DATE = r"(?P<year>\d{4})/(?P<month>\d\d?)/(?P<day>\d\d?)"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_STAKES = re.compile(rf"(?<![\d/:.,]){AMOUNT} ?[^\w\s/]? ?/ ?[^\w\s/]?{AMOUNT}(?![\d/])")


@dataclass(frozen=True)
class _Site:
    start: str
    header_line: int  #: which of a hand's lines names its game and stakes
    limit_holdem: str
    time: str
    dialect: Dialect


_SITES = (
    _Site(
        r"PokerStars [\w ]{0,20}?(?:Game|Hand) #\d+:",
        0,
        r"(?<!6\+ )Hold'?em Limit",
        rf"{_DATE}[ -]+{_CLOCK}",
        Dialect(colon=True, second_small_blind_is_dead=True),
    ),
    _Site(
        r"Full ?Tilt ?Poker Game #\d+:",
        0,
        r"(?<!No )(?<!Pot )\b(?:FL|Limit) Hold'?em\b(?!.*\b(?:NL|PL|No Limit|Pot Limit)\b)",
        rf"{_CLOCK} \w+ - {_DATE}",
        Dialect(),
    ),
    _Site(
        r"\*{5} Hand History for Game \w+ \*{5}",
        1,
        r"^(?!.*\b(?:NL|PL|No Limit|Pot Limit)\b).*Hold'?em",
        rf"(?P<month>[a-z]{{3}})[a-z]* (?P<day>\d\d?),? {_CLOCK} \S+ (?P<year>\d{{4}})",
        Dialect(wins_include_uncalled=True),
    ),
    _Site(
        r"\*{5} \S[^*]{0,30} Hand History for Game \w+ \*{5}",
        1,
        r"Fix(?:ed)? Limit Hold'?em",
        rf"(?P<day>\d\d) (?P<month>\d\d) (?P<year>\d{{4}}) {_CLOCK}",
        Dialect(),
    ),
)
#: A file that was joined to another may have no line end before its first hand. Chat is in quotes.
HAND_START = re.compile("|".join(f'(?<!")({site.start})' for site in _SITES), re.IGNORECASE)


def read_sites(name: str, lines: Iterable[str]) -> Iterator[Hand | Skipped]:
    """The hands of PokerStars, Full Tilt, PartyPoker and 888, in any mix."""
    site, source, size = None, "", 0
    record: list[str] = []
    for number, line in enumerate(lines, 1):
        line = " ".join(line.replace("’", "'").split())
        if start := HAND_START.search(line):
            if site:
                yield _read(site, source, [*record, line[: start.start()]], size)
            site, source = _SITES[(start.lastindex or 1) - 1], f"{name}, line {number}"
            line, record, size = line[start.start() :], [], 0
        size += len(line)
        if line and size <= RECORD_LIMIT:
            record.append(line)
    if site:
        yield _read(site, source, record, size)


def _read(site: _Site, source: str, lines: list[str], size: int) -> Hand | Skipped:
    if size > RECORD_LIMIT or len(lines) < 3:
        return Skipped(source, "it is over 1 MB" if size > RECORD_LIMIT else "it is cut off")
    header = lines[site.header_line][:1000]
    if not re.search(site.limit_holdem, header, re.IGNORECASE):
        return Skipped(source, "another game", False)
    try:
        hand = SiteHand(site.dialect, *_bet_sizes(header))
        for line in lines[site.header_line + 1 :]:
            hand.read(line)
        return hand.finish(source, _time(site, header))
    except HulheError as error:
        return Skipped(source, str(error).rstrip("."))


def _bet_sizes(header: str) -> tuple[Money, Money]:
    """The header's last pair of amounts is the two bets, unless it calls them blinds."""
    pairs = [[read_money(one) for one in pair] for pair in _STAKES.findall(header)]
    if not pairs or not all(pairs[-1]):
        raise HulheError("its header does not give the stakes")
    small, big = pairs[-1]
    return (big, 2 * big) if re.search(r"\bBlinds\b", header, re.IGNORECASE) else (small, big)


def _time(site: _Site, header: str) -> datetime | None:
    if found := re.search(site.time, header, re.IGNORECASE):
        parts = found.groupdict("0")
        with suppress(ValueError):
            if parts["month"].isalpha():
                parts["month"] = str(_MONTHS.index(parts["month"].lower()) + 1)
            year, month, day, hour, minute, second = (
                int(parts[key]) for key in ("year", "month", "day", "hour", "minute", "second")
            )
            return datetime(year, month, day, hour, minute, second)
    return None
