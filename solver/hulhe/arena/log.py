"""Writing a match's hands as an ACPC log, and reading the header that names its game."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from hulhe.arena.played import Played
from hulhe.cards.notation import format_cards
from hulhe.game.acpc import format_definition, parse_definition
from hulhe.game.catalog import GAMES
from hulhe.game.rules import Game
from hulhe.histories.acpc import LINE_LIMIT, log_name, score_line, state_line, write_cards
from hulhe.runtime.errors import HulheError
from hulhe.storage.files import check_writable, is_file, replacing
from hulhe.storage.text import printable, read_lines

_RULES_VERSION = 1
_TITLE = re.compile(r"# name/game/hands/seed \S+ (?P<game>\S+) [0-9]+ (?P<seed>[0-9]{1,19})")
_RULES = re.compile(r"# hulhe-game (?P<version>[0-9]{1,9}) (?P<rules>.*)")
_HEADER_LINES = 10
#: Ten such names still fit in a line of a log.
_LONGEST_NAME = 200


class Header(NamedTuple):
    """What a log says of itself. Each part is None where the log does not say."""

    game: Game | None = None
    seed: int | None = None


def shown_name(name: str) -> str:
    """A player's name as results give it: on one line, with no control codes, and never empty."""
    return printable(name)[:_LONGEST_NAME].strip() or "bot"


def header_lines(path: Path, game: Game, hands: int, seed: int) -> str:
    """The ACPC dealer's first line, and then the rules unless the game is a built-in one."""
    title, game_name = (log_name(shown_name(name)) for name in (path.stem, game.name))
    lines = f"# name/game/hands/seed {title} {game_name} {hands} {seed}\n"
    if GAMES.get(game.name) != game:
        rules = {"name": game_name, "ranking": game.ranking, "definition": format_definition(game)}
        lines += f"# hulhe-game {_RULES_VERSION} {json.dumps(rules)}\n"
    return lines


def read_header(path: Path) -> Header:
    """The header of a log. Any other file, and a pipe, which can be read only once, has none."""
    lines: list[str] = []
    if is_file(path):
        with suppress(HulheError):  # whoever reads the hands will say what is wrong
            lines.extend(islice(read_lines(path, "match log", LINE_LIMIT), _HEADER_LINES))
    header = Header()
    for line in lines:
        if title := _TITLE.fullmatch(line):
            header = Header(GAMES.get(title["game"]), int(title["seed"]))
        elif stated := _RULES.fullmatch(line):
            return header._replace(game=_stated_game(path, int(stated["version"]), stated["rules"]))
        elif line and not line.startswith(("#", ";")) and header != Header():
            break
    return header


def game_of_log(path: Path) -> Game | None:
    """The game of a log that hulhe wrote, or None for any other file.

    Raises:
        HulheError: If the log states its rules, but they are damaged or in a newer format.
    """
    return read_header(path).game


def _stated_game(path: Path, version: int, text: str) -> Game:
    if version > _RULES_VERSION:
        raise HulheError(f"{path} states its game in a newer format. Upgrade hulhe, or give it.")
    try:
        rules = json.loads(text)
        name = shown_name(rules["name"])
        return parse_definition(rules["definition"], name, rules["ranking"], any_seats=True)
    except (HulheError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise HulheError(f"The line of {path} that states its game is damaged. Give it.") from None


class Log:
    """Hands are numbered as they are added."""

    def __init__(self, file: TextIO, game: Game, names: Sequence[str]) -> None:
        self._file, self._game, self._names = file, game, [log_name(name) for name in names]
        self.hands, self._totals = 0, np.zeros(len(names))

    def add(self, played: Played) -> None:
        """Write some more hands. The caller holds back Ctrl-C, so that the totals match them."""
        names, lines = self._game.deck().hand_names, list[str]()
        for held, board, sitters, history, winnings in zip(
            self._game.deck().hand_indices(played.holes).tolist(),
            played.boards.tolist(),
            played.seats.argsort(axis=1).tolist(),
            played.histories,
            played.winnings.tolist(),
            strict=True,
        ):
            hands, seated = [names[hand] for hand in held], [self._names[p] for p in sitters]
            cards = write_cards(self._game, hands, format_cards(board), history.count("/"))
            lines.append(state_line(self.hands + len(lines), history, cards, winnings, seated))
        totals = self._totals + played.by_player(played.winnings).sum(axis=0)
        self._file.writelines(lines)
        self.hands, self._totals = self.hands + len(lines), totals

    def finish(self) -> None:
        """Write the totals."""
        self._file.write(score_line(self._totals.tolist(), self._names))


class _NoHands(Exception):
    """Leaves `replacing` without replacing anything."""


@contextmanager
def logging_to(
    path: Path, game: Game, names: Sequence[str], hands: int, seed: int
) -> Iterator[Log]:
    """A log that takes the place of any earlier file only if it is closed with hands in it."""
    check_writable(path)
    with (
        suppress(_NoHands),
        replacing(path) as temporary,
        temporary.open("w", encoding="utf-8", errors="replace", newline="\n") as file,
    ):
        file.write(header_lines(path, game, hands, seed))
        log = Log(file, game, names)
        yield log
        if not log.hands:
            raise _NoHands
        log.finish()
