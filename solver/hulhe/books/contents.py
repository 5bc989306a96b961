"""What a book holds, and the policy that reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from hulhe.books.flop import SolvedFlop, flop_rows
from hulhe.books.opening import Opening
from hulhe.cards.symmetry import boards_of, canonical, canonical_keys
from hulhe.game.betting import ACTIONS, Place
from hulhe.game.round_walk import reach_down
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.interrupts import HeldInterrupts
from hulhe.runtime.progress import OnProgress
from hulhe.storage.cache import digest
from hulhe.strategy.policy import Policy
from hulhe.strategy.table import Strategy

#: An action is stored as the square root of its probability over the likeliest action's, times
#: this. That keeps small probabilities, which guard the rare lines.
LEVELS = 31
#: A decision that less than this share of a line's deals gets to uses only every third level.
_RARE_SHARE = 0.01
#: Winnings are stored in whole numbers of this fraction of a big blind.
CHIP_STEP = 1 / 16


class Line(NamedTuple):
    """One way into the flop, on every flop. The tables are arrays, or datasets of an open file."""

    iterations: Array  #: [flop], or 0 where it is not solved
    play: Any  #: uint8 [flop, decision, action, row]
    #: int16 [flop, seat, class] what the flop adds to the winnings of each class of starting hand
    #: that comes this way, in `CHIP_STEP`s; see `Opening.winnings`
    winnings: Any


@dataclass(eq=False)
class Contents:
    """All that a book holds. Flops are the canonical boards, in the order of their keys."""

    opening: Opening
    rows: Any  #: uint16 [flop, hand]
    lines: Mapping[int, Line]  #: by the flop's entry
    provenance: dict[str, Any] = field(default_factory=dict)
    #: The bytes of the file in which the tables lie, if they do.
    image: bytes | None = None

    @classmethod
    def empty(cls, opening: Opening) -> "Contents":
        """A book with no lines."""
        game, symmetric = opening.game, opening.suit_symmetric
        boards = boards_of(canonical_keys(game.deck(symmetric), game.deals(1)), game.board_size(1))
        rows = [np.unique(flop_rows(game, symmetric, b), return_inverse=True)[1] for b in boards]
        return cls(opening, np.array(rows, np.uint16), {})

    def with_room(self, entries: Sequence[int]) -> "Contents":
        """A copy in memory, to which flops on some lines can be added."""
        rows, decisions = np.array(self.rows), len(self.game.betting.rounds[1].decisions)
        lines = {entry: Line(*map(np.array, line)) for entry, line in self.lines.items()}
        for entry in set(entries).difference(lines):
            lines[entry] = Line(
                np.zeros(len(rows), np.uint32),
                np.zeros((len(rows), decisions, len(ACTIONS), int(rows.max()) + 1), np.uint8),
                np.zeros((len(rows), 2, self.opening.action_probs.shape[1]), np.int16),
            )
        return Contents(self.opening, rows, dict(sorted(lines.items())), dict(self.provenance))

    def lacks(self, board: Array, entry: int) -> bool:
        """Whether one of its lines is yet to be solved on a flop."""
        return not self.lines[entry].iterations[self.find(board)[0]]

    def add(self, board: Array, entries: Sequence[int], solved: SolvedFlop, won: Array) -> None:
        """Take those lines of a solved flop that it lacks. `won` is [seat, line, class] chips."""
        flop, counterparts = self.find(board)
        first_hands = np.unique(self.rows[flop, counterparts], return_index=True)[1]
        play = _rounded(self.game, solved.action_probs[:, :, solved.rows[first_hands]])
        steps = np.round(won / (CHIP_STEP * self.game.big_blind)).clip(-(2**15), 2**15 - 1)
        with HeldInterrupts():  # a stopped book is still written
            for i, line in enumerate(self.lines[entry] for entry in entries):
                if not line.iterations[flop]:
                    line.play[flop, ..., : len(first_hands)] = play[i]
                    line.winnings[flop], line.iterations[flop] = steps[:, i], solved.iterations
            self._sort_rows(flop, len(first_hands))
        spent = self.provenance.get("cpu_seconds", 0.0)
        self.provenance["cpu_seconds"] = spent + float(solved.cpu_seconds)

    def _sort_rows(self, flop: int, count: int) -> None:
        """Put rows that play alike side by side, which packs a fifth smaller."""
        from scipy.cluster import hierarchy  # slow, and a player has no need of it

        tables = [line.play[flop, ..., :count] for line in self.lines.values()]
        if count > 1:
            by_row = np.reshape(tables, (-1, count)).T
            order = hierarchy.leaves_list(hierarchy.linkage(by_row, "average"))
            self.rows[flop] = np.argsort(order)[self.rows[flop]]
            for table in tables:
                table[:] = table[..., order]

    @property
    def game(self) -> Game:
        """The rules."""
        return self.opening.game

    @cached_property
    def digest(self) -> str:
        """A name for how it plays."""
        if self.image:
            return digest(np.frombuffer(self.image, np.uint8))
        tables = [table for line in self.lines.values() for table in (line.iterations, line.play)]
        return digest(repr(list(self.lines)), self.opening.action_probs, self.rows, *tables)

    def find(self, board: Array) -> tuple[int, Array]:
        """A board's flop, and each hand's counterpart on it."""
        deck, deals = self.game.deck(self.opening.suit_symmetric), self.game.deals(1)
        (key,), (permutation,) = canonical(deck, board[None], deals)
        return int(np.searchsorted(canonical_keys(deck, deals), key)), deck.hand_maps[permutation]

    def winnings(self, boards: Array) -> dict[int, Array]:
        """By entry, the [board, seat, class] chips of each line that has all of its flops."""
        flops, step = [self.find(board)[0] for board in boards], CHIP_STEP * self.game.big_blind
        return {
            entry: step * np.array(line.winnings)[flops]
            for entry, line in self.lines.items()
            if line.iterations.all()
        }

    def action_probs(self, flop: int, entry: int) -> Array | None:
        """[decision, hand, action] probabilities, or None if it lacks that flop or that line."""
        line = self.lines.get(entry)
        if line is None or not line.iterations[flop]:
            return None
        weights, rows = np.square(line.play[flop], dtype=float).swapaxes(1, 2), self.rows[flop]
        if rows.max() < weights.shape[1]:
            weights = weights[:, rows] * self.game.betting.rounds[1].legal[:, None]
            if (totals := weights.sum(axis=2, keepdims=True)).all():
                return np.asarray(weights / totals)
        raise HulheError(f"The book has no play for some hands on flop {flop}. It is damaged.")


def _rounded(game: Game, action_probs: Array) -> Array:
    """[line, decision, action, row] levels, from [line, decision, row, action] probabilities."""
    rules, by_decision = game.betting.rounds[1], action_probs.swapaxes(0, 1)
    first, second = (reach_down(rules, seat, np.ones((1, 1)), by_decision) for seat in (0, 1))
    shares = np.broadcast_arrays(
        *(first[at].mean(1) * second[at].mean(1) for at in rules.decisions)
    )
    levels = LEVELS * np.sqrt(by_decision / by_decision.max(axis=3, keepdims=True))
    is_coarse = (np.array(shares) < _RARE_SHARE)[..., None, None] & (levels > 4)
    rounded = np.where(is_coarse, LEVELS - 3 * np.round((LEVELS - levels) / 3), np.round(levels))
    return np.transpose(rounded, (1, 0, 3, 2))


class BookPolicy(Policy):
    """Plays the first two rounds by a book. A strategy plays what the book lacks."""

    def __init__(self, contents: Contents, strategy: Strategy) -> None:
        self.contents, self.strategy = contents, strategy
        self.name, self.game = strategy.name, strategy.game
        self.suit_symmetric = contents.opening.suit_symmetric and strategy.suit_symmetric
        self._flop_probs = lru_cache(maxsize=8)(contents.action_probs)

    def __reduce__(self) -> tuple[object, ...]:
        return BookPolicy, (self.contents, self.strategy)

    def hand_probs(
        self, board: Array, places: Sequence[Place], hands: Array | None = None
    ) -> Array:
        if places[0].round != 1:
            player = self.strategy if places[0].round else self.contents.opening
            return player.hand_probs(board, places, hands)
        flop, counterparts = self.contents.find(board)
        held = counterparts if hands is None else counterparts[hands]
        action_probs = np.empty((len(places), len(held), len(ACTIONS)))
        for row, place in enumerate(places):
            solved = self._flop_probs(flop, place.entry)
            if solved is None:
                action_probs[row] = self.strategy.hand_probs(board, [place], hands)[0]
            else:
                action_probs[row] = solved[place.decision, held]
        return action_probs

    def prepare_on(self, workers: Workers, progress: OnProgress) -> None:
        self.strategy.prepare_on(workers, progress)

    def table_through(self, round_: int) -> Strategy | None:
        return None if round_ else self._with_opening

    @cached_property
    def _with_opening(self) -> Strategy | None:
        opening, buckets = self.contents.opening, self.strategy.buckets
        if buckets.rounds[0] or buckets.symmetric != opening.suit_symmetric:
            return None
        return self.strategy.with_tables({0: opening.action_probs[None].astype(np.float32)})
