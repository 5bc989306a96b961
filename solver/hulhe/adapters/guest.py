"""One of our bots in a library that never shows a player how its hand ended."""

import warnings

from hulhe.bots.entrant import BotLike, Seated, enter
from hulhe.game.bot import View
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers
from hulhe.runtime.progress import silent


class Guest:
    """Numbers the hands, and warns if a bot that learns is told of none.

    `remedy` is the call by which the user can report a finished hand.
    """

    def __init__(self, bot: BotLike, game: Game, seed: int, remedy: str) -> None:
        entrant = enter(bot, game)
        self._player = Seated(entrant, seed)
        with Workers() as workers:
            entrant.prepare(workers, silent)
        self._remedy, self._finished, self._may_warn = remedy, 0, entrant.learns
        self._first_cards: dict[int, str] = {}

    def decide(self, view: View) -> str:
        """The name of its action."""
        # New cards in the same seat mean a new hand.
        if self._may_warn and self._first_cards.setdefault(view.seat, view.hand) != view.hand:
            self._may_warn = False
            warnings.warn(
                f"{self._player.name} learns from finished hands, but has been told of none, so it "
                f"will never learn. Call {self._remedy} after each hand.",
                stacklevel=3,
            )
        return self._player.decide(view._replace(number=self._finished))

    def tell(self, view: View | None) -> None:
        """Show it a finished hand. None stands for one that our rules cannot describe."""
        number, self._may_warn = self._finished, False
        self._finished += 1
        if view is not None:
            self._player.tell(view._replace(number=number))
