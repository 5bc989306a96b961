"""The ACPC dealer's notation for cards, and its logs."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from hulhe.cards.notation import parse_cards
from hulhe.game.dealing import NOBODY, BettingState, replay
from hulhe.game.rules import Game
from hulhe.histories.record import Money
from hulhe.runtime.errors import HulheError
from hulhe.storage.text import read_lines

LINE_LIMIT = 4096

_AMOUNT = re.compile(r"[-+]?[0-9]{1,18}(\.[0-9]{1,18})?")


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


class LoggedHand(NamedTuple):
    """Lists are by seat."""

    line: int
    betting_state: BettingState
    hands: list[list[int]]
    board: list[int]
    winnings: list[Money]
    names: list[str]


def read_log(path: Path, game: Game) -> Iterator[LoggedHand]:
    """A log's hands, each with every player's cards."""
    for number, line in enumerate(read_lines(path, "match log", LINE_LIMIT), 1):
        if not line or line.startswith(("#", ";")) or line.upper().startswith("SCORE"):
            continue
        try:
            if not all((hand := read_state_line(game, number, line)).hands):
                raise HulheError("a player's cards are missing")
        except HulheError as error:
            raise HulheError(f"{path}, line {number}: {str(error).rstrip('.')}.") from None
        yield hand


def read_state_line(game: Game, number: int, line: str) -> LoggedHand:
    """One hand, checked against a game's betting and deck at the line's table size."""
    fields = [field.strip() for field in line.split(":")]
    if fields[0].upper() != "STATE" or len(fields) != 6:
        raise HulheError(f"{line[:60]!r} is not STATE:hand:betting:cards:chips:names")
    betting, cards = fields[2:4]
    chips, names = ([one.strip() for one in field.split("|")] for field in fields[4:])
    if not len(chips) == len(names) == len(set(names)) or not all(map(_AMOUNT.fullmatch, chips)):
        raise HulheError(
            "each seat needs its chips and a name of its own, "
            f"but they are {fields[4][:60]!r} and {fields[5][:60]!r}"
        )
    table = game.for_seats(len(names))
    betting_state = replay(table, betting.lower())[-1]
    if betting_state.seat != NOBODY:
        raise HulheError(f"the betting {betting[:80]!r} does not finish a hand of {game.name}")
    winnings = [Decimal(one) if "." in one else int(one) for one in chips]
    return LoggedHand(
        number, betting_state, *read_cards(table, cards, betting_state.round), winnings, names
    )
