import json
import shutil
from dataclasses import replace
from datetime import datetime
from functools import partial
from operator import attrgetter

import h5py
import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

import hulhe
from hulhe.game.catalog import GAMES
from hulhe.opponents.contexts import BET, CALL, CHECKED, FOLD, RAISE, contexts_in, contexts_of
from hulhe.opponents.examples import Players, examples_of, hand_strength, in_time_order
from hulhe.opponents.features import EIGHTEEN, ELEVEN, FEATURES, board_features
from hulhe.opponents.forest import Forest
from hulhe.opponents.hidden_cards import with_hidden_strengths
from hulhe.opponents.network import Network, softmax
from hulhe.opponents.predictors import fit_predictor
from hulhe.runtime.progress import silent
from tests.helpers import TESTS, data_file

STORED = TESTS / "stored/v1.model"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("hands") / "a.log"
    hulhe.match("tight-passive", "call-or-raise", hands=1200, estimator="raw", log=path, threads=1)
    return path


@pytest.fixture(scope="module")
def trained(log):
    return hulhe.model([log], threads=1, progress=None)


def test_a_context_at_three_seats():
    *_, now = contexts_in(GAMES["holdem"].for_seats(3), "rcc/crr")
    assert (now.round, now.seat, now.active, now.ahead, now.waiting) == (1, 0, 3, 0, 1)
    assert (now.to_call, now.owed, now.pot, now.level, now.last) == (2, 2, 9, 2, CHECKED)
    assert (now.aggressor, now.opponent_bets, now.trail) == (2, 3, ((0, 2, CALL), (1, 0, CALL)))
    *_, now = contexts_in(GAMES["holdem"], "rc/rr")
    assert (now.last, now.bets, now.trail[-1]) == (BET, 1, (1, 0, RAISE))


def test_a_record_and_a_view_give_the_same_moments(log):
    histories = [line.split(":")[2] for line in log.read_text().splitlines() if "STATE" in line]
    for hand, history in zip(hulhe.read_hands(log), histories, strict=True):
        recorded = tuple(contexts_of(hand.actions, 2, hand.bet_sizes))
        assert recorded == contexts_in(GAMES["holdem"], history)


def test_the_published_inputs_are_all_there():
    assert (len(set(EIGHTEEN)), len(set(ELEVEN)), len(set(FEATURES))) == (18, 11, len(FEATURES))
    assert board_features("Ah2h3c3h")[:3] == (1 / 8, 3, 3)
    assert hand_strength("AdQc", "3h4cJh") == (628 + 9 / 2) / 1081


def test_no_feature_looks_ahead(log):
    hands = list(hulhe.read_hands(log))[:150]
    whole = examples_of(hands, None, Players(), silent)
    last = max(range(50, 150), key=lambda i: len(hands[i].actions))
    for taken, action in list(enumerate(hands[last].actions))[2:]:
        cut = hands[last]._replace(
            actions=(*hands[last].actions[:taken], action._replace(kind="fold", chips=0)),
            board=hands[last].board[: (0, 6, 8, 10)[action.round]],
            hands=("", ""),
            winnings=(0, 0),
        )
        rows = examples_of([*hands[:last], cut], None, Players(), silent).rows
        assert np.array_equal(rows, whole.rows[: len(rows)])


def test_hands_are_put_in_time_order(log):
    first, second = list(hulhe.read_hands(log))[:2]
    early, late = (
        second._replace(time=datetime(1995, 4, 1)),
        first._replace(time=datetime(1995, 4, 2)),
    )
    assert in_time_order([late, early]) == [early, late]


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
def test_stored_arrays_predict_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(600, 4)).astype(np.float32)
    choices = (rows[:, :3] + rng.normal(size=(600, 3))).argmax(axis=1)
    boosting = HistGradientBoostingClassifier(max_iter=5).fit(rows, choices)
    result = softmax(Forest.from_boosting(boosting).scores(rows))
    assert result == pytest.approx(boosting.predict_proba(rows))
    tree = DecisionTreeClassifier(min_samples_leaf=40).fit(rows, choices)
    assert softmax(Forest.from_tree(tree).scores(rows)) == pytest.approx(
        tree.predict_proba(rows), abs=0.025
    )
    network = MLPClassifier((5,), activation="tanh", max_iter=5).fit((rows - 2) / 3, choices)
    result = softmax(Network.from_sklearn(network, np.full(4, 2), np.full(4, 3)).scores(rows))
    assert result == pytest.approx(network.predict_proba((rows - 2) / 3), abs=1e-5)


