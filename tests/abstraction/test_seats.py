"""Each seat's own abstraction, buckets from data, and CFR-BR, against Leduc's exact answers."""

import numpy as np
import pandas
import pytest

import hulhe
from hulhe import HulheError, Recipe
from tests.helpers import make_game
from tests.naive import play as naive

#: By seat 0's first-round buckets and then seat 1's, from an independent LP, in chips.
VALUES = {
    "012": {"012": -0.085606, "011": -0.070639, "000": 0.032371},
    "011": {"012": -0.090636, "011": -0.074683, "000": 0.029912},
    "000": {"012": -0.204853, "011": -0.199870, "000": -0.064021},
}
LEAST_MBB = {"012": 0, "011": 9.998, "000": 118.612}
THREE_ROUNDS = make_game(4, 2, 1, (0, 1, 1), (1, 1, 1))


def first_round(digits):
    return {"buckets": dict(zip("QKA", map(int, digits), strict=True))}


def leduc(first, second):
    return Recipe("leduc", [{"seat0": first_round(first), "seat1": first_round(second)}, {}])


@pytest.mark.parametrize("second", VALUES)
@pytest.mark.parametrize("first", VALUES)
def test_the_lp_and_cfr_find_the_value_of_unequal_buckets(first, second):
    exact, iterated = (hulhe.solve(leduc(first, second), method=name) for name in ("lp", "dcfr"))
    assert exact.info()["lp_value_chips"] == pytest.approx(VALUES[first][second], abs=1e-6)
    assert hulhe.abstract_exploitability(exact) == pytest.approx(0, abs=2e-3)
    for strategy, tolerance in ((exact, 2e-6), (iterated, 1e-3)):
        value = hulhe.value(strategy, strategy).chips_by_seat[0]
        assert value == pytest.approx(VALUES[first][second], abs=tolerance)


@pytest.mark.parametrize("digits", LEAST_MBB)
def test_the_lp_and_cfr_br_find_the_least_exploitable_strategy(digits):
    halves = (hulhe.solve(leduc(*pair), method="lp") for pair in ((digits, "012"), ("012", digits)))
    least = hulhe.exploitability(hulhe.join_seats(*halves)).mbb
    assert least == pytest.approx(LEAST_MBB[digits], abs=2e-3)
    found = hulhe.solve(Recipe("leduc", [first_round(digits), {}]), method="cfr-br")
    assert least - 1e-3 < hulhe.exploitability(found).mbb < least + 0.5
    assert found.info()["adversary"] == "not abstracted"


@pytest.mark.parametrize("trunk", [0, 1])
def test_an_exact_best_response_leads_to_the_same_limit(trunk):
    solver = hulhe.Solver(Recipe("leduc", [first_round("011"), {}], method="cfr-br", trunk=trunk))
    gaps = []
    for count in (250, 3750):
        solver.step(count)
        gaps.append(hulhe.exploitability(solver.average()).mbb - LEAST_MBB["011"])
    assert 0 < gaps[1] < gaps[0] / 3


def test_the_adversary_takes_actions_that_the_learner_leaves_out():
    def recipe(**seats):
        return Recipe("leduc", [{}, seats])

    halves = (hulhe.solve(recipe(**{seat: {"cap": 1}}), method="lp") for seat in ("seat0", "seat1"))
    least = hulhe.exploitability(hulhe.join_seats(*halves)).mbb
    found = hulhe.solve(recipe(cap=1), method="cfr-br")
    assert found.ask("As", "Ah", "cc/r")["raise"] == 0
    assert hulhe.exploitability(found).mbb == pytest.approx(least, abs=0.5)
    assert 10 < least < hulhe.exploitability(hulhe.solve(recipe(cap=1))).mbb


