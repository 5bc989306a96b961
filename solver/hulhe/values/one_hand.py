"""What the later rounds are worth to one hand: several times cheaper than valuing every hand."""

from functools import cache

import numpy as np

from hulhe.cards.deck import card_masks
from hulhe.cards.ranking import strengths
from hulhe.cards.symmetry import extensions, next_boards
from hulhe.game.betting import ACTIONS, Round
from hulhe.jit.alignment import aligned_zeros
from hulhe.jit.static import Static
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH
from hulhe.strategy.rounding import scale
from hulhe.strategy.table import Strategy
from hulhe.values.one_hand_kernel import (
    Classes,
    Lines,
    RoundTree,
    Scratch,
    Table,
    advance,
    classify,
    finish,
)

#: Each addition to a class waits for the one before, so it pays to add several rows at once.
_LINE_ROWS = 48 // WIDTH

_static = cache(Static)


def _sequences(rules: Round, seat: int) -> list[str]:
    """The empty history, and then each that ends in one of a seat's actions, the shorter first."""
    own = (decision for decision in rules.decisions if rules.actor(decision) == seat)
    return ["", *(decision + action for decision in own for action in rules.actions(decision))]


@cache
def _tree(rules: Round, seat: int) -> RoundTree:
    nodes = {history: i for i, history in enumerate(rules.decisions + rules.ends)}
    paid, fold_sign = np.zeros((2, len(nodes) + 1))
    for end in rules.ends:
        last_to_act = rules.actor(end[:-1])
        paid[nodes[end]] = rules.paid(end)[last_to_act]
        if end.endswith("f"):
            fold_sign[nodes[end]] = -1 if last_to_act == seat else 1
    theirs = _sequences(rules, 1 - seat)
    return RoundTree(
        np.array([rules.actor(decision) == seat for decision in rules.decisions]),
        np.array([[nodes.get(d + a, len(nodes)) for a in ACTIONS] for d in rules.decisions]),
        paid,
        fold_sign,
        np.array([theirs.index(node if node in theirs else node[:-1]) for node in [*nodes, ""]]),
        np.array([nodes[end] for end in rules.continuations]),
    )


@cache
def stakes_after(rounds: tuple[Round, ...]) -> Array:
    """[entry] chips that each player has in the pot after some rounds."""
    stakes = np.zeros(1)
    for rules in rounds:
        stakes = np.add.outer(stakes, [max(rules.paid(end)) for end in rules.continuations]).ravel()
    return stakes


def _table(strategy: Strategy, round_: int) -> Table:
    stored = np.ascontiguousarray(strategy.contents.tables[round_])
    return Table(stored, 1 / scale(stored))


