"""The ACPC dealer's notation for cards, and its logs."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain, count, islice
from pathlib import Path
from typing import NamedTuple

from hulhe.cards.notation import parse_cards
from hulhe.game.acpc import format_definition, parse_definition
from hulhe.game.catalog import GAMES
from hulhe.game.dealing import NOBODY, BettingState, replay
from hulhe.game.rules import Game
from hulhe.histories.record import Money, Skipped, composed
from hulhe.runtime.errors import HulheError
from hulhe.storage.files import is_file
from hulhe.storage.text import printable, read_lines

LINE_LIMIT = 4096
#: A hand, the closing score, or a line of the dealer's traffic.
LOG_LINE = re.compile(r"(STATE|SCORE) *:|(TO|FROM) \d+ at |(STARTED|FINISHED) at ", re.IGNORECASE)

_RULES_VERSION = 1
_TITLE = re.compile(r"# name/game/hands/seed \S+ (?P<game>\S+) [0-9]+ (?P<seed>[0-9]{1,19})")
_RULES = re.compile(r"# hulhe-game (?P<version>[0-9]{1,9}) (?P<rules>.*)")
#: A name in a log may have a # in it, but has no space.
_COMMENT = re.compile(r"(\s[#;]|\s//|#\s).*")
#: Ten such names still fit in a line of a log.
_LONGEST_NAME = 200
_HEADER_LINES = 10
_MOST_TITLE_LINES = 1000
_AMOUNT = re.compile(r"[-+]?[0-9]{1,18}(\.[0-9]{1,18})?")


def write_cards(game: Game, hands: Sequence[str], board: str, round_: int) -> str:
    """Hole cards by seat, empty where hidden, and the board as far as a round."""
    ends = [2 * size for size in game.board_sizes[: round_ + 1]]
    deals = [board[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    return "|".join(hands) + "/".join(deals)


def read_cards(game: Game, text: str, round_: int) -> tuple[list[list[int]], list[int]]:
    """The inverse, as card ids."""
    first, *later = text.split("/")
    hands, deals = [parse_cards(hand) for hand in first.split("|")], [*map(parse_cards, later)]
    own = len(hands[-1]) - game.board_cards[0]  # a first round's board runs on from the last hand
    deals.insert(0, hands[-1][own:])
    del hands[-1][own:]
    cards = [card for part in [*hands, *deals] for card in part]
    if (
        len(hands) != game.seats
        or any(len(hand) not in (0, game.hole_cards) for hand in hands)
        or tuple(map(len, deals)) != game.deals(round_)
        or len(game.deck().card_set.intersection(cards)) < len(cards)
    ):
        raise HulheError(f"the cards {text[:80]!r} cannot be dealt in {game.name} at that point")
    return hands, [card for deal in deals for card in deal]


def shown_name(name: str) -> str:
    """A player's name as results give it: on one line, with no control codes, and never empty."""
    return printable(name)[:_LONGEST_NAME].strip() or "bot"


def log_name(name: str) -> str:
    """A name with no character that a log uses to part its fields, or that a terminal obeys."""
    return printable(re.sub(r"[\s|\ufeff]", "_", composed(name)).replace(":", ".")) or "_"


class LogNames:
    """Gives each player one `log_name` throughout a log, numbered if another has it already."""

    def __init__(self) -> None:
        self._given: dict[str, str] = {}
        self._taken: set[str] = set()

    def of(self, players: Sequence[str]) -> list[str]:
        """The names to write for one hand's players.

        >>> LogNames().of(["a b", "a_b"])
        ['a_b_2', 'a_b']
        """
        new = [player for player in players if player not in self._given]
        for player in sorted(new, key=lambda player: log_name(player) != player):
            safe = log_name(player)
            choices = chain([safe], (f"{safe}_{number}" for number in count(2)))
            self._given[player] = next(name for name in choices if name not in self._taken)
            self._taken.add(self._given[player])
        return [self._given[player] for player in players]


def _chips(amounts: Sequence[float | Money]) -> str:
    return "|".join(f"{amount + 0:.6f}".rstrip("0").rstrip(".") for amount in amounts)


def state_line(
    number: int, history: str, cards: str, winnings: Sequence[float | Money], names: Sequence[str]
) -> str:
    """One hand of a log. Lists are by seat."""
    return f"STATE:{number}:{history}:{cards}:{_chips(winnings)}:{'|'.join(names)}\n"


def score_line(totals: Sequence[float | Money], names: Sequence[str]) -> str:
    """A log's last line."""
    return f"SCORE:{_chips(totals)}:{'|'.join(names)}\n"


def header_lines(path: Path, game: Game, hands: int, seed: int) -> str:
    """The ACPC dealer's first line, and then the rules unless the game is a built-in one."""
    title, game_name = (log_name(shown_name(name)) for name in (path.stem, game.name))
    line = f"# name/game/hands/seed {title} {game_name} {hands} {seed}\n"
    return line if GAMES.get(game.name) == game else line + rules_line(game)


def rules_line(game: Game) -> str:
    """The comment that states a game in full."""
    name = log_name(shown_name(game.name))
    rules = {"name": name, "ranking": game.ranking, "definition": format_definition(game)}
    return f"# hulhe-game {_RULES_VERSION} {json.dumps(rules)}\n"


