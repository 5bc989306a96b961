"""Policies that are a user's function, or a method of a user's bot."""

import inspect
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hulhe.cards.notation import format_cards
from hulhe.game.betting import ACTION_NAMES, ACTIONS, Place
from hulhe.game.bot import Reply, View
from hulhe.game.rules import Game
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.imports import describe
from hulhe.storage.cache import digest
from hulhe.strategy.policy import Policy

#: What one decision is taken to cost when it is asked by itself, and as part of a whole board.
SECONDS_A_CALL, _SECONDS_IN_A_BOARD = 1e-5, 2e-8

FORMS = "(hand, board, history) for one decision, or (board, hands, histories) for a whole board"

_TOLERANCE = 1e-5
#: A claim of suit symmetry is tried on this many boards a round, with at most so many calls each.
_SPOT_CHECKS, _CALLS_A_SPOT_CHECK = 6, 1500

_CALLS = np.array([action == "c" for action in ACTIONS], float)


class PlayerFunction(Policy):
    """A function of a whole board or of one decision, whose answers are checked.

    docs/policies.md gives both forms, and the attributes that a function may declare. A
    method's `owner` may declare them too. It is called from one thread at a time.
    """

    def __init__(
        self, function: Callable[..., Any], game: Game, name: str, owner: object = None
    ) -> None:
        self.game, self.name, self._function = game, name, function
        self._declared = {
            key: getattr(function, key, getattr(owner, key, None))
            for key in ("suit_symmetric", "cache_key")
        }
        if not is_player_function(function):
            raise HulheError(f"{name} must take {FORMS}.")
        self.answers_boards = "hands" in inspect.signature(function).parameters
        if not self.answers_boards:
            self.remedy = (
                "It is asked about one decision at a time: `ask_board(board, hands, histories)`, "
                "or a function of that form, is far faster."
            )
        self._turn = threading.Lock()

    def __repr__(self) -> str:
        return f"<Policy {self.name!r} for {self.game.name}>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_turn": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _turn=threading.Lock())

    @cached_property
    def suit_symmetric(self) -> bool:  # type: ignore[override]
        """What the function declares, once that has been spot-checked."""
        if self._declared["suit_symmetric"]:
            self._spot_check_symmetry()
        return bool(self._declared["suit_symmetric"])

    @cached_property
    def digest(self) -> str | None:  # type: ignore[override]
        """It has one if the function declares a `cache_key`."""
        key = self._declared["cache_key"]
        return None if key is None else digest(repr(self.game), str(self.suit_symmetric), str(key))

    def act(self, view: View) -> Reply:
        if self.answers_boards:
            return super().act(view)
        # The dealer checks the reply, which may then be a word, or for a table of more seats.
        reply: Reply = self._function(view.hand, view.board, view.history)
        return reply

    def hand_probs(
        self, board: Array, places: Sequence[Place], hands: Array | None = None
    ) -> Array:
        deck, round_ = self.game.deck(), places[0].round
        hands = np.arange(len(deck.hands)) if hands is None else hands
        action_probs, live = np.tile(_CALLS, (len(places), len(hands), 1)), deck.live(board)[hands]
        if live.any():
            count = len(self.game.betting.rounds[round_].decisions)
            rows = np.array([place.entry * count + place.decision for place in places])
            table, groups = self._answers(round_, board, rows, hands[live])
            action_probs[:, live] = table[:, groups]
        return action_probs

    def board_table(self, round_: int, board: Array) -> tuple[Array, Array]:
        live, rows = self.game.deck().live(board), np.arange(len(self._histories[round_]))
        table, groups = self._answers(round_, board, rows, np.flatnonzero(live))
        group_of = np.zeros(len(live), np.int32)
        group_of[live] = groups
        return table.reshape(self.game.betting.entry_count(round_), -1, *table.shape[1:]), group_of

    def seconds(self, round_: int, entries: float, hands: float | None = None) -> float:
        decisions = entries * len(self.game.betting.rounds[round_].decisions)
        each = _SECONDS_IN_A_BOARD if self.answers_boards else SECONDS_A_CALL
        return decisions * (hands or len(self.game.deck().hands)) * each

    @cached_property
    def _histories(self) -> list[Array]:
        return [np.array(self.game.betting.histories(r), object) for r in range(self.game.rounds)]

    def _answers(self, round_: int, board: Array, rows: Array, hands: Array) -> tuple[Array, Array]:
        """[row, group, action] probabilities and each hand's group. Rows number the histories."""
        cards, names = format_cards(board), self.game.deck().hand_names
        held, histories = [names[h] for h in hands.tolist()], self._histories[round_][rows].tolist()
        with self._turn:
            ask = self._ask_board if self.answers_boards else self._ask_each
            table, groups = ask(cards, held, histories)
        legal = self.game.betting.rounds[round_].legal
        if fault := _first_fault(table, legal[rows % len(legal)]):
            what, row, group = fault
            place = _place(held[int(np.argmax(groups == group))], cards, histories[row])
            shown = ", ".join(f"{prob:.6g}" for prob in table[row, group])
            raise HulheError(f"{self.name}'s probabilities {what} {place}: {shown}.")
        return table, groups

    def _ask_each(self, board: str, hands: list[str], histories: list[str]) -> tuple[Array, Array]:
        table = np.empty((len(histories), len(hands), len(ACTIONS)))
        for rows, history in zip(table, histories, strict=True):
            for j, hand in enumerate(hands):
                try:
                    listed = answer = self._function(hand, board, history)
                except Exception as error:
                    raise self._failure(_place(hand, board, history), error) from error
                if isinstance(answer, Mapping) and set(answer) <= set(ACTION_NAMES):
                    listed = [answer.get(name, 0) for name in ACTION_NAMES]
                try:
                    rows[j] = np.asarray(listed, float).reshape(len(ACTIONS))
                except (ValueError, TypeError):
                    raise HulheError(
                        f"{self.name} gave {str(answer)[:60]} {_place(hand, board, history)}. It "
                        "must give three probabilities, or a dict of them by 'fold', 'call' and "
                        "'raise'."
                    ) from None
        return table, np.arange(len(hands))

    def _ask_board(self, board: str, hands: list[str], histories: list[str]) -> tuple[Array, Array]:
        place = f"on the board {board!r}"
        try:
            answer = self._function(board=board, hands=list(hands), histories=list(histories))
        except Exception as error:
            raise self._failure(place, error) from error
        try:
            table, groups = answer if isinstance(answer, tuple) else (answer, np.arange(len(hands)))
            table, groups = (
                np.array(table, np.float32),
                np.asarray(groups),
            )  # it may reuse its array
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

    def _failure(self, place: str, error: Exception) -> HulheError:
        return HulheError(f"{self.name} failed {place}: {describe(error)}.")

    def _spot_check_symmetry(self) -> None:
        deck, rng = self.game.deck(), np.random.default_rng(0)
        for round_ in range(self.game.rounds) if len(deck.card_maps) > 1 else ():
            for _ in range(_SPOT_CHECKS):
                board = rng.permutation(deck.cards)[: self.game.board_size(round_)]
                p = rng.integers(1, len(deck.card_maps))
                rows, hands = (
                    np.arange(len(self._histories[round_])),
                    np.flatnonzero(deck.live(board)),
                )
                if not self.answers_boards and len(rows) * len(hands) > _CALLS_A_SPOT_CHECK:
                    most = int(_CALLS_A_SPOT_CHECK**0.5)
                    rows, hands = rng.permutation(rows)[:most], rng.permutation(hands)[:most]
                other_board, others = deck.card_maps[p, board], deck.hand_maps[p, hands]
                table, groups = self._answers(round_, board, rows, hands)
                image, moved = self._answers(round_, other_board, rows, others)
                for hand, other, group, other_group in zip(
                    hands.tolist(), others, groups, moved, strict=True
                ):
                    if np.abs(table[:, group] - image[:, other_group]).max() > _TOLERANCE:
                        raise HulheError(
                            f"{self.name} declares suit_symmetric, but plays "
                            f"{deck.hand_name(hand)} on {format_cards(board)!r} unlike "
                            f"{deck.hand_name(other)} on {format_cards(other_board)!r}. "
                            "Drop the declaration."
                        )