def test_a_result_says_where_its_adversary_was_abstracted(cli):
    recipe = Recipe("leduc", [first_round("011") | {"adversary": "shared"}, {}], method="cfr-br")
    found = hulhe.solve(recipe)
    assert found.info()["adversary"] == f"abstracted in {recipe.game.round_name(0)}"
    assert hulhe.exploitability(found).mbb > 50
    assert "not abstracted" in cli("solve", "--game", "kuhn", "--method", "cfr-br").out


def test_a_seats_own_betting_binds_that_seat_alone():
    recipe = Recipe("leduc", [{"seat0": {"remove": ["r"]}}, {"seat1": {"cap": 1}}])
    exact, iterated = hulhe.solve(recipe, method="lp"), hulhe.solve(recipe)
    for strategy in (exact, iterated):
        assert strategy.ask("As")["raise"] == strategy.ask("As", "Ah", "cc/r")["raise"] == 0
        assert strategy.ask("As", history="c")["raise"] > 0.5
        assert strategy.ask("Ks", "Kh", "crc/cr")["raise"] > 0.99
    value = hulhe.value(iterated, iterated).chips_by_seat[0]
    assert value == pytest.approx(exact.info()["lp_value_chips"], abs=1e-3)


ROUNDS = {
    "imperfect": [
        {"seat0": {"cards": "ehs", "buckets": 2}},
        {"cards": "ehs", "buckets": [2, 2], "seat1": {"buckets": [3, 2]}},
        {"cards": "ochs", "buckets": 3},
    ],
    "perfect": [
        {"seat0": {"cards": "ehs", "buckets": 2}, "seat1": {"cards": "ehs", "buckets": 3}},
        {"cards": "ehs", "buckets": 2, "recall": "perfect"},
        {"cards": "ehs", "buckets": 2, "recall": "perfect", "seat0": {"buckets": 3}},
    ],
}
SAMPLED = {"baselines": True, "refine_at": [9], "limps": 0.1}


@pytest.mark.parametrize("recall", ROUNDS)
@pytest.mark.parametrize(
    "solver",
    [{}, {"method": "mccfr"}, {"method": "cfr-br"}]
    + [{"method": name, **SAMPLED} for name in ("pcs", "cfr-br")],
    ids=str,
)
def test_each_seat_plays_by_its_own_buckets_in_a_saved_strategy(recall, solver, tmp_path):
    recipe = Recipe(THREE_ROUNDS, ROUNDS[recall], **solver)
    options = {"checkpoint": tmp_path / "run", "iterations": 40}
    solved = hulhe.solve(recipe, **options)
    hulhe.solve(recipe, **options | {"iterations": 15})
    assert hulhe.solve(recipe, resume=True, **options).digest == solved.digest
    solved.save(tmp_path / "a.h5")
    strategy = hulhe.load(tmp_path / "a.h5")
    assert strategy.digest == solved.digest
    assert strategy.info()["perfect_recall"] == (recall == "perfect")
    for r, histories in enumerate([("r", ""), ("cc/", "cc/c"), ("cc/cc/", "cc/cc/c")]):
        for seat, history in enumerate(histories):
            rows, plays = hulhe.bucket_table(recipe, r, seat=seat).to_records(), {}
            assert rows == hulhe.bucket_table(strategy, r, seat=seat).to_records()
            for row in rows:
                played = strategy.ask(row["hand"], row["board"], history)
                assert strategy.bucket(row["hand"], row["board"], history) == row["bucket"]
                assert plays.setdefault(row["bucket"], played) == played
    assert hulhe.exploitability(strategy).best_response_chips == pytest.approx(
        naive.best_responses(THREE_ROUNDS, strategy.ask), abs=1e-5
    )


def test_the_methods_agree_on_a_game_of_unequal_seats():
    recipe = Recipe(THREE_ROUNDS, ROUNDS["perfect"])
    exact = hulhe.solve(recipe, method="lp")
    for method, start, count, tolerance in (
        ("dcfr", None, 1000, 1e-3),
        ("pcs", None, 20_000, 0.01),
        ("mccfr", None, 200_000, 0.02),
        ("dcfr", exact, 20, 0.01),
    ):
        found = hulhe.solve(recipe, method=method, start=start, iterations=count)
        value = hulhe.value(found, found).chips_by_seat[0]
        assert value == pytest.approx(exact.info()["lp_value_chips"], abs=tolerance), method


