"""RLCard, and PettingZoo, which wraps it."""

import warnings

import numpy as np
import pettingzoo
import pyspiel
import pytest
import rlcard

import hulhe
from hulhe.adapters.rlcard_betting import rounds_of, translate
from hulhe.game.catalog import GAMES
from hulhe.game.dealing import replay
from tests.sample_bots import Pairs, Recorder

HOLDEM = GAMES["holdem"]


def random_action(legal, rng, folds):
    return rng.choice([action for action in legal if folds or action != 2])


def play_rlcard(bot, hands, folds=True, check=lambda state: None, reports=False):
    """Big blinds won in each hand, against random play."""
    env, rng = rlcard.make("limit-holdem", {"seed": 0}), np.random.default_rng(0)
    agent, won = hulhe.RLCardAgent(bot), []
    for _ in range(hands):
        state, player = env.reset()
        while not env.is_over():
            action = random_action(state["legal_actions"], rng, folds)
            if player == 0:
                action = agent.eval_step(state)[0]
                assert action in state["legal_actions"]
                check(state)
            state, player = env.step(action)
        if reports:
            agent.finish_hand(env, 0)
        won.append(env.get_payoffs()[0])
    return won


def play_pettingzoo(bot, hands, folds=True, check=lambda state: None, reports=False):
    env, rng = pettingzoo.make("aec", "classic/texas_holdem-v4"), np.random.default_rng(0)
    policy, won = hulhe.PettingZooPolicy(bot), []
    for hand in range(hands):
        env.reset(seed=None if hand else 0)
        for agent in env.agent_iter():
            observation, reward, over, _, _ = env.last()
            if over:
                won += [reward] * (agent == "player_0")
                if reports and agent == "player_0":
                    policy.finish_hand(env, agent)
                env.step(None)
                continue
            legal = np.flatnonzero(observation["action_mask"])
            action = random_action(legal, rng, folds)
            if agent == "player_0":
                action = policy(observation)
                assert action in legal
                check(env.unwrapped.env.get_state(0))
            env.step(action)
    return won


def play_openspiel(bot, hands, reports=False):
    game, rng = pyspiel.load_game(pyspiel.hulh_game_string("fcpa")), np.random.default_rng(0)
    ours, won = hulhe.openspiel_bot(bot, game), []
    for hand in range(hands):
        state = game.new_initial_state()
        while not state.is_terminal():
            is_ours = state.current_player() == hand % 2
            action = ours.step(state) if is_ours else rng.choice(state.legal_actions())
            state.apply_action_with_legality_check(action)
        if reports:
            ours.finish_hand(state, hand % 2)
        won.append(state.returns()[hand % 2] / 10)
    return won


def test_every_history_translates_to_a_decision_of_the_same_player_facing_the_same_bet():
    waiting, seen = [""], 0
    while waiting:
        actions = waiting.pop()
        rounds, history = rounds_of(actions), translate(actions)
        if len(rounds) > 4:
            continue
        waiting += [actions + one for one in "cr"[: 1 + (rounds[-1].count("r") < 4)]]
        if history is None:
            assert actions in ("rrrr", "crrrr")
            continue
        betting_state, seen = replay(HOLDEM, history)[-1], seen + 1
        assert betting_state.seat == 1 - len(actions) % 2 and betting_state.round == len(rounds) - 1
        assert ("fold" in betting_state.legal) == (not actions or rounds[-1].endswith("r"))
        assert [line.count("r") for line in history.split("/")[1:]] == [
            line.count("r") for line in rounds[1:]
        ]
    assert seen == 8 + 9 * (10 + 90 + 810)


