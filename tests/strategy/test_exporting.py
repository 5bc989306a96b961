import csv
import json
import math
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import hulhe
from hulhe.books.tuning import TUNING
from tests.helpers import TESTS, erratic, make_game, reference_game
from tests.strategy.questions import random_questions

EXAMPLE = TESTS.parent / "scripts/examples/play_from_tables.py"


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


def with_recall(_):
    rounds = [{"cards": "ehs", "buckets": 3}, {"cards": "ehs", "buckets": 2, "recall": "perfect"}]
    rounds += [{"cards": "none", "recall": "perfect"}, {"cards": "none"}]
    return hulhe.solve(hulhe.Recipe(make_game(4, 4, 2, (0, 3, 1, 1)), rounds, iterations=20))


def by_suit(name):
    game = reference_game(name)
    return hulhe.tabulate(erratic(game), game)


PLAYERS = {
    "clustered": lambda has: has("short_strategy"),
    "lossless": lambda has: has("leduc"),
    "with recall": with_recall,
    "blind": lambda _: hulhe.load("call-or-raise"),
    "told suits apart": lambda _: by_suit("three-rounds"),
    "a board at first": lambda _: by_suit("board-first"),
}


@pytest.mark.parametrize("kind", PLAYERS)
def test_the_example_plays_from_look_up_tables_as_ask_does(kind, request, tmp_path):
    strategy = PLAYERS[kind](request.getfixturevalue)
    hulhe.export(strategy, tmp_path / "a.h5", tables=True)
    tables = runpy.run_path(str(EXAMPLE))["Tables"](tmp_path / "a.h5")
    for question in random_questions(strategy.game, 200):
        assert tables.ask(*question) == pytest.approx(strategy.ask(*question), abs=1e-9)


@pytest.mark.parametrize("board_cards", [(0, 1, 1), (1, 1, 1)])
def test_the_example_plays_a_books_rounds_and_then_its_strategy(board_cards, tmp_path, monkeypatch):
    monkeypatch.setitem(vars(TUNING), "settle_jobs", 60)
    strategy = hulhe.solve(game=make_game(4, 2, 1, board_cards), method="dcfr", iterations=5)
    book = hulhe.book(strategy, lines=["rc/", "cc/"], iterations=4)
    book.contents.lines[0].iterations[0] = book.contents.lines[0].play[0] = 0  # not yet solved
    hulhe.export(book, tmp_path / "a.h5", tables=True)
    tables = runpy.run_path(str(EXAMPLE))["Tables"](tmp_path / "a.h5")
    for question in random_questions(strategy.game, 300):
        player = book if question[2].count("/") < 2 else strategy
        assert tables.ask(*question) == pytest.approx(player.ask(*question), abs=1e-6)


def test_the_example_runs_with_no_hulhe(cli):
    cli("export", "always-raise", "--tables", "-o", "a.h5")
    assert "import hulhe" not in EXAMPLE.read_text() and "from hulhe" not in EXAMPLE.read_text()
    said = subprocess.check_output([sys.executable, EXAMPLE, "a.h5", "AhKh", "2c7dJs", "rc/c"])
    assert said.decode().strip() == "{'fold': 0.0, 'call': 0.0, 'raise': 1.0}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--tables"], "-o tables.h5"),
        (["--tables", "-o", "a.h5", "--history", "r"], "whole strategy"),
        (["-o", "a.h5"], "Add --tables"),
    ],
)
def test_look_up_tables_are_a_whole_strategy_in_a_file(cli, arguments, message):
    assert message in cli("export", "uniform", *arguments, status=2).err


def test_the_strategy_itself_is_never_overwritten(leduc, tmp_path):
    leduc.save(tmp_path / "a.h5")
    with pytest.raises(hulhe.HulheError, match="being read"):
        hulhe.export(tmp_path / "a.h5", tmp_path / "a.h5", format="csv")
