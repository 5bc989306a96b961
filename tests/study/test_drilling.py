"""Drills: what is dealt, how it is graded, and what is remembered."""

import gzip
import io
import re
import shutil
from collections import Counter
from itertools import permutations

import numpy as np
import pytest

import hulhe
from hulhe.game.catalog import GAMES
from hulhe.game.dealing import NOBODY, opening, replay
from hulhe.study.drill import Drill
from hulhe.study.questions import Filter, Question, deal_questions
from hulhe.study.scorebook import Scorebook
from tests.helpers import TESTS
from tests.naive.cards import deck


def shares_in_play(strategy, passes):
    """By rank and history, the share of the decisions that a function passes."""
    reach = Counter()

    def visit(state, cards, chance):
        if state.seat != NOBODY:
            reach[cards[state.seat][0], state.history] += chance * passes(state)
            play = strategy.ask(cards[state.seat], cards[2] if state.round else "", state.history)
            for action in state.legal:
                visit(state.after(action), cards, chance * play[action])

    for cards in permutations(deck(strategy.game), 3):
        visit(opening(strategy.game), cards, 1)
    return {key: chance / reach.total() for key, chance in reach.items()}


@pytest.mark.parametrize(
    ("words", "passes"),
    [
        (("", "", ""), lambda state: True),
        (("2", "second-player", ""), lambda state: state.round == state.seat == 1),
        (("", "", "crc"), lambda state: state.history.startswith("crc/")),
    ],
)
def test_decisions_come_as_often_as_they_arise(leduc, words, passes):
    wanted, rng = Filter.read(leduc.game, *words), np.random.default_rng(0)
    dealt = Counter(
        (leduc.game.deck().hand_name(question.hand)[0], question.state.history)
        for _ in range(10)
        for question in deal_questions(leduc, wanted, 2000, rng)
    )
    expected = shares_in_play(leduc, passes)
    assert all(expected[key] > 0 for key in dealt)
    assert max(abs(dealt[key] / 20_000 - share) for key, share in expected.items()) < 0.012


def test_a_line_that_is_never_taken_is_dealt_and_bad_filters_are_explained(caller):
    game, rng = caller.game, np.random.default_rng(0)
    (question,) = deal_questions(caller, Filter.read(game, "River", "BB", "rr"), 1, rng)
    assert question.state.history == "rrc/cc/cc/" and len(question.board) == 5
    for words, remedy in (
        (("flip", "", ""), "Did you mean 'flop'"),
        (("preflop", "", "rc/"), "already past"),
        (("", "", "rrrr"), "cap"),
    ):
        with pytest.raises(hulhe.HulheError, match=remedy):
            Filter.read(game, *words)
    with pytest.raises(hulhe.HulheError, match="Widen"):
        deal_questions(caller, Filter.read(game, "pre-flop", "dealer", "r"), 1, rng)


def ask(drill, hand, history):
    index = drill.game.deck().hand_names.index(hand)
    drill.question, drill.graded = Question(index, [], replay(drill.game, history)[-1]), None


def test_any_action_of_a_mixed_strategy_is_right_and_the_score_survives(tmp_path):
    kuhn = hulhe.solve(game="kuhn")
    drill = Drill(kuhn, Filter(), tmp_path / "score")
    assert 0.2 < kuhn.ask("Ks", history="r")["call"] < 0.5
    for action in ("fold", "call"):
        ask(drill, "Ks", "r")
        assert not drill.answer(action)["mistake"]
    ask(drill, "As", "r")
    with pytest.raises(hulhe.HulheError, match="not legal"):
        drill.answer("raise")
    assert drill.answer("fold")["loss_mbb"] == pytest.approx(3000)
    assert drill.answer("call")["mistake"]  # only the first answer counts
    score = Drill(kuhn, Filter(), tmp_path / "score").scorebook.score()
    assert (score["answers"], score["right"]) == (3, 2)
    assert score["due"] == ["round 1, second player, facing a bet, ace"]


