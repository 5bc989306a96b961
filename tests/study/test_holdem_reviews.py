"""Hold'em hands that are easy to judge wrongly, reviewed by the default strategy."""

import pytest

import hulhe
from hulhe.values.evaluator import Evaluator

ROYAL_HOLDEM = """# name/game/hands/seed royal royal-holdem 1 0
STATE:0:cc/cc/rc/cc:KsQs|KcJc/TdQdAc/Jd/Kd:0|0:you|bot
"""


@pytest.fixture
def reviewed(tmp_path, monkeypatch):
    """Decisions by their history. Those before the flop are left out, as they take minutes."""
    monkeypatch.setattr(Evaluator, "prepare", lambda _: None)
    monkeypatch.setattr(Evaluator, "can_value", lambda _, round_: round_ > 0)

    def run(hand, strategy=None):
        (tmp_path / "a.log").write_text(f"STATE:0:{hand}")
        result = hulhe.review(tmp_path / "a.log", player="you", strategy=strategy)
        assert result.strategy == (strategy or "search-flop")
        return {decision["history"]: decision for decision in result.decisions}

    return run


def test_the_best_check_loses_nothing(reviewed):
    hand = "rrc/cc/crrrrc/crc:Qh5h|Th8h/KhAd8s/8d/7c:-130|130:you|bot"
    check = reviewed(hand, "blueprint")["rrc/cc/crrrrc/"]
    assert (check["best"], check["loss_mbb"], check["mistake"]) == ("call", 0, False)
    solved = reviewed(hand)["rrc/cc/crrrrc/"]  # there a bluff is about as good
    assert list(solved["action_ev_chips"]) == ["call", "raise"] and not solved["mistake"]


def test_a_close_call_is_no_mistake_after_an_earlier_one(reviewed):
    found = reviewed("rc/cc/crc/crc:Kc4s|Jc9h/8d7d2h/6d/Ah:60|-60:you|bot")
    assert [history for history in found if found[history]["mistake"]] == ["rc/cc/cr"]


@pytest.mark.parametrize(("hand", "is_costly"), [("KsTs", True), ("7s5d", False)])
def test_a_fold_in_a_limped_pot_costs_what_it_does_when_solved(reviewed, hand, is_costly):
    """Top pair must call three bets. Third pair with no kicker is close."""
    found = reviewed(f"cc/crc/crc/crf:{hand}|9c8c/Kd7c2h/Js/4d:-40|40:you|bot")
    fold = found[history := "cc/crc/crc/cr"]
    worth = hulhe.action_values("search-flop", hand, "Kd7c2hJs4d", history)
    assert fold["action_ev_chips"] == pytest.approx(dict(worth))
    assert (fold["loss_mbb"] > 1000) == is_costly
    assert not is_costly or (fold["mistake"] and next(iter(found)) == history)
    assert [found[at]["values_from"] for at in ("cc/", "cc/crc/")] == ["blueprint", "solved spot"]


def test_a_limped_pot_is_priced_against_sound_play(reviewed):
    check = reviewed("cc/cc/crrc/rc:AsJd|7c2d/Ac8d2h/Js/3d:70|-70:you|bot")["cc/cc/"]
    assert check["loss_mbb"] < 100 and not check["mistake"]
    royal = reviewed("cc/cc/cc/cc:7c2d|AhKh/QhJhTh/2c/3d:-10|10:bot|you")
    for check in royal.values():
        assert check["best"] == "raise" and check["loss_mbb"] > 50 and check["tolerance_mbb"] == 100
    assert royal["cc/c"]["mistake"] and royal["cc/cc/cc/c"]["mistake"]
    bet = reviewed("cc/cc/cc/crc:7c2d|AhKh/QhJhTh/2c/3d:-30|30:bot|you")["cc/cc/cc/c"]
    assert not bet["mistake"]


@pytest.mark.parametrize("strategy", ["blueprint", "search-flop"])
def test_royal_holdem_is_another_game(strategy, tmp_path):
    (tmp_path / "a.log").write_text(ROYAL_HOLDEM)
    with pytest.raises(hulhe.HulheError, match="Skipped 1, as another game"):
        hulhe.review(tmp_path / "a.log", player="you", strategy=strategy)
