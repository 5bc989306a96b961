"""Every solver leaves sound play on the lines that its own play never takes."""

import numpy as np
import pytest

import hulhe
from hulhe.lp.joint_probs import bucket_game
from tests.helpers import make_game

SMALL_HOLDEM = make_game(5, 2, 2, (0, 1, 1, 1), (2, 2, 2, 2))


def losses_where_unreached(strategy, never):
    """The chips lost at each decision of Leduc that its own play reaches less often than that."""
    game, losses = strategy.game, []
    for r, boards in enumerate([[""], ["Ah", "Kh", "Qh"]]):
        for history in game.betting.histories(r):
            seat = game.betting.locate(history).seat
            for board in boards:
                for hand, played in strategy.ask_all(board, history).items():
                    reach = 1.0
                    for n, action in enumerate(history):
                        if action != "/" and (at := game.betting.locate(history[:n])).seat == seat:
                            earlier = strategy.ask(hand, board * at.round, history[:n])
                            reach *= list(earlier.values())["fcr".index(action)]
                    if reach < never:
                        values = hulhe.action_values(strategy, hand, board, history)
                        won = sum(played[action] * chips for action, chips in values.items())
                        losses.append(max(values.values()) - won)
    return np.array(losses)


@pytest.mark.parametrize("solver", ["highs", "glop"])
def test_the_lp_replies_best_where_its_own_play_never_leads(solver):
    strategy = hulhe.solve(game="leduc", lp_solver=solver)
    assert strategy.ask("As", "Ah", "cc/c")["raise"] == 1
    losses = losses_where_unreached(strategy, 1e-9)
    assert len(losses) > 30 and losses.max() < 1e-5
    assert hulhe.exploitability(strategy).chips < 1e-6


def test_those_replies_change_no_exploitability():
    game = hulhe.Game.load("leduc")
    strategy = hulhe.best_response("call-or-raise", game=game)
    policy = [strategy.round_probs(r) for r in range(2)]
    summed = bucket_game((strategy.buckets,) * 2, game.betting)
    before, unchanged = summed.best_responses(policy), policy[1].copy()
    summed.reply_where_unreached(policy)
    assert (policy[1] != unchanged).any()
    assert summed.best_responses(policy) == pytest.approx(before, abs=1e-12)


@pytest.mark.parametrize("method", ["dcfr", "cfr+", "cfr-br"])
def test_cfr_goes_on_learning_where_its_own_play_never_leads(method):
    strategy = hulhe.solve(game="leduc", method=method)
    assert strategy.ask("As", "Ah", "cc/c")["raise"] > 0.99
    losses = losses_where_unreached(strategy, 1e-6)
    assert len(losses) > 20 and losses.mean() < 0.05


@pytest.mark.parametrize("method", ["cfr-br", "pcs"])
def test_with_limps_a_dealer_who_never_limps_plays_limped_pots(method):
    rounds = [{}, *[{"cards": "ehs", "buckets": 8}] * 3]
    recipe = hulhe.Recipe(SMALL_HOLDEM, rounds, method=method, limps=0.1, iterations=1500)
    strategy = hulhe.solve(recipe)
    assert not any(played["call"] for played in strategy.ask_all().values())
    assert hulhe.ranges(strategy, "Th", "cc/").assumed == ("c",)
    assert strategy.ask("AsKs", "QsJsTs", "cc/cc/cc/c")["raise"] > 0.9
    bets = [played["raise"] for played in strategy.ask_all("Th", "cc/c").values()]
    assert 0.2 < np.mean(bets) < 0.95


def test_with_limps_one_iteration_gives_a_whole_strategy(tmp_path):
    game = make_game(3, 2, 2, (0, 2))
    hulhe.solve(hulhe.Recipe(game, method="pcs", limps=0.1), iterations=1).save(tmp_path / "a.h5")
    assert hulhe.exploitability(tmp_path / "a.h5").mbb > 0


def test_a_check_after_antes_is_not_a_limp():
    recipe = hulhe.Recipe("leduc", method="pcs", iterations=50)
    assert hulhe.solve(recipe.replace(limps=0.1)).digest == hulhe.solve(recipe).digest
