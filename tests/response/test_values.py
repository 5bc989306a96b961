"""Action values and ranges, against plain recursion and against OpenSpiel."""

from itertools import combinations

import numpy as np
import pandas as pd
import pyspiel
import pytest
from open_spiel.python.algorithms import action_value

import hulhe
from hulhe.cards.notation import parse_cards
from hulhe.engine.showdown import equities
from hulhe.game.betting import ACTION_NAMES
from hulhe.response.estimate import margin_of
from hulhe.strategy.query import read_hand, read_spot
from hulhe.values import evaluator
from hulhe.values.evaluator import Evaluator
from tests.helpers import erratic, make_game
from tests.naive import cards as naive_cards
from tests.naive import play

CASES = {
    "four rounds": (make_game(3, 2, 1, (0, 1, 0, 1), caps=(1, 1, 1, 1)), False),
    "two cards": (make_game(4, 2, 2, (0, 1, 1), caps=(1, 1, 0)), True),
    "board first": (make_game(3, 2, 1, (1, 2), caps=(2, 3), blinds=(1, 1)), True),
}


def naive_values(game, own, opponent, seat):
    """{(hand, board, history): {action: chips}} wherever the opponent can have come."""
    recorded = {}

    def decide(hands, board, history, values):
        recorded[board, history] = hands, values
        return play._following(own)(hands, board, history, values)

    def reach(hand, board, history):
        chance = 1.0
        for n, letter in enumerate(history):
            if letter != "/" and (at := game.betting.locate(history[:n])).seat != seat:
                shown = board[: 2 * game.board_size(at.round)]
                chance *= opponent(hand, shown, history[:n])[ACTION_NAMES["fcr".index(letter)]]
        return chance

    play.walk(game, seat, opponent, decide)
    expected, rng = {}, np.random.default_rng(seat)
    by_round = [[key for key in recorded if key[1].count("/") == r] for r in range(game.rounds)]
    for keys in by_round:
        for board, history in rng.permutation(keys)[:6].tolist():
            hands, values = recorded[board, history]
            weights = {hand: reach(hand, board, history) for hand in hands if hand}
            for i, hand in enumerate(hands):
                held = set(parse_cards(hand or ""))
                met = sum(w for other, w in weights.items() if held.isdisjoint(parse_cards(other)))
                if hand and met > 0.01:
                    by_letter = [values[a][i] / met if a in values else np.nan for a in "fcr"]
                    expected[hand, board, history] = by_letter
    return expected


@pytest.mark.parametrize(("game", "symmetric"), CASES.values(), ids=CASES)
def test_values_of_one_hand_and_of_all_match_plain_recursion(game, symmetric):
    own, opponent = (
        hulhe.solve(game=game, iterations=3 + seed)
        if symmetric
        else hulhe.tabulate(erratic(game, seed), game)
        for seed in (0, 1)
    )
    values, rounds = Evaluator(own, opponent), set()
    for seat in (0, 1):
        for (hand, board, history), chips in naive_values(
            game, own.ask, opponent.ask, seat
        ).items():
            cards, place = read_spot(game, board, history)
            held = read_hand(game, hand, cards)
            np.testing.assert_allclose(values.at(cards, place).chips[held], chips, 1e-4, 2e-4)
            if held % 3 == 0:
                np.testing.assert_allclose(values.at(cards, place, held).chips, chips, 1e-4, 2e-4)
                rounds.add(place.round)
    assert len(rounds) == game.rounds


def test_one_hand_agrees_with_all_hands_in_buckets_that_forget(short_strategy):
    game, values = short_strategy.game, Evaluator(short_strategy, short_strategy)
    for board, history in (("AsKdJd", "rc/"), ("AsKdJd", "rc/cr"), ("QcQhJsAs", "rrc/cc/c")):
        cards, place = read_spot(game, board, history)
        every_hand = values.at(cards, place).chips
        for hand in np.flatnonzero(game.deck().live(np.array(cards)))[::9]:
            alone = values.at(cards, place, hand).chips
            np.testing.assert_allclose(alone, every_hand[hand], atol=2e-4)


@pytest.mark.parametrize("name", ["kuhn", "leduc"])
def test_values_agree_with_openspiel(name):
    theirs = pyspiel.load_game(f"{name}_poker")
    pair = [hulhe.solve(game=name, iterations=2), hulhe.load("uniform", name)]
    policies = [hulhe.openspiel_policy(strategy, theirs) for strategy in pair]
    calculator, cards = action_value.TreeWalkCalculator(theirs), naive_cards.deck(pair[0].game)
    calculator.compute_all_states_action_values(policies)
    checked = set()

    def visit(state, dealt, history):
        if state.is_terminal():
            return
        for action in state.legal_actions():
            if state.is_chance_node():
                slash = "/" if history else ""
                visit(state.child(action), [*dealt, cards[action]], history + slash)
            elif name == "kuhn":
                visit(
                    state.child(action), dealt, history + ("fc" if "r" in history else "cr")[action]
                )
            else:
                visit(state.child(action), dealt, history + "fcr"[action])
        key = (seat := state.current_player(), seat >= 0 and state.information_state_string())
        if seat < 0 or key in checked or not calculator.info_state_prob[key]:
            return
        ours = hulhe.action_values(
            pair[seat], dealt[seat], "".join(dealt[2:]), history, against=pair[1 - seat]
        )
        weighted = calculator.weighted_action_values[key]
        expected = [weighted[a][seat] / calculator.info_state_prob[key] for a in sorted(weighted)]
        assert list(ours.values()) == pytest.approx(expected, abs=1e-5)
        checked.add(key)

    visit(theirs.new_initial_state(), [], "")
    assert len(checked) > {"kuhn": 9, "leduc": 600}[name]


