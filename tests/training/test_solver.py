"""Stepping, curves, warm starts, and what a solve may not replace."""

import shutil
import time

import pytest
from numba.core.compiler_lock import global_compiler_lock

import hulhe
from hulhe.game.acpc import format_definition
from hulhe.training.methods import METHODS
from tests.helpers import TESTS, erratic

ITERATIVE = [name for name in METHODS if name != "lp"]
LEDUC = hulhe.Recipe("leduc")
COARSE = LEDUC.replace_round(1, cards="ehs", buckets=3)


def mbb(strategy):
    return hulhe.exploitability(strategy, threads=1).mbb


@pytest.mark.parametrize("method", ITERATIVE)
@pytest.mark.parametrize("recipe", [LEDUC, COARSE], ids=["lossless", "buckets"])
def test_steps_give_what_solve_gives(recipe, method):
    solver = hulhe.Solver(recipe, method=method)
    solver.step(7)
    early = solver.average()
    digest = hulhe.solve(recipe, method=method, iterations=7).digest
    solver.current()
    solver.step(13)
    assert solver.iterations == 20
    assert solver.average().digest == hulhe.solve(recipe, method=method, iterations=20).digest
    assert early.digest == digest


def test_regrets_after_one_iteration_of_kuhn_are_those_worked_by_hand():
    solver = hulhe.Solver(game="kuhn", method="cfr")
    assert solver.current().ask("Ks") == {"fold": 0, "call": 0.5, "raise": 0.5}
    solver.step()
    # Two deals of chance 1/6, each bet half the time. The ace wins 2 by calling, or loses 1.
    assert solver.regrets("As", history="cr") == pytest.approx({"fold": -0.25, "call": 0.25})
    assert solver.current().ask("As", history="cr") == {"fold": 0, "call": 1, "raise": 0}


def test_the_current_strategy_matches_the_regrets():
    solver = hulhe.Solver(COARSE.replace_round(0, cap=1))
    solver.step(9)
    for question in [("Ks",), ("Qh", "Ks", "rc/c"), ("Ah", "As", "cc/r")]:
        positive = {name: max(regret, 0) for name, regret in solver.regrets(*question).items()}
        played = solver.current().ask(*question)
        for name, regret in positive.items():
            assert played[name] == pytest.approx(regret / sum(positive.values()), abs=1e-6)
    with pytest.raises(hulhe.HulheError, match="leaves out"):
        solver.regrets("Ks", history="rr")


def test_a_solver_refuses_what_it_cannot_step():
    with pytest.raises(hulhe.HulheError, match="no iterations"):
        hulhe.Solver(game="kuhn", method="lp")


@pytest.mark.parametrize(("iterations", "points"), [(1000, 5), (20, 10), (12, 12), (50, 1)])
def test_a_curve_has_its_points_and_changes_nothing(iterations, points):
    strategy = hulhe.solve(LEDUC, iterations=iterations, curve=points)
    curve = strategy.info()["curve"]
    marks = [point["iterations"] for point in curve]
    assert (len(set(marks)), marks[-1], marks) == (points, iterations, sorted(marks))
    assert curve[0]["mbb"] == mbb(hulhe.solve(LEDUC, iterations=marks[0]))
    assert strategy.digest == hulhe.solve(LEDUC, iterations=iterations).digest


@pytest.mark.parametrize("limit", [["--target", 2], ["--minutes", 0.001]])
def test_a_curve_with_no_known_end_is_printed_stored_and_plotted(limit, cli, tmp_path):
    result = cli("solve", "--game", "leduc", *limit, "--curve", 6, "-o", "a.h5", "--json")
    assert len(result["curve"]) == 6
    assert result["curve"][-1]["mbb"] == result["exploitability_mbb"]
    assert hulhe.load("a.h5").info()["curve"] == result["curve"]
    cli("exploit", "a.h5", "--report", "a.html")
    assert (tmp_path / "a.html").read_text().count("<circle") == 6


@pytest.mark.parametrize("method", ITERATIVE)
def test_a_warm_start_begins_as_its_start_and_stays_ahead(method):
    start = hulhe.solve(LEDUC, iterations=200)
    warm, cold = (hulhe.Solver(LEDUC, method=method, start=given) for given in (start, None))
    assert mbb(warm.average()) == pytest.approx(mbb(start), rel=0.01)
    assert mbb(warm.current()) == pytest.approx(mbb(start), rel=0.01)
    for solver in (warm, cold):
        solver.step(50 if METHODS[method].rule or method == "cfr-br" else 1000)
    assert mbb(warm.average()) < mbb(cold.average()) / 4


