"""One recorded hand, whatever wrote it."""

import unicodedata
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from hulhe.cards.notation import format_cards, parse_cards
from hulhe.runtime.errors import HulheError
from hulhe.storage.text import printable

Money: TypeAlias = int | Decimal

#: The kinds of action that a player chooses. The others are "ante", "blind" and "leave".
DECISIONS = ("fold", "check", "call", "bet", "raise")
#: The most characters in one hand.
RECORD_LIMIT = 1_000_000
#: The largest share of a pot that passes for a rake which the record does not state.
MOST_RAKE = Decimal("0.1")


class Action(NamedTuple):
    """One thing that a player did.

    Attributes:
        round: The betting round, from 0.
        seat: The player's place in the hand's tuples.
        kind: "fold", "check", "call", "bet" or "raise"; "blind"; "ante", for any forced bet that
            does not count towards a call; or "leave", for a player who left during the hand.
        chips: What it adds to the pot.
    """

    round: int
    seat: int
    kind: str
    chips: Money


class Hand(NamedTuple):
    """One recorded hand. Money is in the record's own currency or chips, as an int or a Decimal.

    Tuples are by seat, in the order in which the players act after the first round.

    Attributes:
        source: Its file and line.
        time: As the file gives it, if it does.
        players: Their names.
        stacks: Before the hand, if all are known.
        hands: Such as "AhKh", or "" where the cards were never seen.
        board: Such as "2c7dJs".
        big_blind: What win rates are divided by.
        bet_sizes: By round.
        actions: In order, each with its `round`, `seat`, `kind` and `chips`.
        winnings: Net, after any rake.
    """

    source: str
    time: datetime | None
    players: tuple[str, ...]
    stacks: tuple[Money, ...] | None
    hands: tuple[str, ...]
    board: str
    big_blind: Money
    bet_sizes: tuple[Money, ...]
    actions: tuple[Action, ...]
    winnings: tuple[Money, ...]


class Skipped(NamedTuple):
    """A hand that was not read.

    Attributes:
        source: Its file and line.
        reason: Why it was left out.
        broken: False if it is only of another game.
    """

    source: str
    reason: str
    broken: bool = True

    @classmethod
    def because(cls, source: str, error: Exception | str) -> "Skipped":
        """A broken hand, with an error's message as its reason."""
        return cls(source, str(error).rstrip("."))

    @property
    def message(self) -> str:
        """The place and the reason, as one line that is safe to print."""
        stop = "" if self.reason.endswith("?") else "."
        return printable(f"{self.source}: {self.reason}{stop}")


def composed(name: str) -> str:
    r"""A player's name in the one Unicode form that records use, however its accents were typed.

    >>> composed("Jose\u0301") == "Jos\xe9"
    True
    """
    return unicodedata.normalize("NFC", name)


def holdem_bets(small_bet: Money, big_bet: Money) -> tuple[Money, ...]:
    """`Hand.bet_sizes` for hold'em."""
    return (small_bet, small_bet, big_bet, big_bet)


def checked_cards(hands: Sequence[str], board: str) -> tuple[tuple[str, ...], str]:
    """Hold'em cards in the usual spelling. A hand that is only partly known is left blank.

    Raises:
        HulheError: A card is misspelt or repeated, or a hand or the board has too many.
    """
    held, shown = [parse_cards(hand) for hand in hands], parse_cards(board)
    every = [card for cards in (*held, shown) for card in cards]
    if len(set(every)) < len(every) or len(shown) in (1, 2) or len(shown) > 5:
        raise HulheError(f"the cards {format_cards(every)} repeat, or do not make a board")
    if any(len(cards) > 2 for cards in held):
        raise HulheError("a player has more than two cards")
    known = tuple(format_cards(cards) if len(cards) == 2 else "" for cards in held)
    return known, format_cards(shown)