class LastRoundPlans:
    """A seat's realization weights in the last round, worked out for each entry when it is needed.

    Threads may share one: two that fill the same entry write the same numbers.
    """

    def __init__(self, strategy: Strategy, seat: int) -> None:
        self.strategy, self._rules = strategy, strategy.game.betting.rounds[-1]
        self._sequences = _sequences(self._rules, seat)
        self.rows = -(-len(self._sequences) // WIDTH)
        entries, _, buckets, _ = strategy.contents.tables[-1].shape
        # Pages that are never written take no memory.
        self._weights = aligned_zeros(entries, buckets, self.rows, WIDTH)
        self._filled = np.zeros(entries, bool)

    def covering(self, entries: Array) -> Array:
        """[entry, bucket, row, lane] weights by sequence, in which these entries are filled."""
        table, weights = self.strategy.contents.tables[-1], self._weights
        for entry in entries[~self._filled[entries]]:
            plan = {"": np.ones(table.shape[2], np.float32)}
            for sequence in self._sequences[1:]:
                decision, action = self._rules.decisions.index(sequence[:-1]), sequence[-1]
                taken = table[entry, decision, :, ACTIONS.index(action)]
                plan[sequence] = plan[sequence[:-2]] * taken / np.float32(scale(table))
            weights[entry].reshape(table.shape[2], -1)[:, : len(plan)] = np.transpose(
                [*plan.values()]
            )
            self._filled[entry] = True
        return weights


class HandLookahead:
    """The boards that can follow a round's board beside one hand, which `player` holds."""

    def __init__(
        self,
        player: Strategy,
        plans: LastRoundPlans,
        round_: int,
        board: Array,
        seat: int,
        hand: int,
    ) -> None:
        game, opponent = player.game, plans.strategy
        self._game, self._plans = game, plans
        self._player, self._opponent, self._first, self._hand = player, opponent, round_ + 1, hand
        self._trees = [_tree(rules, seat) for rules in game.betting.rounds]
        symmetric = player.buckets.symmetric and opponent.buckets.symmetric
        # The hand is treated as a first deal, so that no board holds its cards.
        held, deck = game.deck().hands[hand], game.deck(symmetric)
        deals = (len(held), *game.deals(self._first))
        dealt, sizes = next_boards(deck, np.concatenate([held, board]), deals)
        self._weights = {self._first: sizes / game.ways_to_deal(self._first)}
        self._boards = {self._first: dealt[:, len(held) :]}
        for r in range(self._first + 1, game.rounds):
            longer = extensions(deck, dealt, game.board_cards[r])
            dealt = longer.reshape(-1, longer.shape[2])
            self._weights[r] = np.full(longer.shape[1], 1 / game.ways_to_deal(r))
            self._boards[r] = dealt[:, len(held) :]
        self._own_tables = {r: _table(player, r) for r in self._boards}
        self._their_buckets: dict[int, Array] = {}
        self._own_buckets: dict[int, Array] = {}
        for r in range(self._first, game.rounds - 1):
            self._their_buckets[r], self._own_buckets[r] = self._buckets(r, self._boards[r])
        self._classes, self._class_rows = self._classify()
        self._work = Scratch(
            reach=aligned_zeros(len(deck.hands), _LINE_ROWS, WIDTH),
            mass=aligned_zeros(len(deck.hands) + 1, _LINE_ROWS, WIDTH),
            sums=aligned_zeros(2, plans.rows, WIDTH),
            own_prob=np.zeros(len(self._trees[-1].paid)),
        )

    def values(self, entries: Array, reach: Array) -> Array:
        """[line] counterfactual values of entries to the next round, with [line, hand] reach."""
        deck = self._game.deck()
        apart = (reach * deck.live(deck.hands[self._hand])).astype(np.float32)
        return self._visit(self._first, 0, entries, np.arange(len(entries)), apart)

    def _buckets(self, round_: int, boards: Array) -> tuple[Array, Array]:
        """The opponent's [board, hand] buckets, and the [board] buckets of the player's hand."""
        theirs = own = np.ascontiguousarray(self._opponent.buckets.of(round_, boards), np.int32)
        if self._player.buckets is not self._opponent.buckets:
            own = self._player.buckets.of(round_, boards)
        return theirs, own[:, self._hand].astype(np.int64)

    def _classify(self) -> tuple[Classes, Array]:
        """The classes on complete boards, and each board's row of them."""
        game, last = self._game, self._game.rounds - 1
        boards = self._boards[last]
        rows = np.arange(len(boards))
        clusterings = (self._player.buckets.rounds[last], self._opponent.buckets.rounds[last])
        if all(each and len(each.lookup) == 1 for each in clusterings):  # card order is forgotten
            _, distinct, rows = np.unique(card_masks(boards), True, True)
            boards = boards[distinct]
        theirs, own = self._buckets(last, boards)
        self._own_buckets[last] = own[rows]
        classes = Classes(
            class_of=np.empty(theirs.shape, np.uint16),
            bucket=np.empty(theirs.shape, np.int32),
            sign=np.empty(theirs.shape, np.float32),
            counts=np.empty(len(boards), np.int64),
        )
        known = np.full((self._opponent.buckets.counts[last], 3), -1, np.int32)
        classify(
            strengths(game.deck(), boards, game.three_card), theirs, self._hand, known, classes
        )
        return classes, rows

    def _visit(self, round_: int, parent: int, entries: Array, rows: Array, reach: Array) -> Array:
        """What each line wins on the boards that follow one, and on all below those."""
        game, tree, weights = self._game, self._trees[round_], self._weights[round_]
        boards = slice(parent * len(weights), (parent + 1) * len(weights))
        lines = Lines(entries, stakes_after(game.betting.rounds[:round_])[entries], rows, reach)
        own, values = self._own_tables[round_], np.zeros(len(entries))
        own_buckets = self._own_buckets[round_][boards]
        if round_ == game.rounds - 1:
            plans, plan_rows = self._plans.covering(entries), _static(self._plans.rows)
            dealt = (self._classes, self._class_rows[boards], own_buckets, weights)
            line_rows = _static(_LINE_ROWS)
            finish(tree, lines, own, plans, plan_rows, *dealt, line_rows, self._work, values)
            return values
        theirs = _table(self._opponent, round_)
        ends, sequences = tree.continuations, tree.sequence.max() + 1
        own_prob, won = np.empty((len(entries), len(tree.paid))), np.empty(len(entries))
        totals = np.empty((len(entries), sequences))
        onward = np.empty((*totals.shape, reach.shape[1]), np.float32)
        live = game.deck().live(self._boards[round_][boards])
        for i, buckets in enumerate(self._their_buckets[round_][boards]):
            board = (own, own_buckets[i], theirs, buckets, live[i])
            advance(tree, lines, *board, own_prob, totals, onward, won)
            line, way = np.nonzero(own_prob[:, ends] * totals[:, tree.sequence[ends]])
            later = self._visit(
                round_ + 1,
                boards.start + i,
                entries[line] * len(ends) + way,
                line * sequences + tree.sequence[ends[way]],
                onward.reshape(-1, reach.shape[1]),
            )
            np.add.at(won, line, own_prob[line, ends[way]] * later)
            values += weights[i] * won
        return values
