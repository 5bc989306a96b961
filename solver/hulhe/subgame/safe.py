"""A player who follows a blueprint, and solves the last rounds again as they come.

Each spot is solved in the gadget of Burch, Johanson and Bowling (2014). The opponent may hold any
hand, and may take instead what a best response to the blueprint would win with it. So no hand
gains from the change, beyond the error of the solve.
"""

import time
from collections import OrderedDict
from itertools import count
from math import inf

import numpy as np

from hulhe.cards.deck import one_board
from hulhe.cards.symmetry import boards_of, canonical
from hulhe.cfr.full_width import discounts_at
from hulhe.engine.spot.tree import SpotTree
from hulhe.game.betting import Place
from hulhe.parallel.workers import Workers, thread_count
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import positive_number, whole_number
from hulhe.strategy.loading import StrategyLike, load
from hulhe.strategy.query import read_hand, read_spot
from hulhe.strategy.table import Strategy
from hulhe.subgame.solution import board_index, play_of
from hulhe.subgame.spot import Spot, spot_at

_DEFAULT_SECONDS = 1.0
_MOST_KEPT_BYTES = 500_000_000
_MOST_KEPT_SPOTS = 1000


class Resolver:
    """Plays as `blueprint` does, but solves the last `rounds` rounds again, safely.

    A spot is solved when it is first asked about, for `seconds` or `iterations`, whichever ends
    first; one second if neither is given. Its public parts are `name`, `game` and `ask`, and it
    can be measured like any function of one decision.
    """

    def __init__(
        self,
        blueprint: StrategyLike,
        *,
        rounds: int = 1,
        seconds: float | None = None,
        iterations: int | None = None,
        threads: int | None = None,
    ) -> None:
        self._blueprint = load(blueprint)
        self.game = self._blueprint.game
        self.name = self.__name__ = f"{self._blueprint.name}, re-solved"
        self._round = self.game.rounds - whole_number("rounds", rounds, 1, self.game.rounds - 1)
        if seconds is None and iterations is None:
            seconds = _DEFAULT_SECONDS
        self._seconds = inf if seconds is None else positive_number("seconds", seconds)
        self._iterations = inf if iterations is None else whole_number("iterations", iterations, 1)
        self._threads = thread_count(threads)
        self._solved: OrderedDict[tuple[int, ...], tuple[Spot, SpotTree]] = OrderedDict()

    def ask(self, hand: str, board: str = "", history: str = "") -> dict[str, float]:
        """The probabilities of `fold`, `call` and `raise` for the player who is to act."""
        game, round_ = self.game, self._round
        cards, place = read_spot(game, board, history)
        held = read_hand(game, hand, cards)
        if place.round < round_:
            return self._blueprint.ask(hand, board, history)
        ways = game.betting.entry_count(place.round) // game.betting.entry_count(round_)
        entry, later = divmod(place.entry, ways)
        spot, tree = self._solution(place.seat, entry, cards[: game.board_size(round_)])
        if not spot.ranges[place.seat, held]:  # the blueprint never gets here with this hand
            return self._blueprint.ask(hand, board, history)
        depth = place.round - round_
        within = Place(depth, later, place.decision, place.seat)
        return play_of(tree, within, board_index(tree, depth, cards) or 0, held)

    __call__ = ask

    def _solution(self, seat: int, entry: int, cards: list[int]) -> tuple[Spot, SpotTree]:
        # The same cards in another order within one deal must get the same play.
        deck, deals = self.game.deck(symmetric=False), self.game.deals(self._round)
        cards = boards_of(canonical(deck, one_board(cards), deals)[0], len(cards))[0].tolist()
        key = (seat, entry, *cards)
        if key not in self._solved:
            deadline = time.perf_counter() + self._seconds
            spot = spot_at(self._blueprint, self._round, cards, entry)
            hands = np.flatnonzero(deck.live(one_board(cards))[0])
            tree = SpotTree(self.game, spot.round, spot.board, spot.pot / 2, hands)
            if spot.ranges[seat].any():
                self._solve(spot, tree, seat, deadline)
            room = max(1, min(_MOST_KEPT_SPOTS, _MOST_KEPT_BYTES // tree.table_bytes))
            while len(self._solved) >= room:
                self._solved.popitem(last=False)
            self._solved[key] = spot, tree
        self._solved.move_to_end(key)
        return self._solved[key]

    def _solve(self, spot: Spot, tree: SpotTree, seat: int, deadline: float) -> None:
        own = spot.ranges[seat, tree.hands] / spot.ranges[seat].max()
        _follow_blueprint(self._blueprint, spot, tree, seat)
        with Workers(self._threads) as workers:
            instead = tree.values(1 - seat, own, True, workers)
            tree.clear_average()
            regrets, follows = np.zeros((2, len(own))), np.ones(len(own))
            for t in count(1):
                discounts = discounts_at("dcfr", t)
                tree.learn(seat, follows, discounts, workers)
                gain = tree.learn(1 - seat, own, discounts, workers) - instead
                regrets += [(1 - follows) * gain, -follows * gain]
                regrets *= np.where(regrets > 0, discounts[0], discounts[1])
                follows = _follow_probs(regrets)
                if t >= self._iterations or time.perf_counter() >= deadline:
                    return


def _follow_probs(regrets: Array) -> Array:
    follow, stop = regrets.clip(0) + 1e-30
    return np.asarray(follow / (follow + stop))


def _follow_blueprint(blueprint: Strategy, spot: Spot, tree: SpotTree, seat: int) -> None:
    """Make a seat's average the blueprint's play."""
    for depth, rules in enumerate(tree.betting.rounds):
        ways = tree.betting.entry_count(depth)
        first = (spot.entry or 0) * ways
        table = blueprint.contents.tables[spot.round + depth][first : first + ways]
        buckets = blueprint.buckets.of(spot.round + depth, tree.boards[depth])[:, tree.hands]
        for index, decision in enumerate(rules.decisions):
            for board, rows in enumerate(buckets if rules.actor(decision) == seat else []):
                tree.set_average(depth, board, decision, table[:, index, rows])
