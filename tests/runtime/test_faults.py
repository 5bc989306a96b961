"""Kills, full disks, damaged caches, and runs that get in each other's way."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hulhe
from hulhe.storage.cache import load_cached, store_cached
from tests.helpers import TESTS, command, run_process

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, and limits on files")

FIXED = ("odds", "AdQc", "--board", "3h4cJh", "--json")


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def files_of_at_most(size):
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def with_cache(folder):
    """For kernels too."""
    return os.environ | {"HULHE_CACHE": str(folder), "NUMBA_CACHE_DIR": ""}


def test_fifty_kills_change_nothing(short_recipe, tmp_path):
    script = [sys.executable, TESTS / "runtime/killing.py", "50", short_recipe]
    done = subprocess.run(script, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr[-2000:]
    kept = [*map(int, done.stdout.split())]
    assert len(kept) == 50 and kept == sorted(kept) and len(set(kept)) > 10
    unbroken = hulhe.solve(short_recipe, iterations=kept[-1] + 10)
    assert hulhe.load(tmp_path / "a.h5").digest == unbroken.digest
    assert names(tmp_path) == [".a.checkpoint.lock", "a.checkpoint", "a.h5"]


def test_a_full_disk_leaves_the_last_checkpoint_and_strategy(cli, tmp_path):
    options = ["solve", "--game", "leduc", "-o", "a.h5", "--iterations"]
    cli(*options, 10)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = run_process(*options, 20, "--resume", preexec_fn=files_of_at_most(3000))
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "Could not write a.checkpoint" in done.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_full_disk_under_standard_output_is_one_line():
    with open("/dev/full", "w") as full:
        done = subprocess.run(command("list"), stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "No space left" in done.stderr


def test_kernels_outlast_a_shared_a_damaged_and_a_full_cache(cli, tmp_path):
    expected, cache = cli(*FIXED), with_cache(tmp_path)
    pair = [subprocess.Popen(command(*FIXED), env=cache, stdout=subprocess.PIPE) for _ in range(2)]
    assert [json.loads(one.communicate()[0]) for one in pair] == [expected] * 2
    first, *others = kernels = sorted(tmp_path.glob("kernels/*/*.npz"))
    first.write_bytes(first.read_bytes()[:1000])
    for path in others:
        path.write_bytes(path.read_bytes().replace(b"\x48\x89", b"\x0f\x0b"))
    assert others and not any(load_cached(path.stem, path.parent) for path in kernels)
    for limit in (files_of_at_most(0), None):
        assert json.loads(run_process(*FIXED, env=cache, preexec_fn=limit).stdout) == expected
    assert all(load_cached(path.stem, path.parent) for path in kernels)


def test_damaged_buckets_are_built_again(short_recipe, tmp_path, monkeypatch):
    monkeypatch.setenv("HULHE_CACHE", str(tmp_path))
    first = hulhe.solve(short_recipe, iterations=5)
    kept = sorted(tmp_path.rglob("*.npz"))
    for path in kept:
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert hulhe.solve(short_recipe, iterations=5).digest == first.digest
    assert kept and all(load_cached(path.stem, path.parent) for path in kept)


def test_no_changed_bit_in_a_cached_file_gives_other_arrays(tmp_path):
    arrays = {"a": np.arange(6).reshape(2, 3), "b": np.ones(5000, np.uint8)}
    store_cached("x", arrays, tmp_path)
    whole = (tmp_path / "x.npz").read_bytes()
    for place in (at for at in range(len(whole)) if whole[at : at + 9] != b"\1" * 9):
        damaged = bytearray(whole)
        damaged[place] ^= 1 << place % 8
        (tmp_path / "x.npz").write_bytes(damaged)
        if (found := load_cached("x", tmp_path)) is not None:
            np.testing.assert_equal(found, arrays)


def test_a_cache_that_cannot_be_written_costs_only_time(short_recipe, tmp_path, monkeypatch):
    expected = hulhe.solve(short_recipe, iterations=5).digest
    (tmp_path / "file").touch()
    monkeypatch.setenv("HULHE_CACHE", str(tmp_path / "file/cache"))
    assert hulhe.solve(short_recipe, iterations=5).digest == expected


def test_only_an_old_half_written_file_is_cleared(tmp_path):
    old, recent = (tmp_path / f".x.npz.{digit * 12}.tmp" for digit in "01")
    old.touch(), recent.touch()
    os.utime(old, (0, 0))
    store_cached("x", {"a": np.zeros(1)}, tmp_path)
    assert names(tmp_path) == [recent.name, "x.npz"]


def test_a_second_run_keeps_off_the_first_ones_files(cli):
    options = ["solve", "--game", "leduc", "--method", "pcs"]
    with subprocess.Popen(command(*options, "--minutes", 10), stderr=subprocess.PIPE) as first:
        next(line for line in first.stderr if b"Solving" in line)
        assert "Another run" in cli(*options, "-o", "leduc.h5", status=2).err
        assert cli(*options, "--iterations", 5, "--json")["file"] == "leduc-2.h5"
        first.terminate()
        assert b"--resume" in first.stderr.read()
    assert first.returncode == 130 and Path("leduc.checkpoint").exists()


def test_sigterm_keeps_a_matchs_log(cli, tmp_path):
    options = ["match", "uniform", "uniform", "--game", "leduc", "--hands", 10**9, "--log", "a.log"]
    with subprocess.Popen(command(*options), stderr=subprocess.PIPE) as process:
        next(line for line in process.stderr if b"Playing" in line)
        process.terminate()
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 130 and names(tmp_path) == ["a.log"]
    assert next(hulhe.read_hands("a.log", game="leduc")).players == ("uniform", "uniform-2")


def test_an_interrupt_that_falls_in_a_finaliser_is_not_lost():
    program = """
