"""One round of betting on one board, in float64: reach goes down it, and values come up.

Reach and values are [..., hand] arrays, kept by the history within the round.
"""

from collections.abc import Callable

import numpy as np

from hulhe.engine.game_tree.blocks import pay_at
from hulhe.game.betting import ACTIONS, Round
from hulhe.game.rules import Game
from hulhe.response.matchups import lead, met
from hulhe.runtime.arrays import Array
from hulhe.strategy.quantising import certainty


def action_probs_in(table: Array, entries: int | slice, buckets: Array) -> Array:
    """A stored table's [decision, ..., hand, action] probabilities, for hands in some buckets."""
    return np.moveaxis(table[entries].take(buckets, axis=-2), -3, 0) / certainty(table)


def opponent_reach(
    rules: Round, seat: int, start: str, reach: Array, action_probs: Array
) -> dict[str, Array]:
    """The reach of a seat's opponent at every history from `start` on."""
    reaches = {start: reach}
    for index, decision in enumerate(rules.decisions):
        for action in rules.actions(decision) if decision in reaches else "":
            reaches[decision + action] = reaches[decision]
            if rules.actor(decision) != seat:
                taken = action_probs[index, ..., ACTIONS.index(action)]
                reaches[decision + action] = reaches[decision] * taken
    return reaches


def payoffs(
    game: Game, round_: int, board: Array, seat: int, stakes: Array, reaches: dict[str, Array]
) -> dict[str, Array]:
    """A seat's counterfactual values at each fold, and in the last round at each showdown.

    `stakes` are the chips that each player brought into the round, and broadcast against reach.
    """
    rules, deck = game.betting.rounds[round_], game.deck()
    ends = [end for end in rules.ends if end in reaches]
    faced = {end: met(deck, reaches[end]) * deck.live(board) for end in ends if end[-1] == "f"}
    if round_ == game.rounds - 1:
        shown = [end for end in ends if end not in faced]
        leads = lead(game, board[None], np.ones(1), np.array([reaches[end] for end in shown]))
        faced.update(zip(shown, leads, strict=True))
    return {end: pay_at(rules, end, seat, stakes) * weight for end, weight in faced.items()}


def values_by_action(
    rules: Round, seat: int, at_ends: dict[str, Array], play: Callable[[int, Array], Array]
) -> tuple[Array, dict[str, Array]]:
    """A seat's value at the top, and its [..., hand, action] values at each of its decisions.

    `play` takes a decision's number and those values, in which an illegal action is NaN. It gives
    the seat's probabilities there.
    """
    values, by_action = dict(at_ends), {}
    for index, decision in reversed(list(enumerate(rules.decisions))):
        if not all(decision + action in values for action in rules.actions(decision)):
            continue
        after = np.broadcast_arrays(*(values.get(decision + a, np.nan) for a in ACTIONS))
        if rules.actor(decision) == seat:
            own = by_action[decision] = np.stack(after, axis=-1)
            values[decision] = np.nansum(own * play(index, own), axis=-1)
        else:
            values[decision] = np.nansum(after, axis=0)
    return values[min(values, key=len)], by_action
