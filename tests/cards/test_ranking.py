from itertools import combinations, pairwise

import numpy as np
import pytest

from hulhe.cards.deck import deck_of, one_board
from hulhe.cards.notation import format_cards, parse_cards
from hulhe.cards.ranking import BLOCKED, CATEGORIES, CATEGORY_SHIFT, strengths
from hulhe.cards.symmetry import canonical
from tests.naive import cards as naive

DECK = deck_of(13, 4, 2)


def strength(hand, board):
    return strengths(DECK, one_board(parse_cards(board)))[0, DECK.hand_index(parse_cards(hand))]


@pytest.mark.parametrize(
    ("board", "better", "worse"),
    [
        ("2c3d4hKs9c", "5d6s", "Ah5s"),
        ("2c3d4hKs9c", "Ah5s", "KdKh"),
        ("QcKd2h3s8c", "4d4s", "Ah7d"),  # Q-K-A-2-3 is no straight
        ("7c7d7hQs2c", "QcQd", "AcAd"),
        ("AhJh8h6h2c", "4hKs", "3hAs"),
        ("6c6d6h6s9c", "Kd2c", "QcQd"),
    ],
)
def test_winners(board, better, worse):
    assert strength(better, board) > strength(worse, board)


@pytest.mark.parametrize(
    ("board", "one", "other"), [("KcKd9h9s7c", "4c4d", "5h2s"), ("6c6d6h6sAc", "Kd2c", "QcQd")]
)
def test_ties(board, one, other):
    assert strength(one, board) == strength(other, board)


def test_all_seven_card_hands_have_the_published_categories():
    boards = np.array(list(combinations(range(52), 5)), np.int8)
    keys = np.concatenate([canonical(DECK, part, [5])[0] for part in np.array_split(boards, 50)])
    _, first, sizes = np.unique(keys, return_index=True, return_counts=True)
    counts = np.zeros(len(CATEGORIES) + 1, np.int64)
    for size in np.unique(sizes):
        for part in np.array_split(first[sizes == size], 40):
            categories = strengths(DECK, boards[part]) >> CATEGORY_SHIFT
            counts += size * np.bincount(categories.ravel() + 1, minlength=len(counts))
    splits = 21  # the ways to call two of seven cards the private ones
    assert counts[1:].sum() == 133_784_560 * splits
    assert dict(zip(CATEGORIES, counts[1:] / splits, strict=True)) == {
        "straight flush": 41_584,
        "four of a kind": 224_848,
        "full house": 3_473_184,
        "flush": 4_047_644,
        "straight": 6_180_020,
        "three of a kind": 6_461_620,
        "two pair": 31_433_400,
        "pair": 58_627_800,
        "high card": 23_294_460,
    }


def test_all_three_card_hands_have_the_published_categories():
    found = strengths(DECK, np.arange(52)[:, None], three_card=True)
    counts = np.bincount(found[found != BLOCKED] >> CATEGORY_SHIFT) / 3
    assert counts.tolist() == [16_440, 3_744, 1_096, 720, 52, 48]


@pytest.mark.parametrize(("size", "three_card"), [*((size, False) for size in range(6)), (1, True)])
@pytest.mark.parametrize(("ranks", "suits"), [(13, 4), (6, 4), (13, 2)])
def test_order_matches_the_naive_twin(ranks, suits, size, three_card):
    deck, rng = deck_of(ranks, suits, 2), np.random.default_rng(size)
    boards = rng.permuted(np.tile(deck.cards, (30, 1)), axis=1)[:, :size]
    found, pairs = strengths(deck, boards, three_card), []
    assert ((found == BLOCKED) == ~deck.live(boards)).all()
    for b, h in rng.permutation(np.argwhere(found != BLOCKED))[:400]:
        names = tuple(format_cards([card]) for card in (*boards[b], *deck.hands[h]))
        pairs.append((found[b, h], naive.rank(names, three_card)))
    pairs.sort()
    for (low, naive_low), (high, naive_high) in pairwise(pairs):
        assert naive_low < naive_high if low < high else naive_low == naive_high
