"""A best response as a strategy."""

import pyspiel
import pytest
from open_spiel.python.algorithms import best_response, expected_game_score

import hulhe
from tests.helpers import erratic, make_game


@pytest.mark.parametrize(
    "game",
    [make_game(3, 2, 1, (0, 1, 0, 1)), make_game(4, 2, 2, (0, 2)), make_game(3, 3, 1, (1, 1))],
)
def test_the_response_wins_the_exploitability_in_each_seat(game):
    for target in (erratic(game), hulhe.solve(game=game, iterations=5)):
        won = hulhe.value(hulhe.best_response(target, game=game), target).chips_by_seat
        most = hulhe.exploitability(target, game=game).best_response_chips
        assert won == pytest.approx(most, abs=1e-5)


@pytest.mark.parametrize("name", ["kuhn", "leduc"])
def test_the_response_wins_what_openspiels_does_when_openspiel_plays_it(name):
    theirs, target = pyspiel.load_game(f"{name}_poker"), hulhe.solve(game=name, iterations=4)
    fixed = hulhe.openspiel_policy(target, theirs)
    ours, start = (
        hulhe.openspiel_policy(hulhe.best_response(target), theirs),
        theirs.new_initial_state(),
    )
    for seat, policies in enumerate(([ours, fixed], [fixed, ours])):
        most = best_response.BestResponsePolicy(theirs, seat, fixed).value(start)
        won = expected_game_score.policy_value(start, policies)[seat]
        assert won == pytest.approx(most, abs=1e-5)


def test_the_command_saves_a_response_but_never_over_its_input(cli):
    measure = cli("exploit", "uniform", "--game", "leduc", "--response", "a.h5", "--json")
    assert cli("value", "a.h5", "uniform", "--json")["mbb"] == pytest.approx(2373.611, abs=1e-2)
    assert measure["response"] == "a.h5" and hulhe.load("a.h5").info()["responds_to"] == "uniform"
    assert "being read" in cli("exploit", "a.h5", "--response", "a.h5", status=2).err
    assert "own file" in cli("exploit", "a.h5", "--response", "b", "--report", "b", status=2).err
    assert "hulhe counter" in cli("exploit", "uniform", "--response", "b.h5", status=2).err
