from collections import defaultdict

import numpy as np
import pytest

import hulhe
from hulhe.cards.notation import format_cards
from hulhe.game.shuffling import shuffled_decks
from tests.helpers import make_game
from tests.naive.cards import result

GAME = make_game(4, 1, 1, (0, 1), (1, 2), blinds=(17, 7), raise_sizes=(13, 29))


def histories():
    """In the order in which the kernel numbers its nodes, for the random draws."""
    found = [""]
    for history in found:
        *earlier, within = history.split("/")
        for action in GAME.betting.rounds[len(earlier)].actions(within):
            goes_on = not earlier and within and action == "c"
            found.append(history + action + "/" * bool(goes_on))
    return found


def draw(iteration, node):
    mixed = (iteration * 0xD1342543DE82EF95 + node * 0x9E3779B97F4A7C15) % 2**64
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ mixed >> shift) * factor % 2**64
    return ((mixed ^ mixed >> 31) >> 11) / 2**53


def naive_average(iterations):
    regret, average, nodes = defaultdict(float), defaultdict(float), histories()

    def traverse(t, seat, hands, board, history, paid):
        *earlier, within = history.split("/")
        actor = (GAME.first_seats[len(earlier)] + len(within)) % 2
        children = [one for one in nodes if one.removesuffix("/")[:-1] == history != one]
        if not children and within.endswith("f"):
            return paid[1 - seat] if actor == seat else -paid[seat]
        if not children:
            return paid[0] * result(GAME, (hands[seat],), (hands[1 - seat],), (board,))
        keys = [
            (hands[actor], board * len(earlier), history, one[len(history)]) for one in children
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
            return play(
                np.searchsorted(action_probs.cumsum(), draw(t, nodes.index(history)), "right")
            )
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
        total = sum(average.get((*question, one), 0) for one in "fcr")
        found = list(strategy.ask(*question).values())["fcr".index(action)]
        assert found == pytest.approx(average[*question, action] / total, abs=1e-4)
