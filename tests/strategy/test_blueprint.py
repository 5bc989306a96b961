import subprocess
import sys

import numpy as np
import pytest

import hulhe
from hulhe.cards.notation import format_cards
from hulhe.recipe.recipe import load_recipe
from hulhe.strategy.loading import shipped_strategies


def test_it_is_the_recipes_result_and_small_enough_to_ship():
    blueprint, recipe = hulhe.load("blueprint"), load_recipe("blueprint")
    info = blueprint.info()
    assert (info["recipe"], info["iterations"]) == (recipe.text, recipe.choices.iterations)
    assert shipped_strategies()["blueprint"].stat().st_size <= 40e6
    assert blueprint.ask("AhAs")["raise"] > 0.95 and blueprint.ask("3h2s")["fold"] > 0.95
    assert blueprint.ask("AhKh", "QhJhTh2c3d", "rc/crc/crc/r")["raise"] > 0.95


def test_its_dealer_bets_in_limped_pots():
    blueprint, rng = hulhe.load("blueprint"), np.random.default_rng(0)
    assert blueprint.ask("AhKh", "QhJhTh", "cc/c")["raise"] > 0.5
    assert blueprint.ask("AhKh", "QhJhTh2c", "cc/cc/c")["raise"] > 0.5
    flops = [format_cards(rng.permutation(52)[:3]) for _ in range(10)]
    bets = [row["raise"] for flop in flops for row in blueprint.ask_all(flop, "cc/c").values()]
    assert 0.4 < np.mean(bets) < 0.95


@pytest.mark.slow
def test_its_exact_exploitability():
    assert hulhe.exploitability("blueprint", exact=True).mbb == pytest.approx(65.50, abs=0.05)


def test_asking_from_a_filled_cache_never_loads_numba(short_strategy, tmp_path):
    short_strategy.save(tmp_path / "a.h5")
    script = (
        "import hulhe, sys; hulhe.load(sys.argv[1]).ask('AhKs', 'QdJcJh', 'rc/');"
        "sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.h5"], check=True)


def test_preparing_changes_no_answer(short_strategy, tmp_path):
    short_strategy.save(tmp_path / "a.h5")
    plain, prepared = hulhe.load(tmp_path / "a.h5"), hulhe.load(tmp_path / "a.h5")
    prepared.prepare()
    assert len(prepared.buckets.tables) == 3 and not plain.buckets.tables
    assert prepared.ask_all("AhKsQdJcJh", "cc/cc/cc/") == plain.ask_all("AhKsQdJcJh", "cc/cc/cc/")
