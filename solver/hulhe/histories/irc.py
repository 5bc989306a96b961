"""The IRC Poker Database, read from its archives one month at a time.

A month has a table of hands (`hdb`) and a table for each player (`pdb`), joined by a timestamp.
"""

import re
from collections.abc import Iterable, Iterator

from hulhe.histories.archives import Member
from hulhe.histories.irc_month import hands_of, read_rows
from hulhe.histories.record import Hand, Skipped
from hulhe.runtime.errors import HulheError

#: The most that one month of one channel may expand to, in bytes.
MONTH_LIMIT = 1_000_000_000

_TABLE = re.compile(r"(?:.*/)?(?P<month>[^/]+/\d{6})/(?:hdb|hroster|pdb/pdb\..*)")
_LIMIT_HOLDEM = re.compile(r"holdem(\d|ii)?|h1-nobots|botsonly")


def month_of(member: Member) -> str | None:
    """The channel and month, such as "holdem/199504", if the member is a table of the database."""
    table = _TABLE.fullmatch(member.name)
    return table["month"] if table else None


def read_month(archive: str, month: str, tables: Iterable[Member]) -> Iterator[Hand | Skipped]:
    """The hands of one month, from all of its tables.

    Raises:
        HulheError: The tables expand to over `MONTH_LIMIT`.
    """
    is_limit_holdem, source = _LIMIT_HOLDEM.fullmatch(month.split("/")[0]), f"{archive}, {month}"
    heads, rows, size = "", [], 0
    for table in tables:
        size += table.size
        if size > MONTH_LIMIT:
            raise HulheError("it expands to over 1 GB in one month")
        if table.name.endswith(f"{month}/hdb"):
            heads = table.data.read().decode("latin-1")
        elif is_limit_holdem and f"{month}/pdb/" in table.name:
            rows.append(read_rows(table.data.read().decode("latin-1")))
    if is_limit_holdem:
        return hands_of(source, heads, rows)
    numbers = (n for n, line in enumerate(heads.split("\n"), 1) if line.strip())
    return (Skipped(f"{source}/hdb, line {n}", "another game", False) for n in numbers)
