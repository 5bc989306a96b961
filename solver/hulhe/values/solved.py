"""What actions are worth in the spot that a searching player has solved."""

import threading
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hulhe.cards.deck import one_board
from hulhe.cards.symmetry import boards_of, canonical
from hulhe.game.betting import ACTIONS, Place
from hulhe.game.round_walk import best_actions
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.search.resolver import Resolver
from hulhe.spots.decision import Decision
from hulhe.strategy.ranges import LEAST_SHARE, Reached, actions_before, ranges_at

#: A hand with less than this share of the likeliest hand's reach has next to no stored play.
_LEAST_REACH = 1e-5
#: A pass over a tree works in arrays that the tree owns.
_PASSING = threading.Lock()


class SolvedDecision:
    """A decision in a search's spot. Both seats enter with the ranges that it was solved for.

    Arrays run over the deck's hands. The tree holds the board with its suits renamed.
    """

    def __init__(self, player: Resolver, cards: Sequence[int], place: Place) -> None:
        game, round_ = player.game, player.first_solved_round
        deck, size = game.deck(player.suit_symmetric), game.board_size(round_)
        ways = game.betting.entry_count(place.round) // game.betting.entry_count(round_)
        start = Place(round_, place.entry // ways, 0, game.betting.rounds[round_].first_seat)
        key, (permutation,) = canonical(deck, one_board(cards[:size]), game.deals(round_))
        self._tree, entering = player.plain_spot(boards_of(key, size)[0], start.entry)
        self._cards, self._renamed = deck.card_maps[permutation, cards], deck.hand_maps[permutation]
        ranges, assumed = entering[:, self._renamed], ranges_at(player, cards[:size], start).assumed
        for history, at, action in actions_before(game.betting, place):
            if at.round >= round_:
                decision, held, live = self._locate(at)
                before = ranges[at.seat] * live
                after = before * decision.action_probs[held, action]
                if after.sum() < LEAST_SHARE * before.sum():
                    assumed += (history,)
                else:
                    ranges[at.seat] = after
        self._place, (self._decision, self._held, self._live) = place, self._locate(place)
        self.reached = Reached(ranges * self._live, assumed)
        #: [hand, action] the play of the solve
        self.action_probs: Array = self._decision.action_probs[self._held]

    def advice(self, values: Array) -> Array:
        """That play, but the best by `values` for a hand that the solve does not bring here."""
        own = self.reached.ranges[self._place.seat, :, None]
        return np.where(own > _LEAST_REACH * own.max(), self.action_probs, best_actions(values))

    def values(self, reach: Array) -> Array:
        """[hand, action] counterfactual values against some reach. An illegal action is NaN.

        The hand's later play is a best reply. A solve says little of how to go on after an action
        that a hand never takes, and those are the actions that a review must price.
        """
        decision, held, live = self._decision, self._held, self._live
        decision.reach[1 - self._place.seat, held[live]] = reach[live]
        decision.compatible_reach.fill(1)
        with _PASSING, Workers(1) as workers:
            values = decision.action_evs(True, workers)[held]
            self._tree.finish()
        rules = self._tree.boards.game.betting.rounds[self._place.round]
        legal = rules.actions(rules.decisions[self._place.decision])
        return np.where([action in legal for action in ACTIONS], values, np.nan)

    def _locate(self, place: Place) -> tuple[Decision, Array, Array]:
        """A decision with no ranges, each hand's place there, and whether the board leaves it."""
        tree, boards = self._tree, self._tree.boards
        depth, cards = (
            place.round - boards.round,
            self._cards[: boards.game.board_size(place.round)],
        )
        located = boards.find(depth, cards.tolist())
        assert located
        within = replace(place, round=depth, entry=place.entry % tree.betting.entry_count(depth))
        decision = Decision(tree, np.zeros((2, 0)), within, located[0])
        held = located[1][boards.place_of[self._renamed]]
        return decision, held, boards.deck.live(cards)[self._renamed]
