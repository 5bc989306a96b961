"""The pages for studying: the viewer, and the drill."""

from pathlib import Path
from typing import Any

from hulhe.strategy.policy import Policy
from hulhe.study.drill import Drill, drill_state
from hulhe.study.questions import Filter
from hulhe.web.server import local_app
from hulhe.web.study import Given, Study, class_grid


def study_app(strategy: Policy | None, spot_file: Path | None = None) -> Any:
    """The page of `hulhe view`, for a strategy, a solved spot, or both."""
    study = Study(strategy, spot_file)
    calls = (study.spot, study.solve, study.progress, study.stop)
    files = (study.save, study.files, study.open, study.close)
    return local_app("view.html", {call.__name__: call for call in calls + files})


def drill_app(drill: Drill) -> Any:
    """The page of `hulhe drill`."""

    def state(_: Given) -> dict[str, Any]:
        shown = drill_state(drill)
        shown["spot"]["grid"] = class_grid(drill.game)
        return shown

    def deal(given: Given) -> dict[str, Any]:
        words = (given.get(key, "") for key in ("round", "position", "history"))
        drill.deal(Filter.read(drill.game, *words))
        return state(given)

    def answer(given: Given) -> dict[str, Any]:
        shown = drill_state(drill)
        # Another tab may have moved the drill on, and this one's answer is not for that question.
        if (given.get("hand"), given.get("history")) == (shown["hand"], shown["spot"]["history"]):
            drill.answer(given.get("action", ""))
        return state(given)

    return local_app("drill.html", {"state": state, "deal": deal, "answer": answer})
