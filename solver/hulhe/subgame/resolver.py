"""A player who follows a blueprint, and solves the last rounds again as they come."""

from collections.abc import Sequence

import numpy as np

from hulhe.cards.deck import one_board
from hulhe.cards.symmetry import boards_of, canonical
from hulhe.game.betting import ACTION_NAMES, Place
from hulhe.parallel.workers import Workers, default_threads, thread_count
from hulhe.response.walk import Walk
from hulhe.runtime.arguments import as_texts
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import one_of, positive_number, whole_number
from hulhe.runtime.progress import OnProgress
from hulhe.strategy.loading import StrategyLike, load
from hulhe.strategy.query import read_hand, read_spot
from hulhe.subgame.measuring import search_walk
from hulhe.subgame.search import METHODS, Search
from hulhe.subgame.spot_cache import SpotCache


class Resolver:
    """Plays as a blueprint does, but solves the last rounds again when it gets to them.

    Its play depends on the public state and its settings alone: never on the clock, the threads,
    its cache or the hand that it is asked about. It can play in matches, and be measured by
    `hulhe.exploitability`.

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
        self.name = self.__name__ = f"{table.name}, re-solved"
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

    def ask(self, hand: str, board: str = "", history: str = "") -> dict[str, float]:
        """How it plays one decision. The spot is solved when it is first asked about.

        Args:
            hand: The hole cards of the player to act, such as "AhKh".
            board: The cards so far, in dealing order.
            history: The betting so far, such as "rc/c".

        Returns:
            The probabilities of `fold`, `call` and `raise`.

        Raises:
            HulheError: If the cards or the history are not legal.
        """
        cards, place = read_spot(self.game, board, history)
        held = read_hand(self.game, hand, cards)
        if (action_probs := self._searched(cards, place)) is None:
            return self._blueprint.ask(hand, board, history)
        return dict(zip(ACTION_NAMES, action_probs[held].tolist(), strict=True))

    __call__ = ask

    def ask_board(
        self, board: str, hands: Sequence[str], histories: Sequence[str]
    ) -> tuple[Array, Array]:
        """How it plays many decisions on one board.

        Args:
            board: The cards so far, in dealing order.
            hands: Hole cards that the board leaves possible.
            histories: Decisions in the board's round.

        Returns:
            [history, group, action] probabilities of fold, call and raise, and each hand's group.

        Raises:
            HulheError: If the cards or the histories are not legal.
        """
        hands, histories = as_texts("hands", hands), as_texts("histories", histories)
        table, groups = self._blueprint.ask_board(board, hands, histories)
        spots = [read_spot(self.game, board, history) for history in histories]
        if spots[0][1].round < self._search.round:
            return table, groups
        held, table = [read_hand(self.game, hand, spots[0][0]) for hand in hands], table[:, groups]
        for rows, spot in zip(table, spots, strict=True):
            if (action_probs := self._searched(*spot)) is not None:
                rows[:] = action_probs[held]
        return table, np.arange(len(hands))

    def _best_response_walk(self, workers: Workers, progress: OnProgress) -> Walk:
        """How `hulhe.exploitability` measures it, with the spots of a board solved together."""
        return search_walk(self._search, self.name, workers, progress)

    def _searched(self, cards: list[int], place: Place) -> Array | None:
        """[the deck's hand, action] probabilities, or None where the blueprint plays."""
        game, round_ = self.game, self._search.round
        if place.round < round_:
            return None
        deck, size = game.deck(self.suit_symmetric), game.board_size(round_)
        key, (permutation,) = canonical(deck, one_board(cards[:size]), game.deals(round_))
        ways = game.betting.entry_count(place.round) // game.betting.entry_count(round_)
        entry, later = divmod(place.entry, ways)
        with default_threads(self._threads):
            tree = self._cache.solved(boards_of(key, size)[0], entry, place.seat)
        if tree is None:
            return None
        boards, tables = tree.boards, tree.rounds[place.round - round_]
        located = boards.find(tables.depth, deck.card_maps[permutation, cards].tolist())
        assert located
        decision = tables.betting.decisions[place.decision]
        action_probs = tables.action_probs(located[0] * tables.entries + later, decision)
        return np.asarray(action_probs[located[1][boards.place_of[deck.hand_maps[permutation]]]])
