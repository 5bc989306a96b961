import os
import subprocess
import sys
from pathlib import Path

import h5py
import pytest

import hulhe
from tests.helpers import run_process

MEASURE = {
    "exploitability_mbb",
    "exploitability_chips",
    "best_response_chips",
    "exact",
    "interval_mbb",
    "cpu_seconds",
}


def test_help_does_not_import_numba():
    program = "import sys, hulhe.cli.main; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_solve_then_measure_ask_and_describe(cli):
    solved = cli("solve", "--game", "leduc", "--json")
    assert MEASURE | {"file", "iterations", "solve_seconds", "value_chips"} <= set(solved)
    assert solved["value_chips"] == pytest.approx(-0.085606, abs=1e-4)
    measured = cli("exploit", solved["file"], "--json")
    assert measured["exploitability_mbb"] == pytest.approx(solved["exploitability_mbb"])
    assert "(exact)" in cli("exploit", "leduc.h5", "--in-abstraction").out
    asked = cli("ask", "leduc.h5", "--hand", "Ah", "--board", "As", "--history", "rc/r", "--json")
    assert set(asked) == {"fold", "call", "raise", "bucket"}
    assert asked["raise"] > 0.99
    assert "by dcfr" in cli("info", "leduc.h5").out
    assert cli("value", "leduc.h5", "uniform", "--json")["mbb"] > 500
    assert len(cli("export", "leduc.h5", "--history", "r").out.splitlines()) == 7


def test_the_lp_reports_its_exact_value(cli):
    solved = cli("solve", "--game", "kuhn", "--method", "lp", "--json")
    assert solved["value_chips"] == pytest.approx(-1 / 18, abs=1e-12)
    assert "by lp" in cli("info", solved["file"]).out


def test_only_a_path_that_is_given_is_replaced(cli):
    Path("kuhn.h5").write_text("mine")
    assert cli("solve", "--game", "kuhn", "--json")["file"] == "kuhn-2.h5"
    assert Path("kuhn.h5").read_text() == "mine"
    cli("solve", "--game", "kuhn", "-o", "kuhn.h5")
    assert hulhe.load("kuhn.h5").game.name == "kuhn"


def test_an_estimate_says_that_it_is_one(cli, short_strategy):
    short_strategy.save("a.h5")
    assert "an estimate from 4 flops; 95% interval" in cli("exploit", "a.h5", "--flops", 4).out


def test_abstract_and_list(cli, short_recipe):
    found = cli("abstract", short_recipe, "--json")
    assert found["buckets"] == [16, 12, 10, 9]
    assert min(found["information_sets"], found["memory_bytes"]) > 1000
    assert "Typical hands" in cli("abstract", short_recipe, "--bucket", 3, 8).out
    assert "quick" in cli("list", "--json")["recipes"]
    assert "rhode-island" in cli("list").out


def test_a_function_is_measured_by_its_name(cli):
    Path("caller.py").write_text("def play(hand, board, history):\n    return {'call': 1}\n")
    found = cli("exploit", "caller:play", "--game", "kuhn", "--json")
    assert found["exploitability_chips"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ask uniform --hand AhAh", "twice"),
        ("ask uniform --hand AhKh --board Ah2c3c --history rc", "twice"),
        ("ask uniform --hand 1hKh", "not a card"),
        ("ask uniform --hand AhKh --board 2c3c --history rc/", "3 board cards"),
        ("ask uniform --hand AhKh --history rrrr", "cap"),
        ("ask uniform --hand AhKh --history rf", "hand is over"),
        ("ask kuhn.h5 --hand 2c", "not in kuhn's deck"),
        ("solve misspelt.toml", "Did you mean 'game'"),
        ("solve quik", "Did you mean 'quick'"),
        ("solve leduc", "--game leduc"),
        ("solve -o absent/a.h5", "Cannot write"),
        ("solve --game holdem -o kuhn.h5", "of memory"),
        ("solve --resume", "no quick.checkpoint"),
        ("solve --minutes -1", "above zero"),
        ("solve --game kuhn --threads 0", "threads"),
        ("info cut.h5", "cut off"),
        ("info foreign.h5", "not a hulhe strategy"),
        ("info absent.h5", "Cannot read"),
        ("exploit kuhn.h5 --game leduc", "is for kuhn, not leduc"),
        ("exploit kuhn.h5 --report kuhn.h5", "being read"),
        ("exploit uniform --flops 4 --exact", "not both"),
        ("exploit absent:play", "Cannot load"),
        ("value kuhn.h5 kuhn.h5 --game leduc", "is for kuhn"),
        ("export kuhn.h5 -o a.xml", "Unknown format"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(cli, arguments, message):
    hulhe.load("uniform", "kuhn").save("kuhn.h5")
    Path("cut.h5").write_bytes(Path("kuhn.h5").read_bytes()[:3000])
    Path("misspelt.toml").write_text('gmae = "leduc"')
    h5py.File("foreign.h5", "w").close()
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = cli(*arguments.split(), status=2)
    assert message in done.err
    assert (done.out, len(done.err.splitlines())) == ("", 1)
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


def test_a_name_that_the_terminal_cannot_show_is_escaped(leduc, tmp_path):
    leduc.save(tmp_path / "zoë.h5")
    done = run_process("info", tmp_path / "zoë.h5", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0
    assert r"zo\xeb" in done.stdout
