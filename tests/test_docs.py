import re
import shlex

import pytest
from typer.main import get_command

import hulhe
from hulhe.abstraction.recipe import load_recipe
from hulhe.cli.commands import app
from hulhe.game.acpc import parse_definition
from tests.helpers import TESTS

PAGES = [TESTS.parent / "README.md", *sorted((TESTS.parent / "docs").glob("*.md"))]
#: The commands that take seconds, and need no files but strategies.
SHORT = re.compile(r"hulhe (ask|odds|list|resolve|export|(solve|counter \S+) --game leduc)")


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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_the_short_ones_run(page, cli):
    for name in ("mine.h5", "quick.h5"):
        hulhe.load("call-or-raise").save(name)
    for line in re.findall(r"\bhulhe .*", "".join(blocks(page, "sh"))):
        name, *arguments = shlex.split(line, comments=True)[1:]
        get_command(app).commands[name].make_context(name, list(arguments))
        if SHORT.match(line):
            assert cli(name, *arguments).out or "-o" in arguments
