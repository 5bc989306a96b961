"""Players keep to the threads that they are given, and no process outlives its match."""

import os
import signal
import subprocess
import sys
from contextvars import ContextVar
from functools import partial

import psutil
import pytest

import hulhe
from hulhe.parallel import processes
from hulhe.parallel.workers import Workers, thread_count
from hulhe.search import cache
from hulhe.search.search import Search
from tests.helpers import TESTS
from tests.parallel.children import assert_ended

TOOLS = {
    "match": lambda player, **given: hulhe.match(player, "uniform", hands=20, **given),
    "lbr": partial(hulhe.local_best_response, hands=20),
    "value": lambda player, **given: hulhe.value(player, "uniform", **given),
    "best_response": hulhe.best_response,
}


@pytest.fixture
def searched_on(monkeypatch, tmp_path):
    """The threads of each search, on a machine of seven cores."""
    seen, solve = set(), Search.solve

    def noting(search, tree, starts, workers):
        seen.add(workers.threads)
        return solve(search, tree, starts, workers)

    # Start with no default, whatever an earlier test in this process has left.
    monkeypatch.setattr("hulhe.parallel.workers._default_threads", ContextVar("", default=None))
    monkeypatch.setattr("loky.cpu_count", lambda: 7)
    monkeypatch.setattr("proclimits.get_cpu_limit", lambda: None)
    monkeypatch.setattr(processes, "_WORTH_SECONDS", float("inf"))
    monkeypatch.setattr(cache, "load_cached", lambda name: None)
    monkeypatch.setattr(Search, "solve", noting)
    return seen


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize(
    ("own", "given", "used"), [(None, 1, 1), (None, 3, 3), (None, None, 7), (2, 3, 2)]
)
def test_a_player_searches_on_the_threads_of_its_tool(leduc, searched_on, tool, own, given, used):
    TOOLS[tool](hulhe.Resolver(leduc, iterations=2, threads=own), threads=given)
    assert searched_on == {used}
    assert thread_count(None) == 7


def test_the_option_reaches_a_named_player(leduc, searched_on, cli, monkeypatch):
    def search_leduc(player):
        hulhe.Resolver.__init__(player, leduc, iterations=2)

    monkeypatch.setattr("hulhe.search.resolver.SearchTurn.__init__", search_leduc)
    match = ["match", "search-turn", "uniform", "--game", "leduc", "--hands", 20, "--log", "a.log"]
    for threads, arguments in enumerate(
        (
            ["ask", "search-turn", "--hand", "Ah", "--board", "Ks", "--history", "rc/"],
            match,
            ["lbr", "search-turn", "--game", "leduc", "--hands", 20],
            ["score", "a.log", "--known", "search-turn=search-turn"],
        ),
        1,
    ):
        searched_on.clear()
        cli(*arguments, "--threads", threads)
        assert searched_on == {threads}


def test_the_jobs_of_a_pool_have_its_default():
    with Workers(3) as pool:
        assert set(pool.map(thread_count, [None] * 9)) == {3}


def test_processes_share_the_threads(monkeypatch):
    monkeypatch.setattr(processes, "_WORTH_SECONDS", 0)
    assert list(processes.map_in_processes(thread_count, iter([None] * 3), 3, 6))[1:] == [3, 3]


LONG_MATCH = """
import hulhe
from hulhe.parallel import processes
from tests.sample_bots import Dice
processes._WORTH_SECONDS = 0
def say(progress):
    if progress.stage == "Playing":
        print(flush=True)
hulhe.match(Dice, "uniform", game="kuhn", hands=10**9, threads=2, progress=say)
"""


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_a_match_that_is_killed(stop):
    arguments = [sys.executable, "-c", LONG_MATCH]
    with subprocess.Popen(arguments, cwd=TESTS.parent, stdout=subprocess.PIPE) as match:
        assert match.stdout.readline() and match.stdout.readline()  # the second job is a worker's
        children = psutil.Process(match.pid).children(recursive=True)
        match.send_signal(stop)
        assert_ended(children)
    assert len(children) >= 2


def test_no_process_outlives_a_match_that_raises(monkeypatch, tmp_path):
    class Noting:
        def act(self, view):
            (tmp_path / str(os.getpid())).touch()
            return "call"

    def fail(progress):
        if len(list(tmp_path.iterdir())) > 1:
            raise ZeroDivisionError

    monkeypatch.setattr(processes, "_WORTH_SECONDS", 0)
    with pytest.raises(ZeroDivisionError) as held:
        hulhe.match(Noting, "uniform", game="kuhn", hands=4000, threads=2, progress=fail)
    players = {int(path.name) for path in tmp_path.iterdir()}
    assert held.tb and {*filter(psutil.pid_exists, players)} == {os.getpid()}
