"""Miximax's opponent: action counts in the betting tree, and histograms of the hands shown down.

Nodes that differ only in details of the earlier rounds share their counts.
"""

import numpy as np

from hulhe.game.betting import ACTIONS, Betting, Round
from hulhe.opponents.frequencies import USUAL
from hulhe.runtime.arrays import Array

_RANKS = 10
_PRIOR_ACTIONS, _PRIOR_SHOWDOWNS = 4, 3
#: A round's betting is summed up as 3 * (the opponent's raises, to 2) + (ours, to 2).
_SUMMARIES = 9


def _summaries(rules: Round, seat: int) -> Array:
    """By continuation, for an opponent in `seat`."""
    raisers = [
        [rules.actor(end[:i]) for i, action in enumerate(end) if action == "r"]
        for end in rules.continuations
    ]
    return np.array([3 * min(by.count(seat), 2) + min(by.count(1 - seat), 2) for by in raisers])


class TreeModel:
    """Its seat is the opponent's."""

    def __init__(self, betting: Betting) -> None:
        self._betting = betting
        #: By seat and round, the summary of the round before each entry; then of each showdown.
        self._before = [
            [np.zeros(1, int)]
            + [
                np.tile(_summaries(rules, seat), betting.entry_count(r))
                for r, rules in enumerate(betting.rounds)
            ]
            for seat in (0, 1)
        ]
        self._actions = [
            {
                within: np.zeros((_SUMMARIES, len(rules.actions(within))))
                for within in rules.decisions
            }
            for rules in betting.rounds
        ]
        #: [the turn's summary, the river's, rank]
        self._shown = np.zeros((_SUMMARIES, _SUMMARIES, _RANKS))

    def add(self, history: str, seat: int, strength: float | None) -> None:
        """Count a finished hand, with the opponent's strength if it was shown."""
        entry, summaries = 0, []
        for r, played in enumerate(history.split("/")):
            rules = self._betting.rounds[r]
            for i, action in enumerate(played):
                if rules.actor(within := played[:i]) == seat:
                    at = self._before[seat][r][entry], rules.actions(within).index(action)
                    self._actions[r][within][at] += 1
            if played in rules.continuations:
                entry = entry * len(rules.continuations) + rules.continuations.index(played)
                summaries.append(self._before[seat][r + 1][entry])
        if strength is not None:
            self._shown[*summaries[-2:], min(int(strength * _RANKS), _RANKS - 1)] += 1

    def action_probs(self, r: int, entries: slice, within: str) -> Array:
        """[legal action, entry] probabilities at one of the opponent's decisions."""
        rules, counts = self._betting.rounds[r], self._actions[r][within]
        legal = rules.actions(within)
        usual = np.array([USUAL["f" in legal][ACTIONS.index(action)] for action in legal])
        broad = _smoothed(counts.sum(axis=0), usual / usual.sum(), _PRIOR_ACTIONS)
        summaries = self._before[rules.actor(within)][r][entries]
        return np.asarray(_smoothed(counts, broad, _PRIOR_ACTIONS)[summaries].T)

    def win_probs(self, seat: int, cells: int) -> Array:
        """[river entry, continuation, cell] probabilities that a strength in that cell wins."""
        raises = np.arange(_SUMMARIES)[:, None] // 3
        tilted = ((np.arange(_RANKS) + 0.5) / _RANKS) ** (0.3 + raises)
        overall = _smoothed(self._shown.sum(axis=(0, 1)), np.full(_RANKS, 1 / _RANKS), _RANKS)
        prior = tilted * overall / (tilted @ overall)[:, None]
        broad = _smoothed(self._shown.sum(axis=0), prior, _PRIOR_SHOWDOWNS)
        # The share of each rank's hands that lie below the middle of each cell.
        below = ((np.arange(cells) + 0.5) * _RANKS / cells - np.arange(_RANKS)[:, None]).clip(0, 1)
        wins = _smoothed(self._shown, broad, _PRIOR_SHOWDOWNS) @ below
        turn, river = self._before[seat][-2:]
        return np.asarray(wins[turn[:, None], river.reshape(len(turn), -1)])


def _smoothed(counts: Array, prior: Array, weight: float) -> Array:
    return np.asarray((counts + weight * prior) / (counts.sum(axis=-1, keepdims=True) + weight))
