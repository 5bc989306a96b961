"""One way to play Leduc, written as each kind of player."""

import random
from functools import partial

import numpy as np

import hulhe
from hulhe.game.catalog import GAMES
from tests.helpers import erratic

one_decision = erratic(GAMES["leduc"])
searcher = hulhe.Resolver(hulhe.load("uniform", "leduc"), iterations=5)


def whole_board(board, hands, histories):
    return np.array([[one_decision(hand, board, at) for hand in hands] for at in histories])


def _with_an_option(hand, board, history, option):
    return option(hand, board, history)


part_applied = partial(_with_an_option, option=one_decision)


class Asks:
    def ask(self, hand, board, history):
        return one_decision(hand, board, history)


class AsksBoards:
    def ask_board(self, board, hands, histories):
        return whole_board(board, hands, histories)


class Inherits(Asks, hulhe.Policy):
    pass


class Acts:
    def act(self, view):
        return one_decision(view.hand, view.board, view.history)


class Draws:
    """Gives no probabilities: it draws from them itself."""

    def __init__(self, seed):
        self.rng = random.Random(seed)

    def act(self, view):
        weights = one_decision(view.hand, view.board, view.history)
        return self.rng.choices(["fold", "call", "raise"], weights)[0]


class Learns(Asks):
    seen = 0

    def observe(self, view):
        self.seen += 1

    def ask(self, hand, board, history):
        return {"raise" if self.seen and not history else "call": 1}
