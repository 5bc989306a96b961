"""What the classic bots share."""

from collections.abc import Sequence

import numpy as np

from hulhe.game.bot import Reply, View
from hulhe.game.rules import Game
from hulhe.opponents.contexts import DecisionContext, contexts_in
from hulhe.opponents.model import require_holdem


class Classic:
    """A hold'em bot with a seed of its own. It raises where it would like to, or else calls."""

    def __init__(self, game: Game, seed: int) -> None:
        require_holdem(game, "A classic bot")
        self.rng = np.random.default_rng(seed)

    def act(self, view: View) -> Reply:
        wanted = self.choose(view, contexts_in(view.game, view.history))
        return wanted if wanted in view.legal else "call"

    def choose(self, view: View, contexts: Sequence[DecisionContext]) -> str:
        """Its wish at the last of a hand's decisions. A fold with nothing owed becomes a check."""
        raise NotImplementedError


def board_in(view: View, round_: int) -> str:
    """The board as it was in a round."""
    return view.board[: 2 * view.game.board_sizes[round_]]


def opponents(view: View) -> list[int]:
    """The other seats that have not folded."""
    return [seat for seat, out in enumerate(view.folded) if not out and seat != view.seat]


def offset(view: View, seat: int) -> int:
    """How far round the table a seat is, which names a player: players keep their order."""
    return (seat - view.seat) % len(view.paid)


def position(context: DecisionContext) -> str:
    """Before the flop: "late" is the dealer, and at a full table the seat before it too."""
    if context.seats == 2:
        return "late"
    behind = context.seats - 1 - context.seat
    if context.seat < 2:  # the blinds have paid already, and act last
        return "middle"
    return "late" if behind < 1 + (context.seats > 6) else "middle" if behind < 4 else "early"
