"""Solving a linear program in a process of its own, which can be ended at any moment.

No solver looks for Ctrl-C, and HiGHS overruns some of its own time limits without end.
"""

import os
import pickle
import subprocess
import sys
import time
from typing import NamedTuple

from hulhe.lp.solvers import LP_SOLVERS, LinearProgram, Optimum
from hulhe.parallel.parent import end_with

OUT_OF_TIME = "Time limit reached"
#: The system's timers cannot hold a wait of many weeks.
_MOST_SECONDS = 2e6


class Outcome(NamedTuple):
    """What came of a program."""

    optimum: Optimum | str  #: or in words why there is none
    cpu_seconds: float = 0.0  #: spent in another process


def solve_within(solver: str, program: LinearProgram, seconds: float) -> Outcome:
    """Solve, or give up after `seconds`. Ctrl-C ends the solver too."""
    if seconds <= 0:
        return Outcome(OUT_OF_TIME)
    if program.upper.nnz + program.equal.nnz < LP_SOLVERS[solver].in_process_below:
        return Outcome(LP_SOLVERS[solver].solve(program))
    try:
        ended = subprocess.run(
            [sys.executable, "-P", "-m", __name__, str(os.getpid())],
            input=pickle.dumps((solver, program)),
            capture_output=True,
            timeout=None if seconds > _MOST_SECONDS else seconds,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
    except subprocess.TimeoutExpired:
        return Outcome(OUT_OF_TIME)
    if ended.returncode:
        said = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        return Outcome(said or f"its process ended with status {ended.returncode}")
    return Outcome(*pickle.loads(ended.stdout))


def _serve() -> None:
    end_with(int(sys.argv[1]))
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # a solver's own printing must not get into the answer
        solver, program = pickle.load(sys.stdin.buffer)
        pickle.dump((LP_SOLVERS[solver].solve(program), time.process_time()), answer)


if __name__ == "__main__":
    _serve()
