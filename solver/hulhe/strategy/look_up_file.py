"""The file of `export --tables`, which is all that another program needs to play a strategy.

docs/strategy-file.md describes it. hulhe itself never reads it.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hulhe.abstraction.buckets import Buckets, lossless_numbers
from hulhe.cards.deck import Deck
from hulhe.cards.symmetry import canonical_keys
from hulhe.parallel.workers import Workers, slices
from hulhe.runtime.arrays import Array
from hulhe.runtime.progress import OnProgress, Progress
from hulhe.storage.hdf5 import writing
from hulhe.strategy.file import write_game, write_probabilities
from hulhe.strategy.table import Strategy

FORMAT_VERSION = 1

_BOARDS_A_CHUNK = 16


class _RoundBuckets(NamedTuple):
    deck: Deck
    deals: tuple[int, ...]
    groups: Array  #: [canonical board, hand]
    lookup: Array  #: [previous bucket, group]


def write_look_up_tables(
    path: Path,
    strategy: Strategy,
    workers: Workers,
    progress: OnProgress,
    add_book: Callable[[Any], None] | None = None,
) -> None:
    """Build the buckets of all boards if the cache lacks them, and write the file."""
    strategy.prepare_on(workers, progress)
    game = strategy.game
    rounds = [_round_buckets(strategy.buckets, r) for r in range(game.rounds)]
    # Compressed first, on all threads, since Ctrl-C must wait while the file is open.
    packed = [
        _chunks(own.groups, f"Compressing, {game.round_name(r)}", workers, progress)
        for r, own in enumerate(rounds)
    ]
    progress(Progress("Writing"))
    with writing(path, "tables", FORMAT_VERSION) as file:
        write_game(file, game)
        file["hands"] = game.deck().hands.astype(np.uint8)
        for r, (own, chunks) in enumerate(zip(rounds, packed, strict=True)):
            group = file.create_group(f"rounds/{r}")
            write_probabilities(group, game, r, strategy.contents.tables[r])
            _write_buckets(group, own, chunks)
        if add_book:
            add_book(file)


def write_boards(group: Any, deck: Deck, deals: tuple[int, ...]) -> None:
    """What a reader needs to find a board's row, and a hand's counterpart on it."""
    group["deals"] = np.array([size for size in deals if size], np.uint8)
    group["suit_maps"] = deck.card_maps[:, :4].astype(np.uint8)
    group["boards"] = canonical_keys(deck, deals)


def _round_buckets(buckets: Buckets, r: int) -> _RoundBuckets:
    game, clustering = buckets.game, buckets.rounds[r]
    if clustering is None:
        deck, deals = game.deck(buckets.symmetric), game.deals(r)
        same = np.arange(buckets.counts[r], dtype=np.int32)[None]
        return _RoundBuckets(deck, deals, lossless_numbers(deck, deals), same)
    if r not in buckets.tables:  # the cards are ignored
        groups = np.zeros((1, len(game.deck().hands)), np.uint16)
        return _RoundBuckets(game.deck(), (), groups, clustering.lookup)
    return _RoundBuckets(game.deck(), buckets.deals(r), buckets.tables[r], clustering.lookup)


def _chunks(groups: Array, stage: str, workers: Workers, progress: OnProgress) -> list[bytes]:
    """HDF5's chunks of a table. The last is filled up to the size of the others."""
    size, chunks = min(_BOARDS_A_CHUNK, len(groups)), []
    parts = slices(len(groups), size)

    def compressed(part: slice) -> bytes:
        return zlib.compress(groups[part].tobytes().ljust(groups[:size].nbytes, b"\0"), 1)

    for chunk in workers.map(compressed, parts):
        chunks.append(chunk)
        progress(Progress(stage, len(chunks) / len(parts)))
    return chunks


def _write_buckets(group: Any, own: _RoundBuckets, chunks: list[bytes]) -> None:
    write_boards(group, own.deck, own.deals)
    group.create_dataset("lookup", data=own.lookup, compression="gzip", shuffle=True)
    (boards, hands), dtype = own.groups.shape, own.groups.dtype
    size = min(_BOARDS_A_CHUNK, boards)
    stored = group.create_dataset(
        "groups", (boards, hands), dtype, chunks=(size, hands), compression="gzip"
    )
    for i, chunk in enumerate(chunks):
        stored.id.write_direct_chunk((i * size, 0), chunk)
