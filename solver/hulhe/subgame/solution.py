"""A solved spot, and what it says about each decision in it."""

from math import prod
from typing import Any

import numpy as np

from hulhe.cards.deck import one_board
from hulhe.cards.notation import format_cards
from hulhe.cards.symmetry import canonical
from hulhe.engine.game_tree.blocks import pay_at
from hulhe.engine.spot.tree import SpotTree
from hulhe.game.betting import ACTION_NAMES, ACTIONS, Place
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.strategy.query import cards_in, read_hand
from hulhe.subgame.spot import Spot

#: A hand that can meet less than this share of the opponent's range has no EV: float32 is spent.
_LEAST_MET = 1e-5


def board_index(tree: SpotTree, depth: int, cards: list[int]) -> int | None:
    """Which of a depth's boards some cards are. Order matters only between deals."""
    game, boards = tree.game, tree.boards[depth]
    if len(cards) != boards.shape[1]:
        return None
    deals = (game.board_size(tree.round), *game.deals(tree.round + depth)[tree.round + 1 :])
    keys = canonical(game.deck(symmetric=False), np.vstack([one_board(cards), boards]), deals)[0]
    same = keys[1:] == keys[0]
    return int(same.argmax()) if same.any() else None


def play_of(tree: SpotTree, place: Place, board: int, hand: int) -> dict[str, float]:
    """The probabilities by name of one of the deck's hands, at a place in the tree's betting."""
    decision = tree.betting.rounds[place.round].decisions[place.decision]
    node = board * tree.betting.entry_count(place.round) + place.entry
    action_probs = tree.action_probs(place.round, node, decision)[np.searchsorted(tree.hands, hand)]
    return dict(zip(ACTION_NAMES, action_probs.tolist(), strict=True))