def test_a_curve_leaves_out_the_time_of_compiling(monkeypatch):
    now = [0.0]
    for clock in ("perf_counter", "process_time", "thread_time"):
        monkeypatch.setattr(time, clock, lambda: now[0])

    class Compiling(hulhe.RegretRule):
        def update(self, regret, instant, t):
            with global_compiler_lock, global_compiler_lock:
                now[0] += 100 * (t == 1)
            now[0] += 1
            return regret + instant

    found = hulhe.solve(game="kuhn", method=Compiling(), iterations=3, curve=3, threads=1).info()
    assert [point["cpu_seconds"] for point in found["curve"]] == pytest.approx([2, 4, 6])
    assert found["solve_seconds"] == pytest.approx(6)


def test_a_start_alone_gives_the_game():
    start = hulhe.solve(LEDUC, iterations=20)
    assert hulhe.solve(start=start, iterations=1).game == start.game


def test_a_start_in_coarser_buckets_is_kept_whole_and_then_bettered():
    start = hulhe.solve(COARSE, iterations=100)
    solver = hulhe.Solver(LEDUC, start=start)
    assert mbb(solver.average()) == pytest.approx(mbb(start), rel=0.01)
    solver.step(1000)
    assert mbb(solver.average()) < 0.5 < mbb(start)


def test_a_coarser_bucket_plays_the_mean_of_its_hands_by_their_reach():
    start = hulhe.tabulate(erratic(LEDUC.game), game="leduc")
    blind = hulhe.Solver(LEDUC.replace_round(1, cards="none"), start=start).average()
    cards = [rank + suit for rank in "QKA" for suit in "hs"]
    deals = [(hand, board) for hand in cards for board in cards if hand != board]
    weights = [max(start.ask(hand)["raise"], 0.01) for hand, _ in deals]
    bets = [start.ask(*deal, "rc/")["raise"] for deal in deals]
    mean = sum(weight * bet for weight, bet in zip(weights, bets, strict=True)) / sum(weights)
    assert blind.ask("As", "Kh", "rc/")["raise"] == pytest.approx(mean, abs=1e-5)


def test_a_start_with_imperfect_recall_helps_other_buckets_and_betting(
    short_recipe, short_strategy
):
    recipe = hulhe.Recipe.load(short_recipe).replace_round(2, buckets=14)
    warm, cold = (
        hulhe.solve(recipe, start=start, iterations=50) for start in (short_strategy, None)
    )
    assert mbb(warm) < 1.2 * mbb(short_strategy) < mbb(cold)
    capped = hulhe.Solver(recipe.replace_round(0, cap=1), start=short_strategy).average()
    assert capped.ask("AhAd", history="r")["raise"] == 0


def test_a_warm_run_resumes_only_with_its_start(cli, tmp_path):
    options = ["solve", "--game", "leduc", "-o", "a.h5", "--iterations"]
    cli(*options, 7, "--start", "always-raise")
    assert "another start" in cli(*options, 20, "--resume", status=2).err
    cli(*options, 20, "--resume", "--start", "always-raise")
    unbroken = hulhe.solve(LEDUC, iterations=20, start="always-raise")
    assert hulhe.load("a.h5").digest == unbroken.digest
    assert "is for leduc" in cli("solve", "--game", "kuhn", "--start", "a.h5", status=2).err


@pytest.mark.parametrize(
    "line",
    [
        "solve --game k.game -o k.game",
        "solve --game k.game -o ./sub/../k.game",
        "solve r.toml -o r.toml",
        "solve r.toml -o k.game",
        "solve r.toml --game leduc -o k.game",
        "solve --game g.checkpoint -o g.h5",
        "solve --game leduc --start s.h5 -o s.h5",
        "counter s.h5 -o s.h5",
        "counter s.h5 --report s.h5",
        "counter uniform --game k.game -o k.game",
        "counter uniform --game k.game --report k.game",
        "counter uniform --game g.checkpoint -o g.h5",
        "counter uniform --recipe r.toml --game kuhn -o r.toml",
        "counter uniform --recipe r.toml --game kuhn --report k.game",
        "counter uniform --game kuhn -o a.h5 --report a.checkpoint",
        "counter uniform --game kuhn --report counter-uniform.h5",
    ],
)
def test_no_output_replaces_an_input(line, cli, tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("k.game", "g.checkpoint"):
        (tmp_path / name).write_text(format_definition(hulhe.Game.load("kuhn")))
    (tmp_path / "r.toml").write_text('game = "k.game"')
    shutil.copy(TESTS / "stored/v1-leduc.h5", tmp_path / "s.h5")

    def files():
        return {path.name: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}

    before = files()
    refusal = cli(*line.split(), "--iterations", 1, status=2).err
    assert "another output" in refusal or "cannot be both" in refusal
    assert files() == before


def test_a_checkpoint_from_python_replaces_no_input(tmp_path):
    game = tmp_path / "k.game"
    game.write_text(format_definition(hulhe.Game.load("kuhn")))
    with pytest.raises(hulhe.HulheError, match="another output"):
        hulhe.solve(hulhe.Recipe(game).replace(seed=1), checkpoint=game)
    with pytest.raises(hulhe.HulheError, match="another output"):
        hulhe.counter("uniform", game=game, checkpoint=game)
