"""Times hulhe beside other solvers, on one thread, to the same exploitability.

    .venv/bin/pip install LiteEFG cvxpy ecos
    .venv/bin/python scripts/benchmarks/peers.py [--alberta PATH/cfr]

Each peer runs CFR+ until it is below 1e-4 chips or has used --seconds; on its two large games,
Alberta's runs a fixed number of iterations. Then hulhe runs its default method until it is as good.
Only iterations are timed, on both sides: no set-up and no measuring. The LPs are timed whole.
The race called NumPy pits OpenSpiel against a CFR+ that is written as a user's own rule.
The race called sampling has outcome sampling on both sides. It counts CPU time, and compares the
mean exploitability of several seeds.
A peer that is not installed is skipped.
Keep the machine idle. LiteEFG leaves a folder, game_instances, in your home folder.
"""

import argparse
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from importlib.util import find_spec
from io import StringIO
from math import inf
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np

import hulhe
from hulhe.game.acpc import format_definition
from hulhe.game.catalog import load_game
from hulhe.game.rules import Game

TARGET_CHIPS = 1e-4
ALBERTA_ITERATIONS = {"rhode": 50, "2-4": 10}
SAMPLING_ITERATIONS, SAMPLING_SEEDS = 200_000, 16
LEDUC_13 = Path(__file__).parents[2] / "tests/reference/games/leduc-13.game"
#: The modules that each race needs.
NEEDS = {
    "OpenSpiel": ["pyspiel"],
    "NumPy": ["pyspiel"],
    "sampling": ["pyspiel"],
    "LiteEFG": ["pyspiel", "LiteEFG"],
    "LP": ["pyspiel", "cvxpy", "ecos"],
}

#: Iterations so far, the seconds that they took, and the exploitability in chips.
Point = tuple[int, float, float]


