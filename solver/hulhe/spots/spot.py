"""A spot is the start of a round, with a board, a pot and both players' ranges.

This module makes spots, and lays out the tree that one is solved on.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hulhe.cards.deck import one_board
from hulhe.cards.notation import format_cards
from hulhe.cards.ranges import parse_range
from hulhe.cards.symmetry import stabilisers
from hulhe.engine.showdown import compatible_reach
from hulhe.engine.spot.boards import SpotBoards
from hulhe.engine.spot.tables import BY_HAND, BY_RANK
from hulhe.engine.spot.tree import SpotTree
from hulhe.game.betting import Betting, Place
from hulhe.game.rake import NO_RAKE, Rake
from hulhe.game.rules import MAX_CHIPS, Game
from hulhe.game.stakes import is_rescaled, stakes_of
from hulhe.game.wording import action_words
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, positive_number
from hulhe.runtime.memory import memory_limit
from hulhe.spots.tuning import TUNING
from hulhe.strategy.policy import Policy
from hulhe.strategy.query import cards_in, read_spot
from hulhe.strategy.ranges import history_of, ranges_at

#: If a smaller share of the pairs of hands can be dealt together, card removal cancels nearly all
#: of each sum, and 32 bits are too few.
_LEAST_SHARE_DEALT = 0.05


@dataclass(frozen=True)
class Spot:
    """`entry` is the betting that led to the round. If it is None, histories start at the spot."""

    game: Game
    round: int
    board: Array
    pot: float
    ranges: Array  #: [seat, hand] weights, 0 where the board blocks a hand
    entry: int | None = None
    #: The histories that end in an action which the strategy never takes; see `ranges_at`.
    assumed: tuple[str, ...] = ()
    rake: Rake = NO_RAKE

    @cached_property
    def betting(self) -> Betting:
        """The rounds that are left."""
        return Betting(self.game.betting.rounds[self.round :])

    @property
    def earlier_betting(self) -> str:
        """What its histories start with."""
        return "" if self.entry is None else self.game.betting.entries(self.round)[self.entry]

    def locate(self, history: str) -> Place:
        """A history's place in `betting`."""
        if self.entry is None:
            return self.betting.locate(history)
        place = self.game.betting.locate(history)
        depth = place.round - self.round
        through, entry = divmod(place.entry, self.betting.entry_count(max(depth, 0)))
        if depth < 0 or through != self.entry:
            start = self.earlier_betting
            raise HulheError(f"The history {history!r} is not in this spot, which follows {start}.")
        return Place(depth, entry, place.decision, place.seat)

    def action_words(self, history: str) -> dict[str, str]:
        """What players call each legal action after one of its histories."""
        return action_words(self.betting, history_of(self.betting, self.locate(history)))

    def require_deal(self) -> None:
        """Refuse ranges in which no two hands can be dealt together."""
        masks, board = self.game.deck().hand_masks, format_cards(self.board)
        for seat in np.flatnonzero(~self.ranges.any(axis=1)):
            raise HulheError(
                f"Seat {seat}'s range has no hand on {board}: the board blocks it all."
            )
        first, second = (masks[weights > 0] for weights in self.ranges)
        if not any((second & mask == 0).any() for mask in first):
            raise HulheError(
                f"The ranges allow no deal on {board}: each pair of their hands shares a card."
            )


def range_on(game: Game, text: str, cards: Sequence[int]) -> Array:
    """[hand] weights of a range, which may name kinds of hand on the board."""
    to_come = sum(game.board_cards) - len(cards)
    return parse_range(text, game.deck(), cards, to_come=to_come, three_card=game.three_card)


def typed_spot(game: Game, board: str, ranges: Sequence[str], pot: float) -> Spot:
    """A spot from both seats' ranges as text. The board's size gives the round."""
    cards = cards_in(game, board)
    sizes = [game.board_size(r) for r in range(1, game.rounds)]
    if len(cards) not in sizes:
        raise HulheError(
            f"The board {board!r} has {len(cards)} cards, but a spot in {game.name} starts after "
            f"the first round, with {' or '.join(map(str, sizes)) or 'a round that it lacks'}."
        )
    if isinstance(ranges, str) or not isinstance(ranges, Sequence) or len(ranges) != 2:
        raise HulheError(f"Give two ranges, for seat 0 and seat 1, not {repr(ranges)[:60]}.")
    if not 1 / MAX_CHIPS <= positive_number("pot", pot) <= MAX_CHIPS:
        raise HulheError(f"pot is {pot!r}, but it must be from {1 / MAX_CHIPS} to {MAX_CHIPS:,}.")
    weights = np.array([range_on(game, text, cards) for text in ranges])
    weights *= game.deck().live(one_board(cards))
    return Spot(game, sizes.index(len(cards)) + 1, np.array(cards, np.int64), float(pot), weights)


