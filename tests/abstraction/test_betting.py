import pytest

import hulhe
from tests.helpers import make_game, write_recipe
from tests.naive import play as naive

GAME = make_game(4, 2, 1, (0, 1, 1), (3, 2, 2))


@pytest.mark.parametrize(
    "rounds",
    [
        ["cap = 1", "cap = 1", "cap = 1"],
        ['remove = ["c", "rrr"]', 'remove = "crr"', ""],
        ["", "", 'cards = "none";cap = 0'],
    ],
)
def test_a_translated_strategy_plays_and_is_measured_in_the_real_game(rounds, tmp_path):
    hulhe.solve(write_recipe(tmp_path, GAME, rounds), iterations=200).save(tmp_path / "a.h5")
    strategy = hulhe.load(tmp_path / "a.h5")  # loading checks every history's probabilities
    found = hulhe.exploitability(strategy)
    assert found.mbb > 1
    expected = naive.best_responses(GAME, strategy.ask)
    assert found.best_response_chips == pytest.approx(expected, abs=1e-5)


def test_translation_follows_the_documented_rules(tmp_path):
    recipe = write_recipe(tmp_path, GAME, ['cap = 2;remove = "c"', "", ""])
    strategy = hulhe.solve(recipe, iterations=50)
    assert all(one["call"] == 0 for one in strategy.ask_all().values())
    assert strategy.ask("Jh", history="rrr") == {"fold": 0, "call": 1, "raise": 0}
    assert strategy.ask_all("Ks", "rrrc/r") == strategy.ask_all("Ks", "rrc/r")
    assert strategy.ask_all("Ks", "cc/") == strategy.ask_all("Ks", "rc/")


def test_a_lower_cap_solves_the_game_with_that_cap(tmp_path):
    capped = hulhe.solve(write_recipe(tmp_path, GAME, ["cap = 1"] * 3), method="lp")
    small = hulhe.solve(game=make_game(4, 2, 1, (0, 1, 1)), method="lp")
    assert capped.info()["lp_value_chips"] == pytest.approx(
        small.info()["lp_value_chips"], abs=1e-9
    )


@pytest.mark.parametrize(("keys", "message"), [('"rrrr"', "not legal"), ('["c", "r"]', "no way")])
def test_impossible_removals_are_refused(keys, message, tmp_path):
    with pytest.raises(hulhe.HulheError, match=message):
        hulhe.solve(write_recipe(tmp_path, GAME, [f"remove = {keys}", "", ""]))
