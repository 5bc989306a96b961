import numpy as np
import pytest

import hulhe
from hulhe.cfr.rules import RULES
from hulhe.cfr.stopping import StopRule, run_until

BUCKETED = hulhe.Recipe("leduc", [{}, {"cards": "ehs", "buckets": 3}])


class Plus(hulhe.RegretRule):
    def update(self, regret, instant, t):
        return np.maximum(regret + instant, 0)

    def average_weight(self, t):
        return t


class PredictivePlus(Plus):
    def policy(self, regret, instant, t):
        return regret + instant

    def average_weight(self, t):
        return t * t


class Linear(hulhe.RegretRule):
    def discounts(self, t):
        return t / (t + 1), t / (t + 1), max(t, 0)


def tables(strategy):
    return np.concatenate([table.ravel() for table in strategy.contents.tables])


@pytest.mark.parametrize("recipe", [hulhe.Recipe("leduc"), BUCKETED], ids=["lossless", "buckets"])
@pytest.mark.parametrize(
    ("rule", "name"), [(Plus(), "cfr+"), (PredictivePlus(), "pcfr+"), (Linear(), "linear")]
)
def test_a_users_rule_matches_the_built_in_one(rule, name, recipe):
    own, built_in = (hulhe.solve(recipe, method=method, iterations=12) for method in (rule, name))
    np.testing.assert_allclose(tables(own), tables(built_in), atol=2e-3)
    assert own.info()["method"] == type(rule).__name__


def test_a_users_cfr_plus_converges_as_the_built_in_one_does():
    own, built_in = (
        hulhe.exploitability(hulhe.solve(game="leduc", method=method, iterations=1000)).chips
        for method in (Plus(), "cfr+")
    )
    assert own == pytest.approx(built_in, rel=0.3)
    assert own < 4e-4


def test_a_rule_sees_each_information_set_once_and_cannot_play_an_illegal_action(tmp_path):
    shapes = []

    class Generous(hulhe.RegretRule):
        def update(self, regret, instant, t):
            shapes.append(regret.shape)
            return regret + 1

    solver = hulhe.Solver(game="kuhn", method=Generous())
    solver.step(2)
    assert shapes == [(6, 3)] * 4  # three cards at two decisions, for each seat
    assert solver.current().ask("As") == {"fold": 0, "call": 0.5, "raise": 0.5}
    assert solver.average().ask("As", history="r") == {"fold": 0.5, "call": 0.5, "raise": 0}


def test_exponents_read_alike_as_an_object_as_text_and_as_keys():
    ways = [
        {"method": hulhe.DCFR(alpha=2, gamma=4)},
        {"method": "DCFR(2, 0, 4)"},
        {"alpha": 2, "gamma": 4},
    ]
    solved = [hulhe.solve(hulhe.Recipe("leduc", **way), iterations=20) for way in ways]
    assert {strategy.info()["method"] for strategy in solved} == {"dcfr(2, 0, 4)"}
    assert len({strategy.digest for strategy in solved}) == 1
    assert solved[0].digest != hulhe.solve(game="leduc", iterations=20).digest
    assert hulhe.DCFR() == RULES["dcfr"]


def test_weights_beyond_float32_still_give_the_average():
    rule, solver = hulhe.DCFR(gamma=30), hulhe.Solver(game="kuhn", method=hulhe.DCFR(gamma=30))
    played = []
    for _ in range(100):
        solver.step()
        played.append(solver.current().ask("Qs")["raise"])  # seat 0 is averaged after its update
    mean = np.average(played, weights=np.arange(1.0, 101) ** 30)
    assert solver.average().ask("Qs")["raise"] == pytest.approx(mean, abs=1e-5)
    assert solver.average().digest == hulhe.solve(game="kuhn", method=rule, iterations=100).digest


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"update": lambda self, regret, instant, t: None}, "returned None"),
        ({"update": lambda self, regret, instant, t: regret[0]}, "the shape"),
        ({"policy": lambda self, regret, instant, t: regret * np.nan}, "NaN"),
        ({"discounts": lambda self, t: 0.5}, "three finite numbers"),
        ({"average_weight": lambda self, t: -1}, "three finite numbers"),
    ],
)
def test_a_wrong_rule_is_named(methods, message):
    with pytest.raises(hulhe.HulheError, match=f"Broken.*{message}"):
        hulhe.solve(game="kuhn", method=type("Broken", (hulhe.RegretRule,), methods)())


@pytest.mark.parametrize("method", [hulhe.DCFR, "dcfr(1,2)", "dcfr(1,2,-3)", "dcfr(nan,0,2)", 3])
def test_a_wrong_method_is_refused(method):
    with pytest.raises(hulhe.HulheError):
        hulhe.solve(game="kuhn", method=method)


@pytest.mark.parametrize("rule", ["cfr+", "pdcfr+", Plus()])
def test_a_counter_takes_a_rule(rule):
    usual, other = (
        hulhe.counter("uniform", game="leduc", rule=given, iterations=200) for given in (None, rule)
    )
    assert other.strategy.digest != usual.strategy.digest
    assert other.gain.mbb == pytest.approx(usual.gain.mbb, rel=0.03)


def test_a_run_stops_at_the_first_limit_and_is_measured_there():
    done = []

    def run(**limits):
        done.clear()

        def advance(count, limit):
            done.append(count + 1)
            return count + 1

        return run_until(StopRule(**limits), advance, lambda: 1 / len(done), lambda t: t + 10)

    assert run(iterations=7) == 7
    assert run(iterations=100, target=0.06) == 20
    assert run(iterations=15, target=0.06) == 15
    assert run(seconds=1e-12) == 1
