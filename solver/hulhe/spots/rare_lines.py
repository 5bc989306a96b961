"""Sound play on the rare lines of a solved spot.

CFR spends no effort where hardly any hands get to, so the play there can be far from a best reply
to the range that it faces. Such a decision is solved again when it is first asked about, together
with all that follows it. What is solved depends only on the line, never on the order of questions.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from hulhe.engine.showdown import compatible_reach
from hulhe.engine.spot.tree import SpotTree
from hulhe.game.betting import ACTIONS, Place
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.memory import require_memory
from hulhe.spots.decision import Decision
from hulhe.spots.learner import Learner
from hulhe.spots.locks import Lock, NodeLock
from hulhe.spots.spot import Spot, by_deck_hand, is_affordable, share_rows, tree_of, unshared_bytes
from hulhe.spots.tuning import TUNING
from hulhe.strategy.ranges import LEAST_SHARE, actions_before, history_of

_KEPT_STEPS = 32


@dataclass(frozen=True)
class Subgame:
    """A solved tree: the spot's own, or one that starts at a decision in it."""

    tree: SpotTree
    ranges: Array  #: [seat, the tree's hand] the ranges that it was solved for
    start: str = ""  #: the history of that decision, from the start of the spot
    #: The histories, up to there, that end in an action which is never taken.
    assumed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Step:
    """A decision on a board, as one subgame plays it. Arrays run over the deck's hands."""

    subgame: Subgame
    cards: tuple[int, ...]
    history: str  #: from the start of the spot
    threads: int | None
    #: [seat, hand] the most weight with which a hand could get here, given the locks
    allowed: Array
    shares: Array  #: [seat] the share of its range that gets here
    before: Self | None = None  #: the decision before it in the same subgame

    @cached_property
    def place(self) -> Place:
        """Its place in the subgame's tree."""
        skipped = self.subgame.start.rfind("/") + 1
        return self.subgame.tree.betting.locate(self.history[skipped:])

    @cached_property
    def _found(self) -> tuple[Decision, Array]:
        tree = self.subgame.tree
        found = tree.boards.find(self.place.round, list(self.cards))
        assert found
        return Decision(tree, self.subgame.ranges, self.place, found[0]), found[1]

    @property
    def decision(self) -> Decision:
        """The same, on the tree's board that stands for these cards."""
        return self._found[0]

    def by_hand(self, by_tree_hand: Array) -> Array:
        """One of `decision`'s [hand, ...] arrays, over the deck's hands."""
        return np.asarray(by_tree_hand[self._found[1][self.subgame.tree.boards.place_of]])

    @cached_property
    def live(self) -> Array:
        """[hand] whether the board leaves it possible."""
        return self.subgame.tree.boards.deck.live(np.array(self.cards))

    @cached_property
    def reach(self) -> Array:
        """[seat, hand] the ranges that get here."""
        return np.asarray(self.by_hand(self.decision.reach.T).T * self.live)

    @cached_property
    def action_probs(self) -> Array:
        """[hand, action] the solved play."""
        return self.by_hand(self.decision.action_probs)

    @cached_property
    def evs(self) -> Array:
        """[hand, action] net chips, if the hand then plays as solved."""
        with Workers(self.threads) as workers:
            return self.by_hand(self.decision.action_evs(False, workers))

    @cached_property
    def best_reply(self) -> tuple[Array, Array]:
        """[hand, action] the probabilities and the net chips of each hand's best reply."""
        with Workers(self.threads) as workers:
            evs = self.decision.action_evs(True, workers)
        return self.by_hand(self.decision.best_probs(self.place.decision, evs)), self.by_hand(evs)

    @cached_property
    def gets_here(self) -> Array:
        """[seat, hand] whether it does so often enough for its solved play to mean anything."""
        entering = by_deck_hand(self.subgame.tree, self.subgame.ranges) * self.live
        usual = self.reach.sum(axis=1) / entering.sum(axis=1).clip(1e-300)
        return np.asarray(self.reach > LEAST_SHARE * usual[:, None] * entering)

    def is_sound(self, strictness: float = 1) -> bool:
        """Whether the range, and each hand in it, gives up little against its best actions."""
        seat = self.place.seat
        best = np.where(self.decision.legal, self.evs, -np.inf).max(axis=1)
        lost = np.where(self.is_locked, 0, best - (self.action_probs * self.evs).sum(axis=1))
        if not (counted := self.gets_here[seat] & np.isfinite(lost)).any():
            return False
        lost, weights = strictness * lost[counted] / self.decision.pot, self.reach[seat, counted]
        mean = np.average(lost, weights=weights)
        return bool(mean <= TUNING.most_loss and lost.max() <= TUNING.most_hand_loss)

    @cached_property
    def is_locked(self) -> Array:
        """[hand] whether a lock fixes its play."""
        return np.asarray(self.by_hand(self.decision.locked_probs).min(axis=1) >= 0)

    def may_take(self, action: int) -> Array:
        """[hand] the largest probability that the locks allow an action."""
        return np.where(self.is_locked, self.action_probs[:, action], 1)

    def alternative_evs(self, seat: int) -> Array:
        """[hand] the net chips that a seat's hand may win here, and be no better off than before.

        That is its best response's EV, plus a share of the *gifts* that it made on the way, by
        actions that were not its best (Brown and Sandholm 2017).
        """
        with Workers(self.threads) as workers:
            evs = self.by_hand(self.decision.best_evs(seat, workers))
        step = self
        while before := step.before:
            if before.place.seat == seat:
                probs, worth = before.best_reply
                gift = (probs * worth).sum(axis=1) - worth[:, _last_action(step.history)]
                evs += TUNING.gift_share * np.nan_to_num(gift).clip(0)
            step = before
        return evs


