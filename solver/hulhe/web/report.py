"""Reports of an exploitability or a match: one HTML page, with no scripts or outside files."""

from importlib.metadata import version
from pathlib import Path

import jinja2

from hulhe.arena.results import Match
from hulhe.response.exploitability import Exploitability
from hulhe.runtime.files import PathLike, check_writable, replacing
from hulhe.web.drawing import bankroll_plot, curve_plot, figure, hand_grid, stripes

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("hulhe.web", "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(figure=figure, hand_grid=hand_grid, stripes=stripes)


def write_report(measure: Exploitability | Match, path: PathLike) -> None:
    """Write a page that shows where a measured strategy leaks, or how a match went."""
    check_writable(Path(path))
    page = _match_page(measure) if isinstance(measure, Match) else _leaks_page(measure)
    with replacing(Path(path)) as temporary:
        temporary.write_text(page, "utf-8", errors="replace")


def _match_page(match: Match) -> str:
    plot = bankroll_plot(match.marks, [player.bankroll for player in match.players])
    template = _TEMPLATES.get_template("match.html")
    return template.render(match=match, plot=plot, version=version("hulhe"))


def _leaks_page(measure: Exploitability) -> str:
    details = measure.details
    own = {"name": details["strategy"], "mbb": measure.mbb, "source": None}
    return _TEMPLATES.get_template("report.html").render(
        measure=measure,
        details=details,
        ranking=sorted([own, *details["published"]], key=lambda row: row["mbb"]),
        plot=curve_plot(details["curve"]),
        version=version("hulhe"),
    )
