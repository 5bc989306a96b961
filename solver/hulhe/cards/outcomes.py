"""How one hold'em hand fares against each other hand, counted over every way to deal the rest."""

from typing import Any

import numpy as np

from hulhe.cards.deck import Deck, one_board
from hulhe.cards.ranking import card_bits, strength_of, strengths
from hulhe.cards.symmetry import boards_of, canonical_keys, extensions, stabilisers
from hulhe.jit.decorators import inlined, kernel
from hulhe.parallel.workers import Workers, slices
from hulhe.runtime.arrays import Array

_BOARDS_A_JOB = 512
#: A count of wins is kept in the bits above a count of ties.
_WIN = 1 << 16


def outcomes(deck: Deck, hand: list[int], board: list[int], cards: int) -> tuple[Array, Array]:
    """[opposing hand] counts of wins and of ties, once the board has up to two more `cards`."""
    if cards < 2:
        shown = strengths(deck, extensions(deck, one_board(hand + board), cards)[0, :, len(hand) :])
        own = shown[:, deck.hand_index(hand), None]
        return ((own > shown) & (shown >= 0)).sum(axis=0), (own == shown).sum(axis=0)
    left = np.setdiff1d(deck.cards, hand + board)
    own, counts = np.zeros((2, len(left), len(left)), np.int32)
    _two_cards(np.array(hand), np.array(board), left, np.zeros_like(left), own, counts)
    found, (low, high) = np.zeros(len(deck.hands), np.int64), np.triu_indices(len(left), 1)
    found[deck.hand_at[left[low], left[high]]] = counts[low, high]
    return found // _WIN, found % _WIN


@inlined
def _score(own: Any, opponent: Any) -> Any:
    return _WIN * (own > opponent) + (own == opponent)


@inlined
def _suit_count(card: int) -> int:
    return 1 << 4 * (card & 3)


@kernel
def _two_cards(
    hand: Array, board: Array, left: Array, bits: Array, own: Array, counts: Array
) -> None:
    """Rank each four of the ascending cards `left` once, for all six ways to split them between
    the opponent's hand and the board. `own` and `counts` are [lower card, higher card].
    """
    n, shown, held = len(left), card_bits(board, len(board)), card_bits(hand, len(hand))
    suits = 0  # four bits a suit
    for card in board:
        suits += _suit_count(card)
    for a in range(n):
        bits[a] = card_bits(left[a:], 1)
    for a in range(n):
        for b in range(a + 1, n):
            own[a, b] = strength_of(held | shown | bits[a] | bits[b], False)
    for a in range(n):
        for b in range(a + 1, n):
            for c in range(b + 1, n):
                six, ab, ac, bc, opponent = shown | bits[a] | bits[b] | bits[c], 0, 0, 0, 0
                by_suit = suits + _suit_count(left[a]) + _suit_count(left[b]) + _suit_count(left[c])
                for d in range(c + 1, n):
                    # Without four of a suit, only the last card's rank matters.
                    if by_suit & 0x4444 or d == c + 1 or left[d] >> 2 != left[d - 1] >> 2:
                        opponent = strength_of(six | bits[d], False)
                    ab += _score(own[c, d], opponent)
                    ac += _score(own[b, d], opponent)
                    bc += _score(own[a, d], opponent)
                    counts[c, d] += _score(own[a, b], opponent)
                    counts[b, d] += _score(own[a, c], opponent)
                    counts[a, d] += _score(own[b, c], opponent)
                counts[a, b] += ab
                counts[a, c] += ac
                counts[b, c] += bc


@kernel
def _tally(shown: Array, sizes: Array, hands: Array, out: Array) -> None:
    """Add [2, k, opposing hand] wins and ties of `hands`, from [board, hand] strengths."""
    for k in range(len(hands)):
        wins, ties = out[0, k], out[1, k]
        for b in range(len(shown)):
            opponents, own, size = shown[b], shown[b, hands[k]], sizes[b]
            for h in range(len(opponents) if own >= 0 else 0):
                wins[h] += size if (opponents[h] < own) & (opponents[h] >= 0) else np.int32(0)
                ties[h] += size if opponents[h] == own else np.int32(0)


def all_in_outcomes(deck: Deck, hands: Array, workers: Workers) -> Array:
    """[2, k, opposing hand] wins and ties of some hands over all five-card boards.

    One board of each suit orbit is ranked, against every image of the hands.
    """
    boards = boards_of(canonical_keys(deck, (5,)), 5)
    images, image_of = np.unique(deck.hand_maps[:, hands], return_inverse=True)

    def count(part: slice) -> Array:
        sizes = len(deck.card_maps) // stabilisers(deck, boards[part], (5,)).sum(axis=1)
        out = np.zeros((2, len(images), len(deck.hands)), np.int32)
        _tally(strengths(deck, boards[part]), sizes.astype(np.int32), images, out)
        return out

    counts = np.asarray(sum(workers.map(count, slices(len(boards), _BOARDS_A_JOB))), np.int64)
    moved = counts[:, image_of.reshape(-1, len(hands), 1), deck.hand_maps[:, None]]
    return np.asarray(moved.sum(axis=1) // len(deck.card_maps))
