"""The ranges and the values at one decision of a solved tree."""

import numpy as np

from hulhe.engine.game_tree.blocks import pay_at
from hulhe.engine.showdown import compatible_reach, equities, payoffs
from hulhe.engine.spot.tables import BY_RANK
from hulhe.engine.spot.tree import SpotTree
from hulhe.game.betting import ACTIONS, Place
from hulhe.game.round_walk import action_values, best_actions, reach_down, values_up
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.spots.spot import by_deck_hand
from hulhe.strategy.ranges import actions_before

#: A hand gets no EV if it can be dealt beside less than this share of the opposing range, since
#: rounding errors would swamp it. The second limit is for the 32-bit sums of shared rows.
_LEAST_COMPATIBLE, _LEAST_COMPATIBLE_WITH_SHARED_ROWS = 1e-10, 1e-4


class Decision:
    """The ranges and values at a `place`, on one of a tree's boards.

    Public arrays run over the tree's hands. The sums over opposing hands run over the deck's.
    """

    def __init__(self, tree: SpotTree, ranges: Array, place: Place, board: int) -> None:
        self._tree, self._place, self._tables = tree, place, tree.rounds[place.round]
        boards, depth = tree.boards, place.round
        self._cards, self._node = boards.cards[depth][board], self._node_on(board, place)
        self._history = self._tables.betting.decisions[place.decision]
        self.live = boards.deck.live(self._cards)[boards.hands]
        #: [seat, hand] the weights of the ranges that get here
        self.reach = by_deck_hand(tree, ranges)[:, boards.hands] * self.live
        path = {depth: board}
        for d in range(depth, 0, -1):
            path[d - 1] = boards.parents[d][path[d]]
        for _, at, action in actions_before(tree.betting, place):
            tables, node = tree.rounds[at.round], self._node_on(path[at.round], at)
            decision = tables.betting.decisions[at.decision]
            self.reach[at.seat] *= tables.action_probs(node, decision)[:, action]
        self.action_probs = self._action_probs(place.decision)
        self._opposing = by_deck_hand(tree, self.reach[1 - place.seat])
        #: The opposing reach that can be dealt beside each hand, or NaN if there is next to none.
        self.compatible_reach = self._compatible_with(self._opposing)
        rules = self._tables.betting
        #: [action] whether it is legal
        self.legal = rules.legal[place.decision]
        self.pot = float(2 * self._tables.stakes[place.entry] + sum(rules.paid(self._history)))

    @property
    def locked_probs(self) -> Array:
        """[hand, action] the play of the hands that are locked, and negative for the others."""
        return self._tables.locked_probs(self._node, self._history)

    def equity(self) -> Array:
        """Each hand's share of the pot at the showdown, over the cards to come."""
        boards = self._tree.boards
        round_, cards = boards.round + self._place.round, self._cards.tolist()
        shares = equities(boards.game, round_, cards, self._opposing, symmetric=False)
        return np.where(np.isnan(self.compatible_reach), np.nan, shares[boards.hands])

    def action_evs(self, responds: bool, workers: Workers) -> Array:
        """[hand, action] net chips, and 0 for an illegal action.

        The hand's later play is the solution's, or a best response if it `responds`.
        """
        values = self._values(self._place.seat, responds, workers)
        by_action = np.nan_to_num(action_values(values, self._history))
        return np.asarray(by_action / self.compatible_reach[:, None])

    def best_evs(self, seat: int, workers: Workers) -> Array:
        """[hand] the net chips of either seat's best response from here on."""
        faced = self._compatible_with(by_deck_hand(self._tree, self.reach[1 - seat]))
        return np.asarray(self._values(seat, True, workers)[self._history] / faced)

    def best_probs(self, decision: int, values: Array) -> Array:
        """[hand, action] the best play by some values, within the locks. With no values, a call."""
        history = self._tables.betting.decisions[decision]
        legal = [action in self._tables.betting.actions(history) for action in ACTIONS]
        best = best_actions(np.where(legal, np.nan_to_num(values), np.nan))
        locked = self._tables.locked_probs(self._node, history)
        return np.where(locked.min(axis=1, keepdims=True) >= 0, locked, best)

    def _compatible_with(self, opposing: Array) -> Array:
        tree = self._tree
        has_shared_rows = BY_RANK in tree.rounds[-1].pools and self._place.round < tree.depths[-1]
        least = _LEAST_COMPATIBLE_WITH_SHARED_ROWS if has_shared_rows else _LEAST_COMPATIBLE
        compatible = compatible_reach(tree.boards.deck, opposing)[tree.boards.hands]
        return np.where(self.live & (compatible > least * opposing.sum()), compatible, np.nan)

    def _values(self, seat: int, responds: bool, workers: Workers) -> dict[str, Array]:
        """A seat's counterfactual values, by history from here to the end of the round."""
        rules = self._tables.betting

        def follow(decision: int, _: Array) -> Array:
            return self._action_probs(decision)

        reach = reach_down(rules, 1 - seat, self.reach[1 - seat], follow, self._history)
        at_ends = self._end_values(seat, reach, responds, workers)
        return values_up(rules, seat, at_ends, self.best_probs if responds else follow)

    def _action_probs(self, decision: int) -> Array:
        return self._tables.action_probs(self._node, self._tables.betting.decisions[decision])

    def _node_on(self, board: int, place: Place) -> int:
        return int(board * self._tree.rounds[place.round].entries + place.entry)

    def _less_rake(self, seat: int, end: str, values: Array, opposing: Array) -> Array:
        """Counterfactual values at a fold or a showdown, once the winner has paid the rake."""
        stake = self._tables.stakes[self._place.entry]
        at_stake = abs(pay_at(self._tables.betting, end, seat, stake))
        # The share of the pot that a hand wins is the mean of 1 and its winnings over the stake.
        pots_won = (compatible_reach(self._tree.boards.deck, opposing) + values / at_stake) / 2
        return np.asarray(values - self._tree.rake.on(2 * at_stake) * pots_won)

    def _end_values(
        self, seat: int, reach: dict[str, Array], responds: bool, workers: Workers
    ) -> dict[str, Array]:
        """Counterfactual values where the round ends, from the opponent's reach by history."""
        tree, rules, depth = self._tree, self._tables.betting, self._place.round
        boards, stake = tree.boards, self._tables.stakes[self._place.entry]
        faced = {end: by_deck_hand(tree, reach[end]) for end in rules.ends if end in reach}
        paid = payoffs(boards.game, boards.round + depth, self._cards, seat, stake, faced)
        values = {
            end: self._less_rake(seat, end, chips, faced[end])[boards.hands]
            for end, chips in paid.items()
        }
        if onward := [end for end in faced if end not in paid]:
            ways = np.array([rules.continuations.index(end) for end in onward])
            later = next(
                tree.values(
                    seat,
                    np.array([reach[end] for end in onward]),
                    [0 if responds else len(tree.rounds)],
                    workers,
                    depth=depth + 1,
                    chance_nodes=self._node * len(rules.continuations) + ways,
                    every_hand=responds,
                    precise=True,
                )
            )
            values.update(zip(onward, by_deck_hand(tree, later)[:, boards.hands], strict=True))
        return values
