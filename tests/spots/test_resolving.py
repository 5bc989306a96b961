from itertools import combinations
from math import prod

import numpy as np
import pytest

import hulhe
from tests.helpers import make_game
from tests.naive import play as naive
from tests.naive.cards import deck, result

RIVER = {"board": "2c7d9hJsKc", "pot": 80}
#: The cap holds in the larger pots only.
CAPPED_RAKE = {"rake": 10, "rake_cap": 1.5}
SPOTS = {
    "last round": (make_game(6, 3, 2, (0, 3), (1, 4)), 1, ("Ks", "9s", "Th")),
    "two rounds": (
        make_game(4, 3, 2, (0, 2, 1), (1, 3, 2), first_seats=(1, 1, 0)),
        1,
        ("Ks", "Jh"),
    ),
    "three rounds": (make_game(4, 2, 1, (0, 1, 2, 1), (1, 1, 0, 2)), 1, ("Qs",)),
}


def random_ranges(game):
    rng, hands = np.random.default_rng(0), list(combinations(deck(game), game.hole_cards))
    return [{frozenset(one): rng.choice([0, 0.25, 1, 1]) for one in hands} for _ in range(2)]


def solved(name, **options):
    """A solution, it as a function for any hand, and its spot as the naive walk takes it."""
    game, round_, board = SPOTS[name]
    ranges = random_ranges(game)
    typed = [",".join(f"{''.join(hand)}:{w}" for hand, w in one.items()) for one in ranges]
    solution = hulhe.resolve(game=game, board="".join(board), ranges=typed, pot=7, **options)

    def ask(*question):
        hand, seat = question[0], solution.spot.locate(question[2]).seat
        if ranges[seat][frozenset(hand[i : i + 2] for i in range(0, len(hand), 2))]:
            return solution.ask(*question)
        return {"fold": 0, "call": 1, "raise": 0}

    rake = (options.get("rake", 0) / 100, options.get("rake_cap", np.inf))
    return solution, ask, (round_, board, 7, ranges, rake)


@pytest.mark.parametrize("name", SPOTS)
@pytest.mark.parametrize(
    ("iterations", "rake"), [(3, {}), (None, {}), (3, {"rake": 20}), (None, CAPPED_RAKE)]
)
def test_its_figures_match_the_naive_walk(name, iterations, rake, as_solved):
    solution, ask, spot = solved(name, iterations=iterations, **rake)
    game = SPOTS[name][0]
    values = naive.values(game, ask, ask, spot)
    gap = np.mean(np.subtract(naive.best_responses(game, ask, spot=spot), values))
    assert solution.exploitability_chips == pytest.approx(gap, abs=2e-5)
    assert solution.seat_values_chips == pytest.approx(values, abs=2e-5)
    assert solution.value_chips == solution.seat_values_chips[0]
    assert solution.rake_chips == pytest.approx(-sum(values), abs=2e-5)
    assert (gap <= 0.007) == (iterations is None)


