"""A limit poker game. Only the dealer takes one with more than two seats."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from decimal import Decimal
from functools import cached_property
from math import comb
from numbers import Real
from typing import Any

import numpy as np

from hulhe.cards.deck import Deck, deck_of
from hulhe.game.betting import Betting, Round
from hulhe.runtime.errors import HulheError, unknown, whole_number

MAX_CAP = 8
MAX_SEATS = 10
MAX_ROUNDS = 4
MAX_SHOWDOWN_CARDS = 7
MAX_CHIPS = 10**9
RANKINGS = ("standard", "three-card")


@dataclass(frozen=True)
class Game:
    """The rules of a limit game. Seats are ACPC positions, counted from 0.

    Args:
        blinds: By seat, the chips posted before the deal. Equal ones are antes.
        raise_sizes: By round, the chips that a bet or a raise adds.
        first_seats: By round, the seat that acts first.
        caps: By round, the most bets and raises, not counting a blind.
        suits: From 1 to 4.
        ranks: From 1 to 13. A short deck keeps the highest.
        hole_cards: Private cards for each player: 1 or 2.
        board_cards: By round, the public cards dealt.
        ranking: `standard`, or `three-card` as in Rhode Island hold'em.
        name: What to call it. Two games with the same rules are equal whatever their names.

    Raises:
        HulheError: If a value is out of range, or the deck is too small.

    >>> Game.load("leduc").replace(ranks=13, caps=[4, 4], name="wide")
    <Game wide: 13 ranks, 2 suits, 1 hole, board [0, 1], blinds [1, 1], bets [2, 4], caps [4, 4]>
    """

    blinds: tuple[int, ...]
    raise_sizes: tuple[int, ...]
    first_seats: tuple[int, ...]
    caps: tuple[int, ...]
    suits: int
    ranks: int
    hole_cards: int
    board_cards: tuple[int, ...]
    ranking: str = "standard"
    name: str = field(default="custom", compare=False)

    def __post_init__(self) -> None:
        for key, called, least, most in (
            ("suits", "numSuits", 1, 4),
            ("ranks", "numRanks", 1, 13),
            ("hole_cards", "numHoleCards", 1, 2),
        ):
            vars(self)[key] = whole_number(called, getattr(self, key), least, most)
        for key, called, most in (
            ("blinds", "blind", MAX_CHIPS),
            ("raise_sizes", "raiseSize", MAX_CHIPS),
            ("caps", "maxRaises", MAX_CAP),
            ("board_cards", "numBoardCards", MAX_SHOWDOWN_CARDS - 1),
        ):
            vars(self)[key] = tuple(whole_number(called, n, 0, most) for n in self._listed(key))
        whole_number("The number of blinds", self.seats, 2, MAX_SEATS)
        whole_number("The number of rounds", self.rounds, 1, MAX_ROUNDS)
        seats = [whole_number("first_seats", seat, -1) for seat in self._listed("first_seats")]
        for seat in seats:
            whole_number("firstPlayer, which is a first seat plus 1,", seat + 1, 1, self.seats)
        vars(self)["first_seats"] = tuple(seats)
        for key in ("raise_sizes", "first_seats", "board_cards"):
            if len(getattr(self, key)) != self.rounds:
                raise HulheError(
                    f"{key} is {list(getattr(self, key))}, but caps gives {self.rounds} rounds. "
                    "Give each of them one number for each round."
                )
        if not isinstance(self.name, str) or not isinstance(self.ranking, str):
            raise HulheError(f"name and ranking are {self.name!r} and {self.ranking!r}. Give text.")
        if self.big_blind == 0:
            raise HulheError("Both blinds are 0, so nothing is at stake. Give a blind or an ante.")
        if any(cap and not size for cap, size in zip(self.caps, self.raise_sizes, strict=True)):
            raise HulheError("A round allows raises, but its raiseSize is 0. Give it a size.")
        shown = self.hole_cards + sum(self.board_cards)
        if shown > MAX_SHOWDOWN_CARDS:
            raise HulheError(
                f"A showdown would have {shown} cards, but hulhe ranks at most "
                f"{MAX_SHOWDOWN_CARDS}. Deal fewer board cards."
            )
        if self.cards_dealt > self.suits * self.ranks:
            raise HulheError(
                f"A hand takes {self.cards_dealt} cards at {self.seats} seats, but the deck has "
                f"only {self.suits * self.ranks}. Add ranks or suits."
            )
        if self.ranking not in RANKINGS or (self.three_card and shown != 3):
            raise HulheError(f"The ranking {self.ranking!r} cannot rank hands of {shown} cards.")

    def _listed(self, key: str) -> list[Any]:
        values = getattr(self, key)
        if isinstance(values, str | bytes) or not isinstance(values, Iterable):
            raise HulheError(f"{key} is {values!r}, but it must be a list of whole numbers.")
        return list(values)

    def __repr__(self) -> str:
        return (
            f"<Game {self.name}: {self.ranks} ranks, {self.suits} suits, {self.hole_cards} hole, "
            f"board {list(self.board_cards)}, blinds {list(self.blinds)}, "
            f"bets {list(self.raise_sizes)}, caps {list(self.caps)}>"
        )

    @staticmethod
    def load(game: str | os.PathLike[str] = "holdem") -> "Game":
        """Find a game.

        Args:
            game: A name from `hulhe list`, or the path of an ACPC game definition.

        Returns:
            Its rules.

        Raises:
            HulheError: If there is no such game, or it is not a limit game for two.
        """
        from hulhe.game.catalog import load_game  # the catalog is made of this class

        return load_game(game)

    def replace(self, **changes: Any) -> "Game":
        """A copy with other rules.

        Args:
            **changes: Any of the constructor's arguments. With no `name`, it is `custom`.

        Returns:
            The new game.

        Raises:
            HulheError: If an argument is unknown, or the new rules are not valid.
        """
        known = [rule.name for rule in fields(self)]
        if strays := [key for key in changes if key not in known]:
            raise unknown("rule of a game", strays[0], known)
        return replace(self, **{"name": "custom", **changes})

    @property
    def rounds(self) -> int:
        """The number of betting rounds."""
        return len(self.caps)

    @property
    def seats(self) -> int:
        """The number of players."""
        return len(self.blinds)

    @property
    def cards_dealt(self) -> int:
        """All hole cards and the whole board."""
        return self.seats * self.hole_cards + sum(self.board_cards)

    def for_seats(self, seats: int) -> "Game":
        """This game at a larger table: antes for all, or blinds in seats 0 and 1 as in ACPC's."""
        if seats == self.seats:
            return self
        if self.seats != 2:
            raise HulheError(f"{self.name} has {self.seats} seats, not {seats}.")
        whole_number("The number of players at a table", seats, 2, MAX_SEATS)
        if len(set(self.blinds)) == 1:
            return replace(self, blinds=self.blinds[:1] * seats)
        blinds = (*sorted(self.blinds), *[0] * (seats - 2))
        return replace(self, blinds=blinds, first_seats=(2, *[0] * (self.rounds - 1)))

    @property
    def big_blind(self) -> int:
        """The chips that mbb/g divides by: the larger blind, or the ante."""
        return max(self.blinds)

    @property
    def three_card(self) -> bool:
        """Whether hands rank as in Rhode Island hold'em."""
        return self.ranking == "three-card"

    def deck(self, symmetric: bool = True) -> Deck:
        """The cards and hands; with `symmetric` false, suits are told apart."""
        return deck_of(self.ranks, self.suits, self.hole_cards, symmetric)

    def deals(self, round_: int) -> tuple[int, ...]:
        """Board cards dealt in each round, up to and including this one."""
        return self.board_cards[: round_ + 1]

    def board_size(self, round_: int) -> int:
        """Cards on the board during a round."""
        return sum(self.deals(round_))

    @cached_property
    def board_sizes(self) -> tuple[int, ...]:
        """The number of cards on the board, by round."""
        return tuple(map(self.board_size, range(self.rounds)))

    def ways_to_deal(self, round_: int) -> int:
        """Ways to deal a round's board cards, given both hands and the earlier board."""
        left = self.suits * self.ranks - 2 * self.hole_cards - self.board_size(round_ - 1)
        return comb(left, self.board_cards[round_])

    @property
    def hand_pairs(self) -> int:
        """Ways to deal both private hands."""
        cards = self.suits * self.ranks
        return comb(cards, self.hole_cards) * comb(cards - self.hole_cards, self.hole_cards)

    def round_name(self, round_: int) -> str:
        """What players call a round."""
        if self.board_cards == (0, 3, 1, 1)[: self.rounds] and self.rounds > 1:
            return ("pre-flop", "flop", "turn", "river")[round_]
        return f"round {round_ + 1}"

    def to_mbb(self, chips: float) -> float:
        """Convert a win rate from chips a hand to thousandths of a big blind a game.

        Raises:
            HulheError: If `chips` is not a number.

        >>> Game.load("holdem").to_mbb(-7.5)
        -750.0
        """
        if not isinstance(chips, Real | Decimal | np.ndarray):
            raise HulheError(f"chips is {chips!r}, but it must be a number.")
        return 1000 * chips / self.big_blind

    @cached_property
    def betting(self) -> Betting:
        """The betting tree."""
        rules = zip(self.first_seats, self.raise_sizes, self.caps, strict=True)
        blinds = [self.blinds] + [(0, 0)] * (self.rounds - 1)
        return Betting(
            tuple(Round(*rule, posted) for rule, posted in zip(rules, blinds, strict=True))
        )
