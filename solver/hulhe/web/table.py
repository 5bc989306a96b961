"""The page where a person plays a bot."""

from collections.abc import Callable
from typing import Any

from hulhe.arena.session import Session
from hulhe.runtime.errors import HulheError
from hulhe.web.server import Call, local_app


def table_app(session: Session) -> Any:
    """The page of `hulhe play`.

    Every call that moves the game on names the `state` that it answers. If that is out of date,
    nothing is played, and the reply is the present state, marked `stale`.
    """
    latest = session.state()

    def answering(step: Callable[[dict[str, str]], dict[str, Any] | None]) -> Call:
        def call(given: dict[str, str]) -> dict[str, Any]:
            nonlocal latest
            if "state" not in given:
                raise HulheError("A request must name the state that it answers. Reload the page.")
            if given["state"] != latest["id"]:
                return latest | {"stale": True}
            try:
                extra = step(given)
            finally:
                latest = session.state()
            return latest | (extra or {})

        return call

    def review(given: dict[str, str]) -> dict[str, Any]:
        number = given.get("number", "")
        if not (number.isascii() and number.isdigit() and len(number) < 20):
            raise HulheError("Give the number of the hand to review.")
        return {"review": session.review(int(number))}

    calls = {
        "deal": answering(lambda _: session.deal()),
        "act": answering(lambda given: session.act(given.get("action", ""))),
        "think": answering(lambda _: session.think()),
        "advise": answering(lambda _: {"advice": session.advise()}),
        "review": review,
    }
    return local_app("play.html", calls, at_once={"state": lambda _: latest})
