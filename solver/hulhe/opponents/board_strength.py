"""Every hold'em hand's strength on a board, now and one card on, for bots and opponent models."""

from functools import cache, cached_property, lru_cache

import numpy as np

from hulhe.cards.deck import deck_of, one_board
from hulhe.cards.notation import parse_cards
from hulhe.cards.ranking import strengths
from hulhe.cards.symmetry import extensions, hand_orbits
from hulhe.jit.decorators import kernel
from hulhe.runtime.arrays import Array

DECK = deck_of(13, 4, 2)

#: On a card to come, a hand is ranked among every so many of the others.
_STRIDE = 17
_ROLL_OUTS = 3000


@kernel
def _shares(shown: Array, stride: int, out: Array) -> None:
    """Fill [board, hand] shares of a sample of the hands that each beats, with ties as halves."""
    for b in range(len(shown)):
        row, found, opponents = shown[b], out[b], 0
        for j in range(b % stride, len(row), stride):
            opponent = row[j]
            if opponent >= 0:
                opponents += 1
                for h in range(len(row)):
                    found[h] += np.float32(row[h] > opponent) + np.float32(row[h] >= opponent)
        for h in range(len(row)):
            found[h] *= np.float32(0.5 / opponents)


def sampled_shares(shown: Array) -> Array:
    """[board, hand] hand strengths, each against about 70 hands. A blocked hand gets zero."""
    out = np.zeros(shown.shape, np.float32)
    _shares(shown, _STRIDE, out)
    return out


def random_boards(count: int) -> Array:
    """Always the same [board, card] complete boards."""
    return np.random.default_rng(0).permuted(np.tile(DECK.cards, (count, 1)), axis=1)[:, :5]


@cache
def starting_equity() -> Array:
    """Each hand's share of the pot against a random hand, estimated by roll-outs."""
    shown = strengths(DECK, random_boards(_ROLL_OUTS))
    kind = hand_orbits(DECK, one_board([]), (0,))[0]
    won, seen = sampled_shares(shown).sum(axis=0), (shown >= 0).sum(axis=0)
    return np.asarray(np.bincount(kind, won)[kind] / np.bincount(kind, seen)[kind])


def _percentiles(values: Array, among: Array) -> Array:
    ordered = np.sort(among)
    both = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")
    return np.asarray(both / (2 * len(ordered)))


@cache
def hand_number(hand: str) -> int:
    """A hand's place in the deck's order."""
    return DECK.hand_index(parse_cards(hand))


@cache
def possible_beside(hand: int) -> Array:
    """[hand]: whether it shares no card with this one."""
    return DECK.live(DECK.hands[hand])


class BoardStrength:
    """One board. Before the flop, hands are ranked by `starting_equity`."""

    def __init__(self, board: str) -> None:
        self.cards = parse_cards(board)
        self.now: Array = strengths(DECK, one_board(self.cards))[0] if board else starting_equity()
        self.live: Array = self.now >= 0
        self.draws = 0 < len(self.cards) < 5

    @cached_property
    def strength(self) -> Array:
        """Each hand's percentile, whatever cards it takes from the others."""
        return _percentiles(self.now, self.now[self.live])

    @cached_property
    def after_next_card(self) -> Array:
        """[next card, hand] strengths."""
        return strengths(DECK, extensions(DECK, one_board(self.cards), 1)[0])

    @cached_property
    def optimistic(self) -> Array:
        """A quick stand-in for every hand's EHS′: its strength, plus its mean rise in one card."""
        if not self.draws:
            return self.strength
        rises = np.maximum(
            sampled_shares(self.after_next_card) - self.strength.astype(np.float32), 0
        )
        return np.asarray(self.strength + rises.sum(axis=0) / (len(self.after_next_card) - 2))

    def against(self, hand: int, weights: Array) -> tuple[float, float]:
        """A hand's exact strength and one-card positive potential, against weighted hands."""
        weights = weights * self.live * possible_beside(hand)
        now = np.sign(self.now[hand] - self.now) / 2 + 0.5
        strength, behind = float(now @ weights / weights.sum()), weights @ (1 - now)
        if not self.draws or behind == 0:
            return strength, 0.0
        opponents = np.flatnonzero((now < 1) & (weights > 0))
        later = self.after_next_card[self.after_next_card[:, hand] >= 0]
        own, theirs = later[:, hand, None], later[:, opponents]
        wins, ties = ((own > theirs) & (theirs >= 0)).sum(axis=0), (own == theirs).sum(axis=0)
        gains = wins * (1 - now[opponents]) + ties / 2 * (now[opponents] == 0)
        return strength, float(gains @ weights[opponents] / (len(later) - 2) / behind)


@lru_cache(maxsize=16)
def board_strength(board: str) -> BoardStrength:
    """Shared, since both sides of a duplicate and all bots at a table see the same boards."""
    return BoardStrength(board)
