"""Trees of boards, laid out once with the steps that walk them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from math import comb, prod
from typing import TypeAlias

import numpy as np

from hulhe.cards.ranking import BLOCKED, strengths
from hulhe.cards.symmetry import next_boards
from hulhe.engine.game_tree.blocks import Blocks
from hulhe.engine.game_tree.layout import Layouts, lay_out
from hulhe.engine.game_tree.specs import STEP, step
from hulhe.game.rules import Game
from hulhe.runtime.arrays import Array

#: Gives the [board, hand] buckets of a round's [board, card] boards, in a layout's two bucketings.
Bucketings: TypeAlias = Callable[[int, Array], tuple[Array, Array]]

NO_CARDS = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Level:
    """One round's boards. Those with the same parent are next to each other."""

    boards: Array  #: [board, card]
    parents: Array  #: [board] an index into the level before
    weights: Array  #: [board] the probability that it stands for, given its parent and two hands
    blocking: Array  #: [board, card] hands that hold one of these cards are left out


def deal_from(game: Game, round_: int, board: Array, symmetric: bool) -> tuple[Array, Array]:
    """The boards that a round can bring, one for each suit orbit, and their weights."""
    boards, sizes = next_boards(game.deck(symmetric), board, game.deals(round_))
    return boards, sizes / game.ways_to_deal(round_)


def strength_on(game: Game, round_: int, boards: Array) -> Array:
    """[board, hand] strengths for a layout. Before the showdown, all live hands tie."""
    if round_ == game.rounds - 1:
        return strengths(game.deck(), boards, game.three_card)
    return np.where(game.deck().live(boards), 0, BLOCKED)


def every_deal(game: Game, symmetric: bool = True) -> list[Level]:
    """All boards, up to suit symmetry unless that is turned off."""
    levels: list[Level] = []
    for round_ in range(game.rounds):
        earlier = levels[-1].boards if levels else [NO_CARDS]
        dealt = [deal_from(game, round_, board, symmetric) for board in earlier]
        boards, weights = (np.concatenate(parts) for parts in zip(*dealt, strict=True))
        parents = np.repeat(np.arange(len(dealt)), [len(part) for part, _ in dealt])
        levels.append(Level(boards, parents, weights, boards))
    return levels


def sampled_deals(game: Game, orders: Array, branching: tuple[int, ...]) -> list[Level]:
    """One tree for each shuffled deck in `orders`, with `branching[r]` boards under each parent.

    Sibling boards take different cards from the top of the deck, and their children take the
    cards after those. Hands that every leaf blocks are left out of all rounds, which removes noise.
    """
    levels: list[Level] = []
    boards, top = np.zeros((len(orders), 0), np.int64), 0
    unbranched = next((r for r, ways in enumerate(branching) if ways > 1), game.rounds)
    certain = game.board_size(unbranched - 1)
    for round_, (size, ways) in enumerate(zip(game.board_cards, branching, strict=True)):
        siblings = orders[:, top : top + ways * size].reshape(len(orders), ways, size)
        per_tree = prod(branching[:round_])
        dealt = np.repeat(siblings, per_tree, axis=0).reshape(len(boards) * ways, size)
        parents = np.repeat(np.arange(len(boards)), ways)
        left = len(game.deck().cards) - boards.shape[1]
        boards, top = np.hstack([boards[parents], dealt]), top + ways * size
        if round_ < unbranched:
            weight, blocking = 1.0, orders[:, :certain]
        else:
            weight, blocking = comb(left, size) / game.ways_to_deal(round_) / ways, boards
        levels.append(Level(boards, parents, np.full(len(boards), weight), blocking))
    return levels


class Deals:
    """The layouts of a forest of boards, and its depth-first steps."""

    def __init__(
        self, game: Game, blocks: Blocks, levels: list[Level], bucketings: Bucketings
    ) -> None:
        self.levels, self._blocks = levels, blocks
        self._first = np.cumsum([0, *(len(level.boards) for level in levels)]).tolist()
        self._children = [
            np.searchsorted(later.parents, np.arange(len(level.boards) + 1)).tolist()
            for level, later in pairwise(levels)
        ]
        chance_probs = [levels[0].weights]
        for level in levels[1:]:
            chance_probs.append(chance_probs[-1][level.parents] * level.weights)
        seen = [bucketings(round_, level.boards) for round_, level in enumerate(levels)]
        self.layouts: Layouts = lay_out(
            game.deck(),
            np.concatenate(
                [strength_on(game, r, level.blocking) for r, level in enumerate(levels)]
            ),
            (
                np.concatenate([pair[0] for pair in seen]),
                np.concatenate([pair[1] for pair in seen]),
            ),
            np.concatenate([level.weights for level in levels]),
            np.concatenate(chance_probs),
        )

    def children(self, round_: int, board: int) -> range:
        """The next level's boards under one board."""
        return range(*self._children[round_][board : board + 2])

    def single(self, down: bool, round_: int, board: int) -> Array:
        """The one step that passes down or up through a board."""
        return np.array([self._step(down, round_, range(board, board + 1))], STEP)

    def steps(self, round_: int, boards: range) -> Array:
        """The steps that walk a run of sibling boards and everything under them."""
        return np.array(self._walk(round_, boards), STEP)

    def _step(self, down: bool, round_: int, boards: range) -> tuple[float, ...]:
        first = self._first[round_]
        laid_out = range(first + boards.start, first + boards.stop)
        return step(down, round_, laid_out, self._blocks.counts[round_])

    def _walk(self, round_: int, boards: range) -> list[tuple[float, ...]]:
        if round_ == len(self.levels) - 1:
            return [self._step(False, round_, boards)]
        steps = []
        for board in boards:
            steps.append(self._step(True, round_, range(board, board + 1)))
            steps += self._walk(round_ + 1, self.children(round_, board))
            steps.append(self._step(False, round_, range(board, board + 1)))
        return steps
