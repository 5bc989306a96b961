"""A rough order of betting lines, from the likeliest to the rarest.

It decides which lines share a block, and so which ones sampled training can visit most often. It
needs no strategy: the shares below are those of sound heads-up limit play, to one figure.
"""

from hulhe.game.betting import Betting

#: The share of limps, and of each raise in turn, in a round with blinds.
_LIMP, _RAISES_OVER_BLINDS = 0.015, (0.99, 0.4, 0.005)
#: The same for each bet in a later round. The first is for a player who has been checked to.
_RAISES = (0.7, 0.3, 0.2)
#: How often the first player opens with a bet, having made the last raise or not.
_BET_AS_RAISER, _BET_AS_CALLER = 0.95, 0.1
#: A first round less likely than this puts all its lines behind the others.
_RARE_OPENING = 0.02


def likeliest_first(betting: Betting, round_: int) -> list[int]:
    """The numbers of a round's entries, in that order."""

    def rarity(history: str) -> tuple[bool, float]:
        opening = history[: history.find("/") + 1]
        return _likelihood(betting, opening) < _RARE_OPENING, -_likelihood(betting, history)

    histories = betting.entries(round_)
    return sorted(range(len(histories)), key=lambda entry: rarity(histories[entry]))


def _likelihood(betting: Betting, history: str) -> float:
    likelihood, raiser = 1.0, None
    for rules, actions in zip(betting.rounds, history.split("/"), strict=False):
        has_blinds = len(set(rules.blinds)) > 1
        shares = _RAISES_OVER_BLINDS if has_blinds else _RAISES
        for i, action in enumerate(actions):
            seat, before = rules.actor(actions[:i]), actions[:i]
            raises = shares[min(before.count("r"), len(shares) - 1)]
            if not before and has_blinds:
                raises = 1 - _LIMP
            elif not before:
                raises = _BET_AS_RAISER if raiser == seat else _BET_AS_CALLER
            elif before == "c" and has_blinds:
                raises = 0.5
            if action == "r":
                likelihood, raiser = likelihood * raises, seat
            elif "r" in rules.actions(before):
                likelihood *= 1 - raises
    return likelihood
