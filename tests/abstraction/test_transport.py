"""The earth mover's distance of `potential-emd`."""

import numpy as np
import pytest
from scipy.optimize import linprog

import hulhe
from hulhe.abstraction.transport import MASS, cheapest, ground_distances, transport_costs
from tests.helpers import make_game


def histograms(rng, *shape, bins=12):
    shares = rng.dirichlet(np.full(bins, 0.3), size=shape)
    return rng.multinomial(MASS, shares).astype(np.uint8)


def greedy_cost(point, centre, ground):
    left, room, cost = point.tolist(), centre.tolist(), 0
    for nearness in range(len(left)):
        for source, costs in enumerate(ground.tolist()):
            target = sorted(range(len(left)), key=costs.__getitem__)[nearness]
            moved = min(left[source], room[target])
            left[source], room[target] = left[source] - moved, room[target] - moved
            cost += moved * costs[target]
    return cost


def least_cost(point, centre, ground):
    bins = len(point)
    totals = np.vstack([np.kron(np.eye(bins), np.ones(bins)), np.tile(np.eye(bins), bins)])
    return linprog(ground.ravel(), A_eq=totals, b_eq=np.concatenate([point, centre])).fun


@pytest.fixture
def ground():
    return ground_distances({3: np.random.default_rng(1).integers(256, size=(12, 8))}, 3)


def test_costs_match_their_naive_twin(ground):
    rng = np.random.default_rng(0)
    points, centres, parents = histograms(rng, 20), histograms(rng, 2, 19), rng.integers(2, size=20)
    expected = [
        [greedy_cost(point, centre, ground) for centre in centres[parent]]
        for point, parent in zip(points, parents, strict=True)
    ]
    assert transport_costs(points, parents, centres, ground).tolist() == expected
    assert (cheapest(points, parents, centres, ground) == np.argmin(expected, axis=1)).all()


def test_greedy_transport_is_a_little_above_the_best(ground):
    rng = np.random.default_rng(0)
    points, centres = histograms(rng, 5), histograms(rng, 1, 4)
    least = np.array([[least_cost(p, centre, ground) for centre in centres[0]] for p in points])
    ratios = transport_costs(points, np.zeros(5), centres, ground) / least
    assert ratios.min() >= 1 - 1e-6 and ratios.mean() < 1.2


@pytest.mark.parametrize("recall", ["imperfect", pytest.param("perfect", marks=pytest.mark.slow)])
def test_a_stored_strategy_finds_the_buckets_that_it_was_solved_in(recall, tmp_path):
    game, kind = make_game(3, 3, 1, (0, 1, 1, 1)), {"cards": "potential-emd", "buckets": [2, 2]}
    rounds = [{}, kind, kind | {"recall": recall}, kind]
    solved = hulhe.solve(hulhe.Recipe(game, rounds), iterations=30)
    solved.save(tmp_path / "a.h5")
    loaded, boards = hulhe.load(tmp_path / "a.h5"), game.deck().cards[None, [8, 4, 0]]
    for r in (1, 2, 3):
        live = game.deck().live(boards[:, :r])
        afresh, tabled = (s.buckets.of(r, boards[:, :r])[live] for s in (loaded, solved))
        assert (afresh == tabled).all()
    assert not loaded.buckets.tables
    assert loaded.bucket("Ah", "As", "cc/") != loaded.bucket("Qh", "As", "cc/")
