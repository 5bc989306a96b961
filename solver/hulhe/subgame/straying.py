"""The first-round lines that a strategy seldom takes, and who is expected on them."""

from dataclasses import replace

import numpy as np

from hulhe.game.betting import ACTIONS
from hulhe.strategy.quantising import certainty
from hulhe.strategy.table import Strategy

#: Every hand is taken to stray with this weight, where the strategy's likeliest hand has 1.
_STRAY_WEIGHT = 0.3


def share_allowing(strategy: Strategy, seat: int, history: str) -> float:
    """The share of the first round's buckets with which a seat's actions allow a history there."""
    rules, table = strategy.game.betting.rounds[0], strategy.contents.tables[0]
    reach = np.ones(table.shape[2])
    for n, action in enumerate(history):
        if rules.actor(history[:n]) == seat:
            played = table[0, rules.decisions.index(history[:n]), :, ACTIONS.index(action)]
            reach *= played / certainty(table)
    return float(reach.mean())


def with_strays(strategy: Strategy, rare_below: float) -> Strategy:
    """For its ranges alone: every hand takes each first-round action with a smaller share."""
    rules, (first, *later) = strategy.game.betting.rounds[0], strategy.contents.tables
    weights = first.astype(np.float32) / certainty(first)
    for decision, history in enumerate(rules.decisions):
        for action in rules.actions(history):
            if share_allowing(strategy, rules.actor(history), history + action) < rare_below:
                own = weights[0, decision, :, ACTIONS.index(action)]
                own += _STRAY_WEIGHT * own.max()
    return Strategy(strategy.name, replace(strategy.contents, tables=[weights, *later]))
