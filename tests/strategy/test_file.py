import json
import pickle

import h5py
import numpy as np
import pytest

import hulhe
from tests.damage import altered
from tests.helpers import TESTS

STORED = TESTS / "stored"


@pytest.fixture
def saved(short_strategy, tmp_path):
    short_strategy.save(tmp_path / "a.h5")
    return tmp_path / "a.h5"


def test_a_round_trip_keeps_everything(short_strategy, saved):
    loaded = hulhe.load(saved)
    assert loaded.digest == short_strategy.digest
    assert loaded.info() == short_strategy.info() | {"name": "a"}


@pytest.fixture
def packed(short_strategy, tmp_path, monkeypatch):
    """A file of many chunks that is held packed, since a first load has checked it."""
    monkeypatch.setattr("hulhe.strategy.file._PACKED_BYTES", range(2**30))
    monkeypatch.setattr("hulhe.strategy.file._CHUNK_ROWS", 100)
    short_strategy.save(tmp_path / "a.h5")
    hulhe.load(tmp_path / "a.h5")
    return tmp_path / "a.h5"


def test_a_checked_file_is_unpacked_as_it_is_asked(short_strategy, packed):
    loaded, question = hulhe.load(packed), ("AhKh", "AsKsQdJc", "rc/crc/c")
    packed.unlink()
    assert loaded.info() == short_strategy.info() | {"name": "a"}
    assert loaded.digest == short_strategy.digest
    assert not any(loaded.stored(r, slice(0)).any() for r in range(4))
    assert loaded.ask(*question) == short_strategy.ask(*question)
    assert (loaded.round_probs(3, 5) == short_strategy.round_probs(3, 5)).all()
    assert pickle.loads(pickle.dumps(loaded)).digest == short_strategy.digest


def test_a_checked_file_that_is_altered_is_checked_again(packed):
    with altered(packed) as file:
        file["rounds/1/probabilities"][0] = 1 / 3
    for _ in range(2):
        with pytest.raises(hulhe.HulheError, match="legal actions"):
            hulhe.load(packed)


def test_plain_h5py_reads_it_as_documented(leduc, tmp_path):
    leduc.save(tmp_path / "leduc.h5")
    with h5py.File(tmp_path / "leduc.h5") as file:
        assert (file.attrs["format"], file.attrs["version"]) == ("hulhe-strategy", 1)
        stored = file["rounds/1"]
        table = stored["probabilities"][()] / stored["probabilities"].attrs["scale"]
        for history, rows in zip(stored["histories"].asstr(), table, strict=True):
            for name, row in zip(stored["hands"].asstr(), rows, strict=True):
                asked = leduc.ask(*name.split("|"), history)
                assert row == pytest.approx(list(asked.values()), abs=1e-6)


STORED_STRATEGIES = sorted(
    path for path in STORED.glob("*.h5") if not path.stem.endswith(("-spot", "-book"))
)


@pytest.mark.parametrize("path", STORED_STRATEGIES, ids=lambda path: path.stem)
def test_stored_strategies_open_whole(path):
    expected, strategy = (
        json.loads((STORED / "expected.json").read_text())[path.name],
        hulhe.load(path),
    )
    assert strategy.ask(*expected["question"]) == pytest.approx(expected["answer"])
    assert strategy.info()["iterations"] == expected["iterations"]
    recorded = strategy.info()["exploitability"]["exploitability_mbb"]
    assert hulhe.exploitability(strategy).mbb == pytest.approx(recorded, abs=0.01)


def test_a_measure_of_other_tables_is_not_reported(leduc, tmp_path):
    leduc.save(tmp_path / "a.h5")
    assert hulhe.load(tmp_path / "a.h5").info()["exploitability"]["exact"]
    with altered(tmp_path / "a.h5") as file:
        file["rounds/0/probabilities"][0, 0] = [0, 0, 1]
    assert hulhe.load(tmp_path / "a.h5").info()["exploitability"] is None


def replace(file, name, value):
    del file[name]
    file[name] = value


@pytest.mark.parametrize(
    ("alter", "message"),
    [
        (lambda file: file.attrs.pop("format"), "not a hulhe strategy"),
        (lambda file: file.attrs.modify("version", 2), "Upgrade hulhe"),
        (lambda file: file.pop("rounds/2"), "damaged"),
        (lambda file: replace(file, "recipe", h5py.ExternalLink("b.h5", "/")), "link"),
        (lambda file: replace(file, "buckets/1/lookup", np.full((1, 12), 99, "i4")), "not valid"),
        (lambda file: replace(file, "buckets/1/lookup", np.zeros((1, 12), "i4")), "altered"),
        (lambda file: file["rounds/1/probabilities"].__setitem__(0, 1 / 3), "legal actions"),
    ],
)
def test_an_altered_file_is_refused(saved, alter, message):
    with altered(saved) as file:
        alter(file)
    with pytest.raises(hulhe.HulheError, match=message):
        hulhe.load(saved)


@pytest.mark.parametrize("share", [0, 0.001, 0.3, 0.99])
def test_a_cut_off_file_is_refused(saved, share):
    saved.write_bytes(saved.read_bytes()[: int(share * saved.stat().st_size)])
    with pytest.raises(hulhe.HulheError, match=r"cut off|not an HDF5 file"):
        hulhe.load(saved)
