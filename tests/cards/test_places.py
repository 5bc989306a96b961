import numpy as np
import pytest

from hulhe.cards.deck import deck_of
from hulhe.cards.places import places
from hulhe.cards.ranking import dealt_strengths, strengths
from hulhe.cards.symmetry import canonical_keys


@pytest.mark.parametrize(("ranks", "suits", "size"), [(13, 4, 3), (6, 4, 5), (4, 3, 1), (3, 2, 0)])
def test_a_place_is_the_least_image_and_the_first_way_there(ranks, suits, size):
    deck = deck_of(ranks, suits, 1)
    boards = np.random.default_rng(size).permuted(np.tile(deck.cards, (300, 1)), axis=1)[:, :size]
    rows, permutations = places(deck, boards, (size,))
    for board, row, permutation in zip(boards, rows, permutations, strict=True):
        images = [sorted(card_map[board].tolist()) for card_map in deck.card_maps]
        assert permutation == images.index(min(images))
        key = sum(card << 6 * i for i, card in enumerate(min(images)[::-1]))
        assert canonical_keys(deck, (size,))[row] == key


def test_dealt_hands_rank_as_they_do_among_all_hands():
    deck = deck_of(13, 4, 2)
    cards = np.random.default_rng(0).permuted(np.tile(deck.cards, (200, 1)), axis=1)
    boards, holes = cards[:, :5], cards[:, 5:11].reshape(-1, 3, 2)
    expected = np.take_along_axis(strengths(deck, boards), deck.hand_indices(holes), axis=1)
    assert (dealt_strengths(boards, holes, False) == expected).all()
