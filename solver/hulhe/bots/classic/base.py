"""What the classic bots share."""

from collections.abc import Sequence

import numpy as np

from hulhe.game.bot import Reply, View
from hulhe.game.rules import Game
from hulhe.opponents.contexts import Moment, moments_in
from hulhe.opponents.model import require_holdem


class Classic:
    """A hold'em bot with its own dice. It raises where it would like to, or else calls."""

    def __init__(self, game: Game, seed: int) -> None:
        require_holdem(game, "A classic bot")
        self.dice = np.random.default_rng(seed)

    def act(self, view: View) -> Reply:
        wanted = self.choose(view, moments_in(view.game, view.history))
        return wanted if wanted in view.legal else "call"

    def choose(self, view: View, moments: Sequence[Moment]) -> str:
        """Its wish at the last of a hand's moments. A fold with nothing owed becomes a check."""
        raise NotImplementedError


def board_in(view: View, round_: int) -> str:
    """The board as it was in a round."""
    return view.board[: 2 * view.game.board_sizes[round_]]


def rivals(view: View) -> list[int]:
    """The other seats that have not folded."""
    return [seat for seat, out in enumerate(view.folded) if not out and seat != view.seat]


def offset(view: View, seat: int) -> int:
    """How far round the table a seat is, which names a player: players keep their order."""
    return (seat - view.seat) % len(view.paid)


def position(moment: Moment) -> str:
    """Before the flop: "late" is the dealer, and at a full table the seat before it too."""
    if moment.seats == 2:
        return "late"
    behind = moment.seats - 1 - moment.seat
    if moment.seat < 2:  # the blinds have paid already, and act last
        return "middle"
    return "late" if behind < 1 + (moment.seats > 6) else "middle" if behind < 4 else "early"