class Solution:
    """What `hulhe.resolve` found. Its public parts are the attributes below, `ask` and `decision`.

    Questions are about the decision that `resolve` was given, unless they name a later one.
    """

    pot: float
    value_chips: float  #: seat 0's net winnings from the spot, half the pot being its own
    exploitability_chips: float  #: the mean of what each seat gains by a best response
    iterations: int
    solve_seconds: float

    def __init__(self, spot: Spot, tree: SpotTree, ranges: Array, history: str) -> None:
        self._spot, self._tree, self._ranges, self._history = spot, tree, ranges, history
        self.pot = spot.pot

    def ask(
        self, hand: str, board: str | None = None, history: str | None = None
    ) -> dict[str, float]:
        """The probabilities of `fold`, `call` and `raise` for a hand in the actor's range."""
        place, index = self._find(board, history)
        tree = self._tree
        held = read_hand(tree.game, hand, tree.boards[place.round][index].tolist())
        if not self._spot.ranges[place.seat, held]:
            raise HulheError(f"{hand} is not in the range of seat {place.seat}, who is to act.")
        return play_of(tree, place, index, held)

    def decision(self, board: str | None = None, history: str | None = None) -> dict[str, Any]:
        """The seat to act, and each of its hands' weight, equity, EV and actions, as plain values.

        An EV is net chips for the whole hand. It is None if no opponent hand gets there.
        """
        place, index = self._find(board, history)
        tree, depth, seat = self._tree, place.round, place.seat
        rules = tree.betting.rounds[depth]
        decision = rules.decisions[place.decision]
        reach = self._reach(place, index)
        if depth < tree.depths[-1]:  # only later rounds' values need a pass
            with Workers() as workers:
                tree.values(seat, self._ranges[1 - seat], False, workers)
        by_action = self._action_values(place, index, decision, reach[1 - seat])
        node = index * tree.betting.entry_count(depth) + place.entry
        action_probs, opponent = tree.action_probs(depth, node, decision), reach[1 - seat]
        met = tree.against(depth, index, opponent)[0]
        known = met > _LEAST_MET * opponent.sum()
        met = np.where(known, met, np.nan)
        equity = (0.5 + 0.5 * self._lead(depth, index, opponent) / met).clip(0, 1)
        evs = by_action / met[:, None]
        live = tree.game.deck().live(tree.boards[depth][index])[tree.hands]
        legal = [ACTIONS.index(action) for action in rules.actions(decision)]
        hands = {
            tree.game.deck().hand_name(tree.hands[h]): {
                "weight": float(reach[seat, h]),
                "equity": _number(equity[h]),
                "ev_chips": _number(action_probs[h] @ evs[h]),
                "strategy": dict(zip(ACTION_NAMES, action_probs[h].tolist(), strict=True)),
                "action_ev_chips": {ACTION_NAMES[a]: _number(evs[h, a]) for a in legal},
            }
            for h in np.flatnonzero(live & (self._ranges[seat] > 0))[::-1]
        }
        often = reach[seat] * np.nan_to_num(met)
        overall = (often @ action_probs / often.sum()).tolist() if often.any() else None
        frequencies = overall and dict(zip(ACTION_NAMES, overall, strict=True))
        return {"seat": seat, "frequencies": frequencies, "hands": hands}

    def _find(self, board: str | None, history: str | None) -> tuple[Place, int]:
        spot = self._spot
        history = self._history if history is None else history
        place = spot.locate(history)
        cards = spot.board.tolist() if board is None else cards_in(spot.game, board)
        if (index := board_index(self._tree, place.round, cards)) is None:
            raise HulheError(
                f"The history {history!r} needs a board of "
                f"{spot.game.board_size(spot.round + place.round)} cards that starts with "
                f"{format_cards(spot.board)}, not {format_cards(cards)!r}."
            )
        return place, index

    def _reach(self, place: Place, board: int) -> Array:
        """[seat, hand] weights of the ranges that arrive at a decision."""
        tree, betting, depth = self._tree, self._tree.betting, place.round
        reach = self._ranges * tree.game.deck().live(tree.boards[depth][board])[tree.hands]
        lines = betting.histories(depth)[
            place.entry * len(betting.rounds[depth].decisions) + place.decision
        ].split("/")
        for d, (rules, line) in enumerate(zip(betting.rounds, lines, strict=False)):
            earlier = board * len(tree.boards[d]) // len(tree.boards[depth])
            entry = place.entry * betting.entry_count(d) // betting.entry_count(depth)
            for n, action in enumerate(line):
                action_probs = tree.action_probs(
                    d, earlier * betting.entry_count(d) + entry, line[:n]
                )
                reach[rules.actor(line[:n])] *= action_probs[:, ACTIONS.index(action)]
        return reach

    def _action_values(self, place: Place, board: int, decision: str, opponent: Array) -> Array:
        """[hand, action] counterfactual values, with later rounds' from the last pass."""
        tree, depth = self._tree, place.round
        rules = tree.betting.rounds[depth]
        node = board * tree.betting.entry_count(depth) + place.entry
        stake = np.array(tree.stake + tree.betting.stakes(depth)[place.entry])

        def after(history: str, reach: Array) -> Array:
            if history in rules.continuations and depth < tree.depths[-1]:
                way = rules.continuations.index(history)
                return tree.stem_values(depth + 1, node * len(rules.continuations) + way)
            if history in rules.ends:
                met, lead = tree.against(depth, board, reach)
                chips = float(pay_at(rules, history, place.seat, stake))
                return chips * (met if history.endswith("f") else lead)
            action_probs = tree.action_probs(depth, node, history)
            if rules.actor(history) == place.seat:
                return np.asarray((action_probs * by_action(history, reach)).sum(axis=1))
            onward = [
                (a, reach * action_probs[:, ACTIONS.index(a)]) for a in rules.actions(history)
            ]
            return np.asarray(sum(after(history + action, part) for action, part in onward))

        def by_action(history: str, reach: Array) -> Array:
            legal = rules.actions(history)
            found = [after(history + a, reach) if a in legal else 0 * reach for a in ACTIONS]
            return np.transpose(found)

        return by_action(decision, opponent)

    def _lead(self, depth: int, board: int, opponent: Array) -> Array:
        """[hand] opponent reach beaten less that lost to, averaged over the cards to come."""
        tree, last = self._tree, self._tree.depths[-1]
        count = len(tree.boards[last]) // len(tree.boards[depth])
        leads = [tree.against(last, board * count + i, opponent)[1] for i in range(count)]
        ways = prod(map(tree.game.ways_to_deal, range(tree.round + depth + 1, tree.game.rounds)))
        return np.asarray(np.sum(leads, axis=0) / ways)


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
