"""DIVAT for a single hand. A match samples few cards to come, since its errors average out."""

import numpy as np

from hulhe.arena.baseline import Baseline
from hulhe.arena.rollouts import Rollouts, Sampling
from hulhe.cards.symmetry import extensions
from hulhe.game.rng import key_of
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.progress import OnProgress

#: Up to this many ways to complete the board are all played out. A hold'em flop has 1,980.
_MOST_BOARDS = 5000
#: Otherwise it takes this many of a match's samples.
_SAMPLES = 75


class SteadyBaseline(Baseline):
    """A baseline whose values for one deal depend on its cards alone."""

    def __init__(self, game: Game, workers: Workers, progress: OnProgress) -> None:
        super().__init__(game, workers, progress)
        self._rollouts = _SteadyRollouts(self._levels, self._outcomes)
        self._rollouts.game = game


class _SteadyRollouts(Rollouts):
    game: Game

    def after(
        self, round_: int, boards: Array, hands: list[Array], deals: Array, sampling: Sampling
    ) -> Array:
        game, later = self.game, range(round_ + 1, self.game.rounds)
        held = np.sort(game.deck().hands[[own.item() for own in hands]], axis=None)
        dealt = np.concatenate([held, boards[0]])[None]
        key = key_of(*dealt[0].tolist())
        if np.prod([game.ways_to_deal(r) for r in later]) > _MOST_BOARDS:
            dealt = dealt.repeat(_SAMPLES, axis=0)
        else:
            for r in later:
                dealt = np.concatenate(extensions(game.deck(), dealt, game.board_cards[r]))
        cases = [own.repeat(len(dealt), axis=0) for own in hands]
        deals, sampling = np.arange(len(dealt)), Sampling(key, len(dealt))
        values = super().after(round_, dealt[:, len(held) :], cases, deals, sampling)
        return np.asarray(values.mean(axis=2, dtype=float, keepdims=True))
