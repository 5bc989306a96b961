from itertools import permutations

import numpy as np
import pytest

from hulhe.cards.deck import deck_of
from hulhe.cards.symmetry import boards_of, canonical, canonical_keys, count_orbits, next_boards

DECK = deck_of(13, 4, 2)


@pytest.mark.parametrize(
    ("deals", "count"), [((3,), 1_755), ((4,), 16_432), ((5,), 134_459), ((3, 1), 63_193)]
)
def test_canonical_boards_have_the_published_counts(deals, count):
    assert len(canonical_keys(DECK, deals)) == count_orbits(DECK, deals) == count


def test_counts_too_large_to_list_are_the_published_ones():
    deals = [(3, 1, 1), (2,), (2, 3), (2, 3, 1), (2, 3, 1, 1)]
    published = [2_554_656, 169, 1_286_792, 55_190_538, 2_428_287_420]
    assert [count_orbits(DECK, one) for one in deals] == published


def test_orbit_sizes_cover_every_flop():
    assert next_boards(DECK, np.zeros(0, int), (0, 3))[1].sum() == 22_100


@pytest.mark.parametrize("suits", [1, 2, 3, 4])
def test_canonical_board_matches_the_naive_twin(suits):
    deck, used = deck_of(6, suits, 2), range(4 - suits, 4)
    boards = np.random.default_rng(suits).permuted(np.tile(deck.cards, (100, 1)), axis=1)[:, :5]
    keys, permutation = canonical(deck, boards, (3, 1, 1))
    for board, found, p in zip(boards, boards_of(keys, 5).tolist(), permutation, strict=True):
        maps = [dict(zip(used, order, strict=True)) for order in permutations(used)]
        images = [[card - card % 4 + one[card % 4] for card in board] for one in maps]
        assert found == min(sorted(image[:3]) + image[3:] for image in images)
        moved = deck.card_maps[p, board].tolist()
        assert found == sorted(moved[:3]) + moved[3:]
