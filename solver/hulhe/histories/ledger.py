"""The money of one hand from a poker site: each bet checked by the limits, and the pot balanced."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from hulhe.histories.record import (
    DECISIONS,
    MOST_RAKE,
    Action,
    Hand,
    Money,
    checked_cards,
    holdem_bets,
)
from hulhe.runtime.errors import HulheError


class Stakes(NamedTuple):
    """The big blind is the small bet. `small_blind` is used only where no line posts the blinds."""

    small_blind: Money
    small_bet: Money
    big_bet: Money


class Entry(NamedTuple):
    """An `Action`, with the player's name in place of a seat."""

    round: int
    name: str
    kind: str
    chips: Money


class Ledger:
    """Give it a hand's actions and wins in order. What cannot have happened is a HulheError."""

    def __init__(self, stakes: Stakes) -> None:
        self.bet_sizes = holdem_bets(stakes.small_bet, stakes.big_bet)
        self.round = 0
        self.entries: list[Entry] = []
        self.stacks: dict[str, Money] = {}
        self.paid: dict[str, Money] = defaultdict(int)
        self.wins: list[tuple[str, Money]] = []
        #: Players who need not match a bet: they are all in, or lost their connection.
        self.excused: set[str] = set()
        self._in_round: dict[str, Money] = defaultdict(int)
        self._folded: set[str] = set()

    def add(self, name: str, kind: str, chips: Money = 0) -> None:
        """Record an action that adds `chips` to the pot."""
        if name in self._folded:
            if kind == "fold":  # a player who times out may be folded twice
                return
            raise HulheError(f"{name} acts after folding")
        self.entries.append(Entry(self.round, name, kind, chips))
        self.paid[name] += chips
        if kind != "ante":
            self._in_round[name] += chips
        if kind == "fold":
            self._folded.add(name)
        if name in self.stacks and self.paid[name] >= self.stacks[name]:
            self.excused.add(name)

    def post(self, name: str, chips: Money, has_dead_part: bool) -> None:
        """Record a blind. One who missed the blinds may post more, which is then an ante."""
        live = min(chips, self.bet_sizes[0])
        if chips > live:
            if not has_dead_part:
                raise HulheError(f"{name} posts {chips}, which is more than the big blind")
            self.add(name, "ante", chips - live)
        if live:
            self.add(name, "blind", live)

    def bet(self, name: str, kind: str, chips: Money, is_total: bool = False) -> None:
        """Record a call, bet or raise, or an "all-in" that is one of them.

        With `is_total`, `chips` is all that the player has put in during this round.
        """
        if self.round >= len(self.bet_sizes):
            raise HulheError(f"{name} bets after the river's betting is over")
        own, level = self._in_round[name], max(self._in_round.values())
        total = chips if is_total else own + chips
        if kind == "all-in":
            kind = "call" if total <= level else "raise" if level else "bet"
        self.add(name, kind, total - own if is_total else chips)
        if self.round == 0:
            level = max(level, self.bet_sizes[0])  # a big blind may be short
        self._check_limits(name, kind, own, total, level)

    def _check_limits(self, name: str, kind: str, own: Money, total: Money, level: Money) -> None:
        size = self.bet_sizes[self.round]
        full = level if kind == "call" else level + size
        # Some sites count an all-in for part of a bet as a whole one, and raise from there.
        most = full if kind == "call" or not level % size else full + size - level % size
        if not own < total <= most or (total < full and not self.excused):
            raise HulheError(f"{name}'s {kind} comes to {total}, which the limits do not allow")

    def is_round_over(self, players: Iterable[str]) -> bool:
        """Whether each of those dealt in who can still act has acted, and owes nothing."""
        level = max(self._in_round.values(), default=0)
        acted = {e.name for e in self.entries if e.round == self.round and e.kind in DECISIONS}
        able = set(players) - self._folded - self.excused
        return bool(acted) and able <= acted and all(self._in_round[n] == level for n in able)

    def next_round(self) -> None:
        """End a round of betting, in which everyone must have matched the bet or folded."""
        level = max(self._in_round.values(), default=0)
        for name in self.paid:
            if self._in_round[name] < level and name not in self._folded | self.excused:
                raise HulheError(f"{name} neither calls nor folds, so a line is missing")
        self.round += 1
        self._in_round.clear()

    def nets(
        self, total: Money | None, rake: Money | None, wins_include_uncalled: bool
    ) -> dict[str, Money]:
        """What each player won, less what they paid.

        Args:
            total: The pot as the site states it, before or after the rake.
            rake: What the site says that it took, if it says.
            wins_include_uncalled: The site's habit. The other way is taken if only it balances.

        Raises:
            HulheError: Nobody wins, or the bets do not come to the wins and the rake.
        """
        won: dict[str, Money] = defaultdict(int)
        live: dict[str, Money] = defaultdict(int)
        for name, chips in self.wins:
            won[name] += chips
        for entry in self.entries:
            live[entry.name] += 0 if entry.kind == "ante" else entry.chips
        if len(self.paid) < 2 or not won or not won.keys() <= self.paid.keys():
            raise HulheError("it is cancelled or cut off: no player wins it")
        blinds = [entry for entry in self.entries if entry.kind == "blind"]
        has_bets = any(entry.kind in ("call", "raise", "bet") for entry in self.entries)
        in_full = (e.chips == self.bet_sizes[0] or e.name in self.excused for e in blinds)
        if has_bets and not any(in_full):
            raise HulheError(f"nobody posts the big blind of {self.bet_sizes[0]}")
        (most, bettor), (second, _) = sorted(zip(live.values(), live, strict=True))[:-3:-1]
        pot, wins, uncalled = sum(self.paid.values()), sum(won.values()), most - second
        # When all fold to the big blind, Bovada and its converters hand back the whole of it.
        if total == pot - most and not has_bets:
            uncalled = most
        if total is not None and not {total, total + (rake or 0)} & {pot, pot - uncalled}:
            raise HulheError(f"its bets come to {pot - uncalled}, but its pot is {total}")

        def balances(returned: Money) -> bool:
            taken = pot - wins - returned
            if won[bettor] + returned < uncalled:
                return False
            return taken == rake if rake is not None else 0 <= taken <= MOST_RAKE * (pot - uncalled)

        # 888 lists an uncalled bet as a pot of its own when another player is all in.
        listed = self.excused and (bettor, uncalled) in self.wins and wins + uncalled != pot
        for returned in (0, uncalled) if wins_include_uncalled or listed else (uncalled, 0):
            if balances(returned):
                won[bettor] += returned
                self.next_round()
                return {name: won[name] - paid for name, paid in self.paid.items()}
        stated = "" if rake is None else f", with a rake of {rake}"
        raise HulheError(
            f"its money does not balance: the bets come to {pot - uncalled}, "
            f"but the wins to {wins}{stated}"
        )

    def hand(
        self,
        source: str,
        time: datetime | None,
        nets: Mapping[str, Money],
        cards: Mapping[str, str],
        board: str,
    ) -> Hand:
        """The record, from `nets` in the order of play after the first round.

        Raises:
            HulheError: The cards do not fit together.
        """
        players = list(nets)
        stacks_known = nets.keys() <= self.stacks.keys()
        return Hand(
            source,
            time,
            tuple(players),
            tuple(self.stacks[name] for name in players) if stacks_known else None,
            *checked_cards([cards.get(name, "") for name in players], board),
            self.bet_sizes[0],
            self.bet_sizes,
            tuple(Action(r, players.index(who), kind, n) for r, who, kind, n in self.entries),
            tuple(nets.values()),
        )
