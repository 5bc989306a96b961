"""Rebuilding buckets from stored arrays, which are checked before any kernel indexes by them."""

import re
from dataclasses import replace

import numpy as np

from hulhe.abstraction.buckets import Buckets, Clustering, lossless_count
from hulhe.abstraction.features import FEATURES, dimensions, ground_of
from hulhe.abstraction.lengths import GUIDE_CLUSTERS
from hulhe.abstraction.stages import Stage
from hulhe.cards.deck import one_board
from hulhe.cards.symmetry import count_orbits
from hulhe.game.rules import Game
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.storage.cache import digest

MAX_GROUPS = 65_536


def _expect(holds: object, what: str) -> None:
    if not holds:
        raise HulheError(f"the definition of the buckets is not valid ({what})")


def buckets_from(game: Game, arrays: dict[str, Array], symmetric: bool = True) -> Buckets:
    """The inverse of `Buckets.arrays`."""
    guides = {r: arrays[f"guides/{r}"] for r in range(game.rounds) if f"guides/{r}" in arrays}
    for r, centres in guides.items():
        shape = (GUIDE_CLUSTERS, dimensions(game, "potential", r))
        _expect(centres.shape == shape and centres.dtype == np.uint8, f"guides/{r}")
    rounds: list[Clustering | None] = []
    previous = 1
    for r in range(game.rounds):
        clustering = None
        if f"{r}/lookup" in arrays:
            clustering = _clustering(game, r, arrays, guides, previous)
        rounds.append(clustering)
        previous = clustering.count if clustering else lossless_count(game, r, symmetric)
    seats = None
    if "seat0/symmetric" in arrays:
        seats = _seat_buckets(game, arrays, "seat0/"), _seat_buckets(game, arrays, "seat1/")
    return Buckets(game, rounds, guides, symmetric, seats)


def _seat_buckets(game: Game, arrays: dict[str, Array], prefix: str) -> Buckets:
    own = {name[len(prefix) :]: array for name, array in arrays.items() if name.startswith(prefix)}
    _expect("symmetric" in own and own["symmetric"].shape == (), prefix)
    return buckets_from(game, own, bool(own["symmetric"]))


def make_clustering(
    stages: tuple[Stage, ...],
    table: Array | None,
    lookup: Array,
    count: int,
    previous_count: int,
    is_ordered: bool = False,
) -> Clustering:
    """A clustering, which remembers if no two previous buckets lead to the same bucket."""
    previous = np.broadcast_to(np.arange(len(lookup))[:, None], lookup.shape)
    source = np.zeros(count, np.int64)
    source[lookup] = previous
    remembers = len(lookup) == previous_count and bool((source[lookup] == previous).all())
    return Clustering(stages, table, lookup.astype(np.int32), count, remembers, is_ordered)


def _clustering(
    game: Game, r: int, arrays: dict[str, Array], guides: dict[int, Array], previous: int
) -> Clustering:
    lookup, table, count = arrays[f"{r}/lookup"], arrays.get(f"{r}/table"), arrays.get(f"{r}/count")
    _expect(lookup.ndim == 2 and lookup.size and lookup.dtype == np.int32, f"{r}/lookup")
    _expect(count is not None and count.shape == () and count.dtype == np.int64, f"{r}/count")
    assert count is not None
    _expect(len(lookup) in (1, previous) and lookup.shape[1] <= MAX_GROUPS, f"{r}/lookup")
    _expect(lookup.min() >= 0 and lookup.max() < count < 2**28, f"{r}/lookup")
    stages, groups = [], 1
    for name in sorted(arrays):
        if match := re.fullmatch(rf"{r}/stage\d_(\w+)", name):
            stage = Stage(match[1], arrays[name])
            _expect(_is_sound(game, r, stage) and len(stage.table) == groups, name)
            if FEATURES[stage.feature].guided:
                _expect(set(range(r + 1, game.rounds)) <= set(guides), "guides")
            stages.append(replace(stage, ground=ground_of(stage.feature, guides, r)))
            groups *= stage.parts
    unordered, is_ordered = count_orbits(game.deck(), (game.board_size(r),)), False
    if table is None:
        _expect(groups == lookup.shape[1], f"{r}/lookup")
    else:
        is_ordered = table.shape[:1] != (unordered,)
        boards = count_orbits(game.deck(), game.deals(r)) if is_ordered else unordered
        shape = (boards, len(game.deck().hands))
        _expect(table.shape == shape and table.dtype == np.uint16, f"{r}/table")
        _expect(table.max() < lookup.shape[1], f"{r}/table")
    return make_clustering(tuple(stages), table, lookup, int(count), previous, is_ordered)


def _is_sound(game: Game, r: int, stage: Stage) -> bool:
    table = stage.table
    if stage.feature not in FEATURES:
        return False
    if FEATURES[stage.feature].is_scalar:
        return (
            table.ndim == 2
            and table.dtype == np.uint16
            and bool((table[:, 1:] >= table[:, :-1]).all())
        )
    return (
        table.dtype == np.uint8
        and table.size > 0
        and table.shape[2:] == (dimensions(game, stage.feature, r),)
    )


def assignment_checksum(buckets: Buckets) -> str:
    """A digest of the buckets on one fixed board a round, to show that this code finds the same."""
    game = buckets.game
    cards = game.deck().cards[::-1]
    # Mostly one suit, so that few boards can follow and the check is quick.
    spread_out = np.concatenate([cards[start :: 2 * game.suits] for start in range(2 * game.suits)])
    order = [*spread_out[:3], *cards[~np.isin(cards, spread_out[:3])]]
    assigned = []
    for r, clustering in enumerate(buckets.rounds):
        if clustering:
            board = one_board(order[: game.board_size(r)])
            assigned.append(buckets.of(r, board)[game.deck().live(board)].astype("<i4"))
    return digest(*assigned)
