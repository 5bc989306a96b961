"""Reading the Poker Hand History format (Kim 2024), variant FT: fixed-limit hold'em."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from decimal import Decimal
from typing import Any

from hulhe.histories.phh_replay import FIELDS, Replay, replay
from hulhe.histories.record import MOST_RAKE, RECORD_LIMIT, Hand, Money, Skipped, holdem_bets
from hulhe.runtime.errors import HulheError
from hulhe.runtime.parsing import parse_toml

PHH_LINE = re.compile(r"""["']?variant["']?\s*=""")

_KEY = r"""\s*+(?:[\w-]++|"(?:[^"\\]|\\.)*+"|'[^']*+')\s*+"""
_HEADING = re.compile(rf"\[\[?{_KEY}(?:\.{_KEY})*+\]\]?\s*(?:#.*)?")
_USER_DEFINED = re.compile(r"""[\[.]\s*["']?_""")
#: What writers that use floats may be out by, in a hand's nets.
_ROUNDING = Decimal("0.0001")


def read_phh(name: str, lines: Iterable[str]) -> Iterator[Hand | Skipped]:
    """One hand, or many under headings such as `[1]`, from the lines of the file called `name`.

    Each table is parsed alone, so that a broken hand costs no other.
    """
    start, heading, size, in_string = 1, "", 0, False
    record: list[str] = []
    for number, line in enumerate(lines, 1):
        in_value = in_string or (record and record[-1].endswith(("[", ",")))
        if not in_value and _HEADING.fullmatch(line):
            yield from _read(f"{name}, line {start}", heading, record, size)
            start, heading, record, size = number, line, [], 0
        elif line and (in_string or not line.startswith("#")):
            size += len(line)
            if size <= RECORD_LIMIT:
                record.append(line)
            if (line.count('"""') + line.count("'''")) % 2 and (in_string or _opens_string(line)):
                in_string = not in_string
    yield from _read(f"{name}, line {start}", heading, record, size)


def _opens_string(line: str) -> bool:
    return line.partition("=")[2].lstrip(" [").startswith(('"""', "'''"))


def _read(source: str, heading: str, lines: list[str], size: int) -> Iterator[Hand | Skipped]:
    try:
        if size > RECORD_LIMIT:
            raise HulheError("it is over 1 MB")
        fields = parse_toml("\n".join(lines), Decimal)
        missing = [key for key in ("variant", *FIELDS) if key not in fields]
        if len(missing) > len(FIELDS) or (missing and _USER_DEFINED.search(heading)):
            return  # a table of metadata
        variant = str(fields.get("variant", "FT")).strip().upper()
        if not re.fullmatch("[A-Z0-9/]+", variant):
            raise HulheError(f"its variant {variant[:20]!r} is not a code, such as FT")
        if variant != "FT":
            yield Skipped(source, "another game", False)
        elif missing:
            raise HulheError(f"it has no {missing[0]}")
        else:
            yield hand_of(source, fields)
    except HulheError as error:
        yield Skipped.because(source, error)


def hand_of(source: str, fields: dict[str, Any]) -> Hand:
    """The hand in a table that has all the required fields.

    Raises:
        HulheError: It cannot be replayed, its winner is unknown, or its money does not balance.
    """
    for key in ("small_bet", "big_bet"):
        if not _is_amount(fields[key]) or fields[key] <= 0:
            raise HulheError(f"its {key} is not a number above zero")
    played = replay(fields)
    seats = len(played.hands)
    unknown_stacks = Decimal("inf") in _by_seat(fields, "starting_stacks", seats)
    stacks = None if unknown_stacks else _amounts(fields, "starting_stacks", seats)
    return Hand(
        source,
        _time(fields),
        _names(fields, seats),
        stacks,
        played.hands,
        played.board,
        _big_blind(fields, played),
        holdem_bets(fields["small_bet"], fields["big_bet"]),
        played.actions,
        _nets(fields, played, stacks),
    )


def _is_amount(value: object) -> bool:
    return type(value) is int or (isinstance(value, Decimal) and value.is_finite())


def _by_seat(fields: dict[str, Any], key: str, seats: int) -> list[Any]:
    if not isinstance(values := fields[key], list) or len(values) != seats:
        raise HulheError(f"its {key} do not match its {seats} seats")
    return values


def _amounts(fields: dict[str, Any], key: str, seats: int) -> tuple[Money, ...]:
    if not all(_is_amount(n) and abs(n) < 10**18 for n in _by_seat(fields, key, seats)):
        raise HulheError(f"its {key} are not all amounts")
    return tuple(fields[key])


def _names(fields: dict[str, Any], seats: int) -> tuple[str, ...]:
    """A player with no name is called by their seat, as in the actions. No two share a name."""
    given = _by_seat(fields, "players", seats) if "players" in fields else [""] * seats
    names = [str(name) if str(name).strip() else f"p{seat}" for seat, name in enumerate(given, 1)]
    return tuple(
        f"{name} (p{seat})" if names.count(name) > 1 else name for seat, name in enumerate(names, 1)
    )


def _big_blind(fields: dict[str, Any], played: Replay) -> Money:
    """The larger of the first two blinds; any later ones are straddles, or below zero, late."""
    blinds = _amounts(fields, "blinds_or_straddles", len(played.hands))
    big_blind: Money = max(*blinds[:2], -min(blinds)) or max(blinds) or fields["small_bet"]
    # A writer may give what was posted in place of the blind: a short stack, or nothing at all.
    seat = 0 if len(blinds) == 2 else 1
    forced = sum(a.chips for a in played.actions if a.seat == seat and a.kind in ("ante", "blind"))
    is_short = blinds[1] <= forced == fields["starting_stacks"][seat]
    if is_short or (blinds[0] and not blinds[1]):
        big_blind = max(big_blind, fields["small_bet"])
    return big_blind


def _nets(
    fields: dict[str, Any], played: Replay, stacks: tuple[Money, ...] | None
) -> tuple[Money, ...]:
    """By the hand's own account if it gives one, since only that knows the rake."""
    seats = range(len(played.hands))
    paid = [sum(a.chips for a in played.actions if a.seat == seat) for seat in seats]
    live = [
        sum(a.chips for a in played.actions if a.seat == seat and a.kind != "ante")
        for seat in seats
    ]
    second = sorted(live)[-2]
    uncalled = [max(chips - second, 0) for chips in live]
    if "_winnings" in fields:  # our own field, which holds nets
        key, accounts = "_winnings", [_amounts(fields, "_winnings", len(seats))]
    elif stacks and "finishing_stacks" in fields:
        key, ends = "finishing_stacks", _amounts(fields, "finishing_stacks", len(seats))
        accounts = [tuple(ends[seat] - stacks[seat] for seat in seats)]
    elif "winnings" in fields and any(pots := _amounts(fields, "winnings", len(seats))):
        # An uncalled bet is in no pot, but histories converted from some sites count it as won.
        key, gross = "winnings", tuple(pots[seat] - paid[seat] for seat in seats)
        accounts = [tuple(gross[seat] + uncalled[seat] for seat in seats), gross]
    elif played.nets is None:
        raise HulheError(
            "unknown cards decide its showdown, and it gives no winnings or finishing_stacks"
        )
    else:
        return played.nets
    folded = {action.seat for action in played.actions if action.kind == "fold"}
    for nets in accounts:
        collected = [nets[seat] + paid[seat] - uncalled[seat] for seat in seats]
        if (
            -_ROUNDING <= -sum(nets) <= MOST_RAKE * sum(paid) + _ROUNDING
            and min(collected) >= -_ROUNDING
            and all(collected[seat] <= _ROUNDING for seat in folded)
        ):
            return nets
    raise HulheError(f"its money does not balance: its {key} do not fit bets of {sum(paid)}")


def _time(fields: dict[str, Any]) -> datetime | None:
    try:
        day = datetime(fields["year"], fields["month"], fields["day"])
        return datetime.combine(day, fields.get("time", time()))
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