def is_player_function(function: object) -> bool:
    """Whether something can be called in one of the two `FORMS`."""
    try:
        signature = inspect.signature(function)  # type: ignore[arg-type]
        if "hands" in signature.parameters:
            signature.bind(board="", hands=[], histories=[])
        else:
            signature.bind("", "", "")
    except (TypeError, ValueError):
        return False
    return True


def _first_fault(table: Array, legal: Array) -> tuple[str, int, int] | None:
    """The first fault in [row, group, action] probabilities. `legal` is [row, action]."""
    with np.errstate(invalid="ignore"):
        off = np.abs(table[..., 0] + table[..., 1] + table[..., 2] - 1)
    rows, actions = np.nonzero(~legal)
    if table.min() >= 0 and off.max() <= _TOLERANCE and not table[rows, :, actions].any():
        return None
    faults = {
        "hold a NaN": np.isnan(table).any(axis=2),
        "hold a negative number": (table < 0).any(axis=2),
        "fall on an illegal action": ((table != 0) & ~legal[:, None]).any(axis=2),
        "do not sum to 1": ~(off <= _TOLERANCE),
    }
    what, wrong = next(pair for pair in faults.items() if pair[1].any())
    row, group = np.argwhere(wrong)[0]
    if "illegal" in what:
        what += f" (legal: {', '.join(np.array(ACTION_NAMES)[legal[row]])})"
    return what, row, group


def _place(hand: str, board: str, history: str) -> str:
    return f"for the hand {hand} on the board {board!r} after {history!r}"
