"""The IRC Poker Database, read from its archives one month at a time.

A month has a table of hands (`hdb`) and a table for each player (`pdb`), joined by a timestamp.
"""

import re
import tarfile
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import IO

from hulhe.histories.irc_month import hands_of, read_rows
from hulhe.histories.record import Hand, Skipped
from hulhe.runtime.errors import HulheError

#: The most that one month of one channel may expand to, and that a whole archive may.
MONTH_LIMIT, ARCHIVE_LIMIT = 1_000_000_000, 20_000_000_000

_MEMBER = re.compile(r"(?:.*/)?(?P<month>(?P<channel>[^/]+)/\d{6})/(?P<table>hdb|pdb/pdb\..*)")
_LIMIT_HOLDEM = re.compile(r"holdem(\d|ii)?|h1-nobots|botsonly")


def read_irc(path: Path) -> Iterator[Hand | Skipped]:
    """An archive of months, or of such archives."""
    try:
        with path.open("rb") as file:
            for (month, channel), tables in groupby(_tables(file, True), lambda one: one[0]):
                yield from _month(f"{path}, {month}", channel, tables)
    except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
        raise HulheError(f"Cannot read the archive {path}: {error}.") from None


def _tables(file: IO[bytes], nests: bool) -> Iterator[tuple[tuple[str, str], str, str]]:
    """Each table's month and channel, its name, and its text."""
    sizes: Counter[str] = Counter()
    with tarfile.open(fileobj=file, mode="r|*", bufsize=2**16) as archive:
        for member in archive:
            named = _MEMBER.fullmatch(member.name)
            sizes[named["month"] if named else ""] += member.size
            if sizes.total() > ARCHIVE_LIMIT or (named and sizes[named["month"]] > MONTH_LIMIT):
                raise tarfile.TarError("it expands to over 20 GB, or to over 1 GB in one month")
            if not member.isfile() or not (data := archive.extractfile(member)):
                continue
            if named:
                yield (named["month"], named["channel"]), named["table"], data.read().decode("l1")
            elif nests and member.name.endswith((".tgz", ".tar.gz", ".tar")):
                yield from _tables(data, False)


def _month(
    source: str, channel: str, tables: Iterator[tuple[object, str, str]]
) -> Iterator[Hand | Skipped]:
    is_limit_holdem, heads, rows = _LIMIT_HOLDEM.fullmatch(channel), "", []
    for _, name, text in tables:
        if name == "hdb":
            heads = text
        elif is_limit_holdem:
            rows.append(read_rows(text))
    if is_limit_holdem:
        return hands_of(source, heads, rows)
    numbers = (n for n, line in enumerate(heads.split("\n"), 1) if line.strip())
    return (Skipped(f"{source}/hdb, line {n}", "another game", False) for n in numbers)
