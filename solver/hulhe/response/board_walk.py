"""Walking every board below some place in plain NumPy, for any play that can be asked about."""

import numpy as np

from hulhe.cards.symmetry import hand_orbits
from hulhe.engine.game_tree.deals import deal_from
from hulhe.engine.showdown import orbit_means, payoffs
from hulhe.game.round_walk import ActionProbs, reach_down, reach_onward, values_up
from hulhe.game.rules import Game
from hulhe.runtime.arrays import Array


class BoardWalk:
    """One seat's counterfactual values. A subclass says how the two seats play.

    With `symmetric`, boards that differ only in their suits are walked once.
    """

    def __init__(self, game: Game, seat: int, symmetric: bool) -> None:
        self.game, self.seat, self.symmetric = game, seat, symmetric
        self._stakes = [np.array(game.betting.stakes(r))[:, None] for r in range(game.rounds)]

    def their_probs(self, round_: int, board: Array, entries: Array, reach: Array) -> ActionProbs:
        """The opponent's [entry, hand, action] play by decision, given its [entry, hand] reach."""
        raise NotImplementedError

    def own_probs(self, round_: int, board: Array, entries: Array, reach: Array) -> ActionProbs:
        """The same for the seat itself. `reach` is still the opponent's."""
        raise NotImplementedError

    def values(self, round_: int, earlier: Array, entries: Array, reach: Array) -> Array:
        """[entry, hand] values of entering a round from the `earlier` board, before its deal."""
        game, values = self.game, np.zeros_like(reach)
        for board, weight in zip(*deal_from(game, round_, earlier, self.symmetric), strict=True):
            values += weight * self._on(round_, board, entries, reach * game.deck().live(board))
        deals = game.deals(round_ - 1) or (0,)
        return orbit_means(hand_orbits(game.deck(self.symmetric), earlier[None], deals)[0], values)

    def _on(self, round_: int, board: Array, entries: Array, entering: Array) -> Array:
        game, rules, seat = self.game, self.game.betting.rounds[round_], self.seat
        theirs = self.their_probs(round_, board, entries, entering)
        reach = reach_down(rules, 1 - seat, entering, theirs)
        at_ends = payoffs(game, round_, board, seat, self._stakes[round_][entries], reach)
        if round_ < game.rounds - 1:
            ways = len(rules.continuations)
            next_entries = (ways * entries[:, None] + np.arange(ways)).ravel()
            onward = self.values(round_ + 1, board, next_entries, reach_onward(rules, reach))
            by_end = onward.reshape(len(entries), ways, -1).swapaxes(0, 1)
            at_ends.update(zip(rules.continuations, by_end, strict=True))
        return values_up(rules, seat, at_ends, self.own_probs(round_, board, entries, entering))[""]
