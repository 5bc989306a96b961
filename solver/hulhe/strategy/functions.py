"""Strategies that are Python functions."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np

from hulhe.abstraction.buckets import Buckets, lossless_count
from hulhe.cards.notation import format_cards
from hulhe.cards.symmetry import boards_of, canonical_keys
from hulhe.game.betting import ACTION_NAMES, ACTIONS
from hulhe.game.catalog import GameLike, load_game
from hulhe.game.rules import Game
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.plugins import describe
from hulhe.strategy.file import Contents
from hulhe.strategy.table import Strategy

_MOST_SINGLE_DECISIONS = 20_000_000
_MOST_TABULATED = 200_000_000
_TOLERANCE = 1e-5
_SPOT_CHECKS = 6


def _decision_count(game: Game, symmetric: bool) -> int:
    return sum(
        lossless_count(game, r, symmetric) * game.betting.entry_count(r) * len(rules.decisions)
        for r, rules in enumerate(game.betting.rounds)
    )


class PlayerFunction:
    """A user's function, of a whole board or of one decision, with its answers checked.

    docs/exploitability.md gives both forms, and the attributes that a function may declare.
    """

    def __init__(self, function: Callable[..., Any], game: Game, name: str = "") -> None:
        self.game, self._function = game, function
        self.name: str = name or str(getattr(function, "__name__", type(function).__name__))
        self.symmetric = bool(getattr(function, "suit_symmetric", False))
        self.cache_key: str | None = getattr(function, "cache_key", None)
        self._histories = [game.betting.histories(r) for r in range(game.rounds)]
        self._entries = [game.betting.entries(r) for r in range(game.rounds)]
        self._names = np.array(game.deck().hand_names)
        self._by_decision = "hands" not in _parameters(function, self.name)

    def fit_to_walk(self) -> Self:
        """Refuse a function that is too slow for the whole game, or misstates its symmetry."""
        game = self.game
        if self._by_decision and _decision_count(game, self.symmetric) > _MOST_SINGLE_DECISIONS:
            raise HulheError(
                f"{game.name} has too many decisions to ask {self.name} about each. Write a "
                "function of (board, hands, histories), which answers for a whole board."
            )
        if self.symmetric:
            self._spot_check_symmetry()
        return self

    def on_board(self, round_: int, board: Array) -> tuple[Array, Array]:
        """[entry, decision, group, action] probabilities, and each of the deck's hands' group."""
        live = self.game.deck().live(board)
        cards, hands = format_cards(board), self._names[live].tolist()
        histories = self._histories[round_]
        ask = self._ask_each if self._by_decision else self._ask_board
        table, groups = ask(cards, hands, histories)
        table = table.reshape(self.game.betting.entry_count(round_), -1, *table.shape[1:])
        rules, entries = self.game.betting.rounds[round_], self._entries[round_]
        for index, decision in enumerate(rules.decisions):
            asked = (entries, decision, rules.actions(decision))
            self._check(table[:, index], *asked, groups, cards, hands)
        group_of = np.zeros(len(live), np.int32)
        group_of[live] = groups
        return table, group_of

    def some(self, board: str, hands: list[str], histories: list[str]) -> Array:
        """[history, hand, action] probabilities, for hands that the board leaves possible."""
        ask = self._ask_each if self._by_decision else self._ask_board
        table, groups = ask(board, hands, histories)
        for rows, history in zip(table, histories, strict=True):
            *earlier, decision = history.split("/")
            legal = self.game.betting.rounds[len(earlier)].actions(decision)
            self._check(rows[None], [history], "", legal, groups, board, hands)
        return np.asarray(table[:, groups])

    def _call(self, place: str, **arguments: Any) -> Any:
        try:
            return (
                self._function(*arguments.values())
                if self._by_decision
                else self._function(**arguments)
            )
        except Exception as error:
            raise HulheError(f"{self.name} failed {place}: {describe(error)}.") from error

    def _ask_each(self, board: str, hands: list[str], histories: list[str]) -> tuple[Array, Array]:
        table = np.empty((len(histories), len(hands), len(ACTIONS)))
        for i, history in enumerate(histories):
            for j, hand in enumerate(hands):
                place = _place(hand, board, history)
                answer = self._call(place, hand=hand, board=board, history=history)
                listed = answer
                if isinstance(answer, Mapping) and set(answer) <= set(ACTION_NAMES):
                    listed = [answer.get(name, 0) for name in ACTION_NAMES]
                try:
                    table[i, j] = np.reshape(listed, len(ACTIONS))
                except (ValueError, TypeError):
                    raise HulheError(
                        f"{self.name} gave {str(answer)[:60]} {place}. It must give three "
                        "probabilities, or a dict of them by 'fold', 'call' and 'raise'."
                    ) from None
        return table, np.arange(len(hands))

    def _ask_board(self, board: str, hands: list[str], histories: list[str]) -> tuple[Array, Array]:
        place = f"on the board {board!r}"
        answer = self._call(place, board=board, hands=list(hands), histories=list(histories))
        try:
            table, groups = answer if isinstance(answer, tuple) else (answer, np.arange(len(hands)))
            table, groups = np.asarray(table, np.float32), np.asarray(groups)
            fits = table.ndim == 3 and table.shape[::2] == (len(histories), len(ACTIONS))
            fits &= groups.shape == (len(hands),) and groups.dtype.kind in "iu"
            fits = fits and groups.min() >= 0 and groups.max() < table.shape[1]
            fits = fits and (isinstance(answer, tuple) or table.shape[1] == len(hands))
        except (ValueError, TypeError):
            fits = False
        if not fits:
            raise HulheError(
                f"{self.name} gave the wrong shape {place}. It must give probabilities of shape "
                f"({len(histories)}, {len(hands)}, 3), for histories, hands and fold, call, raise."
            )
        used, groups = np.unique(groups, return_inverse=True)
        return (table if len(used) == table.shape[1] else table[:, used]), groups

    def _check(
        self,
        rows: Array,
        entries: list[str],
        decision: str,
        legal: str,
        groups: Array,
        board: str,
        hands: list[str],
    ) -> None:
        """Check [entry, group, action] probabilities at one decision."""
        with np.errstate(invalid="ignore"):
            off = np.abs(rows[..., 0] + rows[..., 1] + rows[..., 2] - 1)
        illegal = [a for a, action in enumerate(ACTIONS) if action not in legal]
        if rows.min() >= 0 and off.max() <= _TOLERANCE and not rows[..., illegal].any():
            return
        for fault, wrong in (
            ("hold a NaN", np.isnan(rows).any(axis=2)),
            ("hold a negative number", (rows < 0).any(axis=2)),
            (f"fall on an illegal action (legal: {legal})", rows[..., illegal].any(axis=2)),
            ("do not sum to 1", ~(off <= _TOLERANCE)),
        ):
            for entry, group in np.argwhere(wrong)[:1]:
                hand = hands[int(np.argmax(groups == group))]
                place = _place(hand, board, entries[entry] + decision)
                shown = ", ".join(f"{prob:.6g}" for prob in rows[entry, group])
                raise HulheError(f"{self.name}'s probabilities {fault} {place}: {shown}.")

    def _spot_check_symmetry(self) -> None:
        deck, rng = self.game.deck(), np.random.default_rng(0)
        if len(deck.card_maps) == 1:
            return
        for round_ in range(self.game.rounds):
            for _ in range(_SPOT_CHECKS):
                board = rng.permutation(deck.cards)[: self.game.board_size(round_)]
                p = rng.integers(1, len(deck.card_maps))
                table, groups = self.on_board(round_, board)
                image, moved = self.on_board(round_, deck.card_maps[p, board])
                for hand in np.flatnonzero(deck.live(board)):
                    other = deck.hand_maps[p, hand]
                    if (
                        np.abs(table[:, :, groups[hand]] - image[:, :, moved[other]]).max()
                        > _TOLERANCE
                    ):
                        raise HulheError(
                            f"{self.name} declares suit_symmetric, but plays {self._names[hand]} "
                            f"on {format_cards(board)!r} unlike {self._names[other]} on "
                            f"{format_cards(deck.card_maps[p, board])!r}. Drop the declaration."
                        )


def _place(hand: str, board: str, history: str) -> str:
    return f"for the hand {hand} on the board {board!r} after {history!r}"


def _parameters(function: Callable[..., Any], name: str) -> list[str]:
    try:
        signature = inspect.signature(function)
        if "hands" in signature.parameters:
            signature.bind(board="", hands=[], histories=[])
        else:
            signature.bind("", "", "")
    except (TypeError, ValueError):
        raise HulheError(
            f"{name} must take (hand, board, history) for one decision, "
            "or (board, hands, histories) for a whole board."
        ) from None
    return list(signature.parameters)


def tabulate(function: Callable[..., Any], game: GameLike) -> Strategy:
    """Ask a function about every decision of a small game, and keep its answers as a strategy.

    Args:
        function: A function of (hand, board, history) that gives the probabilities of fold, call
            and raise, or one of (board, hands, histories) that answers like `Strategy.ask_board`.
        game: A game's name, its definition file, or a `Game`.

    Returns:
        A strategy that plays as the function does.

    Raises:
        HulheError: If the game is too large, or the function fails or gives wrong probabilities.

    >>> tabulate(lambda hand, board, history: {"call": 1}, "kuhn").ask("Qs")["call"]
    1.0
    """
    player = PlayerFunction(function, load_game(game)).fit_to_walk()
    rules, buckets = player.game, Buckets.lossless(player.game, player.symmetric)
    if (count := _decision_count(rules, player.symmetric)) > _MOST_TABULATED:
        raise HulheError(
            f"{rules.name} has {count:,} decisions, too many to tabulate. "
            "Pass the function itself to hulhe.exploitability."
        )
    deck, tables = rules.deck(player.symmetric), []
    for r, betting in enumerate(rules.betting.rounds):
        shape = (rules.betting.entry_count(r), len(betting.decisions), buckets.counts[r])
        table = np.empty((*shape, len(ACTIONS)), np.float32)
        for board in boards_of(canonical_keys(deck, rules.deals(r)), rules.board_size(r)):
            answers, groups = player.on_board(r, board)
            live = deck.live(board)
            table[:, :, buckets.of(r, board[None])[0, live]] = answers[:, :, groups[live]]
        tables.append(table)
    return Strategy(player.name, Contents(buckets, tables, provenance={"method": "tabulated"}))
