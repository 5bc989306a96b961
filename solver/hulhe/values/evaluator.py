"""The value of each action at a decision, when both seats then follow policies."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from hulhe.cards.deck import one_board
from hulhe.engine.showdown import compatible_reach, payoffs
from hulhe.game.betting import ACTIONS, Place, Round
from hulhe.game.round_walk import action_values, reach_down, values_up
from hulhe.parallel.workers import Workers
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError
from hulhe.runtime.progress import OnProgress, silent
from hulhe.search.resolver import Resolver
from hulhe.strategy.policy import Policy, too_slow
from hulhe.strategy.ranges import Reached, actions_before, history_of, ranges_at
from hulhe.strategy.table import Strategy
from hulhe.values.lookahead import Lookahead, PolicyLookahead
from hulhe.values.one_hand import HandLookahead, LastRoundPlans, stakes_after
from hulhe.values.sampled import needs_sampling, sampled_values
from hulhe.values.solved import SolvedDecision

#: A hand that is compatible with less than this share of a range is taken to block it, since the
#: rounding of float32 would swamp its values.
LEAST_COMPATIBLE = 1e-4

#: A decision is not valued by asking policies about every later board if that takes longer.
_MOST_SECONDS = 120
#: What a `PolicyLookahead` itself takes for one hand and one way into a round.
_SECONDS_TO_WALK = 1e-6
_MOMENTS = 2
_KEPT_ROUNDS = 64

#: Who plays the rest of the hand: the policies as they are, the spot that a searching player has
#: solved, or the tables that such players start from.
ValuesFrom: TypeAlias = Literal["strategy", "solved spot", "blueprint"]


@dataclass(frozen=True)
class Evaluation:
    """Net chips for the whole hand. An illegal action is NaN, as is a hand on the board.

    The axis of hands is absent if one hand was asked for.
    """

    #: [estimate, hand, action] independent estimates, of which an exact answer has just one
    estimates: Array
    #: [hand, action] the play that goes with the values. It is the player's own, except on a rare
    #: line of a searching player, where it is that of the solved spot.
    action_probs: Array
    reached: Reached  #: the ranges that the values stand on
    #: [hand] whether a hand blocks the opponent's whole range, and so is valued against any hand
    blocks_range: Array
    values_from: ValuesFrom

    @property
    def exact(self) -> bool:
        """Whether every board was walked, with the players' own play."""
        return len(self.estimates) == 1 and self.values_from != "blueprint"

    @property
    def chips(self) -> Array:
        """[hand, action] values."""
        return np.asarray(self.estimates.mean(axis=0))


class _Held(NamedTuple):
    hand: int
    line: str  #: the betting within the round, along which every action is to be valued


def _can_follow(rules: Round, seat: int, action_probs: Array, line: str, end: str) -> bool:
    """Whether a seat can reach an end if it is free along a line, and off it plays as it does."""
    return all(
        action_probs[rules.decisions.index(end[:n]), ACTIONS.index(action)] > 0
        for n, action in enumerate(end)
        if rules.actor(end[:n]) == seat and not line.startswith(end[:n])
    )


