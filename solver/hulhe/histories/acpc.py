"""The ACPC dealer's notation for cards, and its logs."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from hulhe.cards.notation import format_cards, parse_cards
from hulhe.game.dealing import NOBODY, Stand, replay
from hulhe.game.rules import Game
from hulhe.runtime.errors import HulheError
from hulhe.runtime.files import read_lines

LINE_LIMIT = 4096


def write_cards(game: Game, hands: Sequence[str], board: str, round_: int) -> str:
    """Hole cards by seat, empty where hidden, and the board as far as a round."""
    ends = [2 * size for size in game.board_sizes[: round_ + 1]]
    deals = [board[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    return "|".join(hands) + "/".join(deals)


def read_cards(game: Game, text: str, round_: int) -> tuple[list[list[int]], list[int]]:
    """The inverse, as card ids."""
    first, *later = text.split("/")
    hands, deals = [parse_cards(one) for one in first.split("|")], [*map(parse_cards, later)]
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


def log_name(name: str) -> str:
    """A name with no character that a log uses to part its fields."""
    return re.sub(r"[\s|]", "_", name).replace(":", ".")


def _chips(amounts: Sequence[float]) -> str:
    return "|".join(f"{amount + 0:.6f}".rstrip("0").rstrip(".") for amount in amounts)


def state_line(
    number: int, history: str, cards: str, winnings: Sequence[float], names: Sequence[str]
) -> str:
    """One hand of a log. Lists are by seat."""
    return f"STATE:{number}:{history}:{cards}:{_chips(winnings)}:{'|'.join(names)}\n"


def score_line(totals: Sequence[float], names: Sequence[str]) -> str:
    """A log's last line."""
    return f"SCORE:{_chips(totals)}:{'|'.join(names)}\n"


class LoggedHand(NamedTuple):
    """Lists are by seat."""

    line: int
    stand: Stand
    hands: list[list[int]]
    board: list[int]
    winnings: list[float]
    names: list[str]


def read_log(path: Path, game: Game) -> Iterator[LoggedHand]:
    """A log's hands, each checked against a game's betting and deck, at the log's table size."""
    table: Game | None = None
    for number, line in enumerate(read_lines(path, "match log", LINE_LIMIT), 1):
        fields = [field.strip() for field in line.split(":")]
        if not line or line.startswith(("#", ";")) or fields[0].upper() == "SCORE":
            continue
        try:
            if fields[0].upper() != "STATE" or len(fields) != 6:
                raise HulheError(f"{line[:60]!r} is not STATE:hand:betting:cards:chips:names")
            table = table or game.for_seats(fields[5].count("|") + 1)
            yield _hand(table, number, *fields[2:])
        except HulheError as error:
            raise HulheError(f"{path}, line {number}: {str(error).rstrip('.')}.") from None


def _hand(game: Game, line: int, betting: str, cards: str, chips: str, names: str) -> LoggedHand:
    stand = replay(game, betting.lower())[-1]
    if stand.seat != NOBODY:
        raise HulheError(f"the betting {betting[:80]!r} does not finish a hand of {game.name}")
    hands, board = read_cards(game, cards, stand.round)
    players = [name.strip() for name in names.split("|")]
    try:
        winnings = [float(amount) for amount in chips.split("|")]
    except ValueError:
        winnings = []
    if not len(winnings) == len(players) == len({*players}) == game.seats or not all(hands):
        shown = "|".join(map(format_cards, hands))
        raise HulheError(
            f"each of the {game.seats} seats needs its cards, chips and a name of its own, "
            f"but they are {shown!r}, {chips[:60]!r} and {names[:60]!r}"
        )
    return LoggedHand(line, stand, hands, board, winnings, players)
