import json
import os
import subprocess
import sys
import time

import numpy as np
import pytest

import hulhe
from hulhe.response import flop_jobs

# A game this small is not worth keeping work for, so the tests move that bound.
PROGRAM = (
    "from hulhe.response import flop_jobs; flop_jobs._QUICK_WORK = 0;"
    "from hulhe.cli.main import main; main()"
)


def figures(result):
    return {key: value for key, value in result.items() if key != "cpu_seconds"}


def test_killed_runs_end_with_the_digits_of_an_unbroken_one(short_strategy, cli, tmp_path):
    short_strategy.save(tmp_path / "a.h5")
    unbroken, rng = cli("exploit", "a.h5", "--exact", "--json"), np.random.default_rng(0)
    cache, kept = tmp_path / "cache", []

    def start(threads):
        arguments = ["exploit", "a.h5", "--exact", "--json", "--threads", str(threads)]
        return subprocess.Popen(
            [sys.executable, "-c", PROGRAM, *arguments],
            env=os.environ | {"HULHE_CACHE": str(cache)},
            stdout=subprocess.PIPE,
        )

    def count():
        return len(list(cache.glob("flops/*/*.npz")))

    for threads in (1, 2, 1):
        wanted = count() + rng.integers(1, 5)
        with start(threads) as process:
            while count() < wanted and process.poll() is None:
                time.sleep(0.001)
            time.sleep(rng.random() * 0.005)
            process.kill()
        kept.append(count())
    assert 0 < kept[0] < unbroken["flops"]
    assert figures(json.loads(start(2).communicate()[0])) == figures(unbroken)


@pytest.fixture
def runs(monkeypatch, tmp_path):
    """The flops that are really walked."""
    monkeypatch.setattr(flop_jobs, "_QUICK_WORK", 0)
    monkeypatch.setenv("HULHE_CACHE", str(tmp_path / "cache"))
    walked, run = [], flop_jobs.FlopJobs.run
    monkeypatch.setattr(
        flop_jobs.FlopJobs, "run", lambda walk, flop: walked.append(flop) or run(walk, flop)
    )
    return walked


def test_work_belongs_to_the_content_and_not_to_the_name(leduc, runs, tmp_path):
    leduc.save(tmp_path / "a.h5")
    first = hulhe.exploitability(tmp_path / "a.h5", exact=True)
    (tmp_path / "a.h5").rename(tmp_path / "b.h5")
    assert hulhe.exploitability(tmp_path / "b.h5", exact=True).chips == first.chips
    assert len(runs) == 3
    hulhe.load("uniform", "leduc").save(tmp_path / "b.h5")
    assert hulhe.exploitability(tmp_path / "b.h5", exact=True).chips == pytest.approx(2.373611)


def test_a_damaged_flop_is_walked_again(leduc, runs, tmp_path):
    first = hulhe.exploitability(leduc, exact=True)
    path = next(tmp_path.glob("cache/flops/*/*.npz"))
    data = bytearray(path.read_bytes())
    data[250] ^= 1
    path.write_bytes(data)
    assert hulhe.exploitability(leduc, exact=True).chips == first.chips
    assert len(runs) == 4
