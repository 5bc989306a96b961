"""Reading hand histories of any format, which is found from a file's content."""

import os
from collections.abc import Callable, Iterable, Iterator
from io import BufferedReader
from itertools import chain, groupby, islice
from pathlib import Path
from typing import NoReturn, TypeAlias

from hulhe.game.catalog import GameLike, load_game
from hulhe.game.rules import Game
from hulhe.histories.acpc import LOG_LINE, game_of_logs
from hulhe.histories.acpc_hands import read_acpc
from hulhe.histories.archives import ARCHIVE_ERRORS, is_archive, members
from hulhe.histories.irc import month_of, read_month
from hulhe.histories.phh import PHH_LINE, read_phh
from hulhe.histories.record import RECORD_LIMIT, Hand, Skipped, composed
from hulhe.histories.site_table import SITES
from hulhe.histories.sites import hand_start, plain_line, read_sites
from hulhe.runtime.arguments import as_paths, wrong_type
from hulhe.runtime.errors import HulheError
from hulhe.storage.files import PathLike
from hulhe.storage.text import READ_ERRORS, cannot_read, decompressed, lines_of

#: A file or folder, or several.
Sources: TypeAlias = PathLike | Iterable[PathLike]

_LINES_TO_DETECT = 1000
_UNKNOWN_FORMAT = (
    "it is not an IRC archive, an ACPC log, PHH, or an English text history from one of "
    + ", ".join(dict.fromkeys(site.name for site in SITES))
)


def read_hands(
    *files: Sources,
    game: GameLike | None = None,
    on_skip: Callable[[Skipped], object] | None = None,
) -> Iterator[Hand]:
    """Read the limit hold'em hands in some files, archives or folders.

    Args:
        *files: Paths, or lists of them. A file that is named twice is read once.
        game: The rules of ACPC logs. By default, those that all the files state, or else hold'em.
            A log that states other rules is skipped.
        on_skip: Called with each hand that is left out, which has a `source`, a `reason`, and
            whether it is `broken` or only of another game.

    Returns:
        The hands, one at a time.

    Raises:
        HulheError: A path does not exist. Without `on_skip`, also a broken hand when its turn
            comes; hands of other games are then passed over.
    """
    paths = list_files(files)
    rules = game_to_read(paths, game)
    if on_skip is not None and not callable(on_skip):
        raise wrong_type("on_skip", on_skip, "a function that takes a skipped hand")

    def hands() -> Iterator[Hand]:
        for record in chain.from_iterable(_read_file(path, rules) for path in paths):
            if isinstance(record, Hand):
                yield record._replace(players=tuple(map(composed, record.players)))
            elif on_skip is not None:
                on_skip(record)
            elif record.broken:
                raise HulheError(record.message)

    return hands()


def game_to_read(paths: Iterable[Path], game: GameLike | None) -> Game:
    """The game that is given, or else that of the files."""
    return game_of_logs(paths) if game is None else load_game(game, any_seats=True)


def list_files(given: Iterable[Sources]) -> list[Path]:
    """The files that some paths stand for, each once. What is hidden in a folder is left out.

    Raises:
        HulheError: A path does not exist, or a folder cannot be listed.
    """
    files: dict[tuple[int, int] | Path, Path] = {}
    for path in as_paths("files", given):
        if not os.path.isdir(path) and not os.path.isfile(path):
            raise HulheError(f"There is no file or folder at {path}.")
        for file in sorted(_files_under(path)) if path.is_dir() else [path]:
            status = file.stat()  # some network drives give every file the inode 0
            files.setdefault((status.st_dev, status.st_ino) if status.st_ino else file, file)
    return list(files.values())


def _files_under(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> NoReturn:
        raise cannot_read(error.filename, "folder", error)

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        yield from filter(os.path.isfile, paths)


def _read_file(path: Path, game: Game) -> Iterator[Hand | Skipped]:
    """A file that cannot be read to its end counts as one broken hand, so the others still are."""
    try:
        with path.open("rb") as stored:
            file = decompressed(stored)
            yield from (_read_archive if is_archive(file) else _read_text)(str(path), file, game)
    except READ_ERRORS as error:
        yield Skipped.because(str(path), cannot_read(path, "hand history", error))


def _read_archive(name: str, file: BufferedReader, game: Game) -> Iterator[Hand | Skipped]:
    strays, is_irc = [], False
    try:
        for month, group in groupby(members(file), month_of):
            if month:
                is_irc = True
                yield from read_month(name, month, group)
                continue
            for member in group:
                for record in _read_text(f"{name}, {member.name}", member.data, game):
                    if isinstance(record, Skipped) and record.source == f"{name}, {member.name}":
                        strays.append(record)
                    else:
                        yield record
    except (HulheError, *ARCHIVE_ERRORS) as error:
        yield Skipped.because(name, f"the archive cannot be read to its end: {error}")
    if not is_irc:  # whose notes and programs are not histories, and are not meant to be
        yield from strays


def _read_text(name: str, file: BufferedReader, game: Game) -> Iterator[Hand | Skipped]:
    rest, opening = lines_of(file, name, "hand history", RECORD_LIMIT), []
    try:
        for line in islice(rest, _LINES_TO_DETECT):
            opening.append(line)
            if LOG_LINE.match(line):
                yield from read_acpc(name, chain(opening, rest), game)
            elif PHH_LINE.match(line):
                yield from read_phh(name, chain(opening, rest))
            elif hand_start(plain_line(line)):
                yield from read_sites(name, chain(opening, rest))
            else:
                continue
            return
        yield Skipped(name, _UNKNOWN_FORMAT if any(opening) else "it is empty")
    except HulheError as error:
        yield Skipped.because(name, error)
