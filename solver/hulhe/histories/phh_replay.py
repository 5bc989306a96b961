"""Replaying a PHH hand's actions with PokerKit.

PokerKit's own loop makes up checks and folds to repair a hand, and settles a showdown without
knowing the cards. So it is given one action at a time, and is told who shows.
"""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from hulhe.cards.notation import format_cards, parse_cards
from hulhe.histories.record import Action, Money, checked_cards
from hulhe.runtime.errors import HulheError
from hulhe.runtime.imports import describe

#: The fields that fixed-limit hold'em requires, besides its variant.
FIELDS = ("antes", "blinds_or_straddles", "small_bet", "big_bet", "starting_stacks", "actions")

_CARDS = re.compile(r"(?:d dh p(?P<dealt>\d\d?)|p(?P<shows>\d\d?) sm)(?: (?P<cards>\S+))?")


@dataclass(frozen=True)
class Replay:
    """What a hand's actions say. Tuples are by seat."""

    hands: tuple[str, ...]
    board: str
    actions: tuple[Action, ...]
    nets: tuple[Money, ...] | None  #: before any rake; None if unknown cards decide the showdown


@contextmanager
def pokerkit_history(fields: dict[str, Any]) -> Iterator[Any]:
    """PokerKit's record of a hand. Whatever it raises inside the block becomes a HulheError."""
    import pokerkit  # takes a second

    given = {key: fields[key] for key in (*FIELDS, "ante_trimming_status") if key in fields}
    try:
        with warnings.catch_warnings(action="ignore"):
            yield pokerkit.HandHistory(variant="FT", **given)
    except HulheError:
        raise
    except Exception as error:
        raise HulheError(f"it cannot be replayed ({describe(error)[:200]})") from None


class _Cards:
    """What the dealing and the showdown tell of each seat's cards."""

    def __init__(self, seats: int, lines: list[str]) -> None:
        known: list[dict[int, None]] = [{} for _ in range(seats)]
        self.mucked: list[int] = []
        self.shown: set[int] = set()
        self.withheld: set[int] = set()  #: neither mucked nor shown in full, as in `sm ??Ad`
        for parts in filter(None, map(_CARDS.fullmatch, lines)):
            seat, cards = int(parts["dealt"] or parts["shows"]) - 1, parts["cards"] or ""
            if not 0 <= seat < seats:
                raise HulheError(f"{parts[0][:40]!r} names a player who has no seat")
            known[seat] |= dict.fromkeys(_known_cards(cards.strip("-")))
            if parts["shows"] and not cards:
                self.mucked.append(seat)
            elif parts["shows"]:
                (self.withheld if "?" in cards else self.shown).add(seat)
        board = "".join(line.removeprefix("d db ") for line in lines if line.startswith("d db "))
        self.hands, self.board = checked_cards([*map(format_cards, known)], board)

    def stand_ins(self) -> list[str]:
        """The hands, with spare cards in place of the unknown ones."""
        spare = sorted(set(range(52)) - set(parse_cards("".join(self.hands) + self.board)))
        return [hand or format_cards([spare.pop(), spare.pop()]) for hand in self.hands]

    def giving_up(self) -> list[int]:
        """The seats that yield the pot, in order. Withheld cards lose to any that are shown."""
        withheld = sorted(self.withheld - self.shown) if self.shown else []
        return self.mucked + withheld


def _known_cards(text: str) -> list[int]:
    return parse_cards(re.sub("..", lambda card: "" if "?" in card[0] else card[0], text))


def replay(fields: dict[str, Any]) -> Replay:
    """Play out a hand that has all of `FIELDS`.

    Raises:
        HulheError: An action is out of turn or not allowed, or the actions stop early.
    """
    from pokerkit import parse_action

    with pokerkit_history(fields) as history:
        state = history.create_state()
        lines = [" ".join(line.split("#")[0].split()) for line in fields["actions"]]
        cards = _Cards(state.player_count, lines)
        for seat, hand in enumerate(cards.stand_ins()):
            state.deal_hole(hand, seat)
        contesting = _show_down(state, cards.giving_up())  # the blinds may put everyone all in
        for line in (line for line in lines if line and not _CARDS.fullmatch(line)):
            if line.startswith("d db ") and not state.status and contesting:
                continue  # an all-in player mucked, which PokerKit took as the end
            if state.can_burn_card():
                state.burn_card("??")
            try:
                parse_action(state, line)
            except ValueError as error:
                raise HulheError(f"its action {line[:40]!r} is not possible: {error}") from None
            contesting |= _show_down(state, cards.giving_up())
    if state.status:
        raise HulheError("its actions do not finish the hand")
    decided = len(contesting) < 2 or all(cards.hands[seat] for seat in contesting)
    nets = tuple(state.payoffs) if decided else None
    return Replay(cards.hands, cards.board, _actions(state), nets)


def _show_down(state: Any, giving_up: list[int]) -> set[int]:
    """Hold the showdown if it is due, and give the seats that still claim the pot."""
    if state.showdown_index is None:
        return set()
    for seat in giving_up:
        if state.statuses[seat] and sum(state.statuses) > 1:
            state.show_or_muck_hole_cards(False, seat)
    claiming = {seat for seat in state.player_indices if state.statuses[seat]}
    while state.showdown_index is not None:
        state.show_or_muck_hole_cards(True)
    return claiming


def _actions(state: Any) -> tuple[Action, ...]:
    actions, board_size = [], 0
    bets: list[Money] = [0] * state.player_count
    for step in state.operations:
        if (what := type(step).__name__) == "BoardDealing":
            board_size, bets = board_size + len(step.cards), [0] * state.player_count
        elif action := _action(what, step, bets):
            kind, chips = action
            actions.append(Action(max(0, board_size - 2), step.player_index, kind, chips))
            if kind != "ante":
                bets[step.player_index] += chips
    return tuple(actions)


def _action(what: str, step: Any, bets: list[Money]) -> tuple[str, Money] | None:
    if what == "CompletionBettingOrRaisingTo":
        return "raise" if max(bets) else "bet", step.amount - bets[step.player_index]
    if what == "CheckingOrCalling":
        return "call" if step.amount else "check", step.amount
    kinds = {"AntePosting": "ante", "BlindOrStraddlePosting": "blind", "Folding": "fold"}
    return (kinds[what], getattr(step, "amount", 0)) if what in kinds else None
