import numpy as np
import pytest

import hulhe
from hulhe.parallel.workers import Workers
from hulhe.response.flop_jobs import FlopJobs
from hulhe.response.kernel_tables import StrategyTables
from hulhe.runtime.progress import silent
from tests.helpers import make_game, write_recipe


@pytest.fixture(scope="module")
def strategy(tmp_path_factory):
    game = make_game(8, 4, 2, (0, 3, 1), (2, 2, 2))
    rounds = ["", 'cards = "distribution";buckets = 30', 'cards = "ochs";buckets = 30']
    recipe = write_recipe(tmp_path_factory.mktemp("estimate"), game, rounds)
    return hulhe.solve(recipe, iterations=2000)


@pytest.fixture(scope="module")
def every_flop(strategy):
    player = StrategyTables(strategy)
    player.prepare(Workers(1), silent)
    walk = FlopJobs(player)
    flops, estimator = walk.estimator(Workers(1))
    return estimator, np.array([walk.run(flop) for flop in flops], float) * estimator.scale


def test_the_interval_covers_the_exact_figure_and_narrows(strategy, every_flop):
    (estimator, results), exact, widths = every_flop, hulhe.exploitability(strategy), []
    assert exact.exact
    for flops in (16, 64):
        picks = [estimator.pick(flops, seed) for seed in range(300)]
        low, high = np.array([estimator.estimate(one, results[one]).interval for one in picks]).T
        assert ((low <= exact.chips) & (exact.chips <= high)).mean() >= 0.93
        widths.append((high - low).mean())
    assert widths[1] < widths[0] / 2 < exact.chips / 2


def test_controls_remove_most_of_the_variance_and_none_of_the_mean(every_flop):
    estimator, results = every_flop
    values, shares = results[:, :, 0], estimator._shares
    luck = estimator._controls.luck(np.arange(len(values)), values)
    assert np.abs(np.tensordot(shares, luck, 1)).max() < 1e-3 * np.abs(values).max()
    assert (values - luck).var(axis=0).sum() < values.var(axis=0).sum() / 10


def test_an_estimate_follows_its_seed_and_not_the_threads(strategy):
    one, two, other = (
        hulhe.exploitability(strategy, flops=8, seed=seed, threads=threads)
        for seed, threads in ((1, 1), (1, 2), (2, 2))
    )
    assert (one.mbb, one.interval_mbb) == (two.mbb, two.interval_mbb)
    assert one.mbb != other.mbb
    assert one.interval_mbb[0] < one.mbb < one.interval_mbb[1]
    assert one.chips == pytest.approx(np.mean(one.best_response_chips))


def test_sampled_boards_estimate_the_exact_value(strategy):
    exact, sampled = hulhe.value(strategy, "uniform"), hulhe.value(strategy, "uniform", boards=500)
    assert (exact.exact, sampled.exact) == (True, False)
    assert sampled.interval_mbb[0] < exact.mbb < sampled.interval_mbb[1] < 1.1 * exact.mbb


def test_leaks_add_up(strategy):
    details = hulhe.exploitability(strategy).details
    total, after_first, last = (row["mbb"] for row in details["by_round"])
    assert total > after_first > last > 0
    assert sum(row["mbb"] for row in details["by_line"]) == pytest.approx(after_first)
    for way in ("suits", "ranks", "highest card"):
        rows = [row for row in details["by_texture"] if row["by"] == way]
        assert sum(row["mbb"] for row in rows) == pytest.approx(after_first)
        assert sum(row["probability"] for row in rows) == pytest.approx(1)
