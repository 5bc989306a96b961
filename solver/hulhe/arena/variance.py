"""Taking the luck out of two-seat results: DIVAT, and AIVAT (Burch et al. 2018).

Each card dealt, and each action of a player whose strategy is known, adds the value expected
before it less the value after it. Every such term has mean zero, whatever the values are. A known
player's hand is also replaced by all that it might have held. DIVAT is the case with none known.
"""

from collections.abc import Sequence

import numpy as np

from hulhe.arena.baseline import Baseline
from hulhe.arena.pair_values import ExactValues, RoundValues, has_exact_values
from hulhe.arena.played import Played
from hulhe.arena.rollouts import Sampling
from hulhe.cards.deck import card_masks
from hulhe.game.betting import ACTIONS
from hulhe.game.rng import key_of
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers, slices
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress
from hulhe.strategy.policy import Policy

#: In a large game, a known player's real hand is mixed with random ones, to make this many:
#: when one player is known, and when both are.
_IMAGINED_HANDS = {1: 16, 2: 8}
_PAIRS_AT_ONCE = 100_000


class VarianceReducer:
    """For two named players. `known_policies` has the strategy of each, or None."""

    def __init__(
        self,
        game: Game,
        names: Sequence[str],
        known_policies: Sequence[Policy | None],
        values: Sequence[Baseline | ExactValues],
    ) -> None:
        self._game, self._names = game, names
        self._known_policies, self._values = known_policies, values

    def removed(self, played: Played, key: int) -> Array:
        """[hand, player] chips. `key` seeds the sampling."""
        scorers = [
            _Scorer(self._game, self._names[order], self._known_policies[order], values)
            for order, values in zip(np.s_[:, ::-1], self._values, strict=True)
        ]
        first = np.empty(len(played))
        for part in slices(len(played), 2 * max(1, _PAIRS_AT_ONCE // scorers[0].pairs)):
            deals = _deal_numbers(some := played.part(part))
            is_shared = all(self._known_policies) and len(deals) > 1 and not (deals % 2).any()
            sampling = Sampling(key_of(key, part.start), len(deals), is_shared)
            for seat, scorer in enumerate(scorers):
                if len(rows := np.flatnonzero(some.seats[:, 0] == seat)):
                    scores = scorer.score(some.part(rows), deals[rows], sampling)
                    first[part.start + rows] = (1 - 2 * seat) * scores
        return np.column_stack([first, -first])


def _deal_numbers(played: Played) -> Array:
    """The two hands of a duplicate get the same number, so they share their samples."""
    numbers = np.arange(len(played))
    same = played.seats[:, 0] != played.seats[numbers & ~1, 0]
    for cards in (played.holes.reshape(len(played), -1), played.boards):
        same &= (cards == cards[numbers & ~1]).all(axis=1)
    return np.asarray(numbers - same)


def reducers(
    game: Game,
    pairings: Sequence[tuple[Sequence[str], Sequence[Policy | None]]],
    workers: Workers,
    progress: OnProgress,
) -> list[VarianceReducer]:
    """One for each pairing of names and known policies. They share the baseline, which is large."""
    if game.seats != 2:
        raise HulheError(f"DIVAT and AIVAT need two seats, not {game.seats}. Use duplicate or raw.")
    by_pairing, baseline = [], None
    for names, known_policies in pairings:
        values: list[Baseline | ExactValues]
        if any(known_policies) and has_exact_values(game):
            values = [
                ExactValues(game, _models(order))
                for order in (known_policies, known_policies[::-1])
            ]
        else:
            baseline = baseline or Baseline(game, workers, progress)
            values = [baseline, baseline]
        by_pairing.append(VarianceReducer(game, names, known_policies, values))
    return by_pairing


def _models(known_policies: Sequence[Policy | None]) -> list[Policy]:
    """A known strategy stands in for an unknown one, so that values are those of self-play."""
    known = [known_policy for known_policy in known_policies if known_policy]
    return [known_policy or known[0] for known_policy in known_policies] if known else []


def _mean(weights: Array, values: Array) -> Array:
    return np.asarray(np.einsum("cij,cij->c", weights, values) / np.einsum("cij->c", weights))


class _Scorer:
    """Seat 0's results, for one seating. Names and known policies are by seat."""

    def __init__(
        self,
        game: Game,
        names: Sequence[str],
        known_policies: Sequence[Policy | None],
        values: Baseline | ExactValues,
    ) -> None:
        self._game, self._names = game, names
        self._known_policies, self._values = known_policies, values
        self._models, self._all = _models(known_policies), len(game.deck().hands)
        imagined = _IMAGINED_HANDS.get(sum(map(bool, known_policies)), 1)
        count = self._all if isinstance(values, ExactValues) else min(imagined, self._all)
        self._counts = [count if known_policy else 1 for known_policy in known_policies]
        self.pairs = self._counts[0] * self._counts[1]

    def _imagine(self, seat: int, held: Array, deals: Array, sampling: Sampling) -> Array:
        """[case, k] hands, the real one first. Nothing about the others tells which that is."""
        if (count := self._counts[seat]) == self._all:
            return np.asarray((held[:, None] + np.arange(count)) % count)
        rng = np.random.default_rng([sampling.key, seat])
        others = rng.integers(self._all, size=(sampling.deals, count - 1))
        return np.column_stack([held, others[deals]])

    def score(self, played: Played, deals: Array, sampling: Sampling) -> Array:
        game, deck = self._game, self._game.deck()
        held = deck.hand_indices(played.holes).T
        hands = [self._imagine(seat, held[seat], deals, sampling) for seat in (0, 1)]
        masks = [deck.hand_masks[hands[0][:, :, None]], deck.hand_masks[hands[1][:, None]]]
        weights, used = (masks[0] & masks[1] == 0).astype(float), masks[0] | masks[1]
        parts = [history.split("/") for history in played.histories]
        # A showdown's result is the value of leaving the last round, added below.
        total = played.winnings[:, 0] * [history.endswith("f") for history in played.histories]
        rows, entries = np.arange(len(played)), np.zeros(len(played), np.int64)
        for r, rules in enumerate(game.betting.rounds):
            if not len(rows):
                break
            boards, own = (
                played.boards[rows, : game.board_size(r)],
                [of_seat[rows] for of_seat in hands],
            )
            lines = np.array([parts[row][r] for row in rows])
            weights = weights * (used[rows] & card_masks(boards)[:, None, None] == 0)
            pair_values = self._values.pair_values(r, boards, own, deals[rows], sampling)
            start = pair_values.start(entries)
            if r == 0:
                start = start - pair_values.before_the_deal()
            total[rows] -= _mean(weights, start)
            if self._models:
                within = RoundValues(
                    game, r, self._models, boards, entries, own, pair_values.onward
                )
                total[rows] += self._choices(r, within, lines, weights, played.part(rows))
            ways = np.array(rules.continuations) == lines[:, None]
            entries, goes_on = entries * ways.shape[1] + ways.argmax(axis=1), ways.any(axis=1)
            total[rows] += goes_on * _mean(weights, pair_values.onward(entries))
            rows, entries, weights = rows[goes_on], entries[goes_on], weights[goes_on]
        return np.asarray(total)

    def _choices(
        self, round_: int, within: RoundValues, lines: Array, weights: Array, played: Played
    ) -> Array:
        """The terms for one round's known actions, which also narrow `weights`."""
        rules, total = self._game.betting.rounds[round_], np.zeros(len(lines))
        for decision in rules.decisions:
            for action in (
                rules.actions(decision) if self._known_policies[rules.actor(decision)] else ""
            ):
                rows = np.flatnonzero(np.char.startswith(lines, decision + action))
                if not len(rows):
                    continue
                before = weights[rows]
                after = before * within.action_probs[decision][rows, ..., ACTIONS.index(action)]
                for row in rows[after[:, 0, 0] == 0][:1]:
                    raise self._not_its_play(rules.actor(decision), played.part(slice(row, None)))
                total[rows] += _mean(before, within.values[decision][rows])
                total[rows] -= _mean(after, within.values[decision + action][rows])
                weights[rows] = after
        return total

    def _not_its_play(self, seat: int, played: Played) -> HulheError:
        deck = self._game.deck()
        hand = deck.hand_name(deck.hand_index(played.holes[0, seat].tolist()))
        return HulheError(
            f"{self._names[seat]} played {played.histories[0]!r} in seat {seat} with {hand}, which "
            "its stated probabilities never do, so AIVAT would be wrong. Use divat."
        )
