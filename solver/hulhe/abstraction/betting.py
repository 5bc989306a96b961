"""Betting abstraction, and the translation that lets its strategy play the real game."""

from dataclasses import replace

import numpy as np

from hulhe.abstraction.recipe import Recipe
from hulhe.game.betting import ACTIONS, Betting, Round, is_over
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError

_FOLD, _CALL, _RAISE = range(len(ACTIONS))


def abstract_betting(recipe: Recipe) -> Betting:
    """The game's betting, less what the recipe leaves out."""
    rounds = []
    for r, (real, plan) in enumerate(zip(recipe.game.betting.rounds, recipe.betting, strict=True)):
        moves = [one + action for one in real.decisions for action in real.actions(one)]
        if strays := [move for move in plan.remove if move not in moves]:
            raise HulheError(
                f"Round {r + 1} of the recipe removes {strays[0]!r}, which is not legal betting "
                f"in that round. Choose from: {', '.join(moves)}."
            )
        cap = real.cap if plan.cap is None else plan.cap
        rules = replace(real, cap=cap, removed=frozenset(plan.remove))
        if stuck := [one for one in rules.decisions if rules.actions(one) in ("", "f")]:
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
    for action in history + "c" * (model.cap + 2) * is_over(history):
        if not is_over(seen):
            seen += action if action in model.actions(seen) else "cr".replace(action, "")
    return seen


def translate(real: Betting, model: Betting, tables: list[Array]) -> list[Array]:
    """[entry, decision, bucket, action] probabilities for the real betting, from the model's."""
    if real == model:
        return tables
    translated, entries = [], np.zeros(1, np.int64)
    for rules, seen, table in zip(real.rounds, model.rounds, tables, strict=True):
        out = np.zeros((len(entries), len(rules.decisions), *table.shape[2:]), table.dtype)
        for index, decision in enumerate(rules.decisions):
            nearest, row = _nearest(seen, decision), out[:, index]
            if is_over(nearest):
                row[..., _CALL] = 1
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
