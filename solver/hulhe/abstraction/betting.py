"""Betting abstraction, and the translation that lets its strategy play the real game."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hulhe.abstraction.plans import Abstraction
from hulhe.game.betting import ACTIONS, Betting, Round, is_over
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError

_FOLD, _CALL, _RAISE = range(len(ACTIONS))


def abstract_betting(first: Abstraction, second: Abstraction) -> Betting:
    """The game's betting, less what seat 0 and seat 1 each leave out of their own actions."""
    rounds = []
    for r, real in enumerate(first.game.betting.rounds):
        plans = first.betting[r], second.betting[r]
        sequences = [at + action for at in real.decisions for action in real.actions(at)]
        if illegal := [gone for plan in plans for gone in plan.remove if gone not in sequences]:
            raise HulheError(
                f"Round {r + 1} of the recipe removes {illegal[0]!r}, which is not legal betting "
                f"in that round. Choose from: {', '.join(sequences)}."
            )
        caps = [real.cap if plan.cap is None else plan.cap for plan in plans]
        removed = frozenset(
            sequence
            for sequence in sequences
            if sequence in plans[seat := real.actor(sequence[:-1])].remove
            or (sequence[-1] == "r" and caps[seat] < sequence.count("r") <= max(caps))
        )
        rules = replace(real, cap=max(caps), removed=removed)
        if stuck := [at for at in rules.decisions if rules.actions(at) in ("", "f")]:
            raise HulheError(
                f"Round {r + 1} of the recipe leaves no way to go on after {stuck[0]!r}. "
                "Keep the call or the raise there."
            )
        rounds.append(rules)
    return Betting(tuple(rounds))


def _nearest(model: Round, history: str) -> str:
    """A real history within a round, as the model sees it.

    A missing raise is taken as a call, and a missing call as a raise. Once the model's round is
    over, further actions are ignored; if the real round ends first, the model's is played out.
    """
    seen = ""
    played_out = history + "c" * (model.cap + 2) if is_over(history) else history
    for action in played_out:
        if not is_over(seen):
            seen += action if action in model.actions(seen) else "cr".replace(action, "")
    return seen


def translate(real: Betting, model: Betting, tables: Sequence[Array]) -> list[Array]:
    """[entry, decision, bucket, action] probabilities for the real betting, from the model's.

    In a table of integers, each row adds up to the largest that its type holds.
    """
    if real == model:
        return list(tables)
    translated, entries = [], np.zeros(1, np.int64)
    for rules, seen, table in zip(real.rounds, model.rounds, tables, strict=True):
        out = np.zeros((len(entries), len(rules.decisions), *table.shape[2:]), table.dtype)
        for index, decision in enumerate(rules.decisions):
            nearest, row = _nearest(seen, decision), out[:, index]
            if is_over(nearest):
                row[..., _CALL] = np.iinfo(table.dtype).max if table.dtype.kind == "u" else 1
                continue
            row[:] = table[entries, seen.decisions.index(nearest)]
            for action in (_FOLD, _RAISE):
                if ACTIONS[action] not in rules.actions(decision):
                    row[..., _CALL] += row[..., action]
                    row[..., action] = 0
        translated.append(out)
        ways = [seen.continuations.index(_nearest(seen, end)) for end in rules.continuations]
        entries = (entries[:, None] * len(seen.continuations) + ways).ravel()
    return translated
