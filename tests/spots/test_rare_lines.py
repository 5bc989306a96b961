"""Every decision of a solved spot has sound play, also where hardly any hands get to."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest

import hulhe
from tests.helpers import make_game
from tests.naive import play as naive
from tests.naive.cards import deck

TURN = {"game": make_game(6, 2, 2, (0, 3, 1), (1, 2, 4)), "board": "AsJh9s"}
FLOP = {"game": make_game(6, 2, 2, (0, 3, 1, 1), (1, 2, 1, 4)), "board": "AsJh9s"}
RIVER = {"board": "2c7d9hJsKc", "ranges": ["KK,AA,44", "JJ,QQ,33"], "pot": 80}


def solve(spot, **options):
    return hulhe.resolve(**spot, ranges=["any", "any"], pot=12, **options)


def questions(solution, runout):
    for depth in range(len(runout) + 1):
        for history in solution.spot.betting.histories(depth):
            yield solution.board + "".join(runout[:depth]), history


def losses(solution, runout):
    """By decision, the shares of its pot that the range and its worst hand give up."""
    for board, history in questions(solution, runout):
        hands = solution.decision(board, history)["hands"].values()
        valued = [hand for hand in hands if hand["ev_chips"] is not None]
        lost = [max(hand["action_ev_chips"].values()) - hand["ev_chips"] for hand in valued]
        rounds = zip(solution.spot.betting.rounds, history.split("/"), strict=False)
        pot = solution.pot + sum(sum(rules.paid(within)) for rules, within in rounds)
        if any(weights := [hand["weight"] for hand in valued]):
            yield np.average(lost, weights=weights) / pot, max(lost) / pot


@pytest.mark.parametrize(
    ("spot", "runout", "options"),
    [(TURN, ["Th"], {}), (TURN, ["Ah"], {"rake": 5}), (FLOP, ["Qh", "Ks"], {})],
)
def test_no_decision_gives_up_two_percent_of_its_pot(spot, runout, options, tune):
    solution = solve(spot, target=0.5, **options)
    by_range, by_hand = np.transpose(list(losses(solution, runout)))
    assert len(by_range) > 0.95 * len(list(questions(solution, runout)))
    assert by_range.max() <= 0.02 and by_hand.max() <= 0.15
    tune(most_solved_gap=-1)
    by_range, by_hand = np.transpose(list(losses(solve(spot, target=0.5, **options), runout)))
    assert by_range.max() > 0.02 or by_hand.max() > 0.15


def test_the_answers_are_about_as_exploitable_as_is_reported():
    solution, game = solve(TURN), TURN["game"]
    every = dict.fromkeys(map(frozenset, combinations(deck(game), 2)), 1)
    spot = (1, ("As", "Jh", "9s"), 12, [every, every])
    gap = np.mean(naive.best_responses(game, cache(solution.ask), spot=spot))
    assert gap < 1.25 * solution.exploitability_chips


@pytest.mark.parametrize(("spot", "runout"), [(TURN, ["Th"]), (FLOP, ["Qh", "Ks"])])
def test_answers_depend_neither_on_the_order_of_questions_nor_on_saving(spot, runout, tmp_path):
    (solution := solve(spot, target=0.5)).save(tmp_path / "spot.h5")
    loaded, asked = hulhe.load_spot(tmp_path / "spot.h5"), list(questions(solution, runout))
    answers = [solution.decision(*question) for question in asked]
    assert any(answer["solved_again_from"] for answer in answers)
    assert [loaded.decision(*question) for question in asked[::-1]] == answers[::-1]
    for question, answer in zip(asked, answers, strict=True):
        for name, hand in answer["hands"].items():
            assert solution.ask(name, *question) == hand["strategy"]


def test_an_action_that_is_never_taken_keeps_the_range(cli):
    ranges = ["--ranges", "44,33", "KK", "--pot", 80, "--target", 0.001]
    spot = ["resolve", "--board", RIVER["board"], *ranges, "--history", "crr"]
    found = cli(*spot, "--json")
    assert (found["assumed"][-1], found["solved_again_from"]) == ("crr", "crr")
    assert found["frequencies"]["fold"] < 0.01
    assert all(hand["equity"] == 1 and hand["ev_chips"] > 79 for hand in found["hands"].values())
    shown = cli(*spot).out
    assert "crr, so that player is assumed to keep" in shown and "solved again from crr" in shown


def test_locks_hold_where_a_line_is_solved_again():
    # Only kings may raise again, so no other hand may be assumed or added there.
    locks = [("rr", "AA,44", {"call": 1}), ("rr", "KK", {"raise": 1}), ("rrr", "33", {"call": 1})]
    solution = hulhe.resolve(**RIVER, locks=[*locks, ("", "any", {"check": 0.9999, "bet": 1e-4})])
    decision = solution.decision(history="rrr", every_hand=True)
    assert {name[::2] for name, one in decision["hands"].items() if one["opponent_weight"]} == {
        "KK"
    }
    assert "r" not in decision["assumed"]
    assert solution.ask("3h3d", history="rrr")["call"] == 1
    assert solution.ask("JhJd", history="rrr")["fold"] > 0.99
