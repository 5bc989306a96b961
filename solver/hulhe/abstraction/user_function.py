"""Tabulating a user's own card function, so that a stored strategy never has to import it.

`function(hands, board)` gives a whole number for each hand, which is its bucket, or else real
numbers or vectors, which are clustered.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from hulhe.abstraction.nearest import nearest
from hulhe.abstraction.plans import Abstraction
from hulhe.abstraction.stages import k_means
from hulhe.cards.notation import format_cards
from hulhe.cards.symmetry import boards_of, canonical_keys, hand_orbits
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.imports import describe, import_named
from hulhe.runtime.progress import OnProgress, Progress

_SPOT_CHECKS = 16
_SAMPLED_BOARDS, _HANDS_A_BOARD = 2000, 64
#: With more, a squared distance between bytes would not be exact in float32.
_MOST_DIMENSIONS = 256


def function_name(function: str | Callable[..., Any]) -> str:
    """A user's function as a recipe would name it."""
    if isinstance(function, str):
        return function
    named = function if hasattr(function, "__name__") else type(function)
    return f"{named.__module__}:{named.__name__}"


class _UserFunction:
    """Calls the function, and checks what it gives."""

    def __init__(self, abstraction: Abstraction, round_: int, first_board: Array) -> None:
        plan, self._deck = abstraction.cards[round_], abstraction.game.deck()
        self.name, self._count = function_name(plan.function), plan.buckets[0]
        self._function = (
            plan.function
            if callable(plan.function)
            else import_named(plan.function, abstraction.folder)
        )
        first = self._call(first_board)
        self.gives_buckets = first.ndim == 1 and first.dtype.kind != "f"
        self._shape = first.shape[1:]

    def on(self, board: Array) -> Array:
        """[hand, dimension] results, with zeros for the hands that the board blocks."""
        given, live = self._call(board), self._deck.live(board)
        if given.shape[1:] != self._shape or (self.gives_buckets and given.dtype.kind == "f"):
            raise HulheError(
                f"{self.name} gave {given.dtype} of shape {given.shape} {_where(board)}, which is "
                "unlike its first answer. It must give the same kind of answer on every board."
            )
        if self.gives_buckets and (wrong := given[(given < 0) | (given >= self._count)]).size:
            raise HulheError(
                f"{self.name} gave bucket {wrong[0]} {_where(board)}, but buckets = "
                f"{self._count} allows 0 to {self._count - 1}. To have values clustered, give "
                "them as floats."
            )
        if not np.isfinite(given).all():
            raise HulheError(f"{self.name} gave NaN or infinity {_where(board)}. Give numbers.")
        results = np.zeros((len(live), given[0].size))
        results[live] = given.reshape(len(given), -1)
        return results

    def _call(self, board: Array) -> Array:
        hands = self._deck.hands[self._deck.live(board)]
        try:
            given = np.asarray(self._function(hands, board.copy()))
        except Exception as error:
            raise HulheError(f"{self.name} failed {_where(board)}: {describe(error)}.") from error
        fits = given.ndim in (1, 2) and len(given) == len(hands) and given.dtype.kind in "iubf"
        if not (fits and 0 < given[0].size <= _MOST_DIMENSIONS):
            raise HulheError(
                f"{self.name} gave {given.dtype} of shape {given.shape} {_where(board)}. It must "
                f"give one whole number for each of the {len(hands)} hands, or for each a real "
                f"number or a vector of up to {_MOST_DIMENSIONS}."
            )
        return given


def _where(board: Array) -> str:
    return f"on the board {format_cards(board) or '(none)'}"


def tabulate_function(abstraction: Abstraction, round_: int, progress: OnProgress) -> Array:
    """uint16 [unordered canonical board, hand] buckets, by a round's function."""
    game, rng = abstraction.game, np.random.default_rng(0)
    deck, size = game.deck(), game.board_size(round_)
    boards = boards_of(canonical_keys(deck, (size,)), size)
    function = _UserFunction(abstraction, round_, boards[0])
    bucket_of = None if function.gives_buckets else _cluster(function, abstraction, round_)
    table = np.empty((len(boards), len(deck.hands)), np.uint16)
    for b, board in enumerate(boards):
        results = function.on(board)
        # Real values may differ by rounding, so hands that are alike all take one hand's.
        images = [shared := results[hand_orbits(deck, board[None], [size])[0]]]
        if b % (len(boards) // _SPOT_CHECKS + 1) == 0:
            p = rng.integers(len(deck.card_maps))
            images.append(function.on(rng.permutation(deck.card_maps[p, board]))[deck.hand_maps[p]])
        allowed = 0 if function.gives_buckets else 1e-5 * np.abs(results).max()
        if any(np.abs(image - results).max() > allowed for image in images):
            raise HulheError(
                f"{function.name} depends on the names of the suits or the order of the board, on "
                f"{format_cards(board) or 'the empty board'}. Buckets must treat those alike."
            )
        table[b] = bucket_of(shared) if bucket_of else shared[:, 0]
        if b % 256 == 0:
            progress(Progress(f"Buckets, {game.round_name(round_)}", b / len(boards)))
    return table


def _cluster(
    function: _UserFunction, abstraction: Abstraction, round_: int
) -> Callable[[Array], Array]:
    """Fit k-means to the results on random deals. Return the way from results to buckets."""
    game, rng = abstraction.game, np.random.default_rng(0)
    deck = game.deck()
    orders = rng.permuted(np.tile(deck.cards, (_SAMPLED_BOARDS, 1)), axis=1)
    dealt = np.sort(orders[:, : game.board_size(round_)], axis=1)
    sample = []
    for board, times in zip(*np.unique(dealt, axis=0, return_counts=True), strict=True):
        hands = rng.choice(np.flatnonzero(deck.live(board)), times * _HANDS_A_BOARD)
        sample.append(function.on(board)[hands])
    points = rng.permutation(np.concatenate(sample))
    # One scale for all dimensions, so that the user's distances keep their proportions.
    low, widest = points.min(axis=0), np.ptp(points, axis=0).max() or 1.0

    def in_bytes(results: Array) -> Array:
        return np.asarray(np.rint(255 * (results - low) / widest).clip(0, 255), np.uint8)

    centres = k_means(in_bytes(points), abstraction.cards[round_].buckets[0], False, rng)
    together = np.zeros(len(deck.hands), np.int32)
    return lambda results: nearest(in_bytes(results), together, centres[None], manhattan=False)
