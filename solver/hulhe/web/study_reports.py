"""Reports of a comparison, a review or a set of flops: one HTML page, with no outside files."""

from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlencode

import jinja2

from hulhe.response.differences import Diff
from hulhe.storage.files import check_output, replacing
from hulhe.study.flops import FlopReport
from hulhe.study.reviewing import Review
from hulhe.web.ports import VIEW_PORT

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("hulhe.web", "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES = {Diff: "diff.html", Review: "review.html", FlopReport: "flops.html"}


def write_study_report(
    result: Diff | Review | FlopReport, path: Path, view_port: int = VIEW_PORT
) -> None:
    """Write a result's page, whose links lead to the viewer on a local port."""

    def viewer(**place: str) -> str:
        return f"http://127.0.0.1:{view_port}/#{urlencode(place, safe='/')}"

    check_output(path)
    page = _TEMPLATES.get_template(_PAGES[type(result)]).render(
        result=result,
        viewer=viewer,
        port_option="" if view_port == VIEW_PORT else f" --port {view_port}",
        version=version("hulhe"),
    )
    with replacing(path) as temporary:
        temporary.write_text(page, "utf-8", errors="replace")
