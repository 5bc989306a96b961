"""Ten times the hands, flops or iterations: the ratios of CPU time and of peak memory.

.venv/bin/python scripts/benchmarks/scaling.py

Each size runs in a new process, after a small run of the same job that is not timed.
"""

import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import hulhe

SIZES = {"hands played": 1_000_000, "hands read": 10_000, "flops": 2, "iterations": 10_000}


def work(job: str, size: int, folder: Path) -> None:
    if job == "hands played":
        hulhe.match("blueprint", "uniform", hands=size, threads=1)
    elif job == "hands read":
        hulhe.summarise_hands(folder / f"{size}.log")
    elif job == "flops":
        fresh = time.time_ns()  # other flops than the cache holds
        hulhe.exploitability("blueprint", flops=size, seed=fresh, threads=1)
    else:
        hulhe.solve(game="leduc", method="pcs", iterations=size, threads=1)


def cost(job: str, size: int, folder: Path) -> tuple[float, int]:
    work(job, SIZES[job], folder)
    start = time.process_time()
    work(job, size, folder)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for hands in (SIZES["hands read"], 10 * SIZES["hands read"]):
            hulhe.match("uniform", "uniform", hands=hands, log=folder / f"{hands}.log")
        for job, size in SIZES.items():
            with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
                small, large = pool.map(cost, [job] * 2, (size, 10 * size), [folder] * 2)
            print(f"| {job} | {large[0] / small[0]:.1f} | {large[1] / small[1]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
