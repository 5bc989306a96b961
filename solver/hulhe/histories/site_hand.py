"""The lines of one hand from an online room. The rooms differ in wording more than in substance."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal, InvalidOperation

from hulhe.histories.record import Action, Hand, Money, checked_cards, holdem_bets
from hulhe.runtime.errors import HulheError

AMOUNT = r"(\d(?:[\d,.]{0,20}\d)?)"

_MOST_SEATS = 23


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_AMOUNT = _pattern(AMOUNT)
_SEAT = _pattern(
    rf"Seat (\d\d?): (.{{1,80}}?) \( ?[^\w\s]?{AMOUNT}[^()]{{0,80}}\)[^()]{{0,80}}(\(.*\))?$"
)
_BUTTON = _pattern(r"Seat #?(\d\d?) is the button$|^The button is in seat #(\d\d?)")
_STREET = _pattern(r"\*+ (?:Dealing )?(flop|turn|river) \*+.*\[([^]]*)\]")
_SUMMARY = _pattern(r"\*+ Summary \*+")
_TOTAL = _pattern(rf"Total pot [^\w\s]?{AMOUNT}")
_DEALT = _pattern(r"Dealt to (.+?) \[([^]]*)\]")
_SUMMARY_SEAT = _pattern(r"Seat (\d\d?): .* (?:showed|mucked) \[([^]]*)\]")
_SHOWS = _pattern(r"(?:shows|mucks|folds|doesn't show|does not show) \[([^]]*)\]")
_WINS = _pattern(
    rf"(?:collected|wins|ties for|cashed out)(?!.* (?:tournament|bounty)).*?(?<![#-]){AMOUNT}"
)
_VERB = _pattern(r"(folds|checks|calls|bets|raises|posts|antes|is all-in(?= +\[))\b(.*)")
_ROUNDS = {"flop": 1, "turn": 2, "river": 3}


@dataclass(frozen=True)
class Dialect:
    """How a room writes its hands."""

    colon: bool = False  #: whether a colon parts a name from its action, and not from its chat
    second_small_blind_is_dead: bool = False
    wins_include_uncalled: bool = False


def read_money(text: str) -> Money:
    """An exact amount. A comma before the last one or two digits is a decimal one.

    >>> read_money("1,847.80"), read_money("1.847,80"), read_money("7,723")
    (Decimal('1847.80'), Decimal('1847.80'), 7723)
    """
    if re.search(r",\d\d?$", text):
        text = text.replace(".", "").replace(",", ".")
    try:
        amount = Decimal(text.replace(",", ""))
    except InvalidOperation:
        raise HulheError(f"{text!r} is not an amount") from None
    return amount if "." in text else int(amount)


class SiteHand:
    """Give it each line after the header. Chat and notices are passed over."""

    def __init__(self, dialect: Dialect, small_bet: Money, big_bet: Money) -> None:
        self._dialect, self._sizes = dialect, holdem_bets(small_bet, big_bet)
        self._seats: dict[str, tuple[int, Money]] = {}
        self._cards: dict[str, str] = {}
        self._actions: list[tuple[int, str, str, Money]] = []
        self._in_round: dict[str, Money] = defaultdict(int)
        self._won: dict[str, Money] = defaultdict(int)
        self._button, self._round, self._board, self._in_summary = 0, 0, "", False
        self._total: Money | None = None

    def read(self, line: str) -> None:
        """Take in one line."""
        line = line[:500]
        if not self._actions and (seat := _SEAT.match(line)) and len(self._seats) < _MOST_SEATS:
            self._seats[seat[2]] = (int(seat[1]), read_money(seat[3]))
        elif street := _STREET.match(line):
            if _ROUNDS[street[1].lower()] != self._round + 1:
                raise HulheError(f"its {street[1].lower()} comes out of turn")
            self._round, self._board = self._round + 1, f"{self._board} {street[2]}"
            self._in_round.clear()
        elif _SUMMARY.match(line):
            self._in_summary = True
        elif self._in_summary and (total := _TOTAL.match(line)):
            self._total = read_money(total[1])
        elif self._in_summary and (shown := _SUMMARY_SEAT.match(line)):
            for name in (name for name, (n, _) in self._seats.items() if n == int(shown[1])):
                self._show(name, shown[2])
        elif dealt := _DEALT.match(line):
            self._show(dealt[1], dealt[2])
        elif not self._players_line(line) and (button := _BUTTON.search(line)):
            self._button = int(button[1] or button[2])

    def _show(self, name: str, cards: str) -> None:
        if len(cards) > len(self._cards.get(name, "")) and "?" not in cards:
            self._cards[name] = cards

    def _players_line(self, line: str) -> bool:
        """One name may start with another, so the longest is tried first."""
        for name in sorted(filter(line.startswith, self._seats), key=len, reverse=True):
            rest, gap = line[len(name) :], ": " if self._dialect.colon else " "
            if won := _WINS.match(rest, 1) if rest.startswith(" ") else None:
                self._won[name] += read_money(won[1])
                return True
            if not rest.startswith(gap):
                continue
            if shown := _SHOWS.match(rest, len(gap)):
                self._show(name, shown[1])
            if verb := _VERB.match(rest, len(gap)):
                self._act(name, verb[1].lower(), verb[2].lower())
            if shown or verb:
                return True
        return False

    def _act(self, name: str, verb: str, rest: str) -> None:
        if verb in ("folds", "checks"):
            self._add(name, verb[:-1], 0)
            return
        if not (amounts := [read_money(one) for one in _AMOUNT.findall(rest)]):
            raise HulheError(f"{name} {verb}, but no amount is given")
        if verb in ("posts", "antes"):
            self._post(name, f"{verb}{rest}", sum(amounts))
            return
        own, level = self._in_round[name], max(self._in_round.values(), default=0)
        chips = amounts[-1] - own if verb == "raises" and " to " in rest else amounts[0]
        kind = verb[:-1]
        if verb == "is all-in":
            kind = "call" if own + chips <= level else "raise" if level else "bet"
        level = max(level, self._sizes[0] * (self._round == 0))  # a big blind may be short
        if chips <= 0 or own + chips > level + self._sizes[self._round] * (kind != "call"):
            raise HulheError(f"{name} {verb}{rest}, which the limits do not allow")
        self._add(name, kind, chips)

    def _post(self, name: str, words: str, chips: Money) -> None:
        live = min(chips, self._sizes[0])
        is_second = "small blind" in words and any(one[2] == "blind" for one in self._actions)
        if re.search(r"\bantes?\b|dead small", words) or (
            is_second and self._dialect.second_small_blind_is_dead
        ):
            live = 0
        if chips > live:
            self._add(name, "ante", chips - live)
        if live:
            self._add(name, "blind", live)

    def _add(self, name: str, kind: str, chips: Money) -> None:
        self._actions.append((self._round, name, kind, chips))
        self._in_round[name] += chips * (kind != "ante")

    def finish(self, source: str, time: datetime | None) -> Hand:
        """The hand, if its money adds up. A player is someone who posts or acts."""
        paid: dict[str, Money] = defaultdict(int)
        live: dict[str, Money] = defaultdict(int)
        for _, name, kind, chips in self._actions:
            paid[name] += chips
            live[name] += chips * (kind != "ante")
        if len(paid) < 2 or not self._won or not set(self._won) <= set(paid):
            raise HulheError("it is cancelled or cut off: no player wins it")
        most, second = sorted(live.values(), reverse=True)[:2]
        pot, won, uncalled = sum(paid.values()), sum(self._won.values()), most - second
        if not self._dialect.wins_include_uncalled and won + uncalled <= pot:
            self._won[max(live, key=live.__getitem__)] += uncalled
        if won > pot or self._total not in (None, pot, pot - uncalled):
            raise HulheError(f"its bets come to {pot}, but its pot is {self._total or won}")
        start = self._button or self._seats[self._actions[0][1]][0] - 1
        players = sorted(paid, key=lambda name: (self._seats[name][0] - start - 1) % 100)
        return Hand(
            source,
            time,
            tuple(players),
            tuple(self._seats[name][1] for name in players),
            *checked_cards([self._cards.get(name, "") for name in players], self._board),
            self._sizes[0],
            self._sizes,
            tuple(Action(r, players.index(who), kind, n) for r, who, kind, n in self._actions),
            tuple(self._won[name] - paid[name] for name in players),
        )
