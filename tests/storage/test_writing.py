"""Every format, with Ctrl-C and with a full disk at many points of its write."""

import shutil
import signal
import sys
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
import pytest

import hulhe
from hulhe.arena.table_hand import TableHand
from hulhe.arena.table_log import TableLog
from hulhe.game.catalog import GAMES
from hulhe.storage.cache import store_cached
from hulhe.study.scorebook import Scorebook
from hulhe.training import solver
from hulhe.training.checkpoint import write_checkpoint
from tests.helpers import TESTS, run_process

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs limits on files")

STORED, OLD, POINTS = TESTS / "stored", b"the earlier file", 40
ANSWER = {"hand": "Ks", "board": "", "history": "", "action": "call", "best": "call"}
ANSWER |= {"loss_mbb": 0.0, "mistake": False}


class Results:
    """Each is made once, and only if a test needs it."""

    strategy = cached_property(lambda _: hulhe.load(STORED / "v1-leduc.h5"))
    spot = cached_property(lambda _: hulhe.load_spot(STORED / "v1-spot.h5"))
    model = cached_property(lambda _: hulhe.load_model(STORED / "v1.model"))
    diff = cached_property(lambda self: hulhe.diff(self.strategy, "uniform", game="leduc"))
    flops = cached_property(lambda self: hulhe.flop_report(self.strategy, "rc"))

    @cached_property
    def checkpoint(self):
        with pytest.MonkeyPatch.context() as patch:
            calls = []
            patch.setattr(solver, "write_checkpoint", lambda _, *rest: calls.append(rest))
            hulhe.solve(game="leduc", iterations=5, checkpoint="unwritten")
        return calls[-1]


def converted(to):
    return lambda path: hulhe.summarise_hands(
        TESTS / "histories/files/party-chat.txt", to=to, output=path
    )


MADE = Results()
WRITERS = {
    "strategy.h5": lambda path: MADE.strategy.save(path),
    "run.checkpoint": lambda path: write_checkpoint(path, *MADE.checkpoint),
    "spot.h5": lambda path: MADE.spot.save(path),
    "players.model": lambda path: MADE.model.save(path),
    "export.csv": lambda path: hulhe.export(MADE.strategy, path),
    "export.json": lambda path: hulhe.export(MADE.strategy, path),
    "game.efg": lambda path: hulhe.export(None, path, game="kuhn"),
    "report.html": lambda path: hulhe.write_report(MADE.diff, path),
    "flops.csv": lambda path: MADE.flops.save(path),
    "converted.log": converted("acpc"),
    "converted.phhs": converted("phh"),
    "cached.npz": lambda path: store_cached(path.stem, {"a": np.arange(5000)}, path.parent),
    "match.log": lambda path: hulhe.match(
        "uniform", "uniform", game="kuhn", hands=20, estimator="raw", threads=1, log=path
    ),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.suffix != ".lock"}


def run_with_ctrl_c(write, at):
    """Send the signal at one call or return, counted from when a temporary file is first named.

    Returns the count, and whether KeyboardInterrupt came out. Python hands one that is raised in a
    finaliser to a hook, from which the command line raises it again.
    """
    count, stops, hook = 0, [], sys.unraisablehook

    def watch(frame, *_):
        nonlocal count
        if count or frame.f_code.co_name == "_temporary_for":
            count += 1
            if count == at:
                signal.raise_signal(signal.SIGINT)

    try:
        sys.unraisablehook = lambda dropped: stops.append(dropped.exc_type)
        sys.setprofile(watch)
        write()
        sys.setprofile(None)
    except KeyboardInterrupt:
        stops.append(KeyboardInterrupt)
    finally:
        sys.setprofile(None)
        sys.unraisablehook = hook
    return count, stops == [KeyboardInterrupt]


