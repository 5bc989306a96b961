"""RLCard's betting: reading it from a state or an environment, and putting it in ACPC's terms.

Its players act strictly in turn, so a hand's *actions*, a string of `c`s and `r`s, say it all.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from hulhe.game.betting import is_over
from hulhe.game.catalog import GAMES

_HOLDEM = GAMES["holdem"]
_BIG_BLIND, _BETS = 2, (2, 2, 4, 4)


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


def actions_in_state(state: Mapping[str, Any], player: int | None) -> str | None:
    """The actions before a decision of `player`, if known; None if a step may have been taken back.

    The record keeps such steps and does not mark them. It then disagrees with the order of play,
    the board or the chips, unless all that was taken back is a round's opening check.
    """
    raw, record = state["raw_obs"], state["action_record"]
    actions = _letters(record)
    rounds, opener = rounds_of(actions), record[0][0] if record else 0
    in_turn = [((opener + n) % 2, _name(actions[:n], letter)) for n, letter in enumerate(actions)]
    bets = sum(line.count("r") * bet for line, bet in zip(rounds, _BETS, strict=False))
    fits = (
        [*map(tuple, record)] == in_turn
        and len(rounds) - 1 == _HOLDEM.board_sizes.index(len(raw["public_cards"]))
        and max(raw["all_chips"]) == _BIG_BLIND + bets
        and (raw["my_chips"] < max(raw["all_chips"])) == _owes(actions)
    )
    if len(rounds) > 1 and rounds[-1] == "c":
        fits = fits and player == (opener + len(actions)) % 2
    return actions if fits else None


def _letters(record: Sequence[tuple[int, str]]) -> str:
    return "".join("r" if name == "raise" else "c" for _, name in record)


def _name(earlier: str, letter: str) -> str:
    return "raise" if letter == "r" else "call" if _owes(earlier) else "check"


def _owes(actions: str) -> bool:
    return not actions or actions.endswith("r")
