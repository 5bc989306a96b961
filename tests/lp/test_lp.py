import pytest

import hulhe
from hulhe.lp.summing import bucket_game
from tests.helpers import REFERENCE, make_game, reference_game, write_recipe
from tests.naive import play as naive

VALUED = [
    pytest.param(name, marks=[pytest.mark.slow] * (one["sequences"][0] > 20_000))
    for name, one in REFERENCE.items()
    if one["value"] is not None
]


@pytest.mark.parametrize("name", VALUED)
def test_each_reference_value(name):
    strategy = hulhe.solve(game=reference_game(name), method="lp")
    assert strategy.info()["lp_value_chips"] == pytest.approx(REFERENCE[name]["value"], abs=1e-7)
    assert hulhe.exploitability(strategy).chips < 1e-5


@pytest.mark.parametrize("game", [make_game(3, 2, 2, (0, 1)), make_game(3, 2, 1, (1, 0, 1))])
def test_the_matrix_form_matches_the_naive_twin(game):
    strategy = hulhe.solve(game=game, iterations=3)
    found = bucket_game(strategy.buckets, game.betting).best_responses(strategy.contents.tables)
    assert found == pytest.approx(naive.best_responses(game, strategy.ask), abs=1e-6)


def test_a_perfect_recall_abstraction_is_solved_exactly(tmp_path):
    rounds = ['cards = "ochs";buckets = 3', *['cards = "ehs";buckets = 2;recall = "perfect"'] * 2]
    strategy = hulhe.solve(
        write_recipe(tmp_path, make_game(5, 4, 2, (0, 2, 1)), rounds), method="lp"
    )
    assert hulhe.abstract_exploitability(strategy) == pytest.approx(0, abs=1e-3)
    played = hulhe.value(strategy, strategy).chips_by_seat[0]
    assert played == pytest.approx(strategy.info()["lp_value_chips"], abs=1e-5)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["quick"], 2, "imperfect recall"),
        (["--game", "flop-holdem"], 2, "sequences a seat"),
        (["--game", "leduc", "--iterations", 5], 2, "no iterations"),
        (["--game", "leduc", "--minutes", 1e-9], 1, "Time limit reached"),
    ],
)
def test_what_it_cannot_solve_leaves_no_file(cli, tmp_path, arguments, status, message):
    assert message in cli("solve", "--method", "lp", *arguments, status=status).err
    assert not list(tmp_path.iterdir())
