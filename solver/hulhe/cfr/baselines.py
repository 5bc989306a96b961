"""The features that baselines are linear in, and their means over the cards to come.

A bucket's features say how strong its hands end up: they are the shares of its showdowns that fall
near each of a few strengths. All sums are of whole numbers, so every machine gets the same ones.
"""

from collections.abc import Callable
from math import comb
from typing import TypeAlias

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.abstraction.showdown import showdown_shares
from hulhe.cards.symmetry import extensions, hand_orbits, next_boards
from hulhe.engine.game_tree.baselines import COPIES, FEATURES
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.deals import NO_CARDS, Level
from hulhe.engine.game_tree.layout import Layouts
from hulhe.engine.game_tree.walker import TableSet
from hulhe.game.rng import shuffled_decks
from hulhe.jit.decorators import kernel
from hulhe.parallel.workers import slices
from hulhe.runtime.arrays import Array

#: Gives the [board, hand] table rows of a round's [board, card] boards.
RowsOf: TypeAlias = Callable[[int, Array], Array]

#: Shares of the pot against a random hand. They crowd at the top, where value rises fastest.
_STRENGTHS = (0, 0.4, 0.7, 0.87, 0.96, 1)
_WHOLE = 255
_SAMPLED_BOARDS = 12_000
_BOARDS_A_BATCH = 250


@kernel
def _add_by_bucket(buckets: Array, live: Array, shares: Array, near: Array, sums: Array) -> None:
    for b in range(len(buckets)):
        for h in range(buckets.shape[1]):
            if live[b, h]:
                for j in range(FEATURES):
                    sums[buckets[b, h], j] += near[shares[b, h] >> 8, j]


@kernel
def _add_by_hand(buckets: Array, counts: Array, live: Array, features: Array, sums: Array) -> None:
    for b in range(len(buckets)):
        for h in range(buckets.shape[1]):
            count, bucket = counts[b] * live[b, h], buckets[b, h]
            for j in range(FEATURES):
                sums[h, j] += count * features[bucket, j]


def baseline_tables(blocks: Blocks) -> TableSet:
    """Weights of zero for both seats, in each round after the first."""
    return {
        (r, seat): blocks.new_table(r, COPIES, FEATURES)
        for r in range(1, len(blocks.counts))
        for seat in (0, 1)
    }


def bucket_features(buckets: Buckets) -> list[Array]:
    """By round, uint8 [bucket, feature]. A bucket that the sample misses takes its neighbour's."""
    game, grid = buckets.game, np.linspace(0, 1, 256)
    near = np.column_stack([np.interp(grid, _STRENGTHS, peak) for peak in np.eye(FEATURES)])
    near = np.rint(_WHOLE * near).astype(np.int64)
    orders = shuffled_decks(game, 0, np.arange(_SAMPLED_BOARDS))
    sums = [np.zeros((count, FEATURES), np.int64) for count in buckets.counts]
    for part in slices(len(orders), _BOARDS_A_BATCH):
        boards = orders[part, : game.board_size(game.rounds - 1)]
        live, shares = game.deck().live(boards), showdown_shares(game, boards)[1][..., 0]
        for r in range(1, game.rounds):
            _add_by_bucket(
                buckets.of(r, boards[:, : game.board_size(r)]), live, shares, near, sums[r]
            )
    features = [sums[0]]
    for own in sums[1:]:
        seen = np.flatnonzero(own.any(axis=1))
        filled = own[seen[np.searchsorted(seen, np.arange(len(own))).clip(max=len(seen) - 1)]]
        features.append(_WHOLE * filled // filled.sum(axis=1, keepdims=True))
    return [own.astype(np.uint8) for own in features]


class BaselineFeatures:
    """Features and their means, for the rounds whose deals are few enough to average over.

    Those are a round that brings one card, and a second round after a first with no board.
    """

    def __init__(self, buckets: Buckets, features: list[Array], rows_of: RowsOf) -> None:
        self._game, self._features, self._rows_of = buckets.game, features, rows_of
        self._deck = self._game.deck()
        self._second_round: Array | None = None
        if self._game.rounds > 1 and not self._game.board_cards[0]:
            self._second_round = self._sums_of_second_round(buckets.symmetric)

    def added_to(
        self, layouts: Layouts, levels: list[Level], branching: tuple[int, ...]
    ) -> Layouts:
        """The layouts of `sampled_deals`, with their features. Those are 0 where not averaged."""
        shape = (len(layouts.head), len(self._deck.hands), FEATURES)
        features, expected = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        starts = np.cumsum([0, *(len(level.boards) for level in levels)])
        for r in filter(self._has_baseline, range(1, len(levels))):
            for b in range(starts[r], starts[r + 1]):
                rows = layouts.buckets[b, 0, : layouts.head[b]["classes"]]
                features[b, : len(rows)] = self._features[r][rows] / np.float32(_WHOLE)
            is_branched = max(branching[: r + 1]) > 1
            expected[starts[r - 1] : starts[r]] = self._means(r, levels[r - 1].boards, is_branched)
        return layouts._replace(features=features, expected=expected)

    def _means(self, round_: int, parents: Array, is_branched: bool) -> Array:
        """[parent, hand, feature] means over a round's boards, as samples of them are weighted."""
        game, sums = self._game, self._second_round
        if round_ > 1 or sums is None:
            following = extensions(self._deck, parents, 1)
            once = np.ones(following.shape[1], np.int64)
            sums = np.array([self._sums(round_, boards, once) for boards in following])
        # Among sibling boards, one that a hand blocks counts as 0, and the others count for more.
        left = len(self._deck.cards) - game.board_size(round_ - 1) - game.hole_cards
        deals = game.ways_to_deal(round_) if is_branched else comb(left, game.board_cards[round_])
        return np.asarray(sums / (_WHOLE * deals))

    def _has_baseline(self, round_: int) -> bool:
        if round_ == 1 and self._second_round is not None:
            return True
        return self._game.board_cards[round_] == 1

    def _sums(self, round_: int, boards: Array, counts: Array) -> Array:
        sums = np.zeros((len(self._deck.hands), FEATURES), np.int64)
        for part in slices(len(boards), _BOARDS_A_BATCH):
            rows, live = self._rows_of(round_, boards[part]), self._deck.live(boards[part])
            _add_by_hand(rows, counts[part], live, self._features[round_], sums)
        return sums

    def _sums_of_second_round(self, symmetric: bool) -> Array:
        """Only one board of each orbit is dealt, so sums are shared out over orbits of hands."""
        deck, deals = self._game.deck(symmetric), self._game.deals
        boards, sizes = next_boards(deck, NO_CARDS, deals(1))
        sums = self._sums(1, boards, sizes.astype(np.int64))
        orbits, by_orbit = hand_orbits(deck, NO_CARDS[None], deals(0))[0], np.zeros_like(sums)
        np.add.at(by_orbit, orbits, sums)
        return np.asarray(by_orbit[orbits] / np.bincount(orbits)[orbits, None])
