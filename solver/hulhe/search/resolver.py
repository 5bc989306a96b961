"""A player who follows a blueprint, and solves the last rounds again as they come."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from hulhe.books.contents import Contents
from hulhe.books.file import read_book
from hulhe.cards.symmetry import boards_of, canonical
from hulhe.engine.spot.tree import SpotTree
from hulhe.game.betting import ACTIONS, Place
from hulhe.parallel.workers import Workers, default_threads, thread_count
from hulhe.response.flop_jobs import FlopJobs, SearchingPolicy
from hulhe.runtime.arguments import as_path
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, one_of, positive_number, whole_number
from hulhe.runtime.progress import OnProgress
from hulhe.search.best_response import search_jobs
from hulhe.search.cache import SpotCache
from hulhe.search.search import METHODS, Search
from hulhe.storage.files import PathLike
from hulhe.strategy.loading import StrategyLike, load
from hulhe.strategy.table import Strategy

if TYPE_CHECKING:
    from hulhe.search.book import Book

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
        book: A `Book`, or its file. It plays the first two rounds in the blueprint's place, and
            they are then never solved in play.
        rounds: How many of the last rounds to solve: in hold'em, 2 is from the turn on. The
            default is 1, or with a book all that follow it.
        method: "gadget", "reach", "estimate", "unsafe" or "hybrid". Only the first two bound what
            any opposing hand can gain. The default is "gadget", or with a book "hybrid", which the
            named players use.
        seconds: The work for a spot, as the time that it takes one core of a typical laptop.
        iterations: The most iterations for a spot. With neither this nor `seconds`, the work suits
            the size of the spot, and is less on rare lines.
        threads: How many to solve with. The default is the `threads` of the match or measure that
            it is in, or else all cores.

    Attributes:
        name: What matches and reports call it.
        game: The rules.

    Raises:
        HulheError: If the blueprint or the book cannot be loaded, their games differ, or a setting
            is out of range.
    """

    def __init__(
        self,
        blueprint: StrategyLike,
        *,
        book: "Book | PathLike | Contents | None" = None,
        rounds: int | None = None,
        method: str | None = None,
        seconds: float | None = None,
        iterations: int | None = None,
        threads: int | None = None,
    ) -> None:
        self._blueprint = table = load(blueprint)
        self.name, self.game = f"{table.name}, re-solved", table.game
        contents = None if book is None else _contents_of(book, table)
        usual = "hybrid" if contents else "gadget"
        method = one_of("method", usual if method is None else method, tuple(METHODS))
        if contents and METHODS[method].adds_gifts:
            raise HulheError(
                f"The method {method} needs the blueprint's own first round: not a book."
            )
        most = self.game.rounds - 1
        solved = whole_number(
            "rounds", (most if contents else 1) if rounds is None else rounds, 1, most
        )
        self._search = Search(
            table,
            max(self.game.rounds - solved, 2 if contents else 1),
            METHODS[method],
            None if iterations is None else whole_number("iterations", iterations, 1),
            None if seconds is None else positive_number("seconds", seconds),
            contents,
        )
        self.suit_symmetric = self._search.earlier.suit_symmetric
        self._threads = None if threads is None else thread_count(threads)
        self._cache = SpotCache(self._search, self._threads)

    def __repr__(self) -> str:
        return f"<Resolver {self.name!r}, from {self.game.round_name(self._search.round)} on>"

    def hand_probs(
        self, board: Array, places: Sequence[Place], hands: Array | None = None
    ) -> Array:
        game, round_ = self.game, self._search.round
        if places[0].round < round_:
            return self._search.earlier.hand_probs(board, places, hands)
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
        return self._search.earlier.table_through(round_) if round_ < self._search.round else None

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


def _contents_of(book: "Book | PathLike | Contents", blueprint: Strategy) -> Contents:
    held = book._search.book if isinstance(book, Resolver) else book
    contents = held if isinstance(held, Contents) else read_book(as_path("book", book))
    if contents.game != blueprint.game:
        raise HulheError(
            f"The book is for {contents.game.name}, and {blueprint.name} is for other rules. "
            "Build a book for it with `hulhe book`."
        )
    return contents


class SearchTurn(Resolver):
    """Follows the shipped blueprint, and solves from the turn on."""

    def __init__(self) -> None:
        super().__init__(shipped_blueprint(), rounds=2, method="hybrid")
        self.name = "search-turn"


@cache
def shipped_blueprint() -> Strategy:
    """One copy, for all the players who stand on it."""
    return load("blueprint")
