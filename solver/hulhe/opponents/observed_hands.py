"""A player's heads-up hands, put into our game's terms."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hulhe.game.rules import Game
from hulhe.histories.followed_hand import follow, forced_bets
from hulhe.histories.reading import read_hands
from hulhe.histories.record import Hand, Skipped, composed
from hulhe.runtime.errors import HulheError, unknown
from hulhe.storage.files import PathLike
from hulhe.storage.text import printable

_PLAYERS_OFFERED = 20


class ObservedHand(NamedTuple):
    """One hand of the player's. The betting may stop before the hand did."""

    seat: int
    history: str
    hand: str  #: "" if it was never shown
    board: str
    opponent_hand: str  #: the same


@dataclass
class ObservedHands:
    """A player's hands, with an account of each one that is not used whole."""

    used: list[ObservedHand] = field(default_factory=list)
    #: Counts by reason: of hands used only as far as they kept to the rules, and not used at all.
    cut_short: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    #: The same for hands, whoever played them, that the readers skipped.
    unread: Counter[str] = field(default_factory=Counter)
    first_broken: str | None = None

    def note_skipped(self, skipped: Skipped) -> None:
        """Count a hand that was not read."""
        self.unread["broken" if skipped.broken else skipped.reason] += 1
        if skipped.broken and not self.first_broken:
            self.first_broken = skipped.message.removesuffix(".")

    def account(self) -> dict[str, Any]:
        """As plain values."""
        return {
            "used": len(self.used),
            "cards_hidden": sum(not used.hand for used in self.used),
            "cut_short": dict(self.cut_short),
            "left_out": dict(self.left_out),
            "unread": dict(self.unread),
            "first_broken": self.first_broken,
        }


def read_observed_hands(files: tuple[PathLike, ...], player: str, game: Game) -> ObservedHands:
    """A player's hands in some files. At least one can be used."""
    observed, players, player = ObservedHands(), Counter[str](), composed(player)
    for hand in read_hands(*files, game=game, on_skip=observed.note_skipped):
        players.update(hand.players)
        if player not in hand.players:
            continue
        if len(hand.players) != 2:
            observed.left_out["more than two players"] += 1
            continue
        seats = _seats(game, hand)
        history, reason = ("", "other blinds") if seats is None else follow(game, hand, seats)[1:]
        own = hand.players.index(player)
        if len(hand.board) < 2 * game.board_size(history.rstrip("/").count("/")):
            history, reason = "", "the board is missing"
        if reason:
            (observed.cut_short if history else observed.left_out)[reason] += 1
        if history and seats:
            shown = hand.board[: 2 * game.board_size(history.count("/"))]
            # Whether cards were shown depends on the betting that is cut, so they would mislead.
            cards = ("", shown, "") if reason else (hand.hands[own], shown, hand.hands[1 - own])
            observed.used.append(ObservedHand(seats[own], history, *cards))
    if player not in players:
        known = [name for name, _ in players.most_common(_PLAYERS_OFFERED)]
        if not known:
            why = observed.first_broken or "Check that this is their game"
            raise HulheError(f"The files hold no hands of {game.name}. {why}.")
        raise unknown("player", player, map(printable, known))
    if not observed.used:
        reasons = ", ".join(f"{reason} ({count:,})" for reason, count in observed.left_out.items())
        raise HulheError(
            f"None of {printable(player)}'s hands is one of heads-up {game.name}: {reasons}."
        )
    return observed


def _seats(game: Game, hand: Hand) -> tuple[int, int] | None:
    """Our seat for each of the hand's, by their blinds; None if those are not the game's."""
    posted = forced_bets(hand)
    if len(set(game.blinds)) == 1:
        return (0, 1) if posted[0] == posted[1] else None
    # Sites round a small blind, as in 2/5, which changes little.
    if max(posted) != hand.big_blind or not 0 < min(posted) < max(posted):
        return None
    return (0, 1) if (posted[0] > posted[1]) == (game.blinds[0] > game.blinds[1]) else (1, 0)
