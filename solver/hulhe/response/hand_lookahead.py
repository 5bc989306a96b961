"""What the later rounds are worth to one hand: several times cheaper than valuing every hand."""

from functools import cache
from typing import NamedTuple

import numpy as np

from hulhe.cards.deck import card_masks
from hulhe.cards.ranking import strengths
from hulhe.cards.symmetry import extensions, next_boards
from hulhe.game.betting import ACTIONS, Round
from hulhe.jit.alignment import aligned_zeros
from hulhe.jit.static import Static
from hulhe.parallel.workers import slices
from hulhe.response.hand_kernel import Classes, RoundTree, Work, advance, classify, finish
from hulhe.runtime.arrays import Array
from hulhe.runtime.lanes import WIDTH
from hulhe.strategy.quantising import certainty
from hulhe.strategy.table import Strategy

#: Each addition to a class waits for the one before, so it pays to add several rows at once.
_ROWS = 6
_HEIGHT = Static(_ROWS)


class _Lines(NamedTuple):
    """Ways into a round."""

    entries: Array
    origins: Array  #: which of the caller's lines each comes from
    probs: Array  #: of the cards and of the player's own actions, since then
    reach: Array  #: float32 [line, opponent hand]


@cache
def _tree(rules: Round, seat: int) -> RoundTree:
    nodes = {history: i for i, history in enumerate(rules.decisions + rules.ends)}
    paid, fold_sign = np.zeros((2, len(nodes) + 1))
    for end in rules.ends:
        last_to_act = rules.actor(end[:-1])
        paid[nodes[end]] = rules.paid(end)[last_to_act]
        if end.endswith("f"):
            fold_sign[nodes[end]] = -1 if last_to_act == seat else 1
    return RoundTree(
        np.array([rules.actor(decision) == seat for decision in rules.decisions]),
        np.array([[nodes.get(d + a, len(nodes)) for a in ACTIONS] for d in rules.decisions]),
        paid,
        fold_sign,
        np.array([nodes[end] for end in rules.continuations]),
    )


@cache
def _stakes(rounds: tuple[Round, ...]) -> Array:
    """[entry] chips that each player has in the pot after some rounds."""
    stakes = np.zeros(1)
    for rules in rounds:
        stakes = np.add.outer(stakes, [max(rules.paid(end)) for end in rules.continuations]).ravel()
    return stakes


class HandLookahead:
    """The boards that can follow a round's board beside one hand, which `player` holds."""

    def __init__(
        self, player: Strategy, opponent: Strategy, round_: int, board: Array, seat: int, hand: int
    ) -> None:
        game = self._game = player.game
        self._player, self._opponent, self._first, self._hand = player, opponent, round_ + 1, hand
        self._trees = [_tree(rules, seat) for rules in game.betting.rounds]
        # The hand is treated as a first deal, so that no board holds its cards.
        held, deck = game.deck().hands[hand], game.deck(_both_symmetric(player, opponent))
        deals = (len(held), *game.deals(self._first))
        dealt, sizes = next_boards(deck, np.concatenate([held, board]), deals)
        self._weights = {self._first: sizes / game.ways_to_deal(self._first)}
        self._boards = {self._first: dealt[:, len(held) :]}
        for r in range(self._first + 1, game.rounds):
            longer = extensions(deck, dealt, game.board_cards[r])
            dealt = longer.reshape(-1, longer.shape[2])
            self._weights[r] = np.full(longer.shape[1], 1 / game.ways_to_deal(r))
            self._boards[r] = dealt[:, len(held) :]
        self._their_buckets: dict[int, Array] = {}
        self._own_buckets: dict[int, Array] = {}
        for r in range(self._first, game.rounds - 1):
            self._their_buckets[r], self._own_buckets[r] = self._buckets(r, self._boards[r])
        self._classes, self._class_rows = self._classify()
        nodes, hands = max(len(tree.paid) for tree in self._trees), len(deck.hands)
        self._work = Work(
            np.zeros((nodes, hands), np.float32), np.zeros(nodes, np.int64), *np.zeros((3, nodes))
        )
        self._mass = aligned_zeros(hands + 1, _ROWS, WIDTH)

    def values(self, entries: Array, reach: Array) -> Array:
        """[line] counterfactual values of entries to the next round, with [line, hand] reach."""
        deck, values = self._game.deck(), np.zeros(len(entries))
        apart = (reach * deck.live(deck.hands[self._hand])).astype(np.float32)
        lines = _Lines(entries, np.arange(len(entries)), np.ones(len(entries)), apart)
        self._visit(self._first, 0, lines, values)
        return values

    def _buckets(self, round_: int, boards: Array) -> tuple[Array, Array]:
        """The opponent's [board, hand] buckets, and the [board] buckets of the player's hand."""
        theirs = own = np.ascontiguousarray(self._opponent.buckets.of(round_, boards), np.int32)
        if self._player.buckets is not self._opponent.buckets:
            own = self._player.buckets.of(round_, boards)
        return theirs, own[:, self._hand]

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

    def _visit(self, round_: int, parent: int, lines: _Lines, values: Array) -> None:
        """Add what some lines win on the boards that follow one, and on all below those."""
        game, tree, weights = self._game, self._trees[round_], self._weights[round_]
        boards = slice(parent * len(weights), (parent + 1) * len(weights))
        own_table, theirs = (s.contents.tables[round_] for s in (self._player, self._opponent))
        own = own_table[lines.entries, :, self._own_buckets[round_][boards, None]]
        own = np.ascontiguousarray(own / certainty(own_table), np.float64)
        count, hands = lines.reach.shape
        place = (tree, lines.entries, _stakes(game.betting.rounds[:round_])[lines.entries])
        play = (np.ascontiguousarray(theirs), 1 / certainty(theirs))
        won = np.zeros(count)
        if round_ == game.rounds - 1:
            reach = aligned_zeros(-(-count // (_ROWS * WIDTH)), hands, _ROWS, WIDTH)
            for block, part in enumerate(slices(count, _ROWS * WIDTH)):
                reach[block].reshape(hands, -1)[:, : part.stop - part.start] = lines.reach[part].T
            dealt = (self._classes, self._class_rows[boards], weights)
            finish(*place, reach, own, *play, *dealt, _HEIGHT, self._mass, self._work, won)
            np.add.at(values, lines.origins, lines.probs * won)
            return
        ways = len(tree.continuations)
        probs, reach = np.empty((count, ways)), np.empty((count, ways, hands), np.float32)
        live = game.deck().live(self._boards[round_][boards])
        for i, buckets in enumerate(self._their_buckets[round_][boards]):
            entering = lines.reach * live[i]
            advance(*place, entering, own[i], *play, buckets, self._work, won, probs, reach)
            np.add.at(values, lines.origins, weights[i] * lines.probs * won)
            line, way = np.nonzero(probs)
            onward = _Lines(
                lines.entries[line] * ways + way,
                lines.origins[line],
                weights[i] * lines.probs[line] * probs[line, way],
                reach[line, way],
            )
            self._visit(round_ + 1, boards.start + i, onward, values)


def _both_symmetric(player: Strategy, opponent: Strategy) -> bool:
    return player.buckets.symmetric and opponent.buckets.symmetric
