"""Buckets hands by a feature of one's own, which hulhe clusters by k-means."""

import numpy as np

import hulhe


def rank_only(hands, board):
    """`hands` is [hand, card] and `board` is [card]. A card is 4 * rank + suit, from 2c to As."""
    return hands[:, 0] // 4 / 12


def rank_and_pair(hands, board):
    """A vector for each hand. A dimension's scale says how much it counts."""
    paired = hands[:, 0] // 4 == board[0] // 4
    return np.column_stack([rank_only(hands, board) * ~paired, 2.0 * paired])


game = hulhe.Game.load("leduc").replace(ranks=13, name="leduc-13")
mbb = {}
for feature in (rank_only, rank_and_pair):
    rounds = [{}, {"cards": "function", "function": feature, "buckets": 8}]
    strategy = hulhe.solve(hulhe.Recipe(game, rounds, iterations=300))
    mbb[feature] = hulhe.exploitability(strategy).mbb
    print(f"{feature.__name__:<14}{mbb[feature]:7.1f} mbb/g")

# The second feature gives all pairs one bucket of their own, and is less exploitable for it.
pair = strategy.bucket("2h", "2s", "cc/")
assert pair == strategy.bucket("Ah", "As", "cc/") != strategy.bucket("Ah", "2s", "cc/")
assert mbb[rank_and_pair] < mbb[rank_only]
