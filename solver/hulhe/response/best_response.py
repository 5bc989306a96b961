"""A best response as a strategy, for games that are small enough to store one."""

from itertools import count

import numpy as np

from hulhe.abstraction.buckets import Buckets
from hulhe.cards.symmetry import count_orbits
from hulhe.engine.game_tree.deals import NO_CARDS
from hulhe.game.betting import ACTIONS
from hulhe.game.round_walk import ActionProbs, best_actions
from hulhe.parallel.workers import Workers
from hulhe.response.board_walk import BoardWalk
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress, Progress
from hulhe.strategy.file import Contents
from hulhe.strategy.policy import Policy
from hulhe.strategy.rounding import quantise
from hulhe.strategy.table import Strategy
from hulhe.strategy.tabulation import MOST_DECISIONS, as_table, decision_count


def best_response(policy: Policy, threads: int | None, progress: OnProgress) -> Strategy:
    """The strategy that wins the most from a policy; see `hulhe.best_response`."""
    game = policy.game
    if (decisions := decision_count(game, policy.suit_symmetric)) > MOST_DECISIONS:
        raise HulheError(
            f"A best response in {game.name} has {decisions:,} decisions, too many to store. "
            "`hulhe counter STRATEGY --trust 1` solves for a response in buckets, "
            "`hulhe exploit --report` shows the true response's first round, and "
            "`hulhe ask --values --against STRATEGY` values any one decision."
        )
    with Workers(threads) as workers:
        target = as_table(policy)
        target.prepare_on(workers, progress)
    buckets = Buckets.lossless(game, target.suit_symmetric)
    tables = [
        np.zeros((game.betting.entry_count(r), len(rules.decisions), rows, len(ACTIONS)), np.uint8)
        for r, (rules, rows) in enumerate(zip(game.betting.rounds, buckets.counts, strict=True))
    ]
    notes = {"method": "best response", "responds_to": target.name}
    contents = Contents(buckets, tables, provenance=notes)
    for seat in (0, 1):
        responder = _Responder(target, seat, contents, progress)
        responder.values(0, NO_CARDS, np.zeros(1, int), np.ones((1, len(game.deck().hands))))
    return Strategy(f"response to {target.name}", contents)


class _Responder(BoardWalk):
    """Takes the best action everywhere, and writes it into the tables of a `response`."""

    def __init__(
        self, target: Strategy, seat: int, response: Contents, progress: OnProgress
    ) -> None:
        super().__init__(game := target.game, seat, target.suit_symmetric)
        self._target, self._response, self._progress = target, response, progress
        self._boards = count_orbits(game.deck(self.symmetric), game.deals(game.rounds - 1))
        self._done = count(seat * self._boards + 1)

    def their_probs(self, round_: int, board: Array, entries: Array, reach: Array) -> ActionProbs:
        buckets = self._target.buckets.of(round_, board[None])[0]
        return self._target.round_probs(round_, buckets=buckets).swapaxes(0, 1)

    def own_probs(self, round_: int, board: Array, entries: Array, reach: Array) -> ActionProbs:
        if round_ == self.game.rounds - 1:
            done = next(self._done) / (2 * self._boards)
            self._progress(Progress("Storing the best response", done))
        live = self.game.deck().live(board)
        rows = self._response.buckets.of(round_, board[None])[0, live]

        def choose(decision: int, values: Array) -> Array:
            best = best_actions(values)
            self._response.tables[round_][:, decision, rows] = quantise(best[None, :, live], 8)[0]
            return best

        return choose
