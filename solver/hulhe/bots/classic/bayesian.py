"""Korb and Nicholson's Bayesian-network player. It learns its opponents, and plans bluffs."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from hulhe.bots.classic.base import Classic, board_in, offset, opponents
from hulhe.bots.classic.hand_classes import CLASSES, card_tables, classes_of
from hulhe.cards.deck import one_board
from hulhe.cards.notation import parse_cards
from hulhe.game.bot import View
from hulhe.game.rules import Game
from hulhe.opponents.contexts import DecisionContext, contexts_in
from hulhe.opponents.expert import likelihood
from hulhe.opponents.frequencies import USUAL
from hulhe.runtime.arrays import Array

#: An action table starts as if each of its rows had been seen so often.
_PRIOR_ACTIONS = 10
#: The action table knows a class by its place among those that the board allows, in fifths.
_PLACES = 5
_BLUFFS = 0.05
#: By round, the bets that it expects to pay in later rounds, in this round's.
_LATER_COST = (2.0, 2.0, 0.7, 0.0)
#: A raise needs this much more than an even chance, for each bet that it would make it.
_MARGIN = 0.06


@lru_cache(maxsize=256)
def _class(cards: str) -> int:
    return int(classes_of(one_board(parse_cards(cards)))[0])


def _first_counts() -> Array:
    """[round, whether owing, place, action] for a player who mostly bets the better hands."""
    strengths = (np.arange(_PLACES) + 0.5) / _PLACES
    rows = [[likelihood(strengths, usual, action) for action in range(3)] for usual in USUAL[:2]]
    action_probs = 0.7 * np.transpose(rows, (0, 2, 1)) + 0.3 * np.array(USUAL[:2])[:, None]
    return np.tile(_PRIOR_ACTIONS * action_probs, (4, 1, 1, 1))


def _card_nodes(view: View, round_: int) -> tuple[Array, Array, Array]:
    """By opposing class: its probability, the chance of beating it, and its place."""
    board, (opposing, wins) = board_in(view, round_), card_tables()
    at = (round_, _class(board), _class(board + view.hand))
    below = opposing[at].cumsum() - opposing[at] / 2
    return opposing[at], wins[at], np.minimum(_PLACES * below, _PLACES - 1).astype(int)


class Bayesian(Classic):
    """Each round's evidence is that round's actions, and an opponent's last action before it."""

    def __init__(self, game: Game, seed: int) -> None:
        super().__init__(game, seed)
        self._counts = [_first_counts() for _ in range(game.seats)]
        self._bluffing = False

    def observe(self, view: View) -> None:
        """Count actions under the class shown, or else under the classes that they suggest."""
        self._bluffing, contexts = False, contexts_in(view.game, view.history)
        for round_, seat in {
            (context.round, context.seat) for context in contexts if context.seat != view.seat
        }:
            own = [
                context for context in contexts if (context.round, context.seat) == (round_, seat)
            ]
            belief, _, places = _card_nodes(view, round_)
            counts = self._counts[offset(view, seat)]
            belief = _updated(belief, places, counts, own)
            if view.shown and view.shown[seat]:
                belief = np.eye(CLASSES)[_class(board_in(view, round_) + view.shown[seat])]
            for context in own:
                counts[round_, min(context.owed, 1), :, context.choice] += np.bincount(
                    places, belief, _PLACES
                )

    def choose(self, view: View, contexts: Sequence[DecisionContext]) -> str:
        now, chance = contexts[-1], 1.0
        prior, wins, places = _card_nodes(view, now.round)
        for seat in opponents(view):
            own = [context for context in contexts if context.seat == seat]
            earlier = [context for context in own if context.round < now.round][-1:]
            evidence = earlier + [context for context in own if context.round == now.round]
            chance *= _updated(prior, places, self._counts[offset(view, seat)], evidence) @ wins
        if now.round and not (now.owed or self._bluffing) and now.active == 2:
            self._bluffing = self.rng.random() < _BLUFFS
        if self._bluffing:
            chance = 1 - (1 - chance) / 2
        if chance * now.active > 1 + 2 * _MARGIN * (now.level + 1):
            return "raise"
        later = _LATER_COST[now.round]
        final_pot = now.pot + now.to_call + now.active * later
        return "call" if chance * final_pot >= now.to_call + later else "fold"


def _updated(
    prior: Array, places: Array, counts: Array, evidence: Sequence[DecisionContext]
) -> Array:
    """Bayes' rule, over the opposing classes."""
    belief = prior
    for context in evidence:
        seen = counts[context.round, min(context.owed, 1)]
        belief = belief * (seen[:, context.choice] / seen.sum(axis=1))[places]
    return np.asarray(belief / belief.sum())
