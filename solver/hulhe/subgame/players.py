"""The named players who search from the shipped blueprint."""

from functools import cache

from hulhe.strategy.loading import load
from hulhe.strategy.table import Strategy
from hulhe.subgame.preflop import read_preflop, with_preflop
from hulhe.subgame.resolver import Resolver


@cache
def _blueprint() -> Strategy:
    return load("blueprint")


class SearchTurn(Resolver):
    """Follows the blueprint, and solves from the turn on."""

    def __init__(self) -> None:
        super().__init__(_blueprint(), rounds=2, method="hybrid")
        self.name = self.__name__ = "search-turn"


class SearchFlop(Resolver):
    """Has a table of its own before the flop, and solves from the flop on."""

    def __init__(self) -> None:
        super().__init__(with_preflop(_blueprint(), read_preflop()), rounds=3, method="hybrid")
        self.name = self.__name__ = "search-flop"
