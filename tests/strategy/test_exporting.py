import csv
import json
import math
from pathlib import Path

import pytest

import hulhe


def cautious(hand, board, history):
    return {"raise": 1} if (hand[0], history) == ("A", "") else {"call": 1}


def rows_of(path):
    if path.suffix == ".json":
        return json.loads(path.read_text())["rows"]
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_a_whole_strategy_has_a_row_for_each_information_set(leduc, suffix, tmp_path):
    hulhe.export(leduc, tmp_path / f"a.{suffix}")
    rows = rows_of(tmp_path / f"a.{suffix}")
    assert len(rows) == leduc.info()["information_sets"] == 468
    for row in rows:
        asked = leduc.ask(row["hand"], row["board"], row["history"])
        assert {name: float(row[name]) for name in asked} == pytest.approx(asked, abs=1e-6)


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_a_whole_export_says_its_size_and_its_progress(
    short_strategy, suffix, tmp_path, monkeypatch
):
    monkeypatch.setattr("hulhe.study.export._ROWS_A_REPORT", 100)
    path, reports = tmp_path / f"a.{suffix}", []
    hulhe.export(short_strategy, path, progress=reports.append)
    count, megabytes = len(rows_of(path)), math.ceil(path.stat().st_size / 1e6)
    assert [report.fraction for report in reports] == [n / count for n in range(0, count, 100)]
    assert {report.note for report in reports} == {f"{count:,} rows, about {megabytes} MB"}


def test_the_command_shows_an_exports_size(cli, monkeypatch):
    monkeypatch.setattr("hulhe.cli.display._QUIET_SECONDS_AT_FIRST", 0)
    said = cli("export", "uniform", "--game", "kuhn", "-o", "a.csv").err
    assert f"Writing 0% ({len(rows_of(Path('a.csv')))} rows, about 1 MB)" in said


def test_one_decision_lists_possible_hands_and_marks_the_unreached(tmp_path):
    strategy = hulhe.tabulate(cautious, "leduc")
    hulhe.export(strategy, tmp_path / "a.json", board="Ks", history="rc")
    node = {row["hand"]: row["reached"] for row in rows_of(tmp_path / "a.json")}
    assert node == {"As": True, "Ah": True, "Kh": False, "Qs": False, "Qh": False}
    hulhe.export(strategy, tmp_path / "a.json")
    rows = [row for row in rows_of(tmp_path / "a.json") if row["board"] == "Ks"]
    assert {row["hand"]: row["reached"] for row in rows if row["history"] == "rc/"} == node


def test_a_bucketed_strategy_is_written_by_bucket(short_strategy, tmp_path):
    hulhe.export(short_strategy, tmp_path / "a.json")
    rows = {(row["history"], row["bucket"]): row for row in rows_of(tmp_path / "a.json")}
    question = ("AsAd", "KsQdJh", "rc/r")
    row = rows["rc/r", short_strategy.bucket(*question)]
    assert row["call"] == pytest.approx(short_strategy.ask(*question)["call"], abs=1e-6)


def test_the_strategy_itself_is_never_overwritten(leduc, tmp_path):
    leduc.save(tmp_path / "a.h5")
    with pytest.raises(hulhe.HulheError, match="being read"):
        hulhe.export(tmp_path / "a.h5", tmp_path / "a.h5", format="csv")