@pytest.mark.parametrize("play", [play_rlcard, play_pettingzoo])
@pytest.mark.parametrize("folds", [True, False])
def test_a_bot_is_shown_the_real_cards_and_bets(play, folds):
    bot = Recorder()

    def check(state):
        raw, view = state["raw_obs"], bot.views[-1]
        hand, board = (
            [card[1] + card[0].lower() for card in raw[k]] for k in ("hand", "public_cards")
        )
        shown = [view.board[i : i + 2] for i in range(0, len(view.board), 2)]
        assert {view.hand[:2], view.hand[2:]} == set(hand)
        assert (set(shown[:3]), shown[3:]) == (set(board[:3]), board[3:])
        if raw["raise_nums"][0] < 4:
            assert (view.pot, view.paid[view.seat]) == (
                5 * sum(raw["all_chips"]),
                5 * raw["my_chips"],
            )

    play(bot, 300, folds, check)
    assert {view.round for view in bot.views} == {0, 1, 2, 3}


@pytest.mark.parametrize("play", [play_openspiel, play_rlcard, play_pettingzoo])
@pytest.mark.parametrize(
    ("bot", "hands"), [(Pairs, 400), pytest.param("blueprint", 10_000, marks=pytest.mark.slow)]
)
def test_a_bot_beats_random_play_with_no_illegal_action(play, bot, hands):
    won = play(bot, hands)
    assert np.mean(won) > 2 * np.std(won) / hands**0.5


def test_other_games_and_missed_turns_are_refused():
    state, _ = rlcard.make("leduc-holdem").reset()
    with pytest.raises(hulhe.HulheError, match="only RLCard's limit-holdem"):
        hulhe.RLCardAgent("uniform").step(state)
    flop = {"observation": np.arange(72) < 5, "action_mask": [0, 1, 1, 1]}
    with pytest.raises(hulhe.HulheError, match="does not follow"):
        hulhe.PettingZooPolicy("uniform")(flop)


@pytest.mark.parametrize("play", [play_openspiel, play_rlcard, play_pettingzoo])
def test_a_learner_is_shown_the_hands_that_are_reported_and_warns_if_none_is(play):
    seen = []

    class Learner(Pairs):
        def observe(self, view):
            seen.append(view)

    with pytest.warns(UserWarning, match="Learner learns .* Call .*finish_hand") as warned:
        play(Learner, 20)
    assert sum("learns" in str(warning.message) for warning in warned) == 1 and not seen
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*learns")
        won = play(Learner, 200, reports=True)
    assert len(seen) > 100 and {bool(view.shown) for view in seen} == {True, False}
    assert [view.winnings[view.seat] / 10 for view in seen] == [won[view.number] for view in seen]
    assert all(view.shown[view.seat] == view.hand for view in seen if view.shown)


@pytest.mark.parametrize("is_given_env", [True, False])
@pytest.mark.parametrize("share_asked", [1, 0.3])
def test_after_step_back_an_agent_is_shown_the_true_history_or_asks_for_env(
    is_given_env, share_asked
):
    env = rlcard.make("limit-holdem", {"seed": 0, "allow_step_back": True})
    bot, rng, shown, refused = Recorder(), np.random.default_rng(0), 0, 0
    agent = hulhe.RLCardAgent(bot, env=env if is_given_env else None)
    for _ in range(150):
        state, actions = env.reset()[0], ""
        for _ in range(12):
            history = None if env.is_over() else translate(actions)
            if history is not None and rng.random() < share_asked:
                try:
                    assert agent.step(state) in state["legal_actions"]
                except hulhe.HulheError as error:
                    assert "env=env" in str(error)
                    assert share_asked < 1 or len(env.action_recorder) > len(actions)
                    refused += 1
                else:
                    assert bot.views[-1].history == history
                    shown += 1
            if env.is_over() or (actions and rng.random() < 0.2):
                state, actions = env.step_back()[0], actions[:-1]
            else:
                action = random_action(state["legal_actions"], rng, rng.random() < 0.1)
                state, actions = env.step(action)[0], actions + "cr"[int(action == 1)]
    assert shown > 150 and bool(refused) != is_given_env
