"""Each decision of a hand, as the table saw it then. Amounts are in bets of that round."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from hulhe.game.betting import ACTIONS
from hulhe.game.dealing import NOBODY, replay
from hulhe.game.rules import Game
from hulhe.histories.record import Action, Money

FOLD, CALL, RAISE = range(3)
UNDECIDED = -1
#: What a player last did, from the most passive.
NOTHING, CHECKED, CALLED, BET, RAISED = range(5)

#: The probabilities of fold, call and raise.
Triple: TypeAlias = tuple[float, float, float]
#: A player's earlier decisions in a hand, each as (round, `DecisionContext.owed`, choice).
Trail: TypeAlias = tuple[tuple[int, int, int], ...]

_DONE = {"fold": NOTHING, "check": CHECKED, "call": CALLED, "bet": BET, "raise": RAISED}
_CHOICES = {"fold": FOLD, "check": CALL, "call": CALL, "bet": RAISE, "raise": RAISE}


class DecisionContext(NamedTuple):
    """Only `choice` was not known before the decision."""

    round: int
    seat: int
    seats: int
    active: int  #: players who have not folded
    ahead: int  #: of those, the ones in earlier seats
    waiting: int  #: the others who must still act in this round
    to_call: float
    owed: int  #: the same in whole bets: 0, 1, or 2 for more
    pot: float
    level: float  #: what a call brings the player's chips in this round to
    callers: int  #: since the last bet
    last: int  #: the player's last action in this round
    latest: int  #: the same in this hand
    bets: int  #: the player's own, in this round
    raises: int
    calls: int
    opponent_bets: int  #: bets and raises by others in this hand
    aggressor: int  #: the last seat to bet or raise in this hand, or NOBODY
    aggressor_waits: bool  #: whether that is another, who has yet to act in this round
    trail: Trail
    choice: int


def contexts_of(
    actions: Iterable[Action], seats: int, bet_sizes: Sequence[Money]
) -> Iterator[DecisionContext]:
    """From a record. An action of the kind "" is one that is yet to be chosen."""
    active, waiting, aggressor = set(range(seats)), set[int](), NOBODY
    trails: list[Trail] = [()] * seats
    latest, bets, pot, now = [NOTHING] * seats, [0] * seats, 0.0, -1
    for round_, seat, kind, chips in actions:
        if round_ != now:
            now, size, callers, waiting = round_, float(bet_sizes[round_]) or 1.0, 0, set(active)
            paid, done = [0.0] * seats, [list[int]() for _ in range(seats)]
        if kind not in ("ante", "blind"):
            waiting.discard(seat)
        if kind in _CHOICES or not kind:
            level, own, choice = max(paid), done[seat], _CHOICES.get(kind, UNDECIDED)
            to_call = (level - paid[seat]) / size
            owed = (to_call > 0) + (to_call > 1)
            yield DecisionContext(
                round=round_,
                seat=seat,
                seats=seats,
                active=len(active),
                ahead=sum(other < seat for other in active),
                waiting=len(waiting),
                to_call=to_call,
                owed=owed,
                pot=pot / size,
                level=level / size,
                callers=callers,
                last=own[-1] if own else NOTHING,
                latest=latest[seat],
                bets=own.count(BET),
                raises=own.count(RAISED),
                calls=own.count(CALLED),
                opponent_bets=sum(bets) - bets[seat],
                aggressor=aggressor,
                aggressor_waits=aggressor in waiting and not done[aggressor],
                trail=trails[seat],
                choice=choice,
            )
            latest[seat] = _DONE.get(kind, NOTHING)
            own.append(latest[seat])
            trails[seat] += ((round_, owed, choice),)
            callers += kind == "call"
            if choice == RAISE:
                aggressor, callers, waiting = seat, 0, active - {seat}
                bets[seat] += 1
        if kind in ("fold", "leave"):
            active.discard(seat)
        pot += float(chips)
        if kind != "ante":
            paid[seat] += float(chips)


@lru_cache(maxsize=2**15)
def contexts_in(game: Game, history: str) -> tuple[DecisionContext, ...]:
    """From ACPC letters. Unless the hand is over, the last one is undecided."""
    states = replay(game, history)
    actions = [Action(0, seat, "blind", chips) for seat, chips in enumerate(game.blinds)]
    for state, after, letter in zip(states, states[1:], history.replace("/", ""), strict=False):
        owes, opened = "fold" in state.legal, state.raises > 0 or state.round == 0
        kinds = ("fold", "call" if owes else "check", "raise" if opened else "bet")
        chips = sum(after.paid) - sum(state.paid)
        actions.append(Action(state.round, state.seat, kinds[ACTIONS.index(letter)], chips))
    if states[-1].seat != NOBODY:
        actions.append(Action(states[-1].round, states[-1].seat, "", 0))
    return tuple(contexts_of(actions, game.seats, game.raise_sizes))
