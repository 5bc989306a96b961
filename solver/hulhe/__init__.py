"""An equilibrium solver for heads-up limit hold'em.

The names here are the public interface. The modules behind them may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hulhe.runtime.errors import HulheError, RunError
from hulhe.runtime.progress import Progress

if TYPE_CHECKING:
    from hulhe.adapters.acpc_client import join_acpc
    from hulhe.adapters.acpc_seat import AcpcSeat
    from hulhe.adapters.openspiel import from_openspiel, openspiel_bot, openspiel_policy
    from hulhe.adapters.pettingzoo import PettingZooPolicy
    from hulhe.adapters.rlcard import RLCardAgent
    from hulhe.arena.local_response import local_best_response
    from hulhe.arena.matches import match
    from hulhe.arena.results import Match, MatchStopped
    from hulhe.arena.scoring import score
    from hulhe.bots.adaptive import Adaptive
    from hulhe.cards.odds import odds
    from hulhe.countering.api import Counter, counter
    from hulhe.game.bot import Bot, View
    from hulhe.histories.reading import read_hands
    from hulhe.histories.record import Hand
    from hulhe.histories.summary import summarise_hands
    from hulhe.opponents.model import Model, load_model
    from hulhe.opponents.training import model
    from hulhe.response.abstract import abstract_exploitability
    from hulhe.response.exploitability import Exploitability, exploitability
    from hulhe.response.head_to_head import Value, value
    from hulhe.strategy.exporting import export
    from hulhe.strategy.functions import tabulate
    from hulhe.strategy.loading import load
    from hulhe.strategy.table import Strategy
    from hulhe.subgame.api import resolve
    from hulhe.subgame.safe import Resolver
    from hulhe.subgame.solution import Solution
    from hulhe.training.api import solve
    from hulhe.training.describe import abstract
    from hulhe.web.report import write_report

__all__ = [
    "AcpcSeat",
    "Adaptive",
    "Bot",
    "Counter",
    "Exploitability",
    "Hand",
    "HulheError",
    "Match",
    "MatchStopped",
    "Model",
    "PettingZooPolicy",
    "Progress",
    "RLCardAgent",
    "Resolver",
    "RunError",
    "Solution",
    "Strategy",
    "Value",
    "View",
    "abstract",
    "abstract_exploitability",
    "counter",
    "exploitability",
    "export",
    "from_openspiel",
    "join_acpc",
    "load",
    "load_model",
    "local_best_response",
    "match",
    "model",
    "odds",
    "openspiel_bot",
    "openspiel_policy",
    "read_hands",
    "resolve",
    "score",
    "solve",
    "summarise_hands",
    "tabulate",
    "value",
    "write_report",
]

# Imported on first use, so that `hulhe --help` does not wait for Numba.
_HOMES = {
    "AcpcSeat": "adapters.acpc_seat",
    "Adaptive": "bots.adaptive",
    "Bot": "game.bot",
    "Counter": "countering.api",
    "Exploitability": "response.exploitability",
    "Hand": "histories.record",
    "Match": "arena.results",
    "MatchStopped": "arena.results",
    "Model": "opponents.model",
    "PettingZooPolicy": "adapters.pettingzoo",
    "RLCardAgent": "adapters.rlcard",
    "Resolver": "subgame.safe",
    "Solution": "subgame.solution",
    "Strategy": "strategy.table",
    "Value": "response.head_to_head",
    "View": "game.bot",
    "abstract": "training.describe",
    "abstract_exploitability": "response.abstract",
    "counter": "countering.api",
    "exploitability": "response.exploitability",
    "export": "strategy.exporting",
    "from_openspiel": "adapters.openspiel",
    "join_acpc": "adapters.acpc_client",
    "load": "strategy.loading",
    "load_model": "opponents.model",
    "local_best_response": "arena.local_response",
    "match": "arena.matches",
    "model": "opponents.training",
    "odds": "cards.odds",
    "openspiel_bot": "adapters.openspiel",
    "openspiel_policy": "adapters.openspiel",
    "read_hands": "histories.reading",
    "resolve": "subgame.api",
    "score": "arena.scoring",
    "solve": "training.api",
    "summarise_hands": "histories.summary",
    "tabulate": "strategy.functions",
    "value": "response.head_to_head",
    "write_report": "web.report",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'hulhe' has no attribute {name!r}")
        return getattr(import_module(f"hulhe.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
