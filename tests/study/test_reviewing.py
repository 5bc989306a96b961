"""Reviews of recorded hands."""

import re

import pandas as pd
import pytest

import hulhe
from hulhe.game.stakes import at_stakes

ROYAL = "STATE:0:cc/cc/rc/rf:AhKh|AsKs/QsJsTs/Qh/Jh:30|-30:Bob|Ann"
OTHERS = [
    "STATE:1:rc/rf:AhKh|TsJh/AsKsQs:20|-20:Bob|Ann",
    "STATE:2:rf:ThJs|AhKh:-10|10:Ann|Bob",
    "STATE:3:f:AsAh|ThJs:5|-5:Ann|Bob",
]


def phh(actions, small_blind=5, bets=(10, 20), stacks=(1000, 1000)):
    return (
        f'variant = "FT"\nantes = [0, 0]\nblinds_or_straddles = [{small_blind}, {bets[0]}]\n'
        f"small_bet = {bets[0]}\nbig_bet = {bets[1]}\nstarting_stacks = {list(stacks)}\n"
        f'players = ["Bob", "Ann"]\nactions = {actions.split(", ")}\n'
    )


@pytest.fixture
def reviewed(tmp_path, caller):
    def run(text, name="a.log", player="Ann"):
        (tmp_path / name).write_text(text)
        return hulhe.review(tmp_path / name, player=player, strategy=caller)

    return run


def test_a_folded_royal_flush_is_the_costliest_decision(reviewed):
    result = reviewed("\n".join([*OTHERS, ROYAL]))
    worst = result.decisions[0]
    assert (worst["hand"], worst["board"], worst["history"]) == ("AsKs", "QsJsTsQhJh", "cc/cc/rc/r")
    assert (worst["action"], worst["best"], worst["kind"]) == ("fold", "call", "straight flush")
    assert worst["loss_mbb"] == pytest.approx(8000) and worst["source"].endswith("line 4")
    assert worst["mistake"] and worst["assumed"] == ["cc/cc/r", "cc/cc/rc/r"]
    assert (result.hands, result.skipped, len(result.decisions)) == (4, 0, 7)
    assert result.loss_mbb == pytest.approx(result.to_numpy().sum() / 4)
    for leaks in result.leaks.values():
        assert sum(leak["loss_mbb"] for leak in leaks) == pytest.approx(result.loss_mbb)
        assert sum(leak["decisions"] for leak in leaks) == 7
    table = pd.DataFrame(result.to_records())
    assert table.fold_ev_chips[0] == -30 and "7 decisions" in repr(result)


def test_the_opponents_cards_change_nothing(reviewed):
    other_cards = ROYAL.replace("AhKh", "AhTh")
    assert reviewed(ROYAL).decisions == reviewed(other_cards).decisions


def test_losses_agree_with_action_values_and_a_bad_bot_loses_far_more(leduc, tmp_path):
    hulhe.match(leduc, "always-raise", hands=300, log=tmp_path / "a.log")
    good, bad = (
        hulhe.review(tmp_path / "a.log", player=name, strategy=leduc, threads=2)
        for name in (leduc.name, "always-raise")
    )
    assert bad.loss_mbb > 100 and bad.loss_mbb > 20 * good.loss_mbb
    assert good.mistakes == 0 < bad.mistakes
    for decision in bad.decisions[::15]:
        worth = hulhe.action_values(leduc, *(decision[k] for k in ("hand", "board", "history")))
        lost = max(worth.values()) - worth[decision["action"]]
        assert decision["loss_mbb"] == pytest.approx(1000 * lost, abs=0.01)


def test_every_decision_of_a_long_hand_agrees_with_action_values(short_strategy, tmp_path):
    line = "STATE:0:rrc/crc/crc/crrc:AsKd|QhJh/AhKhJc/Qs/Js:-16|16:Ann|Bob"
    (tmp_path / "a.log").write_text(line)
    result = hulhe.review(tmp_path / "a.log", player="Ann", strategy=short_strategy)
    assert len(result.decisions) == 7
    for decision in result.decisions:
        question = (decision[key] for key in ("hand", "board", "history"))
        worth = hulhe.action_values(short_strategy, *question)
        assert decision["action_ev_chips"] == pytest.approx(dict(worth), abs=1e-4)


