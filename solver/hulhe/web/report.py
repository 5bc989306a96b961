"""The exploitability report: one HTML page with no scripts and no outside files."""

from importlib.metadata import version
from pathlib import Path

import jinja2

from hulhe.response.exploitability import Exploitability
from hulhe.runtime.files import PathLike, check_writable, replacing
from hulhe.web.drawing import curve_plot, figure, hand_grid, stripes

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("hulhe.web", "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(figure=figure, hand_grid=hand_grid, stripes=stripes)


def write_report(measure: Exploitability, path: PathLike) -> None:
    """Write a page that shows where a measured strategy leaks."""
    check_writable(Path(path))
    details = measure.details
    own = {"name": details["strategy"], "mbb": measure.mbb, "source": None}
    page = _TEMPLATES.get_template("report.html").render(
        measure=measure,
        details=details,
        ranking=sorted([own, *details["published"]], key=lambda row: row["mbb"]),
        plot=curve_plot(details["curve"]),
        version=version("hulhe"),
    )
    with replacing(Path(path)) as temporary:
        temporary.write_text(page, "utf-8", errors="replace")