def test_a_kind_of_spot_that_was_missed_comes_back_until_it_is_answered_rightly(tmp_path):
    drill = Drill(hulhe.solve(game="kuhn"), Filter(), tmp_path / "score", seed=0)

    def share():
        dealt = []
        for _ in range(80):
            drill.deal(Filter())
            dealt.append(drill.spot_of(drill.question).endswith("second player, no bet yet, ace"))
        return np.mean(dealt)

    before = share()
    for _ in range(3):
        ask(drill, "As", "c")
        drill.answer("call")
    assert before < 0.25 and share() > 0.5
    for _ in range(6):
        ask(drill, "As", "c")
        drill.answer("raise")
    assert drill.scorebook.score()["due"] == []


def test_a_stored_score_is_read_past_a_line_cut_short_and_other_files_are_spared(tmp_path):
    path = shutil.copy(TESTS / "stored/v1-drill.jsonl", tmp_path / "score")
    with path.open("a") as file:
        file.write('\n{"time": "2026-')
    graded = dict.fromkeys(("hand", "board", "history", "action", "best"), "")
    Scorebook(path, GAMES["kuhn"]).add("other", graded | {"loss_mbb": 0.0, "mistake": False})
    score = Scorebook(path, GAMES["kuhn"]).score()
    assert (score["answers"], score["right"], score["loss_mbb"]) == (3, 2, 1000)
    for text, cause in (
        ("notes", "not a drill"),
        ('{"format":"hulhe drill","version":2}', "newer"),
        ('{"format":"hulhe drill","version":1}\n{"spot":"",}', "line 2"),
    ):
        path.write_text(text)
        with pytest.raises(hulhe.HulheError, match=cause):
            Scorebook(path, GAMES["kuhn"])


RIGHT = dict.fromkeys(("hand", "board", "history", "action", "best"), "")
RIGHT |= {"loss_mbb": 0.0, "mistake": False}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_score_is_continued_however_it_was_saved(encoding, pack, tmp_path):
    path, text = tmp_path / "score", (TESTS / "stored/v1-drill.jsonl").read_text()
    path.write_bytes(pack(text.replace("\n", "\r\n").encode(encoding)))
    for answers in (3, 4):
        Scorebook(path, GAMES["kuhn"]).add("other", RIGHT)
        assert Scorebook(path, GAMES["kuhn"]).score()["answers"] == answers
    data = path.read_bytes() if pack is bytes else gzip.decompress(path.read_bytes())
    assert data.decode().splitlines()[:3] == text.splitlines()


def test_games_that_share_a_file_keep_their_own_scores(tmp_path):
    path = shutil.copy(TESTS / "stored/v1-drill.jsonl", tmp_path / "score")
    assert not Scorebook(path, GAMES["holdem"]).due
    Scorebook(path, GAMES["holdem"]).add("other", RIGHT)
    Scorebook(path, GAMES["leduc"]).add("other", RIGHT | {"hand": "Ks"})
    assert [Scorebook(path, GAMES[game]).score()["answers"] for game in ("kuhn", "holdem")] == [
        2,
        1,
    ]


def test_answers_that_name_no_rules_all_count_in_their_own_game(leduc, tmp_path):
    drill = Drill(leduc, Filter(), path := tmp_path / "score", seed=0)
    for _ in range(30):
        drill.answer("call")
        drill.deal(Filter())
    text, count = re.subn(r', "rules": "\w+"', "", path.read_text())
    path.write_text(text)
    assert Scorebook(path, leduc.game).score()["answers"] == count == 30


def test_drilling_in_the_terminal(cli, leduc, monkeypatch):
    leduc.save("a.h5")
    for answers in ("2", "4"):
        monkeypatch.setattr("sys.stdin", io.StringIO("?\nc\nc\nq\n"))
        out = cli("drill", "a.h5", "--text", "--round", 2, "--score", "mine", "--seed", 1).out
        assert f"of {answers} right" in out and "of the range" in out
