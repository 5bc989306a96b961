"""How each hand fares against a range, with the cards that they share taken out."""

from math import comb

import numpy as np

from hulhe.cards.deck import CARD_ENTRIES, EVERY_CARD, Deck, one_board
from hulhe.cards.ranking import strengths, weakest_first
from hulhe.cards.symmetry import boards_of, canonical_keys, hand_orbits, next_boards, stabilisers
from hulhe.engine.game_tree.blocks import pay_at
from hulhe.game.rules import Game
from hulhe.jit.decorators import inlined, kernel
from hulhe.parallel.workers import slices
from hulhe.runtime.arrays import Array

_BOARDS_AT_ONCE = 256


@inlined
def _count(sums: Array, card_pairs: Array, hand: int, weight: float) -> None:
    sums[card_pairs[hand, 0]] += weight
    sums[card_pairs[hand, 1]] += weight
    sums[EVERY_CARD] += weight


@inlined
def _apart(sums: Array, card_pairs: Array, hand: int) -> float:
    return sums[EVERY_CARD] - sums[card_pairs[hand, 0]] - sums[card_pairs[hand, 1]]  # type: ignore[no-any-return]


@kernel
def _add_compatible(card_pairs: Array, reach: Array, sums: Array, out: Array) -> None:
    """Fill float64 [row, hand] sums of the reach of the hands that share no card with each."""
    for k in range(len(reach)):
        sums.fill(0)
        for hand in range(reach.shape[1]):
            _count(sums, card_pairs, hand, reach[k, hand])
        for hand in range(reach.shape[1]):
            # The hand itself was taken off under both of its cards.
            out[k, hand] = max(0.0, _apart(sums, card_pairs, hand) + reach[k, hand])


@kernel
def _add_margins(
    keys: Array, weights: Array, card_pairs: Array, reach: Array, sums: Array, out: Array
) -> None:
    """Add float64 [row, hand] reach beaten less reach lost to, over weighted boards.

    `keys` are the boards' hands, weakest first. Each hand is credited with the reach below it and
    with the reach up to and including its ties, and debited with the whole.
    """
    hands = keys.shape[1]
    for b in range(len(keys)):
        first = 0
        while first < hands and keys[b, first] < 0:
            first += 1
        for k in range(len(reach)):
            sums.fill(0)
            start = first
            while start < hands:
                end = start
                while end < hands and keys[b, end] >> 32 == keys[b, start] >> 32:
                    hand = keys[b, end] & 2047
                    out[k, hand] += weights[b] * _apart(sums, card_pairs, hand)
                    end += 1
                for i in range(start, end):
                    _count(sums, card_pairs, keys[b, i] & 2047, reach[k, keys[b, i] & 2047])
                for i in range(start, end):
                    hand = keys[b, i] & 2047
                    out[k, hand] += weights[b] * _apart(sums, card_pairs, hand)
                start = end
            for i in range(first, hands):
                hand = keys[b, i] & 2047
                out[k, hand] -= weights[b] * _apart(sums, card_pairs, hand)


def _as_rows(reach: Array) -> Array:
    return np.ascontiguousarray(reach, np.float64).reshape(-1, reach.shape[-1])


def compatible_reach(deck: Deck, reach: Array) -> Array:
    """[..., hand] how much of an opponent's [..., hand] reach can be dealt beside each hand."""
    rows = _as_rows(reach)
    out = np.empty_like(rows)
    _add_compatible(deck.card_pairs, rows, np.empty(CARD_ENTRIES), out)
    return out.reshape(reach.shape)


def showdown_margin(game: Game, boards: Array, weights: Array, reach: Array) -> Array:
    """[..., hand] reach that each hand beats, less what it loses to, over some complete boards."""
    deck, rows = game.deck(), _as_rows(reach)
    out, sums = np.zeros_like(rows), np.empty(CARD_ENTRIES)
    for part in slices(len(boards), _BOARDS_AT_ONCE):
        keys = weakest_first(strengths(deck, boards[part], game.three_card))
        _add_margins(keys, weights[part].astype(np.float64), deck.card_pairs, rows, sums, out)
    return out.reshape(reach.shape)


def payoffs(
    game: Game, round_: int, board: Array, seat: int, stakes: Array, reach: dict[str, Array]
) -> dict[str, Array]:
    """A seat's counterfactual values at each fold, and in the last round at each showdown.

    `reach` is the opponent's, by history within the round. `stakes` are the chips that each player
    brought into the round, and broadcast against it.
    """
    rules, deck = game.betting.rounds[round_], game.deck()
    ends, live = [end for end in rules.ends if end in reach], deck.live(board)
    faced = {end: compatible_reach(deck, reach[end]) * live for end in ends if end[-1] == "f"}
    if round_ == game.rounds - 1:
        shown = [end for end in ends if end not in faced]
        at_showdowns = np.array([reach[end] for end in shown])
        margins = showdown_margin(game, board[None], np.ones(1), at_showdowns)
        faced.update(zip(shown, margins, strict=True))
    return {end: pay_at(rules, end, seat, stakes) * weight for end, weight in faced.items()}


def orbit_means(orbits: Array, values: Array) -> Array:
    """[..., hand] values, each replaced by the mean over the hands of its orbit.

    A sum over one board of each suit orbit is right only after this.
    """
    means = [np.bincount(orbits, row)[orbits] for row in _as_rows(values)]
    return np.reshape(means / np.bincount(orbits)[orbits], values.shape)


def complete_boards(
    game: Game, round_: int, cards: list[int], symmetric: bool
) -> tuple[Array, Array]:
    """One board of each suit orbit that a round's board can end as, and the orbits' sizes."""
    deck, left = game.deck(symmetric), sum(game.board_cards) - len(cards)
    if cards or not left:
        return next_boards(deck, one_board(cards)[0], (*game.deals(round_), left))
    boards = boards_of(canonical_keys(deck, (left,)), left)
    return boards, len(deck.card_maps) // stabilisers(deck, boards, (left,)).sum(axis=1)


def equities(game: Game, round_: int, cards: list[int], reach: Array, symmetric: bool) -> Array:
    """Each hand's share of the pot against a [hand] range, if all the cards are dealt.

    It is NaN for a hand that meets none of the range. `symmetric` says that the range tells no
    suits apart that the board does not.
    """
    deck, board = game.deck(symmetric), one_board(cards)
    margins = showdown_margin(game, *complete_boards(game, round_, cards, symmetric), reach)
    margins = orbit_means(hand_orbits(deck, board, game.deals(round_))[0], margins)
    unseen = len(deck.cards) - 2 * game.hole_cards - len(cards)
    faced = compatible_reach(deck, reach) * comb(unseen, sum(game.board_cards) - len(cards))
    known = deck.live(board)[0] & (faced > 1e-9 * faced.max())
    return np.asarray((0.5 + 0.5 * margins / np.where(known, faced, np.nan)).clip(0, 1))
