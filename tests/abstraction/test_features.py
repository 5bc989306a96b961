import numpy as np
import pytest

from hulhe.abstraction.features import Features
from hulhe.abstraction.nearest import nearest
from hulhe.abstraction.showdown import opponent_clusters
from hulhe.cards.deck import deck_of
from hulhe.cards.notation import format_cards, parse_cards
from hulhe.parallel.workers import Workers
from tests.helpers import make_game
from tests.naive import features as naive

GAME = make_game(6, 2, 2, (0, 2, 1, 1))


def names(cards):
    return tuple(format_cards([card]) for card in cards)


def cluster_of(hand):
    return opponent_clusters(GAME.deck())[GAME.deck().hand_index(parse_cards("".join(hand)))]


@pytest.mark.parametrize("round_", [1, 2, 3])
def test_features_match_their_naive_twins(round_):
    features, rng = Features(GAME, {}, Workers(2)), np.random.default_rng(round_)
    boards = features.boards(round_)
    for b, h in rng.permutation(np.argwhere(GAME.deck().live(boards)))[:6]:
        spot = (GAME, round_, names(GAME.deck().hands[h]), names(boards[b]))
        final = np.array(naive.final_strengths(*spot))
        found = {
            name: features.get(name, round_)[b, h]
            for name in ("ehs", "ehs2", "spread", "ochs", "distribution", "histogram")
        }
        assert found["ehs"] == pytest.approx(65535 * final.mean(), abs=1.5)
        assert found["ehs2"] == pytest.approx(65535 * (final**2).mean(), abs=2.5)
        assert found["spread"] == pytest.approx(65535 * final.var(), abs=5)
        assert found["ochs"] == pytest.approx(
            255 * np.array(naive.ochs(*spot, cluster_of)), abs=1.5
        )
        if round_ < 3:
            eighths = 255 * np.array(naive.eighths(*spot))
            assert found["distribution"][-8:] == pytest.approx(eighths, abs=0.6)
            bins = np.floor(final * 65535 + 0.5) * 50 // 65536
            below = [255 * (bins <= k).mean() for k in range(50)]
            assert found["histogram"] == pytest.approx(below, abs=1.01)


def test_potential_features_count_the_next_rounds_nearest_guides():
    rng = np.random.default_rng(0)
    guides = {3: rng.integers(256, size=(32, 8), dtype=np.uint8)}
    features, deck = Features(GAME, guides, Workers(1)), GAME.deck()
    boards, river = features.boards(2), features.get("ochs", 3).astype(int)
    for b, h in rng.permutation(np.argwhere(deck.live(boards)))[:10]:
        left = np.setdiff1d(deck.cards, [*boards[b], *deck.hands[h]])
        keys, moves = features.canonical(np.array([[*boards[b], card] for card in left]))
        points = river[np.searchsorted(features.keys(3), keys), deck.hand_maps[moves, h]]
        closest = np.square(points[:, None] - guides[3]).sum(axis=2).argmin(axis=1)
        expected = 255 * np.bincount(closest, minlength=32) / len(left)
        assert features.get("potential", 2)[b, h] == pytest.approx(expected, abs=0.51)


def test_holdem_has_the_published_opponent_clusters():
    sizes = np.bincount(opponent_clusters(deck_of(13, 4, 2)))
    assert sizes.tolist() == [224, 188, 164, 202, 140, 206, 160, 42]


@pytest.mark.parametrize("manhattan", [False, True])
@pytest.mark.parametrize(("count", "dims", "top"), [(1, 1, 256), (45, 24, 256), (130, 3, 4)])
def test_nearest_matches_its_naive_twin(count, dims, top, manhattan):
    rng = np.random.default_rng(count)
    points, parents = rng.integers(top, size=(500, dims)), rng.integers(3, size=500)
    centres = rng.integers(top, size=(3, count, dims))
    distances = (np.abs(points[:, None] - centres[parents]) ** (1 if manhattan else 2)).sum(axis=2)
    found = nearest(points.astype(np.uint8), parents, centres.astype(np.uint8), manhattan)
    assert (found == distances.argmin(axis=1)).all()
