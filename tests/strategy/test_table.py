import pickle
import re

import numpy as np
import pytest

import hulhe
from hulhe.strategy.rounding import drop_rare_actions, quantise
from tests.helpers import make_game
from tests.strategy.questions import random_questions


def test_hands_that_differ_only_in_unseen_suits_play_alike():
    strategy = hulhe.solve(game=make_game(13, 4, 2, (0, 3)), iterations=2)
    hearts, diamonds, clubs, spades = (
        (strategy.ask(hand, "Qs8s3s", "rc/"), strategy.bucket(hand, "3sQs8s", "rc/"))
        for hand in ("AhKh", "AdKd", "AcKc", "AsKs")
    )
    assert hearts == diamonds == clubs != spades


def test_the_three_ways_to_ask_agree(short_strategy):
    board, histories = "AsKdKhJc", ["rc/cc/", "crc/rc/cr"]
    answers = [short_strategy.ask_all(board, history) for history in histories]
    hands = list(answers[0])
    assert len(hands) == 66
    table, groups = short_strategy.ask_board(board, [hand.lower() for hand in hands], histories)
    for i, history in enumerate(histories):
        for hand, group in zip(hands, groups, strict=True):
            assert short_strategy.ask(hand, board, history) == answers[i][hand]
            assert table[i, group] == pytest.approx(list(answers[i][hand].values()), abs=1e-6)


@pytest.mark.parametrize(
    ("hands", "histories", "message"),
    [(["Ks"], ["cc/"], "twice"), (["Ah"], ["cc/", ""], "board"), (["Ah"], [], "one or more")],
)
def test_asking_for_a_board_checks_its_input(leduc, hands, histories, message):
    with pytest.raises(hulhe.HulheError, match=message):
        leduc.ask_board("Ks", hands, histories)


@pytest.mark.parametrize(("count", "is_cached"), [(60, False), (60, True), (6000, False)])
def test_asking_many_agrees_with_asking_each(
    short_strategy, count, is_cached, tmp_path, monkeypatch
):
    short_strategy.save(tmp_path / "a.h5")
    if not is_cached:
        monkeypatch.setenv("HULHE_CACHE", str(tmp_path / "empty"))
    questions = random_questions(short_strategy.game, count)
    questions += [("a♠ kd", "qs,Jh, JC", "R C"), ("AsKd", "[QsJhJc]", "rc/"), ("AsKd", " ", "")]
    expected = [list(short_strategy.ask(*question).values()) for question in questions]
    found = hulhe.load(tmp_path / "a.h5").ask_many(*zip(*questions, strict=True))
    assert found == pytest.approx(np.array(expected), abs=1e-6)
    assert short_strategy.ask_many([], [], []).shape == (0, 3)


@pytest.mark.parametrize(
    "wrong",
    [
        *(("AsAs", "", ""), ("As", "", ""), ("AsKdQs", "", ""), ("As2d", "", ""), ("AsXx", "", "")),
        *(("AsKd", "Qs", ""), ("AsKd", "QsJhAs", "rc/"), ("AsKd", "QsJh", "rc/"), ("", "", "")),
        *(("AsKd", "", "rf"), ("AsKd", "", "r/"), ("AsKd", "QsJhJcQdQh", "cc/cc/cc/cc/")),
    ],
)
def test_asking_many_refuses_what_asking_does(short_strategy, wrong):
    with pytest.raises(hulhe.HulheError) as alone:
        short_strategy.ask(*wrong)
    with pytest.raises(hulhe.HulheError, match=re.escape(str(alone.value))):
        short_strategy.ask_many(*zip(("AsKd", "", ""), wrong, strict=True))


def test_a_strategy_can_be_sent_to_another_process(leduc):
    assert pickle.loads(pickle.dumps(leduc)).ask_all("Ks", "rc/") == leduc.ask_all("Ks", "rc/")


@pytest.mark.parametrize("bits", [8, 16])
def test_quantised_rows_sum_exactly_and_keep_their_zeros(bits):
    rng, one = np.random.default_rng(0), 2**bits - 1
    weights = rng.random((3, 5000, 3)) * (np.arange(3) != rng.integers(4, size=(3, 5000, 1)))
    action_probs = (weights / weights.sum(axis=2, keepdims=True)).astype(np.float32)
    stored = quantise(action_probs, bits)
    assert (stored.sum(axis=2) == one).all()
    assert not stored[action_probs == 0].any()
    assert np.abs(stored / one - action_probs).max() <= 1.01 / one


def test_rare_actions_give_their_share_to_the_others():
    action_probs = np.array([[[0.04, 0.24, 0.72], [0.1, 0.1, 0.8]]])
    drop_rare_actions(action_probs, 0.05)
    assert action_probs[0] == pytest.approx(np.array([[0, 0.25, 0.75], [0.1, 0.1, 0.8]]))
