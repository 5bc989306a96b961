"""Reports of a comparison, a review or a set of flops: one HTML page, with no outside files."""

from importlib.metadata import version
from pathlib import Path

import jinja2

from hulhe.response.differences import Diff
from hulhe.storage.files import check_output, replacing

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("hulhe.web", "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES = {Diff: "diff.html"}


def write_study_report(result: Diff, path: Path) -> None:
    """Write a result's page."""
    check_output(path)
    page = _TEMPLATES.get_template(_PAGES[type(result)]).render(
        result=result, version=version("hulhe")
    )
    with replacing(path) as temporary:
        temporary.write_text(page, "utf-8", errors="replace")
