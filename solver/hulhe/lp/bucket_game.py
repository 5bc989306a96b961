"""Games whose cards have been summed out, leaving one matrix over pairs of buckets a round.

A *policy* is a list by round of [entry, decision, bucket, action] probabilities.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from hulhe.game.betting import ACTIONS, Betting
from hulhe.runtime.arrays import Array

#: Given a round, a decision's number and its [entry, bucket, action] values: what it is worth.
Choose: TypeAlias = Callable[[int, int, Array], Array]


@dataclass(frozen=True)
class BucketGame:
    """A game with perfect recall. Matrices are dense or sparse, with seat 0's buckets as rows."""

    betting: Betting
    parents: list[Array]  #: by round, each bucket's bucket in the round before; zeros in the first
    joint_probs: list[Any]  #: by round, the probability that two buckets are dealt together
    showdown: Any  #: the last of those, times the mean result for seat 0, from -1 to 1

    def payoff(self, round_: int, end: str) -> tuple[Array, Any] | None:
        """Seat 0's [entry] chips and the matrix that they multiply; None if the hand goes on."""
        rules = self.betting.rounds[round_]
        loser = rules.actor(end[:-1])
        chips = np.array(self.betting.stakes(round_), float) + rules.paid(end)[loser]
        if end.endswith("f"):
            return chips * (1 if loser else -1), self.joint_probs[round_]
        return (chips, self.showdown) if round_ == len(self.parents) - 1 else None

    def blank(self) -> list[Array]:
        """Zeros in the shape of a policy."""
        return [
            np.zeros(
                (self.betting.entry_count(r), len(rules.decisions), len(parents), len(ACTIONS))
            )
            for r, (rules, parents) in enumerate(
                zip(self.betting.rounds, self.parents, strict=True)
            )
        ]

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

    def reaches(self, policy: list[Array], seat: int) -> list[dict[str, Array]]:
        """By round and history within it, the [entry, bucket] chance that a seat plays so."""
        by_round, entering = [], np.ones((1, 1))
        for rules, table, parents in zip(self.betting.rounds, policy, self.parents, strict=True):
            reach = {"": entering[:, parents]}
            for index, decision in enumerate(rules.decisions):
                for action in rules.actions(decision):
                    reach[decision + action] = reach[decision]
                    if rules.actor(decision) == seat:
                        played = table[:, index, :, ACTIONS.index(action)]
                        reach[decision + action] = reach[decision] * played
            by_round.append(reach)
            entering = np.stack([reach[end] for end in rules.continuations], axis=1)
            entering = entering.reshape(-1, len(parents))
        return by_round

    def winnings(self, seat: int, opponent_reach: list[dict[str, Array]], choose: Choose) -> float:
        """A seat's chips a hand, working back from the end with `choose` at its decisions."""
        later = np.zeros(0)
        for r, rules in reversed(list(enumerate(self.betting.rounds))):
            cf_values = {}
            for end in rules.ends:
                if payoff := self.payoff(r, end):
                    chips, matrix = (-payoff[0], payoff[1]) if seat else (payoff[0], payoff[1].T)
                    cf_values[end] = chips[:, None] * (opponent_reach[r][end] @ matrix)
                else:
                    cf_values[end] = later[
                        rules.continuations.index(end) :: len(rules.continuations)
                    ]
            for index, decision in reversed(list(enumerate(rules.decisions))):
                by_action = {a: cf_values[decision + a] for a in rules.actions(decision)}
                if rules.actor(decision) == seat:
                    some = next(iter(by_action.values()))
                    listed = [by_action.get(a, some) for a in ACTIONS]  # a copy never wins
                    cf_values[decision] = choose(r, index, np.stack(listed, axis=-1))
                else:
                    cf_values[decision] = np.sum(list(by_action.values()), axis=0)
            later = np.zeros((len(cf_values[""]), len(self.parents[r - 1]) if r else 1))
            np.add.at(later.T, self.parents[r], cf_values[""].T)
        return float(later[0, 0])

    def best_responses(self, policy: list[Array]) -> tuple[float, float]:
        """The chips a hand that a best response inside this game wins in each seat."""
        first, second = (
            self.winnings(seat, self.reaches(policy, 1 - seat), lambda *at: at[2].max(axis=-1))
            for seat in (0, 1)
        )
        return first, second
