"""Every built-in player, by name."""

from collections.abc import Callable, Iterable
from itertools import chain, count
from pathlib import Path

from hulhe.bots.adaptive import Adaptive
from hulhe.bots.classic.bayesian import Bayesian
from hulhe.bots.classic.loki import Loki, PlainLoki
from hulhe.bots.classic.miximax import Miximax, Miximix
from hulhe.bots.classic.poki import Poki
from hulhe.bots.classic.pot_odds import PotOdds
from hulhe.bots.classic.professional import Professional
from hulhe.bots.classic.q_learner import QLearner
from hulhe.bots.classic.safe import Safe
from hulhe.bots.classic.tight_aggressive import TightAggressive
from hulhe.bots.classic.tight_passive import TightPassive
from hulhe.search.book import SearchFlop
from hulhe.search.resolver import SearchTurn
from hulhe.strategy.loading import FIXED_BOTS, FIXED_PLAYERS, shipped_strategies

SEARCH_PLAYERS: dict[str, type] = {"search-turn": SearchTurn, "search-flop": SearchFlop}
CLASSIC_BOTS: dict[str, type | str] = {
    "tight-passive": TightPassive,
    "tight-aggressive": TightAggressive,
    **FIXED_BOTS,
    "safe": Safe,
    "professional": Professional,
    "pot-odds": PotOdds,
    "bayesian": Bayesian,
    "loki": Loki,
    "loki-plain": PlainLoki,
    "poki": Poki,
    "miximax": Miximax,
    "miximix": Miximix,
    "q-learner": QLearner,
}
#: Each is a strategy's file, a class, or the name of a fixed player.
NAMES: dict[str, Path | type | str] = {
    **shipped_strategies(),
    **SEARCH_PLAYERS,
    **{name: name for name in FIXED_PLAYERS},
    **CLASSIC_BOTS,
    "adaptive": Adaptive,
}


def numbered(names: Iterable[str], key: Callable[[str], str] = str) -> list[str]:
    """The names, with a number after each whose `key` an earlier one has."""
    unique: dict[str, str] = {}
    for name in names:
        options = chain([name], (f"{name}-{number}" for number in count(2)))
        free = next(option for option in options if key(option) not in unique)
        unique[key(free)] = free
    return list(unique.values())
