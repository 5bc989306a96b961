import pytest

import hulhe
from hulhe.game.catalog import GAMES
from tests.helpers import REFERENCE, make_game, reference_game, write_recipe


@pytest.mark.parametrize(
    "name", [name for name in REFERENCE if REFERENCE[name]["value"] is not None]
)
def test_the_default_solve_finds_each_reference_value(name):
    strategy = hulhe.solve(game=reference_game(name))
    assert hulhe.exploitability(strategy).chips < 1e-4
    found = hulhe.value(strategy, strategy).chips_by_seat[0]
    assert found == pytest.approx(REFERENCE[name]["value"], abs=2e-4)


@pytest.mark.parametrize(
    ("method", "iterations", "chips"),
    [
        ("cfr", 2000, 0.01),
        ("cfr+", 2000, 2e-4),
        ("linear", 2000, 0.005),
        ("dcfr", 2000, 1e-4),
        ("dcfr+", 1000, 5e-4),
        ("pcfr+", 2000, 1e-3),
        ("pdcfr+", 2000, 5e-4),
        ("pcs", 30_000, 0.03),
        ("cfr-br", 2000, 1e-4),
        ("mccfr", 400_000, 0.04),
    ],
)
def test_each_method_converges_on_leduc(method, iterations, chips):
    strategy = hulhe.solve(game="leduc", method=method, iterations=iterations)
    assert hulhe.exploitability(strategy).chips < chips


@pytest.mark.parametrize("boards", ["[1, 1, 1]", "[1, 2, 2]"])
def test_sampling_is_unbiased_with_two_hole_cards(boards, tmp_path):
    game = make_game(3, 3, 2, (0, 1, 1))
    recipe = write_recipe(tmp_path, game, [""] * 3, f'method = "pcs";boards = {boards}')
    early, late = (
        hulhe.exploitability(hulhe.solve(recipe, iterations=n)).mbb for n in (2000, 32_000)
    )
    assert late < min(early / 3, 15)


def test_training_against_a_best_response_beats_the_abstractions_equilibrium(tmp_path):
    recipe = write_recipe(tmp_path, GAMES["leduc"], ["", 'cards = "ehs";buckets = 2'])
    against, plain = (hulhe.solve(recipe, method=m) for m in ("cfr-br", "pcs"))
    assert hulhe.exploitability(against).mbb < 0.9 * hulhe.exploitability(plain).mbb


def test_each_stopping_rule():
    assert hulhe.solve(game="leduc", iterations=7).info()["iterations"] == 7
    assert 0.5 < hulhe.exploitability(hulhe.solve(game="leduc", target=2)).mbb < 2
    timed = hulhe.solve(game="leduc", minutes=0.002, iterations=10**9).info()
    assert timed["solve_seconds"] >= 0.12
    assert timed["iterations"] < 10**9
