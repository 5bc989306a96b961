"""The book's file. docs/book.md describes it for readers who use plain h5py."""

import copyreg
import io
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from hulhe.abstraction.buckets import lossless_count, lossless_names
from hulhe.books.contents import CHIP_STEP, Contents, Line
from hulhe.books.opening import Opening
from hulhe.cards.notation import format_cards
from hulhe.cards.symmetry import boards_of, canonical_keys, count_orbits
from hulhe.game.betting import ACTIONS
from hulhe.runtime.errors import HulheError
from hulhe.runtime.parsing import require_kinds
from hulhe.storage.hdf5 import reading, writing
from hulhe.strategy import file as strategy_file
from hulhe.strategy.loading import shipped_strategies
from hulhe.strategy.table import Strategy

FORMAT_VERSION = 1
_PACKING = {"compression": "gzip", "compression_opts": 9}


def write_book(path: Path, contents: Contents, strategy: Strategy) -> None:
    """Write the newest format. A strategy that ships with hulhe is named, and any other is held."""
    game, opening = contents.game, contents.opening
    deck, deals = game.deck(opening.suit_symmetric), game.deals(1)
    with writing(path, "book", FORMAT_VERSION) as file:
        strategy_file.write_game(file, game)
        file.attrs["symmetric"] = opening.suit_symmetric
        file.create_group("provenance").attrs.update(contents.provenance)
        shipped = shipped_strategies().get(strategy.name)
        if shipped and strategy.path and strategy.path.samefile(shipped):
            file.attrs["strategy"] = strategy.name
        else:
            strategy_file.write_contents(file.create_group("strategy"), strategy.contents)
        names = {
            "opening/histories": game.betting.histories(0),
            "opening/hands": lossless_names(game, 0, opening.suit_symmetric),
            "flops/decisions": game.betting.rounds[1].decisions,
            "flops/hands": deck.hand_names,
            "flops/boards": [
                *map(format_cards, boards_of(canonical_keys(deck, deals), sum(deals)))
            ],
        }
        for name, texts in names.items():
            file.create_dataset(name, data=np.array(texts, "S"), **_PACKING)
        file["opening/probabilities"] = opening.action_probs.astype(np.float32)
        _write_by_flop(file, "flops/rows", contents.rows)
        for entry, line in sorted(contents.lines.items()):
            group = file.create_group(f"lines/{game.betting.rounds[0].continuations[entry]}")
            group["iterations"] = line.iterations
            _write_by_flop(group, "play", line.play)
            winnings = group.create_dataset(
                "winnings", data=line.winnings, shuffle=True, **_PACKING
            )
            winnings.attrs["chips"] = CHIP_STEP * game.big_blind


def _write_by_flop(group: Any, name: str, table: Any) -> None:
    group.create_dataset(name, data=table, chunks=(1, *table.shape[1:]), shuffle=True, **_PACKING)


def read_book(path: Path) -> Contents:
    """Read and check a file of any format version. A flop is unpacked when asked for."""
    with reading(path, "book", FORMAT_VERSION):
        return _opened(path.read_bytes())


def read_strategy_of(path: Path) -> Strategy | str:
    """The strategy that a book was saved with, or its name if it ships with hulhe."""
    with reading(path, "book", FORMAT_VERSION) as file:
        if "strategy" in file:
            return Strategy(path.stem, strategy_file.read_contents(file["strategy"], None))
        name = str(file.attrs["strategy"])
        if name not in shipped_strategies():
            raise HulheError(f"it stands on the strategy {name!r}, which this hulhe lacks")
        return name


def _opened(image: bytes) -> Contents:
    file = h5py.File(io.BytesIO(image), "r")
    game, symmetric = strategy_file.read_game(file), bool(file.attrs["symmetric"])
    if game.rounds < 3:
        raise HulheError("its game has fewer than three rounds")
    deck, (first, second, *_) = game.deck(symmetric), game.betting.rounds
    flops, classes = count_orbits(deck, game.deals(1)), lossless_count(game, 0, symmetric)

    def checked(name: str, dtype: type, *shape: int) -> Any:
        stored = file[name]
        if stored.dtype != dtype or stored.shape[: len(shape)] != shape:
            raise HulheError(f"{name} is {stored.dtype} {stored.shape}, which its game cannot use")
        return stored

    shape = len(first.decisions), classes, len(ACTIONS)
    opening = checked("opening/probabilities", np.float32, *shape)[()]
    strategy_file.check_round(opening[None], game, 0)
    lines = {
        first.continuations.index(name): Line(
            checked(f"lines/{name}/iterations", np.uint32, flops)[()],
            checked(f"lines/{name}/play", np.uint8, flops, len(second.decisions), len(ACTIONS)),
            checked(f"lines/{name}/winnings", np.int16, flops, 2, classes),
        )
        for name in file["lines"]
    }
    lines = dict(sorted(lines.items()))
    rows = checked("flops/rows", np.uint16, flops, len(deck.hands))
    provenance = strategy_file.plain(file["provenance"].attrs)
    require_kinds("provenance", provenance, {"version": str, "cpu_seconds": float})
    return Contents(Opening(game, symmetric, opening), rows, lines, provenance, image)


def _reduce(contents: Contents) -> tuple[Any, ...]:
    if contents.image:  # an open file cannot be pickled
        return _opened, (contents.image,)
    return Contents, (contents.opening, contents.rows, contents.lines, contents.provenance)


copyreg.pickle(Contents, _reduce)
