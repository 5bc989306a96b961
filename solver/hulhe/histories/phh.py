"""The Poker Hand History format, variant FT. PokerKit replays the hands."""

import json
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from decimal import Decimal
from typing import Any

from hulhe.game.catalog import GAMES
from hulhe.histories.acpc_hands import history_in
from hulhe.histories.record import (
    DECISIONS,
    RECORD_LIMIT,
    Action,
    Hand,
    Money,
    Skipped,
    checked_cards,
    holdem_bets,
)
from hulhe.runtime.errors import HulheError
from hulhe.runtime.parsing import parse_toml
from hulhe.runtime.plugins import describe

PHH_LINE = re.compile(r"""["']?variant["']?\s*=""")

_TABLE = re.compile(r"""\[\s*(\w+|"[^"]*")\s*\]\s*(#.*)?""")
_FIELDS = ("antes", "blinds_or_straddles", "small_bet", "big_bet", "starting_stacks", "actions")
_BOARD_SIZES = (0, 3, 4, 5)


def read_phh(name: str, lines: Iterable[str]) -> Iterator[Hand | Skipped]:
    """One hand, or many under headings such as `[1]`."""
    start, size = 1, 0
    record: list[str] = []
    for number, line in enumerate(lines, 1):
        if _TABLE.fullmatch(line) and not (record and record[-1].endswith(("[", ","))):
            yield from _read(f"{name}, line {start}", record, size)
            start, record, size = number, [], 0
        elif line and not line.startswith("#") and (size := size + len(line)) <= RECORD_LIMIT:
            record.append(line)
    yield from _read(f"{name}, line {start}", record, size)


def _read(source: str, lines: list[str], size: int) -> Iterator[Hand | Skipped]:
    try:
        if size > RECORD_LIMIT:
            raise HulheError("it is over 1 MB")
        if not lines:
            return
        fields = parse_toml("\n".join(lines).replace("\xa0", " "), Decimal)
        if str(fields.get("variant", "FT")).upper() != "FT":
            yield Skipped(source, "another game", False)
        elif missing := [key for key in ("variant", *_FIELDS) if key not in fields]:
            raise HulheError(f"it has no {missing[0]}")
        else:
            yield _hand(source, fields)
    except HulheError as error:
        yield Skipped(source, str(error).rstrip("."))


def _replay(fields: dict[str, Any]) -> Any:
    """PokerKit's state at the end of the hand."""
    import pokerkit  # takes a second

    given = {key: fields[key] for key in (*_FIELDS, "ante_trimming_status") if key in fields}
    try:
        with warnings.catch_warnings(action="ignore"):
            *_, state = pokerkit.HandHistory(variant="FT", **given)
    except Exception as error:
        raise HulheError(f"it cannot be replayed ({describe(error)[:200]})") from None
    if state.status:
        raise HulheError("its actions do not finish the hand")
    return state


def _hand(source: str, fields: dict[str, Any]) -> Hand:
    state, stacks = _replay(fields), tuple(fields["starting_stacks"])
    seats = range(len(stacks))
    hands, board, round_ = [""] * len(stacks), "", 0
    actions: list[Action] = []
    bets: list[Money] = [0] * len(stacks)
    for step in state.operations:
        what, seat = type(step).__name__, getattr(step, "player_index", 0)
        if what == "BoardDealing":
            board += "".join(map(repr, step.cards))
            round_, bets = max(0, len(board) // 2 - 2), [0] * len(stacks)
        elif what in ("HoleDealing", "HoleCardsShowingOrMucking"):
            shown = "".join(map(repr, step.cards if what == "HoleDealing" else step.hole_cards))
            if shown and "?" not in shown and shown not in hands[seat]:
                hands[seat] = shown if len(shown) == 4 else hands[seat] + shown
        elif action := _action(what, step, bets):
            actions.append(Action(round_, seat, *action))
            bets[seat] += action[1] * (action[0] != "ante")
    players = fields.get("players", [f"p{seat + 1}" for seat in seats])
    known = all(Decimal(stack).is_finite() for stack in stacks)
    try:
        ends = fields.get("finishing_stacks") if known else None
        won = [ends[seat] - stacks[seat] for seat in seats] if ends else state.payoffs
        won = fields.get("_winnings", won)
        names, winnings = zip(*((str(players[seat]), won[seat] + 0) for seat in seats), strict=True)
    except (TypeError, IndexError, KeyError):
        raise HulheError("its players or finishing_stacks do not match its seats") from None
    sizes = holdem_bets(fields["small_bet"], fields["big_bet"])
    cards, before = checked_cards(hands, board), stacks if known else None
    return Hand(
        source, _time(fields), names, before, *cards, sizes[0], sizes, (*actions,), winnings
    )


def _action(what: str, step: Any, bets: list[Money]) -> tuple[str, Money] | None:
    if what == "CompletionBettingOrRaisingTo":
        return "raise" if max(bets) else "bet", step.amount - bets[step.player_index]
    if what == "CheckingOrCalling":
        return "call" if step.amount else "check", step.amount
    kinds = {"AntePosting": "ante", "BlindOrStraddlePosting": "blind", "Folding": "fold"}
    return (kinds[what], getattr(step, "amount", 0)) if what in kinds else None


def _time(fields: dict[str, Any]) -> datetime | None:
    try:
        day = datetime(fields["year"], fields["month"], fields["day"])
        return datetime.combine(day, fields.get("time", time()))
    except (KeyError, TypeError, ValueError, OverflowError):
        return None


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
    try:
        again = _hand("", fields)
    except HulheError:
        return False
    found, played = ([a for a in one.actions if a.kind in DECISIONS] for one in (again, hand))
    return found == played and again.board == hand.board


def _written_actions(hand: Hand) -> list[str]:
    lines = [f"d dh p{seat + 1} {cards or '????'}" for seat, cards in enumerate(hand.hands)]
    folded = set()
    for round_, size in enumerate(_BOARD_SIZES):
        if round_ and (cards := hand.board[2 * _BOARD_SIZES[round_ - 1] : 2 * size]):
            lines.append(f"d db {cards}")
        bets: dict[int, Money] = defaultdict(int)
        for _, seat, kind, chips in (one for one in hand.actions if one.round == round_):
            bets[seat] += chips * (kind != "ante")
            if kind in DECISIONS:
                words = {"fold": "f", "check": "cc", "call": "cc"}.get(kind, f"cbr {bets[seat]}")
                lines.append(f"p{seat + 1} {words}")
                folded |= {seat} if kind == "fold" else set()
        left = [seat for seat in range(len(hand.players)) if seat not in folded]
        if round_ == hand.actions[-1].round and len(left) > 1:  # all-in hands are shown at once
            left.sort(key=lambda seat: not hand.hands[seat])
            lines += [f"p{seat + 1} sm {hand.hands[seat]}".strip() for seat in left]
    return lines


def _toml(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return "inf" if value == Decimal("inf") else format(value, "f" * isinstance(value, Decimal))
