"""Times this checkout against another one, such as a release, in full hold'em.

    .venv/bin/python scripts/benchmarks/against.py ../release response strategies/blueprint.h5
    .venv/bin/python scripts/benchmarks/against.py ../release training quick --iterations 200

Each checkout runs in a process of its own, on one thread and then on two. `response` walks the
same flops for the same strategy file. `training` runs each checkout's own recipe of that name,
without any coarse stages, which are cheaper. Run it once to fill the caches, and keep the machine
idle.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import hulhe
from hulhe.cards.notation import parse_cards
from hulhe.response.players import TablePlayer
from hulhe.response.walk import Flop, Walk

HERE = Path(__file__).resolve().parents[2]
#: Fewer suits leave more symmetry to save work. The longest is first, so two threads end together.
FLOPS = ("Jh7d2c", "Qs9s4d", "Kh7h2c", "Ah8h5h")


def response(options: argparse.Namespace) -> list[float]:
    """CPU seconds a flop on one thread, and then seconds on one and on two."""
    player = TablePlayer(hulhe.load(options.subject))
    player.strategy.prepare()
    with ThreadPoolExecutor(2) as pool:
        player.prepare(pool, lambda _: None)  # with the buckets at hand, it needs only `map`
        walk = Walk(player)
        flops = [Flop(0, np.array(parse_cards(name)), 1.0) for name in FLOPS]
        walk.run(Flop(0, np.array(parse_cards("Ks7s2s")), 1.0))  # loads the compiled code
        seconds, cpu_seconds = [], []
        for spread in (map, pool.map):
            start, cpu_start = time.perf_counter(), time.process_time()
            list(spread(walk.run, flops))
            seconds.append((time.perf_counter() - start) / len(flops))
            cpu_seconds.append((time.process_time() - cpu_start) / len(flops))
    return [cpu_seconds[0], *seconds]


def training(options: argparse.Namespace) -> list[float]:
    """The same for an iteration."""
    shipped = Path(hulhe.__file__).parents[2] / "abstractions" / f"{options.subject}.toml"
    with TemporaryDirectory() as folder:
        recipe = Path(folder, shipped.name)
        recipe.write_text(re.sub(r"(?m)^refine_at.*", "", shipped.read_text("utf-8")), "utf-8")
        runs = (hulhe.solve(recipe, iterations=options.iterations, threads=n) for n in (1, 2))
        single, double = (strategy.info() for strategy in runs)
    seconds = (single["cpu_seconds"], single["solve_seconds"], double["solve_seconds"])
    return [taken / options.iterations for taken in seconds]


def main() -> None:
    jobs = {"response": response, "training": training}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("other", type=Path, help="the root of the other checkout")
    parser.add_argument("job", choices=jobs)
    parser.add_argument("subject", help="a strategy file, or a recipe")
    parser.add_argument("--iterations", type=int, default=200)
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inside:
        print(json.dumps(jobs[options.job](options)))
        return
    print(f"{'Milliseconds':<14}{'CPU':>10}{'1 thread':>10}{'2 threads':>11}{'speed-up':>10}")
    times = []
    for name, root in (("other", options.other), ("this", HERE)):
        output = subprocess.check_output(
            [sys.executable, __file__, *sys.argv[1:], "--inside"],
            env=os.environ | {"PYTHONPATH": str(root.resolve() / "solver")},
        )
        times.append(1000 * np.array(json.loads(output)))
        cpu, single, double = times[-1]
        print(
            f"{name:<14}{cpu:>10.1f}{single:>10.1f}{double:>11.1f}{single / double:>10.2f}",
            flush=True,
        )
    cpu, single, double = times[1] / times[0]
    print(f"{'this / other':<14}{cpu:>10.2f}{single:>10.2f}{double:>11.2f}")


if __name__ == "__main__":
    main()
