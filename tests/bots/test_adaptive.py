from functools import partial

import pytest

import hulhe


def strategies_used(start, opponent, hands, **options):
    used = []
    bot = partial(hulhe.Adaptive, start, on_change=used.append, threads=1, **options)
    hulhe.match(bot, opponent, game=start.game, hands=hands, estimator="raw", repeats=1)
    return used


@pytest.mark.parametrize(("opponent", "budget"), [("always-call", None), ("uniform", 40)])
def test_it_gains_and_keeps_within_its_budget(leduc, opponent, budget):
    used = strategies_used(leduc, opponent, 1000, budget=budget)
    allowed = budget or hulhe.exploitability(leduc).mbb + 100
    assert len(used) == 2
    assert allowed / 3 < max(hulhe.exploitability(one).mbb for one in used) <= allowed + 0.01
    assert hulhe.value(used[-1], opponent).mbb > 1.1 * hulhe.value(leduc, opponent).mbb


def test_the_same_in_buckets_that_forget(short_strategy):
    (last,) = strategies_used(short_strategy, "always-call", 250)
    assert hulhe.exploitability(last).mbb < hulhe.exploitability(short_strategy).mbb + 101
    won, usual = (hulhe.value(one, "always-call").mbb for one in (last, short_strategy))
    assert won > 1.1 * usual


def test_a_budget_below_the_starts_own_leaks_is_refused():
    with pytest.raises(hulhe.HulheError, match="leaves no room"):
        hulhe.Adaptive(budget=50)
