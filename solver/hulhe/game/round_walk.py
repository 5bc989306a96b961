"""Walking one round of betting: reach goes down it, and values come up.

Both are kept by the history within the round. Their arrays may run over anything, such as hands,
buckets or entries, so long as they broadcast against the probabilities.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from hulhe.game.betting import ACTIONS, Round
from hulhe.runtime.arrays import Array

#: [..., action] probabilities by the number of a decision. A function is given that number and
#: what the walk knows there, so that play can depend on it.
ActionProbs: TypeAlias = Array | Sequence[Array] | Callable[[int, Array], Array]


def reach_down(
    rules: Round, seat: int, entering: Array, action_probs: ActionProbs, start: str = ""
) -> dict[str, Array]:
    """A seat's own reach at every history from `start` on, given its reach there.

    Only that seat's probabilities are read. A function for them is given the seat's reach at the
    decision. The other seat's actions leave the reach as it is, so histories share arrays.
    """
    reach = {start: entering}
    for index, decision in enumerate(rules.decisions):
        if decision not in reach:
            continue
        before, actions = reach[decision], rules.actions(decision)
        if rules.actor(decision) == seat:
            played = action_probs(index, before) if callable(action_probs) else action_probs[index]
            reach.update({decision + a: before * played[..., ACTIONS.index(a)] for a in actions})
        else:
            reach.update({decision + a: before for a in actions})
    return reach


def reach_onward(rules: Round, reach: dict[str, Array]) -> Array:
    """The [entry, ...] reach of the next round's entries, from this round's [entry, ...] reach."""
    by_end = np.stack(np.broadcast_arrays(*(reach[end] for end in rules.continuations)), axis=1)
    return by_end.reshape(-1, *by_end.shape[2:])


def values_up(
    rules: Round, seat: int | None, at_ends: dict[str, Array], action_probs: ActionProbs
) -> dict[str, Array]:
    """Values at every history all of whose ends are in `at_ends`.

    With a seat, they are its counterfactual values: the ends are already weighted by the other
    seat's reach, so that seat's actions are just added up. With None, they are expected values,
    and both seats' probabilities are read. A function for those is given `action_values`.
    """
    values = dict(at_ends)
    for index, decision in reversed(list(enumerate(rules.decisions))):
        actions = rules.actions(decision)
        if not all(decision + action in values for action in actions):
            continue
        terms = [values[decision + action] for action in actions]
        if seat in (None, rules.actor(decision)):
            if callable(action_probs):
                played = action_probs(index, action_values(values, decision))
            else:
                played = action_probs[index]
            terms = [values[decision + a] * played[..., ACTIONS.index(a)] for a in actions]
        values[decision] = sum(terms[1:], terms[0])
    return values


def action_values(values: dict[str, Array], decision: str) -> Array:
    """[..., action] values at a decision, from those by history. An illegal action is NaN."""
    after = np.broadcast_arrays(*(values.get(decision + action, np.nan) for action in ACTIONS))
    return np.stack(after, axis=-1)


def best_actions(values: Array) -> Array:
    """[..., action] probabilities that take the best action. A tie goes to a call, then a raise."""
    preferred = np.array([ACTIONS.index(action) for action in "crf"])
    best = preferred[np.nanargmax(values[..., preferred], axis=-1)]
    return np.asarray(np.eye(len(ACTIONS))[best])
