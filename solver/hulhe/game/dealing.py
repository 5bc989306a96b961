"""One hand at a table of two to ten seats: whose turn it is, what is legal, and who wins what."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Self

from hulhe.game.betting import ACTION_NAMES, ACTIONS
from hulhe.game.rules import Game
from hulhe.runtime.errors import HulheError

NOBODY = -1


class BettingState:
    """Where the betting stands. It holds no cards, and never changes."""

    def __init__(
        self,
        game: Game,
        history: str,
        paid: tuple[int, ...],
        folded: tuple[bool, ...],
        seat: int,
        raises: int,
        waiting: int,
    ) -> None:
        self.game, self.history, self.paid, self.folded = game, history, paid, folded
        self.round, self.raises = history.count("/"), raises
        self.seat = seat  #: who is to act; NOBODY once the hand is over
        self.waiting = waiting  #: how many must still act before the round ends
        self.board_size = game.board_sizes[self.round]
        self._left = [seat for seat, out in enumerate(folded) if not out]
        self.legal: tuple[str, ...] = ()
        if seat != NOBODY:
            allowed = (paid[seat] < max(paid), True, raises < game.caps[self.round])
            self.legal = tuple(name for name, on in zip(ACTION_NAMES, allowed, strict=True) if on)
        self._later: dict[str, Self] = {}

    def after(self, action: str) -> Self | None:
        """The state after an action, given by its name; None if it is not legal."""
        state = self._later.get(action)
        if state is None and action in self.legal:
            state = self._follow(ACTIONS[ACTION_NAMES.index(action)])
            if len(self.paid) == 2:  # a larger table's tree has no useful bound
                self._later[action] = state
        return state

    def _follow(self, letter: str) -> Self:
        game, paid, folded = self.game, list(self.paid), list(self.folded)
        history, raises, waiting = self.history + letter, self.raises, self.waiting - 1
        if letter == "f":
            folded[self.seat] = True
        else:
            paid[self.seat] = max(paid) + (game.raise_sizes[self.round] if letter == "r" else 0)
        left, seat = folded.count(False), self.seat + 1
        if letter == "r":
            raises, waiting = raises + 1, left - 1
        if left == 1 or (not waiting and self.round == game.rounds - 1):
            return type(self)(game, history, tuple(paid), tuple(folded), NOBODY, raises, 0)
        if not waiting:
            history, raises, waiting = history + "/", 0, left
            seat = game.first_seats[self.round + 1]
        while folded[seat % len(paid)]:
            seat += 1
        seat %= len(paid)
        return type(self)(game, history, tuple(paid), tuple(folded), seat, raises, waiting)

    @property
    def is_showdown(self) -> bool:
        """Whether the hand is over with cards to show."""
        return self.seat == NOBODY and len(self._left) > 1

    def winnings(self, strengths: Sequence[int]) -> tuple[float, ...]:
        """Each seat's net chips once the hand is over. A tie splits the pot exactly."""
        best = max([strengths[seat] for seat in self._left])
        winners = [seat for seat in self._left if strengths[seat] == best]
        won: list[float] = [-chips for chips in self.paid]
        for seat in winners:
            won[seat] += sum(self.paid) / len(winners)
        return tuple(won)


def opening(game: Game) -> BettingState:
    """The state once the blinds are posted."""
    return _opening(game, game.name)


@lru_cache(maxsize=16)
def _opening(game: Game, _name: str) -> BettingState:
    return BettingState(
        game, "", game.blinds, (False,) * game.seats, game.first_seats[0], 0, game.seats
    )


def replay(game: Game, history: str) -> list[BettingState]:
    """The state before a history's first action, and the one after each."""
    states = [opening(game)]
    for letter in history.replace("/", ""):
        name = ACTION_NAMES[ACTIONS.index(letter)] if letter in ACTIONS else ""
        if (betting_state := states[-1].after(name)) is None:
            raise HulheError(
                f"the betting {history[:80]!r} is not legal in {game.name}: "
                f"{letter!r} cannot follow {states[-1].history!r}"
            )
        states.append(betting_state)
    if states[-1].history != history:
        raise HulheError(
            f"the betting {history[:80]!r} does not fit {game.name}, "
            f"where its rounds would be {states[-1].history!r}"
        )
    return states
