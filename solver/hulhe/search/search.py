"""Solving the spots that a blueprint leads to, for play.

The result depends on the blueprint, the settings and the public state alone. Spots on one board can
be solved together, which fills the lanes, and each comes out as it would by itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import comb, inf, prod, sqrt
from typing import NamedTuple

import numpy as np

from hulhe.books.contents import BookPolicy, Contents
from hulhe.cards.symmetry import stabilisers
from hulhe.engine.spot.boards import SpotBoards
from hulhe.engine.spot.filling import round_average, stored_parts
from hulhe.engine.spot.tables import BY_HAND, BY_RANK
from hulhe.engine.spot.tree import SpotTree
from hulhe.game.betting import Place
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.memory import require_memory
from hulhe.search.gadgets import Method, first_round_gifts, make_gadget
from hulhe.search.rare_lines import widen_ranges
from hulhe.spots.learner import Learner
from hulhe.spots.tuning import TUNING
from hulhe.storage.cache import digest
from hulhe.strategy.policy import Policy
from hulhe.strategy.ranges import assumed_by, ranges_at
from hulhe.strategy.table import Strategy

#: Part of every cache key, as `TUNING` is. Raise it whenever the code changes how a spot comes out.
_PLAY_VERSION = "5"

METHODS = {
    "gadget": Method(inf, TUNING.safe_widening),
    "reach": Method(inf, TUNING.safe_widening, adds_gifts=True),
    "estimate": Method(inf, TUNING.safe_widening, responds=False),
    "unsafe": Method(0, TUNING.usual_widening),
    # On a line that the blueprint seldom takes, its range says little about who really comes.
    "hybrid": Method(TUNING.rare_share, TUNING.usual_widening, is_logit=True),
}


class Root(NamedTuple):
    """One spot to solve. Without a gadget, one solve serves both seats, and `seat` is None."""

    entry: int
    seat: int | None


class Start(NamedTuple):
    """A root, with the ranges and the iterations that it is to be solved with."""

    root: Root
    ranges: Array  #: [seat, the deck's hand]
    iterations: int  #: 0 if it is not worth solving, and the blueprint plays it


@dataclass(frozen=True)
class Search:
    """Solves the spots at the start of `round`.

    With neither `iterations` nor `seconds`, rare lines get fewer iterations than common ones.
    """

    blueprint: Strategy
    round: int
    method: Method
    iterations: int | None = None
    seconds: float | None = None  #: is turned into iterations, at a fixed nominal speed
    book: Contents | None = None  #: plays the first two rounds, where it can

    @cached_property
    def earlier(self) -> Policy:
        """The play of the rounds before `round`, which gives the ranges."""
        return BookPolicy(self.book, self.blueprint) if self.book else self.blueprint

    @cached_property
    def digest(self) -> str:
        """A digest of everything that its play depends on."""
        settings = (self.round, tuple(self.method), self.iterations, self.seconds)
        tables = self.blueprint.digest, self.book.digest if self.book else ""
        return digest(_PLAY_VERSION, *tables, repr(settings), repr(TUNING))

    def starts(self, board: Array, entry: int) -> list[Start]:
        """For each seat, the spot that it must solve to play a canonical board after an entry."""
        betting, live = self.blueprint.game.betting, self.blueprint.game.deck().live(board)
        place = Place(self.round, entry, 0, betting.rounds[self.round].first_seat)
        cards = board.tolist()
        reached = ranges_at(self.earlier, cards, place)
        shares = [
            0.0 if assumed_by(betting, reached, seat) else reached.ranges[seat, live].mean()
            for seat in (0, 1)
        ]
        ranges = widen_ranges(self.earlier, cards, place, self.method.widening)
        exposure = shares * np.sqrt(np.flip(shares) + TUNING.exposure_margin)
        if min(shares) >= self.method.gadget_below:
            return [Start(Root(entry, None), ranges, self._iterations(max(exposure)))] * 2
        expected = ranges
        if self.method.is_logit:
            expected = widen_ranges(self.earlier, cards, place, self.method.widening, is_rare=True)
        return [
            Start(
                Root(entry, seat),
                np.where(np.arange(2)[:, None] == seat, ranges, expected),
                self._iterations(exposure[seat]),
            )
            for seat in (0, 1)
        ]

    def plain_start(self, starts: Sequence[Start]) -> Start:
        """One solve for both seats with no gadget, given their `starts`. Values come from it.

        A gadget's play suits no known range, and some lines are not solved for play at all. There
        each seat holds the range that the other expects of it.
        """
        first, second = starts
        if first.root.seat is None and first.iterations:
            return first
        ranges = np.array([second.ranges[0], first.ranges[1]])
        return Start(Root(first.root.entry, None), ranges, self._iterations(inf))

    def lay_out(self, board: Array, starts: Sequence[Start]) -> SpotTree:
        """A tree with empty tables, and a root for each of some starts."""
        game, deck = self.blueprint.game, self.blueprint.game.deck(self.earlier.suit_symmetric)
        kept = np.flatnonzero(stabilisers(deck, board[None], game.deals(self.round))[0])
        boards = SpotBoards(game, self.round, board, np.ones(len(deck.hands), bool), kept)
        stakes = np.array(game.betting.stakes(self.round), float)
        tree = SpotTree(boards, stakes[[start.root.entry for start in starts]])
        if self._shares_rows:
            tree.rounds[-1].kinds[:], tree.rounds[-1].by_class = BY_RANK, True
        require_memory(tree.bytes, "Searching from this round", "Search fewer rounds.")
        tree.allocate()
        return tree

    def solve(self, tree: SpotTree, starts: Sequence[Start], workers: Workers) -> Array | None:
        """Solve what `lay_out` gave. If it `is_stored`, return the play in its stored form."""
        roots = [start.root for start in starts]
        iterations = np.array([start.iterations for start in starts])
        ranges = np.stack([start.ranges[:, tree.boards.hands] for start in starts], axis=1)
        # In any other order, NumPy would add up a root's hands differently alone and together.
        ranges = np.ascontiguousarray(ranges, np.float32)
        #: By seat, whether each root is solved for it alone, against a gadget.
        guarded = np.array([[root.seat == seat for root in roots] for seat in (0, 1)])
        entries, gadget = np.array([root.entry for root in roots]), None
        if guarded.any():
            gifts = self._gifts if self.method.adds_gifts else None
            gadget = make_gadget(
                self.method, self.blueprint, tree, entries, guarded, ranges, gifts, workers
            )
        learner = Learner(tree, self._shares_rows)
        learner.warm_start(self.blueprint, entries, workers)
        for t in range(1, iterations.max() + 1):
            params, goes_on = learner.params(t), t <= iterations
            for seat in (0, 1):
                reach = ranges[1 - seat] * goes_on[:, None]
                if gadget and len(own := np.flatnonzero(guarded[seat] & goes_on)):
                    reach[own] = gadget.reach(own)
                values = tree.learn(seat, reach, params, workers)
                if gadget and len(opposed := np.flatnonzero(guarded[1 - seat] & goes_on)):
                    gadget.learn(opposed, values[opposed], params, t)
        tree.finish()
        if not self.is_stored:
            return None
        seats = list(product(tree.rounds, (0, 1)))
        for tables, seat in seats if self._shares_rows else ():
            round_average(tables, seat, np.full(tables.chance_node_count, 255), workers)
        stored = np.concatenate([part.copy_out() for own in seats for part in stored_parts(*own)])
        self.restore(tree, stored)
        return stored

    def restore(self, tree: SpotTree, stored: Array) -> None:
        """Fill the tables from the result of `solve`."""
        tree.finish()
        for tables in tree.rounds:
            for seat in (0, 1):
                for part in stored_parts(tables, seat):
                    part.copy_in(stored[part.place])
                stored = stored[part.place.stop :]

    @cached_property
    def size(self) -> int:
        """The number of hands times the number of nodes, in the last round of one spot."""
        game = self.blueprint.game
        left = [len(game.deck().cards) - game.board_size(r) for r in range(game.rounds)]
        later = range(self.round + 1, game.rounds)
        boards = prod(comb(left[r - 1], game.board_cards[r]) for r in later)
        entries = game.betting.entry_count(game.rounds - 1) // game.betting.entry_count(self.round)
        return boards * entries * comb(left[self.round], game.hole_cards)

    @property
    def is_stored(self) -> bool:
        """Whether its spots take long enough to solve to be worth keeping on disk."""
        return self.size >= TUNING.least_stored

    @property
    def _shares_rows(self) -> bool:
        return self.size > TUNING.most_unshared and self.round < self.blueprint.game.rounds - 1

    def _iterations(self, exposure: float) -> int:
        """The iterations for a line. `Tuning` explains its exposure."""
        by_row = TUNING.nominal_seconds[BY_RANK if self._shares_rows else BY_HAND]
        each = self.size * by_row + TUNING.nominal_overhead_seconds
        if self.iterations or self.seconds:
            affordable = inf if self.seconds is None else max(1, self.seconds / each)
            return int(min(self.iterations or inf, affordable))
        later = self.blueprint.game.rounds - self.round - 1
        full = TUNING.full_iterations[later]
        if not self._shares_rows:
            return max(full, min(int(TUNING.small_spot_seconds / each), TUNING.most_iterations))
        if exposure < TUNING.least_exposure:
            return 0
        return round(full * sqrt(min(exposure / TUNING.full_exposure[later], 1)))

    @cached_property
    def _gifts(self) -> Array:
        return first_round_gifts(self.blueprint)
