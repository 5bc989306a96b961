"""PsOpti (Billings et al. 2003): three-round models with transition tables, joined into one."""

from dataclasses import dataclass, replace
from math import prod

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.cards.ranking import strengths
from hulhe.cfr.rules import RegretRule
from hulhe.cfr.stopping import StopRule
from hulhe.game.betting import ACTIONS, Betting
from hulhe.game.rng import shuffled_decks
from hulhe.lp.bucket_cfr import solve_by_cfr
from hulhe.lp.bucket_game import BucketGame
from hulhe.lp.program import solve_by_lp
from hulhe.parallel.workers import slices
from hulhe.recipe.options import Direct
from hulhe.recipe.recipe import Recipe
from hulhe.runtime.arrays import Array
from hulhe.runtime.progress import OnProgress, Progress

_SAMPLED_DECKS = 20_000
#: Added to each reach in a post-flop prior, so that a line the model never takes has one too.
_SURPRISE = 0.01


@dataclass(frozen=True)
class Transitions:
    """What a model knows of the cards. A round's buckets here forget those of earlier rounds."""

    #: By round, the probability of each pair of buckets.
    pairs: list[Array]
    #: By round but the last, [bucket, opponent's, next bucket, opponent's next] probabilities.
    steps: list[Array]
    #: By round, a pair's mean result, from -1 to 1, once the rest of the board is dealt.
    results: list[Array]

    def model(self, betting: Betting, first: int, prior: Array) -> BucketGame:
        """The game with some betting from round `first` on, in which players recall all buckets."""
        joint_probs, parents = [prior / prior.sum()], [np.zeros(len(prior), np.int64)]
        newest = np.arange(len(prior))
        for step in self.steps[first : first + len(betting.rounds) - 1]:
            size = len(newest) * step.shape[2]
            joint = joint_probs[-1][:, :, None, None] * step[np.ix_(newest, newest)]
            joint_probs.append(joint.transpose(0, 2, 1, 3).reshape(size, size))
            parents.append(np.arange(size) // step.shape[2])
            newest = np.arange(size) % step.shape[2]
        results = self.results[first + len(betting.rounds) - 1][np.ix_(newest, newest)]
        return BucketGame(betting, (parents, parents), joint_probs, joint_probs[-1] * results)


def sample_transitions(buckets: Buckets, sizes: list[int], seed: int) -> Transitions:
    """From random decks: a board, and every pair of the hands that the other cards make."""
    game, deck = buckets.game, buckets.game.deck()
    board_size = game.board_size(game.rounds - 1)
    seats = (len(deck.cards) - board_size) // game.hole_cards
    own, opponent = np.nonzero(~np.eye(seats, dtype=bool))
    met, won = ([np.zeros(size**2) for size in sizes] for _ in range(2))
    moved = [np.zeros(prod(sizes[r : r + 2]) ** 2) for r in range(game.rounds - 1)]
    for part in slices(_SAMPLED_DECKS, 1000):
        orders = shuffled_decks(game, seed, np.arange(part.start, part.stop))
        held = orders[:, -seats * game.hole_cards :].reshape(len(orders), seats, -1)
        hands = deck.hand_at[held[..., 0], held[..., -1]]
        ranks = strengths(deck, orders[:, :board_size], game.three_card)
        ranks = np.take_along_axis(ranks, hands, axis=1)
        results, pairs = np.sign(ranks[:, own] - ranks[:, opponent]).ravel(), []
        for r, size in enumerate(sizes):
            rows = buckets.of(r, orders[:, : game.board_size(r)])
            newest = np.take_along_axis(rows, hands, axis=1) % size
            pairs.append((newest[:, own] * size + newest[:, opponent]).ravel())
            met[r] += np.bincount(pairs[r], minlength=size**2)
            won[r] += np.bincount(pairs[r], results, minlength=size**2)
        for r, counts in enumerate(moved):
            both = pairs[r] * sizes[r + 1] ** 2 + pairs[r + 1]
            counts += np.bincount(both, minlength=len(counts))
    shares = [seen.reshape(size, size) / seen.sum() for seen, size in zip(met, sizes, strict=True)]
    # One more deal, spread as the next round's pairs are, covers a pair that was never seen.
    steps = [
        (counts.reshape(*shares[r].shape, *shares[r + 1].shape) + shares[r + 1])
        / (met[r].reshape(*shares[r].shape, 1, 1) + 1)
        for r, counts in enumerate(moved)
    ]
    means = [(won[r] / met[r].clip(1)).reshape(size, size) for r, size in enumerate(sizes)]
    return Transitions(shares, steps, means)


class PsOpti:
    """Solves a recipe's models, by a regret `rule` or else as LPs.

    `gaps` then has each one's exploitability in itself, in chips.
    """

    def __init__(
        self,
        recipe: Recipe,
        buckets: Buckets,
        betting: Betting,
        rule: RegretRule | None,
        progress: OnProgress,
    ) -> None:
        self._recipe, self._betting, self._progress = recipe, betting, progress
        self._options, self._choices = recipe.options(Direct), recipe.choices
        self._rule, counts = rule, buckets.counts
        sizes = [counts[0], counts[1], counts[2] // counts[1], counts[3] // counts[2]]
        self._cards = sample_transitions(buckets, sizes, self._choices.seed)
        by_line = self._options.models == "psopti2"
        post_flop = betting.entry_count(1) if by_line else len(set(betting.stakes(1)))
        self._model_count = post_flop if self._options.models == "psopti0" else post_flop + 1
        self.gaps: list[float] = []
        self.cpu_seconds = 0.0  #: spent in other processes

    def probabilities(self) -> list[Array]:
        """By round, [entry, decision, bucket, action] probabilities for the whole game."""
        cards, stakes = self._cards, self._betting.stakes(1)
        if self._options.models == "psopti2":
            opening, priors = self._pre_flop_model()
            models = [self._post_flop(*pair) for pair in zip(stakes, priors, strict=True)]
        else:
            opening = self._one_round_model()
            by_pot = {
                stake: self._post_flop(stake, cards.pairs[1]) for stake in sorted(set(stakes))
            }
            models = [by_pot[stake] for stake in stakes]
        tables = [opening, *(np.concatenate(parts) for parts in zip(*models, strict=True))]
        return [table.astype(np.float32) for table in tables]

    def _one_round_model(self) -> Array:
        """Selby's game, pre-flop betting and then a roll-out; or for PsOpti0, always calling."""
        game = self._cards.model(Betting(self._betting.rounds[:1]), 0, self._cards.pairs[0])
        if self._options.models == "psopti1":
            return self._solve(game)[0]
        calls = game.blank()[0]
        calls[..., ACTIONS.index("c")] = 1
        return calls

    def _pre_flop_model(self) -> tuple[Array, list[Array]]:
        """The first round of a three-round model, and the flop's prior after each of its lines."""
        cards = self._cards
        game = cards.model(Betting(self._betting.rounds[:3]), 0, cards.pairs[0])
        policy = self._solve(game)
        first, second = (game.reaches(policy, seat)[0] for seat in (0, 1))
        priors = []
        for line in self._betting.rounds[0].continuations:
            reach = np.outer(first[line] + _SURPRISE, second[line] + _SURPRISE)
            priors.append(np.tensordot(reach * cards.pairs[0], cards.steps[0], 2))
        return policy[0], priors

    def _post_flop(self, stake: int, prior: Array) -> list[Array]:
        flop, *later = self._betting.rounds[1:]
        betting = Betting((replace(flop, blinds=(stake, stake)), *later))
        return self._solve(self._cards.model(betting, 1, prior))

    def _solve(self, game: BucketGame) -> list[Array]:
        recipe, done = self._recipe, len(self.gaps)
        note = f"model {done + 1} of {self._model_count}"
        self._progress(Progress("Solving", done / self._model_count, note))
        seconds = 60 * (self._choices.minutes or np.inf) / self._model_count
        if self._rule is None:
            policy, _, cpu_seconds = solve_by_lp(game, seconds, self._options.lp_solver)
            self.cpu_seconds += cpu_seconds
        else:
            target = self._options.model_gap / recipe.game.to_mbb(1)
            policy = solve_by_cfr(game, self._rule, StopRule(seconds=seconds, target=target))
        self.gaps.append(float(np.mean(game.best_responses(policy))))
        return policy
