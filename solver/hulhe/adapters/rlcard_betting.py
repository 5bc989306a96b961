"""RLCard's betting: reading it from a state or an environment, and putting it in ACPC's terms.

Its players act strictly in turn, so a hand's *actions*, a string of `c`s and `r`s, say it all.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from hulhe.game.betting import is_over
from hulhe.game.catalog import GAMES
from hulhe.runtime.errors import HulheError

_HOLDEM = GAMES["holdem"]
_BIG_BLIND, _BETS, _CAP = 2, (2, 2, 4, 4), 4


def rounds_of(actions: str) -> list[str]:
    """A hand's actions by round, the last being the one under way.

    >>> rounds_of("rcccr")
    ['rc', 'cc', 'r']
    """
    rounds = [""]
    for action in actions:
        rounds[-1] += action
        if is_over(rounds[-1]):
            rounds.append("")
    return rounds


def translate(actions: str) -> str | None:
    """The ACPC history with the same bets by the same players; None when facing a fifth bet.

    RLCard's players act strictly in turn from the small blind on, so the dealer may open a round.

    >>> translate("rcrc"), translate("crcr"), translate("rrrr")
    ('rc/crc/c', 'crc/r', None)
    """
    first, *later = rounds_of(actions)
    if first.count("r") > _HOLDEM.caps[0]:
        if not later:
            return None
        first = first.replace("r", "", 1)
    parts, taken = [first], len(rounds_of(actions)[0])
    for line in later[: _HOLDEM.rounds - 1]:
        dealer_opens, taken = taken % 2 == 0, taken + len(line)
        if dealer_opens and line != "cc":
            line = line[1:] if line.startswith("c") else "c" + line
        parts.append(line)
    return "/".join(parts)


def actions_in_env(env: Any) -> str:
    """Exactly, also after `step_back`. A fold is given as `c`."""
    if not env.game.allow_step_back:
        return _letters(env.action_recorder)
    # The record keeps steps that were taken back, but the stack of earlier states does not.
    tables = [*(snapshot[5] for snapshot in env.game.history), env.game.players]
    stakes = [max(player.in_chips for player in players) for players in tables]
    return "".join("r" if after > before else "c" for before, after in pairwise(stakes))


def actions_in_state(state: Mapping[str, Any], player: int | None) -> str:
    """The actions before a decision of `player`, if it is known who that is.

    After `step_back`, the record also has the steps that were taken back, and does not mark them.
    The chips and counts of raises still give every bet. They leave open only whether a round began
    with a check, and for that the line whose steps come latest in the record is taken.
    """
    raw, record = state["raw_obs"], state["action_record"]
    round_ = _HOLDEM.board_sizes.index(len(raw["public_cards"]))
    # RLCard does not restore the count for the round under way.
    raises = [*raw["raise_nums"][:round_]]
    earlier = _BIG_BLIND + sum(count * bet for count, bet in zip(raises, _BETS, strict=False))
    raises.append((max(raw["all_chips"]) - earlier) // _BETS[round_])
    owes, opener = raw["my_chips"] < max(raw["all_chips"]), record[0][0] if record else 0
    places = {}
    for actions in _lines_with(tuple(raises), owes):
        is_players_turn = player is None or not record or (opener + len(actions)) % 2 == player
        if is_players_turn and (latest := _latest_steps(actions, record)) is not None:
            places[actions] = latest
    if not places:
        raise HulheError("This state's chips do not fit its action_record. Give a fresh state.")
    return max(places, key=places.__getitem__)


def _letters(record: Sequence[tuple[int, str]]) -> str:
    return "".join("r" if name == "raise" else "c" for _, name in record)


@cache
def _lines_with(raises: tuple[int, ...], owes: bool) -> list[str]:
    """The lines to a decision that have so many raises in each round."""
    lines = [""]
    for count in raises[:-1]:
        ends = [start + "r" * count + "c" for start in ("", "c")] if count else ["cc"]
        lines = [line + end for line in lines for end in ends]
    lines = [line + start + "r" * raises[-1] for line in lines for start in ("", "c")]
    return [line for line in lines if owes == _owes(line) and 0 <= raises[-1] <= _CAP]


def _owes(actions: str) -> bool:
    return not actions or actions.endswith("r")


def _latest_steps(actions: str, record: Sequence[tuple[int, str]]) -> list[int] | None:
    """Where in the record each action was last taken, from the last back; None if one never was."""
    places, place = [], len(record)
    for taken in reversed(range(len(actions))):
        name = "raise" if actions[taken] == "r" else "call" if _owes(actions[:taken]) else "check"
        place -= 1
        while place >= 0 and tuple(record[place]) != ((record[0][0] + taken) % 2, name):
            place -= 1
        if place < 0:
            return None
        places.append(place)
    return places
