"""How often sampled intervals cover a strategy's exact exploitability, and how wide they are.

    hulhe exploit quick.h5 --exact
    .venv/bin/python scripts/experiments/check_intervals.py quick.h5

The flops that the exact run kept are sampled again, so no flop is walked twice.
"""

import argparse

import numpy as np

import hulhe
from hulhe.parallel.workers import Workers
from hulhe.response.flop_jobs import FlopJobs
from hulhe.response.kernel_tables import StrategyTables
from hulhe.runtime.progress import silent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("strategy")
    parser.add_argument("--flops", type=int, nargs="+", default=[16, 64])
    parser.add_argument("--seeds", type=int, default=2000)
    options = parser.parse_args()

    strategy = hulhe.load(options.strategy)
    exact, player = hulhe.exploitability(strategy, exact=True).mbb, StrategyTables(strategy)
    with Workers() as workers:
        player.prepare(workers, silent)
        walk = FlopJobs(player)
        every_flop, estimator = walk.estimator(workers)
        results = np.array(list(walk.results(every_flop, workers)), float)
    results *= estimator.scale

    print(f"Exact: {exact:.3f} mbb/g. Over {options.seeds:,} seeds, in mbb/g:")
    print(f"{'flops':>6}{'covered':>9}{'mean width':>12}{'widest':>8}{'bias':>7}{'rms error':>11}")
    for flops in options.flops:
        found = []
        for seed in range(options.seeds):
            picks = estimator.pick(flops, seed)
            estimate = estimator.estimate(picks, results[picks])
            found.append([*estimate.interval, estimate.by_seat.mean()])
        low, high, middle = strategy.game.to_mbb(np.array(found).T)
        covered, width, error = (
            ((low <= exact) & (exact <= high)).mean(),
            high - low,
            middle - exact,
        )
        print(
            f"{flops:>6}{covered:>9.1%}{width.mean():>12.1f}{width.max():>8.1f}"
            f"{error.mean():>7.2f}{np.sqrt(np.mean(error**2)):>11.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