@pytest.mark.parametrize(("board", "history"), [("KsJh", ""), ("JhKs", "cr"), ("KsJhAd", "rc/cr")])
@pytest.mark.parametrize("rake", [{}, CAPPED_RAKE])
def test_each_hands_weight_equity_and_evs(board, history, rake, as_solved):
    solution, ask, spot = solved("two rounds", iterations=5, **rake)
    game, found = SPOTS["two rounds"][0], solution.decision(board, history)
    cards, seat = ("Ks", "Jh", *([board[4:]] if board[4:] else [])), found["seat"]
    seen = {}

    def decide(hands, at, betting, values):
        if (at, betting) == ("".join(cards), history):
            seen.update(
                {hand: {a: v[i] for a, v in values.items()} for i, hand in enumerate(hands)}
            )
        return naive._following(ask)(hands, at, betting, values)

    def reach(player, hand):
        steps = [(history[:n], letter) for n, letter in enumerate(history) if letter != "/"]
        action_probs = [
            list(ask("".join(hand), board[: 4 + 2 * past.count("/")], past).values())[
                "fcr".index(a)
            ]
            for past, a in steps
            if game.betting.locate("cc/" + past).seat == player
        ]
        return spot[3][player][frozenset(hand)] * prod(action_probs)

    naive.walk(game, seat, ask, decide, spot)
    left = [card for card in deck(game) if card not in cards]
    hands = [hand for hand in combinations(left, 2) if spot[3][seat][frozenset(hand)]]
    assert len(hands) == len(found["hands"])
    for hand in hands:
        rest = [card for card in left if card not in hand]
        opponents = {other: reach(1 - seat, other) for other in combinations(rest, 2)}
        shares = [
            (weight, (result(game, hand, other, cards + more) + 1) / 2)
            for other, weight in opponents.items()
            for more in combinations([c for c in rest if c not in other], 3 - len(cards))
        ]
        own, met = found["hands"]["".join(hand[::-1])], sum(opponents.values())
        assert own["weight"] == pytest.approx(reach(seat, hand), abs=1e-6)
        weights, won = np.transpose(shares)
        assert own["equity"] == pytest.approx(np.average(won, weights=weights), abs=1e-5)
        expected = {a: value / met for a, value in seen["".join(hand)].items()}
        assert {a[0]: ev for a, ev in own["action_ev_chips"].items()} == pytest.approx(
            expected, abs=1e-4
        )


def test_aces_take_the_pot(cli):
    found = cli(
        "resolve", "--board", RIVER["board"], "--ranges", "AhAd", "QhQd", "--pot", 80, "--json"
    )
    assert found["value_chips"] == pytest.approx(40, abs=0.08)
    assert found["hands"]["AhAd"]["equity"] == 1
    assert 0 <= found["exploitability_chips"] <= 0.08


def test_the_textbook_bluffing_game():
    # Against a bluff-catcher, with a pot of 80 and a bet of 20, one bet in six is a bluff.
    options = {"ranges": ["KsKh,4s3s", "QhQd"], "target": 0.002, **RIVER}
    solution = hulhe.resolve(locks=[("c", "any", {"call": 1})], **options)
    assert solution.ask("4s3s")["raise"] == pytest.approx(0.2, abs=0.01)
    assert solution.ask("QhQd", history="r")["call"] == pytest.approx(0.8, abs=0.01)
    assert solution.value_chips == pytest.approx(8, abs=0.01)


def test_a_locked_caller_is_never_bluffed(cli):
    ranges = ["--ranges", "KsKh,4s3s", "QhQd", "--pot", 80]
    locks = ["--lock", "r | QQ | call", "--lock", "c|any|Call=1"]
    found = cli("resolve", "--board", RIVER["board"], *ranges, *locks, "--json")
    assert found["hands"]["4s3s"]["strategy"]["raise"] < 0.01
    assert found["value_chips"] == pytest.approx((60 - 40) / 2, abs=0.2)


@pytest.mark.parametrize(
    "play",
    ["check=0.25 bet=0.75", "Check = 25 %, Bet=75%", "call=25 raise=75", "check=.25 bet=75%"],
)
def test_a_lock_takes_check_bet_and_percentages(cli, play):
    spot = ["resolve", "--board", RIVER["board"], "--ranges", "AhAd", "QhQd", "--pot", 80]
    assert "check 25.0%, bet 75.0%" in cli(*spot, "--lock", f"| AA | {play}").out


def test_a_lock_in_a_later_round_holds_for_some_hands_on_every_board(as_solved):
    mix = {"fold": 0.0, "call": 0.25, "raise": 0.75}
    solution, ask, spot = solved("two rounds", locks=[("cc/", "AQ", mix)])
    for board in ("KsJhJd", "KsJhKd"):
        hands = solution.decision(board, "cc/")["hands"]
        assert {name[::2] for name, one in hands.items() if one["strategy"] == mix} == {"AQ"}
    value = naive.values(SPOTS["two rounds"][0], ask, ask, spot)[0]
    assert solution.value_chips == pytest.approx(value, abs=2e-5)
    assert solution.exploitability_chips <= 0.007


