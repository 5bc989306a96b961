"""The layout, sweep and step kernels, against recursion over every deal."""

import numpy as np
import pytest

import hulhe
from tests.helpers import erratic, make_game, write_recipe
from tests.naive import play as naive

GAMES = {
    "one round": make_game(4, 2, 2, (0,), (4,)),
    "flushes": make_game(6, 2, 2, (3,), (1,)),
    "board first": make_game(3, 2, 1, (1, 1), (2, 2), first_seats=(0, 1)),
    "two hole cards": make_game(2, 4, 2, (0, 2), (2, 3), blinds=(1, 3)),
    "no card, no bet": make_game(3, 2, 1, (0, 0, 1), (2, 1, 0), blinds=(1, 1)),
    "three-card": make_game(4, 2, 1, (0, 1, 1), ranking="three-card"),
    "four rounds": make_game(3, 2, 1, (0, 1, 1, 1), (1, 1, 1, 1)),
}


@pytest.mark.parametrize("name", GAMES)
def test_best_response_from_each_round(name):
    game = GAMES[name]
    measure = hulhe.exploitability(erratic(game), game=game)
    expected = [naive.best_responses(game, erratic(game), r) for r in range(game.rounds)]
    assert measure.best_response_chips == pytest.approx(expected[0], abs=1e-5)
    by_round = [row["mbb"] for row in measure.details["by_round"]]
    assert by_round == pytest.approx([game.to_mbb(np.mean(one)) for one in expected], abs=1e-2)


@pytest.mark.parametrize("name", GAMES)
def test_value_of_one_player_against_another(name):
    game = GAMES[name]
    own, opponent = erratic(game, 1), erratic(game, 2)
    found = hulhe.value(own, opponent, game=game)
    assert found.chips_by_seat == pytest.approx(naive.values(game, own, opponent), abs=1e-5)


def test_a_solved_bucketed_four_round_game_against_ask_alone(tmp_path):
    game = make_game(3, 3, 2, (0, 1, 1, 1))
    rounds = ["", *(f'cards = "{kind}";buckets = 5' for kind in ("distribution", "ehs2", "ochs"))]
    hulhe.solve(write_recipe(tmp_path, game, rounds), iterations=100).save(tmp_path / "a.h5")
    # Loaded afresh, it finds each bucket from the definition, and not in the engine's tables.
    expected = naive.best_responses(game, hulhe.load(tmp_path / "a.h5").ask)
    found = hulhe.exploitability(tmp_path / "a.h5")
    assert found.best_response_chips == pytest.approx(expected, abs=1e-5)
    assert found.mbb < hulhe.exploitability("uniform", game=game).mbb / 2
