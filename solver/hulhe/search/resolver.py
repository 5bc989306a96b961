"""A player who follows a blueprint, and solves the last rounds again as they come."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from hulhe.cards.symmetry import boards_of, canonical
from hulhe.engine.spot.tree import SpotTree
from hulhe.game.betting import ACTIONS, Place
from hulhe.parallel.workers import Workers, default_threads, thread_count
from hulhe.response.flop_jobs import FlopJobs, SearchingPolicy
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import one_of, positive_number, whole_number
from hulhe.runtime.progress import OnProgress
from hulhe.search.best_response import search_jobs
from hulhe.search.cache import SpotCache
from hulhe.search.search import METHODS, Search
from hulhe.strategy.loading import StrategyLike, load
from hulhe.strategy.table import Strategy

#: The play of `search-flop` before the flop, which `scripts/experiments/improve_preflop.py` writes.
#: It has a line for each decision and each of the blueprint's buckets: their names, then the play.
PREFLOP_FILE = Path(__file__).with_name("preflop.csv")

#: For estimates of time: what any solve takes, what each hand in each last-round node adds to that,
#: and what it takes to read one decision from a solved spot.
_SECONDS_A_SOLVE, _SECONDS_A_HAND, _SECONDS_TO_READ = 0.02, 1.5e-7, 1e-4


class Resolver(SearchingPolicy):
    """Plays as a blueprint does, but solves the last rounds again when it gets to them.

    Its play depends on the public state and its settings alone: never on the clock, the threads,
    its cache or the hand that it is asked about. It is a `Policy`, so every tool takes it. A spot
    is solved when it is first asked about.

    Args:
        blueprint: The strategy that plays the earlier rounds, and gives the ranges.
        rounds: How many of the last rounds to solve: in hold'em, 2 is from the turn on.
        method: "gadget", "reach", "estimate", "unsafe" or "hybrid". Only the first two bound what
            any opposing hand can gain. The named players use "hybrid".
        seconds: The work for a spot, as the time that it takes one core of a typical laptop.
        iterations: The most iterations for a spot. With neither this nor `seconds`, the work suits
            the size of the spot, and is less on rare lines.
        threads: How many to solve with. The default is the `threads` of the match or measure that
            it is in, or else all cores.

    Attributes:
        name: What matches and reports call it.
        game: The rules.

    Raises:
        HulheError: If the blueprint cannot be loaded, or a setting is out of range.
    """

    def __init__(
        self,
        blueprint: StrategyLike,
        *,
        rounds: int = 1,
        method: str = "gadget",
        seconds: float | None = None,
        iterations: int | None = None,
        threads: int | None = None,
    ) -> None:
        self._blueprint = table = load(blueprint)
        self.game, self.suit_symmetric = table.game, table.buckets.symmetric
        self.name = f"{table.name}, re-solved"
        self._search = Search(
            table,
            self.game.rounds - whole_number("rounds", rounds, 1, self.game.rounds - 1),
            METHODS[one_of("method", method, tuple(METHODS))],
            None if iterations is None else whole_number("iterations", iterations, 1),
            None if seconds is None else positive_number("seconds", seconds),
        )
        self._threads = None if threads is None else thread_count(threads)
        self._cache = SpotCache(self._search, self._threads)

    def __repr__(self) -> str:
        return f"<Resolver {self.name!r}, from {self.game.round_name(self._search.round)} on>"

    def hand_probs(
        self, board: Array, places: Sequence[Place], hands: Array | None = None
    ) -> Array:
        game, round_ = self.game, self._search.round
        if places[0].round < round_:
            return self._blueprint.hand_probs(board, places, hands)
        deck, size = game.deck(self.suit_symmetric), game.board_size(round_)
        hands = np.arange(len(deck.hands)) if hands is None else hands
        key, (permutation,) = canonical(deck, board[None, :size], game.deals(round_))
        root, cards = boards_of(key, size)[0], deck.card_maps[permutation, board].tolist()
        ways = game.betting.entry_count(places[0].round) // game.betting.entry_count(round_)
        by_spot: dict[tuple[int, int], list[int]] = {}
        for row, place in enumerate(places):
            by_spot.setdefault((place.entry // ways, place.seat), []).append(row)
        action_probs = np.empty((len(places), len(hands), len(ACTIONS)))
        for (entry, seat), rows in by_spot.items():
            with default_threads(self._threads):
                tree = self._cache.solved(root, entry, seat)
            own = [places[row] for row in rows]
            if tree is None:
                action_probs[rows] = self._blueprint.hand_probs(board, own, hands)
                continue
            tables = tree.rounds[places[0].round - round_]
            located = tree.boards.find(tables.depth, cards)
            assert located
            held = located[1][tree.boards.place_of[deck.hand_maps[permutation, hands]]]
            for row, place in zip(rows, own, strict=True):
                node = located[0] * tables.entries + place.entry % ways
                decision = tables.betting.decisions[place.decision]
                action_probs[row] = tables.action_probs(node, decision)[held]
        action_probs[:, ~deck.live(board)[hands]] = [action == "c" for action in ACTIONS]
        return action_probs

    @property
    def first_solved_round(self) -> int:
        """The round, counted from 0, at whose start it solves a spot."""
        return self._search.round

    @property
    def solves_for_ranges(self) -> bool:
        """Whether its solves expect a range of the opponent. A safe gadget expects none."""
        return self._search.method.gadget_below < 1

    def plain_spot(self, board: Array, entry: int) -> tuple[SpotTree, Array]:
        """A spot on a canonical board, solved for both seats, and its [seat, hand] ranges.

        On a common line it is the spot that the player plays by.
        """
        with default_threads(self._threads):
            return self._cache.plain(board, entry)

    def prepare_on(self, workers: Workers, progress: OnProgress) -> None:
        self._blueprint.prepare_on(workers, progress)

    def table_through(self, round_: int) -> Strategy | None:
        return self._blueprint if round_ < self._search.round else None

    def seconds(self, round_: int, entries: float, hands: float | None = None) -> float:
        search = self._search
        if round_ < search.round:
            return 0.0
        solve = search.seconds or _SECONDS_A_SOLVE + _SECONDS_A_HAND * search.size
        reading = len(self.game.betting.rounds[round_].decisions) * _SECONDS_TO_READ
        return entries * (reading + solve * (round_ == search.round))

    def flop_jobs(self, workers: Workers, progress: OnProgress) -> FlopJobs:
        return search_jobs(self._search, self.name, workers, progress)

    @property
    def digest(self) -> str:  # type: ignore[override]
        """A name for how it plays."""
        return self._search.digest


class SearchTurn(Resolver):
    """Follows the shipped blueprint, and solves from the turn on."""

    def __init__(self) -> None:
        super().__init__(_blueprint(), rounds=2, method="hybrid")
        self.name = "search-turn"


class SearchFlop(Resolver):
    """Solves from the flop on.

    It has a table of its own before the flop, because the blueprint's play there allows for
    mistakes after the flop that a search does not make.
    """

    def __init__(self) -> None:
        preflop = np.loadtxt(PREFLOP_FILE, delimiter=",", skiprows=1, usecols=(2, 3, 4))
        super().__init__(with_preflop(_blueprint(), preflop), rounds=3, method="hybrid")
        self.name = "search-flop"


def with_preflop(strategy: Strategy, action_probs: Array) -> Strategy:
    """The same strategy, but with [decision and bucket, action] play in its first round."""
    own = (action_probs / action_probs.sum(axis=-1, keepdims=True)).astype(np.float32)
    return strategy.with_tables({0: own.reshape(1, -1, strategy.buckets.counts[0], len(ACTIONS))})


@cache
def _blueprint() -> Strategy:
    return load("blueprint")
