"""What `scripts/hulhe` does before and while the command runs."""

import os
import runpy
import signal
import subprocess
import sys
import tomllib
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from tests.helpers import TESTS

ROOT = TESTS.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


@pytest.fixture
def launcher(tmp_path):
    """The script's names, in a checkout that has no environment yet."""
    names = runpy.run_path(str(ROOT / "scripts/environment.py"))["install"].__globals__
    names.update(VENV=tmp_path, PYTHON=tmp_path / "python")
    return names


@pytest.mark.parametrize(
    ("version", "system", "machine", "detail", "told"),
    [
        ((3, 11), "linux", "x86_64", "glibc", "The install failed"),
        ((3, 14), "linux", "aarch64", "glibc", "The install failed"),
        ((3, 12), "darwin", "arm64", "", "The install failed"),
        ((3, 12), "win32", "ARM64", "win-amd64", "The install failed"),
        ((3, 9), "linux", "x86_64", "glibc", "needs Python 3.11 to 3.14, and this is 3.9"),
        ((3, 15), "linux", "x86_64", "glibc", "needs Python 3.11 to 3.14, and this is 3.15"),
        ((3, 12), "linux", "x86_64", "", "for linux-x86_64-musl, .* no wheels"),
        ((3, 12), "darwin", "x86_64", "", "for darwin-x86_64, .* no wheels"),
        ((3, 12), "win32", "ARM64", "win-arm64", "for win-arm64, .* no wheels"),
        ((3, 12), "win32", "AMD64", "win32", "for win32, .* no wheels"),
    ],
)
def test_an_install_starts_only_where_it_can_work(launcher, version, system, machine, detail, told):
    launcher.update(
        sys=SimpleNamespace(**vars(sys) | {"version_info": version, "platform": system}),
        platform=SimpleNamespace(machine=lambda: machine, libc_ver=lambda: (detail, "")),
        sysconfig=SimpleNamespace(get_platform=lambda: detail),
        subprocess=SimpleNamespace(run=lambda *_, **__: SimpleNamespace(returncode=1)),
    )
    with pytest.raises(SystemExit, match=told):
        launcher["install"](develop=False)


def test_the_declared_versions_admit_the_locked_ones(launcher):
    admitted = SpecifierSet(PROJECT["requires-python"]).filter(f"3.{n}" for n in range(30))
    assert tuple(admitted) == launcher["PYTHONS"]
    locked = [Requirement(line) for line in (ROOT / "requirements.lock").read_text().splitlines()]
    for wanted in map(Requirement, PROJECT["dependencies"]):
        pins = [pin.version for one in locked if one.name == wanted.name for pin in one.specifier]
        assert pins and all(pin in wanted.specifier for pin in pins), wanted


def test_a_command_has_time_to_save_its_work_after_ctrl_c():
    """As on Windows, where the launcher stays, and the console signals both processes."""
    saving = """
import sys, time
try:
    print(flush=True)
    time.sleep(600)
except KeyboardInterrupt:
    time.sleep(1)
    print("saved")
    sys.exit(130)
"""
    waiting = "import sys, environment; sys.exit(environment.wait_for(sys.argv[1:]))"
    arguments = [sys.executable, "-c", waiting, sys.executable, "-c", saving]
    options = {"cwd": ROOT / "scripts", "stdout": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen(arguments, **options) as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        assert process.stdout.read() == b"saved\n"
    assert process.returncode == 130
