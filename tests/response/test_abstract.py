import numpy as np
import pytest

import hulhe
from hulhe.lp.joint_probs import bucket_game
from tests.helpers import make_game, write_recipe

GAME = make_game(4, 3, 2, (0, 1, 1), (2, 1, 2))
ROUNDS = ['cards = "ehs";buckets = 3', *['cards = "ehs2";buckets = 2;recall = "perfect"'] * 2]


def test_the_walk_agrees_with_the_matrix_form(tmp_path):
    strategy = hulhe.solve(write_recipe(tmp_path, GAME, ROUNDS), iterations=5)
    chips = bucket_game((strategy.buckets,) * 2, GAME.betting).best_responses(
        strategy.contents.tables
    )
    inside = hulhe.abstract_exploitability(strategy)
    assert inside == pytest.approx(GAME.to_mbb(np.mean(chips)), abs=0.01)
    assert 10 < inside < hulhe.exploitability(strategy).mbb


def test_with_no_abstraction_it_is_the_real_figure():
    strategy = hulhe.solve(game="leduc", iterations=5)
    real = hulhe.exploitability(strategy).mbb
    assert hulhe.abstract_exploitability(strategy) == pytest.approx(real, abs=0.01)


def test_imperfect_recall_is_refused(short_strategy):
    with pytest.raises(hulhe.HulheError, match="imperfect recall"):
        hulhe.abstract_exploitability(short_strategy)
