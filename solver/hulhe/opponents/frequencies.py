"""How often a player folds, calls and raises, by round, bets to call and own last action."""

from collections.abc import Iterable, Sequence

from hulhe.opponents.contexts import BET, CALL, CALLED, FOLD, RAISE, DecisionContext, Triple

#: By bets to call, what is assumed of a player who has not been seen.
USUAL: tuple[Triple, ...] = ((0.001, 0.599, 0.4), (0.35, 0.5, 0.15), (0.55, 0.37, 0.08))
#: Each context is filled up with this many actions from a broader one.
_PRIOR_ACTIONS = 5
_ROUNDS, _OWED, _LAST = 4, 3, 3
COUNTS = 3 * _ROUNDS * _OWED * _LAST


def smoothed(counts: Sequence[float], prior: Sequence[float]) -> Triple:
    """Frequencies that start from a prior."""
    total = sum(counts) + _PRIOR_ACTIONS
    return (
        (counts[FOLD] + _PRIOR_ACTIONS * prior[FOLD]) / total,
        (counts[CALL] + _PRIOR_ACTIONS * prior[CALL]) / total,
        (counts[RAISE] + _PRIOR_ACTIONS * prior[RAISE]) / total,
    )


def _start(decision: DecisionContext) -> int:
    last = (decision.latest >= CALLED) + (decision.latest >= BET)
    return 3 * ((decision.round * _OWED + decision.owed) * _LAST + last)


class Frequencies:
    """One player's counts, or with no `generic` table to fall back on, everyone's."""

    def __init__(self, generic: "Frequencies | None" = None) -> None:
        self.counts, self._generic = [0] * COUNTS, generic

    def add(self, contexts: Iterable[DecisionContext]) -> None:
        """Count some decisions, here and in the generic table."""
        for decision in contexts:
            at = _start(decision) + decision.choice
            self.counts[at] += 1
            if self._generic:
                self._generic.counts[at] += 1

    def broad(self, round_: int, owed: int) -> Triple:
        """Whatever the player's last action was."""
        prior = self._generic.broad(round_, owed) if self._generic else USUAL[owed]
        start = 3 * _LAST * (round_ * _OWED + owed)
        counts = self.counts[start : start + 3 * _LAST]
        return smoothed([sum(counts[choice::3]) for choice in range(3)], prior)

    def triple(self, decision: DecisionContext) -> Triple:
        """In a decision's own context."""
        start = _start(decision)
        return smoothed(self.counts[start : start + 3], self.broad(decision.round, decision.owed))

    def overall(self) -> Triple:
        """Over all decisions. The share of raises is McNally and Rafii's aggressiveness."""
        counts = [sum(self.counts[choice::3]) for choice in range(3)]
        return smoothed(counts, (0.3, 0.5, 0.2))
