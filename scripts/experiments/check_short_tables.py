"""Shows what 16-bit training tables would cost, by rounding the tables after every iteration.

    .venv/bin/python scripts/experiments/check_short_tables.py

The rounding keeps 11 or 8 significant bits, as float16 and bfloat16 do. It leaves the exponent
alone, which favours float16: real regrets and weights would soon overflow it.
"""

import argparse

import numpy as np

import hulhe
from hulhe.abstraction.building import build_buckets
from hulhe.cfr.sampled import CFR_BR, Sampled
from hulhe.parallel.workers import Workers
from hulhe.training.checkpoint import RunState
from hulhe.training.problem import Problem

#: Significant bits of the regrets and of the average.
TRIALS = {
    "float32": (24, 24),
    "float16 regrets": (11, 24),
    "bfloat16 regrets": (8, 24),
    "float16, all tables": (11, 11),
}


def keep_bits(table: np.ndarray, bits: int) -> None:
    """Round float32 numbers to the nearest with so many significant bits, in place."""
    if dropped := 24 - bits:
        raw = table.view(np.uint32)
        raw += 1 << dropped - 1
        raw &= 2**32 - (1 << dropped)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--game", default="leduc")
    parser.add_argument("--iterations", type=int, default=10_000)
    options = parser.parse_args()
    recipe, workers = hulhe.Recipe(options.game, method="cfr-br", blend=0.5), Workers(1)
    problem = Problem(recipe, build_buckets(recipe, workers))
    for name, (regret_bits, average_bits) in TRIALS.items():
        solver = Sampled(recipe, CFR_BR, problem.buckets, problem.blocks, workers)
        for done in range(options.iterations):
            solver.advance(done, 1)
            for kind, tables in solver.state().items():
                for table in tables.values():
                    keep_bits(table, average_bits if kind == "average" else regret_bits)
        strategy = problem.strategy(solver.probabilities(), "cfr-br", RunState({}))
        print(f"{name:<22}{hulhe.exploitability(strategy).mbb:>8.1f} mbb/g", flush=True)


if __name__ == "__main__":
    main()
