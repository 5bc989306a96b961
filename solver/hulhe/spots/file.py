"""The file of a solved spot. docs/spots.md describes it."""

import json
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from hulhe.cards.notation import format_cards
from hulhe.engine.spot.filling import StoredPart, round_average, stored_parts
from hulhe.engine.spot.tables import BY_HAND, BY_RANK, KINDS, RoundTables
from hulhe.engine.spot.tree import SpotTree
from hulhe.game.acpc import format_definition, parse_definition
from hulhe.game.rake import read_rake
from hulhe.game.stakes import at_stakes, in_whole_chips
from hulhe.parallel.workers import Workers
from hulhe.runtime.arguments import as_path
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, positive_number, whole_number
from hulhe.runtime.memory import require_memory
from hulhe.runtime.parsing import require_kinds
from hulhe.spots.locks import locked_tree, read_locks
from hulhe.spots.solution import Outcome, Solution
from hulhe.spots.spot import Spot
from hulhe.storage.files import PathLike, is_file
from hulhe.storage.hdf5 import is_kind, reading, writing
from hulhe.strategy.query import cards_in

FORMAT_VERSION = 2

#: A flop's river is rounded to bytes if a seat has more probabilities there than this. No earlier
#: round is, since rounding there would change the ranges at every later decision.
_MOST_FLOATS = 10_000_000
#: Rounding loses in proportion to how often the player takes a line, so rare lines get fewer
#: levels, which compress better.
_LEVELS = np.array([15, 31, 63, 127, 255])
#: The sum of a decision's three weights must not overflow 32 bits.
_MOST_WEIGHT = 1e38
_CHUNK = 1 << 18
_NOTES = {
    "board": str,
    "history": str,
    "pot": float,
    "round": int,
    "entry": int | None,
    "assumed": list,
    "locks": list,
    "stakes": list | None,
    "rake": float,
    **Outcome.__annotations__,
}
#: What the notes of version 1 lack.
_ADDED_NOTES = {"stakes": None, "rake": 0.0, "rake_cap": None, "rake_chips": 0.0}


def is_spot_file(path: PathLike) -> bool:
    """Whether a path is that of a solved spot, and not of a strategy or of anything else."""
    return is_file(path) and is_kind(Path(path), "spot")


def has_large_river(tree: SpotTree) -> bool:
    """Whether it is a flop whose river would make a very large file unless it were rounded."""
    sizes = (list(stored_parts(*own))[-1].place.stop for own in product(tree.rounds[2:], (0, 1)))
    return any(size > _MOST_FLOATS for size in sizes)


def round_river(tree: SpotTree, ranges: Array, workers: Workers) -> None:
    """Round a solved flop's river so that its file can hold it exactly in bytes."""
    for seat in (0, 1):
        share = tree.reach_shares(seat, ranges[seat][None], workers)[-1]
        levels = _LEVELS[np.searchsorted(_LEVELS[:-1], _LEVELS[-1] * np.sqrt(share))]
        round_average(tree.rounds[-1], seat, levels, workers)


def write_spot(
    path: Path, spot: Spot, tree: SpotTree, notes: dict[str, Any], workers: Workers
) -> None:
    """Write the newest format. `notes` has the history, the locks, the rake and the `Outcome`."""
    game, stakes = in_whole_chips(spot.game)
    place = {"board": format_cards(spot.board), "pot": spot.pot, "round": spot.round}
    place |= {"entry": spot.entry, "assumed": spot.assumed, "stakes": stakes}
    with writing(path, "spot", FORMAT_VERSION) as file:
        file.create_group("game").attrs.update(
            name=game.name, definition=format_definition(game), ranking=game.ranking
        )
        file["notes"] = json.dumps(place | notes)
        packing = {"compression": "gzip", "fletcher32": True}
        file.create_dataset("ranges", data=spot.ranges, **packing)
        for depth, tables in enumerate(tree.rounds):
            file.create_dataset(f"rounds/{depth}/boards", data=tree.boards.cards[depth], **packing)
            file.create_dataset(f"rounds/{depth}/shared", data=tables.kinds, dtype="u1", **packing)
            for seat in (0, 1):
                _write_play(file[f"rounds/{depth}"], tables, seat, workers)


