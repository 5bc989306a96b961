"""What a drill shows, as plain values."""

from typing import Any

from hulhe.game.wording import seat_name
from hulhe.study.describing import Play, describe_place, describe_play
from hulhe.study.drilling import Drill


def drill_state(drill: Drill) -> dict[str, Any]:
    """The question and the score; and only once it is answered, the grade and the whole range."""
    game, wanted, (hand, board, state) = drill.game, drill.wanted, drill.question
    spot = describe_place(game, board, state.history)
    if drill.graded:
        play = Play.of_strategy(drill.strategy, board, game.betting.locate(state.history))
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
        "graded": drill.graded,
        "score": drill.scorebook.score(),
    }
