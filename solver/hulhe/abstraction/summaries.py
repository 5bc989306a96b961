"""Summaries of a hand over all the cards that the next round can bring, in integer arithmetic."""

from dataclasses import dataclass
from math import comb

import numpy as np

from hulhe.abstraction.lengths import QUANTILES
from hulhe.cards.deck import Deck, card_masks
from hulhe.cards.symmetry import canonical, extensions
from hulhe.jit.decorators import kernel
from hulhe.runtime.arrays import Array


@kernel
def _add_up(
    table: Array,
    child: Array,
    permutation: Array,
    masks: Array,
    hand_maps: Array,
    hand_masks: Array,
    sums: Array,
) -> None:
    """Add [child, hand, dim] features into int32 [board, hand, dim]; the rest is [board, way]."""
    for b in range(len(child)):
        for way in range(child.shape[1]):
            features, moved = table[child[b, way]], hand_maps[permutation[b, way]]
            for h in range(len(hand_masks)):
                if not hand_masks[h] & masks[b, way]:
                    total, found = sums[b, h], features[moved[h]]
                    for d in range(len(found)):
                        total[d] += found[d]


@kernel
def _collect(
    table: Array,
    child: Array,
    permutation: Array,
    masks: Array,
    hand_maps: Array,
    hand_masks: Array,
    out: Array,
) -> None:
    """List each hand's first feature on the children that it can see, in [board, hand, way]."""
    for b in range(len(child)):
        for h in range(len(hand_masks)):
            found = 0
            for way in range(child.shape[1]):
                if not hand_masks[h] & masks[b, way]:
                    out[b, h, found] = table[child[b, way], hand_maps[permutation[b, way], h], 0]
                    found += 1


@kernel
def _run_means(values: Array, starts: Array, ends: Array, out: Array) -> None:
    """The means of runs of 16-bit [item, way] values, as 8-bit [item, run]."""
    for i in range(len(values)):
        for run in range(len(starts)):
            total = 0
            for way in range(starts[run], ends[run]):
                total += values[i, way]
            out[i, run] = np.int32(total / (257 * (ends[run] - starts[run])) + 0.5)


@kernel
def _tally(values: Array, counts: Array) -> None:
    for i in range(len(values)):
        for way in range(values.shape[1]):
            counts[i, values[i, way]] += 1


@dataclass(frozen=True)
class Futures:
    """Where some boards lead: [board, way] rows in a table of the next round's boards."""

    deck: Deck
    child: Array
    permutation: Array
    masks: Array
    ways: int  #: how many of them a live hand can see

    @classmethod
    def of(cls, deck: Deck, boards: Array, new_cards: int, next_keys: Array) -> "Futures":
        """`next_keys` are the sorted canonical keys of the table's unordered boards."""
        longer = extensions(deck, boards, new_cards)
        shape, size = longer.shape[:2], longer.shape[2]
        keys, permutation = canonical(deck, longer.reshape(shape[0] * shape[1], size), [size])
        child = np.searchsorted(next_keys, keys).reshape(shape)
        ways = comb(len(deck.cards) - boards.shape[1] - deck.hole_cards, new_cards)
        return cls(deck, child, permutation.reshape(shape), card_masks(longer), ways)

    def _arguments(self) -> tuple[Array, Array, Array, Array, Array]:
        return self.child, self.permutation, self.masks, self.deck.hand_maps, self.deck.hand_masks

    def mean(self, table: Array) -> Array:
        """The rounded mean of each feature."""
        wide = self.ways * np.iinfo(table.dtype).max >= 2**30
        sums = np.zeros((len(self.child), *table.shape[1:]), np.int64 if wide else np.int32)
        _add_up(table, *self._arguments(), sums)
        return np.asarray((sums + self.ways // 2) // self.ways, table.dtype)

    def _values(self, table: Array) -> Array:
        values = np.zeros((len(self.child), table.shape[1], self.ways), np.int32)
        _collect(table, *self._arguments(), values)
        return values.reshape(-1, self.ways)

    def quantiles(self, table: Array) -> Array:
        """The mean of each eighth of a 16-bit feature's values, in 8 bits."""
        values = self._values(table)
        values.sort(axis=1)
        starts = np.arange(QUANTILES) * self.ways // QUANTILES
        ends = np.maximum(np.arange(1, QUANTILES + 1) * self.ways // QUANTILES, starts + 1)
        out = np.empty((len(values), QUANTILES), np.uint8)
        _run_means(values, starts, ends, out)
        return out.reshape(len(self.child), -1, QUANTILES)

    def histogram(self, table: Array, bins: int, bin_of: Array, cumulative: bool) -> Array:
        """The share of values in each bin, or up to each bin, with 255 as all."""
        values = bin_of.astype(np.int32)[self._values(table)]
        counts = np.zeros((len(values), bins), np.int32)
        _tally(values, counts)
        if cumulative:
            np.cumsum(counts, axis=1, out=counts)
        shares = (255 * counts + self.ways // 2) // self.ways
        return shares.astype(np.uint8).reshape(len(self.child), -1, bins)
