"""The ranges that a strategy brings to a decision, also along lines that it never takes."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hulhe.cards.deck import one_board
from hulhe.game.betting import ACTIONS, Betting, Place
from hulhe.runtime.arrays import Array
from hulhe.strategy.policy import Policy

#: An action that less of a range takes than this is one that the strategy never takes.
LEAST_SHARE = 1e-3


class Reached(NamedTuple):
    """Both ranges at a decision."""

    ranges: Array  #: [seat, hand] probabilities of getting there; 0 where the board blocks a hand
    #: The histories that end in an action which the strategy never takes. Such an action says
    #: nothing of the hand, so the player is assumed to keep the range that they had before it.
    assumed: tuple[str, ...]


def history_of(betting: Betting, place: Place) -> str:
    """The betting that leads to a decision, with its slashes."""
    history, entry = betting.rounds[place.round].decisions[place.decision], place.entry
    for rules in reversed(betting.rounds[: place.round]):
        entry, way = divmod(entry, len(rules.continuations))
        history = f"{rules.continuations[way]}/{history}"
    return history


def actions_before(betting: Betting, place: Place) -> Iterator[tuple[str, Place, int]]:
    """Each earlier action: the history that it ends, where it was taken, and its number."""
    history = history_of(betting, place)
    for length, action in enumerate(history):
        if action != "/":
            yield history[: length + 1], betting.locate(history[:length]), ACTIONS.index(action)


def ranges_at(
    strategy: Policy,
    cards: Sequence[int],
    place: Place,
    widen: Callable[[str, Array], Array] | None = None,
) -> Reached:
    """The ranges at a decision on a board, when both seats follow a strategy.

    Before the cards of the decision's round are known, `cards` may stop short of them, provided
    that nobody has acted in that round. `widen` is given the history that each taken action ends
    and its player's weights after it, and returns those to go on with.
    """
    game, assumed = strategy.game, []
    boards = [one_board(cards[: game.board_size(r)]) for r in range(place.round + 1)]
    ranges = np.ones((2, len(game.deck().hands)))
    for history, at, action in actions_before(game.betting, place):
        before = ranges[at.seat] * game.deck().live(boards[at.round])[0]
        after = before * strategy.hand_probs(boards[at.round][0], [at])[0, :, action]
        if after.sum() < LEAST_SHARE * before.sum():
            assumed.append(history)
        else:
            ranges[at.seat] = widen(history, after) if widen else after
    return Reached(ranges * game.deck().live(boards[-1]), tuple(assumed))


def assumed_by(betting: Betting, reached: Reached, seat: int) -> tuple[str, ...]:
    """Those of the assumed histories that end in one seat's action."""
    return tuple(line for line in reached.assumed if betting.locate(line[:-1]).seat == seat)
