"""What predictors are told of a decision: the betting, the board so far, and earlier hands."""

from collections.abc import Sequence
from functools import lru_cache
from math import log1p

import numpy as np

from hulhe.cards.notation import parse_cards
from hulhe.cards.ranking import CATEGORY_SHIFT, dealt_strengths
from hulhe.game.dealing import NOBODY
from hulhe.opponents.contexts import BET, CALL, CALLED, RAISE, DecisionContext
from hulhe.opponents.expert import estimated_strength, expert_triple
from hulhe.opponents.frequencies import Frequencies


def _triple(name: str) -> tuple[str, ...]:
    return (f"{name}_fold", f"{name}_call", f"{name}_raise")


_BOARD = ("board_value", "suited", "run", "high_card", "new_card", "overcard", "potential")
#: Stored models name their columns, so a name's meaning must never change. Add a new one instead.
FEATURES = (
    *("round", "seat", "seats", "active", "waiting", "to_call", "pot", "level", "callers"),
    *("last", "latest", "bets", "raises", "calls", "rival_bets", "aggressor_waits"),
    *("position", "is_aggressor", "hand_bets", "hand_calls", "pot_odds", "bet_ratio", "committed"),
    *("one_bet", "more_bets", "turn", "river", "last_called", "last_raised", "players"),
    *("heads_up", "first", "final", "strength", "advised_call", "advised_raise", "watched"),
    *_BOARD,
    *(name for kind in ("rules", "generic", "own", "broad", "overall") for name in _triple(kind)),
    *("experience", "entering", "aggressor_raises"),
)
RULES, GENERIC, OWN = map(_triple, ("rules", "generic", "own"))
#: Davidson's inputs, in his order.
EIGHTEEN = (
    *("pot_odds", "bet_ratio", "committed", "one_bet", "more_bets", "turn", "river"),
    *("last_called", "last_raised", "players", "heads_up", "first", "final", "strength"),
    *("potential", "advised_call", "advised_raise", "watched"),
)
#: McNally and Rafii's features, in their order.
ELEVEN = (
    *("board_value", "suited", "run", "last", "position", "to_call", "bets", "raises", "calls"),
    *("overall_raise", "round"),
)
_BOARD_CARDS = (0, 3, 4, 5)


def columns(names: Sequence[str]) -> list[int]:
    """Where some features lie in a row."""
    return [FEATURES.index(name) for name in names]


@lru_cache(maxsize=64)
def board_features(board: str) -> tuple[float, ...]:
    """`potential` stands for a drawing hand's chances, which depend on the draws on offer."""
    if not (cards := parse_cards(board)):
        return (0.0,) * len(_BOARD)
    ranks, last = [card // 4 for card in cards], np.array([[cards[-1:]]])
    category = int(dealt_strengths(np.array([cards[:-1]]), last, False)[0, 0]) >> CATEGORY_SHIFT
    suited = max(sum(card % 4 == suit for card in cards) for suit in range(4))
    present = "".join("01"[rank % 13 in ranks] for rank in range(-1, 13))
    run = max(map(len, present.split("0")))
    potential = (len(cards) < 5) * (0.08 + 0.04 * (suited > 1) + 0.04 * (run > 1))
    overcard = len(cards) > 3 and ranks[-1] > max(ranks[:-1])
    return (
        category / 8,
        suited,
        run,
        max(ranks),
        ranks[-1] * (len(cards) > 3),
        overcard,
        potential,
    )


def features_of(
    context: DecisionContext, board: str, players: Sequence[Frequencies], generic: Frequencies
) -> list[float]:
    """A row of `FEATURES`. `board` may run ahead of the decision: the rest is cut off."""
    at, own = context, players[context.seat]
    bets = sum(choice == RAISE for _, _, choice in at.trail)
    calls = sum(choice == CALL and owed > 0 for _, owed, choice in at.trail)
    rules = expert_triple(at.trail, at.to_call, at.pot, at.level)
    aggressor = players[at.aggressor].overall()[RAISE] if at.aggressor != NOBODY else 0.0
    return [
        *(at.round, at.seat, at.seats, at.active, at.waiting, at.to_call, at.pot, at.level),
        *(at.callers, at.last, at.latest, at.bets, at.raises, at.calls, at.opponent_bets),
        *(at.aggressor_waits, at.ahead / max(at.active - 1, 1), at.aggressor == at.seat),
        *(bets, calls, at.to_call / (at.pot + at.to_call or 1), bets / (bets + calls or 1)),
        *(at.level > at.to_call, at.owed == 1, at.owed == 2, at.round == 2, at.round == 3),
        *(at.latest == CALLED, at.latest >= BET, at.active / 10, at.active == 2, at.ahead == 0),
        *(at.ahead == at.active - 1, estimated_strength(at.trail)),
        *(rules[CALL] == max(rules), rules[RAISE] == max(rules), 1.0),
        *board_features(board[: 2 * _BOARD_CARDS[at.round]]),
        *(*rules, *generic.triple(at), *own.triple(at), *own.broad(at.round, at.owed)),
        *(*own.overall(), log1p(sum(own.counts)), 1 - own.broad(0, 1)[0], aggressor),
    ]
