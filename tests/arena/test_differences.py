"""Two versions of a bot on the same deals, and a match's results hand by hand."""

import numpy as np
import pandas
import pytest
from scipy import stats

import hulhe


@pytest.fixture(scope="module")
def versions():
    solved = [hulhe.solve(game="leduc", iterations=count) for count in (100, 200)]
    solved[0].name, solved[1].name = "old", "new"
    return solved


@pytest.mark.parametrize("others", [["uniform"], ["uniform", "always-raise"]])
def test_a_paired_difference_is_that_of_the_hands(versions, others):
    result = hulhe.match(*versions, *others, round_robin=True, hands=4000, repeats=2)
    frame = pandas.DataFrame(result.by_hand())
    frame = frame[frame.opponent.isin(others)].assign(deal=lambda rows: rows.hand // 2)
    by_deal = frame.pivot_table("mbb", ["repeat", "deal"], "name")
    expected = stats.ttest_rel(by_deal.new, by_deal.old).confidence_interval()
    found = result.differences[1][0]
    assert found.interval_mbb == pytest.approx(tuple(expected))
    assert result.differences[0][1].mbb == pytest.approx(-found.mbb)
    assert found.margin_mbb < result.cross_table[1][2].margin_mbb / 2
    exact = [np.mean([hulhe.value(one, other).mbb for other in others]) for one in versions]
    assert abs(exact[1] - exact[0] - found.mbb) < 2 * found.margin_mbb


def test_the_hands_add_up_and_are_those_of_the_log(versions, tmp_path):
    result = hulhe.match(*versions, hands=500, log=tmp_path / "a.log")
    frame = pandas.DataFrame(result.by_hand())
    assert frame.groupby("name").chips.sum()["old"] == result.players[0].chips
    assert frame.groupby("name").mbb.mean()["new"] == pytest.approx(result.players[1].mbb)
    logged = pandas.DataFrame(hulhe.score(tmp_path / "a.log").by_hand())
    assert frame.equals(logged) and not result.differences


def test_a_long_match_keeps_its_hands_only_if_asked(versions, monkeypatch):
    monkeypatch.setattr("hulhe.arena.matches.MOST_KEPT_HANDS", 10)
    with pytest.raises(hulhe.HulheError, match="keep_hands"):
        hulhe.match(*versions, hands=12).by_hand()
    assert len(hulhe.match(*versions, hands=12, keep_hands=True).by_hand()["hand"]) == 24


def test_the_command_and_the_report_show_the_differences(cli, tmp_path):
    bots = ["uniform", "always-call", "always-raise", "--game", "kuhn", "--round-robin"]
    assert "same deals" in cli("match", *bots, "--report", "a.html").out
    assert "Paired differences" in (tmp_path / "a.html").read_text()
    assert cli("match", *bots, "--json")["differences"][0][1]["interval_mbb"]
