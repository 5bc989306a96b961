"""Commands whose reader has left."""

import os
import subprocess

import pytest

import hulhe
from tests.helpers import command


@pytest.fixture
def closed():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def run(arguments, unbuffered, **options):
    settings = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    return subprocess.run(command(*arguments.split()), env=settings, text=True, **options)


@pytest.mark.parametrize(
    ("arguments", "unbuffered", "status"),
    [
        ("--help", "", 141),
        ("list", "", 0),
        ("list", "1", 141),
        ("export blueprint", "", 141),
        ("review a.log --game leduc --player uniform --strategy uniform --json", "", 141),
    ],
)
def test_a_command_ends_quietly(arguments, unbuffered, status, closed, tmp_path):
    hulhe.match("uniform", "always-call", game="leduc", hands=40, log=tmp_path / "a.log")
    done = run(arguments, unbuffered, cwd=tmp_path, stdout=closed, stderr=subprocess.PIPE)
    said = [line for line in done.stderr.splitlines() if not line.startswith("[")]  # progress
    assert (done.returncode, said) == (status, [])


def test_bad_input_keeps_its_status(closed):
    assert run("info no-such-strategy", "", stdout=closed, stderr=closed).returncode == 2


def test_a_run_goes_on_when_nobody_reads_its_progress(closed, tmp_path):
    (tmp_path / "talker.py").write_text(
        "import sys\n"
        "def talk(hand, board, history):\n"
        "    print(history, file=sys.stderr)\n"
        "    return 'call'\n"
    )
    arguments = "match talker:talk uniform --game kuhn --hands 20"
    done = run(arguments, "", cwd=tmp_path, stdout=subprocess.PIPE, stderr=closed)
    assert done.returncode == 0 and "20 hands" in done.stdout
