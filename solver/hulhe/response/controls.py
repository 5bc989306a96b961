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
from hulhe.parallel.workers import Workers, slices
from hulhe.response.opening import Opening
from hulhe.response.walk import Walk
from hulhe.runtime.arrays import Array

#: Features look no further than the turn, which takes an eighth of the time.
_ROUNDS_SEEN = 3
_FLOPS_A_JOB = 32
_FOLDS = 8
_RIDGE = 1e-7
_KEPT_BYTES = 100_000_000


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
        #: [seat, entry, hand] how often the opponent of each seat goes there
        self._ranges = np.array([opening.reach(opening.realization) for opening in openings])[
            ::-1, :, class_of
        ]
        apart = self._deck.hand_masks[:, None] & self._deck.hand_masks == 0
        self._met = (self._ranges @ apart)[..., np.unique(class_of, return_index=True)[1]]

        parts, kept = slices(len(boards), _FLOPS_A_JOB), []
        self._mean = np.zeros(1)  #: [seat, entry, class, k] over all flops
        for part, (unblocked, basis) in zip(parts, workers.map(self._on, parts), strict=True):
            weights = shares[part, None, None] * unblocked
            self._mean = self._mean + np.tensordot(weights, basis, (0, 0))
            if len(boards) * basis[0].nbytes < _KEPT_BYTES:
                kept.append((unblocked, basis))
        self._kept = [np.concatenate(arrays) for arrays in zip(*kept, strict=True)]

    def luck(self, flops: Array, values: Array) -> Array:
        """The part of some flops' [flop, seat, entry, class] values that their cards explain.

        Against each seat and entry, a class is taken to be worth the opponent's range that the flop
        leaves, times the class's own level plus slopes on its features that all classes share.
        """
        unblocked, basis = (
            (arrays[flops] for arrays in self._kept) if self._kept else self._on(flops)
        )
        basis = basis.swapaxes(0, 1).astype(np.float64, order="C")  # [class, flop, k]
        met = self._met.reshape(-1, len(basis))
        targets = (values / unblocked.clip(1e-6)[..., None]).reshape(len(flops), *met.shape)
        x = basis - basis.mean(axis=1, keepdims=True)
        y = ((targets - targets.mean(axis=0)) * met).transpose(2, 1, 0)
        folds = [slice(start, None, _FOLDS) for start in range(min(_FOLDS, len(flops)))]
        products = np.array([np.tensordot(met**2, x[:, f].mT @ x[:, f], 1) for f in folds])
        moments = np.array([(y[..., f] @ x[:, f]).sum(axis=0) for f in folds])
        # Each fold takes its slopes from the others, so that no flop's own noise is fitted away.
        products, moments = products.sum(axis=0) - products, moments.sum(axis=0) - moments
        ridge = _RIDGE * products.trace(axis1=2, axis2=3) + 1e-300
        products += ridge[..., None, None] * np.eye(basis.shape[2])
        luck = np.empty_like(values)
        for fold, slopes in zip(folds, np.linalg.solve(products, moments[..., None]), strict=True):
            predicted = (basis[:, fold] @ slopes[..., 0].T).transpose(1, 2, 0)
            usual = self._mean @ slopes.reshape(*values.shape[1:3], -1, 1)
            left = unblocked[fold, ..., None] * predicted.reshape(-1, *values.shape[1:])
            luck[fold] = self._met * (left - usual[..., 0])
        return luck

    def _on(self, flops: Array | slice) -> tuple[Array, Array]:
        """[flop, seat, entry] shares of the opposing range left, and [flop, class, k] features."""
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
