"""A drill: questions are dealt, answers are graded, and what was missed comes back."""

from pathlib import Path
from typing import Any

import numpy as np

from hulhe.game.wording import seat_name
from hulhe.runtime.errors import HulheError, whole_number
from hulhe.runtime.progress import OnProgress, silent
from hulhe.strategy.policy import Policy
from hulhe.study.descriptions import Play, describe_place, describe_play
from hulhe.study.grader import Grader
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
        strategy: Policy,
        wanted: Filter,
        score: Path | None = None,
        seed: int | None = None,
        progress: OnProgress = silent,
    ) -> None:
        self.strategy, self.game = strategy, strategy.game
        self._rng = np.random.default_rng(None if seed is None else whole_number("seed", seed, 0))
        self.scorebook = Scorebook(score or usual_path(self.game), self.game)
        self._grader = Grader(strategy, None, progress)
        self.evaluator = self._grader.evaluator
        self.evaluator.prepare()
        self.deal(wanted)

    def deal(self, wanted: Filter) -> None:
        """Put a new question, from those that a filter passes."""
        first = next(filter(self.evaluator.can_value, range(self.game.rounds)))
        if wanted.round is not None and wanted.round < first:
            raise self.evaluator.refusal(wanted.round)
        due = +self.scorebook.due
        count = _CANDIDATES if due else 1
        candidates = deal_questions(self.strategy, wanted, count, self._rng, first)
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


def drill_state(drill: Drill) -> dict[str, Any]:
    """The question and the score; and only once it is answered, the grade and the whole range."""
    game, wanted, (hand, board, state) = drill.game, drill.wanted, drill.question
    spot = describe_place(game, board, state.history)
    if drill.graded:
        play = Play.of_policy(drill.strategy, board, game.betting.locate(state.history))
        spot |= describe_play(game, board, play)
    return {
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
        "score": drill.scorebook.score(),
    }
