"""A user's names reach the terminal as text."""

import io
import sys

import pytest

import hulhe
from hulhe.cli import display
from tests.helpers import make_game, write_recipe

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="forbids such names")

NAME, SHOWN = "a\x1b[2J", r"a\x1b[2J"


def test_a_files_name_is_escaped(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("c\nq\n"))
    recipe = write_recipe(tmp_path, make_game(3, 1, 1, (0,)), [""], name=NAME)
    kuhn = ("--game", "kuhn")
    printed = [
        cli("play", "always-call", *kuhn, "--text", "--log", f"{NAME}.log"),
        cli("match", "uniform", "uniform", *kuhn, "--hands", 10, "--report", f"{NAME}.html"),
        cli("abstract", recipe),
        cli("solve", *kuhn, "--iterations", 5, "-o", f"{NAME}.h5"),
        cli("info", f"{NAME}.h5"),
        cli("drill", f"{NAME}.h5", "--text", "--score", NAME),
    ]

    def stop(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(hulhe, "solve", stop)
    printed.append(cli("solve", *kuhn, "-o", f"{NAME}.h5", status=130))
    for one in printed:
        assert SHOWN in one.out + one.err and "\x1b" not in one.out + one.err


@pytest.mark.parametrize("is_terminal", [False, True])
def test_progress_obeys_neither_codes_nor_markup(is_terminal, monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setenv("TERM", "xterm"), monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setattr(display, "_QUIET_SECONDS_AT_FIRST", 0)
    with display.shown_progress() as progress:
        progress(hulhe.Progress(f"[/]{NAME}", 0.5, f"[/b]{NAME}"))
    assert f"[/]{SHOWN}" in screen.getvalue() and f"[/b]{SHOWN}" in screen.getvalue()


def test_a_report_that_came_too_soon_is_shown_if_its_stage_goes_on(monkeypatch, capsys):
    with display.shown_progress() as progress:
        progress(hulhe.Progress("Brief"))
    monkeypatch.setattr(display, "_QUIET_SECONDS_AT_FIRST", 0.3)
    with display.shown_progress() as progress:
        progress(hulhe.Progress("Compiling"))
        progress._timer.join()
        assert capsys.readouterr().err.partition("] ")[2] == "Compiling\n"
