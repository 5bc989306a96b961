"""Writing hands in the Poker Hand History format."""

import json
from collections import defaultdict
from decimal import Decimal
from typing import Any

from hulhe.game.catalog import GAMES
from hulhe.histories.acpc_hands import history_in
from hulhe.histories.phh import hand_of
from hulhe.histories.phh_replay import pokerkit_history
from hulhe.histories.record import DECISIONS, Hand, Money
from hulhe.runtime.errors import HulheError
from hulhe.storage.text import printable

_BOARD_SIZES = (0, 3, 4, 5)


def write_phh(number: int, hand: Hand) -> str | None:
    """One table of a .phhs file; None if PokerKit would not replay the hand as it was played."""
    seats = range(len(hand.players))
    forced: dict[str, list[Money]] = {"ante": [0] * len(seats), "blind": [0] * len(seats)}
    for action in hand.actions:
        if action.kind in forced:
            # A blind posted out of turn is written below zero, to tell it from a straddle.
            late = action.kind == "blind" and action.seat > 1
            forced[action.kind][action.seat] += -action.chips if late else action.chips
    order = -1 if len(seats) == 2 else 1  # the format reverses forced bets heads-up
    fields: dict[str, Any] = {
        "variant": "FT",
        "antes": forced["ante"][::order],
        "blinds_or_straddles": forced["blind"][::order],
        "small_bet": hand.bet_sizes[0],
        "big_bet": hand.bet_sizes[-1],
        "starting_stacks": list(hand.stacks or [Decimal("inf")] * len(seats)),
        "actions": _written_actions(hand),
        "players": list(hand.players),
    }
    if hand.stacks:
        fields["finishing_stacks"] = [hand.stacks[seat] + hand.winnings[seat] for seat in seats]
    else:
        fields["_winnings"] = list(hand.winnings)
    if hand.time:
        fields.update(year=hand.time.year, month=hand.time.month, day=hand.time.day)
        fields["time"] = hand.time.time()
    if history_in(GAMES["holdem"], hand) is None and not _replays(fields, hand):
        return None
    return f"[{number + 1}]\n" + "".join(f"{k} = {_toml(v)}\n" for k, v in fields.items()) + "\n"


def _replays(fields: dict[str, Any], hand: Hand) -> bool:
    """Whether both our reader and PokerKit's own follow the hand to its end."""
    try:
        again = hand_of("", fields)
        with pokerkit_history(fields) as history:
            *_, state = history
    except HulheError:
        return False
    read, played = ([a for a in copy.actions if a.kind in DECISIONS] for copy in (again, hand))
    return read == played and again.board == hand.board and not state.status


def _written_actions(hand: Hand) -> list[str]:
    lines = [f"d dh p{seat + 1} {cards or '????'}" for seat, cards in enumerate(hand.hands)]
    folded = set()
    for round_, size in enumerate(_BOARD_SIZES):
        if round_ and (cards := hand.board[2 * _BOARD_SIZES[round_ - 1] : 2 * size]):
            lines.append(f"d db {cards}")
        bets: dict[int, Money] = defaultdict(int)
        for _, seat, kind, chips in (step for step in hand.actions if step.round == round_):
            if kind != "ante":
                bets[seat] += chips
            if kind in DECISIONS:
                words = {"fold": "f", "check": "cc", "call": "cc"}.get(kind, f"cbr {bets[seat]}")
                lines.append(f"p{seat + 1} {words}")
            if kind == "fold":
                folded.add(seat)
        left = [seat for seat in range(len(hand.players)) if seat not in folded]
        if round_ == hand.actions[-1].round and len(left) > 1:  # all-in hands are shown at once
            left.sort(key=lambda seat: not hand.hands[seat])
            lines += [f"p{seat + 1} sm {hand.hands[seat]}".strip() for seat in left]
    return lines


def _toml(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False).translate(_escapes(value))
    if isinstance(value, Decimal):
        return format(value, "f") if value.is_finite() else "inf"
    return str(value)


def _escapes(text: str) -> dict[int, str]:
    """TOML's spelling of what a terminal would obey, and of what `read_lines` would change."""
    unsafe = (letter for letter in text if printable(letter) != letter or letter in "\xa0\ufeff")
    return {ord(letter): f"\\u{ord(letter):04x}" for letter in unsafe}