def curve(
    advance: Callable[[int, int], None],
    measure: Callable[[], float],
    start_at: int = 1,
    clock: Callable[[], float] = time.perf_counter,
) -> Iterator[Point]:
    """Run `advance(done, count)` without end, and measure after each tenth more iterations."""
    done, seconds = 0, 0.0
    while True:
        count, start = max(1, done // 10 if done else start_at), clock()
        advance(done, count)
        done, seconds = done + count, seconds + clock() - start
        yield done, seconds, measure()


def first(points: Iterator[Point], chips: float, seconds: float = inf) -> Point:
    return next(point for point in points if point[2] <= chips or point[1] >= seconds)


class NumpyCFRPlus(hulhe.RegretRule):
    def update(self, regret: Any, instant: Any, t: int) -> Any:
        return np.maximum(regret + instant, 0)

    def average_weight(self, t: int) -> float:
        return t


def ours(game: Game, rule: hulhe.RegretRule | None, chips: float, start_at: int) -> Point:
    solver = hulhe.Solver(game=game, method=rule, threads=1)

    def measure() -> float:
        return hulhe.exploitability(solver.average(), exact=True).chips

    return first(curve(lambda _, count: solver.step(count), measure, start_at), chips)


def can_race(name: str, label: str) -> bool:
    """Whether a peer is installed. If it is not, this says so."""
    if missing := [module for module in NEEDS.get(name, []) if not find_spec(module)]:
        print(f"Skipped {label}: {' and '.join(missing)} not installed.", flush=True)
    return not missing


def spiel_game(game: Game) -> Any:
    import pyspiel

    if game.name in ("kuhn", "leduc"):  # OpenSpiel's own are faster than its ACPC games
        return pyspiel.load_game(f"{game.name}_poker")
    return pyspiel.universal_poker.load_universal_poker_from_acpc_gamedef(format_definition(game))


def open_spiel(game: Game, seconds: float) -> Point:
    import pyspiel

    theirs = spiel_game(game)
    solver = pyspiel.CFRPlusSolver(theirs)

    def advance(_: int, count: int) -> None:
        for _ in range(count):
            solver.evaluate_and_update_policy()

    def measure() -> float:
        return pyspiel.exploitability(theirs, solver.average_policy())

    if game.name == "leduc":
        return first(curve(advance, measure), TARGET_CHIPS, seconds)
    # Here a measure costs as much as several iterations, and the target is out of reach.
    return *first(curve(advance, lambda: inf), 0, seconds)[:2], measure()


def lite_efg(game: Game, seconds: float) -> Point:
    import LiteEFG
    from LiteEFG.baselines import CFRplus

    with redirect_stdout(StringIO()):
        tree, graph = LiteEFG.OpenSpielEnv(spiel_game(game), "Enumerate"), CFRplus.graph()
        tree.set_graph(graph)

    def advance(_: int, count: int) -> None:
        for _ in range(count):
            graph.update_graph(tree)
            tree.update_strategy(graph.current_strategy())

    def measure() -> float:
        return sum(tree.exploitability(graph.current_strategy(), "linear-avg-iterate")) / 2

    return first(curve(advance, measure), TARGET_CHIPS, seconds)


def alberta(binary: Path, game: Game, _seconds: float) -> Point:
    """Its log has the time after each iteration, and a measure every `brfreq` and at the end."""
    # It stores regrets as integers. At its default scale, small games stall.
    scale = 1e5 if game.name == "leduc" else 1e3
    scales = [f"regretscaling={r + 1},{scale}" for r in range(game.rounds)]

    def run(*options: str) -> Point:
        with tempfile.NamedTemporaryFile("w", suffix=".game") as file:
            file.write(format_definition(game))
            file.flush()
            command = [binary, f"game={file.name}", *scales, *options]
            log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        clock = [
            sum(float(part) * 60**i for i, part in enumerate(reversed(text.split(":"))))
            for text in re.findall(r" total ([\d:.]+)", log)
        ]
        iterates = ("current", "average")
        measures = (re.findall(rf" {kind} (\S+),(\S+) \(", log)[-1] for kind in iterates)
        chips = min((float(a) + float(b)) / 2 for a, b in measures)
        # The first and the last iteration include a best response, so they count as the others do.
        return len(clock), (clock[-2] - clock[0]) * len(clock) / (len(clock) - 2), chips

    if game.name == "leduc":
        target = 1000 * TARGET_CHIPS / game.raise_sizes[0]
        iterations = run(f"target={target}", "iters=10000", "brfreq=10")[0]
    else:
        iterations = ALBERTA_ITERATIONS[game.name]
    return run("target=0", f"iters={iterations}", f"brfreq={iterations}")


def race(name: str, peer: Callable[..., Point], game: Game, seconds: float) -> None:
    iterations, taken, chips = peer(game, seconds)
    chips, start_at = max(chips, TARGET_CHIPS), iterations * 2 // 3  # large games measure slowly
    rule = NumpyCFRPlus() if name == "NumPy" else None
    runs = [ours(game, rule, chips, start_at) for _ in range(5 if game.name == "leduc" else 1)]
    print_row(name, game, (iterations, taken, chips), runs[0][0], median(run[1] for run in runs))


def print_row(name: str, game: Game, peer: Point, own_iterations: int, own: float) -> None:
    iterations, taken, chips = peer
    print(
        f"{game.name:<10}{name:<11}{chips:>9.2g}{iterations:>8}{taken:>9.3f}"
        f"{own_iterations:>8}{own:>9.4f}{taken / own:>9.1f}",
        flush=True,
    )


def open_spiel_sampling(game: Game, seed: int) -> tuple[float, float]:
    """The CPU seconds of one run, and its exploitability."""
    import pyspiel

    theirs = spiel_game(game)
    solver, start = pyspiel.OutcomeSamplingMCCFRSolver(theirs, seed=seed), time.process_time()
    for _ in range(SAMPLING_ITERATIONS):
        solver.run_iteration()
    return time.process_time() - start, pyspiel.exploitability(theirs, solver.average_policy())


def race_sampling(game: Game) -> None:
    seeds = range(SAMPLING_SEEDS)
    taken, chips = np.mean([open_spiel_sampling(game, seed) for seed in seeds], axis=0)
    new_solver = partial(hulhe.Solver, game=game, method="outcome-sampling", threads=1)
    new_solver().step()  # loads the compiled code
    solvers = [new_solver(seed=seed) for seed in seeds]

    def advance(_: int, count: int) -> None:
        for solver in solvers:
            solver.step(count)

    def measure() -> float:
        return mean(hulhe.exploitability(one.average(), exact=True).chips for one in solvers)

    points = curve(advance, measure, SAMPLING_ITERATIONS // 4, time.process_time)
    iterations, own, _ = first(points, chips)
    print_row("sampling", game, (SAMPLING_ITERATIONS, taken, chips), iterations, own / len(seeds))


def race_lps() -> None:
    import pyspiel
    from open_spiel.python.algorithms.sequence_form_lp import solve_zero_sum_game

    def seconds(job: Callable[[], object]) -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    theirs, own = (
        median(seconds(job) for _ in range(3))
        for job in (
            partial(solve_zero_sum_game, pyspiel.load_game("leduc_poker")),
            partial(hulhe.solve, game="leduc", method="lp", threads=1),
        )
    )
    print(f"Leduc's LP, built and solved: OpenSpiel {theirs:.3f} s, hulhe {own:.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--alberta", type=Path, help="its CFR+ binary, beside its game files")
    parser.add_argument("--seconds", type=float, default=60, help="a peer's limit in each race")
    parser.add_argument("--only", default="", help="a pattern for races, such as 'leduc Alb|LP'")
    options = parser.parse_args()

    races = [
        (name, peer, game)
        for game in ("leduc", LEDUC_13)
        for name, peer in (("OpenSpiel", open_spiel), ("LiteEFG", lite_efg))
    ]
    races.append(("NumPy", open_spiel, "leduc"))
    if options.alberta and not options.alberta.is_file():
        print(f"Skipped Alberta: there is no {options.alberta}.")
    elif options.alberta:
        files = (options.alberta.with_name(name) for name in ("rhode.game", "2-4.game"))
        races += [
            ("Alberta", partial(alberta, options.alberta), game) for game in ("leduc", *files)
        ]
    hulhe.solve(game="leduc", iterations=10)  # loads the compiled code
    print(f"{'':<30}{'peer':>17}{'hulhe':>17}")
    print(f"{'game':<10}{'peer':<11}{'chips':>9}" + f"{'iter.':>8}{'seconds':>9}" * 2 + "    ratio")
    for name, peer, game in races:
        label = f"{Path(game).stem} {name}"
        if re.search(options.only, label) and can_race(name, label):
            race(name, peer, load_game(game), options.seconds)
    for game in ("kuhn", "leduc"):
        if re.search(options.only, label := f"{game} sampling") and can_race("sampling", label):
            race_sampling(load_game(game))
    if re.search(options.only, "leduc LP") and can_race("LP", "leduc LP"):
        race_lps()


if __name__ == "__main__":
    main()
