"""A limit poker game. Only the dealer takes one with more than two seats."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import comb

from hulhe.cards.deck import Deck, deck_of
from hulhe.game.betting import Betting, Round
from hulhe.runtime.errors import HulheError, whole_number

MAX_CAP = 8
MAX_SEATS = 10
MAX_SHOWDOWN_CARDS = 7
MAX_CHIPS = 10**9
RANKINGS = ("standard", "three-card")


@dataclass(frozen=True)
class Game:
    """The rules of a game. Seats are ACPC positions, counted from 0; lists are by round."""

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
        whole_number("numSuits", self.suits, 1, 4)
        whole_number("numRanks", self.ranks, 1, 13)
        whole_number("numHoleCards", self.hole_cards, 1, 2)
        for name, values, least, most in (
            ("blind", self.blinds, 0, MAX_CHIPS),
            ("raiseSize", self.raise_sizes, 0, MAX_CHIPS),
            ("firstPlayer", [seat + 1 for seat in self.first_seats], 1, self.seats),
            ("maxRaises", self.caps, 0, MAX_CAP),
            ("numBoardCards", self.board_cards, 0, MAX_SHOWDOWN_CARDS - 1),
        ):
            for value in values:
                whole_number(name, value, least, most)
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
        """The same, by round."""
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
        """Chips a hand, in thousandths of a big blind a game."""
        return 1000 * chips / self.big_blind

    @cached_property
    def betting(self) -> Betting:
        """The betting tree."""
        rules = zip(self.first_seats, self.raise_sizes, self.caps, strict=True)
        blinds = [self.blinds] + [(0, 0)] * (self.rounds - 1)
        return Betting(
            tuple(Round(*rule, posted) for rule, posted in zip(rules, blinds, strict=True))
        )
