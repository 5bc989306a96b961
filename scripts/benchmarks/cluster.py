"""Two threads against a scheduler with two worker processes on loopback: speed, and traffic.

.venv/bin/python scripts/benchmarks/cluster.py
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial

import psutil
from distributed import Client, LocalCluster

import hulhe


def best_response(strategy: hulhe.Strategy, flops: int, **options: object) -> object:
    with tempfile.TemporaryDirectory() as os.environ["HULHE_CACHE"]:  # so no flop is recalled
        found = hulhe.exploitability(strategy, flops=flops, threads=2, **options)
    del os.environ["HULHE_CACHE"]
    return found.best_response_chips


def training(recipe: str, iterations: int, **options: object) -> object:
    return hulhe.solve(recipe, iterations=iterations, threads=2, **options).digest


def race(title: str, job: Callable[..., object], client: Client) -> object:
    results, seconds, sent = [], [], psutil.net_io_counters().bytes_sent
    for cluster in (None, client):
        start = time.perf_counter()
        results.append(job(cluster=cluster))
        seconds.append(time.perf_counter() - start)
    print(
        f"{title}: threads {seconds[0]:.1f} s, cluster {seconds[1]:.1f} s, speed "
        f"{seconds[0] / seconds[1]:.0%}; {(psutil.net_io_counters().bytes_sent - sent) / 1e6:,.0f} "
        f"MB sent; the same digits: {results[0] == results[1]}",
        flush=True,
    )
    return results[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--flops", type=int, default=64)
    parser.add_argument("--recipe", default="quick")
    parser.add_argument("--iterations", type=int, default=6000)
    given, strategy = parser.parse_args(), hulhe.load("blueprint")
    strategy.prepare()
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        training(given.recipe, 2, cluster=client)  # buckets and compiled code are then warm
        race("Training", partial(training, given.recipe, given.iterations), client)
        measure = partial(best_response, strategy, given.flops)
        expected, alive = race("Best response", measure, client), [*client.run(os.getpid).values()]

        def kill_one(progress: hulhe.Progress) -> None:
            if progress.stage == "Best response" and (progress.fraction or 0) > 0.5 and alive[1:]:
                psutil.Process(alive.pop()).kill()

        same = measure(cluster=client, progress=kill_one) == expected
        print(f"With {2 - len(alive)} worker killed midway, the same digits: {same}")


if __name__ == "__main__":
    main()
