import numpy as np
import pyspiel
import pytest

import hulhe
from hulhe.game.catalog import GAMES
from tests.helpers import erratic, make_game

LEDUC = GAMES["leduc"]


def openspiel_exploitability(ask):
    game, table = pyspiel.load_game("leduc_poker"), {}
    cards = ["Qh", "Qs", "Kh", "Ks", "Ah", "As"]

    def visit(state, dealt, history):
        if not state.is_chance_node() and not state.is_terminal():
            action_probs = ask(dealt[state.current_player()], "".join(dealt[2:]), history)
            table[state.information_state_string()] = [
                (a, action_probs[a]) for a in state.legal_actions()
            ]
        for a in state.legal_actions():
            if state.is_chance_node():
                visit(state.child(a), [*dealt, cards[a]], history + "/" * bool(history))
            else:
                visit(state.child(a), dealt, history + "fcr"[a])

    visit(game.new_initial_state(), [], "")
    return pyspiel.exploitability(game, pyspiel.TabularPolicy(table))


def test_a_leduc_strategy_that_tells_suits_apart_is_measured_as_openspiel_does(tmp_path):
    player = erratic(LEDUC)
    assert any(player("Ah", "", one) != player("As", "", one) for one in ("", "c", "r"))
    expected = pytest.approx(openspiel_exploitability(player), abs=1e-5)
    assert hulhe.exploitability(player, game="leduc").chips == expected
    hulhe.tabulate(player, "leduc").save(tmp_path / "a.h5")
    assert hulhe.exploitability(tmp_path / "a.h5").chips == expected


def wrapped(strategy, grouped):
    def play(board, hands, histories):
        table, groups = strategy.ask_board(board, hands, histories)
        return (table, groups) if grouped else table[:, groups]

    play.suit_symmetric = True
    return play


@pytest.mark.parametrize("grouped", [False, True])
def test_a_wrapped_strategy_gives_its_own_result_on_the_same_flops(short_strategy, grouped):
    own = hulhe.exploitability(short_strategy, flops=4, seed=3)
    player = wrapped(short_strategy, grouped)
    found = hulhe.exploitability(player, game=short_strategy.game, flops=4, seed=3)
    assert not found.exact
    assert (found.mbb, *found.interval_mbb) == pytest.approx((own.mbb, *own.interval_mbb), abs=0.01)


def test_symmetry_changes_nothing_but_the_time():
    strategy = hulhe.solve(game=make_game(2, 4, 2, (0, 1, 1, 1)), iterations=3)
    player, expected = wrapped(strategy, grouped=False), hulhe.exploitability(strategy).chips
    for declared in (True, False):
        player.suit_symmetric = declared
        found = hulhe.exploitability(player, game=strategy.game).chips
        assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.slow
def test_a_wrapped_holdem_strategy_gives_its_own_result():
    strategy = hulhe.load("psopti1")
    own = hulhe.exploitability(strategy, flops=2)
    assert hulhe.exploitability(wrapped(strategy, True), flops=2).mbb == pytest.approx(
        own.mbb, abs=0.01
    )


def test_a_false_claim_of_symmetry_is_caught():
    player = erratic(LEDUC)
    player.suit_symmetric = True
    with pytest.raises(hulhe.HulheError, match="declares suit_symmetric"):
        hulhe.exploitability(player, game="leduc")


@pytest.mark.parametrize("whole_board", [False, True])
@pytest.mark.parametrize(
    ("action_probs", "message"),
    [
        ([0, 1.5, -0.5], "negative"),
        ([0, np.nan, 1], "NaN"),
        ([0, np.inf, 0], "sum to 1"),
        ([0, 0.5, 0.4], "sum to 1"),
        ([0.5, 0.5, 0], "illegal action"),
    ],
)
def test_bad_probabilities_are_refused_by_place(action_probs, message, whole_board):
    def one(hand, board, history):
        return action_probs if (hand, board, history) == ("Kh", "Qs", "rc/c") else [0, 1, 0]

    def many(board, hands, histories):
        return [[one(hand, board, history) for hand in hands] for history in histories]

    with pytest.raises(hulhe.HulheError, match=f"{message}.*Kh on the board 'Qs' after 'rc/c'"):
        hulhe.exploitability(many if whole_board else one, game="leduc")


@pytest.mark.parametrize(
    ("player", "game", "message"),
    [
        (lambda hand: 1, "leduc", "must take"),
        (lambda hand, board, history: 1 / 0, "leduc", "failed for the hand"),
        (lambda hand, board, history: "call", "leduc", "three probabilities"),
        (lambda board, hands, histories: np.ones((2, 3)), "leduc", "wrong shape"),
        (lambda hand, board, history: [0, 1, 0], "holdem", r"about \d+ days.*hulhe lbr.*ask_board"),
    ],
)
def test_a_function_of_the_wrong_form_is_refused(player, game, message):
    with pytest.raises(hulhe.HulheError, match=message):
        hulhe.exploitability(player, game=game)
