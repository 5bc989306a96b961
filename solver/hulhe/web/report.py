"""Reports of results: each is one HTML page, with no outside files."""

from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2

from hulhe.arena.results import Match
from hulhe.game.wording import assumed_note
from hulhe.response.exploitability import Exploitability
from hulhe.runtime.arguments import as_path, wrong_type
from hulhe.storage.files import PathLike, check_output, replacing
from hulhe.study.flops import FlopReport
from hulhe.study.grader import RULE
from hulhe.study.review import Review
from hulhe.training.counter import Counter
from hulhe.values.diff import Diff
from hulhe.web.drawing import bankroll_plot, curve_plot, figure, hand_grid, stripes, trade_plot
from hulhe.web.server import VIEW_PORT

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("hulhe.web", "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(figure=figure, hand_grid=hand_grid, stripes=stripes)
_TEMPLATES.globals.update(rule=RULE, assumed_note=assumed_note)
_STUDY_PAGES = {Diff: "diff.html", Review: "review.html", FlopReport: "flops.html"}


def write_report(
    measure: Exploitability | Match | Counter | Diff | Review | FlopReport, path: PathLike
) -> None:
    """Write a result's page, such as where a strategy leaks or how a match went.

    Args:
        measure: The result of `exploitability`, `match`, `score`, `counter`, `diff`, `review`
            or `flop_report`.
        path: The HTML file. An existing one is replaced only once the new one is whole.

    Raises:
        HulheError: If `measure` is none of those, or the path cannot be written.
        RunError: If writing fails.
    """
    if isinstance(measure, Diff | Review | FlopReport):
        write_study_report(measure, as_path("path", path))
        return
    if not isinstance(measure, Exploitability | Match | Counter):
        raise wrong_type("measure", measure, "a result, such as that of exploitability or match")
    path = as_path("path", path)
    check_output(path, measure.model if isinstance(measure, Counter) else None)
    if isinstance(measure, Counter):
        page = _render("counter.html", counter=measure, plot=trade_plot(measure.curve))
    elif isinstance(measure, Match):
        plot = bankroll_plot(measure.marks, [player.bankroll for player in measure.players])
        page = _render("match.html", match=measure, plot=plot)
    else:
        page = _leaks_page(measure)
    _write(page, path)


def write_study_report(
    result: Diff | Review | FlopReport, path: Path, view_port: int = VIEW_PORT
) -> None:
    """Write a result's page, whose links lead to the viewer on a local port."""

    def viewer(**place: str) -> str:
        return f"http://127.0.0.1:{view_port}/#{urlencode(place, safe='/')}"

    check_output(path)
    port_option = "" if view_port == VIEW_PORT else f" --port {view_port}"
    template = _STUDY_PAGES[type(result)]
    _write(_render(template, result=result, viewer=viewer, port_option=port_option), path)


def _write(page: str, path: Path) -> None:
    with replacing(path) as temporary:
        temporary.write_text(page, "utf-8", errors="replace")


def _render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(version=version("hulhe"), **values)


def _leaks_page(measure: Exploitability) -> str:
    details = measure.details
    own: dict[str, Any] = {"name": details["strategy"], "mbb": measure.mbb, "source": None}
    return _render(
        "report.html",
        measure=measure,
        details=details,
        ranking=sorted([own, *details["published"]], key=lambda row: row["mbb"]),
        plot=curve_plot(details["curve"]),
    )
