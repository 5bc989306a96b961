"""The log of `hulhe play`."""

import bz2
import gzip
import io
import lzma
import shutil
from pathlib import Path

import pytest

import hulhe
from hulhe.storage import compression
from tests.damage import refuse

OPTIONS = ("play", "always-call", "--game", "kuhn", "--text", "--log")


@pytest.fixture
def play(cli, monkeypatch):
    def run(log, *options, status=0):
        """Two hands, in each of which the person checks."""
        monkeypatch.setattr("sys.stdin", io.StringIO("c\nc\nq\n"))
        return cli(*OPTIONS, log, *options, status=status)

    return run


def count(path):
    return len(list(hulhe.read_hands(path, game="kuhn")))


@pytest.mark.parametrize(("suffix", "library"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_log_stays_compressed_whatever_its_name(play, suffix, library):
    play(path := Path(f"a.log.{suffix}"))
    shutil.copy(path, "b.log")
    for log in (path, Path("b.log")):
        play(log, "--resume")
        assert library.decompress(log.read_bytes()).count(b"STATE") == 4


@pytest.mark.parametrize("has_spare", [True, False])
def test_a_log_that_cannot_be_written_fails_the_command(play, has_spare, tmp_path, monkeypatch):
    opens = compression.open_text
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(
        compression,
        "open_text",
        lambda path, *rest: opens(path, *rest) if has_spare and "hands" in path.name else refuse(),
    )
    last = play("a.log", status=1).err.splitlines()[-1]
    assert "Could not write a.log" in last and ("are not saved" in last) != has_spare
    assert [count(spare) for spare in tmp_path.glob("*/*.log") if str(spare) in last] == (
        [2] * has_spare
    )


def test_a_log_that_is_held_open_is_continued_beside_it(play, monkeypatch):
    play("a.log")
    replace = Path.replace
    monkeypatch.setattr(
        Path, "replace", lambda old, new: refuse() if new.name == "a.log" else replace(old, new)
    )
    assert "a-2.log" in play("a.log", "--resume").out
    assert {path.name: count(path) for path in Path().iterdir()} == {"a.log": 2, "a-2.log": 4}
