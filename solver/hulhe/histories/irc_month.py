"""One month of the IRC database, joined and replayed as whole columns, which is what makes it fast.

A player's row has a string of letters for each round. Players act in turn, so sorting the letters
by round, then by place in the string, then by seat gives the order of play.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count

import numpy as np

from hulhe.histories.record import Action, Hand, Skipped, holdem_bets
from hulhe.runtime.arrays import Array

_ROUNDS = ("preflop", "flop", "turn", "river")
_ROW = np.dtype(
    [
        ("name", "O"),
        *((column, "i8") for column in ("stamp", "players", "position")),
        *((column, "O") for column in _ROUNDS),
        *((column, "i8") for column in ("stack", "paid", "received")),
        *((column, "O") for column in ("card_a", "card_b")),
    ]
)
_SOUND_ROW = re.compile(
    r"^ *\S+(?: +[0-9]{1,12}){3}(?: +\S+){4}(?: +-?[0-9]{1,12}){3}(?= |$).*", re.M
)
_HEAD = re.compile(r"\s*([0-9]{1,11})(?:\s+\S+){2}\s+([0-9]+)(?:\s+\S+){4}(.*)")
#: Cards, of which none comes again.
_CARDS = re.compile(r"(?:([2-9TJQKA][cdhs])(?!.*\1))*")
_LETTERS = "BfkcbrQ"
_KINDS = ("blind", "fold", "check", "call", "bet", "raise", "leave")
_BLIND, _FOLD, _CHECK, _CALL, _BET, _RAISE, _LEAVE = range(len(_KINDS))
_USUAL_BIG_BLIND = 10
_MOST_SEATS = 64
_EPOCH = datetime(1970, 1, 1)


def read_rows(text: str) -> Array:
    """A player's table. A row that lacks the columns is left out, which breaks only its hand."""

    def parse(lines: list[str]) -> Array:
        padded = [f"{line} - -" for line in lines if len(line) > 1]  # cards are often absent
        if not padded:
            return np.zeros(0, _ROW)
        return np.loadtxt(
            padded, _ROW, comments=None, usecols=range(len(_ROW.names or ())), ndmin=1
        )

    text = text.replace("\r", " ").replace("\t", " ")
    try:
        return parse(text.split("\n"))
    except ValueError:
        return parse([" ".join(line.split()) for line in _SOUND_ROW.findall(text)])


def hands_of(source: str, heads: str, tables: list[Array]) -> Iterator[Hand | Skipped]:
    """From the text of `hdb`, and every player's rows."""
    rows = np.concatenate([read_rows(""), *tables])
    rows = rows[(rows["position"] > 0) & (rows["position"] <= _MOST_SEATS)]
    rows = rows[np.lexsort((rows["position"], rows["stamp"]))]
    stamps, starts, hand_of = np.unique(rows["stamp"], return_index=True, return_inverse=True)
    big_blind = _big_blind(rows)
    actions, row_of, unsound = _replay(rows, hand_of, big_blind)
    unsound |= rows["position"] != np.arange(len(rows)) - starts[hand_of] + 1
    faulty = np.bincount(hand_of, unsound, len(stamps)).tolist()
    ends = np.append(starts, len(rows))
    row_at, action_at = (
        ends.tolist(),
        np.searchsorted(hand_of[row_of], np.arange(len(ends))).tolist(),
    )
    number_of, sizes = dict(zip(stamps.tolist(), count())), holdem_bets(big_blind, 2 * big_blind)
    held = np.where(rows["card_b"] == "-", "", rows["card_a"] + rows["card_b"])
    columns = (rows["name"], rows["stack"], held, rows["received"] - rows["paid"])
    names, stacks, hands, won = (tuple(column.tolist()) for column in columns)
    for line, text in enumerate(heads.split("\n"), 1):
        place = f"{source}/hdb, line {line}"
        if not (head := _HEAD.match(text)):
            if text.strip():
                yield Skipped(place, "it lacks the database's columns")
            continue
        i, board = number_of.pop(stamp := int(head[1]), None), "".join(head[3].split())
        if i is None or str((end := row_at[i + 1]) - (start := row_at[i])) != head[2]:
            yield Skipped(place, f"it does not have a row for each of its {head[2]} players")
        elif faulty[i] or not _is_deal(board, shown := hands[start:end]):
            yield Skipped(place, "its seats, actions, chips and cards do not fit together")
        else:
            time, played = (
                _EPOCH + timedelta(0, stamp),
                actions[action_at[i] : action_at[i + 1]],
            )
            seated = names[start:end], stacks[start:end], shown
            yield Hand(place, time, *seated, board, big_blind, sizes, played, won[start:end])


