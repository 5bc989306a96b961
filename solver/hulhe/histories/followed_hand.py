"""Following a recorded hand through a game's betting, at whatever stakes it was played."""

from typing import NamedTuple

from hulhe.game.dealing import BettingState, opening
from hulhe.game.rules import Game
from hulhe.histories.record import DECISIONS, Hand, Money

_ACTIONS = dict(zip(DECISIONS, ("fold", "call", "call", "raise", "raise"), strict=True))
_SHORT_BET = "an all-in, or another size of bet"
_FREE_FOLD = "a fold with nothing owed"


class Step(NamedTuple):
    """One action, and the betting before it."""

    state: BettingState
    action: str  #: "fold", "call" or "raise"
    played: str  #: as the record has it, which may be "check" or "bet"


class Followed(NamedTuple):
    """A hand's actions, as far as they keep to the game."""

    steps: list[Step]  #: the last may be a fold with nothing owed, which sites allow
    history: str  #: the legal betting, which leaves out such a fold
    departure: str  #: how the hand then left the rules, or "" if it never did

    @property
    def is_whole(self) -> bool:
        """Whether the steps go to the end of the hand."""
        return self.departure in ("", _FREE_FOLD)


def other_rules(game: Game, hand: Hand) -> str | None:
    """Why a two-player hand is not one of a game, if it is not.

    A small blind may be any part of the big one, since stakes such as 2/5 cannot halve it.
    """
    sizes = [size * game.big_blind for size in hand.bet_sizes]
    if sizes != [size * hand.big_blind for size in game.raise_sizes]:
        return f"the bets are not in the proportions of {game.name}"
    for posted, blind in zip(forced_bets(hand), game.blinds, strict=True):
        is_big = blind == game.big_blind
        if posted > hand.big_blind or (posted == hand.big_blind) != is_big:
            return f"the blinds, or who acts first, are not as in {game.name}"
    return None


def follow(game: Game, hand: Hand, seats: tuple[int, int] = (0, 1)) -> Followed:
    """The steps of a two-player hand. `seats` gives the game's seat for each of the hand's."""
    state, paid, steps = opening(game), forced_bets(hand), list[Step]()
    departure = _SHORT_BET  # if the record ends before the game's betting does
    for action in hand.actions:
        if action.kind in ("ante", "blind") or not state.legal:
            continue
        if action.kind == "leave":
            departure = "a player left"
            break
        if (action.round, seats[action.seat]) != (state.round, state.seat):
            departure = "another order of play"
            break
        step = Step(state, _ACTIONS[action.kind], action.kind)
        paid[action.seat] += action.chips
        if (after := state.after(step.action)) is None:
            if step.action == "fold":
                return Followed([*steps, step], state.history, _FREE_FOLD)
            departure = "a raise past the cap"
            break
        in_full = paid[action.seat] * game.big_blind == after.paid[state.seat] * hand.big_blind
        if not in_full and step.action != "fold":
            break
        steps.append(step)
        state = after
    return Followed(steps, state.history, departure if state.legal else "")


def forced_bets(hand: Hand) -> list[Money]:
    """The blind and ante of each of two players."""
    forced = [action for action in hand.actions if action.kind in ("ante", "blind")]
    return [sum(action.chips for action in forced if action.seat == seat) for seat in (0, 1)]