def test_other_stakes_give_the_same_losses_even_with_an_odd_small_blind(reviewed):
    actions = "d dh p1 ????, d dh p2 TsJh, p2 cbr 10, p1 cc, d db AsKsQs, p1 cbr 5, p2 f"
    odd = reviewed(phh(actions, small_blind=2, bets=(5, 10)), "a.phh")
    assert odd.hands == 1 and list(odd.to_numpy()) == list(reviewed(OTHERS[0]).to_numpy())
    assert odd.blinds_rounded == 1 and "rounded to 1/2" in odd.notes[0]
    assert "bets of 10 and 20" in odd.notes[1] and reviewed(OTHERS[0]).notes == []


def test_a_review_says_that_it_ignores_rake(reviewed):
    result = reviewed("\n".join([ROYAL.replace(":30|", ":28|"), *OTHERS]))
    assert (result.raked, result.blinds_rounded) == (1, 0)
    assert result.notes == ["The values ignore rake, which was paid in 1 of the hands."]


def test_logs_of_the_same_game_at_other_stakes_are_reviewed(leduc, tmp_path):
    searcher = hulhe.Resolver(leduc, method="hybrid", iterations=5)
    logs = {stakes: tmp_path / f"{stakes[0]}.log" for stakes in ("2/4", "6/12")}
    for stakes, log in logs.items():
        game = at_stakes(leduc.game, stakes)
        hulhe.match("uniform", "always-call", game=game, hands=10, seed=0, log=log)
    for strategy in (leduc, searcher):
        own, tripled, both = (
            hulhe.review(given, player="uniform", strategy=strategy)
            for given in (*logs.values(), tmp_path)
        )
        assert (both.hands, both.loss_mbb) == (20, pytest.approx(own.loss_mbb))
        assert list(tripled.to_numpy()) == list(own.to_numpy())
        chips = [one.decisions[0]["action_ev_chips"]["call"] for one in (own, tripled)]
        assert chips[1] == pytest.approx(3 * chips[0])


@pytest.mark.parametrize(
    ("folds", "bluffs", "loss", "is_mistake"),
    [
        (0.0, 0.375, 1000 / 11, False),
        (0.1, 0.6, 500, True),
        (0.7, 0.6, 500, False),
        (0.7, 1.0, 5000 / 3, True),
    ],
)
def test_a_mistake_is_judged_by_its_cost_and_by_the_advice(
    tmp_path, folds, bluffs, loss, is_mistake
):
    """A king folds to a bet, which is a queen's bluff or else an ace's."""
    bets = {"As": 1.0 if bluffs < 1 else 0.5, "Ks": 0.0, "Qs": bluffs}

    def play(hand, board, history):
        if "r" in history:
            return {"fold": folds, "call": 1 - folds}
        return {"raise": bets[hand], "call": 1 - bets[hand]}

    (tmp_path / "a.log").write_text("STATE:0:rf:As|Ks:1|-1:Bob|Ann")
    strategy = hulhe.tabulate(play, "kuhn")
    (fold,) = hulhe.review(tmp_path / "a.log", player="Ann", strategy=strategy).decisions
    assert (fold["loss_mbb"], fold["mistake"]) == (pytest.approx(loss, abs=0.1), is_mistake)


def test_a_hand_is_reviewed_up_to_where_it_leaves_the_rules(reviewed):
    capped = "d dh p1 ????, d dh p2 TsJh, p2 cbr 20, p1 cbr 30, p2 cbr 40, p1 cbr 50, p2 f"
    result = reviewed(phh(capped), "a.phh")
    assert result.cut_short == 1 and {row["history"] for row in result.decisions} == {"", "rr"}
    all_in = "d dh p1 ????, d dh p2 TsJh, p2 cc, p1 cc, d db AsKsQs, p1 cbr 4, p2 f"
    result = reviewed(phh(all_in, stacks=(14, 1000)), "a.phh")
    assert result.cut_short == 1 and [row["history"] for row in result.decisions] == [""]


