"""The two local pages: studying a strategy, and playing a bot."""

from typing import Any

from hulhe.arena.session import Session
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


def table_app(session: Session) -> Any:
    """The page of `hulhe play`."""

    def deal(_: dict[str, str]) -> dict[str, Any]:
        session.deal()
        return session.state()

    def act(given: dict[str, str]) -> dict[str, Any]:
        session.act(given.get("action", ""))
        return session.state()

    return local_app("play.html", {"deal": deal, "act": act})
