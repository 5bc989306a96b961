import json
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

import hulhe
from hulhe.arena import played
from hulhe.arena.results import RunningTotals
from hulhe.game import rng as rng
from hulhe.game.catalog import GAMES
from hulhe.parallel import processes
from tests.sample_bots import Dice, Recorder, Slow


def logged(path):
    return [line.split(":") for line in path.read_text().splitlines() if line.startswith("STATE")]


def test_two_raisers_cap_every_round(tmp_path):
    result = hulhe.match("always-raise", "always-raise", hands=20, log=tmp_path / "a.log")
    assert {line[2] for line in logged(tmp_path / "a.log")} == {"rrrc/rrrrc/rrrrc/rrrrc"}
    assert [one.name for one in result.players] == ["always-raise", "always-raise-2"]
    assert result.players[0].interval_mbb == (0, 0)


def test_every_card_is_as_likely_in_every_place():
    holes, boards = rng.deal(GAMES["holdem"], rng.key_of(0), np.arange(50_000))
    cards = np.hstack([holes.reshape(-1, 4), boards])
    assert (np.diff(np.sort(cards), axis=1) > 0).all()
    assert min(chisquare(np.bincount(column)).pvalue for column in cards.T) > 1e-3
    pairs = np.bincount(52 * cards[1:, 0] + cards[:-1, 0])
    assert chisquare(pairs).pvalue > 1e-3


@pytest.mark.parametrize("estimator", ["raw", "duplicate"])
def test_compiled_play_is_the_python_dealers_hand_for_hand(short_strategy, estimator, tmp_path):
    def asking(hand, board, history):
        return short_strategy.ask(hand, board, history)

    for bot, name in ((short_strategy, "a.log"), (asking, "b.log")):
        options = {"estimator": estimator, "log": tmp_path / name, "game": short_strategy.game}
        hulhe.match(bot, "uniform", hands=1500, **options)
    compiled, dealt = ([line[:5] for line in logged(tmp_path / n)] for n in ("a.log", "b.log"))
    assert compiled == dealt and len({line[2] for line in dealt}) > 50


def test_threads_and_processes_change_no_digit(leduc, monkeypatch):
    monkeypatch.setattr(processes, "_WORTH_SECONDS", 0)
    for bot, hands in ((leduc, 50_000), (Slow, 1000)):
        one, two = (
            hulhe.match(bot, "uniform", game="leduc", hands=hands, threads=n) for n in (1, 2)
        )
        assert (
            one == two != hulhe.match(bot, "uniform", game="leduc", hands=hands, seed=1, threads=1)
        )


def test_hidden_cards_change_nothing_that_a_bot_is_shown(monkeypatch):
    game, seen, compared = GAMES["holdem"], [], 0
    for other, river in (([0, 5], 20), ([1, 6], 21)):
        holes, board = np.array([[[51, 47], other]]), np.array([[8, 13, 18, 27, river]])
        cards = holes.repeat(400, axis=0), board.repeat(400, axis=0)
        monkeypatch.setattr(
            played, "deal", lambda _, __, n, c=cards: (c[0][: len(n)], c[1][: len(n)])
        )
        hulhe.match(bot := Recorder(), "uniform", hands=400, estimator="raw", game=game)
        seen.append([view for view in bot.views if view.seat == 0])
    for first, second in zip(*seen, strict=True):
        if first.round < 3:
            compared += 1
            assert first == second
        elif not first.shown:
            assert first._replace(board=first.board[:8]) == second._replace(board=second.board[:8])
    assert compared > 200 and any(view.shown for view in seen[0])


def test_a_learner_has_an_instance_for_each_side_and_sees_its_hands_in_order():
    instances = []

    class Learner(Dice):
        def __init__(self, seed):
            super().__init__(seed)
            self.seen = []
            instances.append(self)

        def observe(self, view):
            self.seen.append((view.number, view.seat))

    result = hulhe.match(Learner, "always-call", hands=500, repeats=3, threads=1, game="leduc")
    played = [one.seen for one in instances if one.seen]
    assert [[n for n, _ in seen] for seen in played] == [[*range(s, 500, 2)] for s in (0, 1)] * 3
    assert all(Counter(seat for _, seat in seen) == {0: 125, 1: 125} for seen in played)
    score = result.players[0]
    margin = score.interval_mbb[1] - score.mbb
    assert result.repeats == 3 and margin == pytest.approx(4.3027 * score.sd_mbb / 1500**0.5, 1e-4)


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        ("1 / 0", "raised ZeroDivisionError"),
        ("__import__('sys').exit(3)", "raised SystemExit"),
        ("'shove'", "replied 'shove'"),
        ("None", "replied None"),
        ("{'call': 0.5}", "replied {'call': 0.5}"),
        ("[float('nan'), 1, 0]", "replied [nan"),
        ("{'call': 2, 'raise': -1}", "replied {'call': 2"),
    ],
)
def test_a_failing_bot_is_named_and_the_hands_so_far_are_kept(cli, tmp_path, reply, told):
    module = f"faulty_{abs(hash(reply))}"
    (tmp_path / f"{module}.py").write_text(
        f"class Bot:\n  def act(self, view):\n    return 'c' if view.number < 450 else {reply}\n"
    )
    done = cli("match", "always-call", f"{module}:Bot", "--log", "a.log", "--json", status=1)
    assert f"{module}:Bot {told}" in done.err and "hand 450," in done.err
    assert json.loads(done.out)["hands"] == len(logged(tmp_path / "a.log")) == 450


