import json
import signal
import sys
from collections import Counter
from dataclasses import replace
from itertools import count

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


def is_whole(path):
    """Numbered in order, with a last line that adds up the hands above it."""
    hands, totals = logged(path), Counter()
    for *_, chips, names in hands:
        totals.update(dict(zip(names.split("|"), map(float, chips.split("|")), strict=True)))
    word, chips, names = path.read_text().splitlines()[-1].split(":")
    stated = dict(zip(names.split("|"), map(float, chips.split("|")), strict=True))
    return (word, stated) == ("SCORE", dict(totals)) and [int(hand[1]) for hand in hands] == [
        *range(len(hands))
    ]


@pytest.mark.parametrize("bot", ["uniform", Dice])
def test_ctrl_c_at_any_line_leaves_a_whole_log(bot, tmp_path, monkeypatch):
    """Each run is signalled at another of the lines that a match runs, where it runs it last."""
    monkeypatch.setattr("hulhe.arena.matches._FEWEST_ROTATIONS", 2)
    log, watched = tmp_path / "a.log", ("matches.py", "log.py", "files.py", "dealer.py")

    def play(signal_at):
        steps, places = count(), {}

        def trace(frame, event, _):
            if not frame.f_code.co_filename.endswith(watched):
                return None
            if event == "line":
                step = places[frame.f_code, frame.f_lineno] = next(steps)
                if step == signal_at:
                    signal.raise_signal(signal.SIGINT)
            return trace

        log.write_text("old")
        sys.settrace(trace)
        try:
            hulhe.match(bot, "always-call", game="kuhn", hands=12, log=log, threads=1)
        finally:
            sys.settrace(None)
        return sorted(places.values())

    play(None)
    kept = []
    for step in play(None):
        with pytest.raises(KeyboardInterrupt):
            # A tracer that raises can leave an old exception current. A generator confines it.
            list(play(at) for at in [step])  # noqa: C400
        if (beside := tmp_path / "a-2.log").exists():
            assert log.read_text() == "old"
            beside.replace(log)
        else:
            assert log.read_text() == "old" or len(logged(log)) == 12
        assert log.read_text() == "old" or is_whole(log), step
        assert [*tmp_path.iterdir()] == [log]
        kept.append(len(logged(log)))
    assert all(kept[kept.index(8) :]) and (kept[0], kept[-1]) == (0, 12)


@pytest.mark.parametrize("error", [MemoryError(), SystemError(), hulhe.RunError("It went.")])
def test_any_failure_keeps_the_log(error, tmp_path):
    def fail(_):
        raise error

    with pytest.raises(type(error)):
        hulhe.match("uniform", "uniform", game="kuhn", log=tmp_path / "a.log", progress=fail)
    assert logged(tmp_path / "a.log") and is_whole(tmp_path / "a.log")


def named(name):
    return type("Named", (Dice,), {"name": name})


def test_every_pairing_has_a_log_of_its_own(tmp_path):
    names = ["a+b", "a_b", "A_B", "a", "b.c", "a.b", "c", "é" * 300]
    hulhe.match(*map(named, names), round_robin=True, game="kuhn", hands=2, log=tmp_path / "r.log")
    assert len({path.name.lower() for path in tmp_path.iterdir()}) == 28
    assert len({logged(path)[0][5] for path in tmp_path.iterdir()}) == 28


def test_no_log_or_report_replaces_an_input_or_another(leduc, cli, tmp_path):
    leduc.save("r.mine.uniform.h5")
    leduc.save("mine.h5")
    robin = ["mine.h5", "uniform", "r.mine.uniform.h5", "--round-robin"]
    assert "being read" in cli("match", *robin, "--log", "r.h5", status=2).err
    outputs = ["--log", "r.log", "--report", "r.mine.uniform.log"]
    assert "both the log" in cli("match", *robin, *outputs, status=2).err
    for given in ("mine.h5", hulhe.load("mine.h5")):
        with pytest.raises(hulhe.HulheError, match="being read"):
            hulhe.match(given, "uniform", log=tmp_path / "mine.h5")
        with pytest.raises(hulhe.HulheError, match="being read"):
            hulhe.export(given, tmp_path / "mine.h5", format="csv")
    assert hulhe.load("mine.h5").digest == hulhe.load("r.mine.uniform.h5").digest == leduc.digest


def test_a_name_stays_on_its_line_and_commands_no_terminal(cli, tmp_path):
    game = replace(GAMES["kuhn"], name="odd\ngame")
    bots = map(named, ["a\x1b[2J\nSTATE:\0|", ""])
    result = hulhe.match(*bots, game=game, hands=4, log=tmp_path / "a.log")
    assert [score.name for score in result.players] == [r"a\x1b[2J\nSTATE:\x00|", "bot"]
    text = (tmp_path / "a.log").read_text()
    assert text.replace("\n", "").isprintable() and is_whole(tmp_path / "a.log")
    (tmp_path / "a.log").write_text(text.replace("bot", "\x1b[31mred"))
    assert r"\x1b[31mred" in cli("score", "a.log").out


def test_a_result_reads_well_in_a_notebook():
    result = hulhe.match("always-raise", "always-fold", hands=1000)
    assert repr(result) == (
        "<Match of 1,000 hands of holdem, in mbb/g: always-raise +750 ± 0, always-fold -750 ± 0>"
    )
    figures = {"mbb": 750, "low_mbb": 750, "high_mbb": 750, "sd_mbb": 0, "chips": 7500}
    assert result.to_records()[0] == {"name": "always-raise", **figures, "hands": 1000}
    robin = hulhe.match(["always-raise", "always-fold", "uniform"], round_robin=True, hands=1000)
    rows = {(row["name"], row["opponent"]): row["mbb"] for row in robin.to_records()}
    assert len(rows) == 6 and rows["always-fold", "always-raise"] == -750
