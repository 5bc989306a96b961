"""The strategy file. docs/strategy-file.md describes it for readers who use plain h5py."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from hulhe.abstraction.buckets import Buckets, lossless_names
from hulhe.abstraction.definition import assignment_checksum, buckets_from
from hulhe.game.acpc import format_definition, parse_definition
from hulhe.game.betting import ACTIONS
from hulhe.game.rules import Game
from hulhe.parallel.workers import slices
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.parsing import require_kinds
from hulhe.storage.cache import digest, load_cached, store_cached
from hulhe.storage.hdf5 import is_kind, reading, writing
from hulhe.strategy.packed import PackedTables
from hulhe.strategy.rounding import DTYPES, scale

FORMAT_VERSION = 1
CURVE_COLUMNS = ("iterations", "cpu_seconds", "mbb", "low_mbb", "high_mbb")

_MOST_NAMED_BUCKETS = 100_000
_CHUNK_ROWS = 100_000
#: The sizes of files that are held packed. A smaller one is quick to unpack.
_PACKED_BYTES = range(2**20, 2**30)
_SOLVED = {"version": str, "method": str, "seed": int, "iterations": int, "cpu_seconds": float}
_MEASURED = {
    "exploitability_mbb": float,
    "interval_mbb": [float, float],
    "best_response_chips": [float, float],
    "exact": bool,
    "flops": int,
}


@dataclass
class Contents:
    """All that a file holds. `tables` are [entry, decision, bucket, action], by round."""

    buckets: Buckets
    tables: Sequence[Array]
    recipe: str = ""
    provenance: dict[str, Any] = field(default_factory=dict)
    measured: dict[str, Any] = field(default_factory=dict)
    curve: list[dict[str, float]] = field(default_factory=list)

    def digest(self) -> str:
        """A name for the game, the buckets and the tables."""
        names = format_definition(self.buckets.game), self.buckets.digest()
        if isinstance(self.tables, PackedTables) and self.tables.names == names:
            return self.tables.digest
        return digest(*names, *self.tables)


def write_strategy(path: Path, contents: Contents) -> None:
    """Write the newest format."""
    with writing(path, "strategy", FORMAT_VERSION) as file:
        write_contents(file, contents)


def write_contents(file: Any, contents: Contents) -> None:
    """Write into an open file, or into a group of one."""
    buckets, game = contents.buckets, contents.buckets.game
    write_game(file, game)
    file["recipe"] = contents.recipe
    file.create_group("provenance").attrs.update(contents.provenance)
    file.create_group("exploitability").attrs.update(contents.measured)
    points = [[point[name] for name in CURVE_COLUMNS] for point in contents.curve]
    file["curve"] = np.reshape(points, (-1, len(CURVE_COLUMNS)))
    file["curve"].attrs["columns"] = CURVE_COLUMNS
    group = file.create_group("buckets")
    group.attrs.update(symmetric=buckets.symmetric, checksum=assignment_checksum(buckets))
    for name, array in buckets.arrays().items():
        packing = {"compression": "gzip", "fletcher32": True} if array.ndim and array.size else {}
        group.create_dataset(name, data=array, **packing)
    for r, table in enumerate(contents.tables):
        write_probabilities(group := file.create_group(f"rounds/{r}"), game, r, table)
        if buckets.rounds[r] is None and buckets.counts[r] <= _MOST_NAMED_BUCKETS:
            names = np.array(lossless_names(game, r, buckets.symmetric), "S")
            group.create_dataset("hands", data=names, compression="gzip")


def write_game(file: Any, game: Game) -> None:
    """The group `game`."""
    file.create_group("game").attrs.update(
        name=game.name, definition=format_definition(game), ranking=game.ranking
    )


def write_probabilities(group: Any, game: Game, r: int, table: Array) -> None:
    """A round's `probabilities` and `histories`."""
    count = table.shape[2]
    by_history = table.reshape(-1, count, len(ACTIONS))
    # Bytes compress best with a row's actions together, and wider numbers with them apart.
    actions, effort = (len(ACTIONS), 6) if table.itemsize == 1 else (1, 2)
    chunk = (min(len(by_history), max(1, _CHUNK_ROWS // count)), min(count, _CHUNK_ROWS), actions)
    stored = group.create_dataset(
        "probabilities",
        data=by_history,
        chunks=chunk,
        compression="gzip",
        compression_opts=effort,
        shuffle=True,
        fletcher32=True,
    )
    stored.attrs["scale"] = scale(table)
    group.create_dataset(
        "histories", data=np.array(game.betting.histories(r), "S"), compression="gzip"
    )


def read_strategy(path: Path) -> Contents:
    """Read and check a file of any format version."""
    image = _image_of(path)
    with reading(path, "strategy", FORMAT_VERSION, image) as file:
        return read_contents(file, image)


def read_game(file: Any) -> Game:
    """The reverse of `write_game`."""
    rules = file["game"].attrs
    return parse_definition(rules["definition"], str(rules["name"]), rules["ranking"])


def read_contents(file: Any, image: bytes | None) -> Contents:
    """The reverse of `write_contents`. Given the file's bytes, the tables may stay packed."""
    game = read_game(file)
    arrays: dict[str, Array] = {}

    def collect(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset):
            arrays[name] = np.asarray(item[()])

    file["buckets"].visititems(collect)
    buckets = buckets_from(game, arrays, bool(file["buckets"].attrs["symmetric"]))
    tables = _read_tables(file, image, buckets)
    contents = Contents(
        buckets,
        tables,
        file["recipe"].asstr()[()],
        provenance=plain(file["provenance"].attrs),
        measured=plain(file["exploitability"].attrs),
        curve=[dict(zip(CURVE_COLUMNS, map(float, row), strict=True)) for row in file["curve"][()]],
    )
    _check_notes(contents)
    return contents


def _image_of(path: Path) -> bytes | None:
    """The bytes of a file that is to be held packed."""
    with suppress(OSError):
        if path.stat().st_size in _PACKED_BYTES and is_kind(path, "strategy"):
            return path.read_bytes()
    return None


def _read_tables(file: Any, image: bytes | None, buckets: Buckets) -> Sequence[Array]:
    """A file whose digest the cache knows has passed the checks, so it need not be unpacked."""
    game = buckets.game
    stored = [file[f"rounds/{r}/probabilities"] for r in range(game.rounds)]
    tables = [_blank(stored[r], game, r, count) for r, count in enumerate(buckets.counts)]
    names = format_definition(game), buckets.digest()
    note = f"strategies/{sha256(image).hexdigest()}" if image else ""
    if image and (known := load_cached(note)):
        return PackedTables(image, tables, names, str(known["digest"]))
    for r, table in enumerate(tables):
        stored[r].read_direct(table.reshape(stored[r].shape))
        check_round(table, game, r)
    if assignment_checksum(buckets) != file["buckets"].attrs["checksum"]:
        raise HulheError(
            "its buckets do not come out as they did when it was written, so it would play "
            "wrongly. The file has been altered or damaged"
        )
    if image:
        store_cached(note, {"digest": np.array(digest(*names, *tables))})
    return tables


def _check_notes(contents: Contents) -> None:
    if "iterations" in contents.provenance:
        require_kinds("provenance", contents.provenance, _SOLVED)
    if contents.measured:
        require_kinds("exploitability", contents.measured, _MEASURED)
    check_curve(contents.curve)
    require_kinds("notes", vars(contents), {"recipe": str})


def check_curve(curve: list[dict[str, float]]) -> None:
    """Refuse a stored training curve that is damaged."""
    for point in curve:
        require_kinds("curve", point, dict.fromkeys(CURVE_COLUMNS, float))


def plain(attributes: Any) -> dict[str, Any]:
    """Attributes as values that JSON can hold."""
    values = {name: np.asarray(value).tolist() for name, value in attributes.items()}
    return dict(json.loads(json.dumps(values, default=str)))


def _blank(stored: Any, game: Game, r: int, count: int) -> Array:
    """A table with room for a round's stored probabilities."""
    rules, entries = game.betting.rounds[r], game.betting.entry_count(r)
    shape = (entries * len(rules.decisions), count, len(ACTIONS))
    if stored.shape != shape or stored.dtype not in (*DTYPES.values(), np.float64):
        raise HulheError(f"{stored.name} is {stored.dtype} {stored.shape}, where {shape} is needed")
    return np.zeros((entries, len(rules.decisions), count, len(ACTIONS)), stored.dtype)


def check_round(table: Array, game: Game, r: int) -> None:
    """Refuse a round's table unless it holds distributions over the legal actions."""
    rules, (entries, _, count, _) = game.betting.rounds[r], table.shape
    # A few entries at a time, so that the temporaries stay in the cache.
    for part in slices(entries, max(1, _CHUNK_ROWS // (count * len(rules.decisions)))):
        good = _is_distribution(table[part], rules.legal)
        if not good.all():
            entry, index, bucket = np.argwhere(~good)[0] + [part.start, 0, 0]
            history = game.betting.entries(r)[entry] + rules.decisions[index]
            raise HulheError(
                f"the probabilities after {history!r} in bucket {bucket} are "
                f"{table[entry, index, bucket].tolist()}, which is not a distribution over the "
                "legal actions"
            )


def _is_distribution(table: Array, is_legal: Array) -> Array:
    """By [entry, decision, bucket]. `is_legal` is [decision, action]."""
    folds, calls, raises = np.moveaxis(table, -1, 0)
    if table.dtype.kind == "f":
        good = (np.abs(folds + calls + raises - 1) <= 1e-5) & (table >= 0).all(axis=-1)
    else:
        wider = np.dtype(f"u{2 * table.itemsize}")
        good = folds.astype(wider) + calls + raises == int(scale(table))
    for decision, action in np.argwhere(~is_legal):
        good[:, decision] &= table[:, decision, :, action] == 0
    return np.asarray(good)
