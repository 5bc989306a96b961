"""Reports of a measure, a match or a counter: one HTML page, with no scripts or outside files."""

from importlib.metadata import version
from typing import Any

import jinja2

from hulhe.arena.results import Match
from hulhe.countering.api import Counter
from hulhe.response.exploitability import Exploitability
from hulhe.runtime.arguments import as_path, wrong_type
from hulhe.storage.files import PathLike, check_output, replacing
from hulhe.web.drawing import bankroll_plot, curve_plot, figure, hand_grid, stripes, trade_plot

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("hulhe.web", "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(figure=figure, hand_grid=hand_grid, stripes=stripes)


def write_report(measure: Exploitability | Match | Counter, path: PathLike) -> None:
    """Write a page that shows where a strategy leaks, how a match went, or what trust buys.

    Args:
        measure: The result of `exploitability`, `match`, `score` or `counter`.
        path: The HTML file. An existing one is replaced only once the new one is whole.

    Raises:
        HulheError: If `measure` is none of those, or the path cannot be written.
        RunError: If writing fails.
    """
    if not isinstance(measure, Exploitability | Match | Counter):
        raise wrong_type("measure", measure, "the result of exploitability, match or counter")
    path = as_path("path", path)
    check_output(path, measure.model if isinstance(measure, Counter) else None)
    if isinstance(measure, Counter):
        page = _render("counter.html", counter=measure, plot=trade_plot(measure.curve))
    elif isinstance(measure, Match):
        plot = bankroll_plot(measure.marks, [player.bankroll for player in measure.players])
        page = _render("match.html", match=measure, plot=plot)
    else:
        page = _leaks_page(measure)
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
