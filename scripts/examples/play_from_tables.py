"""Play from the file of `hulhe export --tables`, with only h5py and NumPy.

python play_from_tables.py tables.h5 AhKh 2c7dJs rc/c
"""

import sys

import h5py
import numpy as np

CARDS = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]


def cards_of(text):
    return np.array([CARDS.index(text[i : i + 2]) for i in range(0, len(text), 2)], np.int64)


class Tables:
    def __init__(self, path):
        file = h5py.File(path, "r")
        self.hands = {tuple(cards): i for i, cards in enumerate(file["hands"][()].tolist())}
        self.rounds, self.rows = [], {}
        for r in range(len(file["rounds"])):
            stored = file[f"rounds/{r}"]
            small = {name: stored[name][()] for name in ("deals", "suit_maps", "boards", "lookup")}
            self.rounds.append(dict(stored) | small)  # the large tables stay on the disk
            self.rows |= {history: i for i, history in enumerate(stored["histories"].asstr()[()])}

    def bucket(self, r, hand, board):
        own = self.rounds[r]
        # Rename the suits in every way. The least key is that of the board in the table.
        maps, keys, start = own["suit_maps"], np.zeros(len(own["suit_maps"]), np.int64), 0
        for size in own["deals"].tolist():
            dealt, start = board[start : start + size], start + size
            for cards in np.sort(dealt // 4 * 4 + maps[:, dealt % 4], axis=1).T:
                keys = 64 * keys + cards
        renamed = sorted((hand // 4 * 4 + maps[keys.argmin(), hand % 4]).tolist())
        row = np.searchsorted(own["boards"], keys.min())
        group = own["groups"][row, self.hands[tuple(renamed)]]
        previous = self.bucket(r - 1, hand, board) if len(own["lookup"]) > 1 else 0
        return own["lookup"][previous, group]

    def ask(self, hand, board="", history=""):
        r = history.count("/")
        bucket = self.bucket(r, cards_of(hand), cards_of(board))
        weights = self.rounds[r]["probabilities"][self.rows[history], bucket].astype(float)
        return dict(zip(("fold", "call", "raise"), (weights / weights.sum()).tolist(), strict=True))


if __name__ == "__main__":
    print(Tables(sys.argv[1]).ask(*sys.argv[2:]))
