"""The page where a person plays a bot."""

from typing import Any

from hulhe.arena.session import Session
from hulhe.web.server import local_app


def table_app(session: Session) -> Any:
    """The page of `hulhe play`."""

    def deal(_: dict[str, str]) -> dict[str, Any]:
        session.deal()
        return session.state()

    def act(given: dict[str, str]) -> dict[str, Any]:
        session.act(given.get("action", ""))
        return session.state()

    return local_app("play.html", {"deal": deal, "act": act})
