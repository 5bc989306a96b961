"""Spots with shared rows, merged boards and suit symmetry, against the naive walk."""

from functools import cache

import h5py
import numpy as np
import pytest

import hulhe
from hulhe.cards.notation import format_cards
from hulhe.spots import file
from hulhe.spots.spot import range_on
from tests.damage import altered
from tests.helpers import TESTS, make_game
from tests.naive import play as naive

#: Two cards of a suit on the flop allow flushes on some rivers only.
GAME, FLOP = make_game(4, 3, 2, (0, 3, 1, 1), (1, 1, 1, 2)), "AsKsQh"
RAINBOW = make_game(3, 4, 2, (0, 3, 1, 1), (1, 1, 0, 1))
MIX = {"fold": 0.0, "call": 0.25, "raise": 0.75}
CASES = {
    "symmetric": (RAINBOW, "AsKsQs", ["any", "AA,KK:0.5,AK,KQ"], []),
    "merged rivers": (RAINBOW, "AsKhQd", ["any", "QQ:0.3,AK,KQ"], []),
    "one suit weighted": (GAME, FLOP, ["JsJh:0.2,AhKh,any:0.7", "AsAh,AQ,KJ:0.5,QQ"], []),
    "locks": (RAINBOW, "AsKsQs", ["any", "any"], [("", "AhKh,QQ", MIX), ("cc/cc/", "AK", MIX)]),
}


pytestmark = pytest.mark.usefixtures("as_solved")


@pytest.fixture
def large(tune):
    """Small spots are solved as full flops are, and have no room for a row for each hand."""
    tune(least_shared_bytes=0, affordable_bytes=0, least_lazy_bytes=0)


def solve(name, **options):
    game, board, ranges, locks = CASES[name]
    return hulhe.resolve(game=game, board=board, ranges=ranges, pot=7, locks=locks, **options)


def naive_figures(name, solution):
    game, board, ranges, locks = CASES[name]
    cards, hands = tuple(board[i : i + 2] for i in (0, 2, 4)), game.deck().hands
    weights = [
        {
            frozenset(format_cards([card]) for card in hand): w
            for hand, w in zip(hands, own, strict=True)
        }
        for own in (range_on(game, text, []) for text in ranges)
    ]
    spot = (1, cards, 7, weights, (solution.rake / 100, solution.rake_cap or np.inf))
    locked = {history: range_on(game, text, []) for history, text, _ in locks}

    @cache
    def ask(hand, board, history):
        seat = solution.spot.locate(history).seat
        in_range = weights[seat][frozenset((hand[:2], hand[2:]))]
        return solution.ask(hand, board, history) if in_range else [0, 1, 0]

    def respond(names, board, history, values):
        best = naive._best(names, board, history, values)
        if history not in locked:
            return best
        return np.where(
            locked[history], naive._following(lambda *_: MIX)(names, board, history, values), best
        )

    value = naive.walk(game, 0, ask, naive._following(ask), spot)
    other = naive.walk(game, 1, ask, naive._following(ask), spot) if solution.rake else -value
    best = [naive.walk(game, seat, ask, respond, spot) for seat in (0, 1)]
    return value, (sum(best) - value - other) / 2


@pytest.mark.parametrize("name", CASES)
def test_figures_with_shared_rows_match_the_naive_walk(name, large):
    solution = solve(name, iterations=12)
    assert solution.shared_rows > 0.5 and not solution.converged
    figures = (solution.value_chips, solution.exploitability_chips)
    assert figures == pytest.approx(naive_figures(name, solution), abs=3e-5)


def test_a_raked_flop_is_solved_with_shared_rows(large):
    solution = solve("merged rivers", iterations=30, rake=10, rake_cap=1.5)
    assert solution.shared_rows > 0.5 and solution.exploitability_chips < 0.01 * 7
    figures = (solution.value_chips, solution.exploitability_chips)
    assert figures == pytest.approx(naive_figures("merged rivers", solution), abs=3e-5)


@pytest.mark.parametrize("name", ["merged rivers", "locks"])
def test_rows_are_split_when_the_target_needs_it(name, large):
    solution = solve(name, target=0.02)
    assert (solution.converged, solution.stopped_by, solution.shared_rows) == (True, "target", 0)
    value, gap = naive_figures(name, solution)
    assert gap < 0.0002 * 7 + 1e-5 and solution.value_chips == pytest.approx(value, abs=3e-5)


def test_it_says_when_shared_rows_keep_it_from_the_target(large, tune):
    tune(fine_bytes=0)
    solution = solve("one suit weighted", target=1e-4)
    assert (solution.converged, solution.stopped_by, solution.shared_rows) == (False, "memory", 1)


def test_a_warm_start_improves_steadily_and_beats_a_cold_one(short_strategy, large, tune):
    def gaps(counts):
        spot = {"board": "AsKdQh", "history": "rc/"}
        return [
            hulhe.resolve(short_strategy, **spot, iterations=n).exploitability_chips for n in counts
        ]

    tune(least_warm_bytes=0)
    warm = gaps((1, 5, 10, 20))
    tune(least_warm_bytes=np.inf)
    assert warm == sorted(warm, reverse=True) and warm[2] < gaps([10])[0] / 2


