"""Times spot solving, each run in a process of its own.

    .venv/bin/python scripts/benchmarks/spots.py flops      # CPU time and memory to 0.5% of the pot
    .venv/bin/python scripts/benchmarks/spots.py threads    # one thread against two, on a flop
    .venv/bin/python scripts/benchmarks/spots.py turn --against OTHER_CHECKOUT

CPU time covers setting up and solving, but not loading the strategy or the compiled code.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

FLOPS, LINES = ("Js7s2d", "Qs8s3s", "Kd8h3c"), ("rc/", "rrc/")
FULL_TURN = {"board": "2c7d9hJs", "ranges": ["any", "any"], "pot": 80, "target": 0.25}


def solve_here(spot: dict[str, Any]) -> dict[str, float]:
    """One spot's figures. It uses only what every release has."""
    import hulhe

    if "history" in spot:
        spot["strategy"] = hulhe.load("blueprint")
    hulhe.resolve(**FULL_TURN, iterations=2)
    start, cpu_start = time.perf_counter(), time.process_time()
    solution = hulhe.resolve(**spot)
    return {
        "seconds": time.perf_counter() - start,
        "cpu_seconds": time.process_time() - cpu_start,
        "iterations": solution.iterations,
        "percent": 100 * solution.exploitability_chips / solution.pot,
        "gigabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9,
    }


def solve(spot: dict[str, Any], checkout: Path | None = None) -> dict[str, float]:
    """The same in a new process, by default with this checkout's code."""
    source = (checkout or Path(__file__).parents[2]) / "solver"
    command = [sys.executable, __file__, "one", "--spot", json.dumps(spot)]
    return json.loads(
        subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(source)})
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["flops", "threads", "turn", "one"])
    parser.add_argument("--against", type=Path, help="a checkout of another release")
    parser.add_argument("--spot", type=json.loads, help="arguments of hulhe.resolve, as JSON")
    given = parser.parse_args()
    if given.what == "one":
        print(json.dumps(solve_here(given.spot)))
    elif given.what == "flops":
        for board, history in ((board, history) for board in FLOPS for history in LINES):
            run = solve({"board": board, "history": history, "threads": 1})
            print(board, history, *(f"{key} {value:.3g}" for key, value in run.items()), flush=True)
    elif given.what == "threads":
        spot = {"board": FLOPS[0], "history": LINES[0]}
        one, two = (solve(spot | {"threads": threads})["seconds"] for threads in (1, 2))
        print(f"One thread {one:.1f} s, two {two:.1f} s: {one / two:.2f} times as fast")
    else:
        spot = FULL_TURN | {"threads": 1}
        runs = [[solve(spot, own)["seconds"] for own in (None, given.against)] for _ in range(3)]
        ours, theirs = map(median, zip(*runs, strict=True))
        print(
            f"This checkout {ours:.2f} s, the other {theirs:.2f} s: {ours / theirs:.2f} of the time"
        )


if __name__ == "__main__":
    main()
