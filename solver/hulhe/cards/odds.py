"""Equity, hand strength and potential in hold'em (Papp 1998). Every figure is exact."""

from dataclasses import dataclass
from math import comb

import numpy as np

from hulhe.cards.deck import deck_of
from hulhe.cards.notation import format_cards, parse_cards
from hulhe.cards.outcomes import all_in_outcomes, outcomes
from hulhe.cards.ranges import parse_range
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, whole_number

_BOARD_SIZES = (0, 3, 4, 5)
_AHEAD, _TIED, _BEHIND = range(3)


@dataclass(frozen=True)
class Odds:
    """A hand's odds against a range, in which each hand counts by its weight.

    Attributes:
        equity: The share of the pot at the showdown.
        strength: The share of the range that is beaten now, with ties as halves.
        ppot: The chance of getting ahead, if behind now.
        npot: The chance of falling behind, if ahead now.
        ehs: `strength * (1 - npot) + (1 - strength) * ppot`.
        combinations: The hands of the range that the known cards leave possible.
        ahead: The total weight of the hands that are beaten now.
        tied: The total weight of those that tie now.
        behind: The total weight of those that are better now.
    """

    equity: float
    strength: float
    ppot: float
    npot: float
    ehs: float
    combinations: int
    ahead: float
    tied: float
    behind: float


def odds(
    hand: str,
    board: str = "",
    against: str = "any",
    *,
    lookahead: int | None = None,
    threads: int | None = None,
) -> Odds:
    """Count a hold'em hand's equity, strength and potential against a range.

    Args:
        hand: Two cards, such as "AhKh".
        board: No cards, or three to five.
        against: A hand or a range, such as "JJ+,AKs" or "top pair+, flush draw".
        lookahead: The board cards that the potentials look ahead. By default, to the river.
        threads: The threads that rank all boards before the flop. By default, one a core.

    Returns:
        The exact figures, as shares from 0 to 1.

    Raises:
        HulheError: A card is wrong or repeated, or the range leaves no possible hand.

    >>> round(odds("AdQc", "3h4cJh").ppot, 6)
    0.208324
    """
    deck, held, shown = deck_of(13, 4, 2), parse_cards(hand), parse_cards(board)
    if len(held) != 2 or len(shown) not in _BOARD_SIZES:
        raise HulheError(
            f"A hand has 2 cards and a board 0, 3, 4 or 5, but {hand!r} and {board!r} have "
            f"{len(held)} and {len(shown)}."
        )
    if repeated := [format_cards([card]) for card in held if card in shown]:
        raise HulheError(
            f"The hand and the board both hold {' and '.join(repeated)}. A deck has one of each."
        )
    weights = parse_range(against, deck, shown) * deck.live(np.array(held + shown))
    if not weights.any():
        raise HulheError(f"Every hand of {against[:60]!r} holds a card of the hand or the board.")
    if threads is not None:
        whole_number("threads", threads, 1)
    to_come = _BOARD_SIZES[-1] - len(shown)
    if lookahead is not None and not (shown and to_come):
        raise HulheError("A lookahead applies only on the flop and the turn. Leave it out.")
    seen = to_come if lookahead is None else whole_number("lookahead", lookahead, 1, to_come)

    def outcome_probs(cards: int) -> Array:
        if cards > 2:
            with Workers(threads) as workers:
                counts = all_in_outcomes(deck, np.array([deck.hand_index(held)]), workers)[:, 0]
        else:
            counts = np.array(outcomes(deck, held, shown, cards))
        wins, ties = counts / comb(len(deck.cards) - len(shown) - 4, cards)
        return np.array([wins, ties, 1 - wins - ties])

    after = {cards: outcome_probs(cards) for cards in {0, seen, to_come}}
    return _summary(weights, after[0], after[seen], after[to_come])


def _summary(weights: Array, now: Array, later: Array, last: Array) -> Odds:
    """From each opposing hand's weight, and our [ahead, tied, behind] shares at three times."""
    moves, (ahead, tied, behind) = (now * weights) @ later.T, (now @ weights).tolist()
    gained = moves[_BEHIND, _AHEAD] + (moves[_BEHIND, _TIED] + moves[_TIED, _AHEAD]) / 2
    lost = moves[_AHEAD, _BEHIND] + (moves[_AHEAD, _TIED] + moves[_TIED, _BEHIND]) / 2
    ppot = float(gained / (behind + tied / 2)) if behind + tied else 0.0
    npot = max(0.0, float(lost / (ahead + tied / 2))) if ahead + tied else 0.0
    equity, strength = (float([1, 0.5, 0] @ when @ weights / weights.sum()) for when in (last, now))
    ehs = strength * (1 - npot) + (1 - strength) * ppot
    return Odds(equity, strength, ppot, npot, ehs, int((weights > 0).sum()), ahead, tied, behind)