class Evaluator:
    """Values for `player` against `opponent`. It keeps recent work, and threads may share it.

    A searching player against itself is valued in the spot that it has solved. Before that, in a
    large game, it would have to solve every board that may follow, so its blueprint plays those.
    """

    def __init__(
        self,
        player: Policy,
        opponent: Policy,
        threads: int | None = None,
        progress: OnProgress = silent,
    ) -> None:
        self.player, self.opponent, self.game = player, opponent, player.game
        self._threads, self._progress = threads, progress
        own, theirs = player.table_through(0), opponent.table_through(0)
        self._are_tables = own is player and theirs is opponent
        self._tables = _TableValues(own, theirs, threads, progress) if own and theirs else None
        self._searcher = None
        if player is opponent and isinstance(player, Resolver) and player.solves_for_ranges:
            self._searcher = player
        self._kept_round = lru_cache(_KEPT_ROUNDS)(self._round_from)

    def prepare(self) -> None:
        """Get ready for many decisions."""
        with Workers(self._threads) as workers:
            for policy in (self.player, self.opponent):
                policy.prepare_on(workers, self._progress)
        if self._tables and self._tables.samples_first_round:
            self._tables.first_round_values()

    def seconds(self, round_: int) -> float:
        """Roughly the CPU time to ask about everything after one decision, if it is asked."""
        game, seconds, entries = self.game, 0.0, 1
        if self._are_tables or self._solves(round_):
            return 0.0
        for r in range(round_ + 1, game.rounds):
            entries *= game.ways_to_deal(r) * len(game.betting.rounds[r - 1].continuations)
            seconds += (self.player.seconds(r, entries) + self.opponent.seconds(r, entries)) / 2
            seconds += entries * len(game.deck().hands) * _SECONDS_TO_WALK
        return seconds

    def is_slow(self, round_: int) -> bool:
        """Whether the policies themselves cannot be followed from a round's decisions."""
        return self.seconds(round_) > _MOST_SECONDS

    def can_value(self, round_: int) -> bool:
        """Whether `at` takes a round's decisions."""
        return self._tables is not None or not self.is_slow(round_)

    def refusal(self, round_: int) -> HulheError:
        """Why it does not."""
        slow = self.opponent if self.player.table_through(0) else self.player
        instead = "Later rounds are quicker, and `hulhe resolve` solves a spot for given ranges."
        job = f"Valuing one {self.game.round_name(round_)} decision"
        return too_slow(slow, self.seconds(round_), job, instead)

    def is_quick(self, round_: int) -> bool:
        """Whether one hand's values in a round take moments, even with nothing prepared."""
        if self._tables and (self._are_tables or self.is_slow(round_)):
            return round_ > 0 or not self._tables.samples_first_round
        return self.seconds(round_) < _MOMENTS

    def values_from(self, round_: int) -> ValuesFrom:
        """Who plays the rest of the hand after a round's decisions."""
        if self._solves(round_):
            return "solved spot"
        return "blueprint" if self.is_slow(round_) else "strategy"

    def note(self, round_: int) -> str:
        """What a reader must know about a round's values, if anything."""
        return "".join(self.notes([round_]))

    def notes(self, rounds: Iterable[int]) -> list[str]:
        """The same for several rounds, with a sentence for each thing that is to be said."""
        notes = []
        for values_from, alike in groupby(rounds, self.values_from):
            own = list(alike)
            names = " and ".join(map(self.game.round_name, own))
            if values_from == "solved spot":
                notes.append(f"The {names} values come from solving the spot.")
            elif values_from == "blueprint" and self._tables:
                table = self._tables.player.name
                notes.append(f"The {names} values are rough: {table} plays the later rounds.")
            elif values_from == "blueprint":
                notes += (str(self.refusal(round_)) for round_ in own)
        return notes

    def _solves(self, round_: int) -> bool:
        return self._searcher is not None and round_ >= self._searcher.first_solved_round

    def at(
        self, cards: Sequence[int], place: Place, hand: int | None = None, goes_on: str = ""
    ) -> Evaluation:
        """The values at a decision of every hand or, much sooner, of one.

        `goes_on` is the round's whole betting, if the hand's later decisions in it will be asked
        about too. One walk then serves them all.
        """
        if not self.can_value(place.round):
            raise self.refusal(place.round)
        deck, board = self.game.deck(), tuple(cards)
        solved = None
        if self._searcher and self._solves(place.round):
            solved = SolvedDecision(self._searcher, cards, place)
        reached = solved.reached if solved else ranges_at(self.opponent, cards, place)
        decision = self.game.betting.rounds[place.round].decisions[place.decision]
        reach, asked = reached.ranges[1 - place.seat], slice(None) if hand is None else hand
        live, faced = deck.live(one_board(cards))[0], compatible_reach(deck, reach)
        blocks_range = live & (faced <= LEAST_COMPATIBLE * reach.sum())
        held = None if hand is None else _Held(hand, goes_on or decision)

        def values_against(any_hand: bool) -> Array:
            if solved:
                return solved.values(1.0 * live if any_hand else reach)[None]
            top = place if any_hand else self._top(place, reached)
            return self._kept_round(board, top, any_hand, held)[decision]

        values = values_against(any_hand=False)
        if blocks_range[asked].any():
            values = np.where(blocks_range[:, None], values_against(any_hand=True), values)
            faced = np.where(blocks_range, compatible_reach(deck, 1.0 * live), faced)
        chips = values[:, asked] / np.where(live, faced, np.nan)[asked, None]
        if solved:
            action_probs = solved.advice(values[0])[asked]
        else:
            hands = None if hand is None else np.array([hand])
            action_probs = self.player.hand_probs(one_board(cards)[0], [place], hands)[0]
            action_probs = action_probs.reshape(chips.shape[1:])
        values_from = self.values_from(place.round)
        return Evaluation(chips, action_probs, reached, blocks_range[asked], values_from)

    def _top(self, place: Place, reached: Reached) -> Place:
        """The seat's first decision in the round from which the opponent plays its way here.

        One walk from there serves all of the seat's later decisions in the round.
        """
        top = place
        for history, at, _ in reversed(list(actions_before(self.game.betting, place))):
            if at.round < place.round or (at.seat != place.seat and history in reached.assumed):
                break
            if at.seat == place.seat:
                top = at
        return top

    def _round_from(
        self, cards: tuple[int, ...], top: Place, against_any: bool, held: _Held | None
    ) -> dict[str, Array]:
        """[estimate, hand, action] counterfactual values at a seat's decisions from `top` on.

        Given one hand, only its values along its line are right.
        """
        game, seat, board = self.game, top.seat, one_board(cards)[0]
        rules = game.betting.rounds[top.round]
        reach = ranges_at(self.opponent, cards, top).ranges[1 - seat]
        if against_any:
            reach = 1.0 * game.deck().live(board)
        valued = game.deck().live(board)
        if held:
            valued = np.arange(len(valued)) == held.hand
        asked = (top.round, board, np.array([top.entry]))
        theirs = self.opponent.seat_probs(*asked, 1 - seat, reach[None] > 0)[:, 0]
        own = self.player.seat_probs(*asked, seat, valued[None])[:, 0]
        reaches = reach_down(rules, 1 - seat, reach, theirs, rules.decisions[top.decision])
        stake = stakes_after(game.betting.rounds[: top.round])[top.entry].reshape(1, 1)
        at_ends = payoffs(game, top.round, board, seat, stake, reaches)
        onward = [end for end in rules.continuations if end in reaches and end not in at_ends]
        tables = self._tables if self._are_tables or self.is_slow(top.round) else None
        if tables and top.round == 0 and tables.samples_first_round:
            for end in onward:
                chips = tables.first_round_values()[seat, rules.continuations.index(end)]
                at_ends[end] = chips * compatible_reach(game.deck(), reaches[end])
        elif onward:
            entering = np.array([reaches[end] for end in onward])
            ways = np.array([rules.continuations.index(end) for end in onward])
            entries = top.entry * len(rules.continuations) + ways
            if tables is None:
                lookahead = PolicyLookahead(self.player, self.opponent, seat, valued)
                by_end = lookahead.values(top.round + 1, board, entries, entering)
            elif held is None:
                by_end = tables.every_hand.values(
                    board, history_of(game.betting, top), seat, entering
                )
            else:
                needed = [
                    _can_follow(rules, seat, own[:, held.hand], held.line, end) for end in onward
                ]
                below = HandLookahead(
                    tables.player, tables.plans[seat], top.round, board, seat, held.hand
                )
                by_end = np.zeros_like(entering)
                by_end[needed, held.hand] = below.values(entries[needed], entering[needed])
            at_ends.update(zip(onward, by_end[:, None], strict=True))
        values = values_up(rules, seat, at_ends, own)
        own_decisions = [at for at in rules.decisions if at in values and rules.actor(at) == seat]
        return {decision: action_values(values, decision) for decision in own_decisions}


class _TableValues:
    """The quick ways to value the later rounds, which need a table in each seat."""

    def __init__(
        self, player: Strategy, opponent: Strategy, threads: int | None, progress: OnProgress
    ) -> None:
        self.player, self._opponent = player, opponent
        self._threads, self._progress = threads, progress
        self.every_hand = Lookahead(player, opponent)
        self.plans = [LastRoundPlans(opponent, 1 - seat) for seat in (0, 1)]
        self.samples_first_round = needs_sampling(player.game, self.every_hand.symmetric)
        self._sampled: Array | None = None
        self._sampling = threading.Lock()

    def first_round_values(self) -> Array:
        """What `sampled_values` gives. It is worked out once."""
        with self._sampling:
            if self._sampled is None:
                with Workers(self._threads) as workers:
                    pair = (self.player, self._opponent)
                    self._sampled = sampled_values(*pair, workers, self._progress)
            return self._sampled