def points(last):
    """Spread over the write, and closer together at its ends."""
    near = np.geomspace(1, last, POINTS // 2).astype(int)
    return sorted({*np.linspace(1, last, POINTS // 2, dtype=int), *near, *(last + 1 - near)})


@contextmanager
def disk_full_after(size):
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("name", WRITERS)
def test_ctrl_c_is_never_lost_and_leaves_the_old_file_or_the_new(name):
    write, path, outcomes = WRITERS[name], Path(name), set()
    write(path)
    new = path.read_bytes()
    for at in points(run_with_ctrl_c(lambda: write(path), None)[0]):
        path.write_bytes(OLD)
        count, was_stopped = run_with_ctrl_c(lambda: write(path), at)
        assert was_stopped or count < at
        Path("match-2.log").unlink(missing_ok=True)  # a stopped match keeps both
        assert contents() in ({name: OLD}, {name: new}), at
        outcomes.add(path.read_bytes())
    assert new in outcomes


@pytest.mark.parametrize("name", WRITERS)
def test_a_full_disk_is_an_error_and_leaves_the_old_file(name):
    write, path = WRITERS[name], Path(name)
    write(path)
    size = path.stat().st_size
    path.write_bytes(OLD)
    for room in points(size):
        with disk_full_after(room - 1):
            try:
                write(path)
                assert name == "cached.npz"
            except hulhe.RunError as error:
                assert f"Could not write {name}: File too large" in str(error)
        assert contents() == {name: OLD}


def test_a_full_disk_ends_a_solve_with_one_line():
    hulhe.solve(game="leduc", iterations=5)  # compiled code is cached now
    with disk_full_after(8192):
        done = run_process("solve", "--game", "leduc", "--iterations", 5, "-o", "s.h5")
    assert (done.returncode, contents()) == (1, {})
    assert done.stderr.splitlines()[-1].startswith("hulhe: Could not write s.checkpoint")


def finished_hand(number):
    hand = TableHand.dealt(GAMES["kuhn"], 0, number)
    hand.take("call"), hand.take("call")
    return hand


def test_a_tables_log_is_whole_after_ctrl_c_or_a_full_disk(tmp_path_factory, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path_factory.mktemp("spare")))
    log = TableLog(Path("a.log"), GAMES["kuhn"], ["you", "bot"], 0)
    last = run_with_ctrl_c(lambda: log.add(finished_hand(0)), None)[0]
    for number, at in enumerate(points(last), 1):
        count, was_stopped = run_with_ctrl_c(lambda n=number: log.add(finished_hand(n)), at)
        assert was_stopped or count < at
        assert [text.count(b"STATE") for text in contents().values()] == [number + 1]
    before = contents()
    for room in points(Path("a.log").stat().st_size):
        with disk_full_after(room):
            log.add(finished_hand(number := number + 1))
        assert contents() == before and "Could not write" in log.trouble
    log.close()
    assert Path("a.log").read_text().count("STATE") == number + 1


@pytest.mark.parametrize("earlier", [0, 2])
def test_a_score_keeps_its_answers_after_a_full_disk(earlier):
    path, kuhn = Path("score"), GAMES["kuhn"]
    start = (STORED / "v1-drill.jsonl").stat().st_size if earlier else 0
    for room in range(start, start + 150, 5):
        shutil.copy(STORED / "v1-drill.jsonl", path) if earlier else path.unlink(missing_ok=True)
        with disk_full_after(room), pytest.raises(hulhe.RunError, match="too large"):
            Scorebook(path, kuhn).add("spot", ANSWER)
        Scorebook(path, kuhn).add("spot", ANSWER)
        assert Scorebook(path, kuhn).score()["answers"] == earlier + 1


def test_a_score_keeps_its_answers_after_ctrl_c():
    path, kuhn = Path("score"), GAMES["kuhn"]

    def answer_twice():
        book = Scorebook(path, kuhn)
        book.add("spot", ANSWER), book.add("spot", ANSWER)

    counts = []
    for at in points(run_with_ctrl_c(answer_twice, None)[0]):
        path.unlink(missing_ok=True)
        run_with_ctrl_c(answer_twice, at)
        counts.append(Scorebook(path, kuhn).score()["answers"])
        assert set(contents()) <= {"score"}
    assert set(counts) == {0, 1, 2}
