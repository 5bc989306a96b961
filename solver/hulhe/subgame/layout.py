"""Laying a spot out: its suit symmetry, and which rivers give each hand a row of its own."""

from collections.abc import Sequence

import numpy as np

from hulhe.cards.symmetry import stabilisers
from hulhe.engine.spot.boards import SpotBoards
from hulhe.engine.spot.sweeps import met
from hulhe.engine.spot.tables import BY_HAND, BY_RANK
from hulhe.engine.spot.tree import SpotTree
from hulhe.runtime.arrays import Array
from hulhe.runtime.memory import memory_limit
from hulhe.subgame.locks import NodeLock
from hulhe.subgame.spot import Spot

#: A spot that takes no more than this with no abstraction always ends with none.
_AFFORDABLE_BYTES = 1e9
#: Below this many bytes, starting with shared rows saves no time worth having.
_WORTH_SHARING_BYTES = 20e6
#: If fewer of the pairs of hands can be dealt together, 32-bit sums cancel too badly.
_LEAST_SHARE_DEALT = 0.05


def symmetries(spot: Spot, locks: Sequence[NodeLock]) -> Array:
    """The suit permutations that leave the board, the ranges and the locks as they are."""
    deck = spot.game.deck()
    kept = stabilisers(deck, spot.board[None], [len(spot.board)])[0]
    for weights in (*spot.ranges, *(lock.hands for lock in locks)):
        if weights is None:
            return np.zeros(1, np.int64)
        weights = weights * deck.live(spot.board)
        kept &= (weights[deck.hand_maps] == weights).all(axis=1)
    return np.flatnonzero(kept)


def tree_of(spot: Spot, locks: Sequence[NodeLock]) -> tuple[SpotTree, Array]:
    """A tree with its locks but no tables, and [seat, hand] ranges whose top weights are 1."""
    boards = SpotBoards(
        spot.game, spot.round, spot.board, spot.ranges.sum(axis=0) > 0, symmetries(spot, locks)
    )
    tree = SpotTree(boards, np.array([spot.pot / 2]))
    for lock in locks:
        lock.apply(tree)
    ranges = spot.ranges[:, boards.hands[: boards.in_range]]
    ranges /= ranges.max(axis=1, keepdims=True)
    tree.precise = deal_weight(tree, ranges) < _LEAST_SHARE_DEALT * ranges.sum(axis=1).prod()
    return tree, ranges


def deal_weight(tree: SpotTree, ranges: Array) -> float:
    """The weight of all pairs of hands that can be dealt together."""
    card_pairs = tree.boards.deck.card_pairs[tree.boards.hands[: ranges.shape[1]]]
    return float(ranges[0] @ met(card_pairs, ranges[1]))


def unshared_bytes(tree: SpotTree) -> float:
    """What the tables would take with a row for each hand everywhere: the size of the spot."""
    return float(sum(tables.stem_bytes(BY_HAND).sum() for tables in tree.rounds))


def is_affordable(tree: SpotTree) -> bool:
    """Whether every hand can have a row of its own everywhere."""
    return unshared_bytes(tree) <= min(_AFFORDABLE_BYTES, memory_limit() / 2)


def share_rows(tree: SpotTree) -> None:
    """Let hands of equal rank share a row in the last round, where that pays and no lock is."""
    last = tree.rounds[-1]
    by_hand = last.stem_bytes(BY_HAND).sum()
    if len(tree.rounds) == 1 or by_hand < _WORTH_SHARING_BYTES or tree.precise:
        return
    # Where only time is at stake, a byte of shared rows costs about four of the others.
    if last.stem_bytes(BY_RANK).sum() * (4 if is_affordable(tree) else 1) < by_hand:
        last.kinds[~last.locked_stems] = BY_RANK
