from dataclasses import replace

import numpy as np
import pytest

import hulhe
from hulhe.cfr.stopping import StopRule
from hulhe.game.betting import Betting
from hulhe.lp.bucket_cfr import solve_by_cfr
from hulhe.lp.joint_probs import bucket_game
from hulhe.lp.program import solve_by_lp
from hulhe.lp.psopti import sample_transitions
from tests.helpers import make_game, write_recipe

GAME = make_game(5, 3, 2, (0, 3, 1, 1), (2, 2, 2, 2))
DRAWS = 'cards = "draws";buckets = 3;cap = 1'
ROUNDS = ['cards = "ehs";buckets = 3', DRAWS, *[f'{DRAWS};recall = "perfect"'] * 2]


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("psopti")
    return {
        n: hulhe.solve(write_recipe(folder, GAME, ROUNDS, f'models = "psopti{n}"'))
        for n in range(3)
    }


@pytest.fixture(scope="module")
def cards(solved):
    return sample_transitions(solved[1].buckets, [3] * 4, seed=0)


def test_each_variant_is_solved_to_its_gap_and_beats_a_caller(solved):
    won = {n: hulhe.value(strategy, "always-call").mbb for n, strategy in solved.items()}
    assert 0 < won[0] < min(won[1], won[2])
    assert all(0 < strategy.info()["model_gap_mbb"] <= 1 for strategy in solved.values())
    assert all(play["call"] == 1 for play in solved[0].ask_all(history="r").values())


def test_the_models_take_a_regret_rule_or_an_lp_solver(solved):
    class Plus(hulhe.RegretRule):
        def update(self, regret, instant, t):
            return np.maximum(regret + instant, 0)

        def average_weight(self, t):
            return t

    draws = {"cards": "draws", "buckets": 3, "cap": 1}
    rounds = [{"cards": "ehs", "buckets": 3}, draws, *[draws | {"recall": "perfect"}] * 2]
    recipe = hulhe.Recipe(GAME, rounds, models="psopti1")
    own, built_in = (hulhe.solve(recipe, method=method) for method in (Plus(), "cfr+"))
    assert own.digest == built_in.digest != solved[1].digest
    assert 0 < own.info()["model_gap_mbb"] <= 1
    exact = hulhe.solve(recipe, method="lp", lp_solver="glop").info()
    assert (exact["lp_solver"], exact["model_gap_mbb"]) == ("glop", pytest.approx(0, abs=1e-4))


def test_only_psopti2_tells_apart_lines_with_the_same_pot(solved):
    for n, alike in ((1, True), (2, False)):
        raised, limped = (solved[n].ask_all("AsKdTh", line) for line in ("rc/", "crc/"))
        assert (raised == limped) == alike


def test_sampled_transitions_match_exact_sums(tmp_path, cards):
    rounds = [ROUNDS[0], *['cards = "none";recall = "perfect";cap = 0'] * 3]
    buckets = hulhe.solve(write_recipe(tmp_path, GAME, rounds), iterations=1).buckets
    exact, sampled = (
        bucket_game((buckets, buckets), GAME.betting),
        sample_transitions(buckets, [3, 1, 1, 1], 0),
    )
    model = sampled.model(Betting(GAME.betting.rounds[:1]), 0, sampled.pairs[0])
    assert model.joint_probs[0] == pytest.approx(exact.joint_probs[3].toarray(), abs=0.003)
    assert model.showdown == pytest.approx(exact.showdown.toarray(), abs=0.003)
    assert np.tensordot(cards.pairs[1], cards.steps[1], 2) == pytest.approx(
        cards.pairs[2], abs=1e-4
    )


def test_cfr_and_the_lp_agree_on_a_small_model(cards):
    flop, *later = GAME.betting.rounds[1:]
    model = cards.model(Betting((replace(flop, blinds=(4, 4)), *later)), 1, cards.pairs[1])
    value = solve_by_lp(model, np.inf)[1]
    first, second = model.best_responses(solve_by_cfr(model, hulhe.DCFR(), StopRule(target=5e-4)))
    assert -second <= value <= first <= value + 1e-3


def test_a_recipe_without_the_models_shape_is_refused(tmp_path):
    with pytest.raises(hulhe.HulheError, match="perfect"):
        hulhe.solve(write_recipe(tmp_path, GAME, [DRAWS] * 4, 'models = "psopti1"'))


@pytest.mark.parametrize("name", ["psopti1", "psopti2"])
def test_the_shipped_strategies_beat_a_caller(name):
    assert hulhe.value(name, "always-call", boards=600).interval_mbb[0] > 400
