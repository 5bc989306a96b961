"""Times the blueprint's flops to 0.5% of the pot, each on one thread in a process of its own.

    .venv/bin/python scripts/benchmarks/spots.py

CPU time covers setting up and solving, but not loading the strategy or the compiled code.
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import hulhe

FLOPS, LINES = ("Js7s2d", "Qs8s3s", "Kd8h3c"), ("rc/", "rrc/")


def timed(spot: tuple[str, str]) -> str:
    (board, history), strategy = spot, hulhe.load("blueprint")
    hulhe.resolve(board="2c7d9hJs", ranges=["any", "any"], pot=80, iterations=2)
    start = time.process_time()
    solution = hulhe.resolve(strategy, board=board, history=history, threads=1)
    seconds = time.process_time() - start
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return (
        f"{board} {history:<5}{seconds:5.1f} CPU-seconds, {solution.iterations} iterations, "
        f"{solution.exploitability_chips / solution.pot:.2%} of the pot, {gigabytes:.2f} GB"
    )


if __name__ == "__main__":
    for spot in product(FLOPS, LINES):
        with ProcessPoolExecutor(1) as pool:
            print(pool.submit(timed, spot).result(), flush=True)