@pytest.mark.parametrize(
    ("name", "export"), [("boosting", "from_boosting"), ("tree-11", "from_tree")]
)
@pytest.mark.parametrize("change", ["other bounds", "no such field"])
def test_trees_that_are_exported_wrongly_stop_the_training(name, export, change, monkeypatch):
    rng, right = np.random.default_rng(0), getattr(Forest, export)
    rows, choices = rng.random((200, len(FEATURES)), np.float32), rng.integers(3, size=200)
    assert fit_predictor(name, rows, choices, 0).triples(rows).shape == (200, 3)

    def wrong(fitted):
        return replace(right(fitted), bound=right(fitted).bound + 0.1)

    monkeypatch.setattr(Forest, export, wrong if change == "other bounds" else attrgetter("gone"))
    with pytest.raises(hulhe.RunError, match="misreads the trees of scikit-learn"):
        fit_predictor(name, rows, choices, 0)


def test_backpropagation_follows_the_gradient():
    rng = np.random.default_rng(0)
    layers, inputs = [rng.normal(size=(4, 2)), rng.normal(size=(3, 3))], rng.normal(size=3)
    stepped = Network([layer.copy() for layer in layers])
    stepped.learn(inputs, 1, rate=1)
    for layer, after in zip(layers, stepped.layers, strict=True):
        for at in np.ndindex(layer.shape):
            before = np.log(softmax(Network(layers).scores(inputs))[1])
            layer[at] += 1e-6
            slope = (np.log(softmax(Network(layers).scores(inputs))[1]) - before) / 1e-6
            layer[at] -= 1e-6
            assert after[at] - layer[at] == pytest.approx(slope, abs=1e-4)


def test_a_model_tells_players_apart(trained):
    scores, seats = trained.scores, ("call-or-raise", "tight-passive")
    assert (
        scores["log_loss"]["boosting"] < scores["log_loss"]["generic"] < scores["log_loss"]["rules"]
    )
    for name, matrix in scores["confusion"].items():
        assert np.trace(matrix) / scores["scored_on"] == pytest.approx(scores["accuracy"][name])
    assert scores["strength"]["error"] < scores["strength"]["constant_error"]
    assert (
        trained.predict("", "", seats)["fold"]
        > 0.6
        > 0.1
        > trained.predict("", "", seats[::-1])["fold"]
    )
    bet, check = (trained.strength(f"cc/c{one}", "2c7dJs", seats) for one in "rc")
    assert bet > check + 0.1


def at_showdowns_only(hands):
    return [
        hand._replace(hands=("", "")) if hand.actions[-1].kind == "fold" else hand for hand in hands
    ]


def test_hidden_hands_are_drawn_as_strong_as_they_were(log):
    hands = list(hulhe.read_hands(log))
    hidden = at_showdowns_only(hands)
    true, shown = (examples_of(own, None, Players(), silent) for own in (hands, hidden))
    drawn = with_hidden_strengths(hidden, shown, seed=0).strengths
    is_shown, is_known = np.isfinite(shown.strengths), np.isfinite(true.strengths)
    assert np.array_equal(np.isfinite(drawn), is_known)
    assert np.array_equal(drawn[is_shown], true.strengths[is_shown])
    for choice in (FOLD, CALL, RAISE):
        some = is_known & ~is_shown & (true.choices == choice)
        assert drawn[some].mean() == pytest.approx(true.strengths[some].mean(), abs=0.08)


def test_a_hand_whose_board_is_cut_short_gets_no_strengths(log):
    hands = at_showdowns_only(list(hulhe.read_hands(log))[:200])
    cut = next(i for i, hand in enumerate(hands) if len(hand.board) > 6 and not hand.hands[0])
    hands[cut] = hands[cut]._replace(board=hands[cut].board[:6])
    examples = with_hidden_strengths(hands, examples_of(hands, None, Players(), silent), seed=0)
    assert np.isnan(examples.strengths[examples.hands == cut]).all()


def test_a_model_of_showdowns_knows_that_folded_hands_are_weak(trained, log, monkeypatch):
    hidden = at_showdowns_only(hulhe.read_hands(log))
    monkeypatch.setattr("hulhe.opponents.training.read_hands", lambda *_, **__: hidden)
    model, seats = hulhe.model(log, threads=1), ("tight-passive", "call-or-raise")
    question = ("cc/crf", "2c7dJs", seats)
    assert model.strength(*question) == pytest.approx(trained.strength(*question), abs=0.15)
    assert model.scores["strength"] == pytest.approx(trained.scores["strength"], abs=0.03)


def test_a_saved_model_predicts_the_same(trained, tmp_path):
    trained.save(tmp_path / "a.h5")
    loaded, question = (
        hulhe.load_model(tmp_path / "a.h5"),
        ("rc/r", "2c7dJs", ("x", "tight-passive")),
    )
    assert loaded.scores == trained.scores and loaded.strength(*question) == trained.strength(
        *question
    )
    for name in trained.scores["accuracy"]:
        assert loaded.predict(*question, predictor=name) == trained.predict(
            *question, predictor=name
        )


