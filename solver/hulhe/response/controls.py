"""Control variates: taking the luck of the cards out of sampled flops' results.

What a hand is worth on a flop is mostly a matter of how well it hits. A regression on cheap
strength features predicts that, and the prediction's mean over all flops is known exactly.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from hulhe.abstraction.buckets import look_up
from hulhe.abstraction.features import Features
from hulhe.abstraction.showdown import CLUSTERS
from hulhe.game.rules import Game
from hulhe.response.opening import Opening
from hulhe.response.walk import Walk
from hulhe.runtime.arrays import Array
from hulhe.runtime.jobs import Workers, slices

#: Features look no further than the turn, which takes an eighth of the time.
_ROUNDS_SEEN = 3
_FLOPS_A_JOB = 32
_RIDGE = 1e-7


class Controls:
    """For [flop, card] `boards` that are dealt with probabilities `shares`."""

    def __init__(
        self, walk: Walk, openings: list[Opening], boards: Array, shares: Array, workers: Workers
    ) -> None:
        game, class_of = walk.game, walk.roots[0].class_of
        self._deck, self._boards = game.deck(), boards
        features = Features(_shortened(game), {}, workers)
        self._keys, self._table = features.keys(1), features.get("distribution", 1)
        self._classes = csr_array(
            (np.ones(len(class_of), np.float32), (class_of, np.arange(len(class_of))))
        )
        #: [seat, entry, hand] how often the rival of each seat goes there
        self._ranges = np.array([one.reach(one.odds) for one in openings])[::-1, :, class_of]
        apart = self._deck.hand_masks[:, None] & self._deck.hand_masks == 0
        self._met = (self._ranges @ apart)[..., np.unique(class_of, return_index=True)[1]]

        def weighted(part: slice) -> Array:
            unblocked, basis = self._on(np.arange(part.start, part.stop))
            return np.einsum("f,fse,fck->seck", shares[part], unblocked, basis, optimize=True)

        self._mean: Array = sum(workers.map(weighted, slices(len(boards), _FLOPS_A_JOB)))

    def luck(self, flops: Array, values: Array) -> Array:
        """The part of some flops' [flop, seat, entry, class] values that their cards explain."""
        (unblocked, basis), found = self._on(flops), np.empty_like(values)
        for seat, entry in np.ndindex(values.shape[1:3]):
            terms = unblocked[:, seat, entry, None, None] * basis - self._mean[seat, entry]
            terms *= self._met[seat, entry, :, None]
            # Each class keeps its own level, and all classes share the slopes.
            x = (terms - terms.mean(axis=0)).reshape(-1, terms.shape[2])
            products = x.T @ x
            ridge = (_RIDGE * products.trace() + 1e-300) * np.eye(len(products))
            slopes = np.linalg.solve(products + ridge, x.T @ values[:, seat, entry].ravel())
            found[:, seat, entry] = terms @ slopes
        return found

    def _on(self, flops: Array) -> tuple[Array, Array]:
        """[flop, seat, entry] shares of the rival's range left, and [flop, class, k] features."""
        boards = self._boards[flops]
        live = self._deck.live(boards)
        unblocked = self._ranges @ live.T / self._ranges.sum(axis=2, keepdims=True).clip(1e-30)
        sums = []
        for part in slices(len(boards), _FLOPS_A_JOB):
            raw = look_up(self._deck, self._keys, self._table, boards[part], boards.shape[1:])
            basis = _basis(raw.swapaxes(0, 1)) * live[part].T[..., None]
            by_class = self._classes @ basis.reshape(len(basis), -1)
            sums.append(by_class.reshape(-1, *basis.shape[1:]).swapaxes(0, 1))
        return np.moveaxis(unblocked, 2, 0), np.concatenate(sums)


def _shortened(game: Game) -> Game:
    return replace(
        game,
        raise_sizes=game.raise_sizes[:_ROUNDS_SEEN],
        first_seats=game.first_seats[:_ROUNDS_SEEN],
        caps=game.caps[:_ROUNDS_SEEN],
        board_cards=game.board_cards[:_ROUNDS_SEEN],
        ranking=game.ranking if game.rounds <= _ROUNDS_SEEN else "standard",
    )


def _basis(distribution: Array) -> Array:
    """The features with some of their powers, since value rises steeply among the best hands."""
    shares = distribution / np.float32(255)
    fourth = np.square(np.square(shares))
    strength = [shares[..., -CLUSTERS:].mean(axis=-1, keepdims=True)]
    for _ in range(5):
        strength.append(np.square(strength[-1]))
    best = np.square(np.square(fourth[..., -2:]))
    return np.concatenate([np.ones_like(strength[0]), shares, fourth, *strength[1:], best], axis=-1)
