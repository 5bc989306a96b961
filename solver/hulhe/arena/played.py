"""A run of hands that have been dealt, or played."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from hulhe.game.rng import deal, key_of
from hulhe.game.rules import Game
from hulhe.runtime.arrays import Array

_CARDS, _CHOICES, _BOTS = range(3)


@dataclass(frozen=True)
class MatchJob:
    """One job: some hands of one match. In duplicate, each deal is played once from every seat."""

    players: tuple[int, ...]
    seed: int
    repeat: int
    numbers: range
    duplicate: bool

    def deal(self, game: Game) -> tuple[Array, Array, Array]:
        """[hand, seat, card] hole cards, [hand, card] boards and [hand, player] seats."""
        numbers = np.arange(self.numbers.start, self.numbers.stop)
        deals = numbers // game.seats if self.duplicate else numbers
        # The instance on each side of a duplicate must itself move round the table.
        turn = numbers + deals if self.duplicate else numbers
        seats = (turn[:, None] + np.arange(game.seats)) % game.seats
        return *deal(game, key_of(self.seed, self.repeat, _CARDS), deals), seats

    @property
    def choice_key(self) -> int:
        """For drawing actions from probabilities."""
        return key_of(self.seed, self.repeat, _CHOICES)

    def bot_seed(self, player: int, side: int) -> int:
        """For one instance of a bot."""
        return key_of(self.seed, self.repeat, _BOTS, self.numbers.start, player, side) >> 30


@dataclass(frozen=True)
class Played:
    """Finished hands. Board cards past the end of a hand's betting mean nothing."""

    holes: Array  #: [hand, seat, card]
    boards: Array  #: [hand, card]
    seats: Array  #: [hand, player]
    histories: Array  #: [hand] text
    winnings: Array  #: [hand, seat] chips

    def __len__(self) -> int:
        return len(self.holes)

    def part(self, hands: slice | Array) -> Self:
        """Some of the hands."""
        return replace(
            self, **{part.name: getattr(self, part.name)[hands] for part in fields(self)}
        )

    def by_player(self, by_seat: Array) -> Array:
        """[hand, seat] amounts as [hand, player]."""
        return np.asarray(
            by_seat.take(self.seats + by_seat.shape[1] * np.arange(len(self))[:, None])
        )
