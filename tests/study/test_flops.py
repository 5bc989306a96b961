"""Reports over flops."""

import csv
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from distributed import Client

import hulhe
from hulhe.cards.notation import parse_cards
from hulhe.engine.game_tree.deals import NO_CARDS, deal_from
from hulhe.game.catalog import GAMES
from hulhe.study import flop_rows, solved_flops
from hulhe.study.flops import _representatives
from tests.naive.cards import deck


def test_every_flop_in_every_suit_adds_up_to_the_overall_figures(short_strategy):
    report, boards = hulhe.flop_report(short_strategy, "rcc"), []
    names = short_strategy.game.deck().hand_names
    apart = np.array(
        [[not set(parse_cards(a)) & set(parse_cards(b)) for b in names] for a in names]
    )
    for cards in combinations(deck(short_strategy.game), 3):
        board = "".join(cards)
        both, plays = (
            hulhe.ranges(short_strategy, board, "rc/c"),
            short_strategy.ask_all(board, "rc/c"),
        )
        first, dealer, bets = (
            np.array([by_hand.get(name, 0) for name in names])
            for by_hand in (*both, {name: play["raise"] for name, play in plays.items()})
        )
        pairs = dealer * (apart @ first)
        boards.append((pairs @ bets / pairs.sum(), 0 if both.assumed else pairs.sum()))
    bets, reach = np.transpose(boards)
    assert report.history == "rc/c" and report.position == "dealer" and report.exact
    assert report.overall["raise"] == pytest.approx(bets.mean())
    assert report.in_play["raise"] == pytest.approx(bets @ reach / reach.sum())
    table = report.to_numpy()
    assert table[:, 0].sum() == pytest.approx(1) and np.isnan(table[:, 5]).all()
    assert table[:, 0] @ table[:, 1:5] == pytest.approx(
        [report.overall[key] for key in ("fold", "call", "raise", "equity")]
    )
    for _, rows in pd.DataFrame(report.by_texture).groupby("by"):
        assert rows["weight"] @ rows["raise"] == pytest.approx(report.overall["raise"])


def test_flops_come_out_the_same_one_by_one_and_all_at_once(short_strategy, tmp_path, monkeypatch):
    short_strategy.save(tmp_path / "a.h5")
    afresh = hulhe.flop_report(tmp_path / "a.h5", "rc/c", flops=5)
    monkeypatch.setattr(flop_rows, "_FEW_FLOPS", 0)
    at_once = hulhe.flop_report(tmp_path / "a.h5", "rc/c", flops=5)
    np.testing.assert_allclose(at_once.to_numpy(), afresh.to_numpy())
    assert len(afresh.flops) == 5 and not afresh.exact


def test_holdem_has_1755_flops_and_a_sample_keeps_their_whole_weight():
    boards, weights = deal_from(GAMES["holdem"], 1, NO_CARDS, True)
    every, shares = _representatives(boards, weights / weights.sum(), 10**6)
    assert len(every) == 1755 and set(np.rint(shares * 22_100)) == {4, 12, 24}
    some, shares = _representatives(boards, weights / weights.sum(), 100)
    rainbow = [len(set(board % 4)) == 3 for board in some]
    assert len(some) == 100 and shares @ rainbow == pytest.approx(8788 / 22_100, abs=0.02)


def test_equity_and_ev_agree_for_players_who_only_check(caller):
    report = hulhe.flop_report(caller, "cc/", values=True, flops=6)
    assert report.overall["equity"] == pytest.approx(0.5) and report.assumed == ()
    assert report.overall["ev_chips"] == pytest.approx(0, abs=1e-5)
    unplayed = hulhe.flop_report(caller, "rc/", flops=2)
    assert unplayed.assumed == ("r",) and unplayed.in_play["call"] is None


def test_solved_flops_match_resolve_and_a_stopped_run_goes_on(leduc, monkeypatch):
    played = hulhe.flop_report(leduc, "rc/", values=True)
    solved_boards, resolve = [], solved_flops.resolve

    def stops_once(*arguments, **options):
        solved_boards.append(options["board"])
        if len(solved_boards) == 2:
            raise KeyboardInterrupt
        return resolve(*arguments, **options)

    monkeypatch.setattr(solved_flops, "resolve", stops_once)
    with pytest.raises(KeyboardInterrupt):
        hulhe.flop_report(leduc, "rc/", solve=True, target=0.05)
    report = hulhe.flop_report(leduc, "rc/", solve=True, target=0.05)
    later = hulhe.flop_report(leduc, "rc/r", solve=True, target=0.05)
    assert len(solved_boards) == 4 and later.position == "second player"
    for row, own, facing in zip(report.flops, played.flops, later.flops, strict=True):
        solution = hulhe.resolve(leduc, board=row["board"], history="rc/", target=0.05)
        assert row["ev_chips"] == pytest.approx(solution.value_chips, abs=1e-3)
        assert row["raise"] == pytest.approx(solution.decision()["frequencies"]["raise"], abs=1e-3)
        assert row["ev_chips"] == pytest.approx(own["ev_chips"], abs=0.02)
        assert row["equity"] == pytest.approx(own["equity"], abs=1e-4)
        assert facing["reach"] == pytest.approx(own["reach"] * row["raise"])


def test_a_flop_that_is_interrupted_is_not_kept(leduc):
    def interrupts(progress):
        if "iteration" in progress.note:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hulhe.flop_report(leduc, "cc/", solve=True, target=0.07, progress=interrupts)
    report = hulhe.flop_report(leduc, "cc/", solve=True, target=0.07)
    assert max(row["exploitability_chips"] for row in report.flops) <= 0.07 / 100 * 2


def test_the_command_writes_csv_and_refuses_a_history_off_the_flop(cli, leduc, tmp_path):
    leduc.save("a.h5")
    result = cli("flops", "a.h5", "--history", "rc/c", "-o", "a.csv", "--json")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert [float(row["raise"]) for row in rows] == [row["raise"] for row in result["flops"]]
    assert rows[0]["board"][0] == "A" and rows[0]["ev_chips"] == ""
    shown = cli("flops", "a.h5", "--history", "rc/c").out
    assert "every one" in shown and shown.split()[:5] == [
        "Flops",
        "Share",
        "Check",
        "Bet",
        "Equity",
    ]
    assert "follows cc/" in cli("flops", "a.h5", "--history", "r", status=2).err
    assert "no flop" in cli("flops", "uniform", "--game", "kuhn", "--history", "", status=2).err
    assert "being read" in cli("flops", "a.h5", "--history", "rc/", "-o", "a.h5", status=2).err


def test_a_cluster_gives_the_same_flops(leduc, tmp_path, monkeypatch):
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "set_as_default": False}
    with Client(processes=False, n_workers=1, protocol="tcp", **local) as client:
        for options in ({"values": True}, {"solve": True}):
            reports = []
            for name, cluster in (("there", client), ("here", None)):
                monkeypatch.setenv("HULHE_CACHE", str(tmp_path / name))  # so that each solves
                reports.append(hulhe.flop_report(leduc, "crc/", cluster=cluster, **options))
            assert reports[0].flops == reports[1].flops and reports[0].overall["ev_chips"]
