"""What a bot is, what it is shown, and how its replies are read. See docs/bots.md."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from hulhe.game.betting import ACTION_NAMES, ACTIONS
from hulhe.game.dealing import BettingState
from hulhe.game.rules import Game
from hulhe.runtime.errors import RunError
from hulhe.runtime.imports import describe

Reply: TypeAlias = str | Mapping[str, float] | Sequence[float]

_SPELLINGS = {
    **dict(zip(ACTIONS, ACTION_NAMES, strict=True)),
    **{name: name for name in ACTION_NAMES},
    "check": "call",
    "bet": "raise",
}
_TOLERANCE = 1e-5


class View(NamedTuple):
    """All that one seat may know. Seats are ACPC positions, counted from 0.

    Attributes:
        game: The rules.
        number: The hand's number in the match.
        seat: This player's seat.
        hand: Its cards, such as "AhKh".
        board: The board's cards so far, in dealing order.
        history: The betting in ACPC letters, such as "rc/c".
        legal: Those of "fold", "call" and "raise" that are allowed; empty once the hand is over.
        paid: The chips put in, by seat.
        folded: Whether each seat has folded.
        shown: After a showdown, each seat's cards, with "" for a seat that folded.
        winnings: Once the hand is over, each seat's net chips.
    """

    game: Game
    number: int
    seat: int
    hand: str
    board: str
    history: str
    legal: tuple[str, ...]
    paid: tuple[int, ...]
    folded: tuple[bool, ...]
    shown: tuple[str, ...] = ()
    winnings: tuple[float, ...] = ()

    @property
    def round(self) -> int:
        """The betting round, counted from 0."""
        return self.history.count("/")

    @property
    def pot(self) -> int:
        """All chips put in so far."""
        return sum(self.paid)

    @property
    def to_call(self) -> int:
        """The chips that a call costs."""
        return max(self.paid) - self.paid[self.seat]


class Bot(Protocol):
    """Anything that acts. It may also have `observe(view)`, `ask` or `ask_board`."""

    def act(self, view: View) -> Reply:
        """Decide what to do.

        Args:
            view: All that this seat may know.

        Returns:
            One of `view.legal`, or their probabilities by name, for the dealer to draw from.
        """


class BotError(RunError):
    """A bot raised an exception, or gave a reply that cannot be played."""


def view_of(betting_state: BettingState, number: int, seat: int, hand: str, board: str) -> View:
    """A seat's view. `board` may run ahead of the betting: the rest is cut off."""
    known = (
        betting_state.game,
        number,
        seat,
        hand,
        board[: 2 * betting_state.board_size],
        betting_state.history,
    )
    # This runs at every decision, and is twice as fast as the constructor.
    return tuple.__new__(
        View, (*known, betting_state.legal, betting_state.paid, betting_state.folded, (), ())
    )


def last_view(
    betting_state: BettingState,
    number: int,
    seat: int,
    hands: Sequence[str],
    board: str,
    won: tuple[float, ...],
) -> View:
    """The same once the hand is over, from every seat's cards."""
    shown = ["" if out else hand for hand, out in zip(hands, betting_state.folded, strict=True)]
    view = view_of(betting_state, number, seat, hands[seat], board)
    return view._replace(shown=tuple(shown) if betting_state.is_showdown else (), winnings=won)


def decide(bot: Bot, name: str, view: View, draw: float) -> str:
    """The name of the legal action that a bot takes. `draw`, from 0 to 1, picks from a mix."""
    if isinstance(reply := reply_of(bot, name, view), str):
        return reply
    left = draw * sum(reply)
    played = [pair for pair in zip(ACTION_NAMES, reply, strict=True) if pair[1]]
    for action, prob in played:
        if (left := left - prob) < 0:
            return action
    return played[-1][0]


def reply_of(bot: Bot, name: str, view: View) -> str | tuple[float, ...]:
    """A bot's checked reply: the name of a legal action, or the three probabilities."""
    try:
        reply = bot.act(view)
    except (Exception, SystemExit) as error:
        raise _failure(name, view, _raised(error)) from error
    if isinstance(reply, str):
        action = _SPELLINGS.get(reply) or _SPELLINGS.get(reply.strip().lower())
        if action in view.legal:
            return action
    elif action_probs := _action_probs(reply, view.legal):
        return tuple(action_probs)
    wanted = f"one of {', '.join(view.legal)}, or probabilities of those that sum to 1"
    raise _failure(name, view, f"replied {repr(reply)[:80]}, but must give {wanted}")


def tell(bot: Any, name: str, view: View) -> None:
    """Show a finished hand to a bot, if it wants to see them."""
    try:
        if hasattr(bot, "observe"):
            bot.observe(view)
    except (Exception, SystemExit) as error:
        raise _failure(name, view, _raised(error)) from error


def _action_probs(reply: Any, legal: tuple[str, ...]) -> list[float] | None:
    try:
        if isinstance(reply, Mapping):
            if not all(name in ACTION_NAMES for name in reply):
                return None
            reply = [reply.get(name, 0) for name in ACTION_NAMES]
        action_probs = [float(prob) for prob in reply]
        pairs = zip(ACTION_NAMES, action_probs, strict=True)
        fits = all(prob > 0 if name in legal and prob else prob == 0 for name, prob in pairs)
    except (TypeError, ValueError):
        return None
    return action_probs if fits and abs(sum(action_probs) - 1) <= _TOLERANCE else None


def _raised(error: BaseException) -> str:
    return str(error) if isinstance(error, BotError) else f"raised {describe(error)}"


def _failure(name: str, view: View, what: str) -> BotError:
    return BotError(
        f"{name} {what.rstrip('.')}. That was hand {view.number}, in seat {view.seat} with "
        f"{view.hand}, on the board {view.board!r} after {view.history!r}."
    )
