"""The sequence form of a `BucketGame` (Koller, Megiddo and von Stengel 1994)."""

import numpy as np
from scipy.sparse import coo_array, csr_array

from hulhe.game.betting import ACTIONS
from hulhe.game.round_walk import reach_onward
from hulhe.lp.bucket_game import BucketGame
from hulhe.runtime.arrays import Array


class Sequences:
    """One seat's sequences. Number 0 is the empty one."""

    def __init__(self, game: BucketGame, seat: int) -> None:
        self._game, self._seat, self.count = game, seat, 1
        #: By round and history within it, the [entry, bucket] sequence that the seat has played.
        self.after: list[dict[str, Array]] = []
        entering = np.zeros((1, 1), np.int64)
        for rules, parents in zip(game.betting.rounds, game.parents[seat], strict=True):
            after = {"": entering[:, parents]}
            fresh = np.arange(after[""].size).reshape(after[""].shape)
            for decision in rules.decisions:
                for action in rules.actions(decision):
                    after[decision + action] = after[decision]
                    if rules.actor(decision) == seat:
                        after[decision + action] = self.count + fresh
                        self.count += fresh.size
            self.after.append(after)
            entering = reach_onward(rules, after)

    def constraints(self) -> csr_array:
        """Row 0 picks the empty sequence. Each other is a decision's actions less its parent."""
        terms, count = [(np.zeros(1, np.int64), np.zeros(1, np.int64), np.ones(1))], 1
        for r, _, decision, actions in self._decisions():
            rows = count + np.arange(self.after[r][decision].size)
            count += len(rows)
            for action, sign in [("", -1.0), *((taken, 1.0) for taken in actions)]:
                columns = self.after[r][decision + action].ravel()
                terms.append((rows, columns, np.full(len(rows), sign)))
        return _matrix(terms, (count, self.count))

    def fill_weights(self, plan: Array, weights: list[Array]) -> None:
        """Write a realization plan into this seat's decisions, in the shape of a policy."""
        for r, index, decision, actions in self._decisions():
            for action in actions:
                played = plan[self.after[r][decision + action]]
                self._game.rows(weights, self._seat, r)[index, ..., ACTIONS.index(action)] = played

    def labels(self, bucket_names: list[list[str]]) -> list[str]:
        """A label for each sequence, from the names of each round's buckets."""
        labels = ["(empty)"]
        for r, _, decision, actions in self._decisions():
            for action in actions:
                labels += self._labels(r, decision + action, bucket_names[r])
        return labels

    def decision_labels(self, bucket_names: list[list[str]]) -> list[str]:
        """The same for each row of the constraints."""
        labels = ["(root)"]
        for r, _, decision, _ in self._decisions():
            labels += self._labels(r, decision, bucket_names[r])
        return labels

    def _labels(self, round_: int, history: str, names: list[str]) -> list[str]:
        entries = self._game.betting.entries(round_)
        return [f"{name} {entry}{history}".strip() for entry in entries for name in names]

    def _decisions(self) -> list[tuple[int, int, str, str]]:
        return [
            (r, index, decision, rules.actions(decision))
            for r, rules in enumerate(self._game.betting.rounds)
            for index, decision in enumerate(rules.decisions)
            if rules.actor(decision) == self._seat
        ]


def _leaves(game: BucketGame) -> list[tuple[int, str, Array, coo_array]]:
    return [
        (r, end, payoff[0], coo_array(payoff[1]))
        for r, rules in enumerate(game.betting.rounds)
        for end in rules.ends
        if (payoff := game.payoff(r, end))
    ]


def payoff_count(game: BucketGame) -> int:
    """The number of terms in the payoff matrix."""
    return sum(len(chips) * matrix.nnz for _, _, chips, matrix in _leaves(game))


def payoff_matrix(game: BucketGame, first: Sequences, second: Sequences) -> csr_array:
    """Seat 0's expected chips for each pair of sequences."""
    terms = [
        (
            first.after[r][end][:, matrix.row].ravel(),
            second.after[r][end][:, matrix.col].ravel(),
            np.outer(chips, matrix.data).ravel(),
        )
        for r, end, chips, matrix in _leaves(game)
    ]
    return _matrix(terms, (first.count, second.count))


def _matrix(terms: list[tuple[Array, Array, Array]], shape: tuple[int, int]) -> csr_array:
    rows, columns, values = (np.concatenate(part) for part in zip(*terms, strict=True))
    return csr_array((values, (rows, columns)), shape=shape)
