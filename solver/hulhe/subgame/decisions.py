"""One decision of a solved tree: who gets there, and what each action is worth to each hand."""

from math import prod

import numpy as np

from hulhe.cards.ranking import strengths
from hulhe.cards.symmetry import extensions
from hulhe.engine.game_tree.blocks import pay_at
from hulhe.engine.spot.boards import ranking
from hulhe.engine.spot.sweeps import leads, met
from hulhe.engine.spot.tables import BY_RANK
from hulhe.engine.spot.tree import SpotTree
from hulhe.game.betting import ACTIONS, Place
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.strategy.ranges import actions_before

#: A hand that can meet less than this share of the opposing range has no EV, since rounding would
#: swamp it: with 64-bit sums, and with the 32-bit ones of shared rows.
_LEAST_MET, _LEAST_MET_WITH_SHARED_ROWS = 1e-10, 1e-4


class Decision:
    """A `place` on one of a tree's boards. Arrays run over all of the tree's hands."""

    def __init__(self, tree: SpotTree, ranges: Array, place: Place, board: int) -> None:
        self._tree, self._place, self._tables = tree, place, tree.rounds[place.round]
        boards, depth = tree.boards, place.round
        self._cards, self._node = boards.cards[depth][board], self._node_on(board, place)
        self._card_pairs = boards.deck.card_pairs[boards.hands]
        self._history = self._tables.betting.decisions[place.decision]
        self.live = boards.deck.live(self._cards)[boards.hands]
        #: [seat, hand] the weights of the ranges that get here
        self.reach = np.pad(ranges, ((0, 0), (0, len(boards.hands) - ranges.shape[1]))) * self.live
        path = {depth: board}
        for d in range(depth, 0, -1):
            path[d - 1] = boards.parents[d][path[d]]
        for _, at, action in actions_before(tree.betting, place):
            tables = tree.rounds[at.round]
            decision, node = (
                tables.betting.decisions[at.decision],
                self._node_on(path[at.round], at),
            )
            self.reach[at.seat] *= tables.action_probs(node, decision)[:, action]
        self.action_probs = self._tables.action_probs(self._node, self._history)
        opposing = self.reach[1 - place.seat]
        has_shared_rows = BY_RANK in tree.rounds[-1].pools and depth < tree.depths[-1]
        least = _LEAST_MET_WITH_SHARED_ROWS if has_shared_rows else _LEAST_MET
        #: The opposing reach that each hand can meet; NaN if there is next to none.
        self.met = met(self._card_pairs, opposing)
        self.met[(self.met <= least * opposing.sum()) | ~self.live] = np.nan

    def equity(self) -> Array:
        """Each hand's share of the pot at the showdown, over the cards to come."""
        game, round_ = self._tree.boards.game, self._tree.boards.round + self._place.round
        to_come = sum(game.board_cards[round_ + 1 :])
        ways = prod(map(game.ways_to_deal, range(round_ + 1, game.rounds)))
        orders = prod(range(1, to_come + 1)) / prod(
            prod(range(1, size + 1)) for size in game.board_cards[round_ + 1 :]
        )
        lead = self._lead(to_come, self.reach[1 - self._place.seat]) * orders / ways
        return np.asarray((0.5 + 0.5 * lead / self.met).clip(0, 1))

    def action_evs(self, responds: bool, workers: Workers) -> Array:
        """[hand, action] net chips, with later play by the solution or else as a best response."""
        rules, seat = self._tables.betting, self._place.seat
        reach = {self._history: self.reach[1 - seat]}
        below = [history for history in rules.decisions if history.startswith(self._history)]
        for history in below:
            action_probs = self._tables.action_probs(self._node, history)
            for action in rules.actions(history):
                taken = (
                    1 if rules.actor(history) == seat else action_probs[:, ACTIONS.index(action)]
                )
                reach[history + action] = reach[history] * taken
        values = self._end_values(
            {end: reach[end] for end in rules.ends if end in reach}, responds, workers
        )
        for history in reversed(below):
            by_action = np.column_stack([values.get(history + a, 0 * self.live) for a in ACTIONS])
            if rules.actor(history) != seat:
                values[history] = by_action.sum(axis=1)
                continue
            played = self.best_probs(by_action, history) if responds else None
            if played is None:
                played = self._tables.action_probs(self._node, history)
            values[history] = (played * by_action).sum(axis=1)
        return np.asarray(by_action / self.met[:, None])

    def best_probs(self, values: Array, history: str | None = None) -> Array:
        """[hand, action] the play that is best by some values, within the locks; else a call."""
        history = self._history if history is None else history
        legal = [action in self._tables.betting.actions(history) for action in ACTIONS]
        known = np.where(legal, np.nan_to_num(values), -np.inf)
        call = ACTIONS.index("c")
        best = np.where(known.max(axis=1) > known[:, call], known.argmax(axis=1), call)
        locked = self._tables.locked_probs(self._node, history)
        return np.where(locked.min(axis=1, keepdims=True) >= 0, locked, np.eye(len(ACTIONS))[best])

    def _node_on(self, board: int, place: Place) -> int:
        return int(board * self._tree.rounds[place.round].entries + place.entry)

    def _end_values(
        self, reach: dict[str, Array], responds: bool, workers: Workers
    ) -> dict[str, Array]:
        """Counterfactual values where the round ends, from the opponent's reach there."""
        tree, rules, (depth, seat) = (
            self._tree,
            self._tables.betting,
            (self._place.round, self._place.seat),
        )
        stake = np.array(tree.stakes[0] + tree.betting.stakes(depth)[self._place.entry])
        values, onward = {}, [end for end in reach if end in rules.continuations]
        for end in reach:
            if end.endswith("f"):
                values[end] = pay_at(rules, end, seat, stake) * met(self._card_pairs, reach[end])
            elif depth == tree.depths[-1]:
                values[end] = pay_at(rules, end, seat, stake) * self._lead(0, reach[end])
        if depth < tree.depths[-1]:
            ways = np.array([rules.continuations.index(end) for end in onward])
            later = next(
                tree.values(
                    seat,
                    np.array([reach[end] for end in onward]),
                    [0 if responds else len(tree.rounds)],
                    workers,
                    depth=depth + 1,
                    stems=self._node * len(rules.continuations) + ways,
                    every_hand=responds,
                    precise=True,
                )
            )
            later = np.pad(later, ((0, 0), (0, len(self.live) - later.shape[1])))
            values.update(zip(onward, later, strict=True))
        return values

    def _lead(self, to_come: int, reach: Array) -> Array:
        """By hand, the reach beaten less that lost to, summed over each set of cards to come."""
        boards = self._tree.boards
        cards = extensions(boards.game.deck(), self._cards[None], to_come)[0]
        strength = strengths(boards.deck, cards, boards.game.three_card).take(boards.hands, axis=1)
        return leads(*ranking(strength, self._card_pairs), reach)
