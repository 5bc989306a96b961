"""Play from the file of `hulhe export --tables`, with only h5py and NumPy.

python play_from_tables.py tables.h5 AhKh 2c7dJs rc/c
"""

import sys

import h5py
import numpy as np

CARDS = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]


def cards_of(text):
    return np.array([CARDS.index(text[i : i + 2]) for i in range(0, len(text), 2)], np.int64)


def opened(group):
    """A round's tables. The large ones stay on the disk."""
    small = {
        name: group[name][()] for name in {"deals", "suit_maps", "boards", "lookup"} & {*group}
    }
    histories = {history: i for i, history in enumerate(group["histories"].asstr()[()])}
    return dict(group) | small | {"histories": histories}


class Tables:
    def __init__(self, path):
        file = h5py.File(path, "r")
        self.hands = {tuple(cards): i for i, cards in enumerate(file["hands"][()].tolist())}
        self.rounds = {int(r): opened(group) for r, group in file["rounds"].items()}
        self.book = {int(r): opened(group) for r, group in file.get("book", {}).items()}

    def find(self, own, hand, board):
        """Rename the suits in every way. The least key is that of the board in the table."""
        maps, keys, start = own["suit_maps"], np.zeros(len(own["suit_maps"]), np.int64), 0
        for size in own["deals"].tolist():
            dealt, start = board[start : start + size], start + size
            for cards in np.sort(dealt // 4 * 4 + maps[:, dealt % 4], axis=1).T:
                keys = 64 * keys + cards
        renamed = sorted((hand // 4 * 4 + maps[keys.argmin(), hand % 4]).tolist())
        return np.searchsorted(own["boards"], keys.min()), self.hands[tuple(renamed)]

    def bucket(self, r, hand, board):
        own = self.rounds[r]
        previous = self.bucket(r - 1, hand, board) if len(own["lookup"]) > 1 else 0
        return own["lookup"][previous, own["groups"][self.find(own, hand, board)]]

    def ask(self, hand, board="", history=""):
        r, cards, weights = history.count("/"), (cards_of(hand), cards_of(board)), np.zeros(3)
        if (own := self.book.get(r)) and history in own["histories"]:
            at = self.find(own, *cards)
            weights = own["weights"][at[0], own["histories"][history], :, own["rows"][at]]
        if not weights.any():
            own = self.rounds[r]
            weights = own["probabilities"][own["histories"][history], self.bucket(r, *cards)]
        shares = (weights / weights.sum(dtype=float)).tolist()
        return dict(zip(("fold", "call", "raise"), shares, strict=True))


if __name__ == "__main__":
    print(Tables(sys.argv[1]).ask(*sys.argv[2:]))
