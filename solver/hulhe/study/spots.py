"""Putting a policy's spot to `resolve`, which takes either a table or typed ranges."""

from collections.abc import Iterable
from typing import Any

from hulhe.cards.notation import parse_cards
from hulhe.game.rules import Game
from hulhe.runtime.arrays import Array
from hulhe.strategy.policy import Policy
from hulhe.strategy.ranges import ranges_at


def spot_arguments(policy: Policy, board: str, entry: str) -> dict[str, Any]:
    """The arguments for the start of a round, with the ranges that a policy brings there.

    They have a `history` only if a table gives the ranges. Otherwise the solution's histories start
    at the spot.
    """
    game, place = policy.game, policy.game.betting.locate(entry)
    if table := policy.table_through(place.round - 1):
        return {"strategy": table, "board": board, "history": entry}
    ranges = typed_ranges(game, ranges_at(policy, parse_cards(board), place).ranges)
    pot = 2 * game.betting.stakes(place.round)[place.entry]
    return {"board": board, "ranges": ranges, "pot": pot, "game": game}


def typed_ranges(game: Game, by_seat: Iterable[Array]) -> list[str]:
    """Each seat's [hand] weights as text."""
    names = game.deck().hand_names
    return [
        ",".join(
            f"{names[h]}:{share / weights.max():.9f}" for h, share in enumerate(weights) if share
        )
        for weights in by_seat
    ]
