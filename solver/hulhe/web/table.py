"""The page where a person plays a bot."""

from typing import Any

from hulhe.runtime.errors import HulheError
from hulhe.study.session import Session
from hulhe.web.guard import Step, guarded_app


def table_app(session: Session) -> Any:
    """The page of `hulhe play`."""

    def review(given: dict[str, str]) -> dict[str, Any]:
        number = given.get("number", "")
        if not (number.isascii() and number.isdigit() and len(number) < 20):
            raise HulheError("Give the number of the hand to review.")
        return {"review": session.review(int(number))}

    steps: dict[str, Step] = {
        "deal": lambda _: session.deal(),
        "act": lambda given: session.act(given.get("action", "")),
        "think": lambda _: session.think(),
        "advise": lambda _: {"advice": session.advise()},
    }
    return guarded_app("play.html", session.state, steps, {"review": review})
