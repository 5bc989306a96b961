"""The page of the viewer."""

from pathlib import Path
from typing import Any

from hulhe.strategy.policy import Policy
from hulhe.web.server import local_app
from hulhe.web.study import Study


def study_app(strategy: Policy | None, spot_file: Path | None = None) -> Any:
    """The page of `hulhe view`, for a strategy, a solved spot, or both.

    Its `extensions["study"]` is the `Study` that answers it.
    """
    study = Study(strategy, spot_file)
    calls = (study.spot, study.lock, study.unlock, study.solve, study.progress, study.stop)
    in_turn = {call.__name__: call for call in (*calls, study.files, study.open, study.close)}
    app = local_app("view.html", in_turn, {"save": study.save})  # saving a flop takes a while
    app.extensions["study"] = study
    return app
