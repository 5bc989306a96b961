"""A drill: questions are dealt, answers are graded, and what was missed comes back."""

from pathlib import Path
from typing import Any

import numpy as np

from hulhe.game.wording import seat_name
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.progress import OnProgress, silent
from hulhe.strategy.table import Strategy
from hulhe.study.grading import Grader
from hulhe.study.hand_kinds import hand_kinds
from hulhe.study.questions import Filter, Question, deal_questions
from hulhe.study.scorebook import Scorebook, usual_path

#: The next question is drawn from this many, which favours the kinds that are due.
_CANDIDATES = 64
_WEIGHT_WHEN_DUE = 2


class Drill:
    """One question at a time. `graded` is None until it is answered."""

    def __init__(
        self,
        strategy: Strategy,
        wanted: Filter,
        score: Path | None = None,
        seed: int | None = None,
        progress: OnProgress = silent,
    ) -> None:
        self.strategy, self.game = strategy, strategy.game
        self._rng = np.random.default_rng(None if seed is None else whole_number("seed", seed, 0))
        self.scorebook = Scorebook(score or usual_path(self.game), self.game)
        self._grader = Grader(strategy, None, progress)
        self.deal(wanted)

    def deal(self, wanted: Filter) -> None:
        """Put a new question, from those that a filter passes."""
        due = +self.scorebook.due
        candidates = deal_questions(self.strategy, wanted, _CANDIDATES if due else 1, self._rng)
        weights = np.array([1 + _WEIGHT_WHEN_DUE * due[self.spot_of(each)] for each in candidates])
        self.question = candidates[self._rng.choice(len(weights), p=weights / weights.sum())]
        self.wanted = wanted
        self.graded: dict[str, Any] | None = None

    def answer(self, action: str) -> dict[str, Any]:
        """Grade an action, and add it to the score. Only a question's first answer counts."""
        hand, board, state = self.question
        if self.graded is None:
            if action not in state.legal:
                raise HulheError(f"{action[:40]!r} is not legal here: {' or '.join(state.legal)}.")
            graded = self._grader.grade(hand, board, state, action)
            self.scorebook.add(self.spot_of(self.question), graded)
            self.graded = graded
        return self.graded

    def spot_of(self, question: Question) -> str:
        """A question's kind of spot, such as "turn, big blind, facing a bet, top pair"."""
        hand, board, state = question
        faces = "facing a bet" if state.raises else "no bet yet"
        where = f"{self.game.round_name(state.round)}, {seat_name(self.game, state.seat)}"
        return f"{where}, {faces}, {hand_kinds(self.game, board)[hand]}"