import signal, time
from hulhe.runtime.interrupts import stop_on_signals
class Object:
    def __del__(self): signal.raise_signal(signal.SIGTERM)
stop_on_signals()
try:
    Object()
    for _ in range(500): time.sleep(0.01)
except KeyboardInterrupt:
    print("stopped")
"""
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b"stopped"


@pytest.mark.parametrize("module", ["hulhe.cli.main", "typer", "hulhe.cli.match", "numpy"])
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_during_start_up_ends_quietly(module, name):
    """NumPy, for one, turns an interrupt during its import into an ImportError."""
    program = f"""
import runpy, signal, sys
class Finder:
    def find_spec(self, name, *_):
        try:
            if name == {module!r}: signal.raise_signal(signal.{name})
        except KeyboardInterrupt:
            if name != "numpy": raise
            raise ImportError("C extensions failed") from None
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Finder())
sys.argv[1:] = ["odds", "AdQc"]
runpy.run_module("hulhe", run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")


def test_the_limits_of_an_outer_cgroup_are_seen(tmp_path):
    """SLURM and systemd set them on a group above the process's own."""
    own = tmp_path / "groups/job/step"
    own.mkdir(parents=True)
    (tmp_path / "groups/cgroup.controllers").write_text("cpu memory\n")
    for group, memory, quota in ((own, "max", "max"), (own.parent, 500_000_000, 50_000)):
        (group / "memory.max").write_text(f"{memory}\n")
        (group / "memory.current").write_text("1000\n")
        (group / "memory.stat").write_text("inactive_file 0\nactive_file 0\n")
        (group / "cpu.max").write_text(f"{quota} 100000\n")
        (group / "cpu.stat").write_text("usage_usec 1\n")
    (tmp_path / "cgroup").write_text("0::/job/step\n")
    (tmp_path / "mountinfo").write_text(f"36 27 0:32 / {tmp_path}/groups rw - cgroup2 cgroup2 rw\n")
    program = """
from pathlib import Path
from proclimits import _cgroup
_cgroup._PROC_SELF_CGROUP, _cgroup._PROC_SELF_MOUNTINFO = Path("cgroup"), Path("mountinfo")
from hulhe.parallel.workers import thread_count
from hulhe.runtime.memory import memory_limit
print(memory_limit(), thread_count(None))
"""
    shown = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert shown.split() == ["500000000", "1"]
