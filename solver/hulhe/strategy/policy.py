"""What every player whose probabilities are known can be asked, and how long that takes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from hulhe.cards.deck import one_board
from hulhe.cards.symmetry import count_orbits
from hulhe.game.betting import ACTION_NAMES, ACTIONS, Place
from hulhe.game.bot import Reply, View
from hulhe.game.rules import Game
from hulhe.parallel.workers import Workers
from hulhe.runtime.arguments import as_instance, as_texts
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress
from hulhe.strategy.query import read_decisions, read_hand, read_spot

if TYPE_CHECKING:
    from hulhe.strategy.table import Strategy

#: A job is refused if asking the policy would take more CPU time than this.
MOST_SECONDS = 3600

_UNITS = {"years": 365 * 86400, "days": 86400, "hours": 3600, "minutes": 60}


class Policy:
    """A player whose probabilities are known. Every tool takes every policy.

    A `Strategy` is one, and so is a `Resolver`. `hulhe.load` makes one from a name, a function, or
    a bot. To write your own, define `ask` or `ask_board` in a class. It need not inherit from this.

    Attributes:
        name: What results call it.
        game: The rules that it plays by.
    """

    # A new kind of policy inside hulhe needs only `hand_probs`, on which the other methods stand.

    name: str
    game: Game
    #: Whether it plays alike with hands and boards that differ only in their suits' names.
    suit_symmetric = False
    #: A name for how it plays, under which work may be cached; None if it has none.
    digest: str | None = None
    #: Whether `board_table` is quick.
    answers_boards = False
    #: A sentence that says how to make it faster, for when a job is refused.
    remedy = ""

    def ask(self, hand: str, board: str = "", history: str = "") -> dict[str, float]:
        """The probabilities of `fold`, `call` and `raise` for the player who is to act.

        Args:
            hand: That player's cards, such as "AhKh".
            board: The board's cards in dealing order, such as "2c7dJs".
            history: The betting so far in ACPC letters, such as "rc/c".

        Returns:
            A probability for each of the three names. That of an illegal action is 0.

        Raises:
            HulheError: If the cards or the betting cannot occur in the game, or nobody is to act.

        >>> import hulhe
        >>> hulhe.load("call-or-raise").ask("AhKh", "2c7dJs", "rc/c")
        {'fold': 0.0, 'call': 0.5, 'raise': 0.5}
        """
        cards, place = read_spot(self.game, board, history)
        held = np.array([read_hand(self.game, hand, cards)])
        return by_name(self.hand_probs(one_board(cards)[0], [place], held)[0, 0])

    def ask_all(self, board: str = "", history: str = "") -> dict[str, dict[str, float]]:
        """Ask about every hand that the board leaves possible.

        Args:
            board: The board's cards in dealing order.
            history: The betting so far in ACPC letters.

        Returns:
            What `ask` gives, by the hands' names, such as "AhKh".

        Raises:
            HulheError: If the board or the betting cannot occur in the game, or nobody is to act.
        """
        cards, place = read_spot(self.game, board, history)
        deck, dealt = self.game.deck(), one_board(cards)[0]
        action_probs, hands = self.hand_probs(dealt, [place])[0], np.flatnonzero(deck.live(dealt))
        return {deck.hand_name(hand): by_name(action_probs[hand]) for hand in hands[::-1]}

    def ask_board(
        self, board: str, hands: Sequence[str], histories: Sequence[str]
    ) -> tuple[Array, Array]:
        """Ask about many decisions on one board at once.

        `hulhe.exploitability` takes functions of this form, so it is easy to wrap and to alter.

        Args:
            board: The board's cards in dealing order.
            hands: A list of hands that the board leaves possible.
            histories: A list of betting histories, all in the board's round.

        Returns:
            Probabilities of fold, call and raise, of shape [history, group, 3], and each hand's
            group. Hands that play alike share a group.

        Raises:
            HulheError: If a hand, the board or a history cannot occur, or the rounds differ.
        """
        spots = [read_spot(self.game, board, one) for one in as_texts("histories", histories)]
        if len({place.round for _, place in spots}) != 1:
            raise HulheError("Give one or more histories, all in the same round.")
        cards, places = spots[0][0], [place for _, place in spots]
        held = np.array([read_hand(self.game, one, cards) for one in as_texts("hands", hands)], int)
        return self.hand_probs(one_board(cards)[0], places, held), np.arange(len(held))

    def ask_many(
        self, hands: Sequence[str], boards: Sequence[str], histories: Sequence[str]
    ) -> Array:
        """Ask about many decisions, on any boards and in any rounds.

        Args:
            hands: For each decision, the cards of the player to act.
            boards: For each, the board's cards in dealing order.
            histories: For each, the betting so far in ACPC letters.

        Returns:
            Probabilities of fold, call and raise, of shape [decision, 3].

        Raises:
            HulheError: If the lists differ in length, or `ask` would refuse one of the decisions.

        >>> import hulhe
        >>> hulhe.load("always-raise", "kuhn").ask_many(["As", "Qs"], ["", ""], ["", "r"]).tolist()
        [[0.0, 0.0, 1.0], [0.0, 1.0, 0.0]]
        """
        asked = read_decisions(self.game, hands, boards, histories)
        action_probs = np.empty((len(asked.hands), len(ACTIONS)))
        for r in np.unique(asked.rounds).tolist():
            rows = np.flatnonzero(asked.rounds == r)
            shown = asked.boards[rows, : self.game.board_size(r)]
            action_probs[rows] = self.decision_probs(
                r, shown, asked.entries[rows], asked.decisions[rows], asked.hands[rows]
            )
        return action_probs

    def act(self, view: View) -> Reply:
        """Play as a `Bot` does.

        Args:
            view: All that this seat may know.

        Returns:
            What `ask` gives for that decision.
        """
        return self.ask(as_instance("view", view, View).hand, view.board, view.history)

    def hand_probs(
        self, board: Array, places: Sequence[Place], hands: Array | None = None
    ) -> Array:
        """[place, hand, action] probabilities in one round, for some hands or the whole deck's.

        A hand that the board blocks gets some legal play.
        """
        raise NotImplementedError

    def board_table(self, round_: int, board: Array) -> tuple[Array, Array]:
        """A whole round's [entry, decision, group, action] probabilities, and each hand's group."""
        rules, entries = self.game.betting.rounds[round_], self.game.betting.entry_count(round_)
        places = _places(self.game, round_, range(entries), range(len(rules.decisions)))
        table = self.hand_probs(board, places)
        return table.reshape(entries, -1, *table.shape[1:]), np.arange(table.shape[1])

    def seat_probs(
        self, round_: int, board: Array, entries: Array, seat: int, wanted: Array
    ) -> Array:
        """[decision, entry, hand, action] probabilities of one seat, where they are `wanted`.

        That is an [entry, hand] mask. The rest may be 0, as are the other seat's decisions.
        """
        own = np.flatnonzero(decides := self.game.betting.rounds[round_].decides(seat))
        rows, hands = np.flatnonzero(wanted.any(axis=1)), np.flatnonzero(wanted.any(axis=0))
        action_probs = np.zeros((len(decides), *wanted.shape, len(ACTIONS)))
        if len(rows):
            places = _places(self.game, round_, entries[rows].tolist(), own.tolist())
            asked = self.hand_probs(board, places, hands).reshape(
                len(rows), len(own), len(hands), -1
            )
            action_probs[np.ix_(own, rows, hands)] = asked.swapaxes(0, 1)
        return action_probs

    def case_probs(
        self, round_: int, boards: Array, entries: Array, decisions: Sequence[int], hands: Array
    ) -> Array:
        """[case, decision, k, action] probabilities, for [case, card] boards and [case, k] hands.

        Cards of later rounds are ignored. It needs `prepare_on`.
        """
        action_probs = np.empty((len(hands), len(decisions), hands.shape[1], len(ACTIONS)))
        by_spot = _by_row(entries, boards[:, : self.game.board_size(round_)])
        for (entry, *cards), cases in by_spot.items():
            held, position = np.unique(hands[cases], return_inverse=True)
            places = _places(self.game, round_, [entry], decisions)
            asked = self.hand_probs(one_board(cards)[0], places, held)
            action_probs[cases] = asked[:, position.reshape(len(cases), -1)].swapaxes(0, 1)
        return action_probs

    def decision_probs(
        self, round_: int, boards: Array, entries: Array, decisions: Array, hands: Array
    ) -> Array:
        """[case, action] probabilities, where each case has its own board, decision and hand."""
        action_probs = np.empty((len(hands), len(ACTIONS)))
        for (entry, decision, *cards), cases in _by_row(entries, decisions, boards).items():
            places = _places(self.game, round_, [entry], [decision])
            action_probs[cases] = self.hand_probs(one_board(cards)[0], places, hands[cases])[0]
        return action_probs

    def prepare_on(self, workers: Workers, progress: OnProgress) -> None:
        """Get ready for many boards."""

    def table_through(self, round_: int) -> "Strategy | None":
        """A strategy that plays as this does in a round and in all before it, if there is one."""
        return None

    def seconds(self, round_: int, entries: float, hands: float | None = None) -> float:
        """Roughly the CPU time to answer a round's decisions, for some hands or for all.

        `entries` counts the ways into the round that are asked about, over all the boards.
        """
        return 0.0


def board_counts(policy: Policy) -> list[int]:
    """By round, how many boards a policy may tell apart."""
    game = policy.game
    deck = game.deck(policy.suit_symmetric)
    return [count_orbits(deck, game.deals(r)) for r in range(game.rounds)]


def seconds_for_deals(policy: Policy, deals: float) -> float:
    """Roughly the CPU time to ask a policy about one line of betting in each of so many deals."""
    seconds = 0.0
    for r, boards in enumerate(board_counts(policy)):
        entries = min(deals, boards * policy.game.betting.entry_count(r))
        seconds += policy.seconds(r, entries, min(deals / entries, len(policy.game.deck().hands)))
    return seconds


def require_time(policy: Policy, seconds: float, job: str, instead: str) -> None:
    """Refuse a job for which a policy is too slow. `instead` names the tool to use."""
    if seconds > MOST_SECONDS:
        raise too_slow(policy, seconds, job, instead)


def too_slow(policy: Policy, seconds: float, job: str, instead: str) -> HulheError:
    """The refusal of a job that would take so long."""
    cost = f"{job} would take {rough_time(seconds)} of CPU time with {policy.name}."
    return HulheError(" ".join(filter(None, (cost, instead, policy.remedy))))


def rough_time(seconds: float) -> str:
    """A time in words, to two digits.

    >>> rough_time(45), rough_time(500), rough_time(4e12)
    ('about 45 seconds', 'about 8 minutes', 'about 130,000 years')
    """
    unit = next((unit for unit, size in _UNITS.items() if seconds >= 2 * size), "seconds")
    return f"about {float(f'{seconds / _UNITS.get(unit, 1):.2g}'):,.0f} {unit}"


def _by_row(*columns: Array) -> dict[tuple[int, ...], list[int]]:
    """The numbers of the rows that are alike in some columns."""
    numbers: dict[tuple[int, ...], list[int]] = {}
    for number, row in enumerate(np.column_stack(columns).tolist()):
        numbers.setdefault(tuple(row), []).append(number)
    return numbers


def _places(
    game: Game, round_: int, entries: Sequence[int], decisions: Sequence[int]
) -> list[Place]:
    rules = game.betting.rounds[round_]
    seats = [(decision, rules.actor(rules.decisions[decision])) for decision in decisions]
    return [Place(round_, entry, decision, seat) for entry in entries for decision, seat in seats]


def by_name(weights: Array) -> dict[str, float]:
    """The probabilities of fold, call and raise, in proportion to three weights."""
    own = weights.tolist()
    total = round(sum(own), 12)  # so that probabilities which add up to one keep their digits
    return {name: weight / total for name, weight in zip(ACTION_NAMES, own, strict=True)}