def test_folding_with_nothing_owed_is_illegal_and_an_empty_match_keeps_an_old_log(tmp_path):
    class Folder:
        def act(self, view):
            return "fold"

    (log := tmp_path / "a.log").write_text("old")
    with pytest.raises(hulhe.MatchStopped, match=r"Folder replied 'fold'.* call, raise") as stopped:
        hulhe.match(Folder, "always-call", log=log)
    assert stopped.value.result is None and log.read_text() == "old"


def test_a_round_robin_gives_each_pairing_its_own_result(leduc, cli, tmp_path):
    leduc.save("mine.h5")
    bots = ["mine.h5", "uniform", "always-raise"]
    found = cli("match", *bots, "--round-robin", "--hands", 3000, "--log", "r.log", "--json")
    for i, j in ((0, 1), (0, 2), (1, 2)):
        alone = hulhe.match(bots[i], bots[j], hands=3000, game="leduc").players[0].mbb
        assert found["cross_table"][i][j]["mbb"] == alone == -found["cross_table"][j][i]["mbb"]
    means = [np.mean([one["mbb"] for one in row if one]) for row in found["cross_table"]]
    assert [one["mbb"] for one in found["players"]] == pytest.approx(means)
    assert len(logged(tmp_path / "r.mine.always-raise.log")) == 3000
    assert "mbb/g won from" in cli("match", *bots, "--round-robin", "--hands", 10).out


def test_ten_seats_each_play_every_deal_and_no_chip_is_lost(tmp_path):
    result = hulhe.match(Dice, *["uniform"] * 9, hands=200, log=tmp_path / "a.log")
    lines = logged(tmp_path / "a.log")
    assert len({line[3].split("/")[0] for line in lines}) == 20
    assert {line[5].split("|").index("Dice") for line in lines[:10]} == set(range(10))
    assert sum(one.chips for one in result.players) == pytest.approx(0, abs=1e-6)
    scored = {one.name: one.mbb for one in hulhe.score(tmp_path / "a.log").players}
    assert scored == pytest.approx({one.name: one.mbb for one in result.players})


def test_running_sums_give_the_textbook_interval_and_bankroll():
    chips, tally = np.random.default_rng(0).normal(1, 30, (5000, 1)), RunningTotals(["a"])
    for first in range(0, 5000, 700):
        tally.add(first, chips[first : first + 700], chips[first : first + 700], 2)
    score, pairs = tally.scores(GAMES["holdem"])[0], 100 * chips.reshape(-1, 2).mean(axis=1)
    assert score.sd_mbb == pytest.approx(pairs.std(ddof=1) * 2**0.5)
    assert score.interval_mbb[1] == pytest.approx(pairs.mean() + 1.96091 * pairs.std(ddof=1) / 50)
    assert score.bankroll == pytest.approx(np.append(0, chips.cumsum())[tally.marks()])


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ("uniform", "at least two"),
        ("uniform " * 11, "from 2 to 10"),
        ("uniform unifrom", "Did you mean 'uniform'"),
        ("uniform uniform --estimator aviat", "Did you mean 'aivat'"),
        ("uniform uniform --hands 0", "hands is 0"),
        ("uniform uniform uniform --estimator divat", "need two seats"),
        ("uniform uniform uniform uniform --game kuhn", "deck has only 3"),
        ("uniform json:dumps", "not a bot"),
        ("uniform nowhere:Bot", "Cannot load"),
        ("uniform uniform --log no/a.log", "Cannot write"),
        ("uniform uniform --log a --report a", "both the log"),
        ("uniform acpc:0 --estimator duplicate", "dealt twice"),
        ("tests.sample_bots:Dice tests.sample_bots:Dice --estimator aivat", "AIVAT needs"),
    ],
)
def test_bad_input_is_explained(cli, arguments, told):
    assert told in cli("match", *arguments.split(), status=2).err


def test_a_strategy_is_refused_at_a_table_that_it_was_not_made_for(leduc):
    with pytest.raises(hulhe.HulheError, match="two seats"):
        hulhe.match(leduc, "uniform", "uniform")
    with pytest.raises(hulhe.HulheError, match="is for leduc, not kuhn"):
        hulhe.match(leduc, "uniform", game="kuhn")
