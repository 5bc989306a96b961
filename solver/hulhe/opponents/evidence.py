"""Weighing the cards that a player may have held, by how well they explain the player's actions."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from hulhe.cards.deck import Deck
from hulhe.runtime.arrays import Array

_CANDIDATES = 48


@dataclass(frozen=True)
class Evidence:
    """One player's decisions in each of some hands. A *cell* is a place where play is alike."""

    played: Array  #: [decision, candidate] 3 * cell + action
    starts: Array  #: [hand] its first decision
    barred: Array  #: [hand, candidate] minus infinity for cards that are seen elsewhere, else 0

    def weights(self, log_probs: Array) -> Array:
        """[hand, candidate] probabilities, given those of each cell's actions."""
        fit = np.add.reduceat(log_probs.take(self.played), self.starts) + self.barred
        return np.asarray(softmax(fit, axis=1))

    def by_decision(self, by_hand: Array) -> Array:
        """Each hand's row, once for each of its decisions."""
        return np.repeat(by_hand, np.diff(self.starts, append=len(self.played)), axis=0)

    def counts(self, log_probs: Array) -> Array:
        """Expected counts of each cell's actions."""
        weights = self.by_decision(self.weights(log_probs))
        return np.bincount(self.played.ravel(), weights.ravel(), len(log_probs))


def candidates_for(
    held: list[list[int]], seen: list[list[int]], deck: Deck, rng: np.random.Generator
) -> tuple[Array, Array]:
    """[hand, candidate] cards that the player may have held, and `Evidence.barred`.

    The `held` cards are known in every hand, or in none. The `seen` ones were elsewhere.
    """
    if held[0]:
        shown = [[deck.hand_index(cards)] for cards in held]
        return np.array(shown), np.zeros((len(held), 1), np.float32)
    masks = np.array([sum(1 << card for card in cards) for cards in seen])
    order, count = rng.permutation(len(deck.hands)), min(_CANDIDATES, len(deck.hands))
    candidates = np.zeros((len(held), count), np.int64)
    clash = np.ones(candidates.shape, bool)
    while (again := clash.all(axis=1)).any():
        picks = rng.integers(len(order), size=(again.sum(), 1)) + np.arange(count)
        candidates[again] = order[picks % len(order)]
        clash = deck.hand_masks[candidates].astype(np.int64) & masks[:, None] != 0
    return candidates, np.where(clash, -np.inf, 0).astype(np.float32)
