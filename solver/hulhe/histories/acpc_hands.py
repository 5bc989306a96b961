"""Between ACPC logs and hand records."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import chain, islice, pairwise

from hulhe.cards.notation import format_cards
from hulhe.game.dealing import NOBODY, replay
from hulhe.game.rules import Game
from hulhe.histories.acpc import (
    LoggedHand,
    LogNames,
    hand_lines,
    read_state_line,
    state_line,
    write_cards,
)
from hulhe.histories.record import DECISIONS, MOST_RAKE, Action, Hand, Skipped
from hulhe.runtime.errors import HulheError

_SIZED_RAISE = re.compile(r"STATE[^:]*:[^:]*:[^:]*r\d", re.IGNORECASE)
_LINES_TO_JUDGE = 1000
_ROUNDING = Decimal("0.0001")
_LETTERS = dict(zip(DECISIONS, "fccrr", strict=True))


def read_acpc(name: str, lines: Iterable[str], game: Game) -> Iterator[Hand | Skipped]:
    """The hands of `game`, at a table of any size."""
    lines = iter(lines)
    opening = list(islice(lines, _LINES_TO_JUDGE))
    # A no-limit hand with no raise looks like a limit one, so the file is judged as a whole.
    no_limit = any(map(_SIZED_RAISE.match, opening))
    for number, line, header in hand_lines(chain(opening, lines)):
        source = f"{name}, line {number}"
        if no_limit or header.excludes(game) or _has_other_hole_cards(game, line):
            yield Skipped(source, "another game", False)
            continue
        try:
            logged = _paid_up(read_state_line(game, number, line))
        except HulheError as error:
            yield Skipped.because(source, error)
            continue
        table = logged.betting_state.game
        yield Hand(
            source,
            None,
            tuple(logged.names),
            None,
            tuple(map(format_cards, logged.hands)),
            format_cards(logged.board),
            table.big_blind,
            table.raise_sizes,
            _actions(table, logged.betting_state.history),
            tuple(logged.winnings),
        )


def _has_other_hole_cards(game: Game, line: str) -> bool:
    fields = line.replace(" ", "").split(":")
    sizes = set(map(len, fields[3].split("/")[0].split("|"))) if len(fields) == 6 else set()
    return len(sizes) == 1 and sizes <= {2, 4, 6, 8} - {2 * game.hole_cards}


def _paid_up(logged: LoggedHand) -> LoggedHand:
    """A log of other stakes would give wrong win rates. Winners may have paid a rake."""
    state = logged.betting_state
    for won, paid, folded in zip(logged.winnings, state.paid, state.folded, strict=True):
        if not -paid <= won <= (-paid if folded else sum(state.paid) - paid):
            raise HulheError(
                f"a player wins {won} after putting in {paid}, which cannot happen in "
                f"{state.game.name}. Give the log's own game"
            )
    # The dealer rounds each share of a split pot to six places.
    lost, pot = -sum(logged.winnings), sum(state.paid)
    if not -_ROUNDING <= lost <= MOST_RAKE * pot + _ROUNDING:
        raise HulheError(f"its money does not balance: the nets come to {-lost} in a pot of {pot}")
    return logged


@lru_cache(maxsize=2**14)
def _actions(game: Game, history: str) -> tuple[Action, ...]:
    antes = len(set(game.blinds)) == 1
    posts = sorted((chips, seat) for seat, chips in enumerate(game.blinds) if chips)
    actions = [Action(0, seat, "ante" if antes else "blind", chips) for chips, seat in posts]
    for state, after in pairwise(replay(game, history)):
        chips = after.paid[state.seat] - state.paid[state.seat]
        kind = "fold" if after.folded[state.seat] else "call" if chips else "check"
        if max(after.paid) > max(state.paid):
            kind = "raise" if state.raises or (state.round == 0 and not antes) else "bet"
        actions.append(Action(state.round, state.seat, kind, chips))
    return tuple(actions)


def history_in(game: Game, hand: Hand) -> str | None:
    """A hand's ACPC betting, if it followed exactly these rules, at any stakes."""
    try:
        table = game.for_seats(len(hand.players))
        rounds = [""] * (hand.actions[-1].round + 1)
        for action in hand.actions:
            rounds[action.round] += _LETTERS.get(action.kind, "")
        if replay(table, history := "/".join(rounds))[-1].seat != NOBODY:
            return None
    except HulheError:
        return None
    expected = [(*step[:3], step.chips * hand.big_blind) for step in _actions(table, history)]
    played = [(*step[:3], step.chips * table.big_blind) for step in hand.actions]
    return history if sorted(played) == sorted(expected) and played[2:] == expected[2:] else None


def write_acpc(game: Game, number: int, hand: Hand, names: LogNames) -> str | None:
    """A STATE line in the game's chips, with unseen cards blank; None if it breaks the rules."""
    if (history := history_in(game, hand)) is None:
        return None
    cards = write_cards(game, hand.hands, hand.board, history.count("/"))
    winnings = [Decimal(chips) * game.big_blind / hand.big_blind for chips in hand.winnings]
    return state_line(number, history, cards, winnings, names.of(hand.players))
