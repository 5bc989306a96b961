"""Tabulating a user's own bucket function, so that a stored strategy never has to import it."""

import numpy as np

from hulhe.abstraction.recipe import Recipe
from hulhe.cards.notation import format_cards
from hulhe.cards.symmetry import boards_of, canonical_keys, hand_orbits
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.plugins import describe, import_named
from hulhe.runtime.progress import OnProgress, Progress

_SPOT_CHECKS = 16


def tabulate_function(recipe: Recipe, round_: int, progress: OnProgress) -> Array:
    """uint16 [unordered canonical board, hand] results of `function(hands, board)`."""
    game, plan = recipe.game, recipe.cards[round_]
    deck, size = game.deck(), game.board_size(round_)
    function = import_named(plan.function, recipe.folder)

    def buckets_on(board: Array) -> Array:
        live, place = deck.live(board), f"on the board {format_cards(board) or '(none)'}"
        try:
            found = np.asarray(function(deck.hands[live], board.copy()))
        except Exception as error:
            raise HulheError(f"{plan.function} failed {place}: {describe(error)}.") from error
        if found.shape != (live.sum(),) or found.dtype.kind not in "iub":
            raise HulheError(
                f"{plan.function} gave {found.dtype} of shape {found.shape} {place}. "
                f"It must give one whole number for each of the {live.sum()} hands."
            )
        if (wrong := found[(found < 0) | (found >= plan.buckets[0])]).size:
            raise HulheError(
                f"{plan.function} gave bucket {wrong[0]} {place}, but buckets = "
                f"{plan.buckets[0]} allows 0 to {plan.buckets[0] - 1}."
            )
        row = np.zeros(len(live), np.uint16)
        row[live] = found
        return row

    boards = boards_of(canonical_keys(deck, (size,)), size)
    table = np.empty((len(boards), len(deck.hands)), np.uint16)
    rng = np.random.default_rng(0)
    for b, board in enumerate(boards):
        table[b] = buckets_on(board)
        alike = np.array_equal(table[b], table[b, hand_orbits(deck, board[None], [size])[0]])
        if alike and b % (len(boards) // _SPOT_CHECKS + 1) == 0:
            p = rng.integers(len(deck.card_maps))
            image = buckets_on(rng.permutation(deck.card_maps[p, board]))
            alike = np.array_equal(table[b], image[deck.hand_maps[p]])
        if not alike:
            raise HulheError(
                f"{plan.function} depends on the names of the suits or the order of the board, on "
                f"{format_cards(board) or 'the empty board'}. Buckets must treat those alike."
            )
        if b % 256 == 0:
            progress(Progress(f"Buckets, {game.round_name(round_)}", b / len(boards)))
    return table