def test_threads_change_nothing(large, monkeypatch):
    monkeypatch.setattr("hulhe.engine.spot.tree._LEAST_HANDS_A_JOB", 1)
    one, three = (solve("one suit weighted", iterations=20, threads=n) for n in (1, 3))
    assert one.decision() == three.decision()


def test_an_interrupt_gives_the_solution_so_far():
    def interrupt(report):
        if report.note.startswith("7 "):
            raise KeyboardInterrupt

    stopped, whole = solve("symmetric", progress=interrupt), solve("symmetric", iterations=7)
    assert (stopped.iterations, stopped.stopped_by, stopped.converged) == (7, "interrupt", False)
    assert stopped.exploitability_chips == whole.exploitability_chips


@pytest.mark.parametrize("in_bytes", [False, True])
def test_a_saved_spot_answers_as_it_did(large, monkeypatch, tmp_path, in_bytes):
    monkeypatch.setattr(file, "_MOST_FLOATS", 0 if in_bytes else 10**9)
    loaded = solution = solve("locks", iterations=30)
    for _ in range(2):
        loaded.save(tmp_path / "spot.h5")
        loaded = hulhe.load_spot(tmp_path / "spot.h5")
    with h5py.File(tmp_path / "spot.h5") as stored:
        assert stored["rounds/2/seat0"].dtype == (np.uint8 if in_bytes else np.float32)
    assert file.is_spot_file(tmp_path / "spot.h5") and not file.is_spot_file(__file__)
    for name in ("board", "pot", "locks", "value_chips", "exploitability_chips", "shared_rows"):
        assert getattr(loaded, name) == getattr(solution, name)
    rivers = [("KsAsQsAdQc", history) for history in solution._tree.betting.histories(2)]
    for question in [(), ("AsKsQsKd", "rc/"), *rivers]:
        before, after = (own.to_records(*question) for own in (solution, loaded))
        for old, new in zip(before, after, strict=True):
            assert new == pytest.approx(old, abs=1e-4)


def test_a_rounded_river_is_the_nearest_that_bytes_can_hold(large, monkeypatch):
    exact = solve("merged rivers", iterations=30)
    monkeypatch.setattr(file, "_MOST_FLOATS", 0)
    monkeypatch.setattr(file, "_LEVELS", np.array([15]))
    rounded = solve("merged rivers", iterations=30)
    board, changed = "AsKhQdAhQc", 0
    for history in exact._tree.betting.histories(2):
        for hand in exact.decision(board, history)["hands"]:
            before, after = (
                np.array([*own.ask(hand, board, history).values()]) for own in (exact, rounded)
            )
            steps = np.round(15 * before)
            assert after == pytest.approx(steps / steps.sum()) or 0.5 in (15 * before % 1).round(4)
            changed += (after != before).any()
    assert changed and rounded.ask("AhKd") == exact.ask("AhKd")


@pytest.mark.parametrize(("target", "is_rounded"), [(0.3, True), (0.04, False)])
def test_a_rounded_flop_reports_its_own_figures(monkeypatch, target, is_rounded):
    monkeypatch.setattr(file, "_MOST_FLOATS", 0)
    solution = solve("symmetric", target=target)
    assert solution._tree.rounds[-1].is_rounded == [is_rounded] * 2
    assert (solution.converged, solution.stopped_by) == (True, "target")
    figures = (solution.value_chips, solution.exploitability_chips)
    assert figures == pytest.approx(naive_figures("symmetric", solution), abs=3e-6)


@pytest.mark.parametrize("part", ["ranges", "rounds/2/seat0", "rounds/2/shared", "rounds/1/boards"])
def test_a_spot_file_that_was_altered_is_refused(tmp_path, part):
    solve("symmetric", iterations=2).save(tmp_path / "spot.h5")
    with altered(tmp_path / "spot.h5") as stored:
        stored[part][0] = -5 if stored[part].dtype.kind != "u" else 7
    with pytest.raises(hulhe.HulheError, match="Cannot use"):
        hulhe.load_spot(tmp_path / "spot.h5")


def test_version_1_of_the_spot_file_opens():
    solution = hulhe.load_spot(TESTS / "stored/v1-spot.h5")
    assert solution.shared_rows > 0.5
    figures = (solution.value_chips, solution.exploitability_chips)
    assert figures == pytest.approx(naive_figures("locks", solution), abs=2e-3)


