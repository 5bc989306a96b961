"""The manual's links, code and shown output. docs/contributing.md says how blocks are checked."""

import ast
import doctest
import re
import runpy
import shlex
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from typer.main import get_command

import hulhe
from hulhe.cli.commands import app
from hulhe.game.acpc import parse_definition
from hulhe.recipe.recipe import load_recipe
from tests.helpers import TESTS

ROOT, DOCS = TESTS.parent, TESTS.parent / "docs"
PAGES = [ROOT / "README.md", ROOT / "strategies/README.md", *sorted(DOCS.rglob("*.md"))]
COMMANDS = get_command(app).commands
FENCE = re.compile(r"^(?:<!-- (slow|file: \S+) -->\n)?```(\w*)\n(.*?)^```", re.S | re.M)
COMMAND = re.compile(r"^(?:scripts/)?hulhe (.*)", re.MULTILINE)
#: The commands that take seconds, and need no files but those of the page's earlier blocks.
SHORT = re.compile(
    r"(ask|list|export)\b|odds .*--board|resolve .*--board \w{10}"
    r"|(solve|counter|exploit|match) .*--game leduc|(exploit plus|value response)\.h5"
)
OUTPUTS = ("-o", "--report", "--response", "--log")
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


class Block(NamedTuple):
    mark: str
    language: str
    text: str


def blocks(page):
    return [Block(*parts) for parts in FENCE.findall(page.read_text("utf-8"))]


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def page_id(page):
    return page.relative_to(ROOT).as_posix().removeprefix("docs/")


@cache
def anchors(page):
    """As GitHub makes them. The site's own are checked when it is built."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_links_anchors_and_named_files_exist(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose(page)):
        target = (page.parent / path).resolve() if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
    text = page.read_text("utf-8")
    for path in re.findall(r"(?<![\w/])(?:scripts|tests|solver)/[\w/.-]*\w", text):
        assert (ROOT / path).exists(), path
    for path in re.findall(r"`(\w+/[\w/]+\.py)`", text):
        assert (ROOT / path).exists() or (ROOT / "solver/hulhe" / path).exists(), path


def test_pages_that_the_source_names_exist():
    for source in (ROOT / "solver").rglob("*.py"):
        for path in re.findall(r"docs/[\w/-]+\.md", source.read_text("utf-8")):
            assert (ROOT / path).exists(), f"{source.name} names {path}"


class Reader:
    """Follows a page from top to bottom, in an empty folder."""

    def __init__(self, cli, is_patient):
        self.cli, self.is_patient, self.session = cli, is_patient, {}

    def follow(self, block):
        if block.mark.startswith("file: "):
            Path(block.mark.removeprefix("file: ")).write_text(block.text, "utf-8")
        runs = self.is_patient or block.mark != "slow"
        if block.language in ("python", "pycon", "console", "sh"):
            getattr(self, block.language)(block.text, runs)
        elif block.language == "toml":
            Path("recipe.toml").write_text(block.text, "utf-8")
            assert load_recipe("recipe.toml").description
        elif block.text.startswith("GAMEDEF"):
            assert parse_definition(block.text).rounds

    def python(self, text, runs):
        code = compile(text, "<manual>", "exec")
        if runs:
            exec(code, {})

    def pycon(self, text, runs):
        test = doctest.DocTestParser().get_doctest(text, self.session, "manual", None, 0)
        assert [ast.parse(example.source) for example in test.examples]
        if runs:
            report = []
            runner = doctest.DocTestRunner(verbose=False, optionflags=LOOSELY)
            failed = runner.run(test, out=report.append, clear_globs=False).failed
            assert not failed, "".join(report)
            self.session = test.globs

    def console(self, text, runs):
        for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            line, _, shown = step.partition("\n")
            out = self.command(COMMAND.fullmatch(line)[1], runs)
            assert not runs or doctest.OutputChecker().check_output(shown, out, LOOSELY), out

    def sh(self, text, runs):
        for line in COMMAND.findall(text):
            self.command(line, runs and SHORT.match(line))

    def command(self, line, runs):
        name, *arguments = shlex.split(line, comments=True)
        COMMANDS[name].make_context(name, list(arguments))
        if not runs:
            return None
        written = [Path(arguments[i + 1]) for i, word in enumerate(arguments) if word in OUTPUTS]
        for path in written:
            path.unlink(missing_ok=True)
        out = self.cli(name, *arguments).out
        assert out or written
        assert all(path.stat().st_size for path in written)
        return out


def readings():
    for page in PAGES:
        marks = [block.mark for block in blocks(page)]
        if marks:
            yield pytest.param(page, False, id=page_id(page))
        if "slow" in marks:
            yield pytest.param(page, True, id=f"{page_id(page)}-in-full", marks=pytest.mark.slow)


@pytest.mark.parametrize(("page", "is_patient"), list(readings()))
def test_code_runs_and_gives_the_output_that_is_shown(page, is_patient, cli, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    if page.name != "tutorial.md":  # other pages take it that the reader has these
        for name in ("mine.h5", "quick.h5"):
            hulhe.load("call-or-raise").save(name)
    reader = Reader(cli, is_patient)
    try:
        for block in blocks(page):
            reader.follow(block)
    finally:
        sys.modules.pop("mybot", None)


def test_wrong_output_is_noticed(cli):
    reader = Reader(cli, is_patient=False)
    for language, text in [
        ("pycon", ">>> 1 + 1\n3\n"),
        ("console", "$ hulhe ask always-call --hand AhKh\nfold 100.0%\n...\n"),
    ]:
        with pytest.raises(AssertionError):
            reader.follow(Block("", language, text))


def test_the_reference_has_every_name_and_command():
    names = (DOCS / "reference/python.md").read_text("utf-8")
    assert set(re.findall(r"^::: hulhe\.(\w+)$", names, re.MULTILINE)) == set(hulhe.__all__)
    for name, members in re.findall(r"hulhe\.(\w+)\n +options: {members: \[(.*)\]", names):
        assert set(members.split(", ")) <= set(dir(getattr(hulhe, name))), name
    commands = (DOCS / "reference/commands.md").read_text("utf-8")
    assert set(re.findall(r"^## hulhe (\w+)$", commands, re.MULTILINE)) == set(COMMANDS)


def test_the_reference_is_up_to_date():
    for path, text in runpy.run_path(str(ROOT / "scripts/write_reference.py"))["pages"]().items():
        assert path.read_text("utf-8") == text, "Run scripts/write_reference.py."


def test_every_page_is_in_the_index():
    listed = set(re.findall(r"\]\(([^)#]+)\)", prose(DOCS / "index.md")))
    assert listed | {"index.md"} == {page_id(page) for page in DOCS.rglob("*.md")}


def test_the_readme_repeats_only_figures_that_stand_together_in_the_benchmarks():
    def rows(text):
        lines = re.findall(r"^\|(.*)\|$", text, re.MULTILINE)
        return [[cell.strip() for cell in line.split("|")] for line in lines]

    section = prose(ROOT / "README.md").partition("## Figures")[2].partition("\n## ")[0]
    headlines, measured = rows(section)[2:], rows(prose(DOCS / "benchmarks.md"))
    assert headlines
    for job, *figures in headlines:
        assert any(set(figures) - {""} <= set(row) for row in measured), job
