import psutil
import pytest

from hulhe.engine.game_tree.blocks import blocks_of
from hulhe.game.catalog import GAMES
from hulhe.runtime.progress import Progress
from hulhe.training import compiling


def workers():
    return [one for one in psutil.Process().children() if "popen_loky" in " ".join(one.cmdline())]


def beside(game, threads, reports):
    return compiling.compiling_beside(game, blocks_of(game.betting), threads, reports.append)


@pytest.mark.parametrize(
    ("game", "threads", "stages"), [("holdem", 2, 0), ("holdem", 1, 1), ("leduc", 2, 1)]
)
def test_no_process_starts_unless_large_buckets_are_built_on_several_threads(game, threads, stages):
    with beside(GAMES[game], threads, reports := []) as progress:
        for _ in range(stages):
            progress(Progress("Features"))
    assert reports == [Progress("Features")] * stages


def test_the_engine_is_awaited_once_the_buckets_are_built(monkeypatch):
    monkeypatch.setattr(compiling, "_LEAST_HANDS", 0)
    with beside(GAMES["kuhn"], 2, reports := []) as progress:
        progress(Progress("Features"))
    assert reports == [Progress("Features"), compiling.LOADING]


def test_the_process_ends_when_the_run_is_stopped():
    before = workers()
    with pytest.raises(KeyboardInterrupt), beside(GAMES["holdem"], 2, []) as progress:
        progress(Progress("Features"))
        assert len(workers()) == len(before) + 1
        raise KeyboardInterrupt
    assert workers() == before
