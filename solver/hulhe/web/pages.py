"""The page for studying a strategy."""

from typing import Any

from hulhe.strategy.table import Strategy
from hulhe.web.server import local_app
from hulhe.web.study import Study


def study_app(strategy: Strategy) -> Any:
    """The page of `hulhe view`."""
    study = Study(strategy)

    def place(given: dict[str, str]) -> tuple[str, str]:
        return given.get("board", ""), given.get("history", "")

    calls = {
        "spot": lambda given: study.spot(*place(given)),
        "resolve": lambda given: study.resolved(*place(given)),
    }
    return local_app("view.html", calls)