def _is_deal(board: str, hands: tuple[str, ...]) -> bool:
    fits = len(board) in (0, 6, 8, 10) and {*map(len, hands)} <= {0, 4}
    return fits and _CARDS.fullmatch(board + "".join(hands)) is not None


def _big_blind(rows: Array) -> int:
    """The tables do not give the stakes, but a big blind who folds at once has paid just that."""
    paid = rows["paid"][(rows["position"] == 2) & (rows["preflop"] == "Bf") & (rows["paid"] > 0)]
    amounts, counts = np.unique(paid, return_counts=True)
    return int(amounts[counts.argmax()]) if len(paid) else _USUAL_BIG_BLIND


def _turns(letters: str) -> list[int]:
    """A marks the last action as all in. Q and K mean that the player left or was thrown out."""
    played, *gone = re.split("[QK]", letters.replace("A", "").replace("-", ""))
    turns = [*map(_LETTERS.find, played)]
    return [*turns, _LEAVE] if gone and "f" not in played else turns


def _spelled_out(rows: Array) -> tuple[Array, Array, Array, Array]:
    """Each action's `4 * row + round`, its place in that string, and its kind; and by row,
    whether its player went all in or left.
    """
    known: dict[str, int] = defaultdict(count().__next__)
    codes = np.column_stack([np.fromiter(map(known.__getitem__, rows[r]), int) for r in _ROUNDS])
    turns = [_turns(letters) for letters in known]
    lengths = np.array([len(kinds) for kinds in turns], int)
    counts = lengths[codes.ravel()]
    string = np.repeat(np.arange(len(counts)), counts)
    place = np.arange(len(string)) - (counts.cumsum() - counts)[string]
    kinds = np.array([kind for kinds in turns for kind in kinds], int)
    kind = kinds[(lengths.cumsum() - lengths)[codes.ravel()[string]] + place]
    odd = np.array([bool(re.search("[QKA]", letters)) for letters in known], bool)
    return string, place, kind, odd[codes].any(axis=1)


def _replay(rows: Array, hand_of: Array, big_blind: int) -> tuple[tuple[Action, ...], Array, Array]:
    """All actions in order, the row of each, and by row whether it contradicts its chips."""
    string, place, kind, odd = _spelled_out(rows)
    row, round_ = np.divmod(string, len(_ROUNDS))
    order = np.lexsort((place, len(_ROUNDS) * hand_of[row] + round_))
    chips = np.zeros(len(row), int)
    chips[order] = _levels(4 * hand_of[row[order]] + round_[order], kind[order], big_blind)
    # What a player adds is the level that it reaches, less the last that it reached in the round.
    paying = np.flatnonzero(np.isin(kind, (_BLIND, _CALL, _BET, _RAISE)))
    levels, goes_on = chips[paying], np.diff(string[paying], prepend=-1) == 0
    chips[:] = 0
    chips[paying] = levels - np.roll(levels, 1) * goes_on
    missing = rows["paid"] - np.bincount(row, chips, len(rows)).astype(int)
    # An all-in's size is not recorded, so a player's last payment takes up the difference.
    last = paying[np.diff(row[paying], append=len(rows)) != 0]
    chips[last] = (chips[last] + missing[row[last]]).clip(0, 2**40)
    unsound = (missing != 0) & (np.bincount(hand_of, odd)[hand_of] == 0)
    unsound[row[kind < 0]] = True
    code = ((chips * 4 + round_) * _MOST_SEATS + rows["position"][row] - 1) * 8 + kind.clip(0)
    codes, which = np.unique(code, return_inverse=True)
    made = np.fromiter(map(_action, codes.tolist()), object, len(codes))
    return tuple(made[which[order]].tolist()), row[order], unsound


def _action(code: int) -> Action:
    rest, seat = divmod(code // 8, _MOST_SEATS)
    return Action(rest % 4, seat, _KINDS[code % 8], rest // 4)


def _levels(betting: Array, kind: Array, big_blind: int) -> Array:
    """The bet to match after each action, for actions in order. `betting` numbers their rounds."""
    opens = np.diff(betting, prepend=-1) != 0
    rises = np.isin(kind, (_BET, _RAISE)) * big_blind * (1 + (betting % 4 > 1))
    rises += (opens & (kind == _BLIND)) * big_blind
    total = rises.cumsum()
    levels = total - (total - rises)[opens][opens.cumsum() - 1]
    small = opens & (kind == _BLIND) & (np.roll(kind, -1) == _BLIND) & ~np.roll(opens, -1)
    return np.asarray(np.where(small, big_blind // 2, levels))
