"""Times this checkout against another one, such as a release, in full hold'em.

    .venv/bin/python scripts/benchmarks/against.py ../release response strategies/blueprint.h5
    .venv/bin/python scripts/benchmarks/against.py ../release training quick --iterations 200

Each checkout has a process of its own. They take turns, on one thread and on two, so a machine's
drift falls on both alike. The figures are means over the repeats. `response` walks the same flops
for the same strategy file. `training` runs each checkout's own recipe of that name, without any
coarse stages, which are cheaper. Keep the machine idle.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

import numpy as np

import hulhe
from hulhe.cards.notation import parse_cards
from hulhe.response.flop_jobs import Flop, FlopJobs
from hulhe.response.kernel_tables import StrategyTables

HERE = Path(__file__).resolve().parents[2]
#: Fewer suits leave more symmetry to save work. The longest is first, so two threads end together.
FLOPS = ("Jh7d2c", "Qs9s4d", "Kh7h2c", "Ah8h5h")

#: Runs a job on some threads, and gives the CPU seconds and the seconds of a flop or an iteration.
Timer: TypeAlias = Callable[[int], tuple[float, float]]


def response(options: argparse.Namespace, resources: ExitStack) -> Timer:
    player = StrategyTables(hulhe.load(options.subject))
    player.strategy.prepare()
    pool = resources.enter_context(ThreadPoolExecutor(2))
    player.prepare(pool, lambda _: None)  # with the buckets at hand, it needs only `map`
    walk = FlopJobs(player)
    flops = [Flop(0, np.array(parse_cards(name)), 1.0) for name in FLOPS]
    walk.run(flops[-1])  # each thread makes its arrays on its first flop
    list(pool.map(walk.run, flops[-1:] * 2))

    def timed(threads: int) -> tuple[float, float]:
        start, cpu_start = time.perf_counter(), time.process_time()
        list((map if threads == 1 else pool.map)(walk.run, flops))
        cpu_seconds, seconds = time.process_time() - cpu_start, time.perf_counter() - start
        return cpu_seconds / len(flops), seconds / len(flops)

    return timed


def training(options: argparse.Namespace, resources: ExitStack) -> Timer:
    shipped = Path(hulhe.__file__).parents[2] / "abstractions" / f"{options.subject}.toml"
    recipe = Path(resources.enter_context(TemporaryDirectory()), shipped.name)
    recipe.write_text(re.sub(r"(?m)^refine_at.*", "", shipped.read_text("utf-8")), "utf-8")
    hulhe.solve(recipe, iterations=1)  # fills the caches

    def timed(threads: int) -> tuple[float, float]:
        info = hulhe.solve(recipe, iterations=options.iterations, threads=threads).info()
        return info["cpu_seconds"] / options.iterations, info["solve_seconds"] / options.iterations

    return timed


JOBS = {"response": response, "training": training}


def serve(options: argparse.Namespace) -> None:
    """Time the job once for each number of threads that is read."""
    with ExitStack() as resources:
        timed = JOBS[options.job](options, resources)
        print("ready", flush=True)
        for line in sys.stdin:
            print(json.dumps(timed(int(line))), flush=True)


def start(root: Path) -> subprocess.Popen[str]:
    """A checkout's own copy of this script, serving from its code."""
    return subprocess.Popen(
        [
            sys.executable,
            str(root.resolve() / Path(__file__).resolve().relative_to(HERE)),
            *sys.argv[1:],
            "--serve",
        ],
        env=os.environ | {"PYTHONPATH": str(root.resolve() / "solver")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def ask(checkout: subprocess.Popen[str], threads: int) -> list[float]:
    print(threads, file=checkout.stdin, flush=True)
    return json.loads(checkout.stdout.readline())


def compare(options: argparse.Namespace) -> None:
    with start(options.other) as other, start(HERE) as this:
        if not (other.stdout.readline() and this.stdout.readline()):
            sys.exit("A checkout could not start the job.")
        turns = [
            [[ask(checkout, threads) for checkout in (other, this)] for threads in (1, 2)]
            for _ in range(options.repeats)
        ]
    times = 1000 * np.array(turns)  # [repeat, threads, checkout, CPU or clock]
    titles = ("1 thread, CPU", "clock", "2 threads, CPU", "clock", "speed-up")
    print(f"{'Milliseconds':<14}", *(f"{title:>14}" for title in titles))
    means = times.mean(axis=0).swapaxes(0, 1).reshape(2, -1)
    for name, own in zip(("other", "this"), means, strict=True):
        print(f"{name:<14}", *(f"{taken:>14.1f}" for taken in own), f"{own[1] / own[3]:>14.2f}")
    print(f"{'this / other':<14}", *(f"{ratio:>14.2f}" for ratio in means[1] / means[0]))
    clock = times[..., 1]
    print("By repeat, this / other:", (clock[:, :, 1].sum(1) / clock[:, :, 0].sum(1)).round(2))
    print("By repeat, this speed-up:", (clock[:, 0, 1] / clock[:, 1, 1]).round(2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("other", type=Path, help="the root of the other checkout")
    parser.add_argument("job", choices=JOBS)
    parser.add_argument("subject", help="a strategy file, or a recipe")
    parser.add_argument("--iterations", type=int, default=400)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    (serve if options.serve else compare)(options)


if __name__ == "__main__":
    main()