@pytest.mark.parametrize("history", ["", "r"])
def test_a_hand_outside_the_range_plays_a_best_reply(large, history):
    game, board, ranges, _ = CASES["merged rivers"]
    narrow = ["AK,QQ", ranges[1]]
    solution = hulhe.resolve(game=game, board=board, ranges=narrow, pot=7, iterations=40)
    decision, seen = solution.decision(history=history, every_hand=True), {}
    seat, hands = decision["seat"], game.deck().hands
    weights = [
        {
            frozenset(format_cards([card]) for card in hand): w
            for hand, w in zip(hands, own, strict=True)
        }
        for own in (range_on(game, text, []) for text in narrow)
    ]

    def theirs(hand, *question):
        return (
            solution.ask(hand, *question)
            if weights[1 - seat][frozenset((hand[:2], hand[2:]))]
            else [0, 1, 0]
        )

    def respond(names, at, betting, values):
        if (at, betting) == (board, history):
            seen.update(
                {name: {a: v[i] for a, v in values.items()} for i, name in enumerate(names)}
            )
        return naive._best(names, at, betting, values)

    naive.walk(game, seat, theirs, respond, (1, ("As", "Kh", "Qd"), 7, weights))
    own = decision["hands"]["AhAd"]
    met = sum(
        hand["opponent_weight"]
        for name, hand in decision["hands"].items()
        if not {name[:2], name[2:]} & {"Ah", "Ad"}
    )
    evs = {action[0]: ev for action, ev in own["action_ev_chips"].items()}
    assert own["weight"] == 0 and "AhAd" not in solution.decision(history=history)["hands"]
    assert evs == pytest.approx({a: value / met for a, value in seen["AdAh"].items()}, abs=1e-4)
    assert own["ev_chips"] == max(evs.values())
    assert solution.ask("AhAd", history=history) == own["strategy"]


def test_blocked_hands_do_not_drown_the_rest_of_a_range():
    ranges = ["AhAd", "AhKh,QhQd:0.0002"]
    solution = hulhe.resolve(board="2c7d9hJsKc", ranges=ranges, pot=80, target=1e-6, iterations=200)
    assert solution.value_chips == pytest.approx(40, abs=1e-4)
    assert solution.decision()["hands"]["AhAd"]["equity"] == pytest.approx(1, abs=1e-9)
    rarer = hulhe.resolve(board="2c7d9hJs", ranges=["AhAd", "AhKh,3c3d:1e-7"], pot=80)
    assert rarer.decision()["hands"]["AhAd"]["equity"] == pytest.approx(42 / 44, abs=1e-6)


def test_a_line_that_the_strategy_never_takes_keeps_the_range(cli):
    spot = ["resolve", "always-call", "--board", "2c7dJs3cKh", "--history", "rc/crc/cc/r"]
    result = cli(*spot, "--json")
    assert (
        result["assumed"] == ["r", "rc/cr"] and result["converged"] and len(result["hands"]) == 1081
    )
    shown = cli(*spot, "--iterations", 2, "--target", 0.1, "--hands", "set", "-o", "spot.h5").out
    assert "the line r or rc/cr," in shown and "not reached: the iterations ran out" in shown
    assert "JhJd" in shown and "AhAd" not in shown
    grid = [line.split() for line in shown.splitlines() if len(line.split()) == 14]
    assert [row[0] for row in grid[:13]] == list("AKQJT98765432")
    assert hulhe.load_spot("spot.h5").assumed == result["assumed"]


def test_ranges_and_locks_name_kinds_of_hand_on_their_own_boards():
    lock = ("cc/", "top pair", MIX)
    spot = {"board": "2c7d9hJs", "ranges": ["top pair,AQs", "overpair,gutshot"], "pot": 80}
    solution = hulhe.resolve(**spot, locks=[lock, ("cc/", "ace high", {"call": 1})], iterations=3)
    assert "AhJh" in solution.decision()["hands"]
    assert solution.ask("AhQh", "2c7d9hJsQd", "cc/") == MIX
    assert solution.ask("AhJh", "2c7d9hJs3d", "cc/") == MIX
    assert solution.ask("AhJh", "2c7d9hJsQd", "cc/") != MIX


#: Seat 0's value and exploitability in postflop-solver (commit 9d1509f), in the same limit game.
OOP = "66+,A8s+,A5s-A4s,AJo+,K9s+,KQo,QTs+,JTs,96s+,85s+,75s+,65s,54s"
IP = "QQ-22,AQs-A2s,ATo+,K5s+,KJo+,Q8s+,J8s+,T7s+,96s+,86s+,75s+,64s+,53s+"
PEER = [
    ("2c7d9hJsKc", ["any", "any"], 80, -1.4887162, 0.0073340),
    ("2c7d9hJs", ["any", "any"], 80, -1.4247777, 0.1913045),
    ("Td9d6hQc", [OOP, IP], 60, 0.6592357, 0.0274219),
]


@pytest.mark.parametrize(
    ("board", "ranges", "pot", "value", "gap"), PEER, ids=["river", "full", "turn"]
)
def test_values_agree_with_another_solver(board, ranges, pot, value, gap):
    solution = hulhe.resolve(board=board, ranges=ranges, pot=pot, target=100 * gap / pot)
    # Each value could be off by twice its solution's exploitability, but is far closer.
    assert solution.value_chips == pytest.approx(value, abs=gap / 4)
    assert solution.converged and not solution.shared_rows
