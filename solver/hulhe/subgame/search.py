"""Solving the spots that a blueprint leads to, for play.

The result depends on the blueprint, the settings and the public state alone. Spots on one board can
be solved together, which fills the lanes, and each comes out as it would by itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb, inf, prod, sqrt
from typing import NamedTuple

import numpy as np

from hulhe.cards.symmetry import stabilisers
from hulhe.engine.spot.boards import SpotBoards
from hulhe.engine.spot.filling import stored_parts
from hulhe.engine.spot.sweeps import met
from hulhe.engine.spot.tables import BY_HAND, BY_RANK
from hulhe.engine.spot.tree import SpotTree
from hulhe.game.betting import Place
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.memory import require_memory
from hulhe.storage.cache import digest
from hulhe.strategy.ranges import assumed_by, ranges_at
from hulhe.strategy.table import Strategy
from hulhe.subgame.gadget import Gadget, LogitGadget
from hulhe.subgame.gifts import first_round_gifts
from hulhe.subgame.learner import Learner, follow_strategy
from hulhe.subgame.straying import with_stand_ins, with_strays

#: Part of every cache key: raise it whenever a spot would come out differently.
_PLAY_VERSION = "3"

#: A spot with more hands by nodes than this in its last round shares rows there, and is lazy.
_MOST_UNSHARED = 20_000
#: What a hand in a node takes in an iteration on one core of a laptop, by hand and by rank.
_NOMINAL_SECONDS = (5e-8, 4e-9)
#: By default a spot gets this much work, within these iterations. The least is by rounds left.
_USUAL_SECONDS, _MOST_ITERATIONS, _LEAST_ITERATIONS = 0.05, 300, (100, 60, 80)
#: By rounds left, a line at least this exposed gets all of those. The error falls as one over the
#: iterations, so a rarer line gets them by the root of its exposure.
_FULL_EXPOSURE = (0.2, 0.2, 0.45)
#: On a line that is less exposed than this, the blueprint plays on.
_LEAST_EXPOSURE = 0.01
#: The share of hands with which an opponent is taken to stray into any line.
_STRAY_SHARE = 0.02
#: A logit gadget takes each opposing hand to try any action after the first round this often.
_TREMBLE = 0.012


class Method(NamedTuple):
    """A way to solve a spot in play (Brown and Sandholm 2017)."""

    #: There is a gadget where a smaller share of either seat's hands than this is expected.
    gadget_below: float
    responds: bool = True  #: whether the gadget pays a best response's values, or the blueprint's
    adds_gifts: bool = False  #: whether it adds what the opponent gave up in the first round
    temperature: float = 0.0  #: if above 0, the gadget is a logit one, with this share of the pot
    floor: float = 1e-4  #: is added to every hand's weight, where the likeliest has 1


METHODS = {
    "gadget": Method(inf),
    "reach": Method(inf, adds_gifts=True),
    "estimate": Method(inf, responds=False),
    "unsafe": Method(0, floor=0.002),
    # A range says little on a line that the blueprint seldom takes: most who come have strayed.
    "hybrid": Method(0.05, temperature=0.02, floor=0.002),
}


class Root(NamedTuple):
    """One spot to solve. Without a gadget, one solve serves both seats, and `seat` is None."""

    entry: int
    seat: int | None


class Start(NamedTuple):
    """A root, before it is solved."""

    root: Root
    ranges: Array  #: [seat, the deck's hand]
    iterations: int  #: 0 if it is not worth solving, and the blueprint plays it


@dataclass(frozen=True)
class Search:
    """Solves from the start of `round`. With no `iterations` or `seconds`, rare lines get less."""

    blueprint: Strategy
    round: int
    method: Method
    iterations: int | None = None
    seconds: float | None = None  #: counted as work, at a nominal speed

    @cached_property
    def digest(self) -> str:
        """A name for how it plays."""
        settings = (self.round, tuple(self.method), self.iterations, self.seconds)
        return digest(_PLAY_VERSION, self.blueprint.digest, repr(settings))

    def starts(self, board: Array, entry: int) -> list[Start]:
        """By seat, what must be solved for it to play a canonical board after an entry."""
        betting, live = self.blueprint.game.betting, self.blueprint.game.deck().live(board)
        place = Place(self.round, entry, 0, betting.rounds[self.round].first_seat)
        reached = ranges_at(self.blueprint, board.tolist(), place)
        shares = [
            0.0 if assumed_by(betting, reached, seat) else reached.ranges[seat, live].mean()
            for seat in (0, 1)
        ]
        ranges = self._scaled(reached.ranges) * live
        exposure = [shares[seat] * np.sqrt(shares[1 - seat] + _STRAY_SHARE) for seat in (0, 1)]
        if min(shares) >= self.method.gadget_below:
            return [Start(Root(entry, None), ranges, self._iterations(max(exposure)))] * 2
        expected = ranges
        if self.method.temperature:
            strayed = ranges_at(self._strayer, board.tolist(), place, _TREMBLE)
            expected = self._scaled(strayed.ranges) * live
        return [
            Start(
                Root(entry, seat),
                np.where(np.arange(2)[:, None] == seat, ranges, expected),
                self._iterations(exposure[seat]),
            )
            for seat in (0, 1)
        ]

    def lay_out(self, board: Array, starts: Sequence[Start]) -> SpotTree:
        """A tree with empty tables, and a root for each of some starts."""
        game, deck = self.blueprint.game, self.blueprint.game.deck(self.blueprint.buckets.symmetric)
        kept = np.flatnonzero(stabilisers(deck, board[None], game.deals(self.round))[0])
        boards = SpotBoards(game, self.round, board, np.ones(len(deck.hands), bool), kept)
        stakes = np.array(game.betting.stakes(self.round), float)
        tree = SpotTree(boards, stakes[[start.root.entry for start in starts]])
        if self._shares_rows:
            tree.rounds[-1].kinds[:] = BY_RANK
        require_memory(tree.bytes, "Searching from this round", "Search fewer rounds.")
        tree.allocate()
        return tree

    def solve(self, tree: SpotTree, starts: Sequence[Start], workers: Workers) -> Array:
        """Solve what `lay_out` gave. Return the play in its stored form."""
        roots = [start.root for start in starts]
        iterations = np.array([start.iterations for start in starts])
        ranges = np.stack([start.ranges[:, tree.boards.hands] for start in starts], axis=1)
        #: By seat, whether each root is solved for it alone, against a gadget.
        guarded = np.array([[root.seat == seat for root in roots] for seat in (0, 1)])
        gadget = self._gadget(tree, roots, guarded, ranges, workers) if guarded.any() else None
        learner = Learner(tree, self._shares_rows)
        learner.warm_start(self._filled_in, np.array([root.entry for root in roots]), workers)
        for t in range(1, iterations.max() + 1):
            learning, goes_on = learner.learning(t), t <= iterations
            for seat in (0, 1):
                reach = ranges[1 - seat]
                if gadget:
                    reach = np.where(guarded[seat, :, None], gadget.reach, reach)
                values = tree.learn(seat, reach * goes_on[:, None], learning, workers)
                if gadget:
                    opposed = np.flatnonzero(guarded[1 - seat] & goes_on)
                    gadget.learn(opposed, values[opposed], learning, t)
        tree.finish()
        parts = [part for own in tree.rounds for seat in (0, 1) for part in stored_parts(own, seat)]
        levels = [
            np.full(own.stem_count, 255) if self._shares_rows else None for own in tree.rounds
        ]
        stored = np.concatenate([part.copy_out(levels[part.tables.depth]) for part in parts])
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
        """Hands by nodes, in the last round of one spot."""
        game = self.blueprint.game
        left = [len(game.deck().cards) - game.board_size(r) for r in range(game.rounds)]
        later = range(self.round + 1, game.rounds)
        boards = prod(comb(left[r - 1], game.board_cards[r]) for r in later)
        entries = game.betting.entry_count(game.rounds - 1) // game.betting.entry_count(self.round)
        return boards * entries * comb(left[self.round], game.hole_cards)

    @property
    def _shares_rows(self) -> bool:
        return self.size > _MOST_UNSHARED and self.round < self.blueprint.game.rounds - 1

    def _iterations(self, exposure: float) -> int:
        """`exposure` is how often the player gets to a line, given that an opponent may want to."""
        each = self.size * _NOMINAL_SECONDS[BY_RANK if self._shares_rows else BY_HAND] + 3e-4
        if self.iterations or self.seconds:
            affordable = inf if self.seconds is None else max(1, self.seconds / each)
            return int(min(self.iterations or inf, affordable))
        later = self.blueprint.game.rounds - self.round - 1
        least = _LEAST_ITERATIONS[later]
        if not self._shares_rows:
            return max(least, min(int(_USUAL_SECONDS / each), _MOST_ITERATIONS))
        if exposure < _LEAST_EXPOSURE:
            return 0
        return round(least * sqrt(min(exposure / _FULL_EXPOSURE[later], 1)))

    def _gadget(
        self, tree: SpotTree, roots: list[Root], guarded: Array, ranges: Array, workers: Workers
    ) -> Gadget | LogitGadget:
        follow_strategy(tree, self.blueprint, np.array([r.entry for r in roots]), None, workers)
        instead, expected, own_range = np.zeros((3, *ranges.shape[1:]))
        responds_from = [0 if self.method.responds else len(tree.rounds)]
        for seat, own in enumerate(guarded):
            values = tree.values(1 - seat, ranges[seat] * own[:, None], responds_from, workers)
            instead[own], own_range[own] = next(values)[own], ranges[seat, own]
            expected[own] = ranges[1 - seat, own]
        hands, betting = tree.boards.hands, self.blueprint.game.betting
        faced = np.array([met(tree.boards.deck.card_pairs[hands], reach) for reach in own_range])
        for seat, i in np.argwhere(guarded & self.method.adds_gifts):
            entry = roots[i].entry * betting.entry_count(1) // betting.entry_count(self.round)
            instead[i] += self._gifts[1 - seat, entry, hands] * faced[i]
        for tables in tree.rounds:
            for pool in tables.pools.values():
                for average in pool.average:
                    average.fill(0)
        if not self.method.temperature:
            return Gadget(instead, expected)
        pots = 2 * (tree.stakes + max(self.blueprint.game.raise_sizes))  # with one more bet called
        unit = self.method.temperature * pots[:, None] * faced
        return LogitGadget(instead, expected, unit.clip(1e-30))

    def _scaled(self, ranges: Array) -> Array:
        return np.asarray(
            ranges / ranges.max(axis=1, keepdims=True).clip(1e-30) + self.method.floor
        )

    @cached_property
    def _filled_in(self) -> Strategy:
        return with_stand_ins(self.blueprint)

    @cached_property
    def _strayer(self) -> Strategy:
        return with_strays(self._filled_in, self.method.gadget_below)

    @cached_property
    def _gifts(self) -> Array:
        return first_round_gifts(self.blueprint)