def test_ranges_come_from_a_strategy_and_threads_change_nothing(short_strategy, monkeypatch):
    monkeypatch.setattr("hulhe.engine.spot.tree._LEAST_HANDS_A_JOB", 1)
    board, history = "AsKdQhJc", "rc/cc/"
    one, two = (
        hulhe.resolve(short_strategy, board=board, history=history, threads=n) for n in (1, 2)
    )
    assert one.decision(board + "Ad", history + "rc/") == two.decision(
        board + "Ad", history + "rc/"
    )
    assert one.pot == 8
    action_probs = {
        hand: short_strategy.ask(hand, "", "r")["call"]
        * short_strategy.ask(hand, board[:6], "rc/")["call"]
        for hand in short_strategy.ask_all(board, history)
    }
    weights = {name: hand["weight"] for name, hand in one.decision()["hands"].items()}
    top = max(action_probs.values())
    assert weights == pytest.approx({h: c / top for h, c in action_probs.items() if c}, abs=1e-6)
    with pytest.raises(hulhe.HulheError, match="not in this spot"):
        one.decision(board, "cc/cc/")
    with pytest.raises(hulhe.HulheError, match="starts with AsKdQhJc"):
        one.decision("AsKdQhJd", history)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--ranges AhAd AhKh --pot 80", "allow no deal"),
        ("--ranges KcKd AA --pot 80", "board blocks"),
        ("--ranges AA QQ", "two ranges and a pot"),
        ("uniform --ranges AA QQ --pot 80", "either"),
        ("--ranges AA QQ --pot -1", "above zero"),
        ("--ranges AA QQ --pot 80 --rake 101", "from 0 to 100"),
        ("--ranges AA QQ --pot 80 --rake 5 --rake-cap -1", "rake_cap is -1"),
        ("--ranges AA QQ --pot 80 --rake-cap 3", "needs a rake"),
        ("--ranges AA QQ --pot 80 --stakes 6", "such as '6/12'"),
        ("--ranges AA QQ --pot 80 --stakes nan/inf", "such as '6/12'"),
        ("--ranges AA QQ --pot 80 --stakes 12/6", "small bet comes first"),
        ("--ranges AA QQ --pot 80 --stakes 6/12 --game flop-holdem", "what each becomes"),
        ("uniform --history cc/cc/cc/ --stakes 2/5", "in that ratio"),
        ("--ranges AA QQ --pot 80 --history rc", "hand is over"),
        ("--ranges AA QQ --pot 80 --lock r|AA|call", "no such hand"),
        ("--ranges AA QQ --pot 80 --lock |AA|fold", "not legal"),
        ("--ranges AA QQ --pot 80 --lock |AA|call=0.5", "adds up to 0.5"),
        ("--ranges AA QQ --pot 80 --lock r|QQ|check", "not legal there. Use fold, call, raise"),
        ("--ranges AA QQ --pot 80 --lock |AA|bet=70%", "adds up to 0.7"),
        ("--ranges AA QQ --pot 80 --lock |AA|bet=often", "not 0 to 1 or a percentage"),
        ("--ranges AA QQ --pot 80 --lock AA", "must be a history"),
        ("--ranges AA QQ --pot 80 --board 2c7d", "has 2 cards"),
        ("--ranges AA QQ --pot 80 --method pcfr+", "only discounts"),
        ("--ranges AA QQ --pot 80 --hands AKx", "AKx"),
        ("uniform --history rc/", "has 3 board cards"),
    ],
)
def test_what_is_refused(cli, arguments, message):
    assert message in cli("resolve", "--board", RIVER["board"], *arguments.split(), status=2).err


def test_a_spot_too_large_is_refused_at_once(monkeypatch):
    monkeypatch.setattr("hulhe.runtime.memory.memory_limit", lambda: 0.5e9)
    with pytest.raises(hulhe.HulheError, match="Narrow the ranges"):
        hulhe.resolve(board="2c7d9h", ranges=["any", "any"], pot=40)