class Lines:
    """Finds each decision of a solved spot, in the subgame that plays it soundly.

    `gap` is the spot's exploitability, as a share of its pot.
    """

    def __init__(
        self, spot: Spot, solved: Subgame, locks: Sequence[Lock], gap: float, threads: int | None
    ) -> None:
        self._spot, self._locks, self._gap = spot, locks, gap
        self._root = Step(solved, tuple(spot.board.tolist()), "", threads, spot.ranges, np.ones(2))
        #: Whether it was solved well enough for its rare lines to be worth solving again.
        self.solves_again = gap <= TUNING.most_solved_gap
        self._step = lru_cache(_KEPT_STEPS)(self._find)

    def step(self, cards: Sequence[int], place: Place) -> Step:
        """The decision at a place in the spot's betting, on a board that fits it."""
        spot, history = self._spot, history_of(self._spot.betting, place)
        step = self._root
        # From the start each time, so that the costly early steps stay in the cache.
        for length in range(1, len(history) + 1):
            if history[length : length + 1] != "/":
                size = spot.game.board_size(spot.round + history[:length].count("/"))
                step = self._step(tuple(cards[:size]), history[:length])
        return step

    def _find(self, cards: tuple[int, ...], history: str) -> Step:
        line, earlier = history.removesuffix("/"), history.removesuffix("/")[:-1]
        before = self.step(cards, self._spot.betting.locate(earlier))
        seat, action = before.place.seat, _last_action(history)
        kept = before.reach[seat] * before.may_take(action)
        taken = before.reach[seat] @ before.action_probs[:, action]
        is_assumed = taken < LEAST_SHARE * kept.sum()
        allowed, shares = before.allowed.copy(), before.shares.copy()
        allowed[seat] *= before.may_take(action)
        shares[seat] *= taken / max(before.reach[seat].sum(), 1e-300)
        step = Step(before.subgame, cards, history, before.threads, allowed, shares, before)
        if not self.solves_again or (not is_assumed and (self._is_common(step) or step.is_sound())):
            return step
        ranges, assumed = step.reach * step.gets_here, step.subgame.assumed
        if is_assumed:
            ranges[seat], assumed = kept * before.gets_here[seat] * step.live, (*assumed, line)
        if not ranges[0] @ compatible_reach(self._spot.game.deck(), ranges[1]) > 0:
            return step  # the locks or the cards rule this line out
        return self._solved_again(step, ranges, assumed)

    def _is_common(self, step: Step) -> bool:
        """Whether it must be sound, since the whole solution gives up at most twice its gap."""
        return "/" not in step.history and step.shares.prod() * TUNING.most_loss > 2 * self._gap

    def _solved_again(self, step: Step, ranges: Array, assumed: tuple[str, ...]) -> Step:
        """Solve from a step on, for some [seat, hand] ranges."""
        widening = _Widening(step, ranges)
        tree = self._tree_from(step, widening.ranges)
        learner = Learner(tree, unshared_bytes(tree) > TUNING.least_lazy_bytes)
        hands, done = tree.boards.hands[: tree.boards.in_range], 0
        first = TUNING.rare_line_iterations[min(tree.depths[-1], 2)]
        with Workers(step.threads) as workers:
            for doublings in range(TUNING.most_doublings + 1):
                for t in range(done + 1, (done := first << doublings) + 1):
                    params, reach = learner.params(t), widening.ranges[:, hands]
                    values = [tree.learn(s, reach[1 - s][None], params, workers)[0] for s in (0, 1)]
                    # The tree needs ranges that treat suits alike wherever it does.
                    by_suits = by_deck_hand(tree, np.array(values))[:, tree.boards.deck.hand_maps]
                    widening.learn(by_suits.min(axis=1), params.average_weight)
                subgame = Subgame(tree, widening.average[:, hands], step.history, assumed)
                if (found := replace(step, subgame=subgame, before=None)).is_sound(strictness=2):
                    break
                # Play is sure to converge once the ranges stand still.
                widening.hold(step.place.seat)
                if doublings >= TUNING.most_doublings - 2:
                    widening.hold(1 - step.place.seat)
        tree.finish()
        return found

    def _tree_from(self, step: Step, ranges: Array) -> SpotTree:
        """A tree for a step's round, in which every hand plays its way to that step."""
        betting, (entry, _, within) = self._spot.betting, step.history.rpartition("/")
        place = betting.locate(step.history)
        spot = replace(
            self._spot,
            round=self._spot.round + place.round,
            board=np.array(step.cards),
            pot=self._spot.pot + 2 * betting.stakes(place.round)[place.entry],
            ranges=ranges,
            entry=None,
        )
        locks = []
        for at, hands, play in self._locks:
            if (line := history_of(betting, self._spot.locate(at))).startswith(step.history):
                with suppress(HulheError):  # it may name no hand that is left, as below
                    locks.append(NodeLock(spot, (line[len(entry) :].lstrip("/"), hands, play)))
        tree = tree_of(spot, [lock.hands for lock in locks])[0]
        for lock in locks:
            with suppress(HulheError):
                lock.apply(tree)
        every_hand = np.ones((1, len(tree.boards.hands)), bool)
        for line, _, action in actions_before(spot.betting, spot.locate(within)):
            tree.rounds[0].lock(0, line[:-1], every_hand, np.eye(len(ACTIONS))[action])
        tree.precise &= is_affordable(tree)
        share_rows(tree)
        require_memory(tree.bytes, "Solving this rare line again", "Use a larger machine.")
        tree.allocate()
        return tree


