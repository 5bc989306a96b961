import errno
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from subprocess import PIPE
from types import SimpleNamespace

import h5py
import numpy as np
import pytest

import hulhe
from hulhe import HulheError, RunError
from hulhe.storage import files
from hulhe.storage.cache import store_cached
from hulhe.storage.files import check_output, check_writable, replacing
from hulhe.storage.locks import in_use, sole_use
from hulhe.storage.text import read_text
from tests.damage import refuse


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "a"
    path.write_text("old")
    with pytest.raises(RunError, match="No space left"), replacing(path) as temporary:
        temporary.write_text("half")
        raise OSError(errno.ENOSPC, "")
    assert [(one.name, one.read_text()) for one in tmp_path.iterdir()] == [("a", "old")]


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"#" * 1_000_001, "1 MB"), (b"ab\0\0c", "not a text")],
    ids=["large", "binary"],
)
def test_what_cannot_be_a_small_text_is_refused(data, message, tmp_path):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(HulheError, match=message):
        read_text(tmp_path / "a", "recipe")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hands/old").mkdir(parents=True)
    (tmp_path / "hands/old/a.log").write_text("hands")
    return tmp_path


def test_an_input_is_known_under_every_spelling(folder):
    Path("link").symlink_to("hands/old/a.log")
    Path("linked folder").symlink_to("hands/old")
    Path("hard").hardlink_to("hands/old/a.log")
    spellings = ["hands/old/a.log", "./hands/../hands/old//a.log", folder / "hands/old/a.log"]
    spellings += ["link", "linked folder/a.log", "linked folder/../old/a.log", "hard"]
    for output, given in product(spellings, repeat=2):
        for inputs in ([given], [None, [3, Path(given)]], [{"ann": given}]):
            with pytest.raises(HulheError, match="being read"):
                check_output(Path(output), *inputs)
    check_output(Path("link"), None, "", "leduc", "a\0b", "x" * 300, object(), "other.log")


def test_a_file_in_a_folder_that_is_read_is_an_input(folder, leduc):
    Path("elsewhere.log").touch()
    Path("hands/link.log").symlink_to("../elsewhere.log")
    for output in ("hands/old/a.log", "elsewhere.log"):
        with pytest.raises(HulheError, match="part of the folder hands"):
            check_output(Path(output), "hands")
        check_output(Path(output), "hands", folders=False)
    leduc.save("hands/mine.h5")
    for output in ("hands/new.log", "hands/mine.h5"):
        check_output(Path(output), "hands")


def test_a_name_or_an_object_protects_the_file_behind_it(folder, leduc, monkeypatch):
    monkeypatch.setattr(files, "shipped_folder", lambda name: folder)
    leduc.save("mine.h5")
    Path("quick.toml").touch()
    Path("mybot.py").touch()
    for output, given in (
        ("mine.h5", " Mine"),
        ("quick.toml", "quick"),
        ("mybot.py", "mybot:Simple"),
        ("mine.h5", hulhe.load("mine.h5")),
    ):
        with pytest.raises(HulheError, match="being read"):
            check_output(Path(output), given)


def test_writing_follows_a_link_and_keeps_a_private_file_private(folder):
    target, link = Path("hands/old/a.log"), Path("link")
    target.chmod(0o640)
    link.symlink_to(target)
    with replacing(link) as temporary:
        assert temporary.stat().st_mode & 0o777 == 0o600
        temporary.write_text("new")
    assert link.is_symlink() and target.read_text() == "new"
    assert target.stat().st_mode & 0o777 == 0o640


def test_a_link_to_nothing_is_written_through_and_a_loop_is_refused(folder, leduc):
    Path("link.h5").symlink_to("hands/mine.h5")
    leduc.save("link.h5")
    assert hulhe.load("hands/mine.h5").digest == leduc.digest
    Path("loop").symlink_to("loop")
    with pytest.raises(HulheError, match="Cannot write loop"):
        leduc.save("loop")


def test_the_longest_name_can_be_written_and_locked(folder):
    path = Path("é" * 127)
    with sole_use(path), replacing(path) as temporary:
        temporary.write_text("new")
    assert path.read_text() == "new"


def test_a_lock_is_one_file_for_good_under_every_spelling(folder):
    Path("link").symlink_to("a.checkpoint")
    with sole_use(Path("a.checkpoint")), ThreadPoolExecutor(1) as other_run:
        (lock,) = folder.glob(".*.lock")
        held = lock.stat()
        assert other_run.submit(in_use, Path("link")).result()
    assert os.path.samestat(lock.stat(), held) and not in_use(Path("link"))


@pytest.mark.parametrize("mode", ["r", "r+"])
def test_a_strategy_that_is_open_elsewhere_is_not_called_damaged(folder, leduc, mode):
    leduc.save("mine.h5")
    with h5py.File("mine.h5", mode):
        assert hulhe.load("mine.h5").digest == leduc.digest
    program = f"import h5py; file = h5py.File('mine.h5', '{mode}'); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", program], stdin=PIPE, stdout=PIPE) as other:
        other.stdout.readline()
        assert hulhe.load("mine.h5").digest == leduc.digest
        other.communicate(b"\n")


def test_a_file_that_cannot_take_its_place_is_kept_beside_it(folder, leduc, monkeypatch):
    Path("a.h5").write_text("old"), Path("a-2.h5").write_text("other")
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(RunError, match=r"Could not write a.h5.*The new one is .*a-3.h5"):
        leduc.save("a.h5")
    assert hulhe.load("a-3.h5").digest == leduc.digest
    store_cached("x", {"a": np.zeros(1)}, folder)
    assert sorted(os.listdir()) == ["a-2.h5", "a-3.h5", "a.h5", "hands"]
    assert (Path("a.h5").read_text(), Path("a-2.h5").read_text()) == ("old", "other")
    monkeypatch.setattr(Path, "rename", refuse)
    with pytest.raises(RunError) as error:
        leduc.save("a.h5")
    assert str(error.value.path) in str(error.value)
    assert hulhe.load(error.value.path).digest == leduc.digest


def test_a_forbidden_folder_is_tried_once_even_on_windows(folder, monkeypatch):
    tries = []

    def forbidden(*arguments):
        tries.append(arguments)
        assert len(tries) == 1
        refuse()

    with monkeypatch.context() as patch, pytest.raises(HulheError, match="Permission denied"):
        patch.setattr(os, "open", forbidden)
        patch.setattr(tempfile, "_os", SimpleNamespace(**vars(os) | {"name": "nt"}))
        check_writable(Path("a.h5"))
