import copy
import pickle

import numpy as np
import pettingzoo
import pyspiel
import pytest
import rlcard
from open_spiel.python import policy
from open_spiel.python.algorithms import evaluate_bots, exploitability

import hulhe
from hulhe.game.acpc import format_definition
from tests.helpers import erratic, make_game
from tests.sample_bots import Recorder


def load(name):
    if name in ("kuhn", "leduc"):
        return hulhe.load("uniform", name).game, pyspiel.load_game(f"{name}_poker")
    game = make_game(3, 2, 1, (0, 1))
    loader = pyspiel.universal_poker.load_universal_poker_from_acpc_gamedef
    return game, loader(format_definition(game))


@pytest.mark.parametrize("name", ["kuhn", "leduc", "universal"])
def test_openspiel_finds_our_exploitability_and_we_find_its(name):
    game, theirs = load(name)
    for strategy in (hulhe.solve(game=game, iterations=30), hulhe.tabulate(erratic(game), game)):
        measured = exploitability.exploitability(theirs, hulhe.openspiel_policy(strategy, theirs))
        assert measured == pytest.approx(hulhe.exploitability(strategy).chips, abs=1e-5)
    table = policy.TabularPolicy(theirs)
    weights = table.legal_actions_mask * np.random.default_rng(0).random(
        table.legal_actions_mask.shape
    )
    table.action_probability_array[:] = weights / weights.sum(axis=1, keepdims=True)
    ours = hulhe.exploitability(hulhe.from_openspiel(table)).chips
    assert ours == pytest.approx(exploitability.exploitability(theirs, table), abs=1e-5)


