"""Applying a regret rule to a solver's tables, where a kernel cannot do it."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from hulhe.cfr.rules import RegretRule, has_own_policy, is_built_in, schedule
from hulhe.cfr.tables import RowKind, new_tables
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.walker import TableSet
from hulhe.game.betting import ACTIONS
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError

#: Weights in the average are kept below two to this power, so that float32 can hold their sum.
_WEIGHT_BITS = 64


def scheduled(
    rule: RegretRule, iterations: range, average: Iterable[Array]
) -> Iterator[tuple[range, Array]]:
    """Runs of iterations, each with its [3, iteration] discounts.

    Where the weights outgrow float32, they and the `average` tables are scaled down together.
    That depends only on the iteration, so it does not matter how a solve is cut into calls.
    """
    first = max(1, iterations.start - 1)
    discounts, skipped = schedule(rule, range(first, iterations.stop)), iterations.start - first
    if discounts[2].max() < 2.0**_WEIGHT_BITS:
        yield iterations, discounts[:, skipped:]
        return
    shifts = np.maximum(np.frexp(discounts[2])[1] - 1, 0) // _WEIGHT_BITS * _WEIGHT_BITS
    discounts[2] = np.ldexp(discounts[2], -shifts)
    cuts = sorted({skipped, *(np.flatnonzero(np.diff(shifts)) + 1).tolist(), len(shifts)})
    for start, stop in pairwise(cuts):
        if change := shifts[max(0, start - 1)] - shifts[start]:
            for table in average:
                np.ldexp(table, change, out=table)
        yield range(first + start, first + stop), discounts[:, start:stop]


def apply_rule(
    rule: RegretRule, regret: Array, instant: Array, legal: Array, t: int
) -> tuple[Array, Array]:
    """New [information set, action] regrets, and the weights to play by. `legal` is 1 or 0."""
    if is_built_in(rule):
        regret = rule.update(regret, instant, t)
        return regret, rule.policy(regret, instant, t)
    regret = _checked(rule, "update", rule.update(regret, instant.copy(), t), instant) * legal
    if not has_own_policy(rule):
        return regret, regret
    return regret, _checked(rule, "policy", rule.policy(regret.copy(), instant, t), regret) * legal


def _checked(rule: RegretRule, method: str, result: Any, like: Array) -> Array:
    if not isinstance(result, np.ndarray) or result.shape != like.shape:
        given = f"the shape {result.shape}" if isinstance(result, np.ndarray) else f"{result!r:.40}"
        raise HulheError(
            f"{rule.name}.{method} returned {given}. "
            f"It must return an array of the shape that it was given, {like.shape}."
        )
    if result.dtype.kind not in "iubf" or not np.abs(result).max() <= np.finfo(like.dtype).max:
        raise HulheError(
            f"{rule.name}.{method} returned NaN, or values that {like.dtype} cannot hold. "
            "Scale them down, and divide by nothing that may be zero."
        )
    return result


class _Cells(NamedTuple):
    """Where a table keeps each [information set, action], as flat indices."""

    places: Array
    legal: Array

    def read(self, table: Array) -> Array:
        return table.take(self.places) * self.legal

    def write(self, table: Array, values: Array) -> None:
        table.put(self.places[self.legal], values[self.legal])


def _cells(blocks: Blocks, round_: int, seat: int, table: Array) -> _Cells:
    rules, sequences = blocks.betting.rounds[round_], blocks.treeplex(round_, seat).sequences
    rows = [
        [sequences.index(at + action) if action in rules.actions(at) else -1 for action in ACTIONS]
        for at in rules.decisions
        if rules.actor(at) == seat
    ]
    index = blocks.to_entries(round_, np.arange(table.size).reshape(table.shape))[..., rows]
    legal = np.broadcast_to(np.array(rows) >= 0, index.shape)
    return _Cells(index.reshape(-1, len(ACTIONS)), legal.reshape(-1, len(ACTIONS)))


class Regrets:
    """Both seats' regrets under one rule. A pass adds to `instant`, and `apply` empties it.

    With no `instant` tables, a pass adds straight to the sums, and must discount them itself.
    """

    def __init__(
        self, rule: RegretRule, blocks: Blocks, counts: list[int], instant: TableSet | None
    ) -> None:
        self._rule = rule
        self.sums = self.policy = new_tables(blocks, counts, RowKind.SEQUENCES)
        if has_own_policy(rule):
            self.policy = new_tables(blocks, counts, RowKind.SEQUENCES)
        self.instant = instant or self.sums
        self._cells: dict[tuple[int, int], _Cells] = {}
        if instant and not is_built_in(rule):
            self._cells = {key: _cells(blocks, *key, table) for key, table in self.sums.items()}

    def apply(self, seat: int, t: int) -> None:
        """End a seat's pass of iteration `t`."""
        for key in [key for key in self.sums if key[1] == seat]:
            sums, instant, policy = self.sums[key], self.instant[key], self.policy[key]
            if cells := self._cells.get(key):
                regret, weights = apply_rule(
                    self._rule, cells.read(sums), cells.read(instant), cells.legal, t
                )
                cells.write(sums, regret)
                if policy is not sums:
                    cells.write(policy, weights)
            else:  # our own rules work in place, on the tables as they are laid out
                self._rule.update(sums, instant, t)
                if policy is not sums:
                    policy[:] = self._rule.policy(sums, instant, t)
            instant.fill(0)
