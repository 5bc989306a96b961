"""Kills a solve again and again: `python killing.py KILLS ARGUMENT...`, in an empty folder.

Each run is a fork, which spares it seconds of start-up. It prints the iterations kept after each.
"""

import os
import random
import signal
import sys
import time
from pathlib import Path

from hulhe.cli.main import main
from hulhe.training import solver as training
from hulhe.training.checkpoint import read_run_state

CHECKPOINT = Path("a.checkpoint")


def solve(*options):
    sys.argv = ["hulhe", "solve", *arguments, "--output", "a.h5", *options]
    try:
        main()
    except SystemExit as end:
        return end.code


def stamp():
    return CHECKPOINT.stat().st_ino, CHECKPOINT.stat().st_mtime_ns


if __name__ == "__main__":
    kills, *arguments = sys.argv[1:]
    report, sys.stdout, rng = sys.stdout, sys.stderr, random.Random(0)
    # Writing all the time, so that many kills fall in the middle of a write.
    training._SECONDS_BETWEEN_CHECKPOINTS, training._CHECKPOINT_SHARE = (0, 0), 2
    training._SECONDS_A_BATCH = 0.002
    assert solve("--iterations", "1") == 0
    for _ in range(int(kills)):
        before, (started, starting) = stamp(), os.pipe()
        if not (child := os.fork()):
            status = 130  # if the signal comes while this script, and not hulhe, is running
            try:
                os.write(starting, b".")  # a signal that comes during the fork is dropped
                status = solve("--resume", "--minutes", "0.5")
            finally:
                os._exit(status)
        os.read(started, 1)
        # Half wait for some progress, however slow the machine. The others fall in start-up.
        is_patient = rng.random() < 0.5
        while is_patient and stamp() == before:
            time.sleep(0.002)
        time.sleep(0.01 + rng.random() * 0.05)
        os.kill(child, rng.choice([signal.SIGKILL] * 4 + [signal.SIGTERM]))
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) in (-9, 130)
        print(done := read_run_state(CHECKPOINT).iterations, file=report, flush=True)
    sys.exit(solve("--resume", "--iterations", str(done + 10)))
