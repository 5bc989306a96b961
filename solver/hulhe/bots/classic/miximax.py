"""Miximax and miximix (Davidson 2002): searching the betting tree under a model of the opponent.

Our own hand is known by its strength, in `_CELLS` cells, and a chance node moves it between them.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from hulhe.bots.classic.base import Classic
from hulhe.bots.classic.tree_model import TreeModel
from hulhe.cards.ranking import strengths
from hulhe.game.betting import ACTION_NAMES, ACTIONS
from hulhe.game.bot import View
from hulhe.game.rules import Game
from hulhe.opponents.board_strength import (
    DECK,
    board_strength,
    hand_number,
    random_boards,
    sampled_shares,
)
from hulhe.opponents.contexts import DecisionContext
from hulhe.opponents.network import softmax
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError

_CELLS = 20
_BOARDS = 400
#: The later rounds' values do not depend on our cards, and are worked out again this often.
_HANDS_A_SEARCH = 25
#: Miximix's softmax temperature, in small bets.
_TEMPERATURE = 0.1


def _cell(strength: Array) -> Array:
    return np.asarray(np.minimum(strength * _CELLS, _CELLS - 1), int)


@cache
def _moves() -> list[Array]:
    """Where each starting hand goes on the flop, and each cell on the turn and the river."""
    shown = [strengths(DECK, random_boards(_BOARDS)[:, :size]) for size in (3, 4, 5)]
    starts = np.unique(board_strength("").now, return_inverse=True)[1]
    cells = [np.tile(starts, (_BOARDS, 1)), *(_cell(sampled_shares(ranks)) for ranks in shown)]
    transitions = []
    for before, after, ranks in zip(cells, cells[1:], shown, strict=False):
        counts = np.full((max(before.max() + 1, _CELLS), _CELLS), 1e-9)
        np.add.at(counts, (before[ranks >= 0], after[ranks >= 0]), 1)
        transitions.append(counts / counts.sum(axis=1, keepdims=True))
    return [transitions[0][starts], *transitions[1:]]


def _next_cells(view: View) -> Array:
    """The probability of each cell in the next round; on the river, the cell that we are in."""
    board, hand = board_strength(view.board), hand_number(view.hand)
    if view.round == 0:
        return np.asarray(_moves()[0][hand])
    ahead = board.strength[[hand]]
    if board.draws:
        later = board.after_next_card[board.after_next_card[:, hand] >= 0]
        own, blocked = later[:, hand, None], (later < 0).sum(axis=1)
        beaten = ((own > later).sum(axis=1) + (own >= later).sum(axis=1)) / 2
        ahead = (beaten - blocked) / (later.shape[1] - blocked)
    return np.bincount(_cell(ahead), minlength=_CELLS) / len(ahead)


class Miximax(Classic):
    """Takes the best action at its own nodes. It plays heads-up only."""

    def __init__(self, game: Game, seed: int) -> None:
        super().__init__(game, seed)
        if game.seats != 2:
            raise HulheError(f"This bot plays heads-up only, not at {game.seats} seats.")
        self._betting, self._model, self._hands = game.betting, TreeModel(game.betting), 0
        self._stakes = [np.array(game.betting.stakes(r))[:, None] for r in range(game.rounds)]
        self._small_bet = game.raise_sizes[0] or 1
        #: By seat and round, the [entry, continuation, cell] values that follow that round.
        self._onward: dict[int, list[Array]] = {}

    def observe(self, view: View) -> None:
        opponent, self._hands = 1 - view.seat, self._hands + 1
        shown = (
            board_strength(view.board).strength[hand_number(view.shown[opponent])]
            if view.shown
            else None
        )
        self._model.add(view.history, opponent, shown)
        if self._hands % _HANDS_A_SEARCH == 0:
            self._onward.clear()

    def choose(self, view: View, contexts: Sequence[DecisionContext]) -> str:
        if view.seat not in self._onward:
            self._onward[view.seat] = self._search(view.seat)
        at = self._betting.locate(view.history)
        entry, within = slice(at.entry, at.entry + 1), view.history.rpartition("/")[2]
        onward = self._onward[view.seat][at.round][entry] @ _next_cells(view)[:, None]
        actions = self._betting.rounds[at.round].actions(within)
        values = [self._value(view.seat, at.round, entry, within + a, onward) for a in actions]
        chosen = self.rng.choice(len(actions), p=self.mix(np.array(values)).ravel())
        return ACTION_NAMES[ACTIONS.index(actions[chosen])]

    def mix(self, values: Array) -> Array:
        """Our probabilities at a node, from [action, ...] values."""
        best = values == values.max(axis=0)
        return np.asarray(best / best.sum(axis=0))

    def _search(self, seat: int) -> list[Array]:
        wins, rules = self._model.win_probs(1 - seat, _CELLS), self._betting.rounds[-1]
        stakes = self._stakes[-1] + [max(rules.paid(end)) for end in rules.continuations]
        by_round = [stakes[..., None] * (2 * wins - 1)]
        for r in (3, 2, 1):
            onward = by_round[0] if r == 3 else by_round[0] @ _moves()[r].T
            entering = self._value(seat, r, slice(None), "", onward)
            by_round.insert(0, entering.reshape(len(self._stakes[r - 1]), -1, _CELLS))
        return by_round

    def _value(self, seat: int, r: int, entries: slice, within: str, onward: Array) -> Array:
        """Net chips by [entry, cell], after some betting within a round."""
        rules = self._betting.rounds[r]
        if within.endswith("f"):
            loser = rules.actor(within[:-1])
            lost = self._stakes[r][entries] + rules.paid(within)[loser]
            return np.broadcast_to(-lost if loser == seat else lost, onward[:, 0].shape)
        if not (actions := rules.actions(within)):
            return onward[:, rules.continuations.index(within)]
        values = np.array([self._value(seat, r, entries, within + a, onward) for a in actions])
        if rules.actor(within) == seat:
            return np.asarray((self.mix(values) * values).sum(axis=0))
        return np.asarray(
            (self._model.action_probs(r, entries, within)[..., None] * values).sum(axis=0)
        )


class Miximix(Miximax):
    """Mixes its actions by a softmax of their values, and so keeps exploring."""

    def mix(self, values: Array) -> Array:
        return np.moveaxis(
            softmax(np.moveaxis(values, 0, -1) / (_TEMPERATURE * self._small_bet)), -1, 0
        )
