import re

import pytest

from hulhe.abstraction.recipe import load_recipe
from hulhe.game.acpc import parse_definition
from tests.helpers import TESTS

PAGES = [TESTS.parent / "README.md", *sorted((TESTS.parent / "docs").glob("*.md"))]


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [text for kind, text in found if kind == language]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
    for code in blocks(page, "python"):
        exec(code, {})
    for text in blocks(page, "toml"):
        (tmp_path / "a.toml").write_text(text)
        assert load_recipe(tmp_path / "a.toml").description
    for text in blocks(page, ""):
        assert not text.startswith("GAMEDEF") or parse_definition(text).rounds
