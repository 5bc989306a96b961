import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pandas
import psutil
import pytest

import hulhe
from hulhe.game.acpc import format_definition
from hulhe.lp.joint_probs import bucket_game
from hulhe.lp.solvers import LP_SOLVERS, Optimum
from tests.helpers import REFERENCE, command, make_game, reference_game, write_recipe
from tests.naive import play as naive
from tests.parallel.children import assert_ended

#: By solver, the most sequences of a reference game that it solves in about a second.
QUICK = {"glop": 2_000, "pdlp": 2_000, "highs": 20_000}
VALUED = [
    pytest.param(
        name, solver, marks=[pytest.mark.slow] if known["sequences"][0] > QUICK[solver] else []
    )
    for name, known in REFERENCE.items()
    for solver in LP_SOLVERS
    if known["value"] is not None
]
#: No solver finishes this in less than several minutes.
HARD = hulhe.Game.load("leduc").replace(ranks=13, suits=4, caps=(4, 4))


@pytest.mark.parametrize(("name", "solver"), VALUED)
def test_each_solver_finds_each_reference_value(name, solver):
    strategy = hulhe.solve(game=reference_game(name), method="lp", lp_solver=solver)
    info, tolerance = strategy.info(), 1e-5 if solver == "pdlp" else 1e-7
    assert info["lp_value_chips"] == pytest.approx(REFERENCE[name]["value"], abs=tolerance)
    assert info["lp_solver"] == solver
    assert hulhe.exploitability(strategy).chips < 1e-5


def solver_processes(process):
    found = []
    for child in process.children():
        with suppress(psutil.NoSuchProcess):  # another child may have just ended
            if "hulhe.lp.process" in child.cmdline():
                found.append(child)
    return found


@pytest.mark.parametrize(
    ("solver", "minutes"), [("highs", 0.002), ("highs", 0.02), ("glop", 0.02), ("pdlp", 0.02)]
)
def test_the_time_limit_ends_the_solver(solver, minutes):
    with pytest.raises(hulhe.RunError, match="Time limit"):
        hulhe.solve(game=HARD, lp_solver=solver, minutes=minutes)
    assert not solver_processes(psutil.Process())