def reached_spot(strategy: Policy, game: Game, board: str, history: str) -> Spot:
    """The start of a history's round, with the ranges that a strategy brings there.

    The `game` is the strategy's own, at the stakes of the spot.
    """
    if not is_rescaled(game, strategy.game):
        small, big = stakes_of(strategy.game)
        raise HulheError(
            f"{strategy.name} is for bets of {small} and {big}, so its ranges hold only for stakes "
            "in that ratio. For others, give two ranges and a pot."
        )
    cards, place = read_spot(game, board, history)
    if place.round == 0:
        raise HulheError("A spot starts after the first round. Give a board and a history.")
    betting = game.betting
    start = Place(place.round, place.entry, 0, betting.rounds[place.round].first_seat)
    ranges, assumed = ranges_at(strategy, cards, start)
    pot = 2.0 * betting.stakes(place.round)[place.entry]
    dealt = np.array(cards, np.int64)
    return Spot(game, place.round, dealt, pot, ranges, place.entry, assumed)


def _symmetries(spot: Spot, locked_hands: Sequence[Array | None]) -> Array:
    """The suit permutations that leave the board, the ranges and the locks as they are."""
    deck = spot.game.deck()
    kept = np.flatnonzero(stabilisers(deck, spot.board[None], [len(spot.board)])[0])
    for weights in (*spot.ranges, *locked_hands):
        if weights is None or len(kept) == 1:
            return np.zeros(1, np.int64)
        weights = weights * deck.live(spot.board)
        kept = kept[(weights[deck.hand_maps[kept]] == weights).all(axis=1)]
    return kept


def tree_of(spot: Spot, locked_hands: Sequence[Array | None]) -> tuple[SpotTree, Array]:
    """A tree with no tables yet, and [seat, hand] ranges whose top weights are 1.

    `locked_hands` has the hands of each lock, or None where they depend on a later board.
    """
    in_range, permutations = spot.ranges > 0, _symmetries(spot, locked_hands)
    boards = SpotBoards(spot.game, spot.round, spot.board, in_range, permutations)
    tree = SpotTree(boards, np.array([spot.pot / 2]), spot.rake)
    ranges = spot.ranges[:, boards.hands[: boards.in_range]]
    ranges /= ranges.max(axis=1, keepdims=True)
    tree.precise = deal_weight(tree, ranges) < _LEAST_SHARE_DEALT * ranges.sum(axis=1).prod()
    return tree, ranges


def deal_weight(tree: SpotTree, ranges: Array) -> float:
    """The weight of all pairs of hands that can be dealt together."""
    first, second = by_deck_hand(tree, ranges)
    return float(first @ compatible_reach(tree.boards.deck, second))


def by_deck_hand(tree: SpotTree, weights: Array) -> Array:
    """[..., the deck's hand] weights, from those of the first of a tree's hands. The rest get 0."""
    spread = np.zeros((*weights.shape[:-1], len(tree.boards.deck.hands)))
    spread[..., tree.boards.hands[: weights.shape[-1]]] = weights
    return spread


def unshared_bytes(tree: SpotTree) -> float:
    """What the tables would take with a row for each hand everywhere: the size of the spot."""
    return float(sum(tables.chance_node_bytes(BY_HAND).sum() for tables in tree.rounds))


def is_affordable(tree: SpotTree) -> bool:
    """Whether every hand can have a row of its own everywhere."""
    return unshared_bytes(tree) <= min(TUNING.affordable_bytes, memory_limit() / 2)


def share_rows(tree: SpotTree) -> None:
    """Let hands of equal rank share a row in the last round, if that pays, except under locks."""
    last = tree.rounds[-1]
    by_hand = last.chance_node_bytes(BY_HAND).sum()
    if len(tree.rounds) == 1 or by_hand < TUNING.least_shared_bytes or tree.precise:
        return
    # An affordable spot shares rows only to save time. Any other needs the memory.
    cost = TUNING.shared_byte_cost if is_affordable(tree) else 1
    if last.chance_node_bytes(BY_RANK).sum() * cost < by_hand:
        last.kinds[~last.locked_chance_nodes] = BY_RANK
