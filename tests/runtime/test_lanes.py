"""The vector width: choosing it, and working with a process that has another."""

import os
import subprocess
import sys

import pytest

import hulhe
from hulhe.runtime import lanes
from tests.cfr.test_schedule import RECIPE
from tests.helpers import make_game


@pytest.mark.parametrize(
    ("asked", "has_avx512", "width"),
    [("", True, 16), ("", False, 8), ("8", True, 8), ("16", False, 16)],
)
def test_the_width_follows_the_cpu_unless_it_is_asked_for(asked, has_avx512, width, monkeypatch):
    monkeypatch.setenv("HULHE_LANES", asked)
    monkeypatch.setattr(lanes, "get_host_cpu_features", lambda: {"avx512f": has_avx512})
    assert lanes._width() == width


@pytest.mark.slow
def test_a_checkpoint_of_the_other_width_gives_the_same_strategy(tmp_path):
    recipe = RECIPE.replace(lines=[8, 24, "all"], refine_at=[5], boards=[1, 1, 1, 4])
    (tmp_path / "a.toml").write_text(recipe.text)
    subprocess.run(
        [
            sys.executable,
            "-c",
            "import hulhe; hulhe.solve('a.toml', iterations=18, checkpoint='run')",
        ],
        cwd=tmp_path,
        env=os.environ | {"HULHE_LANES": str(24 - lanes.WIDTH)},
        check=True,
    )
    resumed = hulhe.solve(recipe, iterations=30, checkpoint=tmp_path / "run", resume=True)
    assert resumed.digest == hulhe.solve(recipe, iterations=30).digest


@pytest.mark.long
@pytest.mark.skipif(lanes.WIDTH == 8, reason="rows are never halved at this width")
@pytest.mark.parametrize("method", ["dcfr", "pcfr+"])
def test_half_rows_learn_the_same_and_resume_a_checkpoint(method, monkeypatch, tmp_path):
    run = {"game": make_game(4, 4, 2, (0, 3)), "method": method}
    whole = hulhe.Solver(**run)
    hulhe.solve(**run, iterations=4, checkpoint=tmp_path / "run")
    solved = hulhe.exploitability(hulhe.solve(**run, iterations=300)).mbb
    monkeypatch.setattr("hulhe.cfr.full_width._LARGE_PASS", 0)
    halved = hulhe.Solver(**run)
    assert halved._tables.state()["regret"][1, 0].shape[-1] == 8
    # Their last bits differ, and later iterations magnify that.
    whole.step(2), halved.step(2)
    for question in [("AhKh", "", "r"), ("AhKh", "AsQdJd", "rc/c"), ("QsJs", "AsQdJd", "crc/")]:
        assert halved.regrets(*question) == pytest.approx(whole.regrets(*question), rel=1e-4)
    resumed = hulhe.solve(**run, iterations=300, checkpoint=tmp_path / "run", resume=True)
    assert hulhe.exploitability(resumed).mbb < 2 * solved
