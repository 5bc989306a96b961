from collections import defaultdict

import numpy as np
import pytest
from numba import njit
from scipy.stats import kstest

import hulhe
from hulhe.cards.notation import format_cards
from hulhe.cfr.mccfr import iteration_keys, node_numbers, uniform_draw
from hulhe.engine.game_tree.blocks import blocks_of
from hulhe.game.shuffling import shuffled_decks
from tests.helpers import make_game
from tests.naive.cards import result

GAME = make_game(4, 1, 1, (0, 1), (1, 2), blinds=(17, 7), raise_sizes=(13, 29))


def histories():
    listed = [""]
    for history in listed:
        *earlier, within = history.split("/")
        for action in GAME.betting.rounds[len(earlier)].actions(within):
            goes_on = not earlier and within and action == "c"
            listed.append(history + action + "/" if goes_on else history + action)
    return listed


@njit
def uniform(key, node):
    """The package's draw can only be called from compiled code."""
    return uniform_draw(key, node)


def draw(iteration, history):
    """The package's own random number, so that the twin samples the same actions."""
    node = node_numbers(blocks_of(GAME.betting))[history]
    return uniform(iteration_keys(0, np.array([iteration]))[0], node)


def test_the_draws_are_uniform_and_independent():
    keys = iteration_keys(0, np.arange(3000))
    draws = np.array([[uniform(key, node) for node in range(4)] for key in keys])
    assert kstest(draws.ravel(), "uniform").pvalue > 0.01
    neighbours = np.hstack([draws[1:], draws[:-1]])  # other nodes, and the iteration before
    assert np.abs(np.corrcoef(neighbours.T) - np.eye(8)).max() < 0.07


def naive_average(iterations):
    regret, average, nodes = defaultdict(float), defaultdict(float), histories()

    def traverse(t, seat, hands, board, history, paid):
        *earlier, within = history.split("/")
        actor = (GAME.first_seats[len(earlier)] + len(within)) % 2
        children = [node for node in nodes if node.removesuffix("/")[:-1] == history != node]
        if not children and within.endswith("f"):
            return paid[1 - seat] if actor == seat else -paid[seat]
        if not children:
            return paid[0] * result(GAME, (hands[seat],), (hands[1 - seat],), (board,))
        keys = [
            (hands[actor], board * len(earlier), history, child[len(history)]) for child in children
        ]
        positive = np.array([max(regret[key], 0) for key in keys])
        action_probs = (
            positive / positive.sum() if positive.any() else np.full(len(keys), 1 / len(keys))
        )

        def play(i):
            after, action = list(paid), keys[i][-1]
            if action != "f":
                after[actor] = max(paid) + GAME.raise_sizes[len(earlier)] * (action == "r")
            return traverse(t, seat, hands, board, children[i], after)

        if actor != seat:
            for key, chance in zip(keys, action_probs, strict=True):
                average[key] += (t + 1) * chance
            return play(np.searchsorted(action_probs.cumsum(), draw(t, history), "right"))
        values = np.array([play(i) for i in range(len(keys))])
        for key, value in zip(keys, values, strict=True):
            regret[key] += (t + 1) * (value - action_probs @ values)
        return action_probs @ values

    for t, order in enumerate(shuffled_decks(GAME, 0, np.arange(iterations))):
        cards = [format_cards([card]) for card in order]
        for seat in (0, 1):
            traverse(t, seat, cards[-2:], cards[0], "", list(GAME.blinds))
    return dict(average)


def test_the_kernel_matches_its_naive_twin():
    strategy, average = hulhe.solve(game=GAME, method="mccfr", iterations=60), naive_average(60)
    assert len(average) > 100
    for *question, action in average:
        total = sum(average.get((*question, other), 0) for other in "fcr")
        played = list(strategy.ask(*question).values())["fcr".index(action)]
        assert played == pytest.approx(average[*question, action] / total, abs=1e-4)
