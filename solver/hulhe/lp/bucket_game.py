"""Games whose cards have been summed out, leaving one matrix over pairs of buckets a round.

A *policy* is a list by round of [entry, decision, bucket, action] probabilities.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from hulhe.game.betting import ACTIONS, Betting
from hulhe.game.round_walk import best_actions, reach_down, reach_onward, values_up
from hulhe.runtime.arrays import Array

#: Given a round, a decision's number and its [entry, bucket, action] values, in which an illegal
#: action is NaN: the probabilities to play by.
Choose: TypeAlias = Callable[[int, int, Array], Array]
#: By round and history within it, the [entry, bucket] chance that a seat plays so.
Reaches: TypeAlias = list[dict[str, Array]]

#: A line that a seat takes less often than this is one that it never takes.
_NEVER = 1e-9
#: Replies to replies may go round in a circle.
_MOST_REPLIES = 6


@dataclass(frozen=True)
class BucketGame:
    """A game with perfect recall. Matrices are dense or sparse, with seat 0's buckets as rows.

    A policy has rows for the seat with more buckets. The other seat's are the first of them.
    """

    betting: Betting
    #: By seat and round, each bucket's bucket in the round before; zeros in the first.
    parents: tuple[list[Array], list[Array]]
    joint_probs: list[Any]  #: by round, the probability that two buckets are dealt together
    showdown: Any  #: the last of those, times the mean result for seat 0, from -1 to 1

    def payoff(self, round_: int, end: str) -> tuple[Array, Any] | None:
        """Seat 0's [entry] chips and the matrix that they multiply; None if the hand goes on."""
        rules = self.betting.rounds[round_]
        loser = rules.actor(end[:-1])
        chips = np.array(self.betting.stakes(round_), float) + rules.paid(end)[loser]
        if end.endswith("f"):
            return chips * (1 if loser else -1), self.joint_probs[round_]
        return (chips, self.showdown) if round_ == len(self.joint_probs) - 1 else None

    def blank(self) -> list[Array]:
        """Zeros in the shape of a policy."""
        return [
            np.zeros(
                (self.betting.entry_count(r), len(rules.decisions), max(met.shape), len(ACTIONS))
            )
            for r, (rules, met) in enumerate(
                zip(self.betting.rounds, self.joint_probs, strict=True)
            )
        ]

    def rows(self, policy: list[Array], seat: int, round_: int) -> Array:
        """A view of a round of a policy, as [decision, entry, the seat's bucket, action]."""
        return policy[round_][:, :, : len(self.parents[seat][round_])].swapaxes(0, 1)

    def normalised(self, weights: list[Array]) -> list[Array]:
        """The policy in proportion to some weights. A decision with none checks or calls."""
        policy = []
        for rules, table in zip(self.betting.rounds, weights, strict=True):
            table = np.maximum(table, 0)
            for index, decision in enumerate(rules.decisions):
                passive = ACTIONS.index("c" if "c" in rules.actions(decision) else "r")
                table[:, index, :, passive] += table[:, index].sum(axis=-1) == 0
            policy.append(table / table.sum(axis=-1, keepdims=True))
        return policy

    def reaches(self, policy: list[Array], seat: int) -> Reaches:
        """A seat's own reach."""
        by_round, entering = [], np.ones((1, 1))
        for r, (rules, parents) in enumerate(
            zip(self.betting.rounds, self.parents[seat], strict=True)
        ):
            by_round.append(
                reach_down(rules, seat, entering[:, parents], self.rows(policy, seat, r))
            )
            entering = reach_onward(rules, by_round[-1])
        return by_round

    def winnings(self, seat: int, opponent_reach: Reaches, choose: Choose) -> float:
        """A seat's chips a hand, working back from the end with `choose` at its decisions."""
        later, parents = np.zeros(0), self.parents[seat]
        for r, rules in reversed(list(enumerate(self.betting.rounds))):
            at_ends, ways = {}, rules.continuations
            for end in rules.ends:
                if payoff := self.payoff(r, end):
                    chips, matrix = (-payoff[0], payoff[1]) if seat else (payoff[0], payoff[1].T)
                    at_ends[end] = chips[:, None] * (opponent_reach[r][end] @ matrix)
                else:
                    at_ends[end] = later[ways.index(end) :: len(ways)]
            entering = values_up(rules, seat, at_ends, partial(choose, r))[""]
            later = np.zeros((len(entering), len(parents[r - 1]) if r else 1))
            np.add.at(later.T, parents[r], entering.T)
        return float(later[0, 0])

    def best_responses(self, policy: list[Array]) -> tuple[float, float]:
        """The chips a hand that a best response inside this game wins in each seat."""
        first, second = (
            self.winnings(seat, self.reaches(policy, 1 - seat), lambda *at: best_actions(at[2]))
            for seat in (0, 1)
        )
        return first, second

    def reply_where_unreached(self, policy: list[Array]) -> None:
        """Wherever a seat's own play never leads, make it a best reply to the opponent's range.

        That changes no exploitability. An action that the opponent never takes says nothing of
        their hand, so it leaves their range as it was.
        """

        def choose(seat: int, own: Reaches, round_: int, index: int, values: Array) -> Array:
            rows: Array = self.rows(policy, seat, round_)[index]
            unreached = own[round_][self.betting.rounds[round_].decisions[index]] < _NEVER
            rows[unreached] = best_actions(values)[unreached]
            return rows

        # On lines that neither seat takes, each one's reply changes what is best for the other.
        for _ in range(_MOST_REPLIES):
            before = [table.copy() for table in policy]
            for seat in (0, 1):
                faced = self.reaches([np.maximum(table, _NEVER) for table in policy], 1 - seat)
                self.winnings(seat, faced, partial(choose, seat, self.reaches(policy, seat)))
            if all(map(np.array_equal, before, policy)):
                break
