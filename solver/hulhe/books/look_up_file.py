"""A book's part of the file of `export --tables`. docs/strategy-file.md describes it."""

from typing import Any

import numpy as np

from hulhe.abstraction.buckets import lossless_numbers
from hulhe.books.contents import Contents
from hulhe.game.betting import ACTIONS
from hulhe.strategy.look_up_file import write_boards

_PACKING = {"compression": "gzip", "shuffle": True}


def write_book_tables(contents: Contents, file: Any) -> None:
    """Add the group `book` to an open file."""
    game, opening = contents.game, contents.opening
    deck, betting = game.deck(opening.suit_symmetric), game.betting
    first, second = file.create_group("book/0"), file.create_group("book/1")

    write_boards(first, deck, game.deals(0))
    classes = lossless_numbers(deck, game.deals(0))
    first["rows"] = np.broadcast_to(np.arange(len(deck.hands), dtype=np.uint16), classes.shape)
    first["histories"] = np.array(betting.histories(0), "S")
    first["weights"] = opening.action_probs[:, classes].transpose(1, 0, 3, 2).astype(np.float32)

    write_boards(second, deck, game.deals(1))
    rows, entries = np.array(contents.rows), betting.entries(1)
    second.create_dataset("rows", data=rows, chunks=(1, rows.shape[1]), **_PACKING)
    decisions = betting.rounds[1].decisions
    histories = [entries[entry] + decision for entry in contents.lines for decision in decisions]
    second["histories"] = np.array(histories, "S")
    shape = len(rows), len(histories), len(ACTIONS), int(rows.max()) + 1
    weights = second.create_dataset(
        "weights", shape, np.uint16, chunks=(1, len(decisions), *shape[2:]), **_PACKING
    )
    for i, line in enumerate(contents.lines.values()):
        own = slice(i * len(decisions), (i + 1) * len(decisions))
        weights[:, own] = np.square(np.array(line.play), dtype=np.uint16)
