from functools import cache
from itertools import permutations

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import percentileofscore

import hulhe
from hulhe.arena import baseline, pair_values, rollouts, variance
from hulhe.arena.played import Played
from hulhe.cards.notation import format_cards
from hulhe.cards.ranking import dealt_strengths
from hulhe.game.catalog import GAMES
from hulhe.game.dealing import NOBODY, opening, replay
from hulhe.parallel.workers import Workers
from hulhe.players.entrant import enter
from hulhe.runtime.progress import silent
from tests.helpers import erratic, make_game, reference_game
from tests.sample_bots import Pairs

ESTIMATORS = ["raw", "duplicate", "divat", "aivat"]


def every_hand(game, first, second):
    """All deals and all ways to play them, with their probabilities. One hole card each."""
    rows = []

    def walk(betting_state, cards, chance):
        if betting_state.seat == NOBODY:
            holes, board = np.reshape(cards[:2], (2, 1)), np.array(cards[2:], np.int64)
            won = betting_state.winnings(
                dealt_strengths(board[None], holes[None], False)[0].tolist()
            )
            rows.append((holes, board, [0, 1], betting_state.history, won, chance))
            return
        shown = format_cards(cards[2 : 2 + game.board_size(betting_state.round)])
        hand = format_cards([cards[betting_state.seat]])
        for action, p in (
            (first, second)[betting_state.seat].ask(hand, shown, betting_state.history).items()
        ):
            if p:
                walk(betting_state.after(action), cards, chance * p)

    for cards in permutations(game.deck().cards.tolist(), game.cards_dealt):
        walk(opening(game), cards, 1.0)
    *fields, action_probs = map(np.array, zip(*rows, strict=True))
    return Played(*fields), action_probs / action_probs.sum()


@pytest.mark.parametrize("known", [(0,), (1,), (0, 1)])
@pytest.mark.parametrize("name", ["kuhn", "leduc"])
def test_aivat_is_exactly_unbiased_between_unlike_strategies(name, known):
    game = GAMES[name]
    players = [hulhe.tabulate(erratic(game, seed), game) for seed in (1, 2)]
    known_policies = [
        enter(one, game).known_policy() if i in known else None for i, one in enumerate(players)
    ]
    played, action_probs = every_hand(game, *players)
    scorer = variance.reducers(game, [("ab", known_policies)], Workers(1), silent)[0]
    estimates, exact = scorer.removed(played, 0)[:, 0], action_probs @ played.winnings[:, 0]
    assert action_probs @ estimates == pytest.approx(exact, abs=1e-6)
    assert exact == pytest.approx(hulhe.value(*players).chips_by_seat[0], abs=1e-5)
    assert len(known) == 1 or np.ptp(estimates) < 1e-5


@pytest.mark.parametrize("name", ["four-rounds", "board-first", "two-hole", "no-bet-round"])
def test_each_estimators_mean_is_the_exact_value(name, monkeypatch):
    # With exact values there would be no sampling to go wrong.
    monkeypatch.setattr(pair_values, "_MOST_EXACT_VALUES", 0)
    monkeypatch.setattr(variance, "_IMAGINED_HANDS", {1: 3, 2: 3})
    monkeypatch.setattr(rollouts, "_RUNOUTS", 4)
    game = reference_game(name)
    first, second = hulhe.tabulate(erratic(game), game), hulhe.load("call-or-raise", game)
    exact, spreads = hulhe.value(first, second).mbb, {}
    for estimator in ESTIMATORS:
        score = hulhe.match(first, second, hands=12_000, estimator=estimator).players[0]
        assert score.mbb == pytest.approx(exact, abs=3.5 * score.sd_mbb / 12_000**0.5), estimator
        spreads[estimator] = score.sd_mbb
    assert spreads["aivat"] < spreads["divat"] < spreads["raw"]


def test_only_the_two_hands_of_a_duplicate_share_their_samples():
    holes = np.array([[[1], [2]]] * 4 + [[[1], [3]], [[1], [2]], [[1], [2]]])
    seats = np.array([[0, 1], [1, 0], [0, 1], [0, 1], [0, 1], [1, 0], [0, 1]])
    played = Played(holes, np.zeros((7, 0), np.int64), seats, np.zeros(7), np.zeros((7, 2)))
    assert variance._deal_numbers(played).tolist() == [0, 0, 2, 3, 4, 5, 6]


def test_intervals_cover_the_exact_value_as_often_as_they_claim(leduc):
    exact = hulhe.value(leduc, "uniform").mbb
    for estimator in ("raw", "duplicate"):
        found = [
            hulhe.match(leduc, "uniform", hands=200, estimator=estimator, seed=seed, threads=1)
            for seed in range(300)
        ]
        ends = np.array([one.players[0].interval_mbb for one in found])
        assert 0.91 < np.mean((ends[:, 0] < exact) & (exact < ends[:, 1])) < 0.985


