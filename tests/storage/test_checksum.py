"""Damage to the bytes of an HDF5 file."""

import shutil
import subprocess
import sys

import h5py
import pytest

import hulhe
from hulhe.storage import checksum
from hulhe.storage.hdf5 import is_kind, reading
from tests.damage import altered
from tests.helpers import TESTS

STORED = TESTS / "stored"
KINDS = {"leduc.h5": "strategy", "dcfr.checkpoint": "checkpoint", "spot.h5": "spot"}
KINDS |= {"players.model": "model"}


def datasets(path, kind):
    with reading(path, kind, 1) as file:
        names = []
        file.visit(names.append)
        return [name for name in names if isinstance(file[name], h5py.Dataset)]


@pytest.mark.parametrize(("name", "kind"), KINDS.items())
def test_any_changed_or_added_byte_is_refused(name, kind, tmp_path):
    path = shutil.copy(STORED / f"checksum/{name}", tmp_path / name)
    whole = path.read_bytes()
    assert datasets(path, kind) and is_kind(path, kind) and not is_kind(path, "other")
    # The superblock's flags and checksum are left to the library, so its every byte is tried.
    for place in {*range(50), *range(500, 570), *range(0, len(whole), 53), len(whole) - 1}:
        damaged = bytearray(whole)
        damaged[place] ^= 1 << place % 8
        path.write_bytes(damaged)
        with pytest.raises(hulhe.HulheError, match=r"damaged|not an HDF5"):
            datasets(path, kind)
    path.write_bytes(whole + b"\0")
    with pytest.raises(hulhe.HulheError, match="damaged"):
        datasets(path, kind)


def test_stored_files_with_checksums_open_whole(tmp_path):
    new, question = STORED / "checksum", ("rc/cr", "AhKd2c")
    assert hulhe.load(new / "leduc.h5").digest == hulhe.load(STORED / "v1-leduc.h5").digest
    models = [hulhe.load_model(path) for path in (new / "players.model", STORED / "v1.model")]
    assert models[0].predict(*question) == models[1].predict(*question)
    spots = [hulhe.load_spot(path) for path in (new / "spot.h5", STORED / "v1-spot.h5")]
    assert spots[0].ask("AhKh") == pytest.approx(spots[1].ask("AhKh"))
    run = shutil.copy(new / "dcfr.checkpoint", tmp_path / "run")
    options = {"method": "dcfr", "checkpoint": run, "resume": True, "iterations": 50}
    resumed = hulhe.solve(STORED / "v1-buckets.toml", **options)
    assert hulhe.exploitability(resumed).mbb == pytest.approx(
        hulhe.exploitability(STORED / "v1-dcfr.h5").mbb, abs=0.01
    )


def test_a_changed_pot_is_refused_unless_the_checksum_is_blanked(tmp_path):
    hulhe.load_spot(STORED / "v1-spot.h5").save(path := tmp_path / "a.h5")
    path.write_bytes(path.read_bytes().replace(b'"pot": 7', b'"pot": 6'))
    with pytest.raises(hulhe.HulheError, match="checksum"):
        hulhe.load_spot(path)
    with altered(path):
        pass
    assert hulhe.load_spot(path).pot == 6


@pytest.mark.parametrize("piece", range(1, 9))
def test_a_heap_is_found_wherever_the_pieces_of_the_file_meet(piece, tmp_path, monkeypatch):
    data = bytearray((STORED / "v1-spot.h5").read_bytes())
    start = data.index(b"GCOL")
    data[start + 16 : start + 32] = bytes(16)
    (tmp_path / "a").write_bytes(data)
    monkeypatch.setattr(checksum, "_PIECE_BYTES", start + piece)
    with (tmp_path / "a").open("rb") as file, pytest.raises(ValueError, match="heap"):
        checksum.check_bytes(file)


def test_no_changed_bit_in_the_text_of_a_file_without_a_checksum_hangs(tmp_path):
    """In a process of its own, since nothing can stop the library once it loops."""
    program = """
import sys
from pathlib import Path
from hulhe import HulheError
from hulhe.storage.hdf5 import is_kind, reading
whole, path, refused = Path(sys.argv[1]).read_bytes(), Path("a.h5"), 0
start = whole.index(b"GCOL")
for place in range(start, start + 1024, 8):
    for bit in (0, 3, 4, 8, 9, 63):
        damaged = bytearray(whole)
        damaged[place + bit // 8] ^= 1 << bit % 8
        path.write_bytes(damaged)
        is_kind(path, "spot")
        try:
            with reading(path, "spot", 1) as file:
                file["notes"][()]
        except HulheError as error:
            refused += "heap of text" in str(error)
print(refused)
"""
    command = [sys.executable, "-c", program, STORED / "v1-spot.h5"]
    assert int(subprocess.check_output(command, cwd=tmp_path, timeout=300)) > 10
