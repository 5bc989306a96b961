"""Runs every kernel once on small jobs, which compiles it: `python -m tests.every_kernel`.

Two processes share the work. It fails if any kernel is left out.
"""

import pkgutil
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context

import numpy as np

import conftest  # noqa: F401 - the tests' caches
import hulhe
from hulhe.cards.outcomes import all_in_outcomes
from hulhe.engine.spot.filling import stored_parts
from hulhe.parallel.workers import Workers
from hulhe.runtime.progress import silent
from hulhe.spots.file import round_river
from hulhe.study.flop_equities import flop_equities
from tests.helpers import make_game

SHORT = make_game(4, 4, 2, (0, 3, 1, 1))


def bucketed(*kinds):
    sizes = {"nested": [2, 2]}
    return [{}, *({"cards": kind, "buckets": sizes.get(kind, 3)} for kind in kinds)]


def whole_games():
    recipe = hulhe.Recipe(SHORT, bucketed("distribution", "nested", "ochs"), iterations=2)
    strategy = hulhe.solve(recipe.replace(method="cfr-br", baselines=True))
    hulhe.exploitability(strategy, flops=2)
    for method in ("mccfr", "outcome-sampling"):
        hulhe.solve(game="leduc", method=method, iterations=2)
    hulhe.action_values(strategy, "AhKh", "AsKsQd", "rc/")
    flop_equities(
        SHORT, SHORT.deck().cards[None, :3], lambda _: np.ones((2, 120)), Workers(1), silent
    )
    hulhe.match(strategy, "uniform", hands=4, estimator="aivat")
    return kernels(have_run=True)


def spots_and_bots():
    hulhe.resolve(board="2c7d9hJs", ranges=["TT+", "99,QTs"], pot=80, iterations=2)
    hulhe.resolve(board="2c7d9hJsKc", ranges=["TT+", "99,QTs"], pot=80, iterations=2)
    hulhe.resolve(board="2c7d9hJs", ranges=["any", "any"], pot=80, iterations=4)
    flop = hulhe.resolve("uniform", board="AsKsQd", history="rc/", game=SHORT, iterations=2)
    round_river(flop._tree, flop._ranges, Workers(1))
    next(stored_parts(flop._tree.rounds[-1], 0)).copy_out()
    hulhe.Resolver(hulhe.load("uniform", SHORT), rounds=2, iterations=2).ask(
        "AhKh", "AsKsQdJd", "rc/cc/"
    )
    hulhe.book("uniform", game=make_game(3, 2, 1, (1, 1, 1)), iterations=1)
    hulhe.load_spot("tests/stored/v1-spot.h5").decision()
    hulhe.abstract(hulhe.Recipe(SHORT, bucketed("potential-emd", "histogram", "ehs")))
    hulhe.odds("AdQc", "3h4cJh")
    all_in_outcomes(SHORT.deck(), np.arange(2), Workers(1))
    hulhe.match("poki", "loki", hands=4, repeats=1, threads=1)
    hulhe.local_best_response("uniform", game="leduc", hands=20, estimator="raw")
    hulhe.load_model("tests/stored/v1.model").predict("r")
    return kernels(have_run=True)


def kernels(have_run):
    return {
        f"{thing.__module__}.{thing.__name__}"
        for name, module in list(sys.modules.items())
        if name.startswith("hulhe.")
        for thing in vars(module).values()
        if type(thing).__name__ == "CPUDispatcher" and thing.targetoptions.get("nogil")
        if thing.signatures or not have_run
    }


if __name__ == "__main__":
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        jobs = [pool.submit(job) for job in (whole_games, spots_and_bots)]
        for found in pkgutil.walk_packages(hulhe.__path__, "hulhe."):
            import_module(found.name)
        if missed := kernels(have_run=False).difference(*(job.result() for job in jobs)):
            sys.exit(f"No job in tests/every_kernel.py runs {', '.join(sorted(missed))}.")
