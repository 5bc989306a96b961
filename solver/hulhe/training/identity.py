"""What a checkpoint records of its recipe, so that the same run goes on from it.

The names and the text of these entries are a stored format.
"""

import warnings
from ast import literal_eval
from typing import Any

from hulhe.abstraction.plans import Abstraction
from hulhe.cfr.tuning import Tuning
from hulhe.game.acpc import format_definition
from hulhe.recipe.recipe import Recipe
from hulhe.recipe.rounds import SHARED
from hulhe.runtime.errors import HulheError
from hulhe.runtime.keys import keys_of
from hulhe.training.methods import Method, adversary_plans

#: The entry of each tuning key.
_ENTRIES = {name: key.stored_as or name for name, key in keys_of(Tuning).items()}
#: Entries that a resumed run takes over, or has no use for. They need not match the recipe.
TUNING_ENTRIES = (*_ENTRIES.values(), "adversary", "merging of replicas")
#: A counter's checkpoint that lacks this entry was trained without the keys below.
TUNED_COUNTER = "tuning of the counter"
_EQUILIBRIUM_KEYS = ("regret_power", "baselines", "own_reach", "lines", "refine_at")


def identity(recipe: Recipe, method: Method) -> dict[str, str]:
    """All that decides the iterates, as text by name. The stopping rule does not."""
    first, second = (_abstraction_entries(seat) for seat in recipe.seats)
    own = {f"{name} for seat 1": text for name, text in second.items() if text != first[name]}
    return {
        "game": format_definition(recipe.game) + recipe.game.ranking,
        **first,
        **own,
        "method": method.name,
        "seed": str(recipe.choices.seed),
        **method.identity,
        **_tuning_entries(recipe, method),
    }


def _abstraction_entries(seat: Abstraction) -> dict[str, str]:
    return {
        "card abstraction": "; ".join(
            f"{plan.cards} {plan.buckets} {plan.recall} {plan.board_buckets}" for plan in seat.cards
        ),
        "betting abstraction": "; ".join(f"{plan.cap} {plan.remove}" for plan in seat.betting),
    }


def _tuning_entries(recipe: Recipe, method: Method) -> dict[str, str]:
    """A key at its default has no entry, but a run that samples always has one for its boards."""
    tuning, usual = vars(recipe.options(Tuning)), vars(Tuning())
    if method.samples_boards:
        tuning = tuning | {"boards": tuning["boards"] or (1,) * recipe.game.rounds}
    entries = {
        entry: str(tuning[name])
        for name, entry in _ENTRIES.items()
        if name in method.keys and tuning[name] != usual[name]
    }
    if "adversary" in method.keys and (plans := adversary_plans(recipe, method.samples_boards)):
        own = [(r, plan.cards, plan.buckets, plan.board_buckets) for r, plan in plans.items()]
        entries["adversary"] = str(own)
    return entries


def with_stored_tuning(recipe: Recipe, method: Method, stored: dict[str, str]) -> Recipe:
    """The recipe, tuned as the run of a checkpoint was. Its tables suit no other tuning."""
    if stored.get("method") != method.name or not ({"boards", "adversary"} & {*method.keys}):
        return recipe
    wanted = _tuning_entries(recipe, method)
    if method.is_counter and TUNED_COUNTER not in stored:
        unused = [_ENTRIES[name] for name in _EQUILIBRIUM_KEYS]
        stored = {entry: text for entry, text in stored.items() if entry not in unused}
    if wanted == {entry: stored[entry] for entry in TUNING_ENTRIES[:-1] if entry in stored}:
        return recipe
    try:
        tuning = {name: literal_eval(stored.get(at, "None")) for name, at in _ENTRIES.items()}
        own = {r: _card_keys(*plan) for r, *plan in literal_eval(stored.get("adversary", "[]"))}
    except (ValueError, SyntaxError, TypeError):
        raise HulheError("The checkpoint's record of its tuning is damaged.") from None
    rounds = recipe.rounds
    if "adversary" in method.keys and stored.get("adversary") != wanted.get("adversary"):
        for r, keys in enumerate(rounds[:-1]):
            keys["adversary"] = own.get(r, SHARED)
    warnings.warn("The run goes on with the tuning that its checkpoint began with.", stacklevel=2)
    return recipe.replace(rounds=rounds, **tuning)


def _card_keys(cards: str, buckets: tuple[int, ...], board_buckets: int) -> dict[str, Any]:
    if cards in ("lossless", "none"):
        return {"cards": cards}
    return {"cards": cards, "buckets": buckets, "board_buckets": board_buckets}
