"""Sending tables to two Dask workers: hulhe's broadcast, Dask's scatter, and a WorkerPlugin.

.venv/bin/python scripts/benchmarks/transports.py

Each gets a new cluster on loopback. Peaks of memory are given in multiples of the tables' size.
"""

import argparse
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import psutil
from distributed import Client, LocalCluster, WorkerPlugin

from hulhe.parallel.cluster import Cluster


class Holder(WorkerPlugin):
    def __init__(self, tables: list[np.ndarray]) -> None:
        self.tables = tables


def broadcast(client: Client, tables: list[np.ndarray]) -> object:
    return Cluster(client).send(tables)


def scatter(client: Client, tables: list[np.ndarray]) -> object:
    return client.scatter([tables], broadcast=True, hash=False, direct=False)


def direct_scatter(client: Client, tables: list[np.ndarray]) -> object:
    return client.scatter([tables], broadcast=True, hash=False, direct=True)


def plugin(client: Client, tables: list[np.ndarray]) -> object:
    return client.register_plugin(Holder(tables))


@contextmanager
def peak_growth(pids: list[int]) -> Iterator[np.ndarray]:
    processes, done = [psutil.Process(pid) for pid in pids], threading.Event()
    start = np.array([process.memory_info().rss for process in processes])
    growth = np.zeros(len(pids))

    def watch() -> None:
        while not done.wait(0.02):
            np.maximum(growth, [p.memory_info().rss for p in processes] - start, out=growth)

    threading.Thread(target=watch).start()
    try:
        yield growth
    finally:
        done.set()


def measure(send: Callable[[Client, list[np.ndarray]], object], tables: list[np.ndarray]) -> None:
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        send(client, [np.zeros(1)])  # so that imports are not timed
        with peak_growth([os.getpid(), *client.run(os.getpid).values()]) as growth:
            start = time.perf_counter()
            kept = send(client, tables)
            seconds = time.perf_counter() - start
        growth /= sum(table.nbytes for table in tables)
        time.sleep(5)  # Dask's memory manager drops copies that no task needs
        copies = len(client.who_has(kept)[kept[0].key]) if isinstance(kept, list) else 2
        print(
            f"{send.__name__:15} {seconds:5.2f} s; client and scheduler {growth[0]:.1f}, "
            f"a worker {growth[1:].max():.1f}; workers that keep them: {copies}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--megabytes", type=int, default=600)
    size, rng = parser.parse_args().megabytes * 10**6, np.random.default_rng(0)
    tables = [rng.random(int(size * share) // 4, np.float32) for share in (0.01, 0.09, 0.9)]
    for send in (broadcast, scatter, direct_scatter, plugin):
        measure(send, tables)


if __name__ == "__main__":
    main()