def _write_play(group: Any, tables: RoundTables, seat: int, workers: Workers) -> None:
    play = np.concatenate(list(workers.map(StoredPart.copy_out, stored_parts(tables, seat))))
    group.create_dataset(
        f"seat{seat}",
        data=play,
        chunks=(min(len(play), _CHUNK),),
        compression="gzip",
        compression_opts=2,
        shuffle=play.itemsize > 1,
        fletcher32=True,
    )


def load_spot(path: PathLike) -> Solution:
    """Read a spot that `Solution.save` or `hulhe resolve -o` wrote.

    Args:
        path: The file.

    Returns:
        The solution, which can be asked about any of its decisions. Its figures are those that were
        measured before it was saved.

    Raises:
        HulheError: If the file is not a spot, is damaged, or does not fit in memory.
    """
    with reading(as_path("path", path), "spot", FORMAT_VERSION) as file:
        notes = json.loads(file["notes"].asstr()[()])
        if file.attrs["version"] == 1:
            notes |= _ADDED_NOTES
        require_kinds("notes", notes, _NOTES)
        spot = _read_spot(file, notes)
        spot.locate(notes["history"])
        locks = read_locks(spot, notes["locks"])
        tree, ranges = locked_tree(spot, locks)
        for tables in tree.rounds:
            _read_layout(file[f"rounds/{tables.depth}"], tables, tables is tree.rounds[-1])
        require_memory(tree.bytes / 2, "This spot", "Use a larger machine.")
        tree.allocate()
        tree.finish()
        for tables in tree.rounds:
            for seat in (0, 1):
                _read_play(file[f"rounds/{tables.depth}/seat{seat}"], tables, seat)
    outcome = Outcome(*(notes[name] for name in Outcome._fields))
    given = [lock.as_given for lock in locks]
    return Solution(spot, tree, ranges, notes["history"], given, outcome, None)


def _read_spot(file: Any, notes: dict[str, Any]) -> Spot:
    rules = file["game"].attrs
    game = parse_definition(rules["definition"], str(rules["name"]), rules["ranking"])
    if notes["stakes"] is not None:
        game = at_stakes(game, notes["stakes"])
    round_ = whole_number("its round", notes["round"], 1, game.rounds - 1)
    board, ranges = np.array(cards_in(game, notes["board"]), np.int64), file["ranges"][()]
    if (entry := notes["entry"]) is not None:
        whole_number("its entry", entry, 0, game.betting.entry_count(round_) - 1)
    fits = len(board) == game.board_size(round_) and ranges.shape == (2, len(game.deck().hands))
    if not (fits and ((ranges >= 0) & (ranges <= game.deck().live(board))).all()):
        raise HulheError("its board and its ranges do not fit its game")
    pot, assumed = positive_number("its pot", notes["pot"]), tuple(map(str, notes["assumed"]))
    rake = read_rake(notes["rake"], notes["rake_cap"])
    spot = Spot(game, round_, board, pot, ranges.astype(float), entry, assumed, rake)
    spot.require_deal()
    return spot


def _read_layout(group: Any, tables: RoundTables, is_last: bool) -> None:
    kinds = group["shared"][()]
    fits = kinds.shape == tables.kinds.shape and np.isin(kinds, KINDS if is_last else BY_HAND).all()
    same_boards = np.array_equal(group["boards"][()], tables.boards.cards[tables.depth])
    if not (fits and same_boards) or (kinds[tables.locked_chance_nodes] == BY_RANK).any():
        raise HulheError(f"the layout of {group.name} does not fit the spot")
    tables.kinds[:] = kinds


def _read_play(stored: Any, tables: RoundTables, seat: int) -> None:
    parts = list(stored_parts(tables, seat))
    if stored.shape != (parts[-1].place.stop,) or stored.dtype not in (np.uint8, np.float32):
        raise HulheError(f"{stored.name} is {stored.dtype} {stored.shape}, which does not fit")
    weights = stored[()]
    if not (weights.min() >= 0 and float(weights.max()) <= _MOST_WEIGHT):
        raise HulheError(f"{stored.name} holds numbers that cannot be weights of actions")
    for part in parts:
        part.copy_in(weights[part.place])
