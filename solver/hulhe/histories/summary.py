"""Statistics by player, and conversion to PHH and ACPC."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from hulhe.game.catalog import GAMES, GameLike
from hulhe.histories.acpc import LogNames, rules_line
from hulhe.histories.acpc_hands import write_acpc
from hulhe.histories.phh_writing import write_phh
from hulhe.histories.reading import Sources, game_to_read, list_files, read_hands
from hulhe.histories.record import DECISIONS, Hand, Money, Skipped
from hulhe.runtime.arguments import as_optional_path, as_progress
from hulhe.runtime.errors import HulheError, positive_number, unknown
from hulhe.runtime.progress import OnProgress, Progress, silent
from hulhe.storage.compression import open_text
from hulhe.storage.files import PathLike, check_output, numbered_paths, replacing

#: Rupeneite's line between tight and loose.
LOOSE = 0.28

_SUFFIXES = {"phh": ".phhs", "acpc": ".log"}
_PAYING = frozenset(["call", "bet", "raise"])
_MOST_LISTED = 100
_HANDS_A_REPORT = 1000


@dataclass(slots=True)
class _Player:
    hands: int = 0
    entered: int = 0
    raised: int = 0
    bets: int = 0
    calls: int = 0
    last_entered: int = 0  #: a hand's number, so that each counts once
    last_raised: int = 0
    #: By big blind, so that sums stay exact.
    won: dict[Money, Money] = field(default_factory=lambda: defaultdict(int))


class _Counts:
    def __init__(self) -> None:
        self.hands, self.heads_up, self.other_games, self.broken = 0, 0, 0, 0
        self.faults: list[str] = []
        self.actions: dict[str, int] = defaultdict(int)
        self.players: dict[str, _Player] = defaultdict(_Player)

    def skip(self, skipped: Skipped) -> None:
        if not skipped.broken:
            self.other_games += 1
            return
        self.broken += 1
        if len(self.faults) < _MOST_LISTED:
            self.faults.append(skipped.message)

    def add(self, hand: Hand) -> None:
        self.hands += 1
        self.heads_up += len(hand.players) == 2
        players, kinds = [self.players[name] for name in hand.players], self.actions
        for round_, seat, kind, _ in hand.actions:
            kinds[kind] += 1
            if kind in _PAYING:
                player = players[seat]
                if kind == "call":
                    player.calls += 1
                else:
                    player.bets += 1
                    if round_ == 0 and player.last_raised != self.hands:
                        player.raised, player.last_raised = player.raised + 1, self.hands
                if round_ == 0 and player.last_entered != self.hands:
                    player.entered, player.last_entered = player.entered + 1, self.hands
        for player, won in zip(players, hand.winnings, strict=True):
            player.hands += 1
            player.won[hand.big_blind] += won

    def by_player(self, loose: float) -> Iterator[dict[str, Any]]:
        busiest_first = sorted(self.players.items(), key=lambda pair: (-pair[1].hands, pair[0]))
        for name, player in busiest_first:
            is_loose, is_aggressive = (
                player.entered >= loose * player.hands,
                player.bets > player.calls,
            )
            blinds = sum(Decimal(won) / big_blind for big_blind, won in player.won.items())
            yield {
                "name": name,
                "hands": player.hands,
                "mbb": 1000 * float(blinds) / player.hands,
                "chips": float(sum(player.won.values())),
                "vpip": player.entered / player.hands,
                "raise_rate": player.raised / player.hands,
                "aggression": player.bets / player.calls if player.calls else None,
                "style": f"{'loose' if is_loose else 'tight'}-"
                + ("aggressive" if is_aggressive else "passive"),
            }


def summarise_hands(
    *files: Sources,
    game: GameLike | None = None,
    loose: float = LOOSE,
    to: str | None = None,
    output: PathLike | None = None,
    progress: OnProgress = silent,
) -> dict[str, Any]:
    """Count the hands in some histories, describe each player, and convert the hands if asked.

    Args:
        *files: Files, archives or folders, or lists of them.
        game: The rules of ACPC logs, whether read or written. By default, those that all the files
            state, or else hold'em.
        loose: The VPIP, from 0 to 1, from which a player is called loose.
        to: "phh" or "acpc", to write the hands in that format too.
        output: Where to write them. By default, a new file in the current folder.
        progress: Called with the count of hands so far.

    Returns:
        Plain values: the counts `hands`, `heads_up`, `skipped`, `other_games` and `broken`;
        `actions` by kind; the first `faults`; and `players`, with win rates in mbb/g. With `to`,
        also `file` and the count `written`.

    Raises:
        HulheError: No hand can be read or written, or the output is one of the inputs.
        RunError: The output could not be written to its end.
    """
    if positive_number("loose", loose) > 1:
        raise HulheError(f"loose is {loose}, but it is a share of hands, such as {LOOSE}.")
    paths, progress, names = list_files(files), as_progress(progress), LogNames()
    rules, counts, written = game_to_read(paths, game), _Counts(), 0
    to, path = _output(to, as_optional_path("output", output), [*paths, game])
    if to == "phh" and (rules.board_cards, rules.ranks) != (GAMES["holdem"].board_cards, 13):
        raise HulheError(f"PHH has no variant for {rules.name}. Write it as an ACPC log.")
    with ExitStack() as stack:
        file = None
        if path:
            temporary = stack.enter_context(replacing(path))
            file = stack.enter_context(open_text(temporary, path))
            if to == "acpc" and rules != GAMES["holdem"]:
                file.write(rules_line(rules))
        for hand in read_hands(paths, game=rules, on_skip=counts.skip):
            counts.add(hand)
            if file:
                if to == "phh":
                    text = write_phh(written, hand)
                else:
                    text = write_acpc(rules, written, hand, names)
                if text:
                    file.write(text)
                    written += 1
            if counts.hands % _HANDS_A_REPORT == 0:
                progress(Progress("Reading", None, f"{counts.hands:,} hands"))
        if not counts.hands and not counts.other_games:
            raise HulheError(counts.faults[0] if counts.faults else "There are no hands to read.")
        if path and not written:
            raise HulheError(f"None of the {counts.hands:,} hands can be written as {to}.")
    summary = {
        "hands": counts.hands,
        "heads_up": counts.heads_up,
        "actions": {kind: counts.actions[kind] for kind in DECISIONS},
        "skipped": counts.other_games + counts.broken,
        "other_games": counts.other_games,
        "broken": counts.broken,
        "faults": counts.faults,
        "players": list(counts.by_player(loose)),
    }
    return summary | ({"file": str(path), "written": written} if path else {})


def _output(to: str | None, output: Path | None, read: list[object]) -> tuple[str, Path | None]:
    if to is None:
        if output is not None:
            raise HulheError("An output needs a format to write: phh or acpc.")
        return "", None
    if (kind := str(to).strip().lower()) not in _SUFFIXES:
        raise unknown("format", str(to), _SUFFIXES)
    unused = (path for path in numbered_paths("hands", _SUFFIXES[kind]) if not path.exists())
    path = output or next(unused)
    check_output(path, *read)
    return kind, path
