"""The first-round lines that a strategy seldom takes, who is expected on them, and their play."""

from dataclasses import replace

import numpy as np

from hulhe.game.betting import ACTIONS, Round
from hulhe.strategy.quantising import scale
from hulhe.strategy.ranges import LEAST_SHARE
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
            reach *= played / scale(table)
    return float(reach.mean())


def with_strays(strategy: Strategy, rare_below: float) -> Strategy:
    """For its ranges alone: every hand takes each first-round action with a smaller share."""
    rules, (first, *later) = strategy.game.betting.rounds[0], strategy.contents.tables
    weights = first.astype(np.float32) / scale(first)
    for decision, history in enumerate(rules.decisions):
        for action in rules.actions(history):
            if share_allowing(strategy, rules.actor(history), history + action) < rare_below:
                own = weights[0, decision, :, ACTIONS.index(action)]
                own += _STRAY_WEIGHT * own.max()
    return Strategy(strategy.name, replace(strategy.contents, tables=[weights, *later]))


def with_stand_ins(strategy: Strategy) -> Strategy:
    """For an opponent's play: a seat that never raises after a line plays as after a similar one.

    A recipe's `least_reach` leaves a seat no raises on the lines that it never takes. A short solve
    that starts from such play learns to beat a passive opponent, and loses to a real one.
    """
    betting, tables = strategy.game.betting, strategy.contents.tables
    lines, copies = betting.rounds[0].continuations, None
    for seat in (0, 1):
        for line, stand_in in _stand_ins(strategy, seat).items():
            copies = copies or [table.copy() for table in tables]
            for rules, table in zip(betting.rounds[1:], copies[1:], strict=True):
                by_line, own = table.reshape(len(lines), -1, *table.shape[1:]), _own(rules, seat)
                by_line[line][:, own] = by_line[stand_in][:, own]
    if copies is None:
        return strategy
    return Strategy(strategy.name, replace(strategy.contents, tables=copies))


def _own(rules: Round, seat: int) -> list[bool]:
    return [rules.actor(history) == seat for history in rules.decisions]


def _stand_ins(strategy: Strategy, seat: int) -> dict[int, int]:
    """By entry, the shortest line that the seat does take, and that the same seat raised last."""
    first, second = strategy.game.betting.rounds[:2]
    lines = first.continuations
    raises = strategy.contents.tables[1][..., ACTIONS.index("r")][:, _own(second, seat)]
    is_taken = [share_allowing(strategy, seat, line) >= LEAST_SHARE for line in lines]
    has_called = ["r" in line and first.actor(line[:-1]) == seat for line in lines]
    taken = sorted(np.flatnonzero(is_taken).tolist(), key=lambda entry: len(lines[entry]))
    stand_ins = {}
    for entry in range(len(lines)):
        similar = [other for other in taken if has_called[other] == has_called[entry]]
        if similar and not is_taken[entry] and not raises[entry].any():
            stand_ins[entry] = similar[0]
    return stand_ins
