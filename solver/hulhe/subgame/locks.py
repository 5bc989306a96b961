"""Node locking: fixing some decisions of a spot, so that only the rest are solved."""

from collections.abc import Mapping
from numbers import Real
from typing import TypeAlias

import numpy as np

from hulhe.cards.ranges import parse_range
from hulhe.engine.spot.tree import SpotTree
from hulhe.game.betting import ACTION_NAMES, ACTIONS
from hulhe.runtime.errors import HulheError, unknown
from hulhe.subgame.spot import Spot

#: A history, a range, and how those hands must play there.
Lock: TypeAlias = tuple[str, str, Mapping[str, float]]


def apply_lock(spot: Spot, tree: SpotTree, lock: Lock) -> None:
    """Check a lock, and put it on a tree."""
    if not (isinstance(lock, tuple | list) and len(lock) == 3 and isinstance(lock[2], Mapping)):
        raise HulheError(
            f"A lock is a history, a range and probabilities, as in ('r', 'AA', {{'call': 1}}), "
            f"not {repr(lock)[:60]}."
        )
    history, hands, play = lock
    place = spot.locate(history)
    rules = tree.betting.rounds[place.round]
    decision, action_probs = rules.decisions[place.decision], np.zeros(len(ACTIONS))
    for name, chance in play.items():
        if name not in ACTION_NAMES:
            raise unknown("action", str(name), ACTION_NAMES)
        if not (isinstance(chance, Real) and 0 <= float(chance) <= 1):
            raise HulheError(f"The lock after {history!r} gives {name} {chance!r}, not 0 to 1.")
        if chance and name[0] not in rules.actions(decision):
            raise HulheError(f"The lock after {history!r} has {name}, which is not legal there.")
        action_probs[ACTION_NAMES.index(name)] = chance
    if abs(action_probs.sum() - 1) > 1e-5:
        raise HulheError(f"The lock after {history!r} adds up to {action_probs.sum():g}, not to 1.")
    chosen = parse_range(hands, spot.game.deck())
    if not np.isin(chosen, (0, 1)).all():
        raise HulheError(f"The lock's range {hands[:40]!r} has weights. Use probabilities instead.")
    if not (chosen * spot.ranges[place.seat]).any():
        raise HulheError(
            f"The lock after {history!r} is on {hands[:40]!r}, but seat {place.seat}, who acts "
            "there, has no such hand."
        )
    tree.lock(place.round, place.entry, decision, chosen[tree.hands], action_probs)
