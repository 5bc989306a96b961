"""RLCard's two-player `limit-holdem`, whose rules differ from ACPC's. See docs/adapters.md."""

from collections.abc import Mapping
from typing import Any

from hulhe.bots.entrant import BotLike, Seated
from hulhe.cards.notation import format_cards, parse_cards
from hulhe.game.betting import is_over
from hulhe.game.bot import view_of
from hulhe.game.catalog import GAMES
from hulhe.game.dealing import replay
from hulhe.runtime.errors import HulheError

CALL, RAISE, FOLD, CHECK = range(4)

_HOLDEM = GAMES["holdem"]
_BLIND, _DEALER = 0, 1


def rounds_of(actions: str) -> list[str]:
    """A hand's `c`s and `r`s by round, the last being the one under way.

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
    for line in later:
        dealer_opens, taken = taken % 2 == 0, taken + len(line)
        if dealer_opens and line != "cc":
            line = line[1:] if line.startswith("c") else "c" + line
        parts.append(line)
    return "/".join(parts)


def choose(player: Seated, actions: str, hand: list[int], board: list[int]) -> int:
    """RLCard's number for a bot's action after a hand's `c`s and `r`s."""
    if (history := translate(actions)) is None:
        return CALL
    seat, deck = _BLIND if len(actions) % 2 else _DEALER, _HOLDEM.deck()
    betting_state = replay(_HOLDEM, history)[-1]
    view = view_of(
        betting_state, 0, seat, deck.hand_name(deck.hand_index(hand)), format_cards(board)
    )
    return {"fold": FOLD, "call": CALL if view.to_call else CHECK, "raise": RAISE}[
        player.decide(view)
    ]


class RLCardAgent:
    """Any hold'em bot as an agent for `rlcard.make("limit-holdem")`."""

    use_raw = False

    def __init__(self, bot: BotLike, seed: int = 0) -> None:
        self._player = Seated.ready(bot, _HOLDEM, seed)

    def step(self, state: Mapping[str, Any]) -> int:
        """The number of a legal action."""
        raw = state.get("raw_obs", {})
        if "raise_nums" not in raw or len(raw["all_chips"]) != 2:
            raise HulheError("RLCardAgent plays only RLCard's limit-holdem, with two players.")
        actions = "".join("r" if name == "raise" else "c" for _, name in state["action_record"])
        hand, board = (
            parse_cards("".join(card[::-1] for card in raw[key]))
            for key in ("hand", "public_cards")
        )
        return choose(self._player, actions, hand, board)

    def eval_step(self, state: Mapping[str, Any]) -> tuple[int, dict[str, Any]]:
        """The same, with RLCard's slot for details."""
        return self.step(state), {}