class _Widening:
    """Adds hands to both ranges for as long as they win more than their alternative.

    Play that is fitted to a rare range would invite other hands to take the line. The aim is that
    of safe re-solving (Burch, Johanson and Bowling 2014), but it starts from the given ranges, and
    at most doubles them, so it has no guarantee. Arrays are [seat, the deck's hand].
    """

    def __init__(self, step: Step, ranges: Array) -> None:
        self._deck, self._pot = step.subgame.tree.boards.deck, step.decision.pot
        self._scales, allowed = ranges.max(axis=1, keepdims=True), step.allowed * step.live
        shares = step.shares[:, None].clip(1e-9)
        margins = [[TUNING.widening_margins[seat == step.place.seat]] for seat in (0, 1)]
        alternative_evs = np.array([step.alternative_evs(seat) for seat in (0, 1)])
        self._most_evs = alternative_evs + self._pot * np.array(margins) / shares[::-1]
        given = ranges / self._scales
        self._unit = allowed * (given.sum(axis=1) / allowed.sum(axis=1))[:, None]
        self._least = given + TUNING.widening_floor * self._unit
        self._most = np.maximum(self._least, self._unit / shares)
        #: The ranges for the next iteration.
        self.ranges = self._least
        self._sum, self._weight = np.zeros_like(ranges), 0.0
        self._steps = np.full((2, 1), TUNING.widening_step)

    def learn(self, values: Array, average_weight: float) -> None:
        """Take a step, from the counterfactual values in an iteration."""
        self._sum += average_weight * self.ranges
        self._weight += average_weight
        evs = values / compatible_reach(self._deck, self.ranges[::-1]).clip(1e-9)
        growth = (self._steps * np.nan_to_num(evs - self._most_evs) / self._pot).clip(-0.5, 0.5)
        added = self.ranges - self._least
        added = (added + growth * (added + self._unit)).clip(0, self._most - self._least)
        relative = added.sum(axis=1) / self._least.sum(axis=1)
        self.ranges = self._least + added / relative.clip(1)[:, None]

    def hold(self, seat: int) -> None:
        """Keep a seat's range at its average so far."""
        self._steps[seat], self.ranges[seat] = 0, self._sum[seat] / self._weight

    @property
    def average(self) -> Array:
        """The ranges that the average play is for, at the scale of those that were given."""
        ranges = self._sum / self._weight * self._scales
        return np.asarray(ranges / ranges.max(axis=1, keepdims=True).clip(1))


def _last_action(history: str) -> int:
    return ACTIONS.index(history.removesuffix("/")[-1])
