"""Following a recorded hand through a game's betting, at whatever stakes it was played."""

from typing import NamedTuple

from hulhe.game.dealing import BettingState, opening
from hulhe.game.rules import Game
from hulhe.histories.record import DECISIONS, Hand, Money

_ACTIONS = dict(zip(DECISIONS, ("fold", "call", "call", "raise", "raise"), strict=True))


class Step(NamedTuple):
    """One action, and the betting before it."""

    state: BettingState
    action: str  #: "fold", "call" or "raise"
    played: str  #: as the record has it, which may be "check" or "bet"


class Followed(NamedTuple):
    """A hand's actions, as far as they keep to the game."""

    steps: list[Step]
    is_whole: bool  #: False after a raise past the cap, an all-in for less, or a player's leaving


def other_rules(game: Game, hand: Hand) -> str | None:
    """Why a two-player hand is not one of a game, if it is not.

    A small blind may be any part of the big one, since stakes such as 2/5 cannot halve it.
    """
    sizes = [size * game.big_blind for size in hand.bet_sizes]
    if sizes != [size * hand.big_blind for size in game.raise_sizes]:
        return f"the bets are not in the proportions of {game.name}"
    for posted, blind in zip(_posted(hand), game.blinds, strict=True):
        is_big = blind == game.big_blind
        if posted > hand.big_blind or (posted == hand.big_blind) != is_big:
            return f"the blinds, or who acts first, are not as in {game.name}"
    return None


def follow(game: Game, hand: Hand) -> Followed:
    """The steps of a two-player hand that `other_rules` finds no fault with."""
    state, paid, steps = opening(game), _posted(hand), list[Step]()
    for action in hand.actions:
        if action.kind in ("ante", "blind"):
            continue
        is_in_turn = (action.round, action.seat) == (state.round, state.seat)
        if not is_in_turn or action.kind not in _ACTIONS:
            break
        name = _ACTIONS[action.kind]
        if name == "fold":
            return Followed([*steps, Step(state, name, action.kind)], True)
        after = state.after(name)
        paid[action.seat] += action.chips
        if (
            not after
            or paid[action.seat] * game.big_blind != after.paid[action.seat] * hand.big_blind
        ):
            break
        steps.append(Step(state, name, action.kind))
        state = after
    return Followed(steps, not state.legal)


def _posted(hand: Hand) -> list[Money]:
    forced = [action for action in hand.actions if action.kind in ("ante", "blind")]
    return [sum(action.chips for action in forced if action.seat == seat) for seat in (0, 1)]