def test_a_bot_sees_its_own_cards_and_the_board_in_order():
    theirs, bot = pyspiel.load_game(pyspiel.hulh_game_string("fcpa")), Recorder()
    ours, rng = hulhe.openspiel_bot(bot, theirs), np.random.default_rng(0)
    for hand in range(100):
        state = theirs.new_initial_state()
        while not state.is_terminal():
            if state.current_player() != hand % 2:
                legal = state.legal_actions()
                state.apply_action(rng.choice(legal if state.is_chance_node() else legal[-2:]))
                continue
            action, view = ours.step(state), bot.views[-1]
            dealt = [step.action for step in state.full_history() if step.player < 0]
            assert (
                f"[Sequences: {view.history.replace('/', '|')}]" in state.information_state_string()
            )
            own = state.information_state_string().split("[Private: ")[1][:4]
            assert {own[:2], own[2:]} == {view.hand[:2], view.hand[2:]}
            assert view.board == "".join("23456789TJQKA"[c // 4] + "cdhs"[c % 4] for c in dealt[4:])
            state.apply_action_with_legality_check(action)
    assert {view.round for view in bot.views} == {0, 1, 2, 3}


def test_openspiels_own_loop_runs_our_bots():
    theirs = pyspiel.load_game("leduc_poker")
    bots = [hulhe.openspiel_bot(name, theirs) for name in ("always-raise", "always-fold")]
    rng = np.random.default_rng(0)
    assert evaluate_bots.evaluate_bots(theirs.new_initial_state(), bots, rng) == [1, -1]


@pytest.mark.parametrize("name", ["tic_tac_toe", "leduc_poker(players=3)", "universal_poker"])
def test_other_games_are_refused(name):
    with pytest.raises(hulhe.HulheError, match=r"cannot play|no-limit"):
        hulhe.openspiel_bot("uniform", pyspiel.load_game(name))


@pytest.mark.parametrize("name", ["kuhn", "leduc", "universal"])
def test_a_policy_survives_pickling_and_serves_the_algorithms_in_cpp(name):
    game, theirs = load(name)
    strategy = hulhe.tabulate(erratic(game), game)
    ours = copy.deepcopy(pickle.loads(pickle.dumps(hulhe.openspiel_policy(strategy, theirs))))
    chips = pytest.approx(hulhe.exploitability(strategy).chips, abs=1e-5)
    assert pyspiel.exploitability(ours.game, ours) == chips
    assert pyspiel.nash_conv(theirs, ours, True) / 2 == chips
    value = pyspiel.expected_returns(theirs.new_initial_state(), ours, -1, True)[0]
    assert value == pytest.approx(hulhe.value(strategy, strategy).chips_by_seat[0], abs=1e-5)


@pytest.mark.parametrize("in_cpp", [True, False])
def test_openspiels_own_loops_show_a_bot_each_finished_hand_once(in_cpp):
    theirs, bot, won = pyspiel.load_game("leduc_poker"), Recorder(), []
    bots = [hulhe.openspiel_bot(player, theirs) for player in ("uniform", bot)]
    for hand in range(50):
        state = theirs.new_initial_state()
        if in_cpp:
            won.append(pyspiel.evaluate_bots(state, bots, hand))
        else:
            won.append(evaluate_bots.evaluate_bots(state, bots, np.random.default_rng(hand)))
        bots[1].finish_hand(state, 1)
    seen = [(view.number, view.seat, [*view.winnings]) for view in bot.views if view.winnings]
    assert seen == [(hand, 1, chips) for hand, chips in enumerate(won)]


def test_a_resolver_is_a_policy_with_the_exploitability_that_we_measure():
    resolver = hulhe.Resolver(hulhe.load("uniform", "leduc"), iterations=20)
    theirs = pyspiel.load_game("leduc_poker")
    offered = pickle.loads(pickle.dumps(hulhe.openspiel_policy(resolver, theirs)))
    ours = hulhe.exploitability(resolver).chips
    assert pyspiel.exploitability(theirs, offered) == pytest.approx(ours, abs=1e-4)
    with pytest.raises(hulhe.HulheError, match="plays leduc, whose rules are not"):
        hulhe.openspiel_policy(resolver, pyspiel.load_game("kuhn_poker"))


@pytest.mark.parametrize("player", ["search-turn", "loaded"])
def test_every_adapter_takes_a_search_player(player):
    player = hulhe.load("search-turn") if player == "loaded" else player
    theirs = pyspiel.load_game(pyspiel.hulh_game_string("fcpa"))
    state = theirs.new_initial_state()
    for card in (0, 21, 50, 51):  # the dealer holds aces
        state.apply_action(card)
    action_probs = hulhe.openspiel_policy(player, theirs).action_probabilities(state)
    assert action_probs[2] == hulhe.load("blueprint").ask("AhAs")["raise"] > 0.9
    assert hulhe.openspiel_bot(player, theirs).step(state) == 2

    env = rlcard.make("limit-holdem", config={"seed": 0})
    observation, _ = env.reset()
    assert hulhe.RLCardAgent(player).step(observation) in observation["legal_actions"]

    env = pettingzoo.make("aec", "classic/texas_holdem-v4")
    env.reset(seed=0)
    observation = env.last()[0]
    assert observation["action_mask"][hulhe.PettingZooPolicy(player)(observation)]


@pytest.mark.parametrize(
    "parameter", ["potSize=80", "boardCards=2c7d9hJsKc", "handReaches=" + "0.5 " * 2651 + "1"],
    ids=lambda parameter: parameter[:7],
)  # fmt: skip
def test_a_game_that_starts_in_the_middle_of_a_hand_is_refused_by_name(parameter):
    rules = pyspiel.hulh_game_string("fcpa")
    theirs, name = pyspiel.load_game(f"{rules[:-1]},{parameter})"), parameter.partition("=")[0]
    for adapter in (hulhe.openspiel_bot, hulhe.openspiel_policy):
        with pytest.raises(hulhe.HulheError, match=f"with {name},"):
            adapter("uniform", theirs)


def test_a_state_of_another_game_is_refused():
    rules = pyspiel.hulh_game_string("fcpa")
    bot = hulhe.openspiel_bot("uniform", pyspiel.load_game(rules))
    for other, told in ((f"{rules[:-1]},potSize=80)", "potSize"), ("leduc_poker", "not from")):
        state = pyspiel.load_game(other).new_initial_state()
        while state.is_chance_node():
            state.apply_action(state.legal_actions()[0])
        with pytest.raises(hulhe.HulheError, match=told):
            bot.step(state)
