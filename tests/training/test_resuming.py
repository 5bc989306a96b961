import shutil
import signal
import subprocess

import pytest

import hulhe
from hulhe.training.methods import METHODS
from tests.helpers import TESTS, command, make_game, write_recipe


@pytest.mark.parametrize("method", [name for name in METHODS if name != "lp"])
def test_a_resumed_run_equals_an_unbroken_one_on_any_threads(method, short_recipe, tmp_path):
    total = 90 if method in ("pcs", "cfr-br", "mccfr") else 3
    options = {"method": method, "seed": 5, "checkpoint": tmp_path / "run"}
    unbroken = hulhe.solve(short_recipe, iterations=total, threads=1, **options)
    hulhe.solve(short_recipe, iterations=total // 3, threads=2, **options)
    resumed = hulhe.solve(short_recipe, iterations=total, threads=4, resume=True, **options)
    assert resumed.digest == unbroken.digest


def test_threads_do_not_change_an_unabstracted_solve():
    game = make_game(7, 4, 2, (0, 3), (2, 2))
    one, three = (hulhe.solve(game=game, iterations=4, threads=threads) for threads in (1, 3))
    assert one.digest == three.digest


def test_a_larger_games_default_rule_gives_way_to_exponents_and_to_a_checkpoint(cli, tmp_path):
    game = make_game(9, 4, 2, (0, 3), (2, 2))
    plain, tuned = (
        write_recipe(tmp_path, game, ["", ""], keys, name)
        for name, keys in (("plain", ""), ("tuned", "beta = 0.5"))
    )
    assert hulhe.solve(plain, iterations=1).info()["method"] == "dcfr+"
    assert hulhe.solve(tuned, iterations=1).info()["method"] == "dcfr(1.5, 0.5, 2)"
    cli("solve", plain, "--method", "dcfr", "--iterations", 2, "-o", "run.h5")
    cli("solve", plain, "--resume", "--iterations", 4, "-o", "run.h5")
    assert hulhe.load("run.h5").digest == hulhe.solve(plain, method="dcfr", iterations=4).digest


def test_the_seed_matters(short_recipe):
    one, other = (hulhe.solve(short_recipe, iterations=20, seed=seed) for seed in (1, 2))
    assert one.digest != other.digest


def test_ctrl_c_saves_and_resume_goes_on(cli, tmp_path):
    options = ["solve", "--game", "leduc", "--method", "pcs", "-o", "a.h5"]
    with subprocess.Popen(
        command(*options, "--minutes", 10), stderr=subprocess.PIPE, text=True
    ) as process:
        next(line for line in process.stderr if "Solving" in line)
        process.send_signal(signal.SIGINT)
        assert "--resume" in process.stderr.read()
    assert process.returncode == 130
    assert [path.name for path in tmp_path.glob("a*")] == ["a.checkpoint"]
    assert "unfinished run" in cli(*options, status=2).err
    done = cli(*options, "--resume", "--iterations", 1, "--json")["iterations"]
    cli(*options, "--resume", "--iterations", done + 100)
    unbroken = hulhe.solve(game="leduc", method="pcs", iterations=done + 100)
    assert hulhe.load(tmp_path / "a.h5").digest == unbroken.digest


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"game": "kuhn"}, "another game"),
        ({"method": "cfr"}, "another method"),
        ({"seed": 1}, "seed"),
    ],
)
def test_another_runs_checkpoint_is_refused_and_kept(change, message, tmp_path):
    options = {"game": "leduc", "iterations": 5, "checkpoint": tmp_path / "run"}
    hulhe.solve(**options)
    before = (tmp_path / "run").read_bytes()
    with pytest.raises(hulhe.HulheError, match=message):
        hulhe.solve(**options | change, resume=True)
    assert (tmp_path / "run").read_bytes() == before


@pytest.mark.parametrize("method", ["dcfr", "cfr-br"])
def test_stored_checkpoints_can_be_resumed(method, tmp_path):
    recipe = TESTS / "stored/v1-buckets.toml"
    shutil.copy(TESTS / f"stored/v1-{method}.checkpoint", tmp_path / "run")
    options = {"method": method, "checkpoint": tmp_path / "run", "resume": True}
    same = hulhe.solve(recipe, iterations=50, **options)
    stored = hulhe.load(TESTS / f"stored/v1-{method}.h5")
    assert hulhe.exploitability(same).mbb == pytest.approx(
        hulhe.exploitability(stored).mbb, abs=0.01
    )
    assert hulhe.solve(recipe, iterations=60, **options).info()["iterations"] == 60