def test_skipped_hands_are_counted_with_their_reasons(reviewed, tmp_path, caller):
    lines = [
        ROYAL,
        ROYAL.replace("Ann", "Cy"),
        ROYAL.replace("|AsKs", "|"),
        ROYAL.replace("rf:", "rrrrrf:"),
    ]
    (tmp_path / "a.log").write_text("\n".join(lines))
    folds = "d dh p1 ????, d dh p2 TsJh, p2 f"
    (tmp_path / "b.phh").write_text(phh(folds, bets=(10, 40)))
    (tmp_path / "c.phh").write_text(phh(folds.replace("Ts", "2c")))
    result = hulhe.review(tmp_path, player="Ann", strategy=caller)
    assert (result.hands, result.skipped, len(result.faults)) == (1, 5, 1)
    assert result.skipped_by_reason == {
        "the player is not in the hand": 1,
        "the player's cards are not known": 1,
        "the record is broken": 1,
        "the bets are not in the proportions of custom": 1,
        "the cards are not those of custom": 1,
    }
    with pytest.raises(hulhe.HulheError, match="Did you mean 'Ann'"):
        reviewed(ROYAL, player="ann")
    with pytest.raises(hulhe.HulheError, match="no hand"):
        reviewed("Dear diary")


def test_the_command_reads_the_game_from_a_log_and_spares_its_input(cli):
    cli("match", "always-call", "always-raise", "--game", "leduc", "--hands", 20, "--log", "a.log")
    asked = ["review", "a.log", "--player", "always-call"]
    assert "hulhe solve" in cli(*asked, status=2).err
    result = cli(*asked, "--strategy", "uniform", "--json")
    assert (result["hands"], result["skipped"]) == (20, 0) and result["loss_mbb"] > 0
    keys = {"source", "hand", "board", "history", "action", "best", "loss_mbb"}
    assert keys <= result["decisions"][0].keys()
    assert "in 20 hands" in cli(*asked, "--strategy", "uniform").out
    assert "being read" in cli(*asked, "--strategy", "uniform", "--report", "a.log", status=2).err


def test_the_command_says_check_and_bet(cli, tmp_path):
    (tmp_path / "a.log").write_text("STATE:0:cc:Qs|As:-1|1:Ann|Bob")
    shown = cli(
        "review", "a.log", "--player", "Bob", "--strategy", "always-raise", "--game", "kuhn"
    )
    assert re.search(r"1,000 +As +c\* +check +bet ", shown.out)


def test_a_check_is_not_priced_against_a_fold_that_is_not_legal(tmp_path):
    """With the worst card, a check and then a call lose more than a fold would."""
    (tmp_path / "a.log").write_text("STATE:0:crc:Qs|As:-2|2:Ann|Bob")

    def calls_all_and_bets_last(hand, board, history):
        return {"raise": 1} if history == "c" else {"call": 1}

    strategy = hulhe.tabulate(calls_all_and_bets_last, "kuhn")
    decisions = hulhe.review(tmp_path / "a.log", player="Ann", strategy=strategy).decisions
    check = next(decision for decision in decisions if decision["history"] == "")
    assert check["action_ev_chips"] == pytest.approx({"call": -2, "raise": -2})
    assert (check["best"], check["loss_mbb"], check["mistake"]) == ("call", 0, False)


def test_a_log_that_names_another_game_is_skipped(reviewed, tmp_path, caller):
    other = f"# name/game/hands/seed a royal-holdem 1 0\n{ROYAL}\nSCORE:30|-30:Bob|Ann\n"
    with pytest.raises(hulhe.HulheError, match="Skipped 1, as another game"):
        reviewed(other)
    joined = reviewed(other + ROYAL, "joined.log")
    (tmp_path / "b.log").write_text(ROYAL)
    beside = hulhe.review(tmp_path / "a.log", tmp_path / "b.log", player="Ann", strategy=caller)
    for result in (joined, beside):
        assert (result.hands, result.skipped_by_reason) == (1, {"it is another game": 1})


@pytest.mark.parametrize("written", ["Jos\xe9", "Jose\u0301"])
@pytest.mark.parametrize("typed", ["Jos\xe9", "Jose\u0301"])
def test_a_name_matches_in_either_unicode_form(tmp_path, caller, written, typed):
    (tmp_path / "a.log").write_text(ROYAL.replace("Ann", written), "utf-8")
    assert hulhe.review(tmp_path / "a.log", player=typed, strategy=caller).hands == 1
