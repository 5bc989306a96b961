"""Compares ways to search by the exact best response to each, beside that to their blueprint.

    .venv/bin/python scripts/experiments/compare_search.py leduc
    .venv/bin/python scripts/experiments/compare_search.py short-holdem.toml --rounds 3 --book

Leduc gets a coarse blueprint. --book adds a book on it. With --flops, it also shows how often
that many flops' intervals cover the exact figure, for a hundred samples.
"""

import argparse

import numpy as np

import hulhe
from hulhe.parallel.workers import Workers
from hulhe.runtime.progress import silent
from hulhe.search.search import METHODS

SAMPLES = 100


def blueprint_for(name: str) -> hulhe.Strategy:
    """A strategy from a file, from a recipe, or in two buckets of Leduc."""
    if name == "leduc":
        return hulhe.solve(hulhe.Recipe("leduc", [{}, {"cards": "ehs", "buckets": 2}]))
    return hulhe.solve(name) if name.endswith(".toml") else hulhe.load(name)


def exact_and_coverage(player: hulhe.Resolver, flops: int) -> tuple[float, float]:
    """The exact mbb/g, and the share of samples whose interval holds it."""
    with Workers() as workers:
        walk = player.flop_jobs(workers, silent)
        first = walk.first_rounds
        every_flop, estimator = walk.estimator(workers)
        results = np.array(list(walk.results(every_flop, workers)), float) * estimator.scale
    later = np.average(results, axis=0, weights=[flop.weight for flop in every_flop])
    exact = np.mean([opening.best_value(later[seat, 0]) for seat, opening in enumerate(first)])
    samples = (estimator.pick(flops, seed) for seed in range(SAMPLES))
    intervals = [estimator.estimate(picks, results[picks]).interval for picks in samples]
    covered = np.mean([low <= exact <= high for low, high in intervals])
    return walk.game.to_mbb(float(exact)), float(covered)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("blueprint", help="leduc, a recipe or a strategy")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--methods", nargs="+", default=list(METHODS))
    parser.add_argument("--iterations", type=int)
    parser.add_argument("--flops", type=int)
    parser.add_argument("--book", action="store_true")
    given = parser.parse_args()
    blueprint = blueprint_for(given.blueprint)
    print(f"blueprint {hulhe.exploitability(blueprint, exact=True).mbb:10.1f} mbb/g", flush=True)
    settings = {"rounds": given.rounds, "iterations": given.iterations}
    players = {one: hulhe.Resolver(blueprint, method=one, **settings) for one in given.methods}
    for method, player in (
        players | ({"book": hulhe.book(blueprint)} if given.book else {})
    ).items():
        if given.flops:
            mbb, covered = exact_and_coverage(player, given.flops)
            print(f"{method:<9} {mbb:10.1f} mbb/g; {covered:.0%} of intervals cover it", flush=True)
        else:
            measure = hulhe.exploitability(player, exact=True)
            print(f"{method:<9} {measure.mbb:10.1f} mbb/g", flush=True)


if __name__ == "__main__":
    main()
