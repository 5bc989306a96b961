import json
import signal
import sys
from types import SimpleNamespace

import pytest
from hypothesis import settings

import hulhe
from hulhe.cli.main import main
from tests.helpers import make_game, write_recipe

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

BUCKETED_ROUNDS = [
    "",
    'cards = "distribution";buckets = [4, 3]',
    'cards = "distribution";buckets = 10',
    'cards = "ochs";buckets = [3, 3]',
]


#: The folders, files and tests that `-m long` runs. They start programs, or take many seconds.
LONG = (
    *("web/", "parallel/", "jit/", "bots/test_matches", "bots/test_adaptive", "cli/test_pipes"),
    *("test_docs", "test_any_input", "test_examples", "runtime/test_faults", "lp/test_psopti"),
    *("response/test_estimate", "response/test_journal", "storage/test_writing"),
    *("lp/test_lp.py::test_stopping", "lp/test_lp.py::test_the_time_limit"),
    *("storage/test_checksum.py::test_no_changed_bit", "cards/test_ranking.py::test_all_seven"),
    *("strategy/test_table.py::test_hands_that_differ", "arena/test_matches.py::test_threads"),
    "response/test_reference.py::test_full_holdem",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.removeprefix("tests/").startswith(LONG):
            item.add_marker("long")


@pytest.fixture(scope="session")
def short_recipe(tmp_path_factory):
    """Hold'em's shape on 16 cards, with imperfect recall."""
    game = make_game(4, 4, 2, (0, 3, 1, 1), caps=(2, 1, 1, 2))
    folder, solver = tmp_path_factory.mktemp("short"), 'method = "cfr-br";iterations = 600'
    return write_recipe(folder, game, BUCKETED_ROUNDS, solver, "short")


@pytest.fixture(scope="session")
def short_strategy(short_recipe):
    return hulhe.solve(short_recipe)


@pytest.fixture(scope="session")
def leduc():
    return hulhe.solve(game="leduc")


@pytest.fixture
def run_main(monkeypatch, capsys, tmp_path):
    """Runs the command in this process, in an empty folder, and gives its status and output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["hulhe", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def cli(run_main):
    """The same for a command whose status is known."""

    def run(*arguments, status=0):
        code, out, err = run_main(*arguments)
        assert code == status, err
        return (
            json.loads(out)
            if "--json" in arguments and not status
            else SimpleNamespace(out=out, err=err)
        )

    return run
