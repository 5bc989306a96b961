"""An equilibrium solver for heads-up limit hold'em.

The names here are the public interface. The modules behind them may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hulhe.runtime.errors import HulheError, RunError
from hulhe.runtime.progress import Progress

if TYPE_CHECKING:
    from hulhe.equilibrium.describing import abstract
    from hulhe.equilibrium.resolving import resolve
    from hulhe.equilibrium.safe_resolving import Resolver
    from hulhe.equilibrium.solution import Solution
    from hulhe.equilibrium.solving import solve
    from hulhe.response.abstract import abstract_exploitability
    from hulhe.response.exploitability import Exploitability, exploitability
    from hulhe.response.head_to_head import Value, value
    from hulhe.strategy.exporting import export
    from hulhe.strategy.functions import tabulate
    from hulhe.strategy.loading import load
    from hulhe.strategy.table import Strategy
    from hulhe.web.report import write_report

__all__ = [
    "Exploitability",
    "HulheError",
    "Progress",
    "Resolver",
    "RunError",
    "Solution",
    "Strategy",
    "Value",
    "abstract",
    "abstract_exploitability",
    "exploitability",
    "export",
    "load",
    "resolve",
    "solve",
    "tabulate",
    "value",
    "write_report",
]

# Imported on first use, so that `hulhe --help` does not wait for Numba.
_HOMES = {
    "Exploitability": "response.exploitability",
    "Resolver": "equilibrium.safe_resolving",
    "Solution": "equilibrium.solution",
    "Strategy": "strategy.table",
    "Value": "response.head_to_head",
    "abstract": "equilibrium.describing",
    "abstract_exploitability": "response.abstract",
    "exploitability": "response.exploitability",
    "export": "strategy.exporting",
    "load": "strategy.loading",
    "resolve": "equilibrium.resolving",
    "solve": "equilibrium.solving",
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
