"""The page where a person answers a drill's questions."""

from typing import Any

from hulhe.study.drill import Drill, drill_state
from hulhe.study.questions import Filter
from hulhe.web.guard import guarded_app
from hulhe.web.study import class_grid


def drill_app(drill: Drill) -> Any:
    """The page of `hulhe drill`."""

    def state() -> dict[str, Any]:
        shown = drill_state(drill)
        shown["spot"]["grid"] = class_grid(drill.game)
        return shown

    def deal(given: dict[str, str]) -> None:
        words = (given.get(key, "") for key in ("round", "position", "history"))
        drill.deal(Filter.read(drill.game, *words))

    def answer(given: dict[str, str]) -> None:
        drill.answer(given.get("action", ""))

    return guarded_app("drill.html", state, {"deal": deal, "answer": answer})
