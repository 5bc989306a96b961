"""Small bots that several tests use."""

import random
import time
import zlib

import numpy as np


class Dice:
    """Picks a legal action with its own seeded generator."""

    def __init__(self, seed):
        self.rng = random.Random(seed)

    def act(self, view):
        return self.rng.choice(view.legal)


class Slow(Dice):
    def act(self, view):
        time.sleep(0.001 * (view.number % 10 == 0))
        return super().act(view)


class Recorder:
    """Keeps all it is shown. Its play depends on all of that, and on nothing else."""

    learns = False

    def __init__(self):
        self.views = []

    def act(self, view):
        self.views.append(view)
        return view.legal[zlib.crc32(f"{view.hand}{view.history}".encode()) % len(view.legal)]

    def observe(self, view):
        self.views.append(view)


class Pairs:
    """Raises with a pair or an ace, and otherwise calls. It offers its probabilities."""

    def ask_board(self, board, hands, histories):
        likes = np.array([self.likes(hand, board) for hand in hands])
        action_probs = np.zeros((len(histories), len(hands), 3))
        for rows, history in zip(action_probs, histories, strict=True):
            rows[:, 2] = likes & ("r" not in history.split("/")[-1])
            rows[:, 1] = 1 - rows[:, 2]
        return action_probs

    def act(self, view):
        return self.ask_board(view.board, [view.hand], [view.history])[0, 0]

    @staticmethod
    def likes(hand, board):
        return "A" in hand or any((hand + board).count(rank) > 1 for rank in hand[::2])