@pytest.mark.parametrize(
    ("solver", "stop", "status"),
    [("glop", signal.SIGINT, 130), ("pdlp", signal.SIGTERM, 130)]
    + [(solver, signal.SIGKILL, -9) for solver in LP_SOLVERS],
)
def test_stopping_the_command_ends_the_solver(solver, stop, status, tmp_path):
    (tmp_path / "hard.game").write_text(format_definition(HARD))
    arguments = command("solve", "--game", "hard.game", "--lp-solver", solver)
    with subprocess.Popen(arguments, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        parent = psutil.Process(process.pid)
        while not (busy := [p for p in solver_processes(parent) if p.cpu_times().user > 1]):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(stop)
        assert_ended(busy)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == status
    assert not list(tmp_path.glob("*.h5"))


def test_or_tools_stays_out_of_the_callers_process():
    """There it would clash with a user's highspy."""
    program = f"""
import sys, hulhe
for solver in {list(LP_SOLVERS)}:
    hulhe.solve(game="kuhn", lp_solver=solver)
assert "ortools" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_wrong_answer_is_refused(monkeypatch):
    def careless(program):
        return Optimum(np.ones(len(program.objective)), np.ones(program.upper.shape[0]))

    monkeypatch.setitem(LP_SOLVERS, "highs", LP_SOLVERS["highs"]._replace(solve=careless))
    with pytest.raises(hulhe.RunError, match=r"loses 0\.46 chips"):  # uniform play loses 11/24
        hulhe.solve(game="kuhn", lp_solver="highs")


def plan_by_labels(strategy, labels, seat):
    """A realization plan, from nothing but the labels and a strategy's answers."""
    game, plan = strategy.game, [1.0]
    for label in labels[1:]:
        cards, history = label.split()
        hand, _, board = cards.partition("|")
        plan.append(1.0)
        for length, action in enumerate(history):
            if action != "/" and (at := game.betting.locate(history[:length])).seat == seat:
                played = strategy.ask(
                    hand, board[: 2 * game.board_size(at.round)], history[:length]
                )
                plan[-1] *= list(played.values())["fcr".index(action)]
    return np.array(plan)


@pytest.mark.parametrize("game", ["leduc", make_game(3, 2, 2, (0, 1))], ids=["leduc", "blinds"])
def test_the_sequence_form_means_what_its_labels_say(game):
    form, strategy = hulhe.sequence_form(game), hulhe.solve(game=game, iterations=3)
    x, y = (plan_by_labels(strategy, form.sequences[seat], seat) for seat in (0, 1))
    for seat, plan in enumerate((x, y)):
        np.testing.assert_allclose(form.constraints[seat] @ plan, form.totals[seat], atol=1e-6)
        rows = form.constraints[seat].tolil()
        for label, columns, signs in zip(
            form.information_sets[seat], rows.rows, rows.data, strict=True
        ):
            actions = [
                form.sequences[seat][i] for i, s in zip(columns, signs, strict=True) if s > 0
            ]
            assert label == "(root)" or {action[:-1].strip() for action in actions} == {label}
    expected = naive.values(strategy.game, strategy.ask, strategy.ask)[0]
    assert x @ form.to_numpy() @ y == pytest.approx(expected, abs=1e-6)
    assert hulhe.exploitability(form.strategy(x, y)).chips == pytest.approx(
        hulhe.exploitability(strategy).chips, abs=1e-5
    )
    with pytest.raises(hulhe.HulheError, match="one for each sequence"):
        form.strategy(x[1:], y)


def test_the_payoffs_make_a_data_frame():
    frame = pandas.DataFrame(hulhe.sequence_form(game="kuhn").to_records())
    chips = frame.set_index(["sequence_0", "sequence_1"])["chips"]
    assert (len(frame), chips["As r", "Ks rc"]) == (30, pytest.approx(2 / 6))


@pytest.mark.parametrize("game", [make_game(3, 2, 2, (0, 1)), make_game(3, 2, 1, (1, 0, 1))])
def test_the_matrix_form_matches_the_naive_twin(game):
    strategy = hulhe.solve(game=game, iterations=3)
    responses = bucket_game((strategy.buckets,) * 2, game.betting).best_responses(
        strategy.contents.tables
    )
    assert responses == pytest.approx(naive.best_responses(game, strategy.ask), abs=1e-6)


def test_a_perfect_recall_abstraction_is_solved_exactly(tmp_path):
    rounds = ['cards = "ochs";buckets = 3', *['cards = "ehs";buckets = 2;recall = "perfect"'] * 2]
    strategy = hulhe.solve(
        write_recipe(tmp_path, make_game(5, 4, 2, (0, 2, 1)), rounds), method="lp"
    )
    assert hulhe.abstract_exploitability(strategy) == pytest.approx(0, abs=1e-3)
    played = hulhe.value(strategy, strategy).chips_by_seat[0]
    assert played == pytest.approx(strategy.info()["lp_value_chips"], abs=1e-5)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["quick"], 2, "imperfect recall"),
        (["--game", "flop-holdem"], 2, "sequences a seat"),
        (["--game", "leduc", "--iterations", 5], 2, "no iterations"),
        (["--game", "leduc", "--lp-solver", "glob"], 2, "Did you mean 'glop'"),
        (["--game", "leduc", "--start", "uniform"], 2, "no start"),
        (["--game", "leduc", "--minutes", 1e-9], 1, "Time limit reached"),
    ],
)
def test_what_it_cannot_solve_leaves_no_file(cli, tmp_path, arguments, status, message):
    assert message in cli("solve", "--method", "lp", *arguments, status=status).err
    assert not list(tmp_path.glob("[!.]*"))