@pytest.mark.parametrize(
    "form",
    [
        lambda table: table.to_numpy(),
        lambda table: table.to_records(),
        lambda table: pandas.DataFrame(table.to_records()),
        lambda table: np.column_stack([table.hands, table.boards, table.buckets]),
    ],
    ids=["array", "records", "frame", "rows"],
)
def test_buckets_that_are_read_back_give_the_same_solve(form, tmp_path):
    recipe = Recipe(THREE_ROUNDS, [keys | {"seat1": None} for keys in ROUNDS["perfect"]])
    recipe = recipe.replace_round(0, seat0=None).replace_round(2, seat0=None)
    rounds = [{"cards": "table", "buckets": form(hulhe.bucket_table(recipe, r))} for r in range(3)]
    (tmp_path / "a.toml").write_text(Recipe(THREE_ROUNDS, rounds).text)
    hulhe.solve(tmp_path / "a.toml", iterations=5).save(tmp_path / "a.h5")
    first, again = hulhe.solve(recipe, iterations=5), hulhe.load(tmp_path / "a.h5")
    assert again.buckets.rounds[2].is_ordered
    for board in ("AsKh", "KhAs", "QsQh"):
        assert again.ask_all(board, "rc/cc/") == first.ask_all(board, "rc/cc/")
    assert hulhe.value(again, "uniform").chips == pytest.approx(hulhe.value(first, "uniform").chips)


def test_names_may_be_ranks_and_ranges_and_later_ones_hold():
    named = {"any": "high card", "Q|Q": "pair", "K|K": "pair", "As|Ah": "aces"}
    table = hulhe.bucket_table(Recipe("leduc", [{}, {"buckets": named}]), 1, boards=["Ks", "As"])
    found = {row["hand"] + row["board"]: row["bucket"] for row in table.to_records()}
    assert {name: bucket for name, bucket in found.items() if bucket} == {"KhKs": 1, "AhAs": 2}
    rounds = [{"buckets": {"any": 0, "TT+, AQs+": 1, "7c2d": 2}}, {}]
    table = hulhe.bucket_table(Recipe("flop-holdem", rounds))
    assert np.bincount(table.to_numpy()).tolist() == [161, 7, 1]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"buckets": {"A": 0, "K": 0}}, "Qh has no bucket"),
        ({"buckets": {"any": 0, "As": 1, "Ah": 2}}, "differ only in their suits"),
        ({"buckets": {"any": 0, "2": 1}}, "2"),
        ({"buckets": {"any": 0, "A|K": 1}}, "needs 0"),
        ({"buckets": {"any": -1}}, "whole number"),
        ({"buckets": {"any": 0.5}}, "whole number"),
        ({"buckets": {51: 0}}, "not the name of a hand"),
        ({"cards": "table", "buckets": [0, 1]}, "has 3 hands"),
        ({"cards": "table", "buckets": 3}, "needs a dict"),
        ({"buckets": [0, 1, 1]}, 'cards = "table"'),
        ({"seat0": {"remove": ["cr"]}}, "Move it to seat1"),
        ({"seat0": {"adversary": {}}}, "Unknown key"),
    ],
)
def test_wrong_buckets_are_refused(keys, message):
    with pytest.raises(HulheError, match=message):
        Recipe("leduc", [keys, {}])


def test_a_round_that_is_too_large_to_list_is_refused_at_once():
    with pytest.raises(HulheError, match="boards="):
        hulhe.bucket_table("quick", 3)
    with pytest.raises(HulheError, match="function"):
        Recipe("holdem", [{}, {}, {"buckets": {"any": 0}}, {}])
