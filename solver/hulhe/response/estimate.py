"""Estimating exploitability from a sample of flops. docs/exploitability.md gives the method."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtrit

from hulhe.abstraction.buckets import look_up
from hulhe.abstraction.features import Features
from hulhe.abstraction.lengths import CLUSTERS
from hulhe.engine.showdown import compatible_reach
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers, slices
from hulhe.response.first_round import FirstRound, followed
from hulhe.runtime.arrays import Array

#: A few rare flops leak far more than the rest, so the 5% of misses are not split evenly.
_LOW_QUANTILE, _HIGH_QUANTILE = 0.04, 0.99
#: Features look no further than the turn, which takes an eighth of the time.
_ROUNDS_SEEN = 3
_FLOPS_A_JOB = 32
_FOLDS = 8
_RIDGE = 1e-7
_KEPT_BYTES = 100_000_000


class Estimate(NamedTuple):
    """In chips a hand."""

    by_seat: Array
    interval: tuple[float, float]  #: 95%, for the mean of the seats
    #: [seat, entry, class] the responder's values, with the luck taken out
    continuation_values: Array


class Estimator:
    """Picks among [flop, card] `boards`, and turns the picks' results into an estimate.

    Similar flops must be neighbours. `class_of` gives each hand's class in the first round.
    `known` is from `FlopJobs.known_winnings`. It explains a flop's luck better than the cards do.
    """

    def __init__(
        self,
        game: Game,
        class_of: Array,
        first_rounds: list[FirstRound],
        boards: Array,
        weights: Array,
        known: dict[int, Array],
        workers: Workers,
    ) -> None:
        self._shares, self._first_rounds = weights / weights.sum(), first_rounds
        #: Turns a flop's result into chips a hand, given that the flop is dealt.
        self.scale = weights.sum() / game.hand_pairs
        ranges = np.array([own.reach(own.realization) for own in first_rounds])[::-1, :, class_of]
        self._controls = Controls(game, class_of, ranges, boards, self._shares, workers)
        met = compatible_reach(game.deck(), ranges) @ np.eye(class_of.max() + 1)[class_of]
        self._known_luck = {
            entry: (chips - np.tensordot(self._shares, chips, 1)) * met[:, entry] / game.hand_pairs
            for entry, chips in known.items()
        }

    def pick(self, count: int, seed: int) -> Array:
        """Places in `boards`: one from each of `count` equally likely runs of similar flops."""
        return pick_evenly(self._shares, count, seed)

    def estimate(self, picks: Array, sample: Array) -> Estimate:
        """From the picks' scaled [flop, seat, deviation, entry, class] results."""
        luck = self._controls.luck(picks, sample[:, :, 0])
        for entry, known in self._known_luck.items():
            luck[:, :, entry] = known[picks]
        n, steady = len(picks), sample[:, :, 0] - luck
        onward = steady.mean(axis=0)
        # A reply chosen on the flops that score it wins too much, and one chosen without them too
        # little. Both are scored as a change from the strategy's own first round.
        gains, own = np.empty((2, 2, n)), np.empty(2)
        for seat, first_round in enumerate(self._first_rounds):
            values, followed_values = (
                steady[:, seat],
                first_round.value(first_round.realization, steady[:, seat]),
            )
            own[seat] = followed_values.mean()
            for end, seen in enumerate((onward[seat], (n * onward[seat] - values) / (n - 1))):
                gains[end, seat] = (
                    first_round.value(first_round.best_realization(seen), values) - followed_values
                )
        # Luck cancels exactly between the seats when both follow the strategy into the flop.
        leak = followed(self._first_rounds, sample)[:, 0].sum(axis=1)
        high, low = leak + gains.mean(axis=1)
        by_seat = leak.mean() + own - own.mean() + gains.mean(axis=(0, 2))
        interval = max(0.0, _bound(low, _LOW_QUANTILE)), _bound(high, _HIGH_QUANTILE)
        return Estimate(by_seat, interval, onward)


def pick_evenly(shares: Array, count: int, seed: int) -> Array:
    """One place from each of `count` runs of some probabilities, which are equally likely."""
    points = (np.arange(count) + np.random.default_rng(seed).random(count)) / count
    return np.searchsorted(shares.cumsum()[:-1], points, side="right")


def margin_of(estimates: Array) -> Array:
    """Half the width of the 95% interval round the mean of [estimate, ...] values; 0 for one."""
    count = len(estimates)
    if count == 1:
        return np.zeros(estimates.shape[1:])
    return np.asarray(stdtrit(count - 1, 0.975) * estimates.std(axis=0, ddof=1) / np.sqrt(count))


def _bound(scores: Array, quantile: float) -> float:
    """A bound on a mean with one score a stratum. Steps between neighbours give the variance."""
    variance = np.square(np.diff(scores)).mean() / 2 / len(scores)
    return float(scores.mean() + stdtrit(2 * (len(scores) - 1) / 3, quantile) * np.sqrt(variance))


class Controls:
    """Control variates, which take the luck of the cards out of sampled flops' results.

    What a hand is worth on a flop is mostly a matter of how well it hits. A regression on cheap
    features of strength predicts that, and the prediction's mean over all flops is known exactly.
    `shares` are the probabilities with which the [flop, card] `boards` are dealt. `ranges` is
    [seat, entry, hand]: how often the opponent of each seat goes there.
    """

    def __init__(
        self,
        game: Game,
        class_of: Array,
        ranges: Array,
        boards: Array,
        shares: Array,
        workers: Workers,
    ) -> None:
        self._deck, self._boards = game.deck(), boards
        features = Features(_shortened(game), {}, workers)
        self._keys, self._table = features.keys(1), features.get("distribution", 1)
        self._classes = csr_array(
            (np.ones(len(class_of), np.float32), (class_of, np.arange(len(class_of))))
        )
        self._ranges = ranges
        apart = self._deck.hand_masks[:, None] & self._deck.hand_masks == 0
        self._compatible_reach = (self._ranges @ apart)[
            ..., np.unique(class_of, return_index=True)[1]
        ]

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
        faced = self._compatible_reach.reshape(-1, len(basis))
        targets = (values / unblocked.clip(1e-6)[..., None]).reshape(len(flops), *faced.shape)
        x = basis - basis.mean(axis=1, keepdims=True)
        y = ((targets - targets.mean(axis=0)) * faced).transpose(2, 1, 0)
        folds = [slice(start, None, _FOLDS) for start in range(min(_FOLDS, len(flops)))]
        products = np.array([np.tensordot(faced**2, x[:, f].mT @ x[:, f], 1) for f in folds])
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
            luck[fold] = self._compatible_reach * (left - usual[..., 0])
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
