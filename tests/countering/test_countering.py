from functools import partial

import numpy as np
import pytest

import hulhe
from hulhe.abstraction.buckets import Buckets
from hulhe.cfr.restricted import Restriction
from hulhe.game.catalog import load_game
from hulhe.parallel.workers import Workers
from hulhe.recipe.recipe import Recipe
from hulhe.runtime.progress import silent
from hulhe.training.counter import against
from hulhe.training.solver import Solver
from tests.helpers import erratic, make_game
from tests.naive import play as naive

SMALL = make_game(3, 2, 1, (0, 1), (2, 1))


@pytest.fixture(scope="module")
def odd_player():
    return hulhe.tabulate(erratic(SMALL), SMALL)


@pytest.mark.parametrize("method", ["rnr", "dbr"])
def test_trust_runs_from_an_equilibrium_to_the_best_response(method):
    leduc = load_game("leduc")
    opponent = hulhe.tabulate(erratic(leduc), leduc)
    found = hulhe.counter(opponent, method=method, curve=(0, 0.6, 1))
    assert [point["trust"] for point in found.curve] == [0, 0.3, 0.6, 1]
    assert found.curve[0]["exploitability_mbb"] < 0.2
    assert found.curve[-1]["gain_mbb"] == pytest.approx(hulhe.exploitability(opponent).mbb, abs=0.1)
    for key in ("gain_mbb", "exploitability_mbb"):
        assert (np.diff([point[key] for point in found.curve]) > 0).all()
    assert found.gain.mbb == found.curve[1]["gain_mbb"] > found.baseline.mbb


def solved(model, trust, is_forced, method, iterations, **tuning):
    ones = [np.ones(table.shape[:3], np.float32) for table in model.contents.tables]
    recipe = Recipe(SMALL, method=method, iterations=iterations, **tuning)
    restriction = Restriction(model, trust, ones if is_forced else None)
    return Solver.planned(
        recipe, Workers(1), silent, method_for=partial(against, restriction)
    ).run()


@pytest.mark.parametrize("is_forced", [False, True])
def test_each_response_concedes_least_in_its_own_game(is_forced, odd_player):
    def conceded(strategy):
        if is_forced:
            return np.mean(naive.forced_responses(SMALL, strategy.ask, odd_player.ask, 0.4))
        held = np.mean(naive.values(SMALL, odd_player.ask, strategy.ask))
        return 0.4 * held + 0.6 * np.mean(naive.best_responses(SMALL, strategy.ask))

    own = conceded(solved(odd_player, 0.4, is_forced, "dcfr", 2000))
    others = [(0.25, is_forced), (0.55, is_forced), (0.4, not is_forced)]
    assert all(own < conceded(solved(odd_player, *one, "dcfr", 2000)) - 1e-3 for one in others)
    for tuning in ({}, {"baselines": True, "own_reach": True, "regret_power": 0, "blend": 0.5}):
        sampled = conceded(solved(odd_player, 0.4, is_forced, "cfr-br", 20_000, **tuning))
        assert own - 1e-4 < sampled < own + 0.02


def test_a_counter_takes_a_recipe_as_it_is_given(tmp_path):
    game = make_game(4, 2, 1, (0, 1, 1, 1), (1, 1, 0, 1))
    rounds = [{}, *[{"cards": "ehs", "buckets": [2, 2]}] * 3]
    tuning = {"lines": [2, "all"], "refine_at": [9], "baselines": True, "own_reach": True}
    tuning |= {"regret_power": 0, "blend": 0.5, "seed": 3}
    recipe = Recipe(game, rounds, method="cfr-br", iterations=30, **tuning)

    def found(recipe, **options):
        return hulhe.counter("uniform", game=game, recipe=recipe, **options).strategy

    whole = found(recipe)
    assert (whole.info()["iterations"], whole.info()["seed"]) == (30, 3)
    for key in tuning:
        assert found(recipe.replace(**{key: None})).digest != whole.digest, key
    found(recipe, iterations=5, checkpoint=tmp_path / "run")
    assert found(recipe, checkpoint=tmp_path / "run", resume=True).digest == whole.digest
    with pytest.warns(UserWarning, match="A counter ignores limps"):
        quick = found("quick", iterations=20)
    assert "own_reach" in quick.info()["recipe"]
    assert quick.digest != found("counter", iterations=20).digest


def test_suits_count_against_an_opponent_who_tells_them_apart(odd_player):
    found = hulhe.counter(odd_player, trust=1, iterations=50).strategy
    assert found.buckets.counts == Buckets.lossless(SMALL, symmetric=False).counts


def hide_folded_cards(log):
    lines = []
    for fields in (line.split(":") for line in log.read_text().splitlines()):
        if fields[0] == "STATE" and fields[2].endswith("f"):
            fields[3] = "/".join(["|", *fields[3].split("/")[1:]])
        lines.append(":".join(fields))
    log.write_text("\n".join(lines))


def test_hands_with_hidden_cards_are_enough_to_beat_a_player(cli, leduc, tmp_path):
    weak = hulhe.solve(game="leduc", method="cfr", iterations=4)
    weak.name = "weak"
    hulhe.match(weak, "uniform", hands=20_000, estimator="raw", log="a.log")
    hide_folded_cards(tmp_path / "a.log")
    found = cli("counter", "a.log", "--player", "weak", "--game", "leduc", "--json")
    assert found["hands"]["used"] == 20_000
    assert 5_000 < found["hands"]["cards_hidden"] < 15_000
    won, usual = (hulhe.value(one, weak).mbb for one in (found["file"], leduc))
    assert won > 1.5 * usual > 0
    assert found["gain_mbb"] == pytest.approx(won, rel=0.15)
    assert found["exploitability_mbb"] == pytest.approx(hulhe.exploitability(found["file"]).mbb)


def test_a_response_in_card_buckets_on_sampled_boards(short_recipe, short_strategy, monkeypatch):
    monkeypatch.setattr("hulhe.training.plan._MOST_FULL_WIDTH_BOARDS", 1)
    found = hulhe.counter("always-call", game=short_strategy.game, recipe=short_recipe, trust=0.6)
    assert found.gain.mbb > 1.1 * hulhe.value(short_strategy, "always-call").mbb


def test_a_resumed_counter_equals_an_unbroken_one(tmp_path):
    options = {"game": "leduc", "checkpoint": tmp_path / "run"}
    unbroken = hulhe.counter("uniform", iterations=30, **options)
    hulhe.counter("uniform", iterations=10, **options)
    with pytest.raises(hulhe.HulheError, match="another opponent or trust"):
        hulhe.counter("uniform", trust=0.5, resume=True, **options)
    resumed = hulhe.counter("uniform", iterations=30, resume=True, **options)
    assert resumed.strategy.digest == unbroken.strategy.digest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("uniform --trust 1.5", "from 0 to 1"),
        ("uniform --trust nan", "from 0 to 1"),
        ("uniform --method cfr", "rnr"),
        ("uniform always-call", "one strategy"),
        ("a.log", "name the player"),
        ("a.log --player unifrom", "Did you mean 'uniform'"),
        ("a.log --player uniform -o a.log", "being read"),
        ("uniform -o a --report a", "both"),
    ],
)
def test_bad_input(cli, arguments, message):
    hulhe.match("uniform", "always-call", game="kuhn", hands=10, log="a.log")
    assert message in cli("counter", *arguments.split(), "--game", "kuhn", status=2).err