def test_a_stored_model_opens_whole():
    expected, loaded = (
        json.loads((TESTS / "stored/expected.json").read_text())[STORED.name],
        hulhe.load_model(STORED),
    )
    assert loaded.strength(*expected["question"]) == pytest.approx(expected["strength"], abs=1e-5)
    for name, answer in expected["answers"].items():
        assert loaded.predict(*expected["question"], predictor=name) == pytest.approx(
            answer, abs=1e-5
        )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("predictors/boosting/children", 0),
        ("predictors/boosting/column", 10**6),
        ("predictors/tree-11/roots", -1),
        ("predictors/network-18/layer0", np.nan),
        ("counts", -1),
    ],
)
def test_an_altered_model_is_refused(name, value, tmp_path):
    with h5py.File(shutil.copy(STORED, tmp_path / "a.h5"), "r+") as file:
        file[name][0] = value
    with pytest.raises(hulhe.HulheError, match="not fit"):
        hulhe.load_model(tmp_path / "a.h5")


def test_counts_that_are_not_whole_numbers_are_refused(tmp_path):
    with h5py.File(shutil.copy(STORED, tmp_path / "a.h5"), "r+") as file:
        file["counts"] = np.full(file.pop("counts").shape, np.inf)
    with pytest.raises(hulhe.HulheError, match="not fit"):
        hulhe.load_model(tmp_path / "a.h5")


@pytest.mark.parametrize(
    ("predictor", "part"), [("network-18", "layer1"), ("tree-11", "value"), ("boosting", "value")]
)
def test_a_predictor_that_only_folds_where_nothing_is_owed_is_refused(predictor, part, tmp_path):
    with h5py.File(shutil.copy(STORED, tmp_path / "a.h5"), "r+") as file:
        file[f"predictors/{predictor}/{part}"][-1 if part == "layer1" else ..., 0] = 2**31
    with pytest.raises(hulhe.HulheError, match=f"{predictor} is damaged"):
        hulhe.load_model(tmp_path / "a.h5").predict("rc/c", "2c7dJs", predictor=predictor)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (("rf",), "over"),
        (("rc/", "2c"), "does not fit"),
        (("rx",), "not legal"),
        (("", "", "me"), "each seat"),
    ],
)
def test_a_wrong_question_is_refused(trained, question, message):
    with pytest.raises(hulhe.HulheError, match=message):
        trained.predict(*question)


@pytest.mark.parametrize("wrong", [3.5, object(), [[None]]], ids=["number", "object", "list"])
def test_every_argument_is_checked(trained, log, wrong):
    question = {"history": "rc/cr", "board": "2c7dJs", "players": ["a", "b"], "game": "holdem"}
    training = ("player", "game", "test", "seed", "threads", "progress")
    odds = {"hand": "AhKh", "board": "2c7dJs", "against": "any", "lookahead": 1, "threads": 1}
    calls = [
        *(partial(call, wrong) for call in (hulhe.model, hulhe.load_model, trained.save)),
        *(partial(hulhe.model, log, **{key: wrong}) for key in training),
        *(partial(trained.predict, **question | {key: wrong}) for key in [*question, "predictor"]),
        *(partial(trained.strength, **question | {key: wrong}) for key in question),
        *(partial(hulhe.odds, **odds | {key: wrong}) for key in odds),
    ]
    for call in calls:
        with pytest.raises(hulhe.HulheError):
            call()


def test_a_model_is_not_saved_over_its_hands(trained, log):
    with pytest.raises(hulhe.HulheError, match="being read"):
        trained.save(log)


def test_the_command(cli, log):
    result = cli("model", log, "--player", "tight-passive", "--threads", 1, "-o", "a.h5", "--json")
    assert result["accuracy"]["frequency"] > 0.6 and result["player"] == "tight-passive"
    assert hulhe.load_model("a.h5").scores["log_loss"] == result["log_loss"]
    assert "Nobody" in cli("model", log, "--player", "me", status=2).err
    assert "too few" in cli("model", log, "--test", 0.001, status=2).err
    cli("model", log, "-o", log, status=2)


@pytest.mark.slow
def test_the_irc_month():
    scores = hulhe.model(data_file("irc/holdem.199504.tgz")).scores
    assert scores["trained_on"] + scores["scored_on"] == 343_547
    assert scores["log_loss"]["boosting"] < scores["log_loss"]["frequency"]
    assert scores["strength"]["error"] < scores["strength"]["constant_error"]