def test_a_royal_flush_wins_the_bet_that_is_always_called(cli):
    question = ["always-call", "--hand", "AsKs", "--board", "QsJsTs2c3d", "--history", "cc/cc/cc/"]
    answer = cli("ask", *question, "--values", "--json")
    assert answer["action_ev_chips"] == {"call": 10, "raise": 30} and answer["exact"]
    assert answer["call"] == 1 and answer["assumed"] == []
    assert "30.000" in cli("ask", *question, "--values").out
    against = cli("ask", *question, "--values", "--against", "always-raise", "--json")
    assert against["action_ev_chips"] == {"call": 30, "raise": 50}
    assert against["assumed"] == ["c", "cc/cc", "cc/cc/cc"]
    assert "--values" in cli("ask", *question, "--against", "uniform", status=2).err


def test_a_hand_that_blocks_the_whole_range_is_valued_against_any_hand():
    aces = hulhe.tabulate(
        lambda hand, _, history: {"raise" if hand == "As" and "r" not in history else "call": 1},
        "kuhn",
    )
    assert hulhe.action_values(aces, "Ks", history="r") == {"fold": -1, "call": -2}
    blocked = hulhe.action_values(aces, "As", history="r")
    assert blocked == {"fold": -1, "call": 2} and blocked.assumed == ("r",)


def test_sampled_first_round_values_cover_the_exact_ones(short_strategy, monkeypatch):
    game = short_strategy.game
    exact = Evaluator(short_strategy, short_strategy)
    monkeypatch.setattr(evaluator, "needs_sampling", lambda *_: True)
    monkeypatch.setattr("hulhe.values.sampled.BOARDS", 900)
    sampled = Evaluator(short_strategy, short_strategy)
    for history in ("", "r"):
        truth, estimate = (each.at([], game.betting.locate(history)) for each in (exact, sampled))
        errors, margins = (
            abs(estimate.chips - truth.chips)[:, 1:],
            margin_of(estimate.estimates)[:, 1:],
        )
        assert (errors <= margins).mean() > 0.8 and margins.max() < 0.25
    worth = hulhe.action_values(short_strategy, "AsKs")
    assert not worth.exact and worth.margin_chips["raise"] > 0 and "estimated" in repr(worth)


def test_equity_matches_counting_every_showdown():
    game = make_game(5, 3, 2, (0, 2, 1))
    deck = game.deck()
    reach = (deck.hands[:, 1] // 4 + (deck.hands[:, 0] % 4 == deck.hands[:, 1] % 4)) % 3.0
    names = naive_cards.deck(game)
    for board, hand in (("", "AsKs"), ("AhJd", "QhTh"), ("AhJdTs", "KdKs")):
        cards, own = parse_cards(board), (hand[:2], hand[2:])
        shown = tuple(board[i : i + 2] for i in range(0, len(board), 2))
        won = met = 0
        for other, weight in zip(deck.hand_names, reach, strict=True):
            theirs = (other[:2], other[2:])
            left = sorted(set(names) - {*own, *theirs, *shown})
            if len(left) + len(shown) + 4 == len(names):
                for rest in combinations(left, 3 - len(shown)):
                    won += weight * (naive_cards.result(game, own, theirs, shown + rest) + 1) / 2
                    met += weight
        round_, live = game.board_sizes.index(len(cards)), deck.live(np.array(cards, int))
        shares = equities(game, round_, cards, reach * live, symmetric=True)
        assert shares[read_hand(game, hand, cards)] == pytest.approx(won / met)


def test_ranges_follow_the_betting_and_convert(leduc):
    both = hulhe.ranges(leduc, "Ks", "rc/")
    first, second = both
    assert "Ks" not in first and both.seat == 0 and both.assumed == ()
    assert first["Ah"] == pytest.approx(leduc.ask("Ah")["raise"])
    assert second["Kh"] == pytest.approx(leduc.ask("Kh", "", "r")["call"])
    assert both.to_numpy().shape == (2, 5) and "seat 0 to act" in repr(both)
    assert pd.DataFrame(both.to_records()).groupby("seat").weight.sum()[1] == sum(second.values())
    assert hulhe.ranges("always-call", history="r", game="kuhn").assumed == ("r",)
    worth = hulhe.action_values(leduc, "As")
    assert np.isnan(worth.to_numpy()[0]) and worth.to_numpy()[2] == worth["raise"]
    assert list(pd.DataFrame(worth.to_records()).action) == ["call", "raise"]
