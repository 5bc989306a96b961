"""Times best response, training and spot solving in full hold'em, on one thread and on two.

    .venv/bin/python scripts/benchmarks/kernels.py

Runs on one and two threads alternate, and the median of each is shown. Keep the machine idle.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from statistics import median

import numpy as np

import hulhe
from hulhe.cards.notation import parse_cards
from hulhe.cfr.sampled import Sampled
from hulhe.cfr.tuning import Tuning
from hulhe.engine.game_tree.blocks import blocks_of
from hulhe.engine.game_tree.deals import deal_from
from hulhe.parallel.workers import Workers
from hulhe.recipe.recipe import load_recipe
from hulhe.response.flop_jobs import Flop, FlopJobs
from hulhe.response.kernel_tables import StrategyTables
from hulhe.runtime.progress import silent

FLOP = "Ks7s2s"
TRAINING_BOARDS = 384


def best_response(walk: FlopJobs, workers: Workers) -> int:
    """Walk one flop on each thread, for both seats. Returns the number of complete boards."""
    flop = Flop(0, np.array(parse_cards(FLOP)), 1.0)
    workers.run(walk.run, [flop] * workers.threads)
    turns = deal_from(walk.game, 2, flop.board, symmetric=True)[0]
    return workers.threads * sum(len(deal_from(walk.game, 3, turn, True)[0]) for turn in turns)


def training(solver: Sampled, boards_an_iteration: int) -> int:
    """Train both seats on some sampled boards."""
    solver.advance(1000, TRAINING_BOARDS // boards_an_iteration)
    return TRAINING_BOARDS


def spot(board: str, threads: int) -> int:
    """Solve full ranges to 0.1% of the pot."""
    hulhe.resolve(board=board, ranges=["any", "any"], pot=80, threads=threads)
    return 1


def compare(name: str, jobs: list[Callable[[], int]], repeats: int) -> None:
    """Print the milliseconds a board or a spot of a job, on one thread and on two."""
    taken: list[list[float]] = [[], []]
    for _ in range(repeats):
        for job, times in zip(jobs, taken, strict=True):
            start = time.perf_counter()
            boards = job()
            times.append(1000 * (time.perf_counter() - start) / boards)
    one, two = map(median, taken)
    print(f"{name:<30}{one:>10.2f}{two:>11.2f}{one / two:>10.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats

    # With no threshold, this strategy reaches every line, so the walk can skip nothing.
    recipe = load_recipe("quick").replace(iterations=20, threshold=None, refine_at=None)
    strategy = hulhe.solve(recipe)
    player, blocks = StrategyTables(strategy), blocks_of(recipe.game.betting)
    with Workers(1) as one, Workers(2) as two:
        player.prepare(two, silent)
        print(f"Milliseconds a board, for both seats, with {strategy.buckets.counts} buckets")
        print(f"{'':<30}{'1 thread':>10}{'2 threads':>11}{'speed-up':>10}")
        jobs = [partial(best_response, FlopJobs(player), workers) for workers in (one, two)]
        compare("Best response", jobs, repeats)
        for name, boards, lines in (
            ("one river a turn", (1, 1, 1, 1), None),
            ("four rivers", (1, 1, 1, 4), None),
            ("as in quick", recipe.solver["boards"], recipe.solver["lines"]),
        ):
            tuning = recipe.replace(boards=boards, lines=lines).options(Tuning)
            solvers = [
                Sampled(tuning, 0, (strategy.buckets,) * 2, {}, blocks, workers)
                for workers in (one, two)
            ]
            jobs = [partial(training, solver, int(np.prod(boards))) for solver in solvers]
            for job in jobs:  # the first pass also maps the tables' memory
                job()
            compare(f"Training, {name}", jobs, repeats)
    print("Milliseconds a spot")
    for name, board in (("River", "2c7d9hJsKc"), ("Turn", "2c7d9hJs")):
        hulhe.resolve(board=board, ranges=["AA", "KK"], pot=80)  # loads the compiled code
        compare(name, [partial(spot, board, threads) for threads in (1, 2)], repeats)


if __name__ == "__main__":
    main()
