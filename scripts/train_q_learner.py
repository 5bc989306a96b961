"""Trains the q-learner's two networks against the simple bots, in a few minutes.

    .venv/bin/python scripts/train_q_learner.py solver/hulhe/bots/classic/q_learner.npz

First the strength network learns from logged matches. Then each stage plays with less exploration
than the last, and moves Q(s, a) towards reward + max Q(s', a') on all the decisions so far.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPRegressor

import hulhe
from hulhe.bots.classic.q_learner import QLearner, Weights, action_values, best_action
from hulhe.game.betting import ACTION_NAMES
from hulhe.opponents.network import Network

OPPONENTS = (
    *("random", "loose-passive", "loose-aggressive", "tight-passive", "tight-aggressive"),
    *("professional", "loki-plain"),
)
EXPLORATION = (1.0, 0.5, 0.3, 0.2, 0.1)
SWEEPS = 12
HANDS_AN_OPPONENT = 500


class Explorer(QLearner):
    """Adds to `steps` each decision's state, choice, legal actions and reward, and if it ended."""

    def __init__(self, game, seed, weights, exploration, steps):
        super().__init__(game, seed, weights)
        self.exploration, self.steps, self.hand = exploration, steps, []

    def choose(self, view, contexts):
        state = self.state(view, contexts)
        if self.rng.random() < self.exploration:  # a fold's value is known, so it is never tried
            action = self.rng.choice([name for name in view.legal if name != "fold"])
        else:
            action = best_action(view, action_values(self.weights.q, state))
        legal = [name in view.legal for name in ACTION_NAMES]
        self.hand.append((state, ACTION_NAMES.index(action), legal, view.paid[view.seat]))
        return str(action)

    def observe(self, view):
        super().observe(view)
        for i, (state, choice, legal, paid) in enumerate(self.hand, 1):
            ended = i == len(self.hand)
            chips = paid + (view.winnings[view.seat] if ended else -self.hand[i][-1])
            self.steps.append((state, choice, legal, chips / view.game.big_blind, ended))
        self.hand = []


def strength_network():
    with tempfile.TemporaryDirectory() as folder:
        for name in OPPONENTS:
            hulhe.match(name, "pot-odds", hands=300, threads=1, log=Path(folder, f"{name}.log"))
        return hulhe.model(folder, test=0.05, threads=1).strength_network


def sweep(learner, steps):
    """Fitted Q-iteration. Returns the network that it leaves."""
    states, choices, legal, rewards, ended = map(np.array, zip(*steps, strict=True))
    inputs, played = np.column_stack([states, choices == 2]), choices > 0
    centre, scale = learner.scaling = getattr(
        learner, "scaling", (inputs.mean(axis=0), np.maximum(inputs.std(axis=0), 0.1))
    )
    for _ in range(SWEEPS):
        later = 0
        if hasattr(learner, "coefs_"):
            values = action_values(Network.from_sklearn(learner, centre, scale), states)
            later = np.roll(np.where(legal, values, -np.inf).max(axis=1), -1) * ~ended
        learner.partial_fit(((inputs - centre) / scale)[played], (rewards + later)[played])
    return Network.from_sklearn(learner, centre, scale)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("output", type=Path)
    parser.add_argument("--hands", type=int, default=70_000, help="in all")
    options = parser.parse_args()
    repeats = max(1, options.hands // (HANDS_AN_OPPONENT * len(OPPONENTS) * len(EXPLORATION)))
    weights, steps = Weights(Network([]), strength_network()), []
    learner = MLPRegressor(
        hidden_layer_sizes=(32, 32), activation="tanh", batch_size=512, alpha=0.01, random_state=0
    )
    for stage, exploration in enumerate(EXPLORATION):
        bot, won = partial(Explorer, weights=weights, exploration=exploration, steps=steps), []
        for i, name in enumerate(OPPONENTS):
            rules = {"hands": HANDS_AN_OPPONENT, "repeats": repeats, "seed": 100 * stage + i + 1}
            won.append(hulhe.match(bot, name, estimator="raw", threads=1, **rules).players[0].mbb)
        print(f"Exploring {exploration:.0%}, it won", *(f"{one:.0f}" for one in won), flush=True)
        weights = weights._replace(q=sweep(learner, steps))
    weights.save(options.output)


if __name__ == "__main__":
    main()
