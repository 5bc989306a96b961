"""Reading hand histories of any format, which is found from a file's content."""

import os
import tarfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from hulhe.game.catalog import GameLike, load_game
from hulhe.game.rules import Game
from hulhe.histories.acpc_hands import LOG_LINE, read_acpc
from hulhe.histories.irc import read_irc
from hulhe.histories.phh import PHH_LINE, read_phh
from hulhe.histories.record import RECORD_LIMIT, Hand, Skipped
from hulhe.histories.sites import HAND_START, read_sites
from hulhe.runtime.errors import HulheError
from hulhe.storage.files import PathLike
from hulhe.storage.text import read_lines

_LINES_TO_DETECT = 1000


def read_hands(
    *files: PathLike,
    game: GameLike = "holdem",
    on_skip: Callable[[Skipped], object] | None = None,
) -> Iterator[Hand]:
    """The limit hold'em hands in some files or folders, one at a time.

    `game` gives the rules of ACPC logs. Each hand that is left out goes to `on_skip`; without
    that, other games are passed over and a broken hand is an error.
    """
    rules = load_game(game, any_seats=True)
    for path in list_files(files):
        for found in _read(path, rules):
            if isinstance(found, Hand):
                yield found
            elif on_skip:
                on_skip(found)
            elif found.broken:
                raise HulheError(f"{found.source}: {found.reason}.")


def list_files(given: tuple[PathLike, ...]) -> list[Path]:
    """With each folder replaced by the files under it, hidden ones apart."""
    found = []
    for path in map(Path, given):
        if os.path.isdir(path):
            found += sorted(one for one in path.rglob("[!.]*") if one.is_file())
        elif os.path.isfile(path):
            found.append(path)
        else:
            raise HulheError(f"There is no file or folder at {path}.")
    return found


def _read(path: Path, game: Game) -> Iterator[Hand | Skipped]:
    """A file that cannot be read to its end counts as one broken hand, so the others still are."""

    def lines() -> Iterator[str]:
        return read_lines(path, "hand history", RECORD_LIMIT)

    try:
        if _is_archive(path):
            yield from read_irc(path)
            return
        for line in islice(lines(), _LINES_TO_DETECT):
            if LOG_LINE.match(line):
                yield from read_acpc(str(path), lines(), game)
            elif PHH_LINE.match(line):
                yield from read_phh(str(path), lines())
            elif HAND_START.search(line):
                yield from read_sites(str(path), lines())
            else:
                continue
            return
        yield Skipped(str(path), "it is not an IRC archive, an ACPC log, PHH or a room's history")
    except HulheError as error:
        yield Skipped(str(path), str(error).rstrip("."))


def _is_archive(path: Path) -> bool:
    with suppress(Exception):  # whatever is wrong, reading it as text says so better
        return tarfile.is_tarfile(path)
    return False
