"""A drill: questions are dealt, answers are graded, and what was missed comes back."""

import secrets
from itertools import islice, starmap
from pathlib import Path
from typing import Any

import numpy as np

from hulhe.engine.showdown import compatible_reach
from hulhe.game.dealing import BettingState
from hulhe.game.wording import seat_name
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.progress import OnProgress, silent
from hulhe.strategy.policy import Policy
from hulhe.study.descriptions import Play, describe_place, describe_play
from hulhe.study.grader import RULE, grade, verdict
from hulhe.study.hand_kinds import hand_kinds
from hulhe.study.questions import Filter, Question, deal_questions
from hulhe.study.scorebook import MOST_DUE, Scorebook, usual_path
from hulhe.values.evaluator import Evaluator

#: With n right answers due, the odds are n to this that a question is of a missed kind.
_ODDS_AGAINST = 4
#: A missed kind is looked for in this many decisions, and in the ranges of this many that fit.
_CANDIDATES, _RANGES = 1000, 10


class Drill:
    """One question at a time. `graded` is None until it is answered."""

    def __init__(
        self,
        strategy: Policy,
        wanted: Filter,
        score: Path | None = None,
        seed: int | None = None,
        progress: OnProgress = silent,
    ) -> None:
        self.strategy, self.game = strategy, strategy.game
        self._rng = np.random.default_rng(None if seed is None else whole_number("seed", seed, 0))
        self.scorebook = Scorebook(score or usual_path(self.game), self.game)
        self.evaluator = Evaluator(strategy, strategy, None, progress)
        #: A name for this run, and the number of its questions so far.
        self.session, self.number = secrets.token_hex(8), 0
        self.evaluator.prepare()
        self.deal(wanted)

    def deal(self, wanted: Filter) -> None:
        """Put a new question, from those that a filter passes."""
        first = next(filter(self.evaluator.can_value, range(self.game.rounds)))
        if wanted.round is not None and wanted.round < first:
            raise self.evaluator.refusal(wanted.round)
        odds = min(self.scorebook.due.total(), MOST_DUE)
        returns = self._rng.random() < odds / (odds + _ODDS_AGAINST)
        count = _CANDIDATES if returns else 1
        candidates = deal_questions(self.strategy, wanted, count, self._rng, first)
        missed = self._of_missed_kind(candidates) if returns else None
        self.question = missed or self._redealt(candidates[0]) or candidates[0]
        self.wanted, self.number = wanted, self.number + 1
        self.graded: dict[str, Any] | None = None

    def _of_missed_kind(self, candidates: list[Question]) -> Question | None:
        """A kind that is due and that fits some of the decisions, dealt at one of those."""
        situations = [self._situation(candidate.state) for candidate in candidates]
        due = [spot.rpartition(", ") for spot in self.scorebook.due.elements()]
        if not (due := [parts for parts in due if parts[0] in situations]):
            return None
        situation, _, kind = due[self._rng.integers(len(due))]
        fitting = (one for one, own in zip(candidates, situations, strict=True) if own == situation)
        masks = ((one, hand_kinds(self.game, one.board) == kind) for one in fitting)
        possible = islice(((one, mask) for one, mask in masks if mask.any()), _RANGES)
        return next(filter(None, starmap(self._redealt, possible)), None)

    def _redealt(self, question: Question, among: Array | bool = True) -> Question | None:
        """The decision with a hand from the advice's own range, if that has any of a [hand] mask.

        A searching player's blueprint deals its decisions, but would bring other hands to them.
        """
        place = self.game.betting.locate(question.state.history)
        play = Play.advised(self.evaluator, question.board, place)
        weights = play.own * compatible_reach(self.game.deck(), play.opponent) * among
        if not weights.any():
            return None
        hand = self._rng.choice(len(weights), p=weights / weights.sum())
        return question._replace(hand=int(hand))

    def answer(self, action: str) -> dict[str, Any]:
        """Grade an action, and add it to the score. Only a question's first answer counts."""
        hand, board, state = self.question
        if self.graded is None:
            if action not in state.legal:
                raise HulheError(f"{action[:40]!r} is not legal here: {' or '.join(state.legal)}.")
            graded = grade(self.evaluator, hand, board, state, action)
            self.scorebook.add(self.spot_of(self.question), graded)
            self.graded = graded
        return self.graded

    def spot_of(self, question: Question) -> str:
        """A question's kind of spot, such as "turn, big blind, facing a bet, top pair"."""
        hand, board, state = question
        return f"{self._situation(state)}, {hand_kinds(self.game, board)[hand]}"

    def _situation(self, state: BettingState) -> str:
        faces = "facing a bet" if state.raises else "no bet yet"
        return f"{self.game.round_name(state.round)}, {seat_name(self.game, state.seat)}, {faces}"


def drill_state(drill: Drill) -> dict[str, Any]:
    """The question and the score; and only once it is answered, the grade and the whole range.

    Its `id` differs from that of every other state, in this run or any other.
    """
    game, wanted, (hand, board, state) = drill.game, drill.wanted, drill.question
    spot = describe_place(game, board, state.history)
    if drill.graded:
        play = Play.advised(drill.evaluator, board, game.betting.locate(state.history))
        spot |= describe_play(game, board, play)
    return {
        "session": drill.session,
        "id": f"{drill.session}:{drill.number}:{bool(drill.graded)}",
        "strategy": drill.strategy.name,
        "rounds": [game.round_name(r) for r in range(game.rounds)],
        "positions": [seat_name(game, seat) for seat in (0, 1)],
        "filter": {
            "round": "" if wanted.round is None else game.round_name(wanted.round),
            "position": "" if wanted.seat is None else seat_name(game, wanted.seat),
            "history": wanted.history,
        },
        "hand": game.deck().hand_name(hand),
        "spot": spot,
        "note": drill.evaluator.note(state.round),
        "graded": drill.graded,
        "verdict": drill.graded and verdict(drill.graded),
        "rule": RULE,
        "score": drill.scorebook.score(),
    }