class Header(NamedTuple):
    """What a log says of itself. Each part is None where the log does not say."""

    game: Game | None = None
    seed: int | None = None

    def after(self, line: str, name: Path | str) -> "Header":
        """What the log called `name` has said once it has one more line.

        Raises:
            HulheError: If the line states rules, but they are damaged or in a newer format.
        """
        if title := _TITLE.fullmatch(line):
            return Header(GAMES.get(title["game"]), int(title["seed"]))
        if stated := _RULES.fullmatch(line):
            return self._replace(game=_stated_game(name, int(stated["version"]), stated["rules"]))
        return self

    def excludes(self, game: Game) -> bool:
        """Whether the log says that it is of other rules than these, at a table of any size."""
        if self.game is None:
            return False
        with suppress(HulheError):  # the game cannot be dealt to so many
            return self.game != game.for_seats(self.game.seats)
        return True


def read_header(path: Path) -> Header:
    """The header of a log. Any other file, and a pipe, which can be read only once, has none."""
    lines: list[str] = []
    if is_file(path):
        with suppress(HulheError):  # whoever reads the hands will say what is wrong
            lines.extend(islice(read_lines(path, "match log", LINE_LIMIT), _HEADER_LINES))
    header = Header()
    for line in lines:
        if line and not line.startswith(("#", ";")) and header != Header():
            break
        header = header.after(line, path)
    return header


def game_of_log(path: Path) -> Game | None:
    """The game of a log that hulhe wrote, or None for any other file.

    Raises:
        HulheError: If the log states its rules, but they are damaged or in a newer format.
    """
    return read_header(path).game


def game_of_logs(paths: Iterable[Path]) -> Game:
    """The game that all of some files state, or else hold'em."""
    stated = map(game_of_log, paths)
    first = next(stated, None)
    return first if first and all(game == first for game in stated) else GAMES["holdem"]


def _stated_game(path: Path | str, version: int, text: str) -> Game:
    if version > _RULES_VERSION:
        raise HulheError(f"{path} states its game in a newer format. Upgrade hulhe, or give it.")
    try:
        rules = json.loads(text)
        name = shown_name(rules["name"])
        return parse_definition(rules["definition"], name, rules["ranking"], any_seats=True)
    except (HulheError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise HulheError(f"The line of {path} that states its game is damaged. Give it.") from None


class LoggedHand(NamedTuple):
    """Lists are by seat."""

    line: int
    betting_state: BettingState
    hands: list[list[int]]
    board: list[int]
    winnings: list[Money]
    names: list[str]


def hand_lines(lines: Iterable[str]) -> Iterator[tuple[int, str, Header]]:
    """The lines of a log that should be hands, each with its number from 1 and the header above it.

    Comments, the score, the dealer's traffic and a title above all those are passed over.
    """
    title: list[tuple[int, str, Header]] = []
    started, header = False, Header()
    for number, line in enumerate(lines, 1):
        if not line or line[0] in "#;":
            with suppress(HulheError):  # the caller has given the game, so it need not be stated
                header = header.after(line, "")
            continue
        known = LOG_LINE.match(line)
        if not started:
            is_damaged_hand = line.count(":") > 2 and line.count("|") > 1
            if not (known or is_damaged_hand) and len(title) < _MOST_TITLE_LINES:
                title.append((number, line, header))
                continue
            started = True
        if not known or line[:5].upper() == "STATE":
            yield number, _COMMENT.sub("", line), header
        elif line[:5].upper() == "SCORE":  # another log may be joined on
            header = Header()
    if not started:  # then it was no title
        yield from title


def read_log(path: Path, game: Game) -> Iterator[LoggedHand]:
    """A log's hands, each with every player's cards.

    Raises:
        HulheError: The file cannot be read, or a line is not a whole hand of the game.
    """
    for number, line, header in hand_lines(read_lines(path, "match log", LINE_LIMIT)):
        try:
            if header.game and header.excludes(game):
                raise HulheError(f"the log's game is {header.game.name}, which is not {game.name}")
            if not all((hand := read_state_line(game, number, line)).hands):
                raise HulheError("a player's cards are missing")
        except HulheError as error:
            raise HulheError(Skipped.because(f"{path}, line {number}", error).message) from None
        yield hand


def read_state_line(game: Game, number: int, line: str) -> LoggedHand:
    """One hand, checked against a game's betting and deck at the line's table size."""
    fields = [field.strip() for field in composed(line).split(":")]
    if fields[0].upper() != "STATE" or len(fields) != 6:
        raise HulheError(f"{line[:60]!r} is not STATE:hand:betting:cards:chips:names")
    betting, cards = fields[2:4]
    chips, names = ([part.strip() for part in field.split("|")] for field in fields[4:])
    if not len(chips) == len(names) == len(set(names)) or not all(map(_AMOUNT.fullmatch, chips)):
        raise HulheError(
            "each seat needs its chips and a name of its own, "
            f"but they are {fields[4][:60]!r} and {fields[5][:60]!r}"
        )
    table = game.for_seats(len(names))
    betting_state = replay(table, betting.lower())[-1]
    if betting_state.seat != NOBODY:
        raise HulheError(f"the betting {betting[:80]!r} does not finish a hand of {game.name}")
    winnings = [Decimal(amount) if "." in amount else int(amount) for amount in chips]
    return LoggedHand(
        number, betting_state, *read_cards(table, cards, betting_state.round), winnings, names
    )
