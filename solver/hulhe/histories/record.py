"""One recorded hand, whatever wrote it."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from hulhe.cards.notation import format_cards, parse_cards
from hulhe.runtime.errors import HulheError

Money: TypeAlias = int | Decimal

#: The kinds of action that a player chooses. The others are "ante", "blind" and "leave".
DECISIONS = ("fold", "check", "call", "bet", "raise")
RECORD_LIMIT = 1_000_000


class Action(NamedTuple):
    """An "ante" is any forced bet that does not count towards a call."""

    round: int
    seat: int
    kind: str
    chips: Money  #: what it adds to the pot


class Hand(NamedTuple):
    """Tuples are by seat, in the order in which the players act after the first round."""

    source: str  #: its file and line
    time: datetime | None  #: as the file gives it
    players: tuple[str, ...]
    stacks: tuple[Money, ...] | None
    hands: tuple[str, ...]  #: such as "AhKh"; "" where they were never seen
    board: str
    big_blind: Money
    bet_sizes: tuple[Money, ...]  #: by round
    actions: tuple[Action, ...]
    winnings: tuple[Money, ...]  #: net, after any rake


class Skipped(NamedTuple):
    """A hand of another game, or one that is `broken`."""

    source: str
    reason: str
    broken: bool = True


def holdem_bets(small_bet: Money, big_bet: Money) -> tuple[Money, ...]:
    """`Hand.bet_sizes` for hold'em."""
    return (small_bet, small_bet, big_bet, big_bet)


def checked_cards(hands: Sequence[str], board: str) -> tuple[tuple[str, ...], str]:
    """Hold'em cards in the usual spelling. A hand that is only partly known is left blank."""
    held, shown = [parse_cards(hand) for hand in hands], parse_cards(board)
    every = [card for cards in (*held, shown) for card in cards]
    if len(set(every)) < len(every) or len(shown) in (1, 2) or len(shown) > 5:
        raise HulheError(f"the cards {format_cards(every)} repeat, or do not make a board")
    if any(len(cards) > 2 for cards in held):
        raise HulheError("a player has more than two cards")
    return tuple(format_cards(cards) * (len(cards) == 2) for cards in held), format_cards(shown)
