"""Recorded hands as rows of features, in the order of time."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import numpy as np

from hulhe.cards.deck import one_board
from hulhe.cards.notation import parse_cards
from hulhe.cards.ranking import strengths
from hulhe.game.catalog import GAMES
from hulhe.histories.record import Hand
from hulhe.opponents.contexts import contexts_of
from hulhe.opponents.features import FEATURES, features_of
from hulhe.opponents.frequencies import Frequencies
from hulhe.runtime.arrays import Array
from hulhe.runtime.progress import OnProgress, Progress

_HOLDEM = GAMES["holdem"]
_HANDS_A_REPORT = 1000


class Players:
    """Everyone's frequencies, from the hands so far."""

    def __init__(self) -> None:
        self.generic = Frequencies()
        self.named: dict[str, Frequencies] = defaultdict(partial(Frequencies, self.generic))


@dataclass(frozen=True)
class Examples:
    """All are by decision."""

    rows: Array
    choices: Array
    hands: Array  #: its hand's place in time
    strengths: Array  #: of the player's cards, after the flop and if they are known; else NaN

    def where(self, kept: Array) -> "Examples":
        """Some of them."""
        return Examples(*(column[kept] for column in vars(self).values()))


def in_time_order(hands: Iterable[Hand]) -> list[Hand]:
    """Hands that have no time keep the order given, before the others."""
    return sorted(hands, key=lambda hand: (hand.time or datetime.min).replace(tzinfo=None))


def hand_strength(hand: str, board: str) -> float:
    """The share of the other hands that it beats now, with ties as halves."""
    deck, held = _HOLDEM.deck(), parse_cards(hand)
    shown = strengths(deck, one_board(parse_cards(board)))[0]
    own, opponents = shown[deck.hand_index(held)], shown[(shown >= 0) & deck.live(np.array(held))]
    beaten, tied = np.count_nonzero(own > opponents), np.count_nonzero(own == opponents)
    return float(beaten + tied / 2) / len(opponents)


def examples_of(
    hands: list[Hand], player: str | None, players: Players, progress: OnProgress
) -> Examples:
    """One player's decisions, or everyone's. A hand joins `players` only once it is over."""
    rows, labels = array("f"), array("d")
    for number, hand in enumerate(hands):
        seated = [players.named[name] for name in hand.players]
        contexts = list(contexts_of(hand.actions, len(seated), hand.bet_sizes))
        for context in contexts:
            if player in (None, hand.players[context.seat]):
                rows.extend(features_of(context, hand.board, seated, players.generic))
                board = hand.board[: 2 * _HOLDEM.board_sizes[context.round]]
                held = hand.hands[context.seat]
                strength = hand_strength(held, board) if held and board else np.nan
                labels.extend((context.choice, number, strength))
        for context in contexts:
            seated[context.seat].add([context])
        if number % _HANDS_A_REPORT == 0:
            progress(Progress("Features", number / len(hands)))
    choices, numbers, known = np.reshape(labels, (-1, 3)).T
    return Examples(np.reshape(rows, (-1, len(FEATURES))), choices.astype(int), numbers, known)
