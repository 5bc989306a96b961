import pytest

import hulhe
from tests.helpers import TESTS


def cells(shown):
    rows = [line.split() for line in shown.splitlines()[1:14]]
    assert [row[0] for row in rows] == list("AKQJT98765432")
    return {(row[0], "AKQJT98765432"[i]): cell for row in rows for i, cell in enumerate(row[1:])}


def test_with_no_hand_it_prints_the_grid(cli):
    blueprint, shown = hulhe.load("blueprint"), cli("ask", "blueprint", "--history", "r").out
    for cell, hand in {("7", "2"): "7h2h", ("2", "7"): "7h2d", ("A", "A"): "AhAd"}.items():
        action, prob = max(blueprint.ask(hand, "", "r").items(), key=lambda pair: pair[1])
        assert cells(shown)[cell] == f"{action[0]}{100 * prob:.0f}"
    assert "Add --hand" in cli("ask", "blueprint", "--values", status=2).err


def test_the_grid_on_a_board_leaves_out_hands_that_cannot_be_there(cli):
    shown = cli("ask", "always-raise", "--board", "AsAhAd", "--history", "rc/").out
    assert (cells(shown)["A", "A"], cells(shown)["A", "K"]) == (".", "b100")
    assert "check 0.0%, bet 100.0%" in shown and "never takes the line rc," in shown


def test_with_one_hole_card_it_lists_the_ranks(cli):
    strategy = hulhe.load(path := TESTS / "stored/v1-leduc.h5")
    rows = [line.split() for line in cli("ask", path).out.splitlines()]
    assert rows[0] == ["Card", "check", "bet"]
    assert rows[2] == ["K", *(f"{strategy.ask('Kh')[key]:.1%}" for key in ("call", "raise"))]
    found = cli("ask", path, "--board", "Qs", "--history", "rc/r", "--json")
    assert found["seat"] == 1 and found["hands"]["Kh"] == {
        "weight": pytest.approx(strategy.ask("Kh", "", "r")["call"]),
        "strategy": strategy.ask("Kh", "Qs", "rc/r"),
    }


def test_text_says_check_and_bet_where_json_keeps_its_keys(cli):
    question = ["ask", "always-raise", "--game", "kuhn", "--hand", "As"]
    assert cli(*question).out.split()[:4] == ["check", "0.0%", "bet", "100.0%"]
    assert cli(*question, "--json")["raise"] == 1