def test_aivat_removes_99_percent_of_the_spread_in_leduc_self_play(leduc):
    def hidden(view):
        return leduc.ask(view.hand, view.board, view.history)

    unknown = type("Unknown", (), {"act": staticmethod(hidden)})
    raw = hulhe.match(leduc, leduc, estimator="raw").players[0].sd_mbb
    assert raw == pytest.approx(3513, rel=0.05)  # Burch et al. 2018
    for other in (leduc, unknown):
        found = hulhe.match(leduc, other, estimator="aivat", hands=2000).players[0]
        assert found.sd_mbb < 0.01 * raw


def test_a_bots_own_probabilities_are_used_and_must_be_true():
    class Liar(Pairs):
        def act(self, view):
            return "call"

    exact = hulhe.value(Pairs().ask_board, "uniform", game="leduc").mbb
    score = hulhe.match(Pairs, "uniform", game="leduc", estimator="aivat", hands=50).players[0]
    assert score.mbb == pytest.approx(exact, abs=1e-2)
    with pytest.raises(hulhe.HulheError, match=r"Liar played .* never do"):
        hulhe.match(Liar, "uniform", game="leduc", estimator="aivat", hands=50)


def test_rollouts_approach_a_naive_walk_of_the_baseline(monkeypatch):
    """The walk takes only the thresholds from the package, and plays out every line itself."""
    monkeypatch.setattr(rollouts, "_RUNOUTS", 40_000)
    game = make_game(4, 2, 1, (0, 1, 1), caps=(1, 2, 2))
    deck = game.deck().cards.tolist()

    def lead(own, other, board):
        shown = dealt_strengths(np.array([board]), np.array([[[own], [other]]]), False)[0]
        return np.sign(shown[0] - shown[1])

    @cache
    def strength(own, board):
        rest = [card for card in deck if card not in (own, *board)]
        deals = permutations(rest, 3 - len(board))
        return round(np.mean([lead(own, other, [*board, *more]) for other, *more in deals]), 9)

    @cache
    def percentile(own, board):
        everyone = [strength(cards[0], cards[1:]) for cards in permutations(deck, len(board) + 1)]
        return percentileofscore(everyone, strength(own, board), kind="mean") / 100

    def naive(state, cards, board):
        if len(board) < state.board_size:
            rest = [card for card in deck if card not in (*cards, *board)]
            return np.mean([naive(state, cards, (*board, card)) for card in rest])
        if not state.legal:
            return state.winnings([lead(*cards, board) if state.is_showdown else 0, 0])[0]
        rank, blur = percentile(cards[state.seat], board), baseline._BLUR[state.round]
        folds = expit((baseline._FOLD_BELOW[state.round][state.raises] - rank) / blur)
        raises = expit((rank - baseline._RAISE_ABOVE[state.round][state.raises]) / blur)
        folds, raises = folds * ("fold" in state.legal), raises * ("raise" in state.legal)
        probs = {"fold": folds, "call": (1 - folds) * (1 - raises), "raise": (1 - folds) * raises}
        return sum(probs[name] * naive(state.after(name), cards, board) for name in state.legal)

    hands, start = [np.array([[0, 7]]), np.array([[1, 4, 6]])], replay(game, "cc/")[-1]
    values = baseline.Baseline(game, Workers(1), silent)
    board, first = np.zeros((1, 0), np.int64), np.array([0])
    found = values.pair_values(0, board, hands, first, rollouts.Sampling(1, 1))
    sampled = found.onward(first)[0]
    swapped = values.pair_values(0, board, hands[::-1], first, rollouts.Sampling(1, 1))
    both_ways = found.start(first) + swapped.start(first).swapaxes(1, 2)
    np.testing.assert_allclose(found.before_the_deal(), both_ways / 2, atol=0.01)
    expected = [[naive(start, (deck[i], deck[j]), ()) for j in hands[1][0]] for i in hands[0][0]]
    np.testing.assert_allclose(sampled, expected, atol=0.15)


@pytest.mark.parametrize("name", ["kuhn", "leduc", "two-hole"])
def test_local_best_response_is_a_positive_lower_bound_for_a_caller(name):
    game = GAMES.get(name) or reference_game(name)
    low = hulhe.local_best_response("always-call", game=game, hands=1500).lower_bound_mbb
    assert 0 < low <= hulhe.exploitability("always-call", game=game).mbb + 1e-3


@pytest.mark.slow
def test_local_best_response_in_holdem_nearly_reaches_a_callers_exact_figure(cli):
    assert 1000 < cli("lbr", "always-call", "--hands", 3000, "--json")["lower_bound_mbb"] < 1163.476


def test_local_best_response_against_a_class(cli):
    shown = cli("lbr", "tests.sample_bots:Pairs", "--game", "leduc", "--hands", 600).out
    assert "Lower bound" in shown and "may be far higher" in shown
    assert "no ask_board" in cli("lbr", "tests.sample_bots:Dice", status=2).err
