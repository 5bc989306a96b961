"""Holding back signals, and what commands keep when they are stopped."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest
from sklearn.neural_network import MLPClassifier, MLPRegressor

import hulhe
from hulhe.runtime.interrupts import HeldInterrupts
from hulhe.spots.resolve import SpotSolver


def test_a_held_signal_is_seen_to_wait_and_arrives_on_leaving():
    before, seen = signal.signal(signal.SIGINT, signal.default_int_handler), []
    with pytest.raises(KeyboardInterrupt), HeldInterrupts() as outer:
        with HeldInterrupts() as inner:
            seen.append(inner.is_pending)
            signal.raise_signal(signal.SIGINT)
            seen += [inner.is_pending, outer.is_pending]
        seen.append(outer.is_pending)
    assert seen == [False, True, False, True]
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


@pytest.mark.skipif(sys.platform == "win32", reason="a signal's status")
def test_a_program_with_no_handler_dies_of_sigterm_only_on_leaving():
    program = """
import signal
from hulhe.runtime.interrupts import HeldInterrupts
with HeldInterrupts():
    signal.raise_signal(signal.SIGTERM)
    print("whole", flush=True)
print("alive")
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (-signal.SIGTERM, "whole\n")


def press_ctrl_c_in(monkeypatch, holder, name):
    method = getattr(holder, name)

    def stopped(*arguments):
        signal.raise_signal(signal.SIGTERM)
        return method(*arguments)

    monkeypatch.setattr(holder, name, stopped)


def test_a_stopped_resolve_keeps_the_earlier_file_and_its_own(cli, monkeypatch):
    options = ["resolve", "--board", "2c7d9hJsKc", "--ranges", "TT+", "any", "--pot", 80, "-o"]
    cli(*options, "t.h5", "--iterations", 2)
    assert cli(*options, "t.h5", "--json")["file"] == "t.h5"
    press_ctrl_c_in(monkeypatch, SpotSolver, "_report")
    for given, written in (("t.h5", "t-2.h5"), ("t.h5", "t-3.h5"), ("new.h5", "new.h5")):
        assert written in cli(*options, given, status=130).out
        assert hulhe.load_spot(written).stopped_by == "interrupt"
    assert hulhe.load_spot("t.h5").converged


@pytest.mark.parametrize("network", [MLPClassifier, MLPRegressor])
def test_a_stopped_model_is_not_saved(network, cli, monkeypatch):
    hulhe.match("uniform", "call-or-raise", hands=300, estimator="raw", log="a.log", threads=1)
    Path("a.model").write_text("earlier")
    press_ctrl_c_in(monkeypatch, network, "_backprop")
    cli("model", "a.log", "-o", "a.model", "--threads", 1, status=130)
    assert Path("a.model").read_text() == "earlier"


def test_a_stopped_match_keeps_the_earlier_log_and_its_own(tmp_path):
    def stop(report):
        if report.stage == "Playing":
            raise KeyboardInterrupt

    (log := tmp_path / "a.log").write_text("earlier")
    with pytest.raises(KeyboardInterrupt), pytest.warns(UserWarning, match="a-2.log"):
        hulhe.match("uniform", "uniform", game="kuhn", hands=10**7, log=log, progress=stop)
    assert log.read_text() == "earlier" and "SCORE" in (tmp_path / "a-2.log").read_text()
    assert len(list(tmp_path.iterdir())) == 2
